"""The transcript of a walk's calls and replies, which lets the next read check them at once.

A walk follows from its answers alone. If each answer is the same now, so is the tree.
"""

from collections import deque
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

from deskhand.backends.linux.atspi.peer import Responder
from deskhand.backends.linux.dbus.connection import Call
from deskhand.core.deadline import Deadline

# Past a difference, this many calls at most have been made in vain.
_CALLS_AT_ONCE = 1000


class _Exchange(NamedTuple):
    calls: Sequence[Call]
    replies: list[Any]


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
        part, size = [], 0
        for exchange in self._exchanges:
            part.append(exchange)
            if (size := size + len(exchange.calls)) >= _CALLS_AT_ONCE:
                yield part
                part, size = [], 0
        yield part
