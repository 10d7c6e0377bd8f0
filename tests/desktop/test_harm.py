"""No command freezes an app, hides its death, loses its window or leaves a key down."""

import asyncio
import contextlib
import os
import re
import signal
import subprocess

import pytest

from deskhand import backends
from deskhand.backends.linux.x11.connection import XConnection
from deskhand.core.deadline import Deadline
from deskhand.dispatch.caller import Caller
from deskhand.host import processes
from tests.harness import APPS, SYSTEM_PYTHON, NativeApp, arguments, eventually, open_app


@pytest.fixture
def app(desk):
    with desk.start(SYSTEM_PYTHON, APPS / "dialogs_app.py", stdin=-1) as started:
        yield started
        started.kill()


def engine_pid(desk):
    desk.ok("list-apps")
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


def test_an_app_with_no_socket_of_its_own_survives_a_key_in_a_dialog(desk):
    command = ("env", "XDG_RUNTIME_DIR=/dev/null", SYSTEM_PYTHON, APPS / "dialogs_app.py")
    with desk.start(*command) as app, contextlib.ExitStack() as cleanup:
        cleanup.callback(app.kill)
        desk.ok("click", "button:Ask", "--app", app.pid)
        # Its bus connection is taken until the dialog closes, so only keys can answer it.
        eventually(lambda: desk.x("getactivewindow", "getwindowname") == "Ask 1")
        desk.ok("press", "x")
        desk.ok("press", "escape")
        desk.ok("wait", "--element", "button:Nothing", "--app", app.pid)
        assert app.stdout.readline() == b"x\n"


def test_actions_do_not_use_up_the_descriptors_of_the_app(desk, app):
    def descriptors():
        return len(os.listdir(f"/proc/{app.pid}/fd"))

    def ask():
        desk.ok("click", "button:Ask", "--app", app.pid, "--wait-for", "button:Accept 1")
        desk.ok("click", "button:Accept 1", "--app", app.pid)
        app.stdout.readline()
        desk.ok("click", "button:Nothing", "--app", app.pid)

    ask()
    before, rounds = descriptors(), 6
    for _ in range(rounds):
        ask()
    # A handler that is slow to return may call for one more connection, but not in every round.
    eventually(lambda: descriptors() < before + rounds)


@pytest.fixture
def down(desk):
    """Asks the X server whether any key or button is down."""
    with contextlib.closing(XConnection(Caller({}, desk.env).env)) as x:
        yield (
            lambda: (
                any(x.core.QueryKeymap().reply().keys)
                or x.core.QueryPointer(x.root).reply().mask >> 8
            )
        )


def terminate_watchdogs(engine):
    for each in processes.everyone():
        if each.parent == engine:
            processes.send(each.process, signal.SIGTERM)


def test_an_engine_killed_mid_click_leaves_nothing_down(desk, down):
    engine = engine_pid(desk)
    click = desk.background("mouse-click", "--xy", "5,5", "--count", 100, "--modifiers", "shift")
    eventually(down)
    terminate_watchdogs(engine)
    os.kill(engine, signal.SIGKILL)
    assert click.wait() != 0
    eventually(lambda: not down())


@pytest.mark.parametrize("hold", [("key-down", "shift"), ("mouse-down", "--xy", "5,5")])
def test_a_watchdog_that_is_asked_to_end_lets_go_first(desk, down, hold):
    desk.ok(*hold, "--hold-ms", 600_000)
    assert down()
    terminate_watchdogs(engine_pid(desk))
    eventually(lambda: not down())


def test_a_window_keeps_its_id_while_its_app_is_busy_and_in_a_new_engine(desk, app):
    def ids():
        listed = desk.ok("list-windows", "--app", app.pid, "--timeout-ms", 100)
        return [(each["id"], each["accessible"]) for each in listed]

    async def root():
        backend, deadline = backends.connect(Caller({}, desk.env).env), Deadline(20_000)
        try:
            apps = await backend.directory.apps(deadline, str(app.pid))
            return (await backend.directory.windows(apps, deadline))[0].address
        finally:
            await backend.close()

    [(first, _)] = ids()
    by_root = f"w-{app.pid}-{asyncio.run(root()).rpartition('/')[2]}"
    app.send_signal(signal.SIGUSR1)
    assert app.stdout.readline() == b"busy\n"
    assert ids() == [(first, False)]
    desk.ok("engine", "stop")
    assert ids() == [(first, False)]
    # Only the app can tell whose root the other form of id names.
    desk.fails("APP_UNRESPONSIVE", "snapshot", "--window-id", by_root, "--timeout-ms", 100)
    app.stdin.write(b"\n")
    app.stdin.flush()
    for each in (first, by_root):
        assert desk.ok("snapshot", "--window-id", each)["window"]["id"] == first
        assert [window["id"] for window in desk.ok("list-windows", "--window-id", each)] == [first]


def launched(desk):
    return desk.ok("launch", SYSTEM_PYTHON, *arguments(APPS / "dialogs_app.py"))["pid"]


def test_a_crash_is_reported_with_its_signal_even_by_a_later_engine(desk):
    pid = launched(desk)
    ref = desk.ref(pid, "button", "Crash")
    error = desk.fails("ACTION_FAILED", "click", ref, "--diff")
    assert (error["details"]["kind"], error["details"]["app_exit"]["pid"]) == ("crashed", pid)
    assert "SIGSEGV" in error["message"]
    desk.ok("engine", "stop")
    assert (
        desk.fails("WINDOW_NOT_FOUND", "click", ref)["details"]["app_exit"]["signal"] == "SIGSEGV"
    )


@pytest.mark.parametrize(("button", "code"), [("Quit", 0), ("Fail", 3)])
def test_an_action_that_closes_its_app_is_a_success(desk, button, code):
    pid = launched(desk)
    desk.ok("click", f"button:{button}", "--app", pid, "--diff")
    eventually(lambda: processes.status(pid) is None)
    error = desk.fails("APP_NOT_FOUND", "snapshot", "--app", pid)
    assert error["details"]["app_exit"]["exit_code"] == code


@pytest.mark.parametrize("is_script", [False, True])
def test_an_app_that_uses_gdks_lock_outlives_its_dialog(desk, tmp_path, is_script):
    libraries = ("-l:libgtk-3.so.0", "-l:libgdk-3.so.0", "-l:libgobject-2.0.so.0")
    subprocess.run(["gcc", APPS / "locking.c", "-o", tmp_path / "locking", *libraries], check=True)
    app = desk.start(
        *([SYSTEM_PYTHON, APPS / "locking.py"] if is_script else [tmp_path / "locking"])
    )
    scope = ("--app", app.pid)
    desk.fails("POLICY_DENIED", "click", "button:Ask", *scope, "--headless")
    for _ in range(2):
        desk.ok("click", "button:Ask", *scope)
        desk.ok("click", "button:Yes", *scope)
        assert app.stdout.readline() == b"answered\n"


def test_a_row_that_gtk2_misplaces_is_not_clicked(desk):
    with open_app(desk, "gtk2") as app:
        app.tell("plain_list")
        error = desk.fails("ACTION_FAILED", "double-click", "row:Cy", "--app", app.name)
        assert "does not tell truly" in error["message"]
        assert app.settled("pressed") == []
        view = desk.run("snapshot", "--app", app.name, "--format", "text").stdout.decode()
        assert re.search(r'"Tool 0" @.*"Tool 19" offscreen', view, re.DOTALL)


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_a_model_is_not_asked_for_a_row_that_it_lacks(desk, toolkit):
    with contextlib.closing(NativeApp(desk, toolkit, "choosing_qt.py")) as app:
        app.tell("strict_model", 2)
        # Until the next read would ask all that this one did.
        for _ in range(4):
            desk.ok("wait", "--element", "table", "--app", app.name)
        app.tell("empty_model")
        app.forget()
        desk.ok("wait", "--element", "table", "--app", app.name)
        assert desk.ok("table", "table", "--app", app.name)["rows"] == 0
        assert app.settled("asked") == []
