"""Own changes: what each caller's actions did to the context of its session's refs, on disk.

A change is two digests. If the file is lost no change is anyone's own, and more refs are stale.
"""

import os
from collections.abc import Hashable, Iterable
from pathlib import Path
from typing import TypeVar

import msgspec
from msgspec import Struct

from deskhand.core.anchors import Leeway, Rule
from deskhand.core.records import Record
from deskhand.core.windows import Window
from deskhand.host.folders import overwrite, remove_file

T = TypeVar("T")

FORMAT_VERSION = 1
MAX_WATCHES, MAX_RECORDS = 100, 8
_WINDOWS, _APPS = 4, 32
_KEYS, _STEPS = 500, 16


class Watch(Struct, frozen=True, array_like=True):
    """The container of an anchor that a caller's own action may change."""

    rule: Rule
    leeway: Leeway
    container: str
    # To the container; or, if only its name counts, to any element in it.
    path: tuple[str, ...]

    @property
    def key(self) -> tuple[str, Leeway]:
        return self.container, self.leeway


class WatchedWindow(Struct):
    """What the refs into one window are held to, the newest last."""

    window: Window
    watches: list[Watch] = []
    records: list[Record] = []
    # How many it had when it was last read whole, if it is a small one.
    nodes: int | None = None


class OwnChange(Struct, frozen=True, array_like=True):
    epoch: int
    agent_id: str | None
    # None where the caller chose outright, whatever was there before.
    old: str | None
    new: str


class OwnChanges(Struct):
    """Those in one app."""

    version: int = FORMAT_VERSION
    # A change counts for the refs of its own epoch and of earlier ones.
    epoch: int = 0
    windows: dict[str, WatchedWindow] = {}
    changes: dict[str, list[OwnChange]] = {}

    def watch(
        self, window: Window, watches: Iterable[Watch], records: Iterable[Record], nodes: int | None
    ) -> None:
        """New refs were given out."""
        self.epoch += any(steps[-1].epoch == self.epoch for steps in self.changes.values())
        # Under two ids it would be read twice around every action.
        known = next(filter(window.answers_to, self.windows), window.id)
        old = self.windows.pop(known, WatchedWindow(window))
        by_container = _newest((each.key, each) for each in (*old.watches, *watches))
        by_address = _newest((each.address, each) for each in (*old.records, *records))
        self.windows[window.id] = WatchedWindow(
            msgspec.structs.replace(window, title=""),
            by_container[-MAX_WATCHES:],
            [each.blank() for each in by_address[-MAX_RECORDS:]],
            nodes,
        )
        self.windows = dict(list(self.windows.items())[-_WINDOWS:])

    def follow(self, window: Window, records: Iterable[Record]) -> None:
        """Of a large list, it is the rows that are selected now that are read next time."""
        if watched := self.windows.get(window.id):
            now = {each.address: each.blank() for each in records}
            watched.records = [now.get(each.address, each) for each in watched.records]

    def note(self, key: str, agent_id: str | None, old: str | None, new: str) -> None:
        steps = self.changes.pop(key, [])
        # A run of keystrokes is one change.
        if steps and steps[-1] == OwnChange(self.epoch, agent_id, steps[-1].old, old or ""):
            old = steps.pop().old
        self.changes[key] = [*steps, OwnChange(self.epoch, agent_id, old, new)][-_STEPS:]
        if len(self.changes) > _KEYS:
            del self.changes[next(iter(self.changes))]

    def expected(self, key: str, agent_id: str | None, epoch: int, seen: str) -> str:
        """What this caller knows to be there, having seen that and done all it has done since."""
        for step in self.changes.get(key, ()):
            if step.epoch >= epoch and step.agent_id == agent_id and step.old in (None, seen):
                seen = step.new
        return seen


def anchor_key(rule: Rule, container: str, element: str) -> str:
    return f"{rule} {container} {element if rule.is_beside else ''}"


def absence_key(address: str) -> str:
    """Kept apart from a record's content, since it may be out of the tree only for a while."""
    return f"absent {address}"


def load(path: str) -> OwnChanges:
    try:
        found = msgspec.json.decode(Path(path).read_bytes(), type=OwnChanges)
    except (FileNotFoundError, msgspec.DecodeError):
        return OwnChanges()
    return found if found.version == FORMAT_VERSION else OwnChanges()


def store(path: str, changes: OwnChanges) -> None:
    if not os.path.exists(path):
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        for old in sorted(Path(path).parent.iterdir(), key=os.path.getmtime)[:-_APPS]:
            remove_file(str(old))
    overwrite(path, msgspec.json.encode(changes))


def _newest(pairs: Iterable[tuple[Hashable, T]]) -> list[T]:
    found: dict[Hashable, T] = {}
    for key, each in pairs:
        found.pop(key, None)
        found[key] = each
    return list(found.values())
