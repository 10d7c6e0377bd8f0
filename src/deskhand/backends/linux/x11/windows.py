"""The WindowSystem of X11."""

from collections.abc import Collection

from deskhand.backends.linux.window_system import Owner, ToplevelList
from deskhand.backends.linux.x11 import toplevels
from deskhand.backends.linux.x11.connection import XConnection
from deskhand.backends.linux.x11.server import XServer
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Rect


class X11Windows:
    has_screen_coordinates = True

    def __init__(self, server: XServer) -> None:
        self._server = server

    @property
    def lists_all(self) -> bool:
        return self._server.attached

    async def display(self, deadline: Deadline) -> str:
        await self._server.run(deadline, XConnection.sync)
        return self._server.env["DISPLAY"]

    async def manager(self, deadline: Deadline) -> str:
        if name := await self._server.run(deadline, toplevels.manager_name):
            return name
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"No window manager runs on {self._server.env['DISPLAY']}",
            "Run `sudo apt-get install openbox`, then `openbox &`.",
        )

    async def owners(self, deadline: Deadline) -> list[Owner]:
        return await self._server.run(deadline, toplevels.owners)

    async def focused_pid(self, deadline: Deadline) -> int:
        def ask(x: XConnection) -> int:
            handle = toplevels.active(x)
            return next((each.pid for each in toplevels.owners(x) if each.handle == handle), 0)

        return await self._server.run(deadline, ask)

    async def toplevels(self, pids: Collection[int], deadline: Deadline) -> ToplevelList:
        return ToplevelList(
            *await self._server.run(deadline, lambda x: toplevels.toplevels(x, pids))
        )

    async def content_area(self, handle: int, deadline: Deadline) -> Rect:
        return await self._server.run(deadline, lambda x: toplevels.content_area(x, handle))

    async def classes(self, handle: int, deadline: Deadline) -> tuple[str, ...]:
        def ask(x: XConnection) -> tuple[str, ...]:
            return *x.text(handle, "WM_CLASS").split("\0"), x.text(handle, "WM_WINDOW_ROLE")

        return await self._server.run(deadline, ask)

    async def popup_areas(self, pid: int, deadline: Deadline) -> list[Rect]:
        return await self._server.run(deadline, lambda x: toplevels.popup_areas(x, pid))
