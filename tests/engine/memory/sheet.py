"""An in-memory spreadsheet whose cells are only drawn, as Gnumeric's are."""

from deskhand.backends.protocol import Reply, Route, SheetState
from deskhand.core.cells import Block
from deskhand.core.tree import Gap
from tests.engine.memory.widgets import Field, Widget


class Sheet(Widget):
    """`cells` has what was entered, by name. `accept` turns a text into what a cell keeps."""

    role = "table"
    actions = ("Select",)
    size = Block.at(0, 0, 100, 26)

    def __init__(self, *, accept=str, locked=(), **cells):
        super().__init__("Sheet", bar := Field("Formula"))
        self.missing = Gap.CELLS
        self.formula_bar = bar.address
        self.cells = cells
        self.selection = "A1"
        self.edit = None
        self._accept = accept
        self._locked = locked

    @property
    def cursor(self):
        return self.selection.partition(":")[0]

    def key(self, name):
        if name == "=" and self.cursor in self._locked:
            self.window.app.open("Protected", modal=True)
        elif name == "=":
            self.edit = "="
        elif name == "return":
            self.cells[self.cursor], self.edit = self._accept(self.edit), None
        elif name == "forwarddelete":
            self.cells.pop(self.cursor)

    async def state(self, deadline):
        entry = self.cells.get(self.cursor, "") if self.edit is None else self.edit
        return SheetState(self.selection, entry, self.edit is not None)

    def go_to(self, name):
        return self._setting("selection", name.upper())

    async def fill(self, text, deadline):
        return self._setting("edit", text)

    async def selected_count(self, deadline):
        return 0

    async def used_range(self, deadline):
        return None

    def _setting(self, attribute, value):
        async def send():
            setattr(self, attribute, value)
            return Reply.ACCEPTED

        return Route(f"memory.{attribute}", send)
