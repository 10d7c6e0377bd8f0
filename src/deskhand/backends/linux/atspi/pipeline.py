"""Running many small conversations with one app in step, so that their calls share round trips.

A routine is a generator: it yields a list of calls, and is sent their replies.
"""

from collections import deque
from collections.abc import Generator
from typing import Any, TypeVar

from deskhand.backends.linux.atspi.peer import PATIENCE_MS, Peer
from deskhand.backends.linux.dbus import Call, Silence
from deskhand.core.deadline import Deadline

T = TypeVar("T")
Routine = Generator[list[Call], list[Any], T]

# Bounds the work between two looks at the deadline, and the memory of one round.
_ROUND_CALLS = 4096


class Pipeline:
    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        self._ready: deque[tuple[Routine[None], Any]] = deque()

    def __len__(self) -> int:
        return len(self._ready)

    def add(self, routine: Routine[None]) -> None:
        self._ready.append((routine, None))

    async def round(self, deadline: Deadline) -> None:
        """Advance routines by one exchange. Raises Silence at the deadline."""
        calls: list[Call] = []
        waiting: list[tuple[Routine[None], int, int]] = []
        while self._ready and len(calls) < _ROUND_CALLS:
            routine, replies = self._ready.popleft()
            try:
                asked = routine.send(replies)
            except StopIteration:
                continue
            waiting.append((routine, len(calls), len(calls) + len(asked)))
            calls += asked
        replies = await self._peer.gather(calls, deadline)
        # Finishing what was begun comes before starting more: a cut read then has whole nodes.
        self._ready.extendleft((each, replies[start:end]) for each, start, end in waiting[::-1])


async def converse(peer: Peer, routine: Routine[T], deadline: Deadline) -> T:
    """Run one routine to its end."""
    replies: Any = None
    while True:
        try:
            calls = routine.send(replies)
        except StopIteration as end:
            result: T = end.value
            return result
        replies = await peer.ask(calls, deadline)


async def drain(pipeline: Pipeline, peer: Peer, deadline: Deadline) -> None:
    """Run every routine to its end, for callers that have no use for a part."""
    try:
        while pipeline:
            await pipeline.round(deadline.at_least(PATIENCE_MS))
    except Silence:
        raise peer.unresponsive() from None
