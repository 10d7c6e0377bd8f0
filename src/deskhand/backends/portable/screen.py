"""Displays, screenshots and window management."""

from deskhand.backends.portable.directory import key_of
from deskhand.backends.portable.messages import NativeWindow, Pixels
from deskhand.backends.portable.worker_pool import WorkerPool
from deskhand.backends.protocol import Cover, Display, Picture
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Rect
from deskhand.core.windows import Window, not_on_screen

# xa11y waits out the animations of macOS.
_PATIENCE_MS = 8000


class PortableScreen:
    def __init__(self, workers: WorkerPool) -> None:
        self._workers = workers

    async def displays(self, deadline: Deadline) -> list[Display]:
        found = await self._workers.call(list[Display], deadline.at_least(_PATIENCE_MS), "displays")
        return sorted(found, key=lambda display: not display.primary)

    async def capture(
        self, subject: Window | Rect, deadline: Deadline, *, may_ask: bool = True
    ) -> Picture:
        """One pixel for each unit of the bounds, so that a point in it is a point to click."""
        from PIL import Image

        area = subject if isinstance(subject, Rect) else subject.bounds
        shown = area and [area.overlap(each.bounds) for each in await self.displays(deadline)]
        if not (area and shown and any(shown)) or (
            isinstance(subject, Window) and subject.minimized
        ):
            raise DeskhandError(
                Code.ACTION_FAILED,
                "The window is minimized or off the screen, so it has no pixels",
                "Restore it, or move it into view.",
            )
        if isinstance(subject, Window) and await self._is_elsewhere(subject, deadline):
            raise not_on_screen(subject)
        image = Image.new("RGB", (area.width, area.height))
        for part in filter(None, shown):
            patience = deadline.at_least(_PATIENCE_MS)
            shot = await self._workers.call(Pixels, patience, "capture", part)
            pixels = Image.frombytes("RGBA", (shot.width, shot.height), shot.rgba).convert("RGB")
            image.paste(
                pixels.resize((part.width, part.height)), (part.x - area.x, part.y - area.y)
            )
        covers = await self._covers(subject, deadline) if isinstance(subject, Window) else []
        return Picture(image, area, bool(covers), covers)

    async def covering(self, window: Window, deadline: Deadline) -> set[int]:
        return {cover.pid for cover in await self._covers(window, deadline)}

    async def _natives(self, pid: int | None, deadline: Deadline) -> list[NativeWindow]:
        patience = deadline.at_least(_PATIENCE_MS)
        return await self._workers.call(list[NativeWindow], patience, "native_windows", pid)

    async def _is_elsewhere(self, window: Window, deadline: Deadline) -> bool:
        natives = await self._natives(window.process.pid, deadline)
        return any(each.handle == window.handle and not each.on_screen for each in natives)

    async def _covers(self, window: Window, deadline: Deadline) -> list[Cover]:
        natives = await self._natives(None, deadline)
        found = []
        for native in (each for each in natives if each.on_screen):
            if native.handle == window.handle:
                break
            if window.bounds is None or native.bounds.overlap(window.bounds):
                found.append(Cover(native.bounds, native.pid))
        return found

    async def close(self, window: Window, deadline: Deadline) -> None:
        await self._ask(window, deadline, "close")

    async def arrange(self, window: Window, change: str, deadline: Deadline) -> None:
        await self._ask(window, deadline, "activate" if change == "focus" else change)

    async def place(self, window: Window, bounds: Rect, deadline: Deadline) -> None:
        now = window.bounds
        if now is None or now[:2] != bounds[:2]:
            await self._ask(window, deadline, "move_to", bounds.x, bounds.y)
        if now is None or now[2:] != bounds[2:]:
            await self._ask(window, deadline, "resize_to", bounds.width, bounds.height)

    async def _ask(self, window: Window, deadline: Deadline, method: str, *numbers: int) -> None:
        request = (window.process.pid, key_of(window), method, numbers)
        await self._workers.call(object, deadline.at_least(_PATIENCE_MS), "act_on_window", *request)
