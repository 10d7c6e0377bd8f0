"""Flat tables, read by row and column. Their children are never listed: Calc has 2^31."""

from typing import NamedTuple

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.objects import Cells, path_of
from deskhand.backends.linux.atspi.peer import PATIENCE_MS, Peer, expect
from deskhand.backends.linux.atspi.quirks import Toolkit
from deskhand.backends.linux.atspi.scheduler import Routine, Scheduler, run_routine
from deskhand.backends.linux.dbus.connection import Call, ReplyTimeout, get
from deskhand.core.cells import parse_cell
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind, invalid
from deskhand.core.geometry import Point
from deskhand.core.names import fold
from deskhand.core.tree import Grid

# A table with no more cells than this is read whole; of a larger one, the drawn part.
SMALL_CELLS = 300
SEARCHABLE_CELLS = 20_000
NAMED_CELLS = 500_000
SHEET_COLUMNS = 256
DRAWN_ROWS = 60
DRAWN_COLUMNS = 30
# Edges are probed at growing insets, to get past borders, headers and scroll bars.
_INSETS = (2, 12, *range(24, 160, 16))
_MOST_HEADER = 0.9


class _Hit(NamedTuple):
    point: Point
    row: int
    column: int


def size_of(path: str) -> Routine[tuple[int, int]]:
    rows, columns = yield [get(path, at.TABLE, "NRows"), get(path, at.TABLE, "NColumns")]
    return max(0, expect(rows, 0)), max(0, expect(columns, 0))


def survey(path: str, toolkit: Toolkit, *, undrawn_cells: bool) -> Routine[Grid]:
    rows, columns = yield from size_of(path)
    if rows * columns <= (SEARCHABLE_CELLS if undrawn_cells else SMALL_CELLS):
        return Grid(rows, columns, range(rows), range(columns))
    hits = (yield from _outermost_cells(path, toolkit)) or [_Hit(Point(0, 0), 0, 0)]
    top, bottom = min(each.row for each in hits), max(each.row for each in hits)
    left, right = min(each.column for each in hits), max(each.column for each in hits)
    if bottom == top:
        bottom = top + DRAWN_ROWS // 2
    if columns <= DRAWN_COLUMNS:
        left, right = 0, columns - 1
    return Grid(
        rows,
        columns,
        range(top, min(bottom + 1, top + DRAWN_ROWS, rows)),
        range(left, min(right + 1, left + DRAWN_COLUMNS, columns)),
    )


def up_to(grid: Grid, cells: Cells) -> Grid:
    """Of a large table, these cells' row and those before it, among which are its parents."""
    if not grid.partial or cells.row >= grid.rows or cells.columns.stop > grid.columns:
        return grid
    rows = range(max(0, cells.row + 1 - DRAWN_ROWS), cells.row + 1)
    return Grid(grid.rows, grid.columns, rows, cells.columns)


def header_paths(peer: Peer, table: str, columns: range) -> Routine[list[str | None]]:
    """Where each lookup makes a new object, the first is kept, so that a header stays itself."""
    found = {column: peer.memo.get(("header", table, column)) for column in columns}
    if new := [column for column, path in found.items() if path is None]:
        replies = yield [Call(table, at.TABLE, "GetColumnHeader", "i", (each,)) for each in new]
        found |= zip(new, map(path_of, replies), strict=True)
    for column in new if peer.toolkit.remakes_headers else ():
        peer.remember(("header", table, column), found[column])
    return list(found.values())


def header_insets(path: str) -> Routine[Point]:
    # Qt crashes if it is asked for the header of a row that it lacks.
    if not all((yield from size_of(path))):
        return Point(0, 0)
    return Point((yield from _inset(path, 0)), (yield from _inset(path, 1)))


def _inset(table: str, axis: int) -> Routine[int]:
    [reference] = yield [
        Call(table, at.TABLE, ("GetRowHeader", "GetColumnHeader")[axis], "i", (0,))
    ]
    if (header := path_of(reference)) is None:
        return 0
    extents = Call(table, at.COMPONENT, "GetExtents", "u", (at.SCREEN_COORDINATES,))
    states, *rects = yield [
        Call(header, at.ACCESSIBLE, "GetState"),
        extents,
        extents._replace(path=header),
    ]
    whole, own = (expect(each, (0, 0, 0, 0)) for each in rects)
    inset = own[axis] + own[axis + 2] - whole[axis]
    is_there = at.state_bits(expect(states, [0, 0])) & at.State.VISIBLE
    if axis == 0 and own[0] > whole[0] + whole[2] // 2:
        # From right to left, the rows' headers are at the other side.
        inset = min(0, own[0] - whole[0] - whole[2])
    elif inset < 0:
        return 0
    return inset if is_there and abs(inset) < whole[axis + 2] * _MOST_HEADER else 0


async def rows_named(peer: Peer, path: str, text: str, deadline: Deadline) -> list[int]:
    """Asks for names alone, which costs a fifth of reading the cells."""
    rows, columns = await run_routine(peer, size_of(path), deadline)
    if rows * columns > NAMED_CELLS:
        raise invalid(
            f"The table has {rows} rows of {columns} cells, too many to search by text",
            "Choose by --row, or read part of it with `table --range`.",
        )
    wanted, found = fold(text), []

    def search(row: int) -> Routine[None]:
        cells = Cells(path, row, range(columns), whole_row=True)
        paths = map(path_of, (yield [cells.lookup(column) for column in cells.columns]))
        names = yield [get(cell, at.ACCESSIBLE, "Name") for cell in paths if cell]
        if not all(names) and peer.toolkit.nests_cell_text:
            names += yield from _inner_names(cells)
        if wanted in (fold(expect(name, "")) for name in names):
            found.append(row)

    scheduler = Scheduler(peer)
    for row in range(rows):
        scheduler.add(search(row))
    try:
        await scheduler.run(deadline.at_least(PATIENCE_MS))
    except ReplyTimeout:
        raise DeskhandError(
            Code.TIMEOUT,
            f"The table's {rows} rows could not be searched in time",
            "Try again with a longer --timeout-ms, or choose by --row.",
            kind=Kind.DEADLINE,
        ) from None
    return sorted(found)


def _inner_names(cells: Cells) -> Routine[list[object]]:
    paths = map(path_of, (yield [cells.lookup(column) for column in cells.columns]))
    lists = yield [Call(cell, at.ACCESSIBLE, "GetChildren") for cell in paths if cell]
    parts = (path_of(part) for children in lists for part in expect(children, []))
    return (yield [get(part, at.ACCESSIBLE, "Name") for part in parts if part])


def _outermost_cells(path: str, toolkit: Toolkit) -> Routine[list[_Hit]]:
    """Any drawn cell, and in line with it the first one in from each edge."""
    [extents] = yield [Call(path, at.COMPONENT, "GetExtents", "u", (at.SCREEN_COORDINATES,))]
    x, y, width, height = expect(extents, (0, 0, 0, 0))
    if width <= 0 or height <= 0 or x < -width:
        return []
    if toolkit.scrolls_under_headers:
        inset = yield from _inset(path, 1)
        y, height = y + inset, height - inset
    across, down = ([each for each in _INSETS if each < side] for side in (width, height))
    lefts, rights = [x + each for each in across], [x + width - each for each in across]
    tops, bottoms = [y + each for each in down], [y + height - each for each in down]
    diagonals = [*map(Point, lefts, tops), *map(Point, lefts, bottoms), *map(Point, rights, tops)]
    if (anchor := (yield from _first_cell(path, diagonals, toolkit))) is None:
        return []
    hits = [anchor]
    for ladder in (
        *([anchor.point._replace(y=each) for each in edge] for edge in (tops, bottoms)),
        *([anchor.point._replace(x=each) for each in edge] for edge in (lefts, rights)),
    ):
        if hit := (yield from _first_cell(path, ladder, toolkit)):
            hits.append(hit)
    return hits


def _first_cell(table: str, points: list[Point], toolkit: Toolkit) -> Routine[_Hit | None]:
    # Asking for all at once saves round trips, and makes a cell for each point.
    for batch in [[point] for point in points] if toolkit.leaks_cells else [points]:
        replies = yield [
            Call(table, at.COMPONENT, "GetAccessibleAtPoint", "iiu", (*each, at.SCREEN_COORDINATES))
            for each in batch
        ]
        for point, cell in zip(batch, map(path_of, replies), strict=True):
            if cell and (position := (yield from _position(table, cell, toolkit))):
                return _Hit(point, *position)
    return None


def _position(table: str, cell: str, toolkit: Toolkit) -> Routine[tuple[int, int] | None]:
    name, index = yield [
        get(cell, at.ACCESSIBLE, "Name"),
        Call(cell, at.ACCESSIBLE, "GetIndexInParent"),
    ]
    by_index = [
        Call(table, at.TABLE, member, "i", (max(0, expect(index, 0)),))
        for member in ("GetRowAtIndex", "GetColumnAtIndex")
    ]
    row, column, columns = yield [*by_index, get(table, at.TABLE, "NColumns")]
    is_sheet = toolkit.for_engine.names_cells_by_position and expect(columns, 0) > SHEET_COLUMNS
    if is_sheet and (named := parse_cell(expect(name, ""))):
        return named
    return (row, column) if min(expect(row, -1), expect(column, -1)) >= 0 else None
