"""Clipboard handover: starts an owner process, and passes it the content over a socket."""

import asyncio
import os
import socket
import sys
from collections.abc import Callable, Mapping

import msgspec

from deskhand.backends.linux.clipboard import formats
from deskhand.backends.protocol import Clip, Reply
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.host.processes import spawn

_OWNED = b"owned"
# The owner outlives its caller, and has no business with the caller's secrets.
_OWNER_VARIABLES = (
    *("DISPLAY", "XAUTHORITY", "WAYLAND_DISPLAY", "XDG_RUNTIME_DIR"),
    *("HOME", "DESKHAND_", "PYTHON", "LD_"),
)


async def hand_over(module: str, clip: Clip, env: Mapping[str, str], deadline: Deadline) -> Reply:
    env = {key: value for key, value in env.items() if key.startswith(_OWNER_VARIABLES)}
    ours, theirs = socket.socketpair()
    with ours:
        with theirs:
            command = [sys.executable, "-P", "-m", module, str(theirs.fileno())]
            child = spawn(command, env, cwd=os.sep, keep=[theirs.fileno()])
        try:
            async with asyncio.timeout(deadline.remaining):
                owned = await _send(ours, msgspec.msgpack.encode(formats.offers(clip)))
        except TimeoutError:
            # Left alone, it might take the clipboard from whoever copies next.
            child.kill()
            raise DeskhandError(
                Code.TIMEOUT,
                "The process that keeps the clipboard did not start in time",
                "Raise --timeout-ms.",
                kind=Kind.DEADLINE,
            ) from None
    return Reply.ACCEPTED if owned else Reply.REFUSED


def take_over() -> tuple[dict[str, bytes], Callable[[], None]]:
    """In the owner: its offers, and what to call once it owns the clipboard."""
    starter = socket.socket(fileno=int(sys.argv[1]))

    def confirm() -> None:
        with starter:
            starter.sendall(_OWNED)

    with starter.makefile("rb") as stream:
        return msgspec.msgpack.decode(stream.read(), type=dict[str, bytes]), confirm


async def _send(link: socket.socket, offers: bytes) -> bool:
    loop = asyncio.get_running_loop()
    link.setblocking(False)
    try:
        await loop.sock_sendall(link, offers)
        link.shutdown(socket.SHUT_WR)
        return await loop.sock_recv(link, len(_OWNED)) == _OWNED
    except ConnectionError:
        return False
