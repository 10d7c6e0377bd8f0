"""The X11 clipboard client: reads as section 2 of the ICCCM lays down, and starts owners."""

import asyncio
import contextlib
import struct
from collections.abc import Mapping, Sequence
from typing import Any

import xcffib.xproto as xproto

from deskhand.backends.linux.clipboard import formats
from deskhand.backends.linux.clipboard.formats import MAX_BYTES
from deskhand.backends.linux.clipboard.handover import hand_over
from deskhand.backends.linux.clipboard.window import SelectionWindow, clipboard_owner
from deskhand.backends.linux.x11.connection import XConnection
from deskhand.backends.linux.x11.server import XServer
from deskhand.backends.protocol import Clip, ClipKind, Reply, Route, Secret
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
        return await self._read("CLIPBOARD", kinds, deadline)

    async def primary(self, deadline: Deadline) -> str | None:
        with contextlib.suppress(Secret):
            if clip := await self._read("PRIMARY", ("text",), deadline):
                return clip.content.decode(errors="replace")
        return None

    async def _read(self, name: str, kinds: Sequence[ClipKind], deadline: Deadline) -> Clip | None:
        # On a connection and thread of its own, where a hung owner holds up nothing else.
        with contextlib.closing(XServer(self._env, asyncio.Event())) as aside:
            patience = Deadline(deadline.remaining * 1000 + _GRACE_MS)
            return await aside.run(
                patience, lambda x: SelectionReader(x, deadline, name).first_of(kinds)
            )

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


class SelectionReader:
    def __init__(self, x: XConnection, deadline: Deadline, name: str = "CLIPBOARD") -> None:
        self._x = x
        self._name = name
        self._deadline = deadline
        self._window = SelectionWindow(x)
        self._slot = x.atom("DESKHAND_PASTE")

    def first_of(self, kinds: Sequence[ClipKind]) -> Clip | None:
        offered = self._targets_unless_secret()
        for kind in kinds:
            for target in formats.TARGETS[kind]:
                data = self._convert(target) if self._x.atom(target) in offered else None
                if data is not None and (clip := formats.understand(kind, target, data)):
                    # A password may have been copied since the first look.
                    self._targets_unless_secret()
                    return clip
        return None

    def _targets_unless_secret(self) -> tuple[int, ...]:
        data = self._convert("TARGETS") or b""
        offered = struct.unpack_from(f"={len(data) // 4}I", data)
        hinted = self._x.atom(formats.SECRET_HINT) in offered
        if hinted and self._convert(formats.SECRET_HINT) != b"public":
            raise Secret
        return offered

    def _convert(self, target: str) -> bytes | None:
        """None if the owner refuses, or there is none."""
        x = self._x
        x.core.ConvertSelection(
            self._window.id,
            x.atom(self._name),
            x.atom(target),
            self._slot,
            xproto.Time.CurrentTime,
        )
        if not self._await(xproto.SelectionNotifyEvent).property:
            return None
        kind, data = self._take(MAX_BYTES)
        return self._in_pieces() if kind == x.atom("INCR") else data

    def _in_pieces(self) -> bytes:
        """Each deletion of the property asks for the next piece. An empty one is the last."""
        whole = bytearray()
        while True:
            if self._await(xproto.PropertyNotifyEvent).state != xproto.Property.NewValue:
                continue
            kind, piece = self._take(MAX_BYTES - len(whole))
            if kind and not piece:
                return bytes(whole)
            whole += piece

    def _take(self, room: int) -> tuple[int, bytes]:
        kind, data = self._window.take(self._slot, room)
        if len(data) > room:
            raise formats.too_large()
        return kind, data

    def _await(self, wanted: type) -> Any:
        while event := self._window.next_event(self._deadline):
            if isinstance(event, wanted):
                return event
        raise formats.silent_owner()
