"""Settling by pixels: a large window is watched until it is still, and then read only once."""

import asyncio
import contextlib
import math
import time
from collections.abc import Collection, Mapping

from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.core.windows import Window
from deskhand.engine.job import Job
from deskhand.engine.observe.pictures import Shot, shoot
from deskhand.engine.observe.surfaces import sibling_windows

_FRAME_SECONDS = 0.016


class PixelWatch:
    """Of all the windows of one app, from their pictures before an action."""

    def __init__(
        self, job: Job, window: Window, before: Mapping[str, Shot], deadline: Deadline
    ) -> None:
        self._job = job
        self._window = window
        self.deadline = deadline
        # The latest, by window id.
        self.shots = before
        self.has_changed = False
        self._changed_at = -math.inf
        self._following: asyncio.Task[bool] | None = None

    async def follow(self) -> None:
        """Until they have changed and then stopped. If it is cancelled, its last look goes on."""
        while True:
            await asyncio.sleep(_FRAME_SECONDS / (1 if self.has_changed else 2))
            self._following = asyncio.create_task(self._has_stopped())
            if await asyncio.shield(self._following):
                return

    async def comes_to_rest(self, patience: Deadline) -> bool:
        """Whether they have changed and then stopped. If so, the tree has had time to follow."""
        directory = self._job.backend.directory
        if self._following:
            await self._following
        while True:
            await self._pause_after_change(_FRAME_SECONDS * 1000)
            is_still = await self.is_same() and self.has_changed
            if is_still and not directory.is_working(self._window.process):
                await self._pause_after_change(await self._lag_ms())
                return True
            if patience.expired:
                return False
            if is_still or not self.has_changed:
                await asyncio.sleep(min(_FRAME_SECONDS, patience.remaining))

    async def stays(self, quiet_ms: int, windows: Collection[str]) -> bool:
        """Whether just these windows are open, and have looked the same for so long."""
        await self._pause_after_change(quiet_ms)
        return await self.is_same() and self.shots.keys() == set(windows)

    async def is_same(self) -> bool:
        """As at the last look. False where another app covers one of them."""
        windows = await sibling_windows(self._job, self._window, self.deadline)
        # Most of a picture's time is spent on its way here.
        old, taken = self.shots, time.monotonic()
        self.shots = new = {w.id: await shoot(self._job, w) for w in windows if w.kind != "menu"}
        if old.keys() == new.keys() and all(new[key].looks_like(old[key]) for key in new):
            return True
        self.has_changed, self._changed_at = True, taken
        return False

    async def _has_stopped(self) -> bool:
        with contextlib.suppress(DeskhandError):
            return await self.is_same() and self.has_changed
        return True

    async def _pause_after_change(self, milliseconds: float) -> None:
        await asyncio.sleep(self._changed_at + milliseconds / 1000 - time.monotonic())

    async def _lag_ms(self) -> int:
        # The action may have ended the app.
        with contextlib.suppress(DeskhandError):
            return (await self._job.backend.reader.quirks(self._window, self.deadline)).lag_ms
        return 0
