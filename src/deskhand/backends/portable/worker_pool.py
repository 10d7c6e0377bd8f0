"""Worker pool: the processes in which xa11y runs, and calls to them.

It is kept out of the engine because its calls cannot be interrupted, it takes its desktop from
the environment, and outside Windows it never frees the handle of an element that it has read.
"""

import asyncio
import contextlib
import itertools
import sys
from collections.abc import Mapping
from typing import Any, TypeVar

import msgspec

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, ErrorJson, Kind

T = TypeVar("T")
# With one more read of the largest size, this stays below the 65,536 handles at which xa11y on
# Windows starts to drop the oldest.
HANDLE_BUDGET = 30_000
HEADER_BYTES = 4
_START_SECONDS = 30
_PARTING_SECONDS = 2
# A replaced worker stays this long, for actions on what it has read.
_RETIREMENT_SECONDS = 60


class Answer(msgspec.Struct, array_like=True):
    number: int
    # How many handles the worker has made in its life.
    handles: int
    result: msgspec.Raw
    error: ErrorJson | None


class Unanswered(DeskhandError):
    def __init__(self) -> None:
        super().__init__(
            Code.APP_UNRESPONSIVE,
            "The app does not answer",
            "It may be busy: try again, with a longer timeout if need be.",
        )


def framed(message: object) -> bytes:
    body = msgspec.msgpack.encode(message)
    return len(body).to_bytes(HEADER_BYTES, "big") + body


class Worker:
    """One process. It starts at the first call, and ends when its input closes."""

    def __init__(self, env: Mapping[str, str]) -> None:
        self.handles = 0
        self.ended = False
        self._env = env
        self._numbers = itertools.count(1)
        self._waiting: dict[int, asyncio.Future[Answer | None]] = {}
        self._ready = asyncio.Event()
        self._child: asyncio.subprocess.Process | None = None
        self._life: asyncio.Task[None] | None = None

    @property
    def started(self) -> bool:
        return self._life is not None

    async def call(self, kind: type[T], deadline: Deadline, method: str, *arguments: Any) -> T:
        """The time that the process takes to start does not count against the call."""
        patience = deadline.remaining
        self._life = self._life or asyncio.create_task(self._live())
        await self._ready.wait()
        if self.ended or not (self._child and self._child.stdin):
            raise _lost()
        number = next(self._numbers)
        self._waiting[number] = asyncio.get_running_loop().create_future()
        self._child.stdin.write(framed([number, method, arguments]))
        try:
            answer = await asyncio.wait_for(self._waiting[number], patience)
        except TimeoutError:
            raise Unanswered from None
        finally:
            del self._waiting[number]
        if answer is None:
            raise _lost()
        if answer.error:
            raise DeskhandError.from_json(answer.error)
        return msgspec.msgpack.decode(answer.result, type=kind)

    def dismiss(self) -> None:
        self.ended = True
        if self._child and self._child.stdin:
            self._child.stdin.close()

    async def close(self) -> None:
        if self._life:
            await self._ready.wait()
            self.dismiss()
            await asyncio.wait([self._life], timeout=_PARTING_SECONDS)
            if self._child and not self._life.done():
                with contextlib.suppress(ProcessLookupError):
                    self._child.kill()
            await self._life

    async def _live(self) -> None:
        try:
            with contextlib.suppress(OSError, asyncio.IncompleteReadError):
                await self._listen()
        finally:
            self.dismiss()
            self._ready.set()
            for waiting in self._waiting.values():
                if not waiting.done():
                    waiting.set_result(None)
            if self._child:
                await self._child.wait()

    async def _listen(self) -> None:
        self._child = await asyncio.create_subprocess_exec(
            *(sys.executable, "-P", "-m", f"{__package__}.worker"),
            env=self._env,
            stdin=asyncio.subprocess.PIPE,
            stdout=asyncio.subprocess.PIPE,
            stderr=asyncio.subprocess.DEVNULL,
            # Killed along with the engine's group, it could not let go of what it holds.
            start_new_session=True,
        )
        output = self._child.stdout
        assert output
        async with asyncio.timeout(_START_SECONDS):
            await output.readexactly(1)
        self._ready.set()
        while True:
            size = int.from_bytes(await output.readexactly(HEADER_BYTES), "big")
            answer = msgspec.msgpack.decode(await output.readexactly(size), type=Answer)
            self.handles = max(self.handles, answer.handles)
            if (waiting := self._waiting.get(answer.number)) and not waiting.done():
                waiting.set_result(answer)


class WorkerPool:
    """A succession of workers, each replaced once it has died or made its share of handles.

    At most two are alive at a time.
    """

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._current = Worker(env)
        self._retired: Worker | None = None
        self._closing: set[asyncio.Task[None]] = set()

    @property
    def started(self) -> bool:
        return self._current.started

    def current(self) -> Worker:
        if self._current.ended or self._current.handles > HANDLE_BUDGET:
            self._let_go(self._retired)
            self._retired, self._current = self._current, Worker(self._env)
            asyncio.get_running_loop().call_later(_RETIREMENT_SECONDS, self._let_go, self._retired)
        return self._current

    async def call(self, kind: type[T], deadline: Deadline, method: str, *arguments: Any) -> T:
        return await self.current().call(kind, deadline, method, *arguments)

    async def close(self) -> None:
        self._let_go(self._retired)
        await asyncio.gather(self._current.close(), *self._closing)

    def _let_go(self, worker: Worker | None) -> None:
        if worker:
            closing = asyncio.create_task(worker.close())
            self._closing.add(closing)
            closing.add_done_callback(self._closing.discard)


def _lost() -> DeskhandError:
    return DeskhandError(
        Code.INTERNAL,
        "The process that talks to apps has ended",
        "The next command starts a new one. `deskhand doctor` says if it cannot.",
        kind=Kind.WORKER_LOST,
    )
