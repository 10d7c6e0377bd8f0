"""Reading the clipboard, and handing new content to an owner."""

import asyncio
import contextlib
from collections.abc import Mapping, Sequence

import xcffib.xproto as xproto

from deskhand.backends.linux.clipboard.handover import hand_over
from deskhand.backends.linux.clipboard.pasting import SelectionReader
from deskhand.backends.linux.clipboard.window import clipboard_owner
from deskhand.backends.linux.x11.connection import XConnection
from deskhand.backends.linux.x11.server import XServer
from deskhand.backends.protocol import Reply, Route
from deskhand.backends.services import Clip, ClipKind
from deskhand.core.deadline import Deadline

# So that a silent owner is blamed before the X server is.
_GRACE_MS = 500


class X11Clipboard:
    def __init__(self, env: Mapping[str, str], server: XServer) -> None:
        self._env = env
        self._server = server

    async def read(self, kinds: Sequence[ClipKind], deadline: Deadline) -> Clip | None:
        if await self.is_empty(deadline):
            return None
        # On a connection and thread of its own, where a hung owner holds up nothing else.
        with contextlib.closing(XServer(self._env, asyncio.Event())) as aside:
            patience = Deadline(deadline.remaining * 1000 + _GRACE_MS)
            return await aside.run(patience, lambda x: SelectionReader(x, deadline).first_of(kinds))

    async def is_empty(self, deadline: Deadline) -> bool:
        return not await self._server.run(deadline, clipboard_owner)

    async def write(self, clip: Clip, deadline: Deadline) -> Route:
        await self._require_display(deadline)
        owner = f"{__package__}.owner"
        return Route("clipboard_write", lambda: hand_over(owner, clip, self._env, deadline))

    async def clear(self, deadline: Deadline) -> Route:
        await self._require_display(deadline)
        return Route("clipboard_clear", lambda: self._server.run(deadline, _disown))

    async def _require_display(self, deadline: Deadline) -> None:
        await self._server.run(deadline, XConnection.sync)


def _disown(x: XConnection) -> Reply:
    x.core.SetSelectionOwner(0, x.atom("CLIPBOARD"), xproto.Time.CurrentTime)
    x.sync()
    return Reply.ACCEPTED
