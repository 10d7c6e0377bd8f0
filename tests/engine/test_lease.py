"""The lease: one command changes the desktop at a time, and a caller may leave."""

import pytest

from tests.engine.memory.widgets import Button, Field, Label


@pytest.fixture
def app(desktop):
    return desktop.launch(Button("Slow", takes=3), Button("Save"), Field("Name"))


@pytest.fixture
def holder(desktop, clock, app):
    """A click that has the lease, and keeps it until the third second."""
    call = desktop.start("click", "button:Slow")
    clock.advance(0.1)
    return call


def test_actions_take_their_turns_in_order(desktop, clock, app, holder):
    calls = []
    for letter in "abcd":
        calls.append(desktop.start("type", "textfield", text=letter))
        clock.advance(0.1)
    assert app.log == [("click", "Slow")]
    for call in calls:
        assert call.result()["disposition"]["delivery"] == "delivered_verified"
    assert app["Name"].value == "abcd"


def test_a_reply_tells_of_contention(desktop, holder):
    queued = desktop.run("click", "button:Save")["details"]["auto_wait"]
    first = holder.result()["details"]["auto_wait"]
    assert (first["lease_contention_count"], queued["lease_contention_count"]) == (0, 1)
    assert first["lease_hold_ms"] == pytest.approx(3000, abs=50)
    assert queued["lease_hold_ms"] < 50


@pytest.mark.parametrize("another_engine", [False, True])
def test_an_action_that_never_gets_the_lease_is_safe_to_retry(desktop, app, holder, another_engine):
    if another_engine:
        desktop.restart_engine()
    error = desktop.fail("click", "button:Save", timeout_ms=1000)
    assert (error.code, error.details["kind"], error.retry) == ("TIMEOUT", "lock_timeout", "safe")
    assert error.to_json()["recovery"]["strategy"] == "retry_original"
    assert app.log == [("click", "Slow")]
    desktop.run("click", "button:Save")
    assert app.log == [("click", "Slow"), ("click", "Save")]
    assert holder.ended is not None


@pytest.mark.parametrize(
    ("command", "args"),
    [
        ("press", {"combo": "ctrl+s"}),
        ("mouse-click", {"xy": "5,5", "real_input": "allowed"}),
        ("key-down", {"combo": "shift", "real_input": "allowed"}),
        ("move-window", {"x": 5, "y": 5}),
        ("minimize", {}),
        ("focus-window", {"app": "shop"}),
        ("close-window", {"app": "shop"}),
        ("clipboard-set", {"text": "Ada"}),
        ("clipboard-clear", {}),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_every_change_waits_for_the_lease(desktop, clock, holder, command, args):
    desktop.run(command, **args)
    assert clock.now > 3


@pytest.mark.parametrize(
    ("command", "args"),
    [
        ("snapshot", {}),
        ("get", {"ref_id": "textfield"}),
        ("clipboard-get", {}),
        ("release-input", {}),
    ],
    ids=lambda each: each if isinstance(each, str) else "",
)
def test_reading_and_letting_go_need_no_lease(desktop, holder, command, args):
    desktop.run(command, **args)
    assert holder.ended is None


def test_an_action_that_waits_for_its_element_holds_nobody_up(desktop, clock):
    app = desktop.launch(Button("Save", states="disabled"), Button("Edit"))
    app["Edit"].then = app["Save"].enable
    waiting = desktop.start("click", "button:Save")
    clock.advance(1)
    desktop.run("click", "button:Edit", timeout_ms=100)
    waiting.result()
    assert app.log == [("click", "Edit"), ("click", "Save")]


def test_a_wait_after_an_action_holds_nobody_up(desktop, clock, app):
    waiting = desktop.start("click", "button:Save", wait_for=":Done")
    clock.advance(1)
    app["Name"].then = lambda: app.window.add(Label("Done"))
    desktop.run("set-value", "textfield", value="Ada", timeout_ms=100)
    assert waiting.result()["matched_selector"] == ":Done"


def test_the_settling_of_a_diff_holds_nobody_up(desktop, clock, app):
    settling = desktop.start("click", "button:Save", diff=True)
    clock.advance(0.2)
    writing = desktop.start("set-value", "textfield", value="Ada", timeout_ms=100)
    clock.advance(0.1)
    assert settling.ended is None
    assert app["Name"].value == "Ada"
    assert writing.result()["disposition"]["delivery"] == "delivered_verified"


@pytest.mark.parametrize("diff", [False, True])
def test_a_hung_app_holds_up_no_other(desktop, clock, app, diff):
    hung = desktop.launch(Button("Save"), name="mail")
    ref = desktop.ref("button")
    hung.hang()
    stuck = desktop.start("click", ref, diff=diff)
    clock.advance(1)
    desktop.run("click", "button:Save", app="shop", timeout_ms=100)
    assert app.log == [("click", "Save")]
    assert stuck.error().code == "APP_UNRESPONSIVE"


def test_an_element_that_was_disabled_during_the_queue_is_waited_for(desktop, clock, app, holder):
    queued = desktop.start("click", "button:Save")
    app.after(1, app["Save"].disable)
    clock.advance(4)
    assert app.log == [("click", "Slow")]
    app["Save"].enable()
    queued.result()
    assert app.log == [("click", "Slow"), ("click", "Save")]


def test_the_lease_covers_the_read_back(desktop, clock, app):
    app["Name"].delay = 1
    first = desktop.start("set-value", "textfield", value="Ada")
    clock.advance(0.1)
    desktop.run("click", "button:Save")
    first.result()
    assert app.log == [("edit", "Name", "Ada"), ("click", "Save")]


def test_a_failed_action_gives_the_lease_back(desktop, app):
    assert desktop.fail("check", "button:Save").code == "ACTION_NOT_SUPPORTED"
    desktop.run("click", "button:Save", timeout_ms=0)
    assert app.log == [("click", "Save")]


def test_a_queued_action_is_dropped_when_its_caller_leaves(desktop, clock, app, holder):
    queued = desktop.start("click", "button:Save")
    clock.advance(1)
    queued.leave()
    desktop.run("set-value", "textfield", value="Ada")
    assert queued.ended < holder.ended
    assert app.log == [("click", "Slow"), ("edit", "Name", "Ada")]


def test_a_waiting_action_is_dropped_when_its_caller_leaves(desktop, clock):
    app = desktop.launch(Button("Save", states="disabled"))
    clock.after(1, desktop.start("click", "button:Save").leave)
    app.after(2, app["Save"].enable)
    clock.advance(10)
    assert app.received == []


def test_what_is_being_sent_is_finished_when_its_caller_leaves(desktop, clock, app):
    typing = desktop.start("type", "textfield", text="Lovelace", interval_ms=100)
    clock.advance(0.25)
    assert app["Name"].value == "Lov"
    typing.leave()
    desktop.run("click", "button:Save")
    assert app.log[-2:] == [("edit", "Name", "Lovelace"), ("click", "Save")]
    assert typing.reply()["error"]["disposition"]["retry"] == "unsafe"
