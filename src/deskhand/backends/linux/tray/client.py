"""The tray client: reads items and their dbusmenu menus, and activates them."""

import asyncio
import itertools
from collections.abc import Iterator
from typing import Any

from dbus_fast import Variant, is_object_path_valid

from deskhand.backends.linux.dbus.client import consult, route
from deskhand.backends.linux.dbus.connection import Call, Connection, ErrorReply, ReplyTimeout, get
from deskhand.backends.linux.dbus.session import SessionBus
from deskhand.backends.linux.tray.watcher import ITEMS, WATCHER, WATCHER_PATH, split
from deskhand.backends.protocol import Route
from deskhand.core.deadline import Deadline
from deskhand.core.tray import MenuEntry, TrayItem

_ITEM = "org.kde.StatusNotifierItem"
_MENU = "com.canonical.dbusmenu"
_PROPERTIES = ("Id", "Title", "Status", "Menu", "ToolTip")
_NO_WATCHER = "Start a panel with StatusNotifierItem support, or use a private desktop."
_ITEM_MS = 1500
_MAX_ENTRIES = 200
_NODE = "(ia{sv}av)"


class BusTray:
    def __init__(self, session: SessionBus) -> None:
        self._session = session

    async def items(self, deadline: Deadline) -> list[TrayItem]:
        question = get(WATCHER_PATH, WATCHER, ITEMS)
        addresses = await consult(self._session, WATCHER, question, deadline, _NO_WATCHER)
        bus = await self._session.shared(deadline)
        patience = deadline.at_most(_ITEM_MS)
        places = filter(None, map(split, addresses))
        found = await asyncio.gather(*(_item(bus, *place, patience) for place in places))
        return [item for item in found if item]

    async def activate(self, item: TrayItem, entry: MenuEntry | None, deadline: Deadline) -> Route:
        name, _, path = item.id.partition("/")
        if entry is None:
            call = Call(f"/{path}", _ITEM, "Activate", "ii", (0, 0))
        else:
            click = (entry.number, "clicked", Variant("i", 0), 0)
            call = Call(item.menu_address, _MENU, "Event", "isvu", click)
        return await route(self._session, name, call, deadline)


async def _item(bus: Connection, name: str, path: str, deadline: Deadline) -> TrayItem | None:
    """None if the app has withdrawn it."""
    item = TrayItem(name + path)
    try:
        replies = await bus.gather(name, [get(path, _ITEM, key) for key in _PROPERTIES], deadline)
        if all(isinstance(reply, ErrorReply) for reply in replies):
            return None
        *texts, tooltip = replies
        label, title, status, menu = (text if isinstance(text, str) else "" for text in texts)
        item = TrayItem(item.id, label, title, _tooltip(tooltip), status.lower(), menu)
        return await _with_menu(bus, name, item, deadline) if is_object_path_valid(menu) else item
    except ReplyTimeout:
        return item._replace(unresponsive=True)


def _tooltip(reply: object) -> str:
    match reply:
        case [_, _, str(title), str(description)]:
            return f"{title}\n{description}".strip()
    return ""


async def _with_menu(bus: Connection, name: str, item: TrayItem, deadline: Deadline) -> TrayItem:
    # Some apps fill the menu only when told that it is about to open.
    opening = Call(item.menu_address, _MENU, "AboutToShow", "i", (0,))
    layout = Call(item.menu_address, _MENU, "GetLayout", "iias", (0, -1, []))
    match (await bus.gather(name, [opening, layout], deadline))[1]:
        case [int(), [int(), dict(), list()] as root]:
            found = tuple(itertools.islice(_menu_entries(root), _MAX_ENTRIES + 1))
            return item._replace(
                menu=found[:_MAX_ENTRIES], menu_truncated=len(found) > _MAX_ENTRIES
            )
    return item


def _menu_entries(
    node: Any, above: tuple[str, ...] = (), enabled: bool = True
) -> Iterator[MenuEntry]:
    for child in (each.value for each in node[2] if each.signature == _NODE):
        number, variants, children = child
        facts = {name: variant.value for name, variant in variants.items()}
        if not facts.get("visible", True) or facts.get("type") == "separator":
            continue
        path = (*above, _as_shown(str(facts.get("label", ""))))
        usable = enabled and bool(facts.get("enabled", True))
        if children or facts.get("children-display") == "submenu":
            yield from _menu_entries(child, path, usable)
        else:
            checked = facts.get("toggle-state") == 1 if facts.get("toggle-type") else None
            yield MenuEntry(number, " > ".join(path), usable, checked)


def _as_shown(label: str) -> str:
    """The first lone underscore marks the access key. Two stand for one, but Qt doubles none."""
    return label.replace("__", "\0").replace("_", "", 1).replace("\0", "_")
