"""The clipboard on Wayland: through data control, or else through Xwayland, as on GNOME."""

from collections.abc import Sequence

from deskhand.backends.linux.clipboard import formats
from deskhand.backends.linux.clipboard.handover import hand_over
from deskhand.backends.linux.wayland.compositor import Compositor
from deskhand.backends.linux.wayland.data_control import MANAGERS, DataControl
from deskhand.backends.protocol import Clip, Clipboard, ClipKind, Reply, Route, Secret
from deskhand.core.deadline import Deadline


class WaylandClipboard:
    def __init__(self, compositor: Compositor, xwayland: Clipboard) -> None:
        self._compositor = compositor
        self._env = compositor.env
        self._xwayland = xwayland

    async def read(self, kinds: Sequence[ClipKind], deadline: Deadline) -> Clip | None:
        if not await self._has_control(deadline):
            return await self._xwayland.read(kinds, deadline)
        async with DataControl.open(self._env, deadline) as selection:
            offer = selection.offer
            offered, hint = selection.types(offer), formats.SECRET_HINT
            if hint in offered and await selection.receive(offer, hint, deadline) != b"public":
                raise Secret
            for kind in kinds:
                for target in (each for each in formats.TARGETS[kind] if each in offered):
                    data = await selection.receive(offer, target, deadline)
                    if selection.offer != offer:
                        # An offer that has been replaced gives nothing, which is not its content.
                        return await self.read(kinds, deadline)
                    if clip := formats.understand(kind, target, data):
                        return clip
        return None

    async def primary(self, deadline: Deadline) -> None:
        return None

    async def is_empty(self, deadline: Deadline) -> bool:
        if not await self._has_control(deadline):
            return await self._xwayland.is_empty(deadline)
        async with DataControl.open(self._env, deadline) as selection:
            return not selection.offer

    async def write(self, clip: Clip, deadline: Deadline) -> Route:
        if not await self._has_control(deadline):
            return await self._xwayland.write(clip, deadline)
        owner = f"{__package__}.clipboard_owner"
        return Route("clipboard_write", lambda: hand_over(owner, clip, self._env, deadline))

    async def clear(self, deadline: Deadline) -> Route:
        async def send() -> Reply:
            async with DataControl.open(self._env, deadline) as selection:
                selection.clear()
                await selection.wire.sync(deadline)
            return Reply.ACCEPTED

        if not await self._has_control(deadline):
            return await self._xwayland.clear(deadline)
        return Route("clipboard_clear", send)

    async def _has_control(self, deadline: Deadline) -> bool:
        if await self._compositor.offers(deadline, *MANAGERS):
            return True
        # The only other way is to open a window, which would take the person's focus.
        if not self._env.get("DISPLAY"):
            raise self._compositor.withholds(
                "the clipboard",
                "Xwayland can reach it: set DISPLAY and XAUTHORITY as the session has them.",
            )
        return False
