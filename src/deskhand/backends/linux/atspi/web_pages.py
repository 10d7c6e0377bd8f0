"""Bulk reads of web pages.

Chromium 156 never adds one to an existing Cache.GetItems, and Firefox 153 must first fetch it.
"""

import asyncio
import struct
from collections import Counter
from collections.abc import Iterator
from typing import Any, NamedTuple

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import Role, State, state_bits
from deskhand.backends.linux.atspi.objects import Accessible
from deskhand.backends.linux.atspi.peer import Peer, expect
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.dbus.connection import Call, ErrorReply
from deskhand.core.deadline import Deadline

# Under each parent, its children's indices and paths.
Places = dict[str, list[tuple[int, str]]]

_RULE = "(aiia{ss}iaiiasib)"
_ALL, _ANY = 1, 2
_READING_ORDER, _NO_LIMIT = 1, 0
_PROPERTIES = ["Name", "Description", "ChildCount"]
# Most of a long page has these states and no other: it is out of view, and takes no focus.
_PLAIN = State.ENABLED | State.SENSITIVE | State.VISIBLE
_NOT_PLAIN = State.EVERY & ~_PLAIN
# A search costs an eighth of a question for each object of the page, and more as its result grows.
_SEARCHED_SIZES = range(200, 8000)
_SEARCHED_SHARE = 1 / 8
_PROSE = (Role.STATIC, Role.PARAGRAPH, Role.HEADING, Role.LINK)
_FETCHING, _FETCHED = ("fetching",), ("fetched",)
_FETCH_MS, _POLL_SECONDS = 5000, 0.01


class _KnownObject(NamedTuple):
    """An object as first seen. It keeps its interfaces for life, and a run of text its role."""

    role: int
    interfaces: list[str]
    plain: bool


class WebPages:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._properties: dict[str, dict[str, Any]] = {}
        self._plain_roles: dict[str, int] = {}

    def __contains__(self, path: str) -> bool:
        return path in self._properties

    def outline(self, page: str) -> Routine[Places]:
        """Its shape and names. GetTree has no limit of its own, so it is asked of nothing else."""
        [rows] = yield [Call(page, at.COLLECTION, "GetTree", f"{_RULE}as", (_rule(), _PROPERTIES))]
        properties = {reference[1]: each for reference, each in expect(rows, [])}
        if places := _places(properties):
            self._properties |= properties
            if len(properties) in _SEARCHED_SIZES and (roles := self._common_roles(properties)):
                self._plain_roles |= yield from _plain_objects(page, roles)
        return places

    def fill(self, item: Accessible) -> Routine[None]:
        known = self._known(item.path)
        if known and item.path in self._plain_roles:
            item.role, item.states = self._plain_roles[item.path], _PLAIN
            item.interfaces = known.interfaces
        else:
            yield from self._ask(item, known)
        properties = self._properties[item.path]
        item.name, item.description = properties["Name"].value, properties["Description"].value
        item.child_count = properties["ChildCount"].value

    def _ask(self, item: Accessible, known: _KnownObject | None) -> Routine[None]:
        is_text = known and known.role == Role.STATIC
        members = ("GetState",) if is_text else ("GetState", "GetRole")
        replies = yield [Call(item.path, at.ACCESSIBLE, member) for member in members]
        if ErrorReply in map(type, replies):
            item.vanished = True
            return
        item.states = state_bits(replies[0])
        item.role = role = Role.STATIC if is_text else replies[1]
        if not known:
            interfaces = yield from self._interfaces(item)
            known = _KnownObject(role, interfaces, item.states == _PLAIN)
            self._peer.remember(("acquaintance", item.path), known)
        item.interfaces = known.interfaces

    def _interfaces(self, item: Accessible) -> Routine[list[str]]:
        # Where text is only in runs of its own, a read has no use for what else prose offers.
        if item.role in _PROSE and not self._peer.toolkit.inline_text:
            return [at.ACTION]
        [interfaces] = yield [Call(item.path, at.ACCESSIBLE, "GetInterfaces")]
        item.vanished = isinstance(interfaces, ErrorReply)
        return list(expect(interfaces, []))

    def _known(self, path: str) -> _KnownObject | None:
        return self._peer.memo.get(("acquaintance", path))

    def _common_roles(self, paths: dict[str, Any]) -> list[int]:
        """A guess at which searches will pay. No answer depends on it."""
        counts = Counter(each.role for each in map(self._known, paths) if each and each.plain)
        return [role for role, count in counts.items() if count >= len(paths) * _SEARCHED_SHARE]


def _places(properties: dict[str, dict[str, Any]]) -> Places:
    """The objects come in reading order, so each fills the first free place. Empty if they fail."""
    places: Places = {}
    free = [("", 0)]
    for child, own in properties.items():
        if not free or len(own) != len(_PROPERTIES):
            return {}
        parent, index = free.pop()
        places.setdefault(parent, []).append((index, child))
        count = min(own["ChildCount"].value, len(properties))
        free += [(child, index) for index in reversed(range(count))]
    return {} if free else places


def _plain_objects(page: str, roles: list[int]) -> Routine[dict[str, int]]:
    """The role of each object that has one of these, and exactly the plain states."""
    # In this order, so that an object which goes away meanwhile cannot pass for plain.
    rules = [_rule(_NOT_PLAIN, _ANY), *(_rule(_PLAIN, _ALL, role) for role in roles)]
    replies = yield [_matches(page, rule) for rule in rules]
    if ErrorReply in map(type, replies):
        return {}
    others = {path for _, path in replies[0]}
    return {
        path: role
        for role, found in zip(roles, replies[1:], strict=True)
        for _, path in found
        if path not in others
    }


def descendants_with(path: str, role: int) -> Routine[list[str]]:
    [found] = yield [_matches(path, _rule(role=role))]
    return [each for _, each in expect(found, [])]


def _matches(path: str, rule: tuple[object, ...]) -> Call:
    arguments = (rule, _READING_ORDER, _NO_LIMIT, True)
    return Call(path, at.COLLECTION, "GetMatches", f"{_RULE}uib", arguments)


def _rule(states: int = 0, how: int = _ALL, role: int | None = None) -> tuple[object, ...]:
    """States, attributes, roles and interfaces, each with how to match. What is empty matches."""
    # _ANY for the role too: the bridge compares an _ALL with ATK's numbers, which differ.
    roles = 0 if role is None else 1 << role
    return _words(states), how, {}, _ALL, _words(roles), _ANY, [], _ALL, False


def _words(bits: int) -> list[int]:
    """A set of bits as signed 32-bit numbers, lowest first."""
    count = bits.bit_length() // 32 + 1
    return list(struct.unpack(f"<{count}i", bits.to_bytes(4 * count, "little")))


async def fetch_pages(peer: Peer, window: Accessible, deadline: Deadline) -> bool:
    """Whether the read just made came too early. Later pages come with all that was asked for.

    Asking for attributes fetches all facts but extents. Those are asked for last, and come last.
    """
    limit = peer.memo.get(_FETCHING) or Deadline(_FETCH_MS)
    is_over = _FETCHED in peer.memo or limit.expired
    if is_over or not (pages := [each.path for each in _shown_pages(window)]):
        return False
    peer.remember(_FETCHING, limit)
    await peer.ask([Call(each, at.ACCESSIBLE, "GetAttributes") for each in pages], deadline)
    calls = [
        Call(each, at.COMPONENT, "GetExtents", "u", (at.SCREEN_COORDINATES,)) for each in pages
    ]
    # The other half is for reading again.
    patience = limit.at_most(deadline.remaining * 1000 / 2)
    while not patience.expired:
        if any(expect(each, (0, 0, 0, 0))[2] > 0 for each in await peer.ask(calls, deadline)):
            peer.remember(_FETCHED, True)
            break
        await asyncio.sleep(_POLL_SECONDS)
    return True


def _shown_pages(item: Accessible) -> Iterator[Accessible]:
    if item.role == Role.DOCUMENT_WEB:
        yield item
    else:
        for child in (each for each in item.children if not each.parked):
            yield from _shown_pages(child)
