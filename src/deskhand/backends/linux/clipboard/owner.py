"""The X11 clipboard owner: a process that lasts until another takes over or the display ends."""

import contextlib
import os
import struct
from typing import Any, NamedTuple

import xcffib
import xcffib.xproto as xproto

from deskhand.backends.linux.clipboard.handover import take_over
from deskhand.backends.linux.clipboard.window import SelectionWindow, clipboard_owner
from deskhand.backends.linux.x11.connection import XConnection
from deskhand.core.deadline import Deadline

# Fits in one request on every X server. Anything larger goes in pieces (INCR).
_PIECE_BYTES = 200_000
_PARTING_MS = 2000
_SELECTION_NOTIFY = 31


class _Transfer(NamedTuple):
    target: int
    unsent: memoryview


class SelectionOwner:
    def __init__(self, x: XConnection, offers: dict[str, bytes]) -> None:
        self._x = x
        self._window = SelectionWindow(x)
        self._offers = {x.atom(target): data for target, data in offers.items()}
        # By the requestor's window and property.
        self._transfers: dict[tuple[int, int], _Transfer] = {}
        self._since = self._server_time()

    def claim(self) -> bool:
        self._x.core.SetSelectionOwner(self._window.id, self._x.atom("CLIPBOARD"), self._since)
        return clipboard_owner(self._x) == self._window.id

    def serve(self) -> None:
        while not isinstance(event := self._window.next_event(None), xproto.SelectionClearEvent):
            self._handle(event)
        # A paste that is under way may finish.
        parting = Deadline(_PARTING_MS)
        while self._transfers and (event := self._window.next_event(parting)):
            self._handle(event)
        self._x.sync()

    def _server_time(self) -> int:
        """Clipboard managers tell owners apart by it, and only an event reveals it."""
        self._window.put(self._window.id, xproto.Atom.WM_NAME, xproto.Atom.STRING, b"deskhand")
        while not isinstance(event := self._window.next_event(None), xproto.PropertyNotifyEvent):
            pass
        return int(event.time)

    def _handle(self, event: Any) -> None:
        if isinstance(event, xproto.SelectionRequestEvent):
            self._answer(event)
        elif isinstance(event, xproto.DestroyNotifyEvent):
            for place in [place for place in self._transfers if place[0] == event.window]:
                del self._transfers[place]
        elif (
            isinstance(event, xproto.PropertyNotifyEvent)
            and event.state == xproto.Property.Delete
            and (event.window, event.atom) in self._transfers
        ):
            self._send_piece(event.window, event.atom)

    def _answer(self, request: Any) -> None:
        # Old programs name no property, and expect the target's name to be used.
        slot = request.property or request.target
        stored = self._store(request.requestor, slot, request.target)
        fields = (request.time, request.requestor, request.selection, request.target)
        event = struct.pack("=B3x5I8x", _SELECTION_NOTIFY, *fields, slot if stored else 0)
        self._x.core.SendEvent(False, request.requestor, 0, event)

    def _store(self, window: int, slot: int, target: int) -> bool:
        atom = self._x.atom
        self._transfers.pop((window, slot), None)
        if target == atom("TARGETS"):
            self._put_words(window, slot, "ATOM", target, atom("TIMESTAMP"), *self._offers)
        elif target == atom("TIMESTAMP"):
            self._put_words(window, slot, "INTEGER", self._since)
        elif (data := self._offers.get(target)) is None:
            return False
        elif len(data) <= _PIECE_BYTES:
            self._window.put(window, slot, target, data)
        else:
            events = xproto.EventMask.PropertyChange | xproto.EventMask.StructureNotify
            self._x.core.ChangeWindowAttributes(window, xproto.CW.EventMask, [events])
            self._put_words(window, slot, "INCR", len(data))
            self._transfers[window, slot] = _Transfer(target, memoryview(data))
        return True

    def _send_piece(self, window: int, slot: int) -> None:
        target, unsent = self._transfers.pop((window, slot))
        self._window.put(window, slot, target, bytes(unsent[:_PIECE_BYTES]))
        if unsent:
            self._transfers[window, slot] = _Transfer(target, unsent[_PIECE_BYTES:])

    def _put_words(self, window: int, slot: int, kind: str, *words: int) -> None:
        data = struct.pack(f"={len(words)}I", *words)
        self._window.put(window, slot, self._x.atom(kind), data, bits=32)


def main() -> None:
    offers, confirm = take_over()
    owner = SelectionOwner(XConnection(os.environ), offers)
    if owner.claim():
        confirm()
        with contextlib.suppress(xcffib.ConnectionException):
            owner.serve()


if __name__ == "__main__":
    main()
