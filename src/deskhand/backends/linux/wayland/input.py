"""Real pointer and keyboard input on Wayland, by whichever way the compositor offers."""

import asyncio
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from deskhand.backends.linux.dbus.session import SessionBus
from deskhand.backends.linux.input import BETWEEN_CLICKS_MS, MODIFIER_KEYS, SENDING_MS, ClickTimer
from deskhand.backends.linux.wayland.compositor import Compositor
from deskhand.backends.linux.wayland.devices import (
    HORIZONTAL,
    VERTICAL,
    ButtonCode,
    Event,
    InputDevices,
    Keysym,
    Notch,
    Pause,
    SwitchEvent,
)
from deskhand.backends.linux.wayland.keymap import keysym
from deskhand.backends.linux.wayland.kwin import KWin
from deskhand.backends.linux.wayland.remote_desktop import PortalDevices
from deskhand.backends.linux.wayland.virtual import KEYBOARDS, POINTERS, VirtualDevices
from deskhand.backends.linux.wayland.windows import WaylandWindows
from deskhand.backends.protocol import Channel, Grab, Hold, Recipient
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.geometry import Point
from deskhand.core.keys import Combo
from deskhand.core.windows import Window

_BUTTONS = {"left": ButtonCode(0x110), "right": ButtonCode(0x111), "middle": ButtonCode(0x112)}
# Only the compositor may ping an app, so its time to take input in is a guess.
_GUESS_SECONDS = 0.05
# Mutter refuses a menu that its app asks for only after alt has been let go.
_MNEMONIC_MS = 100
# Few enough that each can be lent a key.
_CHARACTERS_AT_ONCE = 24


class _Held(NamedTuple):
    switches: list[Keysym | ButtonCode]
    expiry: asyncio.Task[None]


class WaylandInput:
    def __init__(
        self, compositor: Compositor, windows: WaylandWindows, session: SessionBus
    ) -> None:
        self._compositor = compositor
        self._windows = windows
        self._session = session
        self._devices: InputDevices | None = None
        self._click_timer = ClickTimer()
        self._held: dict[Hold, _Held] = {}

    @property
    def channel(self) -> Channel:
        name = self._devices.name if self._devices else "wayland"
        inline = self._compositor.env.get("DESKHAND_ENGINE") == "inline"
        # An app's own popups count as its window even where their places are told, since a menu
        # cannot be told from a tooltip.
        unseen = ("popups",) if self._windows.tells_all else ("layer_surfaces", "popups")
        return Channel(name, unseen=unseen, can_hold=not inline)

    async def check(self, combo: Combo, deadline: Deadline) -> None:
        if combo.key:
            await self._require(combo.key, deadline)
        await (await self._chosen(deadline)).connect(deadline)

    async def move(self, point: Point, deadline: Deadline) -> None:
        await self._send([point], deadline, settle=False)

    async def pace(self, point: Point) -> None:
        await self._click_timer.wait(point)

    async def click(
        self, point: Point, button: str, count: int, modifiers: Sequence[str], deadline: Deadline
    ) -> None:
        clicks = [*self._around([_BUTTONS[button]]), Pause(BETWEEN_CLICKS_MS)] * count
        await self._at(point, clicks, modifiers, deadline)
        self._click_timer.note(point, count)

    async def wheel(
        self, point: Point, dx: int, dy: int, modifiers: Sequence[str], deadline: Deadline
    ) -> None:
        notches = [Notch(VERTICAL, -1 if dy > 0 else 1)] * abs(dy)
        notches += [Notch(HORIZONTAL, 1 if dx > 0 else -1)] * abs(dx)
        await self._at(point, notches, modifiers, deadline)

    async def press(self, combo: Combo, deadline: Deadline, to: Recipient = None) -> None:
        held = [Pause(_MNEMONIC_MS)] if combo.key and "alt" in combo.modifiers else []
        await self._send(self._around(_keys(*combo), held), deadline)

    async def type(self, text: str, deadline: Deadline, to: Recipient = None) -> None:
        for start in range(0, len(text), _CHARACTERS_AT_ONCE):
            keys = [Keysym(keysym(each)) for each in text[start : start + _CHARACTERS_AT_ONCE]]
            await self._send([event for key in keys for event in self._around([key])], deadline)

    async def hold(
        self, hold: Hold, combo: Combo, button: str | None, limit_ms: int, deadline: Deadline
    ) -> None:
        async def expire() -> None:
            await asyncio.sleep(limit_ms / 1000)
            await self.release([hold], Deadline(SENDING_MS))

        if combo.key:
            await self._require(combo.key, deadline, hold=True)
        switches: list[Keysym | ButtonCode] = [
            *_keys(*combo),
            *([_BUTTONS[button]] if button else []),
        ]
        events = [SwitchEvent(each, down=True) for each in self._not_held(switches)]
        self._held[hold] = _Held(switches, asyncio.create_task(expire()))
        await self._send(events, deadline)

    async def holds(self, deadline: Deadline) -> list[Hold]:
        return list(self._held)

    async def release(self, holds: Sequence[Hold], deadline: Deadline) -> None:
        ended = [self._held.pop(hold) for hold in holds if hold in self._held]
        for held in ended:
            if held.expiry is not asyncio.current_task():
                held.expiry.cancel()
        switches = self._not_held(each for held in ended for each in held.switches)
        # A portal session that has ended has let go already.
        if self._devices and self._devices.connected:
            await self._send(
                [SwitchEvent(each, down=False) for each in reversed(switches)], deadline
            )

    async def reaches(self, window: Window, point: Point, deadline: Deadline) -> bool:
        return await self._windows.is_on_top(window, point, deadline)

    async def grab(self, window: Window, point: Point | None, deadline: Deadline) -> Grab | None:
        """No compositor tells. The channel's `unseen` says so."""
        return None

    def close(self) -> None:
        while self._held:
            self._held.popitem()[1].expiry.cancel()
        if self._devices:
            self._devices.close()

    async def _chosen(self, deadline: Deadline) -> InputDevices:
        wire = await self._compositor.wire(deadline)
        manager = await self._windows.control(deadline)
        if self._devices is None:
            if wire.offered(KEYBOARDS) and wire.offered(POINTERS):
                self._devices = VirtualDevices(self._compositor)
            else:
                locate = manager.pointer if isinstance(manager, KWin) else None
                self._devices = PortalDevices(self._compositor, self._session, locate)
        return self._devices

    async def _require(self, key: str, deadline: Deadline, *, hold: bool = False) -> None:
        devices = await self._chosen(deadline)
        if await devices.can_press(Keysym(keysym(key)), deadline, hold=hold):
            return
        if hold:
            raise DeskhandError(
                Code.ACTION_NOT_SUPPORTED,
                f"{key!r} is on no key of this layout, so it cannot be held",
                "`press` can send it.",
            )
        # The character is not named, since it may be part of a password.
        raise self._compositor.withholds(
            "keys that the keyboard layout lacks",
            "Nothing was sent. Use `set-value`, or `clipboard-set` and press ctrl+v.",
            kind=Kind.KEY_OUTSIDE_LAYOUT,
        )

    async def _at(
        self, point: Point, events: Sequence[Event], modifiers: Sequence[str], deadline: Deadline
    ) -> None:
        # An app that has not yet seen the pointer arrive gives the press to nothing.
        await self._send([point], deadline)
        await self._send(self._around(_keys(modifiers), events), deadline)

    async def _send(
        self, events: Sequence[Event], deadline: Deadline, *, settle: bool = True
    ) -> None:
        devices = await self._chosen(deadline)
        await devices.connect(deadline)
        await devices.send(events, deadline.at_least(SENDING_MS))
        await asyncio.sleep(_GUESS_SECONDS if settle else 0)

    def _around(
        self, switches: Iterable[Keysym | ButtonCode], inner: Sequence[Event] = ()
    ) -> list[Event]:
        """Down before the inner events and up after them. What is held stays down."""
        own = self._not_held(switches)
        ups = [SwitchEvent(each, down=False) for each in reversed(own)]
        return [*(SwitchEvent(each, down=True) for each in own), *inner, *ups]

    def _not_held(self, switches: Iterable[Keysym | ButtonCode]) -> list[Keysym | ButtonCode]:
        down = {each for held in self._held.values() for each in held.switches}
        return [each for each in dict.fromkeys(switches) if each not in down]


def _keys(modifiers: Iterable[str], key: str | None = None) -> list[Keysym]:
    """In the order to press them."""
    names = [*(MODIFIER_KEYS[name] for name in modifiers), *([key] if key else [])]
    return [Keysym(keysym(name)) for name in names]
