"""Screenshots on Wayland: through grim where the compositor lets it, else through the portal."""

import asyncio
import contextlib
import io
from typing import TYPE_CHECKING
from urllib.parse import unquote, urlsplit

from dbus_fast import Variant

from deskhand.backends.linux.dbus.session import SessionBus
from deskhand.backends.linux.wayland.compositor import Compositor, span
from deskhand.backends.linux.wayland.portal import ConsentRequest, Portal
from deskhand.backends.linux.wayland.wire import silent_compositor
from deskhand.backends.protocol import Picture
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Rect
from deskhand.host.folders import remove_file

if TYPE_CHECKING:
    from PIL.Image import Image

_CAPTURE_MS = 5000
_COPIERS = ("zwlr_screencopy_manager_v1", "ext_image_copy_capture_manager_v1")


class ScreenCapture:
    def __init__(self, compositor: Compositor, session: SessionBus) -> None:
        self._compositor = compositor
        self._session = session
        self._request: ConsentRequest[bytes] = ConsentRequest("Screenshot")

    async def take(self, wanted: Rect, deadline: Deadline, *, may_ask: bool) -> Picture:
        """One pixel for each that the pointer counts, and black where there is no display."""
        displays = await self._compositor.displays(deadline)
        if not any(wanted.overlap(each.bounds) for each in displays):
            raise DeskhandError(
                Code.ACTION_FAILED, "It is off the screen", "Move it into view first."
            )
        if await self._compositor.offers(deadline, *_COPIERS):
            shown, data = wanted, await self._grim(wanted, deadline.at_least(_CAPTURE_MS))
        elif not may_ask:
            raise self._compositor.withholds("pictures", "`screenshot` asks the person for one.")
        else:
            shown, data = span(displays), await self._request.answer(self._ask_portal, deadline)
        return Picture(await asyncio.to_thread(_cut, data, shown, wanted), wanted)

    def close(self) -> None:
        self._request.withdraw()

    async def _grim(self, area: Rect, deadline: Deadline) -> bytes:
        geometry = f"{area.x},{area.y} {area.width}x{area.height}"
        try:
            child = await asyncio.create_subprocess_exec(
                *("grim", "-t", "ppm", "-s", "1", "-g", geometry, "-"),
                env=self._compositor.env,
                stdin=asyncio.subprocess.DEVNULL,
                stdout=asyncio.subprocess.PIPE,
                stderr=asyncio.subprocess.PIPE,
            )
        except FileNotFoundError:
            raise DeskhandError(
                Code.PLATFORM_NOT_SUPPORTED,
                f"Pictures on {self._compositor.name} need grim",
                "Run: sudo apt-get install grim",
            ) from None
        try:
            async with asyncio.timeout(deadline.remaining):
                data, said = await child.communicate()
        except TimeoutError:
            raise silent_compositor() from None
        finally:
            if child.returncode is None:
                child.kill()
                await child.wait()
        if child.returncode:
            raise DeskhandError(
                Code.ACTION_FAILED,
                f"grim took no picture: {said.decode(errors='replace').strip()}",
                "The display may be turned off.",
            )
        return data

    async def _ask_portal(self) -> bytes:
        with contextlib.closing(await Portal.open(self._session)) as portal:
            silently = Variant("b", False)
            taken = await portal.request("Screenshot.Screenshot", "s", "", interactive=silently)
        # The portal saves it among the person's own pictures.
        return _take_away(unquote(urlsplit(taken["uri"]).path, errors="surrogateescape"))


def _take_away(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    finally:
        remove_file(path)


def _cut(data: bytes, shown: Rect, wanted: Rect) -> "Image":
    from PIL import Image

    whole = Image.open(io.BytesIO(data)).convert("RGB").resize((shown.width, shown.height))
    left, top = wanted.x - shown.x, wanted.y - shown.y
    return whole.crop((left, top, left + wanted.width, top + wanted.height))
