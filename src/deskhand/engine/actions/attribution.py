"""Attribution: reading what refs are held to before and after an action, under the lease.

What differs is the caller's own doing. What changes at any other time was done behind its back.
"""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator, Iterator, Sequence
from typing import NamedTuple

from deskhand.core.anchors import AnchorFinder, Leeway, edited_in
from deskhand.core.context_text import shared_start
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Delivery, DeskhandError
from deskhand.core.identity import fingerprinter_of
from deskhand.core.keys import parse_keys
from deskhand.core.records import Record, Source
from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.windows import Window
from deskhand.engine.job import Job
from deskhand.engine.observe.own_changes import Watch, WatchedWindow, absence_key, anchor_key
from deskhand.engine.observe.records import BranchReader, catch_up
from deskhand.engine.observe.refmaps import SavedRef, watches_of
from deskhand.engine.observe.scope import windows_in_scope
from deskhand.engine.observe.surfaces import sibling_windows
from deskhand.spec.input import Keystroke, RawInput
from deskhand.spec.model import Aspect
from deskhand.spec.shared import Piped, Scope

# So many of the nearest containers are read, whatever the window's size.
_BRANCHES = 6
# A branch, with the way down to it, costs as much as so many nodes of a whole read.
_NODES_PER_BRANCH = 40
# An app that is slower than this is left alone, and the change is nobody's.
_PATIENCE_MS = 1500
# Afterwards that counts from the send, so an app that froze is not waited for twice.
_LEAST_MS = 400
# A reading that took longer is too old to prove an element's identity.
_FRESH_MS = 150


class _Reading(NamedTuple):
    containers: dict[Watch, NodePath]
    # By the address that the refs know. None for one that is out of the tree.
    records: dict[str, Record | None]
    took_ms: int
    reader: BranchReader


class _Gesture(NamedTuple):
    # To the element that is acted on. Keys and the pointer have none.
    path: Sequence[str]
    types: bool
    selects: bool

    def may_change(self, watch: Watch) -> bool:
        is_inside = watch.container in self.path or not self.path
        return watch.leeway is not Leeway.VALUE or ((self.types or self.selects) and is_inside)

    def is_aimed_at(self, node: Node) -> bool:
        return node.address in self.path if self.path else "focused" in node.states

    def explains(self, watch: Watch, old: Node, now: Node, *, chose: bool) -> bool:
        """Whether the container changed, and in a way that its leeway allows."""
        if watch.leeway is Leeway.VALUE:
            edited = edited_in(old, now)
            return edited is not None and all(map(self.is_aimed_at, edited))
        was, is_now = list(descend(old)), list(descend(now))
        has_same_names = [each.name for each in was] == [each.name for each in is_now]
        is_inside = not watch.rule.is_beside or any(map(self.is_aimed_at, is_now))
        is_allowed = chose or (self.types and is_inside) or watch.leeway is Leeway.ANY_ACTION
        return is_allowed and not has_same_names


@contextlib.asynccontextmanager
async def watching(
    job: Job, window: Window | None, saved: SavedRef | None, aspect: Aspect | None
) -> AsyncIterator[BranchReader | None]:
    """Around an action that sets this aspect, if any. It reads nothing if there are no refs.

    It yields what it has just read of the element's window, for the re-check to use.
    """
    gesture = _Gesture(
        saved.path if saved else (), aspect == "value" or _types(job), aspect == "choice"
    )
    before: list[tuple[WatchedWindow, _Reading]] = []
    with contextlib.suppress(DeskhandError, TimeoutError):
        for watched in await _watched(job, window, saved):
            await catch_up(job, watched.window, max(job.started, job.lease.last_released))
            before.append((watched, await _read(job, watched, gesture, Deadline(_PATIENCE_MS))))
    reader = None
    if saved and before and before[-1][0].window.answers_to(saved.window.id):
        reading = before[-1][1]
        reading.reader.deadline = job.deadline
        reader = reading.reader if reading.took_ms <= _FRESH_MS else None
    try:
        yield reader
    except DeskhandError:
        await _attribute(job, before, gesture)
        raise
    await _attribute(job, before, gesture)


def _types(job: Job) -> bool:
    if isinstance(job.command, Keystroke):
        return any(
            (len(key or "") == 1 or key == "BackSpace") and set(modifiers) <= {"shift"}
            for modifiers, key in parse_keys(job.command.combo)
        )
    return isinstance(job.command, Piped) and job.spec.undo != "clipboard"


async def _watched(job: Job, window: Window | None, saved: SavedRef | None) -> list[WatchedWindow]:
    is_input = isinstance(job.command, Keystroke | RawInput) or _types(job)
    if window is None and is_input and job.refs.watches_any_app():
        window = (await windows_in_scope(job, Scope(None, None), job.deadline))[0]
    found = list(job.refs.own_changes(window).windows.values()) if window else []
    for each in found:
        if saved and each.window.answers_to(saved.window.id):
            # Of a large window's containers, not all are listed.
            each.watches += watches_of(saved.fingerprint, saved.path)
    found = [each for each in found if each.watches or each.records]
    if window and not all(each.window.answers_to(window.id) for each in found):
        # A closed dialog costs several failed reads, before and after every later action.
        still_open = {each.address for each in await sibling_windows(job, window, job.deadline)}
        found = [each for each in found if each.window.address in still_open]
    return sorted(found, key=lambda each: bool(window and each.window.answers_to(window.id)))


async def _read(
    job: Job, watched: WatchedWindow, gesture: _Gesture, patience: Deadline
) -> _Reading:
    reader = BranchReader(job, watched.window, patience)
    reading = _Reading({}, {}, 0, reader)
    watches = (each for each in watched.watches if gesture.may_change(each))
    # Of those as near, the outermost first: one read of it serves all that lie inside.
    nearest = sorted(
        watches, key=lambda each: (shared_start(each.path, gesture.path), -len(each.path))
    )[::-1]
    branches: list[NodePath] = []
    with contextlib.suppress(DeskhandError, TimeoutError):
        async with asyncio.timeout(patience.remaining):
            parts = min(_BRANCHES, len({each.container for each in nearest})) + len(watched.records)
            if watched.nodes and parts > 2 and watched.nodes <= parts * _NODES_PER_BRANCH:
                with contextlib.suppress(DeskhandError):
                    branches.append(NodePath((await reader.whole()).root))
            tries = 0
            for watch in nearest:
                found = _container(watch, branches)
                if not found and tries < _BRANCHES:
                    tries += 1
                    branches += filter(None, [await reader.at(watch.path)])
                    found = _container(watch, branches)
                if found:
                    reading.containers[watch] = found
            # Last, so that they are the freshest when the action is sent.
            for seen in watched.records:
                # Of a large list only the selected rows are read, unless it is acted on.
                now = await reader.record(seen, thorough=seen.address in gesture.path)
                if now is None and watched.nodes:
                    # A browser builds a page's objects anew after a modal dialog.
                    now = fingerprinter_of(await reader.whole()).records.successor(seen)
                reading.records[seen.address] = now
    return reading._replace(took_ms=patience.elapsed_ms)


def _container(watch: Watch, branches: Sequence[NodePath]) -> NodePath | None:
    for branch in branches:
        if branch.node.address in watch.path and (found := branch.find(watch.container)):
            return found
        above = () if watch.rule.reads_subtree else branch.ancestors()
        if found := next((each for each in above if each.node.address == watch.container), None):
            return found
    return None


async def _attribute(
    job: Job, readings: Sequence[tuple[WatchedWindow, _Reading]], gesture: _Gesture
) -> None:
    if job.delivery is Delivery.NOT_DELIVERED and not gesture.selects:
        return
    for watched, before in readings:
        after = await _read_again(job, watched, before, gesture)
        changes = list(_record_changes(before, after, gesture))
        lists = {each.address for each in watched.records if each.source is Source.SELECTION}
        chose = any(key in lists for key, *_ in changes)
        changes += _anchor_changes(before, after, gesture, chose=chose)
        # The caller takes another row for chosen now, so no earlier choice may pass for its own.
        unread = lists.intersection(gesture.path) - (before.records.keys() & after.records.keys())
        changes += [(address, None, "unread") for address in unread]
        if changes:
            with contextlib.suppress(DeskhandError), job.refs.changing(watched.window) as own:
                own.follow(watched.window, filter(None, after.records.values()))
                for key, old, new in changes:
                    own.note(key, job.request.agent_id, old, new)


async def _read_again(
    job: Job, watched: WatchedWindow, before: _Reading, gesture: _Gesture
) -> _Reading:
    with contextlib.suppress(DeskhandError):
        if before.containers or before.records:
            # Also after a read-back: a page may update its counter later than its field.
            await catch_up(job, watched.window, job.sent_at)
            known = ((seen, before.records.get(seen.address)) for seen in watched.records)
            watched.records = [
                now if now and now.path == seen.path else seen for seen, now in known
            ]
            left = Deadline(_PATIENCE_MS - (time.monotonic() - job.sent_at) * 1000)
            return await _read(job, watched, gesture, left.at_least(_LEAST_MS + 2 * before.took_ms))
    return before._replace(containers={}, records={})


def _record_changes(
    before: _Reading, after: _Reading, gesture: _Gesture
) -> Iterator[tuple[str, str | None, str]]:
    for address, now in after.records.items():
        if address not in before.records:
            continue
        old = before.records[address]
        if (now is None) != (old is None):
            yield absence_key(address), None, "" if now else "absent"
        # What comes back from behind a dialog may show another record by then.
        if now is None or (old is None and not gesture.selects):
            continue
        old = old or now.gone()
        # A caller that deletes a record has not chosen the one that the app shows next.
        if now.rows < old.rows and now.text and not (gesture.types or gesture.selects):
            continue
        on_its_row = any(item.path[-1] in gesture.path for item in now.items)
        if on_its_row or (gesture.selects and now.address in gesture.path):
            yield address, None, now.digest
        elif now.digest != old.digest:
            yield address, old.digest, now.digest


def _anchor_changes(
    before: _Reading, after: _Reading, gesture: _Gesture, *, chose: bool
) -> Iterator[tuple[str, str | None, str]]:
    for watch, now in after.containers.items():
        old = before.containers.get(watch)
        if old is None or not gesture.explains(watch, old.node, now.node, chose=chose):
            continue
        exact = watch.leeway is Leeway.VALUE
        was, is_now = (
            AnchorFinder(each.lineage()[0].node).digests(each, exact=exact) for each in (old, now)
        )
        for (rule, element), new in is_now.items():
            # A button whose own press changed its label, as Delete's does, is not pressed twice.
            is_cause = element in gesture.path and not gesture.types
            if not is_cause and was.get((rule, element), new) != new:
                yield anchor_key(rule, watch.container, element), was[rule, element], new
