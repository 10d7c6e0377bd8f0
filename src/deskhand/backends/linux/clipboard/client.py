"""Reading the clipboard, and handing new content to a keeper."""

import asyncio
import contextlib
import os
import socket
import sys
from collections.abc import Mapping, Sequence

import msgspec
import xcffib.xproto as xproto

from deskhand.backends.linux.clipboard import formats, keeper
from deskhand.backends.linux.clipboard.pasting import Paste
from deskhand.backends.linux.clipboard.window import clipboard_owner
from deskhand.backends.linux.x11.link import Link
from deskhand.backends.linux.x11.server import XServer
from deskhand.backends.protocol import Reply, Route
from deskhand.backends.services import Clip, ClipKind
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.host.spawning import spawn

# The keeper outlives its caller, and has no business with the caller's secrets.
_KEEPER_VARIABLES = ("DISPLAY", "XAUTHORITY", "HOME", "DESKHAND_", "PYTHON", "LD_")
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
            return await aside.run(patience, lambda x: Paste(x, deadline).first_of(kinds))

    async def is_empty(self, deadline: Deadline) -> bool:
        return not await self._server.run(deadline, clipboard_owner)

    async def write(self, clip: Clip, deadline: Deadline) -> Route:
        await self._require_display(deadline)
        offers = msgspec.msgpack.encode(formats.offers(clip))
        return Route("clipboard_write", lambda: self._start_keeper(offers, deadline))

    async def clear(self, deadline: Deadline) -> Route:
        await self._require_display(deadline)
        return Route("clipboard_clear", lambda: self._server.run(deadline, _disown))

    async def _require_display(self, deadline: Deadline) -> None:
        await self._server.run(deadline, Link.sync)

    async def _start_keeper(self, offers: bytes, deadline: Deadline) -> Reply:
        env = {key: value for key, value in self._env.items() if key.startswith(_KEEPER_VARIABLES)}
        ours, theirs = socket.socketpair()
        with ours:
            with theirs:
                command = [sys.executable, "-P", "-m", keeper.__name__, str(theirs.fileno())]
                child = spawn(command, env, cwd=os.sep, keep=[theirs.fileno()])
            try:
                async with asyncio.timeout(deadline.remaining):
                    owned = await _hand_over(ours, offers)
            except TimeoutError:
                # Left alone, it might take the clipboard from whoever copies next.
                child.kill()
                raise DeskhandError(
                    Code.TIMEOUT,
                    "The process that keeps the clipboard did not start in time",
                    "Raise --timeout-ms.",
                    kind="deadline",
                ) from None
        return Reply.ACCEPTED if owned else Reply.REFUSED


async def _hand_over(link: socket.socket, offers: bytes) -> bool:
    loop = asyncio.get_running_loop()
    link.setblocking(False)
    try:
        await loop.sock_sendall(link, offers)
        link.shutdown(socket.SHUT_WR)
        return await loop.sock_recv(link, len(keeper.OWNED)) == keeper.OWNED
    except ConnectionError:
        return False


def _disown(x: Link) -> Reply:
    x.core.SetSelectionOwner(0, x.atom("CLIPBOARD"), xproto.Time.CurrentTime)
    x.sync()
    return Reply.ACCEPTED
