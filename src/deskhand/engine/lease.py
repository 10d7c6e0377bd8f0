"""The lease: the lock that lets one command at a time change a desktop."""

import asyncio
import contextlib
import time
from collections.abc import AsyncIterator
from typing import NamedTuple

from deskhand.core.deadline import Deadline
from deskhand.host.locks import RETRY_SECONDS, FileLock, busy


class LeaseHold(NamedTuple):
    # How often the lease was found taken.
    contention: int
    clock: Deadline


class Lease:
    def __init__(self, path: str) -> None:
        # The first orders this engine's commands. The second keeps out inline and older engines.
        self._queue = asyncio.Lock()
        self._file = FileLock(path)
        self.last_released = 0.0

    @property
    def is_held(self) -> bool:
        return self._queue.locked()

    @contextlib.asynccontextmanager
    async def held(self, deadline: Deadline) -> AsyncIterator[LeaseHold]:
        contention = int(self._queue.locked())
        try:
            async with asyncio.timeout(deadline.remaining):
                await self._queue.acquire()
        except TimeoutError:
            raise busy("this desktop") from None
        try:
            while not self._file.try_acquire():
                if deadline.expired:
                    raise busy("this desktop")
                contention += 1
                await asyncio.sleep(RETRY_SECONDS)
                self.last_released = time.monotonic()
            yield LeaseHold(contention, Deadline(0))
        finally:
            self._file.release()
            self.last_released = time.monotonic()
            self._queue.release()
