"""Replies about an app that has ended."""

import signal

import pytest

from tests.engine.memory.widgets import Button

SEGV = -signal.SIGSEGV


def ending_with(desktop, returncode):
    app = desktop.launch(Button("Go", then=lambda *_: app.end(returncode)))
    return app


@pytest.mark.parametrize(
    "args", [{}, {"diff": True}, {"wait_for": "button:Next"}, {"wait_for_gone": "button:Go"}]
)
def test_an_action_that_crashes_its_app_fails_and_names_the_signal(desktop, args):
    app = ending_with(desktop, SEGV)
    began = desktop.clock.now
    error = desktop.fail("click", "button:Go", app="shop", **args)
    assert (error.code, error.details["kind"], error.retry) == (
        "ACTION_FAILED",
        "crashed",
        "unsafe",
    )
    assert error.message == f"shop (pid {app.process.pid}) crashed with signal 11 (SIGSEGV)"
    assert error.details["app_exit"] == {"app": "shop", "pid": app.process.pid, "signal": "SIGSEGV"}
    assert desktop.clock.now - began < 2


@pytest.mark.parametrize(
    ("returncode", "words"),
    [
        (0, "exited with code 0"),
        (1, "exited with code 1"),
        (-signal.SIGTERM, "was killed by signal 15 (SIGTERM)"),
        (None, "has ended; its exit status is not known"),
    ],
)
def test_an_action_that_closes_its_app_succeeds_and_says_how(desktop, returncode, words):
    app = ending_with(desktop, returncode)
    text = desktop.run("click", "button:Go", app="shop", diff=True, format="text")
    assert text.splitlines()[-1] == f"# shop (pid {app.process.pid}) {words}."


def test_a_wait_ends_when_its_app_crashes(desktop):
    app = desktop.launch(Button("Go"))
    app.after(1, app.end, SEGV)
    began = desktop.clock.now
    error = desktop.fail("wait", element="button:Next", app="shop")
    assert (error.code, error.details["kind"]) == ("WINDOW_NOT_FOUND", "crashed")
    assert desktop.clock.now - began < 2


def test_a_wait_for_the_end_of_an_app_reports_its_crash(desktop):
    app = desktop.launch(Button("Go"))
    app.after(1, app.end, SEGV)
    assert (
        desktop.run("wait", event="app-terminated", app="shop")["app_exit"]["signal"] == "SIGSEGV"
    )


def test_later_commands_say_how_it_ended_unless_apps_are_limited(desktop):
    app = desktop.launch(Button("Go"))
    ref, [window] = desktop.ref("button", app="shop"), desktop.run("list-windows")
    app.end(3)
    for command, args in [
        ("click", {"target": ref}),
        ("snapshot", {"app": "shop"}),
        ("snapshot", {"window_id": window["id"]}),
    ]:
        assert desktop.fail(command, **args).details["app_exit"]["exit_code"] == 3
        assert "app_exit" not in desktop.fail(command, **args, allow_app=["other"]).details


def test_the_end_of_a_bystander_goes_unsaid(desktop):
    other = desktop.launch(Button("Go"), name="other")
    desktop.launch(Button("Go", then=lambda *_: other.end(SEGV)))
    assert "app_exit" not in desktop.run("click", "button:Go", app="shop", diff=True)
