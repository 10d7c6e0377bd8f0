"""The guard on a sheet's charts, against an app that would crash as Calc does."""

import asyncio

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, ACTION, ROOT, Role
from deskhand.backends.linux.atspi.hints import GET_ITEMS
from deskhand.backends.linux.atspi.sheet_shapes import SheetShapes
from deskhand.backends.linux.dbus.connection import Call, get
from deskhand.core.deadline import Deadline

ROLES = {"/frame": Role.FRAME, "/sheets": Role.DOCUMENT_SPREADSHEET, "/chart": Role.EMBEDDED}


class Office:
    def __init__(self):
        self.children = {ROOT: ["/frame"], "/frame": ["/sheets"], "/sheets": []}
        self._guard = SheetShapes(self._gather)

    def cancel_the_wizard(self):
        self.children["/sheets"] = ["/chart", "/gone"]

    def ask(self, call):
        return asyncio.run(self._guard.gather([call], Deadline(1000)))[0]

    async def _gather(self, calls, deadline):
        return [self._answer(call) for call in calls]

    def _answer(self, call):
        match call.member:
            case "GetRole":
                return ROLES.get(call.path)
            case "GetInterfaces":
                return [ACTION]
            case "GetChildren":
                return [(":1", path) for path in self.children[call.path]]
        assert not self.children["/sheets"], "the app has crashed"
        return ["every object"]


def test_the_bulk_read_is_made_only_while_there_is_no_chart():
    app = Office()
    assert app.ask(GET_ITEMS) == ["every object"]
    app.cancel_the_wizard()
    assert app.ask(GET_ITEMS) == []


def test_a_chart_is_listed_and_never_asked_for_its_name():
    app = Office()
    app.cancel_the_wizard()
    app.ask(Call("/sheets", ACCESSIBLE, "GetRole"))
    assert app.ask(Call("/sheets", ACCESSIBLE, "GetChildren")) == [(":1", "/chart")]
    assert app.ask(get("/chart", ACCESSIBLE, "Name")) == "Embedded object"
    assert app.ask(Call("/chart", ACCESSIBLE, "GetAttributes")) == {}
