"""Engine client: finds or starts a desktop's engine, and sends it one request."""

import contextlib
import json
import sys
from collections.abc import Mapping

from deskhand.core.deadline import Deadline
from deskhand.core.process import Process
from deskhand.host import processes
from deskhand.host.folders import remove_file, replace_file
from deskhand.spec.requests import RequestJson, ResponseJson

if sys.platform == "win32":
    from deskhand.host.windows import pipes as transport
else:
    from deskhand.host import sockets as transport

_GREETING_SECONDS = 15
_STARTS = 3
_PARTING_MS = 2000


class NoSocket(Exception):
    """Sockets, or on Windows pipes, cannot be used here. Nothing was sent."""


class Frozen(Exception):
    """The engine does not take requests. Nothing was sent."""


class Lost(Exception):
    """The request was sent and no reply came."""


class Client:
    def __init__(self, path: str, lock_path: str, env: Mapping[str, str]) -> None:
        """`env` is that of the engine, should one have to be started."""
        self.path = path
        self._lock_path = lock_path
        self._env = env
        self._link: transport.EngineConnection | None = None
        self._hung_up = False

    def call(self, request: RequestJson, patience_seconds: float) -> ResponseJson:
        for _ in range(_STARTS):
            with contextlib.closing(self._connect()) as link:
                # In this order, so that `hang_up` either finds the link or is noticed here.
                self._link = link
                if self._hung_up:
                    raise Lost
                # Nothing is sent before the greeting, so an engine that exits just now, or
                # fails to start, is known to have received nothing.
                if not _greeted(link):
                    continue
                try:
                    link.send(json.dumps(request).encode() + b"\n", patience_seconds)
                    reply: ResponseJson = json.loads(link.receive(patience_seconds))
                except (OSError, ValueError) as failure:
                    raise Lost from failure
                return reply
        raise Lost if self._hung_up else NoSocket

    def hang_up(self) -> None:
        """From any thread: end the call under way, and every later one, with Lost."""
        self._hung_up = True
        if link := self._link:
            link.hang_up()

    def engine(self) -> Process | None:
        try:
            with open(f"{self.path}.pid") as file:
                pid, instance = file.read().split()
            process = Process(int(pid), instance)
        except (OSError, ValueError):
            return None
        return process if processes.is_running(process) else None

    def stop(self) -> Process | None:
        with self._starting():
            process = self.engine()
            if process:
                if sys.platform == "win32" and transport.ask_to_stop(self.path, _PARTING_MS / 1000):
                    processes.outlasting([process], _PARTING_MS)
                processes.end([process], _PARTING_MS)
            for leftover in (self.path, f"{self.path}.pid"):
                remove_file(leftover)
        return process

    def _connect(self) -> transport.EngineConnection:
        try:
            if link := self._dial():
                return link
            with self._starting():
                return self._dial() or self._start()
        except TimeoutError:
            raise Frozen from None
        except OSError as failure:
            raise NoSocket from failure

    def _starting(self) -> contextlib.AbstractContextManager[None]:
        from deskhand.host.locks import locked

        return locked(f"{self.path}.lock", Deadline(_GREETING_SECONDS * 1000), "the engine")

    def _dial(self) -> transport.EngineConnection | None:
        return transport.dial(self.path, _GREETING_SECONDS)

    def _start(self) -> transport.EngineConnection:
        command = [sys.executable, "-P", "-m", "deskhand.engine", self._lock_path]
        link, pid = transport.start(self.path, command, self._env, _GREETING_SECONDS)
        if process := processes.identify(pid):
            replace_file(f"{self.path}.pid", f"{process.pid} {process.instance}".encode())
        return link


def _greeted(link: transport.EngineConnection) -> bool:
    try:
        return bool(link.receive(_GREETING_SECONDS))
    except TimeoutError:
        raise Frozen from None
    except OSError:
        return False
