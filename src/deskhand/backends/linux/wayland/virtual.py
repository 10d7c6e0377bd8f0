"""A virtual keyboard and pointer, through the protocols of wlroots."""

import os
import time
from collections.abc import Iterable, Sequence
from functools import cached_property

from deskhand.backends.linux.input import Stroke, Watchdog
from deskhand.backends.linux.wayland import keymap
from deskhand.backends.linux.wayland.compositor import Compositor, span
from deskhand.backends.linux.wayland.devices import (
    ButtonCode,
    Event,
    Keysym,
    Notch,
    Pause,
    SwitchEvent,
)
from deskhand.backends.linux.wayland.wire import Descriptor, NewId, Wire, encode
from deskhand.core.deadline import Deadline
from deskhand.core.geometry import Point, Rect

KEYBOARDS, POINTERS = "zwp_virtual_keyboard_manager_v1", "zwlr_virtual_pointer_manager_v1"
_CREATE = 0
_KEYMAP, _KEY, _MODIFIERS = 0, 1, 2
_MOTION_ABSOLUTE, _BUTTON, _FRAME, _AXIS_DISCRETE = 1, 2, 4, 7
_XKB_FORMAT = 1
# What libinput gives for a notch, as a number with 8 bits of fraction.
_NOTCH = 15 * 256
_SHIFT, _CAPS_LOCK = 42, 58
_LOCK_MASK = 2
# From the kernel's codes for shift, ctrl, alt and super, left and right.
_MASKS = {42: 1, 54: 1, 29: 4, 97: 4, 56: 8, 100: 8, 125: 64, 126: 64}
# Keys that give characters, by code. Browsers drop keys that no real keyboard has.
_LENDABLE = {
    first + index: f"A{row}{index + 1:02}"
    for row, first, count in (("E", 2, 12), ("D", 16, 12), ("C", 30, 11), ("B", 44, 10))
    for index in range(count)
}

Request = tuple[int, ...]


def _keymap(borrowed: dict[int, int]) -> bytes:
    """The US layout, with some symbols put on other keys."""
    keys = "".join(
        f'replace key <{_LENDABLE[code]}> {{ type="ONE_LEVEL", [ {symbol:#x} ] }};'
        for symbol, code in borrowed.items()
    )
    return (
        'xkb_keymap { xkb_keycodes { include "evdev" }; xkb_types { include "complete" };'
        'xkb_compat { include "complete" };'
        f'xkb_symbols {{ include "pc+us+inet(evdev)" {keys} }}; }};\0'
    ).encode()


class VirtualDevices:
    """They have a layout and modifiers of their own, so the person's make no difference."""

    name = "virtual_input"

    def __init__(self, compositor: Compositor) -> None:
        self._compositor = compositor
        self._keyboard = self._pointer = 0
        self._borrowed: dict[int, int] = {}
        self._keys: dict[Keysym, Stroke] = {}
        self._buttons: set[ButtonCode] = set()
        self._codes_down: list[int] = []
        self._locked = 0
        self._clock = 0
        self._watchdog: Watchdog | None = None

    @cached_property
    def _layout(self) -> dict[int, Stroke]:
        return keymap.strokes(_keymap({}), levels=2)

    @property
    def connected(self) -> bool:
        return bool(self._keyboard)

    async def connect(self, deadline: Deadline) -> None:
        wire = await self._compositor.wire(deadline)
        if not self.connected:
            seat = wire.bind(wire.offered("wl_seat")[0])
            self._keyboard, self._pointer = (
                wire.request(wire.bind(wire.offered(manager)[0]), _CREATE, seat, NewId())
                for manager in (KEYBOARDS, POINTERS)
            )
            self._upload(wire)
            await wire.sync(deadline)

    async def can_press(self, key: Keysym, deadline: Deadline, *, hold: bool = False) -> bool:
        return key.symbol in self._layout or not hold

    async def send(self, events: Sequence[Event], deadline: Deadline) -> None:
        wire = await self._compositor.wire(deadline)
        moves = any(isinstance(event, Point) for event in events)
        screen = span(await self._compositor.displays(deadline) if moves else [])
        self._borrow_for(wire, events)
        self._clock = max(self._clock, time.monotonic_ns() // 1_000_000)
        # Until the compositor has read them all, a button that they release may still be down.
        switches = (event.switch for event in events if isinstance(event, SwitchEvent))
        buttons = self._buttons | {each for each in switches if isinstance(each, ButtonCode)}
        for event in events:
            for request in self._requests(event, screen):
                wire.request(*request)
        self._guard(wire, buttons)
        await wire.sync(deadline)
        self._guard(wire, self._buttons)

    def close(self) -> None:
        if self._watchdog:
            self._watchdog.close()
            self._watchdog = None

    def _borrow_for(self, wire: Wire, events: Sequence[Event]) -> None:
        """Symbols that the layout lacks go on keys that these events do not need."""
        switches = [event.switch for event in events if isinstance(event, SwitchEvent)]
        symbols = dict.fromkeys(each.symbol for each in switches if isinstance(each, Keysym))
        strokes = [self._layout[each] for each in symbols if each in self._layout]
        needed = {stroke.code for stroke in (*strokes, *self._keys.values())}
        spare = (code for code in _LENDABLE if code not in needed)
        borrowed = {symbol: next(spare) for symbol in symbols if symbol not in self._layout}
        if symbols and borrowed != self._borrowed:
            self._borrowed = borrowed
            self._upload(wire)

    def _upload(self, wire: Wire) -> None:
        keymap, file = _keymap(self._borrowed), os.memfd_create("keymap")
        os.write(file, keymap)
        wire.request(self._keyboard, _KEYMAP, _XKB_FORMAT, Descriptor(file), len(keymap))
        wire.request(*self._modifiers())

    def _requests(self, event: Event, screen: Rect) -> list[Request]:
        match event:
            case Pause(milliseconds):
                self._clock += milliseconds
                return []
            case Point(x, y):
                # In halves, to land in the middle of the pixel whichever way is rounded.
                place = (2 * (x - screen.x) + 1, 2 * (y - screen.y) + 1)
                return self._framed(_MOTION_ABSOLUTE, *place, 2 * screen.width, 2 * screen.height)
            case Notch(axis, direction):
                return self._framed(_AXIS_DISCRETE, axis, direction * _NOTCH, direction)
        if isinstance(event.switch, Keysym):
            return self._flip_key(event.switch, event.down)
        (self._buttons.add if event.down else self._buttons.discard)(event.switch)
        return self._framed(_BUTTON, event.switch.code, event.down)

    def _framed(self, opcode: int, *arguments: int) -> list[Request]:
        return [(self._pointer, opcode, self._clock, *arguments), (self._pointer, _FRAME)]

    def _flip_key(self, key: Keysym, down: bool) -> list[Request]:
        if not down:
            self._keys.pop(key, None)
        elif key.symbol in self._borrowed:
            self._keys[key] = Stroke(self._borrowed[key.symbol], shifted=False)
        else:
            self._keys[key] = self._layout[key.symbol]
        wanted = [
            code
            for stroke in self._keys.values()
            for code in ([_SHIFT, stroke.code] if stroke.shifted else [stroke.code])
        ]
        requests: list[Request] = []
        for code in dict.fromkeys([*reversed(self._codes_down), *wanted]):
            if (code in wanted) != (code in self._codes_down):
                (self._codes_down.append if code in wanted else self._codes_down.remove)(code)
                self._locked ^= _LOCK_MASK if code == _CAPS_LOCK and code in wanted else 0
                requests.append((self._keyboard, _KEY, self._clock, code, int(code in wanted)))
                # The compositor does not work these out for a virtual keyboard.
                requests += [self._modifiers()] if code in (*_MASKS, _CAPS_LOCK) else []
        return requests

    def _modifiers(self) -> Request:
        mask = sum({_MASKS.get(code, 0) for code in self._codes_down})
        return (self._keyboard, _MODIFIERS, mask, 0, self._locked, 0)

    def _guard(self, wire: Wire, buttons: Iterable[ButtonCode]) -> None:
        """Tell a watchdog how to let go. sway leaves a vanished pointer's buttons down."""
        releases: list[Request] = [
            *(each for button in buttons for each in self._framed(_BUTTON, button.code, 0)),
            *((self._keyboard, _KEY, self._clock, code, 0) for code in self._codes_down),
            *([(self._keyboard, _MODIFIERS, 0, 0, 0, 0)] if self._codes_down else []),
        ]
        if releases and not (self._watchdog and self._watchdog.running):
            self.close()
            link, env = wire.link.fileno(), self._compositor.env
            self._watchdog = Watchdog(f"{__package__}.watchdog", env, link, keep=[link])
        if self._watchdog:
            self._watchdog.tell(b"".join(encode(*request) for request in releases).hex())
