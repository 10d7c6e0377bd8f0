"""No command freezes an app, hides its death, loses its window or leaves a key down."""

import os
import signal

import pytest

from tests.harness import APPS, SYSTEM_PYTHON, eventually


@pytest.fixture
def app(desk):
    with desk.start(SYSTEM_PYTHON, APPS / "dialogs_app.py", stdin=-1) as started:
        yield started
        started.kill()


def engine_pid(desk):
    return desk.ok("status")["engine"]["pid"]


def answer(desk, app, depth, key):
    """The text that the dialog gave the app, after this key."""
    desk.ok("click", "textfield:", "--app", app.pid)
    desk.ok("press", key, "--app", app.pid)
    desk.ok("click", f"button:Accept {depth}", "--app", app.pid)
    return app.stdout.readline().decode().strip()


@pytest.mark.parametrize("opener", [("click", "button:Ask"), ("menu", "File > Open")])
def test_dialogs_in_nested_loops_take_keys(desk, app, opener):
    desk.ok(*opener, "--app", app.pid, "--wait-for", "button:Accept 1")
    desk.ok("click", "button:Deeper", "--app", app.pid, "--wait-for", "button:Accept 2")
    assert answer(desk, app, 2, "x") == "x"
    assert answer(desk, app, 1, "y") == "y"


def test_a_dialog_outlives_the_engine_that_opened_it(desk, app):
    desk.ok("click", "button:Ask", "--app", app.pid, "--wait-for", "button:Accept 1")
    os.kill(engine_pid(desk), signal.SIGKILL)
    assert answer(desk, app, 1, "x") == "x"


def test_actions_leave_no_descriptors_in_the_app(desk, app):
    def descriptors():
        return len(os.listdir(f"/proc/{app.pid}/fd"))

    desk.ok("click", "button:Nothing", "--app", app.pid)
    before = descriptors()
    for _ in range(3):
        desk.ok("click", "button:Ask", "--app", app.pid, "--wait-for", "button:Accept 1")
        desk.ok("click", "button:Accept 1", "--app", app.pid)
        app.stdout.readline()
        desk.ok("click", "button:Nothing", "--app", app.pid)
    eventually(lambda: descriptors() <= before)
