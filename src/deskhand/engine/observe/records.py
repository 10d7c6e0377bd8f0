"""Reading a ref's records again, and judging whether they changed behind the caller's back."""

import asyncio
import time
from collections.abc import Sequence

from msgspec.structs import replace

from deskhand.backends.protocol import Element
from deskhand.core import identity
from deskhand.core.cells import cell_text
from deskhand.core.context_text import shorten
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.records import Item, Record, Source, cells_record, item_text, record_at
from deskhand.core.tree import NodePath, Tree, descend
from deskhand.core.windows import Window
from deskhand.engine.job import Job
from deskhand.engine.observe.own_changes import absence_key
from deskhand.engine.observe.refmaps import SavedRef
from deskhand.engine.observe.reload import reload_rows

_LEAST_MS = 400


class BranchReader:
    """Parts of one window at one moment. Each is read once, and none once the whole has been."""

    def __init__(self, job: Job, window: Window, deadline: Deadline) -> None:
        self._job = job
        self._window = window
        self.deadline = deadline
        self._whole: Tree | None = None
        self._branches: list[tuple[str, Tree]] = []

    async def whole(self) -> Tree:
        if self._whole is None:
            patience = self.deadline.at_least(_LEAST_MS)
            self._whole = _complete(await self._job.backend.reader.read(self._window, patience))
        return self._whole

    async def tree_with(self, path: Sequence[str], whole_from: int) -> Tree | None:
        """The path, with all that is below one of its members. None if it no longer holds."""
        if self._whole and not _has_parts(self._whole):
            return self._whole
        above = path[: whole_from + 1]
        if known := next((tree for top, tree in self._branches if top in above), None):
            return known
        reader = self._job.backend.reader
        tree = await reader.read_branch(self._window, path, whole_from, self.deadline)
        if tree and tree.complete and not _has_parts(tree):
            self._branches.append((above[-1], tree))
        return tree

    async def at(self, path: Sequence[str]) -> NodePath | None:
        """The path's end with all that is below it. None if it is no longer there."""
        if identity.is_stable(path[-1]):
            tree = await self.tree_with(path, len(path) - 1)
        else:
            tree = await self.whole()
        return NodePath(_complete(tree).root).find(path[-1]) if tree else None

    async def record(self, seen: Record, *, thorough: bool = False) -> Record | None:
        """As it is now. Unless `thorough`, a large list is read only if its items have changed."""
        if seen.source is Source.CELLS:
            cells = [(item.path, await self.at(item.path)) for item in seen.items]
            items = (Item(path, shorten(cell_text(at.node)) if at else "") for path, at in cells)
            return cells_record(seen.path, tuple(items))
        if seen.large and not thorough and await self._still_selected(seen.items):
            return seen
        place = await self.at(seen.path)
        return record_at(seen.source, place) if place else None

    async def record_of(self, element: Element, seen: Record, *, thorough: bool = False) -> Record:
        """Or what the element now has in its place."""
        now = await self.record(seen, thorough=thorough)
        if now and (identity.is_stable(seen.address) or seen.matches(now)):
            return now
        tree = await self.whole()
        place = NodePath(tree.root).find(element.node.address)
        finder = identity.fingerprinter_of(tree).records
        return finder.replacement(seen, place) if place else seen.gone()

    async def _still_selected(self, items: Sequence[Item]) -> bool:
        for item in items:
            place = await self.at(item.path)
            if not place or "selected" not in place.node.states:
                return False
            if item_text(place.node) != item.text:
                return False
        return True


async def catch_up(job: Job, window: Window, moment: float | None = None) -> float:
    """Wait until a tree that lags shows all that had happened by then, or else the last action.

    Returns the time from which it does. A read that began earlier may show what is past.
    """
    lag_ms = (await job.backend.reader.quirks(window, job.deadline)).lag_ms
    due = (job.lease.last_released if moment is None else moment) + lag_ms / 1000
    await asyncio.sleep(due - time.monotonic())
    if await reload_rows(job, window):
        return time.monotonic()
    return due if lag_ms else 0


async def confirm_records(
    job: Job, element: Element, saved: SavedRef, reader: BranchReader | None = None
) -> SavedRef:
    """With its records as they are now, if each is as this caller saw it or made it."""
    reader, found = reader or BranchReader(job, element.window, job.deadline), []
    for seen in saved.records:
        expected = job.expected(saved, seen.address, seen.digest)
        is_moved = expected != seen.digest
        now = await reader.record_of(element, seen, thorough=is_moved)
        holds = now.digest == expected if is_moved else seen.matches(now)
        if now == seen.gone():
            holds = holds or bool(job.expected(saved, absence_key(seen.address), ""))
        # A clock above a form looks like a heading, and would keep every locator out of it.
        if not (holds or (saved.located and seen.source is Source.HEADING)):
            change = seen.change_to(now)
            if seen.matches(now):
                change = f"{now.title!r} is back in place of the record that was chosen since"
            subject = identity.describe(saved.fingerprint)
            raise identity.stale(f"{subject} may act on another record: {change}")
        found.append(now)
    return replace(saved, records=tuple(found), epoch=None)


def _has_parts(tree: Tree) -> bool:
    """Of such a table only some rows are there, and a branch may hold another."""
    return any(node.partial for node in descend(tree.root))


def _complete(tree: Tree) -> Tree:
    if not tree.complete:
        raise DeskhandError(
            Code.TIMEOUT,
            "The window could not be read in time to prove which record it shows",
            "Try again with a longer --timeout-ms.",
            kind=Kind.RESOLUTION_IDENTITY_UNKNOWN,
        )
    return tree
