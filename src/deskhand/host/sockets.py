"""Unix socket transport: a client's connection to an engine."""

import contextlib
import os
import socket
import sys
from collections.abc import Mapping, Sequence

from deskhand.host.folders import remove_file

assert sys.platform != "win32"


class EngineConnection:
    """Every failure is an OSError, and running out of time a TimeoutError."""

    def __init__(self, connected: socket.socket) -> None:
        self._socket = connected
        self._lines = connected.makefile("rb")

    def send(self, line: bytes, seconds: float) -> None:
        self._socket.settimeout(seconds)
        self._socket.sendall(line)

    def receive(self, seconds: float) -> bytes:
        """A line, or what there is of one if the other end has gone."""
        self._socket.settimeout(seconds)
        return self._lines.readline()

    def hang_up(self) -> None:
        """From any thread."""
        with contextlib.suppress(OSError):
            self._socket.shutdown(socket.SHUT_RDWR)

    def close(self) -> None:
        self._lines.close()
        self._socket.close()


def dial(path: str, seconds: float) -> EngineConnection | None:
    """None if no engine is listening."""
    link = socket.socket(socket.AF_UNIX)
    try:
        link.settimeout(seconds)
        link.connect(path)
    except OSError as failure:
        link.close()
        if isinstance(failure, FileNotFoundError | ConnectionRefusedError):
            return None
        raise
    return EngineConnection(link)


def start(
    path: str, command: Sequence[str], env: Mapping[str, str], seconds: float
) -> tuple[EngineConnection, int]:
    """Start an engine, whose last argument says where to listen. Gives a link to it, and its pid.

    The caller listens first and hands the socket over, so nobody polls for readiness.
    """
    from deskhand.host.processes import spawn

    remove_file(path)
    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(path)
        listener.listen(socket.SOMAXCONN)
        descriptor = listener.fileno()
        child = spawn([*command, str(descriptor)], env, cwd=os.sep, keep=[descriptor])
        link = dial(path, seconds)
    if link is None:
        raise ConnectionRefusedError
    return link, child.pid
