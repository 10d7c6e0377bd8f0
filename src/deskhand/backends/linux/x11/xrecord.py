"""The X11 input recorder: one app's clicks and keys, through the RECORD extension.

The server does the choosing, so keys that go to another app never reach this process.
"""

import asyncio
import contextlib
import struct
import threading
import time
from collections.abc import Iterator, Mapping

import xcffib
import xcffib.record
from xcffib.record import ExtRange, Range, Range8, Range16

from deskhand.backends.linux.x11.connection import XConnection
from deskhand.backends.linux.x11.server import XServer
from deskhand.core.deadline import Deadline
from deskhand.core.geometry import Point
from deskhand.core.recording import Button, Dismissed, Key, Keyed, Pressed, Released, Report, Signal

# XInput2 gives its events the numbers of the core ones, inside a generic event.
_KEY_DOWN, _KEY_UP, _BUTTON_DOWN, _BUTTON_UP, _FOCUS_OUT, _GENERIC = 2, 3, 4, 5, 10, 35
_UNMAPPED, _CONFIGURED, _CLIENT_MESSAGE = 18, 22, 33
_SENT_BY_A_CLIENT = 0x80
_EVENT_BYTES = 32
_FROM_SERVER = 0
_XINPUT = "XInputExtension"
_BUTTONS: dict[int, Button] = {1: "left", 2: "middle", 3: "right", 4: "wheel", 5: "wheel"}
_SHIFT_CONTROL_ALT_SUPER = 0b0100_1101

# Keysyms.
_CONTROL = (0xFFE3, 0xFFE4)
_COMMAND_MODIFIERS = range(0xFFE7, 0xFFEF)
_MODIFIERS = (*range(0xFFE1, 0xFFEF), 0xFE03, 0xFF7F)
_PLAIN = {0x20: Key.SPACE, 0xFF09: Key.TAB, 0xFF0D: Key.ENTER, 0xFF8D: Key.ENTER}
_PLAIN |= dict.fromkeys((0xFF1B, 0xFF67, *range(0xFFBE, 0xFFE1)), Key.SHORTCUT)
# With Control: these letters, BackSpace, Delete, and Home to End.
_EDITING = (*b"acvxyz", 0xFF08, 0xFFFF, *range(0xFF50, 0xFF58))


class InputRecorder:
    def __init__(self, server: XServer, report: Report) -> None:
        self._server = server
        self._report = report
        self._loop = asyncio.get_running_loop()
        self._flowing = asyncio.Event()
        self._open = True

    async def start(self, handle: int, deadline: Deadline) -> bool:
        """For the app that owns this window. It ends with the server's connection."""

        def prepare(x: XConnection) -> bool:
            if not (record := x.extension(xcffib.record.key)):
                return False
            context = x.connection.generate_id()
            record.CreateContext(context, 0, 1, 1, [handle], [_wanted()], is_checked=True).check()
            xinput = x.core.QueryExtension(len(_XINPUT), _XINPUT).reply().major_opcode
            decoder = Decoder(_keysyms(x), xinput, x.atom("WM_DELETE_WINDOW"))
            # A connection that records can do nothing else.
            work = (XConnection(self._server.env), context, decoder)
            threading.Thread(target=self._follow, args=work, daemon=True, name="record").start()
            return True

        if not await self._server.run(deadline, prepare):
            return False
        with contextlib.suppress(TimeoutError):
            await asyncio.wait_for(self._flowing.wait(), deadline.remaining)
        return self._flowing.is_set()

    def close(self) -> None:
        self._open = False

    def _follow(self, x: XConnection, context: int, decoder: "Decoder") -> None:
        # The server may end, and the event loop may close, before the last reply.
        with contextlib.closing(x), contextlib.suppress(xcffib.XcffibException, RuntimeError):
            replies = x.extension(xcffib.record.key).EnableContext(context)
            replies.reply()
            self._loop.call_soon_threadsafe(self._flowing.set)
            while (reply := replies.reply()).category == _FROM_SERVER and self._open:
                for signal in decoder.signals(reply.data.buf(), delivered=bool(reply.xid_base)):
                    self._loop.call_soon_threadsafe(self._report, signal)


class Decoder:
    """From recorded events to signals. A key's code goes no further than this."""

    def __init__(self, keysyms: Mapping[int, int], xinput: int, close_request: int) -> None:
        self._keysyms = keysyms
        self._xinput = xinput
        self._close_request = close_request
        self._modifiers: set[int] = set()
        # Only 32 bytes of an event are recorded, and XInput2 has the position after those. The
        # device's own event has it, and comes first. By type, button and time.
        self._buttons: dict[tuple[int, int, int], tuple[Point, int]] = {}

    def signals(self, data: bytes, *, delivered: bool) -> Iterator[Signal | None]:
        for start in range(0, len(data) - _EVENT_BYTES + 1, _EVENT_BYTES):
            kind, detail, stamp, window, x, y, state = struct.unpack_from(
                "=BB2xI4xI4xhh4xH", data, start
            )
            if not delivered:
                self._buttons = dict(list(self._buttons.items())[-8:])
                self._buttons[kind, detail, stamp] = (Point(x, y), state)
                continue
            if kind == _GENERIC and detail == self._xinput:
                kind, stamp, detail, window = struct.unpack_from("=8xH2xII4xI", data, start)
            elif _UNMAPPED <= kind & ~_SENT_BY_A_CLIENT <= _CONFIGURED:
                yield None
            elif kind == _CLIENT_MESSAGE | _SENT_BY_A_CLIENT:
                window, request = struct.unpack_from("=4xI4xI", data, start)
                if request == self._close_request:
                    yield Dismissed(time.monotonic(), window)
            if kind in (_BUTTON_DOWN, _BUTTON_UP):
                yield self._button(kind, detail, stamp, window)
            elif kind == _KEY_DOWN:
                key = self._key(self._keysyms.get(detail, 0))
                yield Keyed(time.monotonic(), key) if key else None
            elif kind == _KEY_UP:
                self._modifiers.discard(self._keysyms.get(detail, 0))
            elif kind == _FOCUS_OUT:
                self._modifiers.clear()

    def _button(self, kind: int, button: int, stamp: int, window: int) -> Signal | None:
        # An app may get one event twice, from the mouse and from its master pointer.
        device = self._buttons.pop((kind, button, stamp), None)
        if device is None or button not in _BUTTONS:
            return None
        point, state = device
        if kind == _BUTTON_UP:
            return Released(time.monotonic(), point)
        modified = bool(state & _SHIFT_CONTROL_ALT_SUPER)
        return Pressed(time.monotonic(), point, window, _BUTTONS[button], modified)

    def _key(self, keysym: int) -> Key | None:
        if keysym in _MODIFIERS:
            self._modifiers.add(keysym)
            return None
        if not self._modifiers.isdisjoint(_COMMAND_MODIFIERS):
            return Key.SHORTCUT
        if not self._modifiers.isdisjoint(_CONTROL):
            return Key.EDIT if keysym in _EDITING else Key.SHORTCUT
        return _PLAIN.get(keysym, Key.EDIT)


def _wanted() -> Range:
    nothing = Range8.synthetic(0, 0)
    no_extension = ExtRange.synthetic(nothing, Range16.synthetic(0, 0))
    delivered = Range8.synthetic(_KEY_DOWN, _GENERIC)
    of_devices = Range8.synthetic(_BUTTON_DOWN, _BUTTON_UP)
    wanted: Range = Range.synthetic(
        nothing, nothing, no_extension, no_extension, delivered, of_devices, nothing, False, False
    )
    return wanted


def _keysyms(x: XConnection) -> dict[int, int]:
    """What each key gives with no modifier."""
    first = x.setup.min_keycode
    reply = x.core.GetKeyboardMapping(first, x.setup.max_keycode - first + 1).reply()
    return dict(enumerate(list(reply.keysyms)[:: reply.keysyms_per_keycode], first))
