"""The transcript of a walk's calls and replies, which lets the next read check them at once.

A walk follows from its answers alone. If each answer is the same now, so is the tree.
"""

import asyncio
from collections import deque
from collections.abc import Hashable, Sequence
from functools import cached_property
from itertools import islice
from typing import Any, NamedTuple

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, TABLE
from deskhand.backends.linux.atspi.peer import Responder
from deskhand.backends.linux.dbus.connection import Call, ReplyTimeout
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.core.tree import Tree, are_equal

# The app answers one part while we compare another. Past a difference, all may be asked in vain.
_PART_CALLS, _PARTS_OUT = 200, 3
_COUNTS = ((ACCESSIBLE, "ChildCount"), (TABLE, "NRows"))
_KEPT_READS, _KEPT_NODES = 32, 10_000


class _Exchange(NamedTuple):
    calls: Sequence[Call]
    replies: list[Any]

    @property
    def counted(self) -> set[str]:
        """The objects that are asked how many children or rows they have."""
        return {call.path for call in self.calls if call.member == "Get" and call.body in _COUNTS}

    @property
    def indexed(self) -> set[str]:
        """Those that are asked for one by its position."""
        return {c.path for c in self.calls if c.interface == TABLE or c.member == "GetChildAtIndex"}


class _Part(NamedTuple):
    """Exchanges that are repeated as one."""

    exchanges: list[_Exchange]
    # It must wait for the parts before it: some apps crash if asked for a child that they lack.
    needs_counts: bool

    async def repeat(self, app: Responder, deadline: Deadline) -> list[_Exchange]:
        """With the replies of now. Empty if there are none, and the walk then finds out why."""
        calls = [call for each in self.exchanges for call in each.calls]
        try:
            replies = iter(await app.gather(calls, deadline))
        except (ReplyTimeout, DeskhandError):
            return []
        return [_Exchange(e.calls, list(islice(replies, len(e.calls)))) for e in self.exchanges]


class Transcript:
    def __init__(self, peer: Responder) -> None:
        self._peer = peer
        self._exchanges: list[_Exchange] = []
        # For each exchange that the walk is likely to ask for: the part that repeats it, and where.
        self._ahead: deque[tuple[asyncio.Task[list[_Exchange]], int]] = deque()

    async def gather(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        exchange = _Exchange(calls, [])
        self._exchanges.append(exchange)
        fresh: list[_Exchange] = []
        if self._ahead:
            asking, index = self._ahead.popleft()
            fresh = (await asyncio.shield(asking))[index : index + 1]
        if fresh and fresh[0].calls == calls:
            exchange.replies.extend(fresh[0].replies)
        else:
            exchange.replies.extend(await self._peer.gather(calls, deadline))
        return exchange.replies

    async def repeats(self, earlier: "Transcript", deadline: Deadline) -> bool:
        """Whether the app answers just as it did. If not, it goes on as the walk catches up."""
        waiting, checked = deque(earlier._parts), 0
        out: deque[tuple[_Part, asyncio.Task[list[_Exchange]]]] = deque()

        def top_up(most: int) -> None:
            while waiting and len(out) < most and not (out and waiting[0].needs_counts):
                part = waiting.popleft()
                out.append((part, asking := asyncio.create_task(part.repeat(self._peer, deadline))))
                self._ahead.extend((asking, index) for index in range(len(part.exchanges)))

        try:
            while waiting or out:
                top_up(_PARTS_OUT)
                part, asking = out[0]
                if await asking != part.exchanges:
                    # The walk goes over what was checked about twice as fast as the app answered.
                    top_up(_PARTS_OUT + checked // 2)
                    return False
                out.popleft()
                checked += 1
        except asyncio.CancelledError:
            for _, asking in out:
                asking.cancel()
            raise
        return True

    @cached_property
    def _parts(self) -> list[_Part]:
        parts: list[_Part] = []
        size, unchecked = 0, set[str]()
        for exchange in self._exchanges:
            if needs_counts := not unchecked.isdisjoint(exchange.indexed):
                unchecked.clear()
            if needs_counts or size >= _PART_CALLS or not parts:
                parts.append(_Part([], needs_counts))
                size = 0
            parts[-1].exchanges.append(exchange)
            size += len(exchange.calls)
            unchecked |= exchange.counted
        return parts


class _Read(NamedTuple):
    # None if the next walk will not ask the same.
    transcript: Transcript | None
    tree: Tree
    nodes: int


class EarlierReads:
    """The latest reads of windows and branches, by what was asked for."""

    def __init__(self) -> None:
        self._reads: dict[Hashable, _Read] = {}

    async def if_unchanged(
        self, subject: Hashable, transcript: Transcript, deadline: Deadline
    ) -> Tree | None:
        """If it has changed, the transcript is left with fresh answers for the walk."""
        read = self._reads.pop(subject, None)
        if read is None:
            return None
        is_same = read.transcript and await transcript.repeats(read.transcript, deadline)
        self._reads[subject] = read if is_same else read._replace(transcript=None)
        return read.tree if is_same else None

    def shared(self, subject: Hashable, tree: Tree) -> Tree:
        """The last one if it is equal, since views and evidence are cached by identity."""
        read = self._reads.get(subject)
        return read.tree if read and are_equal(read.tree.root, tree.root) else tree

    def keep(
        self, subject: Hashable, transcript: Transcript | None, tree: Tree, nodes: int
    ) -> None:
        self._reads.pop(subject, None)
        if nodes <= _KEPT_NODES:
            self._reads[subject] = _Read(transcript, tree, nodes)
        reads = self._reads
        while len(reads) > _KEPT_READS or sum(each.nodes for each in reads.values()) > _KEPT_NODES:
            del reads[next(iter(reads))]
