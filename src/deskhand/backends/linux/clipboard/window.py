"""The hidden X window whose properties and events carry a selection between programs."""

import contextlib
import io
import select
import struct
from typing import Any

import xcffib
import xcffib.xproto as xproto
from xcffib.ffi import ffi

from deskhand.backends.linux.x11.connection import XConnection
from deskhand.core.deadline import Deadline

_CHANGE_PROPERTY = 18
_REPLY_HEADER = 32


class SelectionWindow:
    def __init__(self, x: XConnection) -> None:
        self._x = x
        self.id: int = x.connection.generate_id()
        x.core.CreateWindow(
            *(0, self.id, x.root, 0, 0, 1, 1, 0, xproto.WindowClass.InputOnly, 0),
            xproto.CW.EventMask,
            [xproto.EventMask.PropertyChange],
        )

    def next_event(self, deadline: Deadline | None) -> Any:
        """None once the deadline has passed."""
        connection = self._x.connection
        while not (deadline and deadline.expired):
            connection.flush()
            # Errors arrive as events. They mean that the other program's window has gone.
            with contextlib.suppress(xcffib.Error):
                if event := connection.poll_for_event():
                    return event
                seconds = deadline.remaining if deadline else None
                select.select([connection.get_file_descriptor()], [], [], seconds)
        return None

    # xcffib's own property calls make a Python object of every byte, so these two go around them.

    def put(self, window: int, name: int, kind: int, data: bytes, bits: int = 8) -> None:
        head = struct.pack("=4xIIIB3xI", window, name, kind, bits, len(data) * 8 // bits)
        self._x.core.send_request(_CHANGE_PROPERTY, io.BytesIO(head + data))

    def take(self, name: int, limit: int) -> tuple[int, bytes]:
        """Read and delete a property of this window: its type, and just over `limit` at most."""
        cookie = self._x.core.GetProperty(True, self.id, name, 0, 0, limit // 4 + 1)
        reply = self._x.connection.wait_for_reply(cookie.sequence)
        whole = ffi.buffer(reply.cdata, reply.known_max)
        bits, kind, count = struct.unpack_from("=xB6xI4xI", whole)
        return kind, whole[_REPLY_HEADER : _REPLY_HEADER + count * bits // 8]


def clipboard_owner(x: XConnection) -> int:
    return int(x.core.GetSelectionOwner(x.atom("CLIPBOARD")).reply().owner)
