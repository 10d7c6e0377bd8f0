"""Blocks of cells: selecting one, writing one, and reading what would write it back."""

import asyncio
from collections.abc import Iterator
from functools import partial

from deskhand.backends.protocol import Element, Route
from deskhand.core.cells import Block, cell_name, cell_text, holds_entry, parse_block
from deskhand.core.edits import has_controls, parse_number
from deskhand.core.errors import Code, Delivery, DeskhandError, invalid
from deskhand.core.tree import Node, NodePath
from deskhand.core.views.text_view import quote
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt
from deskhand.engine.actions.cells import write_cell
from deskhand.engine.actions.focus import bring_forward
from deskhand.engine.actions.keyboard import require_keys
from deskhand.engine.actions.outcome import Verify, physical_route, plain_route
from deskhand.engine.actions.pointer import aim, clicking
from deskhand.engine.actions.sheet import SheetCursor
from deskhand.engine.job import Job
from deskhand.engine.observe.tables import body_of, cell_at, columns_in, rows_at, whole_of
from deskhand.engine.policy.real_input import input_label, require_real_input

_CELL_MS = 10_000
_LOOKUP_MS = 20
_MAX_NAMED = 5

Rows = list[list[str]]


async def contents_of(job: Job, table: Element, block: Block) -> Rows:
    if cursor := await SheetCursor.of(job, table):
        _require_inside(block, cursor.sheet.size)
        return await _entries(job, table, cursor, block)
    table = body_of(table)
    rows = [columns_in(table, row.node, block.columns) for row in await rows_at(job, table, *block)]
    # Only a spreadsheet's cells have values, behind which there may be formulas.
    if any(cell.value or cell.clipped for row in rows for cell in row):
        raise DeskhandError(Code.ACTION_NOT_SUPPORTED, "The cells cannot be read as entered")
    return [list(map(cell_text, row)) for row in rows]


async def write_block(attempt: Attempt, block: Block, rows: Rows) -> Verify:
    """A row that is shorter than the block leaves its other cells as they are."""
    cursor = await SheetCursor.of(attempt.job, attempt.element)
    _require_inside(block, cursor.sheet.size if cursor else whole_of(body_of(attempt.element)))
    cells = list(_placed(block, rows))
    for row, column, text in cells:
        if has_controls(text, but="\n" if cursor else ""):
            raise invalid(
                f"The text for {cell_name(row, column)} has a tab or another character that "
                "would act as a key",
                "Leave it out. Only a spreadsheet's cell takes a line break.",
            )
    await require_real_input(attempt.job, f"To type into {attempt.subject}")
    attempt.details["range"] = str(block)
    if cursor:
        return await _in_sheet(attempt, cursor, block, cells)
    await require_keys(attempt.job, "".join(text for *_, text in cells))
    return await _in_table(attempt.on(body_of(attempt.element)), cells)


async def select_block(attempt: Attempt, text: str) -> Verify | None:
    job = attempt.job
    if cursor := await SheetCursor.of(job, attempt.element):
        block = parse_block(text, cursor.sheet.size)
        _require_inside(block, cursor.sheet.size)
        await cursor.at_rest()
        attempt.details["range"] = str(block)

        async def go() -> None:
            await cursor.go_to(block)

        async def verify() -> None:
            # An app may show only the corner, or the name that the range has.
            if cursor.block_in(await cursor.state()) == block:
                attempt.verified("element_state")
            else:
                attempt.unverifiable("insufficient_evidence")

        await attempt.send(plain_route("name_box", go))
        return verify
    table = attempt.on(body_of(attempt.element))
    whole = whole_of(table.element)
    block = parse_block(text, whole)
    _require_inside(block, whole)
    if any(each.node.role == "webarea" for each in table.element.place.ancestors()):
        raise table.unsupported("a click in a page's cell could do anything")
    attempt.details["range"] = str(block)
    return await _by_clicks(table, block, whole)


async def _entries(job: Job, table: Element, cursor: SheetCursor, block: Block) -> Rows:
    """Moving the cursor has the app redraw, so it goes only where the tree leaves a doubt."""
    if not table.node.grid:
        return await cursor.entries(block)
    # The tree's text for the cursor's cell may be out of date.
    here, entries = cursor.block_in(await cursor.at_rest()), []
    job.deadline = job.deadline.at_least(_CELL_MS + _LOOKUP_MS * block.area)
    for row in await rows_at(job, table, *block):
        cells = (Element(table.window, NodePath(cell, row)) for cell in row.node.children)
        entries.append(await asyncio.gather(*(_listed_entry(job, cell) for cell in cells)))

    async def sure(row: int, column: int, entry: str | None) -> str:
        if entry is None or Block.at(row, column) == here:
            return (await cursor.go_to(Block.at(row, column))).entry
        return entry

    async with cursor.returning():
        return [
            [await sure(row, *each) for each in zip(block.columns, texts, strict=True)]
            for row, texts in zip(block.rows, entries, strict=True)
        ]


async def _listed_entry(job: Job, cell: Element) -> str | None:
    """None of what may be a number in another form, or a text that looks like one."""
    formula, whole = await job.backend.reader.formula(cell, job.deadline)
    text = cell_text(cell.node)
    if formula or not whole:
        return formula if whole else None
    if number := parse_number(text):
        return text if number == await job.backend.reader.number(cell, job.deadline) else None
    is_plain = not (cell.node.clipped or text.startswith(("=", "'")) or any(map(str.isdigit, text)))
    return text if is_plain else None


async def _by_clicks(table: Attempt, block: Block, whole: Block) -> Verify:
    job, (rows, columns) = table.job, block
    first = table.on(await cell_at(job, table.element, rows[0], columns[0]))
    await first.deliver(physical=clicking(first))
    if block != block.corner:
        job.deadline = job.deadline.at_least(_CELL_MS)
        last = table.on(await cell_at(job, table.element, rows[-1], columns[-1]))

        async def with_shift() -> Route:
            click = partial(job.backend.input.click, await aim(last), "left", 1, ("shift",))
            return physical_route("pointer_click", lambda: click(job.deadline))

        await last.deliver(physical=with_shift)

    async def is_selected(row: int, column: int) -> bool:
        cell = await cell_at(job, table.element, row, column)
        row_is = cell.place.parent and "selected" in cell.place.parent.node.states
        # A sheet does not call the cursor's cell selected while it is the only one.
        is_alone = block == block.corner and cell.node.name == cell_name(row, column)
        is_cursor = is_alone and "focused" in cell.node.states
        return bool(row_is) or is_cursor or "selected" in cell.node.states

    async def holds(_: Node) -> bool:
        job.deadline = job.deadline.at_least(READ_BACK_MS)
        corners = {
            (row, column) for row in (rows[0], rows[-1]) for column in (columns[0], columns[-1])
        }
        beyond = [(row, columns[0]) for row in (rows[0] - 1, rows.stop) if row in whole.rows]
        found = [await is_selected(*each) for each in (*corners, *beyond)]
        return found == [True] * len(corners) + [False] * len(beyond)

    table.suspicion = "The table may let only one cell or row be selected."
    return table.expect(holds, "element_state")


async def _in_sheet(
    attempt: Attempt, cursor: SheetCursor, block: Block, cells: list[tuple[int, int, str]]
) -> Verify:
    job, old = attempt.job, []
    await cursor.at_rest()
    await bring_forward(attempt, attempt.element.window)

    async def send() -> None:
        try:
            for cell in cells:
                old.append(await cursor.enter(*cell))
        except DeskhandError as error:
            raise _after(error, len(old), cells) from None

    async def verify() -> None:
        await cursor.go_to(block.corner)
        entries = await _entries(job, attempt.element, cursor, block)
        altered, refused = [], False
        for (row, column, text), before in zip(cells, old, strict=True):
            entry = entries[row - block.rows.start][column - block.columns.start]
            if not holds_entry(text, entry):
                shown = "something else" if job.request.secret else quote(entry, 60)
                altered.append(f"{cell_name(row, column)} holds {shown}")
                refused |= not entry or (entry == before and not _is_convertible(text, entry))
        more = f", and {len(altered) - _MAX_NAMED} more differ" if altered[_MAX_NAMED:] else ""
        listed = ", ".join(altered[:_MAX_NAMED]) + more
        if refused:
            advice = "The app may have rejected it. The other cells are set."
            raise attempt.contradicted(f"The cells were typed, but {listed}", advice)
        if altered:
            attempt.unverifiable("reformatted")
            attempt.details["caveat"] = f"{listed}."
        else:
            attempt.verified("element_value")

    await attempt.send(physical_route(input_label(job, "type_text"), send))
    return verify


async def _in_table(table: Attempt, cells: list[tuple[int, int, str]]) -> Verify:
    """Each is read back before the next, so that a table which sorts itself stops the rest."""
    job, doubt = table.job, None
    for done, (row, column, text) in enumerate(cells):
        job.deadline = job.deadline.at_least(_CELL_MS)
        try:
            cell = table.on(await cell_at(job, table.element, row, column))
            if cell_text(cell.node) != text:
                # The reply keeps the steps of the last cell alone.
                table.steps.clear()
                await (await write_cell(cell, text))()
                doubt = table.details.get("verification_reason", doubt)
        except DeskhandError as error:
            raise _after(error, done, cells) from None

    async def drop_state() -> None:
        """It is that of the last cell, and would pass for the table's."""
        table.more.pop("post_state", None)

    async def sum_up() -> None:
        if job.delivery is Delivery.NOT_DELIVERED:
            table.step(input_label(job, "type_text"), "skipped", physical=True)
        elif doubt:
            table.watches.clear()
            table.unverifiable(doubt)
        table.watches.append(drop_state)

    return sum_up


def _placed(block: Block, rows: Rows) -> Iterator[tuple[int, int, str]]:
    for row, texts in zip(block.rows, rows, strict=True):
        yield from ((row, *each) for each in zip(block.columns, texts, strict=False))


def _is_convertible(text: str, entry: str) -> bool:
    """A date, a formula or a word that is typed again may come out as the app had it."""
    return text.startswith("=") or any(map(str.isdigit, text)) or text.lower() == entry.lower()


def _after(error: DeskhandError, done: int, cells: list[tuple[int, int, str]]) -> DeskhandError:
    error.message += f". {done} of {len(cells)} cells were set before {cell_name(*cells[done][:2])}"
    return error


def _require_inside(block: Block, whole: Block) -> None:
    if block.rows.stop > whole.rows.stop or block.columns.stop > whole.columns.stop:
        raise invalid(f"{block} reaches outside the table, which is {whole}")
