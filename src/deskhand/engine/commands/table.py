"""table: a table's size and the text of its cells, and a sheet's formulas and used range."""

import asyncio
from collections.abc import Iterator

from deskhand.backends.protocol import Element
from deskhand.core.cells import (
    Block,
    cell_name,
    cell_text,
    headers_of,
    hidden_headers,
    parse_block,
    parse_cell,
    parse_range,
)
from deskhand.core.errors import invalid
from deskhand.core.gaps import advice_on, gaps_in
from deskhand.core.tree import Gap, Node, NodePath
from deskhand.core.views.text_view import quote
from deskhand.engine.actions.focus import bring_forward
from deskhand.engine.actions.outcome import Outcome
from deskhand.engine.actions.sheet import SheetCursor
from deskhand.engine.actions.sheet_text import as_copied, as_selected, can_visit
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import Target
from deskhand.engine.observe.tables import body_of, columns_in, rows_at, size_of
from deskhand.engine.policy.real_input import require_real_input
from deskhand.engine.polling import settled
from deskhand.engine.registry import handler
from deskhand.spec.observation import Table, TableReply

MAX_CELLS = 10_000
# Of cells that the cursor must go to, one by one.
_MAX_VISITS = 500
_DEFAULT_ROWS = 50
_WHOLE_ROW_COLUMNS = 64
_EXTRAS_MS = 5000
_CURSOR_MS = 500
_CUT = "…"
_FOR_MORE = (
    "For more, the sheet needs the focus (`focus-window`), real input, and no filter on these rows."
)
_BY_SIGHT = "The app keeps its formula bar out of the tree. `screenshot` shows it."


@handler
async def table(job: Job, args: Table) -> TableReply:
    target = Target.of(job, args)
    element = body_of(await target.awaited(job.deadline))
    cursor = await SheetCursor.of(job, element) if element.node.role == "table" else None
    if cursor and element.node.missing is Gap.CELLS:
        reply = await _drawn(job, args, element, cursor)
    else:
        reply = await _listed(job, args, element, cursor)
    target.name_in(reply, element)
    return reply


async def _listed(job: Job, args: Table, table: Element, cursor: SheetCursor | None) -> TableReply:
    node, (row_count, column_count) = table.node, size_of(table)
    has_more_rows = node.gap not in (None, Gap.TEXT) and not node.grid
    block = _asked(table, args.range)
    if block.area > MAX_CELLS:
        raise invalid(f"The range has more than {MAX_CELLS} cells", "Read it in parts.")
    found = await rows_at(job, table, *block) if block.area else []
    reply: TableReply = {
        "ref": args.ref_id,
        "rows": None if has_more_rows else row_count,
        "columns": column_count,
        "range": _written(block),
        "cells": [
            list(map(cell_text, columns_in(table, row.node, block.columns))) for row in found
        ],
        "selected_rows": [
            number + 1
            for number, row in zip(block.rows, found, strict=False)
            if "selected" in row.node.states
        ],
    }
    if headers := [each.name for each in headers_of(node).values()]:
        reply["headers"] = headers
    if hidden := [quote(each.name) for each in hidden_headers(node).values()]:
        reply["suggestion"] = f"The app does not show these columns: {', '.join(hidden)}."
    if found and (cursor or _is_of_a_sheet(found[0].node)):
        job.deadline = job.deadline.at_least(_EXTRAS_MS)
        if formulas := await _formulas(job, table, block, found):
            reply["formulas"] = formulas
        await _add_display(job, table, cursor, block, reply)
        if cursor and not args.range and (used := await cursor.sheet.used_range(job.deadline)):
            reply["used_range"] = _written(used)
    if has_more_rows:
        reply["complete"] = False
        reply["suggestion"] = "This list gives no total, and counts from its first loaded row."
    elif gaps := {gap for row in found for gap in gaps_in(row.node)}:
        reply["complete"], reply["suggestion"] = False, advice_on(gaps)
    return reply


def _is_of_a_sheet(row: Node) -> bool:
    """Its app may keep the name box out of the tree."""
    return any(cell.value is not None and parse_cell(cell.name) for cell in row.children[:1])


def _asked(table: Element, text: str | None) -> Block:
    grid, (row_count, column_count) = table.node.grid, size_of(table)
    if not text and grid:
        return Block(grid.rows_read, grid.columns_read)
    rows, columns = parse_range(text) if text else (range(min(row_count, _DEFAULT_ROWS)), None)
    if columns is None:
        is_wide = column_count > _WHOLE_ROW_COLUMNS
        columns = grid.columns_read if grid and is_wide else range(column_count)
    return Block(rows, columns)


async def _formulas(job: Job, table: Element, block: Block, rows: list[NodePath]) -> dict[str, str]:
    formulas: dict[str, str] = {}
    for number, row in zip(block.rows, rows, strict=True):
        cells = (Element(table.window, NodePath(cell, row)) for cell in row.node.children)
        deadline = job.deadline.at_least(_EXTRAS_MS)
        found = await asyncio.gather(*(job.backend.reader.formula(c, deadline) for c in cells))
        formulas |= {
            cell_name(number, column): formula if whole else formula + _CUT
            for column, (formula, whole) in zip(block.columns, found, strict=False)
            if formula
        }
    return formulas


async def _add_display(
    job: Job, table: Element, cursor: SheetCursor | None, block: Block, reply: TableReply
) -> None:
    """The tree has a number without its format, and may have only the start of a formula."""
    cells, formulas = reply["cells"], reply.get("formulas", {})
    if not formulas and not any(any(map(str.isdigit, text)) for row in cells for text in row):
        return
    cut = [name for name, formula in formulas.items() if formula.endswith(_CUT)]
    known = [
        [
            text or formulas.get(cell_name(row, c), "")
            for c, text in enumerate(texts, block.columns[0])
        ]
        for row, texts in enumerate(cells, block.rows[0])
    ]
    shown = None
    if cursor and await can_visit(job, table, cursor):
        async with job.lease.held(job.deadline), cursor.returning():
            shown = await as_selected(job, cursor, block, known)
            for name in cut[:_MAX_VISITS]:
                formulas[name] = (await cursor.go_to(parse_block(name, block))).entry
            del cut[:_MAX_VISITS]
    if shown not in (None, cells):
        reply["displayed"] = shown or []
    lacks = ["numbers are without their formats"] if shown is None else []
    lacks += [f"formulas that end in {_CUT} are cut short"] if cut else []
    if lacks:
        reply["suggestion"] = f"Here {' and '.join(lacks)}. {_FOR_MORE if cursor else _BY_SIGHT}"


async def _drawn(job: Job, args: Table, table: Element, cursor: SheetCursor) -> TableReply:
    await require_real_input(job, "To read a sheet whose cells are only drawn")
    size = cursor.sheet.size
    async with job.lease.held(job.deadline), cursor.returning():
        await bring_forward(Outcome(job), table.window)
        used = await _used_by_keys(cursor)
        block = _drawn_part(args.range, used)
        # Beyond the used range there is nothing to go and see.
        inside = Block(
            *(range(a.start, min(a.stop, b.stop)) for a, b in zip(block, used, strict=True))
        )
        if inside.area > _MAX_VISITS or block.area > MAX_CELLS:
            raise invalid(
                f"Only {_MAX_VISITS} cells of this sheet can be read at once",
                f"Read {used}, which is in use, in parts.",
            )
        entries = await cursor.entries(inside) if inside.area else []
        shown = await as_copied(job, cursor, inside, entries)
    rows = [*(shown or entries), *[[]] * (len(block.rows) - len(entries))]
    reply: TableReply = {
        "ref": args.ref_id,
        "rows": None,
        "columns": len(size.columns),
        "range": _written(block),
        "cells": [row + [""] * (len(block.columns) - len(row)) for row in rows],
        "selected_rows": [],
        "used_range": _written(used),
    }
    if formulas := dict(_formulas_among(inside, entries)):
        reply["formulas"] = formulas
    if shown is None:
        reply["suggestion"] = "The cells could not be copied, so these are as they were entered."
    return reply


async def _used_by_keys(cursor: SheetCursor) -> Block:
    start = await cursor.go_to(Block.at(0, 0))
    await cursor.press("ctrl+end")
    last = cursor.block_in(await settled(cursor.state, start, _CURSOR_MS)) or Block.at(0, 0)
    return Block(range(last.rows.stop), range(last.columns.stop))


def _drawn_part(text: str | None, used: Block) -> Block:
    if text:
        return parse_block(text, used)
    columns = used.columns[:_DEFAULT_ROWS]
    return Block(used.rows[: min(_DEFAULT_ROWS, _MAX_VISITS // len(columns))], columns)


def _formulas_among(block: Block, entries: list[list[str]]) -> Iterator[tuple[str, str]]:
    for row, texts in zip(block.rows, entries, strict=False):
        for column, text in zip(block.columns, texts, strict=True):
            if text.startswith("="):
                yield cell_name(row, column), text


def _written(block: Block) -> str | None:
    """With both ends, even of a single cell."""
    if not block.area:
        return None
    return ":".join(cell_name(block.rows[end], block.columns[end]) for end in (0, -1))
