"""What a sheet displays, where its tree does not say: read by selecting cells, and going back."""

import contextlib
from collections.abc import Awaitable, Callable

from deskhand.backends.protocol import Element, Secret
from deskhand.core.cells import Block, parse_tsv, tsv_line
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.engine.actions.sheet import SheetCursor
from deskhand.engine.job import Job
from deskhand.engine.policy.real_input import allows_real_input
from deskhand.engine.polling import polling

_HANDOVER_MS = 2000

Rows = list[list[str]]


async def can_visit(job: Job, table: Element, cursor: SheetCursor) -> bool:
    """Whether the cursor may be moved, and its selection and the focus would be as they were."""
    if not (allows_real_input(job) and table.window.focused and "focused" in table.node.states):
        return False
    state, count = await cursor.state(), await cursor.sheet.selected_count(job.deadline)
    block = cursor.block_in(state)
    return not state.editing and block is not None and count in (0, block.area)


async def as_selected(job: Job, cursor: SheetCursor, block: Block, cells: Rows) -> Rows | None:
    """From the primary selection, which an app takes as cells are selected."""

    async def take(part: Block) -> Rows | None:
        # Selected afresh, since an app keeps the text that it first gave for a selection.
        await cursor.go_to(part.corner)
        # A single cell is only the cursor's place, and no selection.
        await cursor.go_to(part if part.area > 1 else Block.at(part.rows[0], part.columns[0], 1, 2))
        return await _awaited(part, lambda: job.backend.services.clipboard.primary(job.deadline))

    shown = await _over(block, cells, take)
    if shown is None or not _agree(cells, shown):
        return None
    # The selection has spaces for a cell's line breaks.
    return [
        [cell if "\n" in cell else text for cell, text in zip(*rows, strict=True)]
        for rows in zip(cells, shown, strict=True)
    ]


async def as_copied(job: Job, cursor: SheetCursor, block: Block, entries: Rows) -> Rows | None:
    """Through the clipboard, which gets back what it held."""
    texts = {each for row in entries for each in row}
    return await _over(block, entries, lambda part: _copy(job, cursor, part, texts))


async def _over(
    block: Block, cells: Rows, take: Callable[[Block], Awaitable[Rows | None]]
) -> Rows | None:
    """The cells with their displayed text laid over them. An app leaves out empty margins."""
    filled = [(r, c) for r, row in enumerate(cells) for c, text in enumerate(row) if text]
    if not filled:
        return cells
    (top, bottom), (left, right) = ((min(e), max(e) + 1) for e in zip(*filled, strict=True))
    with contextlib.suppress(DeskhandError, Secret):
        if rows := await take(Block(block.rows[top:bottom], block.columns[left:right])):
            shown = [list(row) for row in cells]
            for row, texts in zip(shown[top:bottom], rows, strict=True):
                row[left:right] = texts
            return shown
    return None


async def _copy(job: Job, cursor: SheetCursor, part: Block, entries: set[str]) -> Rows | None:
    clipboard, deadline = job.backend.services.clipboard, Deadline(10 * _HANDOVER_MS)
    kept = await clipboard.read(("file_urls", "image", "text"), deadline)
    if kept is None and not await clipboard.is_empty(deadline):
        return None

    async def text() -> str | None:
        clip = await clipboard.read(("text",), deadline)
        copied = clip.content.decode(errors="replace") if clip else ""
        # A cell of several lines comes without quotes.
        for entry in (each for each in entries if "\n" in each):
            copied = copied.replace(entry, tsv_line([entry]))
        return copied

    await cursor.go_to(part)
    await (await clipboard.clear(deadline)).send()
    try:
        await cursor.press("ctrl+c")
        rows = await _awaited(part, text)
        await cursor.press("escape")
        return rows
    finally:
        plan = clipboard.write(kept, deadline) if kept else clipboard.clear(deadline)
        await (await plan).send()


async def _awaited(block: Block, read: Callable[[], Awaitable[str | None]]) -> Rows | None:
    """Rows of another shape are older, or lack those that a filter hides."""
    async for _ in polling(Deadline(_HANDOVER_MS)):
        rows = parse_tsv(text) if (text := await read()) else []
        width = len(block.columns)
        if len(rows) == len(block.rows) and all(len(row) >= width for row in rows):
            return [row[:width] for row in rows]
    return None


def _agree(cells: Rows, shown: Rows) -> bool:
    """A format changes only numbers. A formula stands for an error, which has no text."""
    pairs = (pair for rows in zip(cells, shown, strict=True) for pair in zip(*rows, strict=True))
    return all(
        cell.split() == text.split() or cell.startswith("=") or any(map(str.isdigit, cell))
        for cell, text in pairs
    )
