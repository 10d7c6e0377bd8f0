"""Unix socket listener: the engine's end. The branch for macOS has never run."""

import asyncio
import os
import signal
import socket
import struct
import sys
from collections.abc import Callable

assert sys.platform != "win32"

Accept = Callable[[asyncio.StreamReader, asyncio.StreamWriter], None]

# The level, name and size of the option that describes a peer. In both, the uid comes second.
if sys.platform == "darwin":
    # SOL_LOCAL, LOCAL_PEERCRED and struct xucred, from <sys/un.h> and <sys/ucred.h>.
    _CREDENTIALS = (0, 1, struct.calcsize("IIh16I"))
else:
    _CREDENTIALS = (socket.SOL_SOCKET, socket.SO_PEERCRED, struct.calcsize("iII"))


class Listener:
    def __init__(self, argument: str) -> None:
        """`argument` is what `sockets.start` added to the command."""
        self._socket = socket.socket(fileno=int(argument))
        self.path: str = self._socket.getsockname()

    async def open(self, accept: Accept, stop: Callable[[], None], limit: int) -> None:
        """`accept` gets this user's clients only, and `stop` is called on a request to end."""

        def admit(reader: asyncio.StreamReader, writer: asyncio.StreamWriter) -> None:
            if _peer_uid(writer) == os.geteuid():
                accept(reader, writer)
            else:
                writer.close()

        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stop)
        self._server = await asyncio.start_unix_server(
            admit, sock=self._socket, limit=limit, backlog=socket.SOMAXCONN
        )

    def close(self) -> None:
        self._server.close()


def _peer_uid(writer: asyncio.StreamWriter) -> int | None:
    try:
        credentials = writer.get_extra_info("socket").getsockopt(*_CREDENTIALS)
    except OSError:
        return None
    return int(struct.unpack_from("II", credentials)[1])
