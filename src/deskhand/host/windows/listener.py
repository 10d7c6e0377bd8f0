"""Named pipe listener: the engine's end.

asyncio's own pipe server is not used: its pipes may be read by every user, and over the network.
"""

import _winapi
import asyncio
import contextlib
import sys
from asyncio import windows_utils
from collections.abc import Callable
from pathlib import Path
from typing import Any

from deskhand.host.windows import api, pipes, security

assert sys.platform == "win32"

Accept = Callable[[asyncio.StreamReader, asyncio.StreamWriter], None]

_REJECT_REMOTE_CLIENTS = 0x8
_BUFFER_BYTES = 64 * 1024


class Listener:
    def __init__(self, argument: str) -> None:
        """`argument` is what `pipes.start` added to the command."""
        self.path = argument
        self._name = pipes.PREFIX + Path(argument).read_text("ascii")
        self._tasks: list[asyncio.Task[None]] = []

    async def open(self, accept: Accept, stop: Callable[[], None], limit: int) -> None:
        """`accept` gets this user's clients only, and `stop` is called on a request to end."""

        def stop_asked(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            writer.close()
            stop()

        for name, callback in ((self._name + pipes.STOP_SUFFIX, stop_asked), (self._name, accept)):
            first = _instance(name, _winapi.FILE_FLAG_FIRST_PIPE_INSTANCE)
            task = asyncio.create_task(_serve(name, first, callback, limit))
            # An engine that can take no more clients must make way for another.
            task.add_done_callback(lambda _: stop())
            self._tasks.append(task)

    def close(self) -> None:
        for task in self._tasks:
            task.cancel()


async def _serve(name: str, waiting: windows_utils.PipeHandle, accept: Accept, limit: int) -> None:
    # The two private names are those that the loop's `start_serving_pipe` is made of.
    loop: Any = asyncio.get_running_loop()
    try:
        while True:
            ours = False
            with contextlib.suppress(OSError):
                await loop._proactor.accept_pipe(waiting)
                client = api.number_from(api.pipe_client_pid, waiting.handle)
                ours = security.account_of(client) == security.own_account()
            # The next is made first, so that the name is never free.
            pipe, waiting = waiting, _instance(name)
            if ours:
                protocol = asyncio.StreamReaderProtocol(asyncio.StreamReader(limit), accept)
                loop._make_duplex_pipe_transport(pipe, protocol)
            else:
                pipe.close()
    finally:
        waiting.close()


def _instance(name: str, flags: int = 0) -> windows_utils.PipeHandle:
    with security.attributes(f"(A;;FA;;;{security.own_account().user})") as attributes:
        handle = _winapi.CreateNamedPipe(
            name,
            _winapi.PIPE_ACCESS_DUPLEX | _winapi.FILE_FLAG_OVERLAPPED | flags,
            _REJECT_REMOTE_CLIENTS,
            _winapi.PIPE_UNLIMITED_INSTANCES,
            _BUFFER_BYTES,
            _BUFFER_BYTES,
            0,
            attributes,
        )
    return windows_utils.PipeHandle(handle)
