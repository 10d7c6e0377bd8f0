"""The two ends of a socket or a pipe, and the client on top, with a stand-in for the engine."""

import contextlib
import os
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

from deskhand.client import Client, Lost, transport
from deskhand.host import processes
from deskhand.host.folders import runtime_folder
from tests.harness import PATIENCE, WINDOWS, eventually

# It echoes a request, unless that says to wait or to die.
ECHO = """
import asyncio, os, sys
from deskhand.engine.server import Listener

def note(text):
    with open(sys.argv[1], "a") as log:
        print(text, file=log)

async def converse(reader, writer):
    writer.write(b"hello\\n")
    line = await reader.readline()
    if line == b'"die"\\n':
        note("died")
        os._exit(1)
    if line == b'"wait"\\n':
        note("waiting")
        await reader.read()
        note("left")
    writer.write(line)
    await writer.drain()
    writer.close()

async def main():
    stop = asyncio.Event()
    tasks = []
    listener = Listener(sys.argv[2])
    accept = lambda *ends: tasks.append(asyncio.create_task(converse(*ends)))
    await listener.open(accept, stop.set, 2**26)
    await stop.wait()
    note("stopped")

asyncio.run(main())
"""
# The listener then takes this test for another user.
AS_A_STRANGER = (
    "from deskhand.host.windows import security\n"
    "real = security.own_account()\n"
    "security.own_account = lambda: real._replace(integrity='S-1-16-16384')\n"
    if WINDOWS
    else "import os; os.geteuid = lambda: os.getuid() + 1\n"
)


class Echo:
    def __init__(self, user, prelude=""):
        self.path = os.path.join(runtime_folder(user.env), "echo")
        self._log = user.folder / "log"
        self._log.touch()
        command = [sys.executable, "-c", prelude + ECHO, str(self._log)]
        link, pid = transport.start(self.path, command, user.env, PATIENCE)
        self.process = processes.identify(pid)
        # By this record, the user's end is also its end.
        Path(f"{self.path}.pid").write_text(" ".join(map(str, self.process)))
        self.greeting = b""
        with contextlib.closing(link), contextlib.suppress(ConnectionError):
            self.greeting = link.receive(PATIENCE)
        self.client = Client(self.path, str(user.folder / "lock"), user.env)

    def notes(self):
        return self._log.read_text().split()


@pytest.fixture
def echo(user):
    server = Echo(user)
    assert server.greeting == b"hello\n"
    return server


def test_large_and_simultaneous_requests_arrive_whole(echo):
    requests = [{"text": f"{number}é\n" * 50_000 * (number % 4)} for number in range(16)]
    with ThreadPoolExecutor(8) as pool:
        assert list(pool.map(lambda each: echo.client.call(each, PATIENCE), requests)) == requests


def test_a_call_ends_at_its_time_limit_and_the_other_end_notices(echo):
    with pytest.raises(Lost) as raised:
        echo.client.call("wait", 0.05)
    assert isinstance(raised.value.__cause__, TimeoutError)
    eventually(lambda: echo.notes() == ["waiting", "left"])


def test_another_thread_can_hang_up(echo):
    threading.Thread(target=lambda: eventually(echo.notes) and echo.client.hang_up()).start()
    with pytest.raises(Lost):
        echo.client.call("wait", 3600)
    eventually(lambda: echo.notes() == ["waiting", "left"])


def test_a_request_is_not_sent_again_when_the_other_end_dies(echo):
    with pytest.raises(Lost):
        echo.client.call("die", 3600)
    assert echo.notes() == ["died"]
    eventually(lambda: not processes.is_running(echo.process))
    assert transport.dial(echo.path, PATIENCE) is None


def test_stopping_lets_the_other_end_tidy_up(echo):
    assert echo.client.stop() == echo.process
    assert echo.notes() == ["stopped"]
    assert not processes.is_running(echo.process)
    assert not os.path.lexists(echo.path)


def test_a_client_of_another_account_is_not_greeted(user):
    server = Echo(user, AS_A_STRANGER)
    assert server.greeting == b""
    assert processes.is_running(server.process)


@pytest.mark.skipif(not WINDOWS, reason="a socket is guarded by its folder")
def test_a_pipe_is_for_its_user_alone_and_another_users_is_not_used(echo, monkeypatch):
    from deskhand.host.windows import security

    account = security.own_account()
    with contextlib.closing(transport.dial(echo.path, PATIENCE)) as link:
        assert security.access_to(link._handle) == (account.user, {account.user})
    monkeypatch.setattr(security, "own_account", lambda: account._replace(user="S-1-5-21-1-2-3-4"))
    assert transport.dial(echo.path, PATIENCE) is None
