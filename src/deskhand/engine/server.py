"""The engine's server, on a socket or pipe: a greeting, then one JSON line each way."""

import asyncio
import contextlib
import gc
import sys
from collections.abc import Callable, Coroutine, Mapping
from typing import Any, Protocol

import msgspec

from deskhand import backends
from deskhand.core.errors import Delivery, DeskhandError, explain, invalid
from deskhand.engine.service import Engine
from deskhand.host.folders import remove_file
from deskhand.host.locks import FileLock
from deskhand.host.paths import COMMAND_LINE
from deskhand.spec.requests import RequestJson, ResponseJson

if sys.platform == "win32":
    from deskhand.host.windows.listener import Listener
else:
    from deskhand.host.listener import Listener

IDLE_SECONDS = 600
MAX_REQUEST_BYTES = 64 * 1024 * 1024
_PARTING_SECONDS = 1.5
# A read makes several objects for each node, none in a cycle, so collecting is put off until no
# caller waits. Errors do make cycles, which would pile up if older objects were never looked at.
_GC_WHILE_BUSY, _GC_WHILE_IDLE = (200_000, 5, 2), (30_000, 5, 2)

Execute = Callable[[RequestJson], Coroutine[Any, Any, ResponseJson]]


class RelayedCommand(Protocol):
    """A request that came as a command line. See `deskhand.fastpath`."""

    def terms(self) -> bytes: ...

    async def answer(self, execute: Execute) -> bytes: ...


# Given a line that is not JSON, and the engine's own path.
Relay = Callable[[bytes, str], RelayedCommand | None]


async def serve(address: str, lock_path: str, env: Mapping[str, str], relay: Relay) -> None:
    engine: Engine | DeskhandError
    try:
        engine = Engine(backends.connect(env), lock_path)
    except Exception as fault:
        # If this process just ended, its callers would start it again and learn nothing.
        engine = explain(fault, Delivery.NOT_DELIVERED)
    gc.freeze()
    await _Server(engine, Listener(address), relay).run()


class _Server:
    def __init__(self, engine: Engine | DeskhandError, listener: Listener, relay: Relay) -> None:
        """Given the reason why there is no back end, it answers every request with that."""
        self._engine = engine
        self._listener = listener
        self._relay = relay
        self._backend = engine.backend if isinstance(engine, Engine) else None
        self._finished = self._backend.gone if self._backend else asyncio.Event()
        self._clients: set[asyncio.Task[None]] = set()
        self._loop = asyncio.get_running_loop()
        self._idle = self._loop.call_later(IDLE_SECONDS, self._rest)

    async def run(self) -> None:
        listener, path = self._listener, self._listener.path
        await listener.open(self._accept, self._finished.set, MAX_REQUEST_BYTES)
        await self._finished.wait()
        # A client that holds this lock is replacing or stopping us, and clears up itself.
        starting = FileLock(f"{path}.lock")
        with contextlib.suppress(OSError):
            if starting.try_acquire():
                remove_file(path)
                remove_file(f"{path}.pid")
        listener.close()
        starting.release()
        if self._clients:
            await asyncio.wait(self._clients, timeout=_PARTING_SECONDS)
        if isinstance(self._engine, Engine):
            await self._engine.close()

    def _accept(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        self._idle.cancel()
        gc.set_threshold(*_GC_WHILE_BUSY)
        task = asyncio.create_task(self._converse(reader, writer))
        self._clients.add(task)
        task.add_done_callback(self._parted)

    def _parted(self, task: asyncio.Task[None]) -> None:
        self._clients.discard(task)
        if not self._clients:
            gc.set_threshold(*_GC_WHILE_IDLE)
            # With no desktop to watch, nothing else would ever end this engine early.
            seconds = IDLE_SECONDS if self._backend and self._backend.attached else 1
            self._idle = self._loop.call_later(seconds, self._rest)

    def _rest(self) -> None:
        if self._backend and self._backend.services.monitoring:
            # What it has overheard exists nowhere else.
            self._idle = self._loop.call_later(IDLE_SECONDS, self._rest)
        else:
            self._finished.set()

    async def _converse(self, reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
        with contextlib.closing(writer), contextlib.suppress(OSError):
            if self._finished.is_set():
                return
            writer.write(b'{"ready":true}\n')
            try:
                line = await reader.readline()
                is_relayed = line.startswith(COMMAND_LINE)
                request = None if is_relayed else msgspec.json.decode(line)
            except (ValueError, RecursionError) as failure:
                reply: ResponseJson = {
                    "error": invalid(f"The request is not one JSON line: {failure}").to_json()
                }
            else:
                if is_relayed:
                    await self._run_relayed(line, reader, writer)
                    return
                reply = await self._answer(request, reader)
            writer.write(msgspec.json.encode(reply) + b"\n")
            await writer.drain()

    async def _run_relayed(
        self, line: bytes, reader: asyncio.StreamReader, writer: asyncio.StreamWriter
    ) -> None:
        if relayed := self._relay(line.removeprefix(COMMAND_LINE), self._listener.path):
            writer.write(relayed.terms() + b"\n")
            if await reader.read(1):
                answer = await relayed.answer(lambda request: self._answer(request, reader))
                writer.write(answer + b"\n")
                await writer.drain()

    async def _answer(self, request: object, reader: asyncio.StreamReader) -> ResponseJson:
        if isinstance(self._engine, DeskhandError):
            return {"error": self._engine.to_json()}
        return await self._engine.execute(request, abandoned=_hang_up(reader))


async def _hang_up(reader: asyncio.StreamReader) -> None:
    with contextlib.suppress(OSError):
        while await reader.read(4096):
            pass
