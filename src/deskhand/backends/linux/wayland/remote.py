"""The pointer and the keyboard through the RemoteDesktop portal, as on GNOME."""

import asyncio
import contextlib
import itertools
import os
from collections.abc import Sequence
from typing import NamedTuple

from dbus_fast import Variant

from deskhand.backends.linux.dbus import Call
from deskhand.backends.linux.session import SessionBus
from deskhand.backends.linux.wayland import consent, layout
from deskhand.backends.linux.wayland.compositor import Compositor
from deskhand.backends.linux.wayland.devices import Button, Event, Flip, Key, Notch, Pause
from deskhand.backends.linux.wayland.portal import PATH, PREFIX, Portal, Question
from deskhand.backends.linux.wayland.wire import NewId
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Point, Rect

_KEYBOARD_AND_POINTER = 3
_MONITORS = 1
_UNTIL_REVOKED = 2
_GET_KEYBOARD = 1
# Mutter reaches a symbol with no modifier, with shift or with AltGr.
_LEVELS = 3
# For apps to take up devices that have just appeared, and get the focus back from the dialog.
_ARRIVAL_SECONDS = 0.3


class _Grant(NamedTuple):
    portal: Portal
    session: str
    # The pointer's place is given within the stream of a shared display.
    streams: dict[int, Rect]


class PortalDevices:
    name = "RemoteDesktop"

    def __init__(self, compositor: Compositor, session: SessionBus) -> None:
        self._compositor = compositor
        self._session = session
        self._question: Question[None] = Question("RemoteDesktop")
        self._grant: _Grant | None = None
        self._keyboard = 0
        self._symbols: set[int] | None = None

    async def connect(self, deadline: Deadline) -> None:
        if self._grant is None or self._grant.portal.closed:
            await self._question.answer(self._ask, deadline)

    async def can_press(self, key: Key, deadline: Deadline, *, hold: bool = False) -> bool:
        """Which of several layouts is active is told only to the focused app, so any counts."""
        await self.connect(deadline)
        wire = await self._compositor.wire(deadline)
        if not self._keyboard:
            seat, keyboard = wire.bind(wire.offered("wl_seat")[0]), NewId({0: ("uhu", self._learn)})
            self._keyboard = wire.request(seat, _GET_KEYBOARD, keyboard)
            await wire.sync(deadline)
        return self._symbols is None or key.symbol in self._symbols

    async def send(self, events: Sequence[Event], deadline: Deadline) -> None:
        assert self._grant
        for pauses, run in itertools.groupby(events, lambda event: isinstance(event, Pause)):
            if pauses:
                await asyncio.sleep(sum(e.milliseconds for e in run if isinstance(e, Pause)) / 1000)
            else:
                await self._grant.portal.call([_call(self._grant, each) for each in run], deadline)

    def close(self) -> None:
        self._question.withdraw()
        if self._grant:
            self._grant.portal.close()

    async def _ask(self) -> None:
        env, portal = self._compositor.env, await Portal.open(self._session)
        with contextlib.ExitStack() as unless_granted:
            unless_granted.callback(portal.close)
            name = Variant("s", "deskhand")
            made = await portal.request(
                "RemoteDesktop.CreateSession", "", session_handle_token=name
            )
            session = made["session_handle"]
            # A portal that is too old to remember ignores the last two.
            wanted = {
                "types": Variant("u", _KEYBOARD_AND_POINTER),
                "persist_mode": Variant("u", _UNTIL_REVOKED),
            } | ({"restore_token": Variant("s", token)} if (token := consent.load(env)) else {})
            await portal.request("RemoteDesktop.SelectDevices", "o", session, **wanted)
            displays = {"types": Variant("u", _MONITORS), "multiple": Variant("b", True)}
            await portal.request("ScreenCast.SelectSources", "o", session, **displays)
            granted = await portal.request("RemoteDesktop.Start", "os", session, "")
            if granted.get("devices", 0) & _KEYBOARD_AND_POINTER != _KEYBOARD_AND_POINTER:
                consent.store(env, None)
                raise DeskhandError(
                    Code.PERM_DENIED,
                    "The person shared the screen, but not the pointer and the keyboard",
                    "Run the command again, and ask them to allow remote interaction.",
                    portal="RemoteDesktop",
                    kind="consent_refused",
                )
            # A token works once, and each start gives the next.
            consent.store(env, granted.get("restore_token"))
            streams = {
                node: Rect(*facts["position"].value, *facts["size"].value)
                for node, facts in granted.get("streams", ())
                if "position" in facts and "size" in facts
            }
            await asyncio.sleep(_ARRIVAL_SECONDS)
            self._grant = _Grant(portal, session, streams)
            unless_granted.pop_all()

    def _learn(self, _format: int, file: int, size: int) -> None:
        try:
            self._symbols = set(layout.strokes(os.pread(file, size, 0), _LEVELS))
        finally:
            os.close(file)


def _call(grant: _Grant, event: Event) -> Call:
    def notify(member: str, signature: str, *body: object) -> Call:
        whole = (grant.session, {}, *body)
        return Call(
            PATH, f"{PREFIX}RemoteDesktop", f"Notify{member}", f"oa{{sv}}{signature}", whole
        )

    match event:
        case Flip(Key(symbol), down):
            return notify("KeyboardKeysym", "iu", symbol, int(down))
        case Flip(Button(code), down):
            return notify("PointerButton", "iu", code, int(down))
        case Notch(axis, direction):
            return notify("PointerAxisDiscrete", "ui", axis, direction)
    assert isinstance(event, Point)
    for node, area in grant.streams.items():
        if area.contains(event):
            place = (float(event.x - area.x), float(event.y - area.y))
            return notify("PointerMotionAbsolute", "udd", node, *place)
    raise DeskhandError(
        Code.PERM_DENIED,
        f"{event.x},{event.y} is on a display that the person has not shared",
        "Run `deskhand engine stop`, and ask them to share it when the portal next asks.",
        portal="RemoteDesktop",
    )
