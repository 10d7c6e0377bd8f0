"""Spreadsheets: the name box and the formula bar by which one is worked, and its used range."""

from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi import scrollbars
from deskhand.backends.linux.atspi.cell_cache import CellCache
from deskhand.backends.linux.atspi.constants import Role, State, state_bits
from deskhand.backends.linux.atspi.details import text_of
from deskhand.backends.linux.atspi.objects import Accessible, Cells, path_of
from deskhand.backends.linux.atspi.peer import Peer, expect
from deskhand.backends.linux.atspi.quirks import Spreadsheet
from deskhand.backends.linux.atspi.scheduler import Routine, Scheduler, drain, run_routine
from deskhand.backends.linux.atspi.tables import SHEET_COLUMNS
from deskhand.backends.linux.atspi.web_pages import descendants_with
from deskhand.backends.linux.dbus.connection import Call, get
from deskhand.backends.protocol import Reply, Route, SheetState
from deskhand.core.cells import Block
from deskhand.core.deadline import Deadline
from deskhand.core.tree import Gap, Node, NodePath

_USABLE = State.SENSITIVE | State.VISIBLE
# Of cells that are looked at to trim the used range.
_MAX_LOOKUPS = 3000
# A row or a column that is only partly drawn may or may not count as in view.
_SLACK = 2


class _Controls(NamedTuple):
    name_box: str
    # A text field; or what holds a paragraph for each line.
    formula_bar: str
    has_paragraphs: bool
    cancel: str


class AtspiSheet:
    def __init__(self, peer: Peer, place: NodePath, app: Spreadsheet, controls: _Controls) -> None:
        self._peer = peer
        self._place = place
        self._controls = controls
        grid = place.node.grid
        self.size = Block(*map(range, (grid.rows, grid.columns) if grid else app.least_size))
        self.formula_bar = controls.formula_bar

    @classmethod
    async def around(cls, peer: Peer, place: NodePath, deadline: Deadline) -> "AtspiSheet | None":
        app, node = peer.toolkit.spreadsheet, place.node
        is_grid = node.role == "table" and (not node.grid or node.grid.columns > SHEET_COLUMNS)
        if app is None or not (is_grid or any(p.node.role == "toolbar" for p in place.ancestors())):
            return None
        controls = await run_routine(peer, _controls(place, app), deadline)
        return controls and cls(peer, place, app, controls)

    async def state(self, deadline: Deadline) -> SheetState:
        return await run_routine(self._peer, _state(self._controls), deadline)

    def go_to(self, name: str) -> Route:
        call = partial(Call, self._controls.name_box)

        async def send() -> Reply:
            reply = await self._peer.send(call(at.EDITABLE_TEXT, "SetTextContents", "s", (name,)))
            if reply is not Reply.ACCEPTED:
                return reply
            return await self._peer.send(call(at.ACTION, "DoAction", "i", (0,)))

        return Route("name_box", send)

    async def fill(self, text: str, deadline: Deadline) -> Route | None:
        editor: str | None = self.formula_bar
        if self._controls.has_paragraphs:
            # Such a bar would garble a line break.
            editor = await run_routine(self._peer, _cell_editor(self._place), deadline)
        if editor is None:
            return None
        call = Call(editor, at.EDITABLE_TEXT, "SetTextContents", "s", (text,))
        return Route("EditableText.SetTextContents", partial(self._peer.send, call))

    async def selected_count(self, deadline: Deadline) -> int:
        call = get(self._place.node.address, at.SELECTION, "NSelectedChildren")
        return int(expect(await self._peer.one(call, deadline), 0))

    async def used_range(self, deadline: Deadline) -> Block | None:
        bound = await run_routine(self._peer, _scrollable(self._place), deadline)
        if bound is None:
            return None
        rows, columns = (min(a, len(b)) for a, b in zip(bound, self.size, strict=True))
        spare = _MAX_LOOKUPS
        while rows and (spare := spare - columns) >= 0:
            if await self._has_content(Block(range(rows - 1, rows), range(columns)), deadline):
                break
            rows -= 1
        while rows and columns and (spare := spare - rows) >= 0:
            if await self._has_content(Block(range(rows), range(columns - 1, columns)), deadline):
                break
            columns -= 1
        return Block(range(rows), range(columns))

    async def _has_content(self, block: Block, deadline: Deadline) -> bool:
        table, filled = self._place.node.address, []

        def measure(row: int) -> Routine[None]:
            cells = Cells(table, row, block.columns, whole_row=True)
            found = yield [cells.lookup(column) for column in cells.columns]
            paths = list(filter(None, map(path_of, found)))
            lengths = yield [get(path, at.TEXT, "CharacterCount") for path in paths]
            # A formula that fails has no text.
            facts = yield [Call(path, at.ACCESSIBLE, "GetAttributes") for path in paths]
            filled.append(any(lengths) or any(expect(each, {}).get("Formula") for each in facts))

        cache = CellCache.of(self._peer)
        cache.admit(table, is_sheet=True)
        scheduler = Scheduler(cache)
        for row in block.rows:
            scheduler.add(measure(row))
        await drain(scheduler, self._peer, deadline)
        return any(filled)


def is_drawn_sheet(item: Accessible) -> bool:
    """A panel of scroll bars, the corner between the headers, and a canvas that takes the keys."""
    kinds = {child.role for child in item.children}
    return (
        item.role == Role.PANEL
        and kinds >= {Role.SPLIT_PANE, Role.DRAWING_AREA}
        and any(c.role == Role.PANEL and c.states & State.FOCUSABLE for c in item.children)
    )


def as_table(sheet: Node) -> Node:
    """Its canvas is no gap of its own, since `table` reads what is drawn there."""
    parts = tuple(replace(each, blank=False, missing=None) for each in sheet.children)
    return replace(
        sheet, role="table", name="Sheet", actions=("Select",), children=parts, missing=Gap.CELLS
    )


def _controls(place: NodePath, app: Spreadsheet) -> Routine[_Controls | None]:
    """They are in the one toolbar that stands beside the grid. The others are nested apart."""
    for pane in place.ancestors():
        for path, role in (yield from scrollbars.children_of(pane.node.address)):
            if role == Role.TOOL_BAR:
                return (yield from _controls_in(path, app))
    return None


def _controls_in(toolbar: str, app: Spreadsheet) -> Routine[_Controls | None]:
    buttons = yield from descendants_with(toolbar, Role.PUSH_BUTTON)
    paragraphs = yield from descendants_with(toolbar, Role.PARAGRAPH)
    fields = yield from descendants_with(toolbar, Role.TEXT)
    states = yield [Call(path, at.ACCESSIBLE, "GetState") for path in fields]
    shown = [path for path, bits in zip(fields, states, strict=True) if _has(bits, State.SHOWING)]
    if paragraphs:
        [parent] = yield [get(paragraphs[0], at.ACCESSIBLE, "Parent")]
        shown.append(path_of(parent) or at.NULL)
    if len(shown) != 2 or len(buttons) <= app.cancel_button:
        return None
    return _Controls(shown[0], shown[1], bool(paragraphs), buttons[app.cancel_button])


def _state(controls: _Controls) -> Routine[SheetState]:
    selection, _ = yield from text_of(controls.name_box, slice(None))
    [cancel] = yield [Call(controls.cancel, at.ACCESSIBLE, "GetState")]
    paths, lines = [controls.formula_bar], []
    if controls.has_paragraphs:
        paths = yield from descendants_with(controls.formula_bar, Role.PARAGRAPH)
    for path in paths:
        lines.append((yield from text_of(path, slice(None)))[0])
    return SheetState(selection, "\n".join(lines), _has(cancel, _USABLE))


def _cell_editor(table: NodePath) -> Routine[str | None]:
    """It is listed last, beside the table and its shapes."""
    [children] = yield [Call((table.parent or table).node.address, at.ACCESSIBLE, "GetChildren")]
    last = path_of(expect(children, [])[-1]) if expect(children, []) else None
    if last is None or last == table.node.address:
        return None
    for path in (yield from descendants_with(last, Role.PARAGRAPH)):
        if (yield from text_of(path, slice(None)))[0] == "=":
            return path
    return None


def _has(reply: object, states: int) -> bool:
    return state_bits(expect(reply, [0, 0])) & states == states


def _scrollable(table: NodePath) -> Routine[list[int] | None]:
    """Rows and columns that hold all the content. A scroll bar reaches one screen beyond it."""
    grid, counts = table.node.grid, []
    if grid is None:
        return None
    for vertical, drawn in ((True, grid.rows_read), (False, grid.columns_read)):
        bar = yield from scrollbars.nearest(table, vertical)
        if bar is None:
            return None
        # The bar leaves out those that are frozen.
        frozen = max(0, drawn.start - bar.position)
        counts.append(max(0, int(bar.highest + frozen) - len(drawn) + _SLACK))
    return counts
