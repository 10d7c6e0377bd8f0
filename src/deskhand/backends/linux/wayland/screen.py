"""Displays, pictures and window control on Wayland."""

import asyncio

from deskhand.backends.linux.wayland.compositor import Compositor
from deskhand.backends.linux.wayland.pictures import Camera
from deskhand.backends.linux.wayland.windows import WaylandWindows
from deskhand.backends.linux.windowing import handle_of, require_pixels
from deskhand.backends.protocol import Display, Picture, Screen
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Rect
from deskhand.core.windows import Window

# sway reports a change at once, and shows it when the app has redrawn or this long has passed.
_REDRAW_SECONDS = 0.2


class WaylandScreen:
    def __init__(
        self, compositor: Compositor, windows: WaylandWindows, camera: Camera, xwayland: Screen
    ) -> None:
        self._compositor = compositor
        self._windows = windows
        self._xwayland = xwayland
        self._camera = camera

    async def displays(self, deadline: Deadline) -> list[Display]:
        return await self._compositor.displays(deadline)

    async def capture(self, subject: Window | Rect, deadline: Deadline) -> Picture:
        if isinstance(subject, Rect):
            return await self._camera.take(subject, deadline)
        if not (sway := await self._windows.sway(deadline)):
            if subject.handle is None:
                raise self._windows.unplaced()
            return await self._xwayland.capture(subject, deadline)
        require_pixels(subject)
        own, views = await sway.view(handle_of(subject), deadline), await sway.views(deadline)
        if not own.visible:
            raise DeskhandError(
                Code.ACTION_FAILED,
                f"The window {subject.title!r} is on another workspace or behind a tab or a "
                "full-screen window, so it has no pixels",
                "Bring it forward with `focus-window`.",
            )
        order = [each.toplevel.handle for each in views]
        above = views[order.index(subject.handle) + 1 :] if subject.handle in order else []
        bounds = own.toplevel.bounds
        covered = any(each.visible and each.toplevel.bounds.overlap(bounds) for each in above)
        return (await self._camera.take(bounds, deadline))._replace(occluded=covered)

    async def covering(self, window: Window, deadline: Deadline) -> set[int]:
        raise self._compositor.withholds(
            "the places of notifications and popups",
            "A picture could show an app that is off limits. Read the window with `snapshot`.",
        )

    async def close(self, window: Window, deadline: Deadline) -> None:
        if sway := await self._windows.sway(deadline):
            await sway.close(handle_of(window), deadline)
        else:
            await self._outside_sway(window).close(window, deadline)

    async def arrange(self, window: Window, change: str, deadline: Deadline) -> None:
        if sway := await self._windows.sway(deadline):
            await sway.arrange(handle_of(window), change, deadline)
            await asyncio.sleep(0 if change == "focus" else _REDRAW_SECONDS)
        else:
            await self._outside_sway(window).arrange(window, change, deadline)

    async def place(self, window: Window, bounds: Rect, deadline: Deadline) -> None:
        if sway := await self._windows.sway(deadline):
            await sway.place(handle_of(window), bounds, deadline)
            await asyncio.sleep(_REDRAW_SECONDS)
        else:
            await self._outside_sway(window).place(window, bounds, deadline)

    def _outside_sway(self, window: Window) -> Screen:
        if window.handle is None:
            raise self._compositor.withholds(
                "window control",
                "No program may focus, move, resize, minimize or close another's window. Use its "
                "own buttons and menus, or ask the person. Element actions need no focus.",
                kind="native_window_unproven",
            )
        return self._xwayland
