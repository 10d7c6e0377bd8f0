"""The StatusNotifierWatcher: its addresses, and a private desktop's own, which draws nothing."""

import asyncio
from typing import Any

from dbus_fast import Message, Variant, is_bus_name_valid, is_object_path_valid

from deskhand.backends.linux.dbus.service import Method, Rejected, Service, serve

_MAX_ITEMS = 100
WATCHER = "org.kde.StatusNotifierWatcher"
WATCHER_PATH = "/StatusNotifierWatcher"
ITEMS = "RegisteredStatusNotifierItems"


class Watcher:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._items: list[str] = []
        service.methods = {
            "RegisterStatusNotifierItem": Method("s", "", self._register),
            "RegisterStatusNotifierHost": Method("s", "", lambda _: []),
        }
        service.properties = self._properties
        service.on_departure = self._forget

    def _properties(self) -> dict[str, Variant]:
        return {
            ITEMS: Variant("as", self._items),
            # deskhand is the host. Apps that are told there is none offer no item.
            "IsStatusNotifierHostRegistered": Variant("b", True),
            "ProtocolVersion": Variant("i", 0),
        }

    def _register(self, call: Message) -> list[Any]:
        given: str = call.body[0]
        # Qt gives a bus name, libappindicator a path on its own connection.
        place = split(f"{call.sender}{given}" if given.startswith("/") else given)
        if place is None:
            raise Rejected("Give a bus name or an object path")
        if (address := "".join(place)) not in self._items:
            if len(self._items) == _MAX_ITEMS:
                raise Rejected(f"The tray is full: it holds {_MAX_ITEMS} items")
            self._items.append(address)
            self._service.emit("StatusNotifierItemRegistered", "s", address)
        return []

    def _forget(self, name: str) -> None:
        for address in [each for each in self._items if each.startswith(f"{name}/")]:
            self._items.remove(address)
            self._service.emit("StatusNotifierItemUnregistered", "s", address)


def split(address: str) -> tuple[str, str] | None:
    """An item's bus name and path. None if malformed: the bus drops whoever calls such a one."""
    name, slash, rest = address.partition("/")
    # GNOME's watcher puts an @ between the two.
    name, path = name.removesuffix("@"), slash + rest or "/StatusNotifierItem"
    return (name, path) if is_bus_name_valid(name) and is_object_path_valid(path) else None


if __name__ == "__main__":
    asyncio.run(serve(WATCHER, WATCHER_PATH, Watcher))
