"""The transcript of a walk's calls and replies, which lets the next read check them at once.

A walk follows from its answers alone. If each answer is the same now, so is the tree.
"""

import contextlib
from collections import deque
from collections.abc import Hashable, Iterator, Sequence
from typing import Any, NamedTuple

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, TABLE
from deskhand.backends.linux.atspi.peer import Responder
from deskhand.backends.linux.dbus.connection import Call, ReplyTimeout
from deskhand.core.deadline import Deadline
from deskhand.core.tree import Tree

# Past a difference, this many calls at most have been made in vain.
_CALLS_AT_ONCE = 1000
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


class Transcript:
    def __init__(self, peer: Responder) -> None:
        self._peer = peer
        self._exchanges: list[_Exchange] = []
        # Answers that are fresh, and that the walk has yet to ask for.
        self._ahead: deque[_Exchange] = deque()

    async def gather(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        exchange = _Exchange(calls, [])
        self._exchanges.append(exchange)
        if self._ahead and (ahead := self._ahead.popleft()).calls == calls:
            exchange.replies.extend(ahead.replies)
        else:
            exchange.replies.extend(await self._peer.gather(calls, deadline))
        return exchange.replies

    async def repeats(self, earlier: "Transcript", deadline: Deadline) -> bool:
        """Whether the app answers just as it did. Raises ReplyTimeout at the deadline."""
        for part in earlier._parts():
            calls = [call for each in part for call in each.calls]
            replies, at, same = await self._peer.gather(calls, deadline), 0, True
            for old in part:
                self._ahead.append(_Exchange(old.calls, replies[at : at + len(old.calls)]))
                same = same and self._ahead[-1].replies == old.replies
                at += len(old.calls)
            if not same:
                return False
        return True

    def _parts(self) -> Iterator[list[_Exchange]]:
        """A count is checked first, since some apps crash if asked for a child that they lack."""
        part: list[_Exchange] = []
        size, unchecked = 0, set[str]()
        for exchange in self._exchanges:
            if size >= _CALLS_AT_ONCE or not unchecked.isdisjoint(exchange.indexed):
                yield part
                part, size, unchecked = [], 0, set()
            part.append(exchange)
            size += len(exchange.calls)
            unchecked |= exchange.counted
        yield part


class _Read(NamedTuple):
    transcript: Transcript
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
        if read := self._reads.pop(subject, None):
            with contextlib.suppress(ReplyTimeout):
                if await transcript.repeats(read.transcript, deadline):
                    self._reads[subject] = read
                    return read.tree
        return None

    def keep(self, subject: Hashable, transcript: Transcript, tree: Tree, nodes: int) -> None:
        if nodes <= _KEPT_NODES:
            self._reads[subject] = _Read(transcript, tree, nodes)
        reads = self._reads
        while len(reads) > _KEPT_READS or sum(each.nodes for each in reads.values()) > _KEPT_NODES:
            del reads[next(iter(reads))]
