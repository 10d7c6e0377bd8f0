"""Bulk reads (Cache.GetItems, Collection.GetTree), kept as hints for a walk.

They may lack objects, hold unreachable ones and misplace children. So a walk starts at a root
and asks the app wherever a hint does not add up.
"""

from collections.abc import Iterable, Iterator, Sequence
from operator import itemgetter
from typing import Any

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import state_bits
from deskhand.backends.linux.atspi.objects import Accessible, load
from deskhand.backends.linux.atspi.peer import Peer, expect
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.atspi.web_pages import Places, WebPages
from deskhand.backends.linux.dbus.connection import Call

GET_ITEMS = Call("/org/a11y/atspi/cache", at.CACHE, "GetItems")
_ITEM_FIELDS = 10
_AS_A_CHILD = itemgetter(2, 3, 9)
_LISTED = ("listed",)
# To ask one object for itself costs as much as so many in the bulk read.
_ITEMS_PER_OBJECT = 3


def is_worth_a_bulk_read(peer: Peer, paths: Iterable[str]) -> bool:
    """For these objects alone, by the last one. It is always of the whole app."""
    listed = peer.memo.get(_LISTED, frozenset())
    return _ITEMS_PER_OBJECT * len(listed.intersection(paths)) >= len(listed)


def changed_paths(before: object, now: object) -> Iterator[str]:
    """The objects of which two replies to GET_ITEMS give different hints."""
    old, new = _by_path(before), _by_path(now)
    for path in old.keys() | new.keys():
        if (one := old.get(path)) != (other := new.get(path)):
            yield path
            # A parent is told its children's places and states.
            if not (one and other and _AS_A_CHILD(one) == _AS_A_CHILD(other)):
                yield from (each[2][1] for each in (one, other) if each)


def _by_path(items: object) -> dict[str, tuple[Any, ...]]:
    return {item[0][1]: item for item in expect(items, []) if len(item) == _ITEM_FIELDS}


class Hints:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._items: dict[str, tuple[Any, ...]] = {}
        self._pages = WebPages(peer)
        self._placed: Places = {}

    def __contains__(self, path: str) -> bool:
        return path in self._items

    def learn(self, items: object) -> None:
        """From the reply to GET_ITEMS."""
        self._items = _by_path(items)
        for path, item in self._items.items():
            self._placed.setdefault(item[2][1], []).append((item[3], path))
        self._peer.remember(_LISTED, frozenset(self._items))

    def outline_page(self, path: str) -> Routine[None]:
        if path not in self._items and path not in self._pages:
            self._placed |= yield from self._pages.outline(path)

    def children(self, path: str, count: int) -> list[str] | None:
        """None unless exactly that many children fill the places in order."""
        placed = sorted(self._placed.get(path, ())) if count else []
        if [index for index, _ in placed] != list(range(count)):
            return None
        return [child for _, child in placed]

    def states(self, paths: Sequence[str]) -> Routine[list[int]]:
        """None are set for an object that has gone."""
        asked = [path for path in paths if path not in self._items]
        replies = (yield [Call(path, at.ACCESSIBLE, "GetState") for path in asked]) if asked else []
        found = dict(zip(asked, replies, strict=True))
        return [
            state_bits(expect(found[path], [0, 0]) if path in found else self._items[path][9])
            for path in paths
        ]

    def fill(self, item: Accessible) -> Routine[None]:
        """Complete an object's basic facts, asking only for what no hint gives."""
        if known := self._items.get(item.path):
            item.child_count, item.interfaces, item.name, item.role, item.description = known[4:9]
            item.states = state_bits(known[9])
        elif item.path in self._pages:
            yield from self._pages.fill(item)
        elif item.role is None:
            yield from load(item, self._peer)
