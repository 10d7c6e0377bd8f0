"""table and read: parts of what is too large for a snapshot."""

from deskhand.core.cells import cell_name, cell_text, parse_range
from deskhand.core.errors import invalid
from deskhand.core.gaps import advice_on, gaps_in
from deskhand.core.tree import Gap
from deskhand.core.views.text_view import document_text
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import Target
from deskhand.engine.observe.tables import body_of, columns_in, rows_at, size_of
from deskhand.engine.registry import handler
from deskhand.spec.observation import Read, ReadReply, Table, TableReply

MAX_CELLS = 10_000
_DEFAULT_ROWS = 50
_WHOLE_ROW_COLUMNS = 64


@handler
async def table(job: Job, args: Table) -> TableReply:
    asked = args.range and parse_range(args.range)
    target = Target.of(job, args)
    element = body_of(await target.awaited(job.deadline))
    node, (row_count, column_count) = element.node, size_of(element)
    has_more_rows = node.gap not in (None, Gap.TEXT) and not node.grid
    rows, columns = asked or (range(min(row_count, _DEFAULT_ROWS)), None)
    if not asked and node.grid:
        rows, columns = node.grid.rows_read, node.grid.columns_read
    if columns is None:
        wide = node.grid and column_count > _WHOLE_ROW_COLUMNS
        columns = node.grid.columns_read if node.grid and wide else range(column_count)
    if len(rows) * len(columns) > MAX_CELLS:
        raise invalid(f"The range has more than {MAX_CELLS} cells", "Read it in parts.")
    found = await rows_at(job, element, rows, columns) if rows and columns else []
    reply: TableReply = {
        "ref": args.ref_id,
        "rows": None if has_more_rows else row_count,
        "columns": column_count,
        "range": f"{cell_name(rows[0], columns[0])}:{cell_name(rows[-1], columns[-1])}"
        if found
        else None,
        "cells": [list(map(cell_text, columns_in(element, row.node, columns))) for row in found],
        "selected_rows": [
            number + 1
            for number, row in zip(rows, found, strict=False)
            if "selected" in row.node.states
        ],
    }
    target.name_in(reply, element)
    if headers := [child.name for child in node.children if child.role == "cell"]:
        reply["headers"] = headers
    if has_more_rows:
        reply["complete"] = False
        reply["suggestion"] = "This list gives no total, and counts from its first loaded row."
    elif gaps := {gap for row in found for gap in gaps_in(row.node)}:
        reply["complete"], reply["suggestion"] = False, advice_on(gaps)
    return reply


@handler
async def read(job: Job, args: Read) -> ReadReply:
    target = Target.of(job, args)
    element = await target.awaited(job.deadline)
    node, start, length = element.node, args.start, args.length
    if "secure" in node.states:
        raise invalid("A secure field's text is never read")
    if node.clipped:
        _, total = await job.backend.reader.text(element, slice(0), job.deadline)
    else:
        total = len(whole := document_text(node))
    first = max(0, total + start) if start < 0 else min(start, total)
    span = slice(first, min(first + length, total))
    text = (await job.backend.reader.text(element, span, job.deadline))[0] if node.clipped else None
    reply: ReadReply = {
        "ref": args.ref_id,
        "text": whole[span] if text is None else text,
        "start": span.start,
        "end": span.stop,
        "total_chars": total,
        "complete": True,
    }
    target.name_in(reply, element)
    gaps = {gap for child in node.children for gap in gaps_in(child)}
    if node.gap and node.gap is not Gap.TEXT:
        gaps.add(node.gap)
    elif node.clipped and node.children:
        # The text of a long container has only a mark in the place of each child.
        return reply | {"complete": False, "suggestion": "Read the elements inside it too."}
    return reply | {"complete": False, "suggestion": advice_on(gaps)} if gaps else reply
