"""A virtual clock: an event loop that jumps to its next timer whenever it is idle."""

import asyncio
import selectors
import time
from concurrent.futures import ThreadPoolExecutor, wait

# Not zero, which the engine takes for "long ago".
_START = 1000.0


class Clock:
    def __init__(self):
        # Seconds since the test began.
        self.now = 0.0
        self.loop = asyncio.SelectorEventLoop(_JumpingSelector(self))
        self.loop.set_exception_handler(lambda _, context: self._faults.append(context))
        self._faults = []

    def install(self, monkeypatch):
        submit = ThreadPoolExecutor.submit

        def submit_and_wait(pool, *args, **kwargs):
            # The journal is written on a thread. While the loop waits here it can neither jump
            # ahead of that thread nor race it.
            future = submit(pool, *args, **kwargs)
            wait([future])
            return future

        monkeypatch.setattr(ThreadPoolExecutor, "submit", submit_and_wait)
        monkeypatch.setattr(time, "monotonic", lambda: _START + self.now)
        monkeypatch.setattr(time, "sleep", self.advance)

    def after(self, seconds, callback):
        self.loop.call_later(seconds, callback)

    def advance(self, seconds):
        """Let that much time pass. Inside the loop this blocks it, as `time.sleep` would."""
        if self.loop.is_running():
            self.now += seconds
        else:
            self.run(asyncio.sleep(seconds))

    def run(self, awaitable):
        result = self.loop.run_until_complete(awaitable)
        # The loop would only log a fault in a scheduled change, and the test would go on without.
        assert not self._faults, self._faults
        return result

    def close(self):
        if tasks := asyncio.all_tasks(self.loop):
            for task in tasks:
                task.cancel()
            self.run(asyncio.wait(tasks))
        self.run(self.loop.shutdown_asyncgens())
        self.loop.close()


class _JumpingSelector(selectors.SelectSelector):
    def __init__(self, clock):
        super().__init__()
        self._clock = clock

    def select(self, timeout=None):
        assert timeout is not None, "Deadlock: every task waits, and no timer is set"
        self._clock.now += timeout
        return super().select(0)
