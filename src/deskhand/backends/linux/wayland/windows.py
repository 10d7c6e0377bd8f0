"""Windows on Wayland. sway tells all about them; elsewhere only Xwayland's can be seen."""

from collections.abc import Collection

from deskhand.backends.linux.wayland.compositor import Compositor, peer_of
from deskhand.backends.linux.wayland.sway import Sway
from deskhand.backends.linux.window_system import Owner, ToplevelList, WindowSystem, handle_of
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.geometry import Point, Rect
from deskhand.core.windows import Window


class WaylandWindows:
    has_screen_coordinates = False

    def __init__(self, compositor: Compositor, xwayland: WindowSystem) -> None:
        self._compositor = compositor
        self._xwayland = xwayland
        self._sway: Sway | None = None

    @property
    def lists_all(self) -> bool:
        return self._sway is not None

    async def sway(self, deadline: Deadline) -> Sway | None:
        wire = await self._compositor.wire(deadline)
        self._sway = self._sway or Sway.find(self._compositor.env, peer_of(wire.link))
        return self._sway

    async def display(self, deadline: Deadline) -> str:
        await (await self._compositor.wire(deadline)).sync(deadline)
        return self._compositor.env["WAYLAND_DISPLAY"]

    async def manager(self, deadline: Deadline) -> str:
        if await self.sway(deadline):
            return "sway"
        return f"{self._compositor.name}, which withholds window positions and window control"

    async def owners(self, deadline: Deadline) -> list[Owner]:
        if not (sway := await self.sway(deadline)):
            return await self._xwayland.owners(deadline)
        views = await sway.views(deadline)
        return [Owner(each.toplevel.handle, each.toplevel.pid, each.classes) for each in views]

    async def focused_pid(self, deadline: Deadline) -> int:
        if not (sway := await self.sway(deadline)):
            return await self._xwayland.focused_pid(deadline)
        views = await sway.views(deadline)
        return next((each.toplevel.pid for each in views if each.toplevel.focused), 0)

    async def toplevels(self, pids: Collection[int], deadline: Deadline) -> ToplevelList:
        if sway := await self.sway(deadline):
            found = [each.toplevel for each in await sway.views(deadline)]
            own = [each for each in found if each.pid in pids]
            return ToplevelList(own, managed=bool(found), wayland=True)
        try:
            own = (await self._xwayland.toplevels(pids, deadline)).toplevels
        except DeskhandError as error:
            if error.code is not Code.PLATFORM_NOT_SUPPORTED:
                raise
            own = []
        return ToplevelList(own, managed=False, wayland=True, withheld=True)

    async def content_area(self, handle: int, deadline: Deadline) -> Rect:
        if sway := await self.sway(deadline):
            return (await sway.view(handle, deadline)).content
        return await self._xwayland.content_area(handle, deadline)

    async def classes(self, handle: int, deadline: Deadline) -> tuple[str, ...]:
        return () if await self.sway(deadline) else await self._xwayland.classes(handle, deadline)

    async def popup_areas(self, pid: int, deadline: Deadline) -> list[Rect]:
        """No compositor tells."""
        return []

    async def is_on_top(self, window: Window, point: Point, deadline: Deadline) -> bool:
        if not (sway := await self.sway(deadline)):
            raise self.unplaced()
        handle = handle_of(window)
        views = [each for each in await sway.views(deadline) if each.visible]
        there = [each.toplevel for each in views if each.toplevel.bounds.contains(point)]
        return bool(there) and there[-1].handle == handle

    def unplaced(self) -> DeskhandError:
        return self._compositor.withholds(
            "window positions",
            "Use element actions or keys. Or take a `screenshot` of the whole display, and give "
            "the mouse commands its coordinates, without --app.",
            kind=Kind.NATIVE_WINDOW_UNPROVEN,
        )
