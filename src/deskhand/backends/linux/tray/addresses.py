"""Where the watcher and its items are on the bus."""

from dbus_fast import is_bus_name_valid, is_object_path_valid

WATCHER = "org.kde.StatusNotifierWatcher"
WATCHER_PATH = "/StatusNotifierWatcher"
ITEMS = "RegisteredStatusNotifierItems"


def split(address: str) -> tuple[str, str] | None:
    """An item's bus name and path. None if malformed: the bus drops whoever calls such a one."""
    name, slash, rest = address.partition("/")
    # GNOME's watcher puts an @ between the two.
    name, path = name.removesuffix("@"), slash + rest or "/StatusNotifierItem"
    return (name, path) if is_bus_name_valid(name) and is_object_path_valid(path) else None
