"""Displays, screenshots and window control on X11."""

import contextlib
import os
from typing import TYPE_CHECKING, Any

import xcffib
import xcffib.randr
import xcffib.xproto as xproto
from xcffib.ffi import ffi

from deskhand.backends.linux.window_system import handle_of, require_pixels
from deskhand.backends.linux.x11 import toplevels
from deskhand.backends.linux.x11.connection import XConnection
from deskhand.backends.linux.x11.server import XServer
from deskhand.backends.protocol import Display, Picture
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Point, Rect
from deskhand.core.windows import Window, not_on_screen

if TYPE_CHECKING:
    from PIL.Image import Image

# Requests that claim to come from a pager are obeyed as a person's would be.
_FROM_PAGER = 2
_ICONIC = 3
# x, y, width and height are all given, and by a pager.
_WHOLE_GEOMETRY = 0xF << 8 | _FROM_PAGER << 12
# In WM_NORMAL_HINTS.
_HAS_GRAVITY, _GRAVITY_FIELD = 1 << 9, 17
_REPLY_HEADER = 32
_CAPTURE_MS = 5000


class _Decoder:
    """The same pixels give the very same image, so a window at rest is cheap to watch."""

    def __init__(self) -> None:
        self._last: tuple[Any, Image] | None = None

    def image(self, size: tuple[int, int], reply: Any) -> "Image":
        from PIL import Image

        pixels = _pixels(reply)
        if not self._last or self._last[1].size != size or _pixels(self._last[0]) != pixels:
            self._last = reply, Image.frombytes("RGB", size, pixels, "raw", "BGRX")
        return self._last[1]


def _pixels(reply: Any) -> Any:
    """Not a copy: it is good only while the reply lives."""
    start = ffi.cast("char *", reply.cdata) + _REPLY_HEADER
    return ffi.buffer(start, reply.known_max - _REPLY_HEADER)


class X11Screen:
    def __init__(self, server: XServer) -> None:
        self._server = server
        self._decoder = _Decoder()

    async def displays(self, deadline: Deadline) -> list[Display]:
        return await self._server.run(deadline, _displays)

    async def capture(
        self, subject: Window | Rect, deadline: Deadline, *, may_ask: bool = True
    ) -> Picture:
        deadline, decoder = deadline.at_least(_CAPTURE_MS), self._decoder
        if isinstance(subject, Rect):
            return await self._server.run(deadline, lambda x: _grab(x, x.root, subject, decoder))
        require_pixels(subject)
        handle = handle_of(subject)
        return await self._server.run(deadline, lambda x: _grab_window(x, subject, handle, decoder))

    async def covering(self, window: Window, deadline: Deadline) -> set[int]:
        handle = handle_of(window)
        covers = await self._server.run(deadline, lambda x: toplevels.covers(x, handle))
        return {cover.pid for cover in covers}

    async def close(self, window: Window, deadline: Deadline) -> None:
        handle = handle_of(window)
        await self._server.run(
            deadline, lambda x: x.ask_manager(handle, "_NET_CLOSE_WINDOW", 0, _FROM_PAGER)
        )

    async def arrange(self, window: Window, change: str, deadline: Deadline) -> None:
        handle = handle_of(window)

        def ask(x: XConnection) -> None:
            if change == "minimize":
                x.ask_manager(handle, "WM_CHANGE_STATE", _ICONIC)
            elif change == "focus" or window.minimized:
                # Asked only to activate it, some managers ignore that, and some move the window.
                if (workspace := toplevels.other_workspace(x, handle)) is not None:
                    x.ask_manager(x.root, "_NET_CURRENT_DESKTOP", workspace)
                x.ask_manager(handle, "_NET_ACTIVE_WINDOW", _FROM_PAGER)
            if change == "maximize" or (change == "restore" and not window.minimized):
                _set_maximized(x, handle, change == "maximize")

        await self._server.run(deadline, ask)

    async def place(self, window: Window, bounds: Rect, deadline: Deadline) -> None:
        handle = handle_of(window)

        def ask(x: XConnection) -> None:
            # The request is for the client area: without the frame, with the shadow.
            outer, client = toplevels.outer_bounds(x, handle), toplevels.client_area(x, handle)
            area = Rect(*(w + c - o for w, c, o in zip(bounds, client, outer, strict=True)))
            gravity = _gravity_for(x, handle)
            if gravity == xproto.Gravity.NorthWest:
                area = area._replace(x=min(area.x, bounds.x), y=min(area.y, bounds.y))
            x.ask_manager(handle, "_NET_MOVERESIZE_WINDOW", gravity | _WHOLE_GEOMETRY, *area)

        await self._server.run(deadline, ask)


def _gravity_for(x: XConnection, handle: int) -> int:
    """The window's own if possible: Openbox misplaces it later after a request with another."""
    hints = x.numbers(handle, "WM_NORMAL_HINTS")
    has_own = len(hints) > _GRAVITY_FIELD and hints[0] & _HAS_GRAVITY
    is_north_west = not has_own or hints[_GRAVITY_FIELD] == xproto.Gravity.NorthWest
    return int(xproto.Gravity.NorthWest if is_north_west else xproto.Gravity.Static)


def _set_maximized(x: XConnection, handle: int, wanted: bool) -> None:
    axes = (x.atom(f"_NET_WM_STATE_MAXIMIZED_{axis}") for axis in ("VERT", "HORZ"))
    x.ask_manager(handle, "_NET_WM_STATE", int(wanted), *axes, _FROM_PAGER)


def whole_screen(x: XConnection) -> Rect:
    return toplevels.client_area(x, x.root)


def _displays(x: XConnection) -> list[Display]:
    found = []
    if randr := x.extension(xcffib.randr.key):
        with contextlib.suppress(xcffib.Error):
            for monitor in randr.GetMonitors(x.root, True).reply().monitors:
                name = x.core.GetAtomName(monitor.name).reply().name.to_string()
                bounds = Rect(monitor.x, monitor.y, monitor.width, monitor.height)
                found.append(Display(name, bounds, bool(monitor.primary)))
    found.sort(key=lambda display: not display.primary)
    first = found[0] if found else Display("screen", whole_screen(x), True)
    free = _work_area(x)
    return [
        each._replace(work_area=free and free.overlap(each.bounds))
        for each in (first._replace(primary=True), *found[1:])
    ]


def _work_area(x: XConnection) -> Rect | None:
    """The window manager lists one for each workspace, across all displays."""
    workspace = next(iter(x.numbers(x.root, "_NET_CURRENT_DESKTOP")), 0)
    sides = x.numbers(x.root, "_NET_WORKAREA")[4 * workspace :][:4]
    return Rect(*sides) if len(sides) == 4 else None


def _grab_window(x: XConnection, window: Window, handle: int, decoder: _Decoder) -> Picture:
    if not toplevels.is_viewable(x, handle):
        raise not_on_screen(window)
    (bounds, content), covers = toplevels.areas(x, handle), toplevels.covers(x, handle)
    # Its own menus are part of what it shows, and the engine itself draws the cursor overlay.
    own = (window.process.pid, os.getpid())
    selection = x.atom(f"_NET_WM_CM_S{x.connection.pref_screen}")
    # A compositor keeps each window's own pixels, covered or not.
    is_kept = x.core.GetSelectionOwner(selection).reply().owner
    if is_kept:
        covers = {cover: False for cover in covers if cover.pid == window.process.pid}
    picture = _padded(_grab(x, handle if is_kept else x.root, bounds, decoder), bounds)
    pointer = x.core.QueryPointer(x.root).reply()
    return picture._replace(
        occluded=any(is_managed or each.pid not in own for each, is_managed in covers.items()),
        covers=list(covers),
        pointer=Point(pointer.root_x, pointer.root_y),
        content=content,
    )


def _padded(picture: Picture, bounds: Rect) -> Picture:
    """Black where the window is off the screen, so that (0, 0) is always its own corner."""
    if picture.bounds == bounds:
        return picture
    left, top = bounds.x - picture.bounds.x, bounds.y - picture.bounds.y
    return Picture(
        picture.image.crop((left, top, left + bounds.width, top + bounds.height)), bounds
    )


def _grab(x: XConnection, drawable: int, wanted: Rect, decoder: _Decoder) -> Picture:
    extent = toplevels.client_area(x, drawable)
    area = wanted.overlap(extent)
    area = area and area.overlap(whole_screen(x))
    if area is None:
        raise DeskhandError(Code.ACTION_FAILED, "It is off the screen", "Move it into view first.")
    cookie = x.core.GetImage(
        xproto.ImageFormat.ZPixmap,
        drawable,
        *(area.x - extent.x, area.y - extent.y, area.width, area.height),
        0xFFFFFFFF,
    )
    # The generated reply would turn every byte into a Python number.
    size = 4 * area.width * area.height
    reply = x.connection.wait_for_reply(cookie.sequence)
    if x.screen.root_depth not in (24, 32) or reply.known_max < _REPLY_HEADER + size:
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"Pictures need a 24-bit display, and this one has {x.screen.root_depth} bits",
            "Start the X server with depth 24.",
        )
    return Picture(decoder.image((area.width, area.height), reply), area)
