"""Apps that stop or die, and engines that are killed, raced or abandoned."""

import asyncio
import json
import os
import signal
import socket

import pytest

from deskhand import backends
from deskhand.backends.linux.atspi.peer import Peer
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.dispatch.caller import Caller
from deskhand.host import processes
from deskhand.host.locks import FileLock
from tests.harness import eventually, nodes, open_app


@pytest.fixture
def app(desk):
    with open_app(desk, "gtk4") as opened:
        opened.tell("form")
        yield opened


def lock_path(desk):
    return Caller({}, desk.env).lock_path


def test_a_stopped_app_holds_up_only_calls_aimed_at_it(desk, app):
    ref = desk.ref(app.name, "button", "Count")
    with open_app(desk, "gtk3") as other:
        other.tell("form")
        app.process.send_signal(signal.SIGSTOP)
        eventually(lambda: processes.status(app.process.pid).stopped)
        # With an hour's timeout, any call that waited for the stopped app would never return.
        hour = ("--timeout-ms", 3_600_000)
        marks = {
            each["pid"]: "unresponsive" in each for each in desk.ok("list-apps", *hour)["apps"]
        }
        assert marks == {app.process.pid: True, other.process.pid: False}
        assert len(desk.ok("list-windows", *hour)) == 2
        desk.ok("click", "button:Count", "--app", other.name, *hour)
        for argv in (("snapshot", "--app", app.name), ("click", ref), ("get", ref)):
            error = desk.fails("APP_UNRESPONSIVE", *argv, *hour)
            assert error["disposition"]["retry"] == "safe"
            assert f"kill -CONT {app.process.pid}" in error["suggestion"]
    app.process.send_signal(signal.SIGCONT)
    assert app.settled("clicked") == []


def test_a_busy_app_is_unresponsive_at_the_timeout(desk, app):
    desk.ok("click", "button:Freeze", "--app", app.name)
    desk.fails("APP_UNRESPONSIVE", "snapshot", "--app", app.name, "--timeout-ms", 100)
    assert app.events("thawed") == []


def test_a_read_that_runs_out_of_time_says_so(desk):
    with open_app(desk, "gtk3") as app:
        app.tell("crowd", 3000)

        def read_whole():
            """It also waits out whatever an abandoned read left the app to do."""
            whole = desk.ok("snapshot", "--app", app.name, "--timeout-ms", 60_000)
            assert (whole["complete"], whole["ref_count"]) == (True, 3000)

        read_whole()
        partial = desk.ok("snapshot", "--app", app.name, "--timeout-ms", 1)
        assert (partial["complete"], partial["truncated"]) == (False, True)
        assert any(node.get("subtree_truncated") for node in nodes(partial["tree"]))
        read_whole()
        desk.fails("TIMEOUT", "find", "--app", app.name, "--count", "--timeout-ms", 1)


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6"])
@pytest.mark.parametrize("exchange", [1, 2, 3])
def test_an_app_killed_mid_read_never_gives_a_complete_tree(desk, monkeypatch, toolkit, exchange):
    async def read(app):
        backend = backends.connect(desk.env | desk.ok("desktop", "env")["env"])
        try:
            deadline = Deadline(20_000)
            apps = await backend.directory.apps(deadline, app.name)
            [window] = await backend.directory.windows(apps, deadline)
            gather, countdown = Peer.gather, iter(range(exchange, -99, -1))

            async def gather_then_kill(peer, calls, deadline):
                replies = await gather(peer, calls, deadline)
                if next(countdown) == 1:
                    app.close()
                return replies

            monkeypatch.setattr(Peer, "gather", gather_then_kill)
            return await backend.reader.read(window, deadline)
        finally:
            await backend.close()

    with open_app(desk, toolkit) as app:
        app.tell("form")
        with pytest.raises(DeskhandError) as raised:
            asyncio.run(read(app))
    assert raised.value.code == "WINDOW_NOT_FOUND"


def test_an_engine_killed_mid_click_never_causes_a_second_click(desk, app):
    ref = desk.ref(app.name, "button", "Count")
    engine = desk.ok("status")["engine"]["pid"]
    click = desk.background("click", ref, "--wait-for", ":never")
    app.saw("clicked", "Count")
    os.kill(engine, signal.SIGKILL)
    error = json.load(click.stdout)["error"]
    assert error["disposition"] == {"delivery": "delivery_uncertain", "retry": "unsafe"}
    assert desk.ok("get", ref)["value"] == "Count"
    assert app.settled("clicked") == ["Count"]


def test_a_queued_action_is_dropped_when_its_caller_leaves(desk, app):
    def sockets():
        return len(os.listdir(f"/proc/{engine}/fd"))

    ref = desk.ref(app.name, "button", "Count")
    engine = desk.ok("status")["engine"]["pid"]
    lock = FileLock(lock_path(desk))
    assert lock.try_acquire()
    busy = desk.fails("TIMEOUT", "click", ref, "--timeout-ms", 100)
    assert busy["recovery"]["strategy"] == "retry_original"
    idle = sockets()
    queued = desk.background("click", ref, "--timeout-ms", 60_000)
    eventually(lambda: sockets() > idle)
    assert desk.ok("get", ref)["value"] == "Count"
    queued.kill()
    queued.wait()
    eventually(lambda: sockets() <= idle)
    lock.release()
    desk.ok("click", "button:Play", "--app", app.name)
    assert app.settled("clicked") == []


def test_racing_first_calls_get_one_engine(desk):
    desk.ok("engine", "stop")
    calls = [desk.background("list-apps") for _ in range(6)]
    assert [call.wait() for call in calls] == [0] * 6
    engines = [
        each.process.pid
        for each in processes.everyone()
        if lock_path(desk) in processes.command_line(each.process.pid)
    ]
    assert engines == [desk.ok("status")["engine"]["pid"]]


@pytest.mark.parametrize(
    "line",
    [b"\xff\n", b"[]\n", b"[" * 100_000 + b"\n", b'{"command":"x","args":{},"home":"/"}\n'],
    ids=["bytes", "list", "deep", "unknown"],
)
def test_the_engine_answers_a_malformed_request_with_an_error(desk, line):
    desk.ok("list-apps")
    [path] = (desk.folder / "run" / "desktops" / "test").glob("engine-*.pid")
    assert path.parent.stat().st_mode & 0o777 == 0o700
    with socket.socket(socket.AF_UNIX) as link, link.makefile("rb") as replies:
        link.connect(str(path).removesuffix(".pid"))
        replies.readline()
        link.sendall(line)
        assert json.loads(replies.readline())["error"]["code"] == "INVALID_ARGS"
