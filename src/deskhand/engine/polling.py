"""Polling: looking again and again until something holds or settles, or a deadline passes."""

import asyncio
import time
from collections.abc import AsyncIterator, Awaitable, Callable
from typing import Any, TypeVar

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind

T = TypeVar("T")
_FIRST_PAUSE = 0.01
_LONGEST_PAUSE = 0.1
# Over two frames, since toolkits lay out only as they draw.
_REST_MS = 40

# Waiting may mend these; it cannot mend a bad argument or a missing bus.
_PASSING = frozenset(
    {
        Code.AMBIGUOUS_TARGET,
        Code.APP_NOT_FOUND,
        Code.APP_UNRESPONSIVE,
        Code.ACTION_NOT_SUPPORTED,
        Code.ELEMENT_NOT_FOUND,
        Code.STALE_REF,
        Code.TIMEOUT,
        Code.WINDOW_NOT_FOUND,
    }
)


class NotYet(Exception):
    """Raised by a look, with what it saw instead."""

    def __init__(self, observed: object = None, advice: str | None = None) -> None:
        super().__init__()
        self.observed = observed
        self.advice = advice


async def polling(deadline: Deadline) -> AsyncIterator[None]:
    """Yield at once, then at growing intervals, and a last time at the deadline.

    A slow look earns a pause as long as itself, so that waiting never takes over the app.
    """
    pause = _FIRST_PAUSE
    while True:
        began = time.monotonic()
        yield
        if deadline.expired:
            return
        await asyncio.sleep(min(max(pause, time.monotonic() - began), deadline.remaining))
        pause = min(pause * 1.5, _LONGEST_PAUSE)


async def settled(probe: Callable[[], Awaitable[T]], unlike: object, within_ms: int) -> T:
    """A value that has changed and come to rest; or the last one seen, when the time is up."""
    last, rest = unlike, Deadline(_REST_MS)
    async for _ in polling(Deadline(within_ms)):
        now = await probe()
        if now != last:
            last, rest = now, Deadline(_REST_MS)
        elif now != unlike and rest.expired:
            break
    return now


async def comes_true(probe: Callable[[], Awaitable[object]], within_ms: int) -> bool:
    async for _ in polling(Deadline(within_ms)):
        if await probe():
            return True
    return False


async def until(
    look: Callable[[], Awaitable[T]], deadline: Deadline, awaited: str, **details: Any
) -> T:
    """The first look's result that does not raise."""
    observed = failure = advice = None
    async for _ in polling(deadline):
        try:
            return await look()
        except NotYet as pending:
            observed, advice, failure = pending.observed, pending.advice, None
        except DeskhandError as error:
            if error.code not in _PASSING:
                raise
            failure = error
    raise DeskhandError(
        Code.TIMEOUT,
        f"Waited {deadline.budget_ms} ms for {awaited}" + (f": {failure}" if failure else ""),
        failure.suggestion if failure else advice or "Take a snapshot to see what is there.",
        kind=Kind.WAIT_TIMEOUT,
        timeout_ms=deadline.budget_ms,
        last_observed=observed,
        last_error=failure and {"code": failure.code.value, "message": failure.message},
        **details,
    )
