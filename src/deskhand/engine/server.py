"""The engine's socket: a greeting, then one JSON line each way."""

import asyncio
import contextlib
import gc
import os
import signal
import socket
import struct
from collections.abc import Mapping

import msgspec

from deskhand import backends
from deskhand.core.errors import invalid
from deskhand.engine.service import Engine
from deskhand.host.folders import remove_file
from deskhand.host.locks import FileLock

IDLE_SECONDS = 600
MAX_REQUEST_BYTES = 64 * 1024 * 1024
_PARTING_SECONDS = 1.5


async def serve(listener: socket.socket, lock_path: str, env: Mapping[str, str]) -> None:
    engine = Engine(backends.connect(env), lock_path)
    # A read makes several objects for each node, none in a cycle. Collect them less eagerly.
    gc.freeze()
    gc.set_threshold(50_000)
    await _Server(engine).run(listener)


class _Server:
    def __init__(self, engine: Engine) -> None:
        self._engine = engine
        self._finished = engine.backend.gone
        self._clients: set[asyncio.Task[None]] = set()
        self._loop = asyncio.get_running_loop()
        self._idle = self._loop.call_later(IDLE_SECONDS, self._rest)

    async def run(self, listener: socket.socket) -> None:
        path = listener.getsockname()
        self._loop.add_signal_handler(signal.SIGTERM, self._finished.set)
        server = await asyncio.start_unix_server(
            self._accept, sock=listener, limit=MAX_REQUEST_BYTES, backlog=socket.SOMAXCONN
        )
        await self._finished.wait()
        # A client that holds this lock is replacing or stopping us, and clears up itself.
        starting = FileLock(f"{path}.lock")
        with contextlib.suppress(OSError):
            if starting.try_acquire():
                remove_file(path)
                remove_file(f"{path}.pid")
        server.close()
        starting.release()
        if self._clients:
            await asyncio.wait(self._clients, timeout=_PARTING_SECONDS)
        await self._engine.close()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._idle.cancel()
        task = asyncio.create_task(self._converse(reader, writer))
        self._clients.add(task)
        task.add_done_callback(self._parted)

    def _parted(self, task: asyncio.Task[None]) -> None:
        self._clients.discard(task)
        if not self._clients:
            # With no desktop to watch, nothing else would ever end this engine early.
            seconds = IDLE_SECONDS if self._engine.backend.attached else 1
            self._idle = self._loop.call_later(seconds, self._rest)

    def _rest(self) -> None:
        if self._engine.backend.services.monitoring:
            # What it has overheard exists nowhere else.
            self._idle = self._loop.call_later(IDLE_SECONDS, self._rest)
        else:
            self._finished.set()

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError):
            if self._finished.is_set() or _peer_uid(writer) != os.geteuid():
                return
            writer.write(b'{"ready":true}\n')
            try:
                request = msgspec.json.decode(await reader.readline())
            except (ValueError, RecursionError) as failure:
                reply = {"error": invalid(f"The request is not one JSON line: {failure}").to_json()}
            else:
                reply = await self._engine.execute(request, abandoned=_hang_up(reader))
            writer.write(msgspec.json.encode(reply) + b"\n")
            await writer.drain()


async def _hang_up(reader: asyncio.StreamReader) -> None:
    with contextlib.suppress(OSError):
        while await reader.read(4096):
            pass


def _peer_uid(writer: asyncio.StreamWriter) -> int:
    link = writer.get_extra_info("socket")
    credentials = link.getsockopt(socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))
    return int(struct.unpack("iII", credentials)[1])
