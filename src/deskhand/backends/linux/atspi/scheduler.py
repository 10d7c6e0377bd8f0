"""The call scheduler: runs many routines on one app, so that their calls share round trips.

A routine is a generator: it yields a list of calls, and is sent their replies.
"""

import asyncio
import math
from collections import deque
from collections.abc import Generator
from typing import Any, TypeVar

from deskhand.backends.linux.atspi.peer import PATIENCE_MS, Peer, Responder
from deskhand.backends.linux.dbus.connection import WINDOW, Call, ReplyTimeout
from deskhand.core.deadline import Deadline

T = TypeVar("T")
Routine = Generator[list[Call], list[Any], T]

_Waiting = list[tuple[Routine[None], object, int, int]]
# The app answers one while we digest another. Through the bus, two would leave it waiting.
_BATCHES_OUT = 4


class Batch(list[Call]):
    """The calls of several routines."""

    def __init__(self) -> None:
        # For each call, what its routine reads, if that was given.
        self.subjects: list[object] = []


class Scheduler:
    def __init__(self, peer: Responder) -> None:
        self._peer = peer
        self._ready: deque[tuple[Routine[None], object, Any]] = deque()

    def __len__(self) -> int:
        return len(self._ready)

    def add(self, routine: Routine[None], subject: object = None) -> None:
        self._ready.append((routine, subject, None))

    async def run(self, deadline: Deadline, pause_above: float = math.inf) -> None:
        """Until all routines end, or more than `pause_above` wait.

        Raises ReplyTimeout at the deadline.
        """
        out: deque[tuple[asyncio.Task[list[Any]], _Waiting]] = deque()
        try:
            while out or 0 < len(self._ready) <= pause_above:
                while len(out) < _BATCHES_OUT and 0 < len(self._ready) <= pause_above:
                    calls, waiting = self._advance()
                    if waiting:
                        out.append(
                            (asyncio.create_task(self._peer.gather(calls, deadline)), waiting)
                        )
                if out:
                    replies = await out[0][0]
                    # What was begun is finished first, so that a cut read has whole nodes.
                    answered = out.popleft()[1][::-1]
                    self._ready.extendleft((r, of, replies[a:b]) for r, of, a, b in answered)
        finally:
            for task, _ in out:
                task.cancel()
            await asyncio.gather(*(task for task, _ in out), return_exceptions=True)

    def _advance(self) -> tuple[Batch, _Waiting]:
        calls = Batch()
        waiting: _Waiting = []
        while self._ready and len(calls) < WINDOW // 2:
            routine, subject, replies = self._ready.popleft()
            try:
                asked = routine.send(replies)
            except StopIteration:
                continue
            waiting.append((routine, subject, len(calls), len(calls) + len(asked)))
            calls += asked
            calls.subjects += [subject] * len(asked)
        return calls, waiting


async def run_routine(peer: Peer, routine: Routine[T], deadline: Deadline) -> T:
    """Run one routine to its end."""
    replies: Any = None
    while True:
        try:
            calls = routine.send(replies)
        except StopIteration as end:
            result: T = end.value
            return result
        replies = await peer.ask(calls, deadline)


async def drain(scheduler: Scheduler, peer: Peer, deadline: Deadline) -> None:
    """Run every routine to its end, for callers that have no use for a part."""
    try:
        await scheduler.run(deadline.at_least(PATIENCE_MS))
    except ReplyTimeout:
        raise peer.unresponsive() from None
