"""The highlight marker: a short-lived drawing of shaped windows, which needs no compositor."""

import asyncio
import contextlib
import math
from collections.abc import Iterator, Sequence

import xcffib.shape as shape
import xcffib.xproto as xproto

from deskhand.backends.linux.x11.connection import XConnection
from deskhand.backends.linux.x11.server import XServer
from deskhand.backends.protocol import Ring
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.core.geometry import Point, Rect

# A grab can freeze the server for as long as a person holds a button.
_ERASE_MS = 600_000


class X11Marker:
    def __init__(self, server: XServer) -> None:
        self._server = server
        self._erasers: set[asyncio.Task[None]] = set()

    async def can_show(self, deadline: Deadline) -> bool:
        return await self._server.run(deadline, _has_input_shapes)

    async def show(
        self, centre: Point, rings: Sequence[Ring], seconds: float, deadline: Deadline
    ) -> None:
        windows: list[int] = []

        def draw(x: XConnection) -> None:
            if _has_input_shapes(x):
                windows.extend(_draw(x, centre, ring) for ring in rings)
                x.sync()

        try:
            await self._server.run(deadline, draw)
        finally:
            # A drawing that we stopped waiting for may still appear.
            eraser = asyncio.create_task(self._erase_after(seconds, windows))
            self._erasers.add(eraser)
            eraser.add_done_callback(self._erasers.discard)

    async def _erase_after(self, seconds: float, windows: list[int]) -> None:
        def erase(x: XConnection) -> None:
            for window in windows:
                x.core.DestroyWindow(window)
            x.sync()

        await asyncio.sleep(seconds)
        with contextlib.suppress(DeskhandError):
            await self._server.run(Deadline(_ERASE_MS), erase)


def _has_input_shapes(x: XConnection) -> bool:
    if not (extension := x.extension(shape.key)):
        return False
    version = extension.QueryVersion().reply()
    return (version.major_version, version.minor_version) >= (1, 1)


def _draw(x: XConnection, centre: Point, ring: Ring) -> int:
    window: int = x.connection.generate_id()
    channels = (value * 0x101 for value in ring.rgb.to_bytes(3))
    pixel = x.core.AllocColor(x.screen.default_colormap, *channels).reply().pixel
    side = 2 * ring.outer
    x.core.CreateWindow(
        *(0, window, x.root, centre.x - ring.outer, centre.y - ring.outer, side, side, 0),
        *(xproto.WindowClass.InputOutput, 0),
        # The window manager never sees such a window, so it gets no frame and no focus.
        xproto.CW.BackPixel | xproto.CW.OverrideRedirect,
        [pixel, True],
    )
    outline = [xproto.RECTANGLE.synthetic(*strip) for strip in _strips(ring)]
    for kind, region in ((shape.SK.Bounding, outline), (shape.SK.Input, [])):
        x.extension(shape.key).Rectangles(
            shape.SO.Set, kind, xproto.ClipOrdering.Unsorted, window, 0, 0, len(region), region
        )
    x.core.MapWindow(window)
    return window


def _strips(ring: Ring) -> Iterator[Rect]:
    """The ring's left and right part in each row of pixels."""
    for row in range(2 * ring.outer):
        height = row + 0.5 - ring.outer
        near, far = (
            round(math.sqrt(max(0.0, radius**2 - height**2))) for radius in (ring.inner, ring.outer)
        )
        yield Rect(ring.outer - far, row, far - near, 1)
        yield Rect(ring.outer + near, row, far - near, 1)
