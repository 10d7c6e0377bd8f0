"""The guard on containers of native widgets, against an app that would crash as Calc does."""

import asyncio

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, ROOT, State
from deskhand.backends.linux.atspi.embedded_widgets import EmbeddedWidgets
from deskhand.backends.linux.dbus.connection import Call
from deskhand.core.deadline import Deadline


class Office:
    """/panel holds a native widget, and /group an object of the app's own."""

    def __init__(self):
        self.children = {"/panel": "/widget", "/group": "/label"}
        self.destroyed = False
        self._guard = EmbeddedWidgets(self._gather)

    def ask(self, path, member, *body):
        call = Call(path, ACCESSIBLE, member, "i" * len(body), body)
        return asyncio.run(self._guard.gather([call], Deadline(1000)))[0]

    async def _gather(self, calls, deadline):
        return [self._answer(call) for call in calls]

    def _answer(self, call):
        dead = self.destroyed and call.path == "/panel"
        match call.member:
            case "GetState":
                return [State.DEFUNCT if dead else State.VISIBLE, 0]
            case "GetAttributes":
                return {"toolkit": "gtk"} if call.path == "/widget" else {}
            case "Get":
                return (":1", "/fixed" if call.path == "/widget" else "/group")
        assert not dead, "the app has crashed"
        return [(":1", self.children[call.path])]


def test_a_panel_is_not_asked_again_for_its_widget():
    app = Office()
    assert app.ask("/panel", "GetChildren") == [(":1", "/widget")]
    app.destroyed = True
    assert app.ask("/panel", "GetChildren") == [(":1", "/widget")]
    assert app.ask("/panel", "GetChildAtIndex", 0) == (":1", "/widget")


def test_a_panel_that_is_defunct_when_first_seen_has_no_children():
    app = Office()
    app.destroyed = True
    assert app.ask("/panel", "GetChildren") == []


def test_other_containers_are_asked_each_time():
    app = Office()
    assert app.ask("/group", "GetChildren") == [(":1", "/label")]
    app.children["/group"] = "/other"
    assert app.ask("/group", "GetChildren") == [(":1", "/other")]


def test_an_app_whose_splash_screen_was_seen_closing_lists_its_next_window():
    app = Office()
    app.children[ROOT] = "/widget"
    assert app.ask(ROOT, "GetChildren") == [(":1", "/widget")]
    app.children[ROOT] = "/frame"
    assert app.ask(ROOT, "GetChildren") == [(":1", "/frame")]
