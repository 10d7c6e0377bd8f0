"""The depth of rows in a tree that lists them flat. Qt tells it only by indenting a cell."""

import contextlib
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.objects import Cells, path_of
from deskhand.backends.linux.atspi.peer import Responder, expect
from deskhand.backends.linux.dbus.connection import Call, ReplyTimeout
from deskhand.core.deadline import Deadline
from deskhand.core.geometry import Rect
from deskhand.core.tree import Node, Tree, revised


async def with_depths(tree: Tree, app: Responder, deadline: Deadline, space: int) -> Tree:
    revisions: dict[Node, Node] = {}
    with contextlib.suppress(ReplyTimeout):
        for outline in _outlines(tree.root):
            rows = {row: place for row in outline.children if (place := _position(row))}
            column = next(_arrow_columns(outline), None)
            if column is None or deadline.expired:
                continue
            found = await app.gather([each.lookup(column) for each in rows.values()], deadline)
            paths = (path_of(each) or at.NULL for each in found)
            calls = [Call(path, at.COMPONENT, "GetExtents", "u", (space,)) for path in paths]
            cells = [Rect(*expect(r, (0, 0, 0, 0))) for r in await app.gather(calls, deadline)]
            for row, depth in zip(rows, depths(cells), strict=True):
                if depth:
                    revisions[row] = replace(row, depth=depth)
    return replace(tree, root=revised(tree.root, revisions)) if revisions else tree


def depths(cells: Sequence[Rect]) -> list[int]:
    """From each row's cell in the indented column. One that has no size counts as outermost."""
    sized = [cell for cell in cells if cell.width > 0]
    # A row that is scrolled away may have no place, and still has its true width.
    by_width = any(cell.x < at.NOWHERE for cell in sized)
    indents = {cell: -cell.width if by_width else cell.x for cell in sized}
    steps = sorted(set(indents.values()))
    return [steps.index(indents[cell]) if cell in indents else 0 for cell in cells]


def _outlines(root: Node) -> Iterator[Node]:
    pending = [root]
    while pending:
        node = pending.pop()
        if "hidden" in node.states:
            continue
        if not node.grid:
            pending += node.children
        elif node.role == "outline":
            yield node


def _position(node: Node) -> Cells | None:
    return Cells.parse(node.address) if node.role == "row" else None


def _arrow_columns(outline: Node) -> Iterator[int]:
    for row in outline.children:
        for cell in row.children:
            if "Expand" in cell.actions and (position := Cells.parse(cell.address)):
                yield position.columns.start
