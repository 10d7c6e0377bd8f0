"""Which record a change belongs to, so that undo puts its value back into no other."""

import contextlib

from msgspec.structs import replace

from deskhand.backends.protocol import Element
from deskhand.core.anchors import AnchorFinder, Leeway
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Delivery, DeskhandError
from deskhand.core.records import Record, Source, row_record
from deskhand.engine.job import Job
from deskhand.engine.observe.records import BranchReader, catch_up
from deskhand.engine.observe.refmaps import SavedRef
from deskhand.engine.observe.tables import rows_at
from deskhand.engine.undo.redaction import Marks

# A cell's row is told by the cells so near it.
_COLUMNS = 6
_READ_MS = 2000


async def before_change(job: Job, element: Element, saved: SavedRef, marks: Marks) -> SavedRef:
    """With the records that must be shown for the change to be undone."""
    row = await _row(job, element) if element.node.role == "cell" else None
    records = (
        each.abridged()
        for each in (*filter(None, [row]), *saved.records)
        # The control's own value is compared in any case.
        if each.address != element.node.address and not _is_secret(job, each, marks)
    )
    return replace(saved, records=tuple(records), epoch=None, located=False)


async def after_change(job: Job, saved: SavedRef, marks: Marks, replaced: str | None) -> SavedRef:
    """With its context as the change left it: a name that is typed may rename its record.

    A control that reads back what it was given still shows the record that got it. A tick proves
    less, since the next record may have one too. `replaced` is the text that was typed over.
    """
    if job.delivery is not Delivery.VERIFIED:
        return saved
    reader = BranchReader(job, saved.window, Deadline(_READ_MS))
    typed = replaced is not None
    with contextlib.suppress(DeskhandError):
        if replaced and replaced in saved.context:
            await catch_up(job, saved.window, job.sent_at)
        records = []
        for old in saved.records:
            now = await reader.record(old)
            is_same = now and (typed or _is_same_row(old, now)) and not _is_secret(job, now, marks)
            records.append(now.abridged() if now and is_same else old)
        anchors = []
        for anchor in saved.fingerprint.anchors:
            again = None
            if typed and anchor.leeway >= Leeway.EDITS and anchor.container in saved.path:
                top = saved.path.index(anchor.container) + 1 if anchor.rule.reads_subtree else None
                branch = await reader.at(saved.path[:top])
                if branch and (place := branch.find(saved.path[-1])):
                    again = AnchorFinder(place.lineage()[0].node).again(anchor, place)
            anchors.append(again or anchor)
        fingerprint = replace(saved.fingerprint, anchors=tuple(anchors))
        return replace(saved, fingerprint=fingerprint, records=tuple(records))
    return saved


def _is_same_row(old: Record, now: Record) -> bool:
    """It is in the same place, and starts with the same text."""
    marks = ([(i.path, i.text.split(" | ")[0]) for i in each.items] for each in (old, now))
    return old.source is Source.SELECTION and old.rows == now.rows and next(marks) == next(marks)


async def _row(job: Job, cell: Element) -> Record | None:
    row = cell.place.parent
    table = row and row.parent
    if row is None or table is None:
        return None
    grid = table.node.grid
    if grid and len(grid.columns_read) == 1 and len(grid.rows_read) == 1:
        # It was named by its place, and only it was read.
        column = grid.columns_read[0]
        near = range(max(0, column - _COLUMNS), min(grid.columns, column + _COLUMNS))
        [row] = await rows_at(job, Element(cell.window, table), grid.rows_read, near)
    elif len(row.node.children) == 1:
        row = await BranchReader(job, cell.window, job.deadline).at(row.path())
    return row_record(row, cell.node.address) if row else None


def _is_secret(job: Job, record: Record, marks: Marks) -> bool:
    is_marked = any(address in record.path for address in marks.paths)
    return is_marked or job.journal.secrets.occur_in(record.text)
