"""The transcript of a walk's calls and replies, which lets the next read check them at once.

A walk follows from its answers alone. If each answer is the same now, so is the tree.
"""

import asyncio
import operator
from collections import deque
from collections.abc import Container, Hashable, Sequence
from functools import cached_property
from itertools import compress
from typing import Any, NamedTuple

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, COLLECTION, TABLE
from deskhand.backends.linux.atspi.peer import Responder
from deskhand.backends.linux.atspi.scheduler import Batch
from deskhand.backends.linux.dbus.connection import Call, ReplyTimeout
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError

# The app answers one part while we compare another.
_PART_CALLS, _PARTS_OUT = 200, 5
_COUNTS = ((ACCESSIBLE, "ChildCount"), (TABLE, "NRows"))
# Before a cell is looked up, columns are always counted along with rows.
_SIZES = (*_COUNTS, (TABLE, "NColumns"))


class _Exchange(NamedTuple):
    calls: list[Call]
    replies: list[Any]
    # What each call was asked for the sake of.
    subjects: list[object]


class _Part(NamedTuple):
    """Calls that are repeated as one."""

    whole: _Exchange
    # It must wait for the parts before it: some apps crash if asked for a child that they lack.
    needs_counts: bool

    async def repeat(self, app: Responder, deadline: Deadline) -> list[Any] | None:
        """The replies of now. If there are none, the walk finds out why."""
        try:
            return await app.gather(self.whole.calls, deadline)
        except (ReplyTimeout, DeskhandError):
            return None


class Change(NamedTuple):
    call: Call
    before: Any
    now: Any


class Transcript:
    def __init__(self, peer: Responder) -> None:
        self._peer = peer
        self._exchanges: list[_Exchange] = []
        # These three are what a repeat has found, if it found a difference.
        self._answers: dict[Hashable, Any] = {}
        self.changes: list[Change] = []
        # The subjects for which some call has another answer, or has none.
        self.in_doubt: set[object] = set()

    async def gather(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        subjects: list[object] = calls.subjects if isinstance(calls, Batch) else [None] * len(calls)
        self._exchanges.append(exchange := _Exchange(list(calls), [], subjects))
        known = [self._answers.get(_key(call)) for call in calls] if self._answers else []
        unknown = [c for c, r in zip(calls, known, strict=True) if r is None] if known else calls
        replies = await self._peer.gather(unknown, deadline) if unknown else []
        if known:
            asked = iter(replies)
            replies = [next(asked) if each is None else each for each in known]
        exchange.replies.extend(replies)
        return exchange.replies

    async def repeats(self, earlier: "Transcript", deadline: Deadline) -> bool:
        """Whether the app answers just as it did. If not, a walk is given what it answered."""
        waiting, answered = deque(earlier._parts), []
        out: deque[tuple[_Part, asyncio.Task[list[Any] | None]]] = deque()
        recounted: set[str] = set()
        try:
            while waiting or out:
                while waiting and len(out) < _PARTS_OUT and not (out and waiting[0].needs_counts):
                    part = waiting.popleft()
                    if recounted and not recounted.isdisjoint(_indexed(part.whole.calls)):
                        waiting.clear()
                    else:
                        out.append((part, asyncio.create_task(part.repeat(self._peer, deadline))))
                if not out:
                    break
                part, asking = out.popleft()
                if (replies := await asking) is None:
                    break
                changes = self._compare(part.whole, replies)
                # The earlier ones, so that few are left to be freed while the caller waits.
                answered.append(replies if changes else part.whole.replies)
                recounted.update(each.call.path for each in changes if each.call.body in _SIZES)
                if len(changes) > _PART_CALLS / 2:
                    # So much has gone that the rest would be asked in vain.
                    waiting.clear()
        finally:
            for _, asking in out:
                asking.cancel()
        if not self.changes and len(answered) == len(earlier._parts):
            return True
        for part, replies in zip(earlier._parts, answered, strict=False):
            self._answers.update(zip(map(_key, part.whole.calls), replies, strict=True))
        for part in earlier._parts[len(answered) :]:
            self.in_doubt.update(part.whole.subjects)
        return False

    def has_repeated(self, call: Call) -> bool:
        return _key(call) in self._answers

    def carry_over(self, earlier: "Transcript", subjects: Container[object]) -> None:
        """The calls for these, which were not asked for again and must still be checked."""
        for part in earlier._parts:
            if any(kept := [each in subjects for each in part.whole.subjects]):
                self._exchanges.append(_Exchange._make([*compress(e, kept)] for e in part.whole))

    def _compare(self, earlier: _Exchange, replies: list[Any]) -> list[Change]:
        if replies == earlier.replies:
            return []
        differ = list(map(operator.ne, earlier.replies, replies))
        changes = list(compress(map(Change, earlier.calls, earlier.replies, replies), differ))
        self.changes += changes
        self.in_doubt.update(compress(earlier.subjects, differ))
        return changes

    @cached_property
    def _parts(self) -> list[_Part]:
        runs = [_Exchange([], [], [])]
        unchecked: set[str] = set()
        for exchange in self._exchanges:
            if not unchecked.isdisjoint(_indexed(exchange.calls)):
                runs.append(_Exchange([], [], []))
                unchecked.clear()
            runs[-1].calls.extend(exchange.calls)
            runs[-1].replies.extend(exchange.replies)
            runs[-1].subjects.extend(exchange.subjects)
            unchecked.update([call.path for call in exchange.calls if call.body in _COUNTS])
        return [
            _Part(_Exchange._make(each[at : at + _PART_CALLS] for each in run), needs_counts=not at)
            for run in runs
            for at in range(0, len(run.calls), _PART_CALLS)
        ]


def _indexed(calls: list[Call]) -> list[str]:
    """The objects that are asked for a child by its position."""
    return [c.path for c in calls if c.interface == TABLE or c.member == "GetChildAtIndex"]


def _key(call: Call) -> Hashable:
    # A search's rule has lists in it.
    return repr(call) if call.interface == COLLECTION else call
