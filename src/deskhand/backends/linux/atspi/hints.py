"""What bulk reads say about an app's objects.

They may lack objects, hold unreachable ones and misplace children. So a walk starts at a root
and asks the app wherever a hint does not add up.
"""

from typing import Any

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import state_bits
from deskhand.backends.linux.atspi.objects import Accessible, load
from deskhand.backends.linux.atspi.peer import Peer, expect
from deskhand.backends.linux.atspi.pipeline import Routine
from deskhand.backends.linux.dbus import Call, Refusal

GET_ITEMS = Call("/org/a11y/atspi/cache", at.CACHE, "GetItems")
_ITEM_FIELDS = 10
_ANY_OBJECT: tuple[object, ...] = ([], 0, {}, 0, [], 0, [], 0, False)
_OUTLINED = ["Name", "Description", "ChildCount"]


class Hints:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._items: dict[str, tuple[Any, ...]] = {}
        self._outlined: dict[str, dict[str, Any]] = {}
        self._placed: dict[str, list[tuple[int, str]]] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._items

    def learn(self, items: object) -> None:
        """From the reply to GET_ITEMS."""
        for item in expect(items, []):
            if len(item) == _ITEM_FIELDS:
                self._items[item[0][1]] = item
                self._placed.setdefault(item[2][1], []).append((item[3], item[0][1]))

    def outline_page(self, path: str) -> Routine[None]:
        """Chromium 156 never adds a page to the cache once that exists.

        Collection.GetTree still gives a page's shape and names in one call. It has no limit of
        its own, so it is asked of nothing else.
        """
        if path in self._items or path in self._outlined:
            return
        signature = "(aiia{ss}iaiiasib)as"
        [rows] = yield [Call(path, at.COLLECTION, "GetTree", signature, (_ANY_OBJECT, _OUTLINED))]
        outlined = {reference[1]: properties for reference, properties in expect(rows, [])}
        placed: dict[str, list[tuple[int, str]]] = {}
        # The objects come in reading order, so each fills the first free place.
        places = [("", 0)]
        for child, properties in outlined.items():
            if not places or len(properties) != len(_OUTLINED):
                return
            parent, index = places.pop()
            placed.setdefault(parent, []).append((index, child))
            count = min(properties["ChildCount"].value, len(outlined))
            places += [(child, index) for index in reversed(range(count))]
        if not places:
            self._outlined |= outlined
            self._placed |= placed

    def children(self, path: str, count: int) -> list[str] | None:
        """None unless exactly that many children fill the places in order."""
        placed = sorted(self._placed.get(path, ())) if count else []
        if [index for index, _ in placed] != list(range(count)):
            return None
        return [child for _, child in placed]

    def fill(self, item: Accessible) -> Routine[None]:
        """Complete an object's basic facts, asking only for what no hint gives."""
        if known := self._items.get(item.path):
            item.child_count, item.interfaces, item.name, item.role, item.description = known[4:9]
            item.states = state_bits(known[9])
        elif item.path in self._outlined:
            yield from self._fill_outlined(item)
        elif item.role is None:
            yield from load(item)

    def _fill_outlined(self, item: Accessible) -> Routine[None]:
        path = item.path
        # An object keeps its interfaces for life, and a run of text its role too.
        key = ("kind", path)
        role, interfaces = self._peer.memo.get(key, (None, None))
        calls = [Call(path, at.ACCESSIBLE, "GetState")]
        if role != at.Role.STATIC:
            calls.append(Call(path, at.ACCESSIBLE, "GetRole"))
        if interfaces is None:
            calls.append(Call(path, at.ACCESSIBLE, "GetInterfaces"))
        replies = yield calls
        if Refusal in map(type, replies):
            item.vanished = True
            return
        item.states = state_bits(replies[0])
        item.role = replies[1] if len(replies) > 1 else role
        item.interfaces = replies[2] if interfaces is None else interfaces
        if interfaces is None:
            self._peer.remember(key, (item.role, item.interfaces))
        properties = self._outlined[path]
        item.name, item.description = properties["Name"].value, properties["Description"].value
        item.child_count = properties["ChildCount"].value
