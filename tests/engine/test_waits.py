"""Waiting: before an action, after it, and as a command of its own."""

import pytest

from deskhand.backends.quirks import Quirks
from tests.engine.memory.widgets import Button, Field, Label, Widget


def soon_after(seconds):
    """Waits look again at least every 100 ms, and a look takes a few more."""
    return pytest.approx(seconds + 0.1, abs=0.1)


def test_an_action_waits_for_its_element_to_appear(desktop, clock):
    app = desktop.launch(Label("Loading"))
    app.after(3, app.window.add, Button("Save"))
    desktop.run("click", "button:Save")
    assert app.log == [("click", "Save")]
    assert clock.now == soon_after(3)


@pytest.mark.parametrize("state", ["disabled", "hidden"])
@pytest.mark.parametrize("by_ref", [False, True])
def test_an_action_waits_until_its_element_is_actionable(desktop, clock, state, by_ref):
    app = desktop.launch(Button("Save"))
    target = desktop.ref("button") if by_ref else "button:Save"
    app["Save"].set_state(state)
    app.after(2, app["Save"].set_state, state, False)
    call = desktop.start("click", target)
    clock.advance(1.99)
    assert app.received == []
    call.result()
    assert app.log == [("click", "Save")]


def test_an_element_that_stays_disabled_times_out(desktop, clock):
    app = desktop.launch(Button("Save", states="disabled"))
    error = desktop.fail("click", "button:Save")
    assert (error.code, error.details["kind"]) == ("TIMEOUT", "actionability_timeout")
    assert error.retry == "safe"
    failed = [each for each in error.details["last_report"]["checks"] if each["status"] == "fail"]
    assert [each["check"] for each in failed] == ["enabled"]
    assert clock.now == soon_after(5)
    assert app.received == []


def test_an_element_that_never_appears_is_not_found(desktop, clock):
    desktop.launch(Button("Open"))
    error = desktop.fail("click", "button:Save", timeout_ms=20_000)
    assert (error.code, error.retry) == ("ELEMENT_NOT_FOUND", "safe")
    assert clock.now == soon_after(20)


def test_a_timeout_of_zero_looks_once(desktop, clock):
    app = desktop.launch(Button("Open"), Button("Save", states="disabled"))
    desktop.run("click", "button:Open", timeout_ms=0)
    assert desktop.fail("click", "button:Save", timeout_ms=0).code == "ACTION_FAILED"
    assert app.log == [("click", "Open")]
    assert clock.now < 0.1


def test_the_last_look_is_at_the_deadline(desktop):
    app = desktop.launch(Button("Save", states="disabled"))
    app.after(0.999, app["Save"].enable)
    desktop.run("click", desktop.ref("button"), timeout_ms=1000)
    assert app.log == [("click", "Save")]


def test_hover_does_not_wait_for_a_disabled_element(desktop):
    app = desktop.launch(Button("Open"), Button("Save", states="disabled"))
    desktop.run("hover", "button:Save", real_input="allowed")
    assert app.window.widget_at(desktop.backend.input.pointer) is app["Save"]


def test_a_dialog_that_is_closing_is_waited_out(desktop):
    app = desktop.launch(Button("Save"))
    ref = desktop.ref("button")
    app.after(0.3, app.open("Busy", modal=True).close)
    desktop.run("click", ref)
    assert app.log == [("click", "Save")]


def test_a_brief_dialog_late_in_a_wait_is_waited_out(desktop):
    app = desktop.launch(Button("Save", states="disabled"))
    ref = desktop.ref("button")
    app.after(2, lambda: app.after(0.3, app.open("Busy", modal=True).close))
    app.after(3, lambda: app.after(0.3, app.open("Busy", modal=True).close))
    app.after(4, app["Save"].enable)
    desktop.run("click", ref)
    assert app.log == [("click", "Save")]


def test_a_dialog_that_stays_fails_the_action_early(desktop, clock):
    app = desktop.launch(Button("Save"))
    ref = desktop.ref("button")
    app.open("Sure?", Button("Yes"), modal=True)
    error = desktop.fail("click", ref, timeout_ms=30_000)
    assert (error.code, error.details["cause"]) == ("ACTION_FAILED", "blocked_by_modal_dialog")
    assert clock.now < 1
    assert app.received == []


def test_an_app_that_hangs_is_waited_for_until_the_timeout(desktop, clock):
    app = desktop.launch(Button("Save"))
    app.hang()
    error = desktop.fail("click", "button:Save")
    assert (error.code, error.retry) == ("APP_UNRESPONSIVE", "safe")
    assert clock.now == soon_after(5)
    app.after(2, app.resume)
    desktop.run("click", "button:Save")
    assert app.log == [("click", "Save")]


def test_a_slow_window_is_read_for_half_of_the_time_at_most(desktop):
    app = desktop.launch(Label("Loading"))
    reads = []
    app.read_takes, app.during_read = 0.3, lambda: reads.append(None)
    desktop.fail("wait", text="Ready", timeout=6000)
    assert 5 <= len(reads) <= 11


def test_wait_pauses(desktop, clock):
    assert desktop.run("wait", ms=90_000) == {"waited_ms": 90_000}
    assert clock.now == pytest.approx(90)


@pytest.mark.parametrize(
    ("args", "change"),
    [
        ({"element": "button:Close"}, lambda app: app.window.add(Button("Close"))),
        ({"element": "button:Save", "predicate": "enabled"}, lambda app: app["Save"].enable()),
        ({"element": "button:Save", "predicate": "actionable"}, lambda app: app["Save"].enable()),
        (
            {"element": "button:Help", "predicate": "visible"},
            lambda app: app["Help"].set_state("hidden", False),
        ),
        (
            {"element": "textfield", "predicate": "value", "value": "Ada"},
            lambda app: app["Name"].enter("Ada"),
        ),
        ({"text": "Ready"}, lambda app: app["Loading"].rename("Ready")),
        ({"text": "Help"}, lambda app: app["Help"].set_state("hidden", False)),
        ({"text": "Loading", "count": 2}, lambda app: app.window.add(Label("Loading"))),
        ({"text": "Loading", "count": 0}, lambda app: app["Loading"].remove()),
        ({"window": "Report"}, lambda app: app.open("Annual report")),
        ({"event": "window-opened"}, lambda app: app.open("Annual report")),
        ({"event": "window-closed"}, lambda app: app.window.close()),
    ],
    ids=lambda each: " ".join(map(str, each.values())) if isinstance(each, dict) else "",
)
def test_wait_returns_once_its_condition_holds(desktop, clock, args, change):
    app = desktop.launch(
        Label("Loading"),
        Field("Name", "Adam"),
        Button("Save", states="disabled"),
        Button("Help", states="hidden"),
    )
    app.after(4, change, app)
    assert desktop.run("wait", **args)["found"] is True
    assert clock.now == soon_after(4)


def test_wait_times_out_with_what_it_saw_last(desktop, clock):
    desktop.launch(Button("Save", states="disabled"))
    error = desktop.fail("wait", element="button:Save", predicate="enabled")
    assert (error.code, error.details["kind"]) == ("TIMEOUT", "wait_timeout")
    assert error.details["last_observed"]["enabled"] is False
    assert clock.now == soon_after(30)


def test_wait_outlasts_an_app_that_has_not_started(desktop, clock):
    clock.after(3, lambda: desktop.launch(Label("Ready")))
    assert desktop.run("wait", text="Ready", app="shop")["found"] is True


@pytest.mark.parametrize(
    "args",
    [
        {},
        {"ms": 5, "text": "Ready"},
        {"text": "Ready", "predicate": "enabled"},
        {"element": "textfield", "predicate": "value"},
        {"element": "textfield", "predicate": "value", "value": "hunter2"},
    ],
    ids=["no mode", "two modes", "stray flag", "no value", "secure value"],
)
def test_a_wait_that_cannot_succeed_fails_at_once(desktop, clock, args):
    desktop.launch(Field("Password", "hunter2", states="secure"))
    assert desktop.fail("wait", **args).code == "INVALID_ARGS"
    assert clock.now < 0.1


def test_wait_for_returns_the_dialog_that_the_action_opened(desktop, clock):
    app = desktop.launch(Button("Save", delay=8, then=lambda: app.open("Save as", Field("File"))))
    reply = desktop.run("click", "button:Save", wait_for="textfield:File")
    assert reply["window"]["title"] == "Save as"
    assert reply["matched_selector"] == "textfield:File"
    assert reply["after_action"]["action"] == "click"
    assert clock.now == soon_after(8)


def test_a_wait_for_that_expires_keeps_the_delivery_of_its_action(desktop, clock):
    app = desktop.launch(Button("Save"), Label("Saved", states="hidden"))
    error = desktop.fail("click", "button:Save", wait_for=":Saved", wait_timeout=2000)
    assert (error.code, error.details["kind"]) == ("TIMEOUT", "wait_timeout")
    assert (error.delivery, error.retry) == ("delivered_unverified", "unsafe")
    assert error.details["after_action"]["action"] == "click"
    assert clock.now == soon_after(2)
    assert app.log == [("click", "Save")]


def test_a_bad_wait_for_is_refused_before_the_action(desktop):
    app = desktop.launch(Button("Save"))
    error = desktop.fail("click", "button:Save", wait_for="nonsense:Saved")
    assert (error.code, error.retry) == ("INVALID_ARGS", "safe")
    assert app.received == []


@pytest.mark.parametrize(
    "change",
    [lambda app: app["Busy"].remove(), lambda app: app.window.close(), lambda app: app.end()],
    ids=["element", "window", "app"],
)
def test_wait_for_gone_returns_once_it_has_gone(desktop, clock, change):
    app = desktop.launch(Label("Busy"), Button("Stop", delay=3, then=lambda: change(app)))
    assert desktop.run("click", "button:Stop", wait_for_gone=":Busy")["gone"] is True
    assert clock.now == soon_after(3)


@pytest.mark.parametrize(
    ("command", "wait"),
    [
        ("wait", {"text": "Saved", "timeout": 1000}),
        ("wait", {"element": "statictext:Saved", "timeout": 1000}),
        ("snapshot", {"wait_for": ":Saved", "wait_timeout": 1000}),
        ("snapshot", {"wait_for_gone": ":Failed", "wait_timeout": 1000}),
    ],
)
def test_a_tree_that_lags_meets_no_wait_with_what_is_past(desktop, command, wait):
    app = desktop.launch(Label("Saved"), quirks=Quirks(lag_ms=250))
    with app.changing():
        app["Saved"].name = "Failed"
    assert desktop.fail(command, **wait).details["kind"] == "wait_timeout"


def test_what_an_action_brought_has_not_gone_while_the_tree_lags(desktop):
    def start():
        with app.changing():
            app.window.add(Label("Busy"))

    app = desktop.launch(Button("Start", then=start), quirks=Quirks(lag_ms=250))
    error = desktop.fail("click", "button:Start", wait_for_gone=":Busy", wait_timeout=1000)
    assert error.details["kind"] == "wait_timeout"


@pytest.mark.parametrize("by_ref", [False, True])
@pytest.mark.parametrize("command", ["locate", "get", "snapshot", "find"])
def test_a_read_sees_the_last_action_in_a_tree_that_lags(desktop, command, by_ref):
    app = desktop.launch(Field("Status", "Idle"), quirks=Quirks(lag_ms=250))
    ref = desktop.ref("textfield")
    desktop.run("press", combo="f5")
    with app.changing():
        app["Status"].value = "Busy"
    if command in ("locate", "get"):
        reply = desktop.run(command, ref if by_ref else "textfield:Status")
    else:
        wanted = {"role": "textfield"} if command == "find" else {}
        reply = desktop.run(command, **wanted, root=ref if by_ref else None)
    assert "Busy" in str(reply)


def test_a_menu_that_has_opened_has_not_closed_while_the_tree_lags(desktop):
    app = desktop.launch(Button("Start"), quirks=Quirks(lag_ms=250))
    with app.changing():
        app.window.add(Widget("Edit", Widget("Copy", role="menuitem"), role="menu"))
    assert desktop.fail("wait", menu_closed=True, timeout=1000).details["kind"] == "wait_timeout"


def test_what_was_not_read_has_not_gone(desktop):
    app = desktop.launch(Button("Stop"), Label("Busy"))
    ref = desktop.ref("button")
    app.read_takes = 60
    error = desktop.fail("click", ref, wait_for_gone=":Busy", wait_timeout=1000)
    assert error.details["kind"] == "wait_timeout"


def test_a_snapshot_can_wait_first(desktop):
    app = desktop.launch(Label("Loading"))
    app.after(2, app.window.add, Button("Save"))
    assert 'button "Save" @' in desktop.run("snapshot", wait_for="button:Save", format="text")


@pytest.mark.parametrize("command", ["click", "get"])
def test_a_locator_waits_for_a_window_that_its_app_does_not_list_yet(desktop, command):
    app = desktop.launch(Button("Save"))
    [window] = app.windows
    window.has_tree, window.diagnosis = False, {"cause": "window_unlisted"}
    app.after(1, setattr, window, "has_tree", True)
    assert desktop.run(command, "button:Save", app="shop")["element"]["name"] == "Save"
