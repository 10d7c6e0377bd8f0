"""Named pipe transport: a client's connection to an engine.

All users share the names of pipes. So each engine gets a name that nobody can guess, and that name
is kept in the private folder, in the file that would elsewhere be the socket.
"""

import _winapi
import contextlib
import math
import os
import sys
import time
from collections.abc import Mapping, Sequence
from typing import Any

from deskhand.core.deadline import Deadline
from deskhand.host.folders import remove_file, replace_file
from deskhand.host.windows import api, security

assert sys.platform == "win32"

PREFIX = "\\\\.\\pipe\\deskhand-"
# Windows has no signal that asks a process to end. Opening this second pipe does.
STOP_SUFFIX = "-stop"
# The other end may learn who we are, but never act as us.
_IDENTIFY_ONLY = 0x00100000 | 0x00010000
_CHUNK_BYTES = 64 * 1024
_POLL_SECONDS = 0.01


class EngineConnection:
    """Every failure is an OSError, and running out of time a TimeoutError."""

    def __init__(self, handle: int) -> None:
        self._handle = handle
        self._unread = bytearray()
        self._hung_up = False

    def send(self, line: bytes, seconds: float) -> None:
        operation, _ = _winapi.WriteFile(self._handle, line, overlapped=True)
        if self._finish(operation, Deadline(seconds * 1000)) < len(line):
            raise BrokenPipeError

    def receive(self, seconds: float) -> bytes:
        """A line, or what there is of one if the other end has gone."""
        deadline = Deadline(seconds * 1000)
        chunk = bytes(self._unread)
        with contextlib.suppress(BrokenPipeError):
            while b"\n" not in chunk:
                operation, _ = _winapi.ReadFile(self._handle, _CHUNK_BYTES, overlapped=True)
                self._finish(operation, deadline)
                chunk = operation.getbuffer() or b""
                self._unread += chunk
        line, newline, self._unread = self._unread.partition(b"\n")
        return bytes(line + newline)

    def hang_up(self) -> None:
        """From any thread."""
        self._hung_up = True

    def close(self) -> None:
        api.close_handle(self._handle)

    def server_pid(self) -> int:
        return api.number_from(api.pipe_server_pid, self._handle)

    def _finish(self, operation: Any, deadline: Deadline) -> int:
        try:
            while not self._hung_up and not deadline.expired:
                # In short waits, since neither Ctrl+C nor `hang_up` ends one.
                wait_ms = math.ceil(min(deadline.remaining, 0.1) * 1000)
                if _winapi.WaitForSingleObject(operation.event, wait_ms) != _winapi.WAIT_TIMEOUT:
                    break
        finally:
            operation.cancel()
            count, error = operation.GetOverlappedResult(True)
        if error or self._hung_up:
            raise ConnectionAbortedError if self._hung_up else TimeoutError
        return int(count)


def dial(path: str, seconds: float, suffix: str = "") -> EngineConnection | None:
    """None if no engine of this user's is listening."""
    try:
        with open(path, encoding="ascii", errors="replace") as file:
            token = file.read()
        if not token.isalnum():
            return None
        handle = _open(PREFIX + token + suffix, Deadline(seconds * 1000))
    except (FileNotFoundError, PermissionError):
        return None
    link = EngineConnection(handle)
    # Once an engine has died, anyone may take its name.
    with contextlib.suppress(OSError):
        if security.access_to(handle).owner == security.own_account().user:
            return link
    link.close()
    return None


def start(
    path: str, command: Sequence[str], env: Mapping[str, str], seconds: float
) -> tuple[EngineConnection, int]:
    """Start an engine, whose last argument says where to listen. Gives a link to it, and its pid.

    The pid is not the child's: in a virtual environment, python.exe only starts the real one.
    """
    from deskhand.host.processes import spawn

    replace_file(path, os.urandom(16).hex().encode())
    child = spawn([*command, path], env, cwd=os.sep)
    deadline = Deadline(seconds * 1000)
    while child.returncode is None and not deadline.expired:
        if link := dial(path, seconds):
            return link, link.server_pid()
        time.sleep(_POLL_SECONDS)
    child.kill()
    remove_file(path)
    raise ConnectionRefusedError


def ask_to_stop(path: str, seconds: float) -> bool:
    """Whether the engine was reached."""
    with contextlib.suppress(OSError):
        if link := dial(path, seconds, STOP_SUFFIX):
            with contextlib.closing(link):
                link.receive(seconds)
            return True
    return False


def _open(name: str, deadline: Deadline) -> int:
    access = _winapi.GENERIC_READ | _winapi.GENERIC_WRITE
    flags = _winapi.FILE_FLAG_OVERLAPPED | _IDENTIFY_ONLY
    while True:
        try:
            return int(api.create_file(name, access, 0, None, _winapi.OPEN_EXISTING, flags, None))
        except OSError as failure:
            # Each client takes one instance of the pipe, and the engine then makes the next.
            if failure.winerror != _winapi.ERROR_PIPE_BUSY:
                raise
        if deadline.expired:
            raise TimeoutError
        time.sleep(0.001)
