"""Finding or starting a desktop's engine, and sending it one request."""

import contextlib
import json
import os
import socket
import sys
from collections.abc import Mapping
from typing import BinaryIO

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Json
from deskhand.core.process import Process
from deskhand.host import processes
from deskhand.host.folders import remove_file, replace_file

_GREETING_SECONDS = 15
_STARTS = 3


class NoSocket(Exception):
    """Sockets cannot be used here. Nothing was sent."""


class Frozen(Exception):
    """The engine does not take requests. Nothing was sent."""


class Lost(Exception):
    """The request was sent and no reply came."""


class Client:
    def __init__(self, path: str, lock_path: str, env: Mapping[str, str]) -> None:
        """`env` is that of the engine, should one have to be started."""
        self._path = path
        self._lock_path = lock_path
        self._env = env
        self._link: socket.socket | None = None
        self._hung_up = False

    def call(self, request: Json, patience_seconds: float) -> Json:
        for _ in range(_STARTS):
            with self._connect() as link, link.makefile("rb") as lines:
                # In this order, so that `hang_up` either finds the link or is noticed here.
                self._link = link
                if self._hung_up:
                    raise Lost
                # Nothing is sent before the greeting, so an engine that exits just now, or
                # fails to start, is known to have received nothing.
                if not _greeted(lines):
                    continue
                try:
                    link.settimeout(patience_seconds)
                    link.sendall(json.dumps(request).encode() + b"\n")
                    reply: Json = json.loads(lines.readline())
                except (OSError, ValueError) as failure:
                    raise Lost from failure
                return reply
        raise Lost if self._hung_up else NoSocket

    def hang_up(self) -> None:
        """From any thread: end the call under way, and every later one, with Lost."""
        self._hung_up = True
        if link := self._link:
            with contextlib.suppress(OSError):
                link.shutdown(socket.SHUT_RDWR)

    def engine(self) -> Process | None:
        try:
            with open(f"{self._path}.pid") as file:
                pid, instance = file.read().split()
            process = Process(int(pid), instance)
        except (OSError, ValueError):
            return None
        return process if processes.is_running(process) else None

    def stop(self) -> Process | None:
        with self._starting():
            process = self.engine()
            if process:
                processes.end([process])
            for leftover in (self._path, f"{self._path}.pid"):
                remove_file(leftover)
        return process

    def _connect(self) -> socket.socket:
        try:
            if link := self._dial():
                return link
            with self._starting():
                return self._dial() or self._start()
        except OSError as failure:
            raise NoSocket from failure

    def _starting(self) -> contextlib.AbstractContextManager[None]:
        from deskhand.host.locks import locked

        return locked(f"{self._path}.lock", Deadline(_GREETING_SECONDS * 1000), "the engine")

    def _dial(self) -> socket.socket | None:
        link = socket.socket(socket.AF_UNIX)
        try:
            link.settimeout(_GREETING_SECONDS)
            link.connect(self._path)
        except OSError as failure:
            link.close()
            if isinstance(failure, FileNotFoundError | ConnectionRefusedError):
                return None
            raise
        return link

    def _start(self) -> socket.socket:
        """The caller listens first and hands the socket over, so nobody polls for readiness."""
        from deskhand.host.spawning import spawn

        remove_file(self._path)
        with socket.socket(socket.AF_UNIX) as listener:
            listener.bind(self._path)
            listener.listen(socket.SOMAXCONN)
            descriptor = listener.fileno()
            command = [sys.executable, "-P", "-m", "deskhand.engine"]
            command += [str(descriptor), self._lock_path]
            child = spawn(command, self._env, cwd=os.sep, keep=[descriptor])
            if process := processes.identify(child.pid):
                replace_file(f"{self._path}.pid", f"{process.pid} {process.instance}".encode())
            link = self._dial()
        if link is None:
            raise NoSocket
        return link


def _greeted(lines: BinaryIO) -> bool:
    try:
        return bool(lines.readline())
    except TimeoutError:
        raise Frozen from None
    except OSError:
        return False
