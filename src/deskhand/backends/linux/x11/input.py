"""Real pointer and keyboard input on X11."""

import contextlib
import signal
from collections.abc import Callable, Iterable, Sequence

import xcffib
import xcffib.xproto as xproto

from deskhand.backends.linux.input import BETWEEN_CLICKS_MS, SENDING_MS, ClickTimer, Watchdog
from deskhand.backends.linux.x11 import held_input, toplevels, xtest
from deskhand.backends.linux.x11.connection import XConnection
from deskhand.backends.linux.x11.focus import keyboard_kept_by
from deskhand.backends.linux.x11.keymap import Keymap, keysym
from deskhand.backends.linux.x11.screen import whole_screen
from deskhand.backends.linux.x11.server import XServer
from deskhand.backends.linux.x11.xtest import BUTTON, KEY, Switch
from deskhand.backends.protocol import Channel, Grab, Hold, Recipient
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Point
from deskhand.core.keys import Combo
from deskhand.core.process import Process
from deskhand.core.windows import Window
from deskhand.host import processes

_BUTTONS = {"left": 1, "middle": 2, "right": 3}
_WHEEL_UP, _WHEEL_DOWN, _WHEEL_LEFT, _WHEEL_RIGHT = 4, 5, 6, 7
_WATCHDOG = f"{__package__}.watchdog"


class X11Input:
    channel = Channel("XTEST", checks_focus=True)

    def __init__(self, server: XServer) -> None:
        self._server = server
        self._click_timer = ClickTimer()
        self._hold_watchdogs: dict[Process, Watchdog] = {}
        self._watchdog: Watchdog | None = None

    async def check(self, combo: Combo, deadline: Deadline) -> None:
        if combo.key:
            keysym(combo.key)
        await self._server.run(deadline, xtest.require_xtest)

    async def move(self, point: Point, deadline: Deadline) -> None:
        def send(x: XConnection) -> None:
            xtest.move(x, point)
            x.sync()

        await self._server.run(deadline, send)

    async def pace(self, point: Point) -> None:
        await self._click_timer.wait(point)

    async def click(
        self, point: Point, button: str, count: int, modifiers: Sequence[str], deadline: Deadline
    ) -> None:
        await self._buttons(point, [_BUTTONS[button]] * count, modifiers, deadline)
        self._click_timer.note(point, count)

    async def wheel(
        self, point: Point, dx: int, dy: int, modifiers: Sequence[str], deadline: Deadline
    ) -> None:
        notches = [_WHEEL_UP if dy > 0 else _WHEEL_DOWN] * abs(dy)
        notches += [_WHEEL_RIGHT if dx > 0 else _WHEEL_LEFT] * abs(dx)
        await self._buttons(point, notches, modifiers, deadline)

    async def press(self, combo: Combo, deadline: Deadline, to: Recipient = None) -> None:
        def send(x: XConnection, keymap: Keymap) -> None:
            keys = _keys(keymap.codes(*combo))
            self._guard(keys)
            with keyboard_kept_by(x, to):
                xtest.tap(x, keys)

        await self._send(deadline, send)

    async def type(self, text: str, deadline: Deadline, to: Recipient = None) -> None:
        def send(x: XConnection, keymap: Keymap) -> None:
            """As much of the text as there are unused keys for."""
            nonlocal text
            caps_lock = _keys(keymap.codes((), "Caps_Lock")) if keymap.caps_lock else []
            strokes: list[list[Switch]] = []
            for character in text:
                if strokes and keymap.lacks(keysym(character)) and not keymap.spare:
                    break
                strokes.append(_keys(keymap.codes((), character)))
            if keymap.has_borrowed:
                xtest.digested(x)
            self._guard(key for stroke in (caps_lock, *strokes) for key in stroke)
            with keyboard_kept_by(x, to):
                xtest.tap_each(x, (caps_lock, *strokes, caps_lock))
            text = text[len(strokes) :]

        while text:
            await self._send(deadline, send)

    async def hold(
        self, hold: Hold, combo: Combo, button: str | None, limit_ms: int, deadline: Deadline
    ) -> None:
        def send(x: XConnection) -> None:
            keymap = Keymap(x)
            if combo.key and keymap.lacks(keysym(combo.key)):
                raise DeskhandError(
                    Code.ACTION_NOT_SUPPORTED,
                    f"{combo.key!r} is on no key of this layout, so it cannot be held",
                    "`press` can send it.",
                )
            switches = _keys(keymap.codes(*combo))
            switches += [xtest.button(x, _BUTTONS[button])] if button else []
            started = Watchdog(_WATCHDOG, self._server.env, limit_ms)
            if (watchdog := processes.identify(started.pid)) is None:
                started.close()
                raise DeskhandError(
                    Code.INTERNAL, "The process that would release it did not start"
                )
            self._hold_watchdogs[watchdog] = started
            held_input.hold(x, held_input.HeldInput(hold, switches, watchdog))
            xtest.digested(x)

        self._part_with(each for each in self._hold_watchdogs if not processes.is_running(each))
        await self._server.run(deadline.at_least(SENDING_MS), send)

    async def holds(self, deadline: Deadline) -> list[Hold]:
        return [record.hold for record in await self._server.run(deadline, held_input.records)]

    async def release(self, holds: Sequence[Hold], deadline: Deadline) -> None:
        def send(x: XConnection) -> list[held_input.HeldInput]:
            ended = held_input.release(x, lambda record: record.hold in holds)
            xtest.digested(x)
            return ended

        ended = await self._server.run(deadline.at_least(SENDING_MS), send)
        for record in ended:
            processes.send(record.watchdog, signal.SIGKILL)
        self._part_with(record.watchdog for record in ended)

    async def reaches(self, window: Window, point: Point, deadline: Deadline) -> bool:
        def probe(x: XConnection) -> bool:
            with contextlib.suppress(xcffib.Error):
                # The pointer would stop at the screen's edge, on something else.
                stack = _windows_at(x, point) if whole_screen(x).contains(point) else []
                if window.handle in stack:
                    return True
                if stack and x.core.GetWindowAttributes(stack[0]).reply().override_redirect:
                    return toplevels.pid_of(x, stack[0]) == window.process.pid
            return False

        return await self._server.run(deadline, probe)

    async def grab(self, window: Window, point: Point | None, deadline: Deadline) -> Grab | None:
        def probe(x: XConnection) -> Grab | None:
            # A button that is held down has the pointer too, and on purpose.
            is_held = any(
                kind == BUTTON for each in held_input.records(x) for kind, _ in each.switches
            )
            is_grabbed = not is_held and _is_grabbed(x)
            beneath = _windows_at(x, point)[:1] if point else []
            popups = toplevels.menu_areas(x, window.process.pid, beneath, any_type=is_grabbed)
            return Grab(popups) if is_grabbed or popups else None

        return await self._server.run(deadline, probe)

    def close(self) -> None:
        self._part_with(self._hold_watchdogs)
        if watchdog := self._watchdog:
            self._watchdog = None
            watchdog.close()

    def _part_with(self, watchdogs: Iterable[Process]) -> None:
        for process in list(watchdogs):
            if watchdog := self._hold_watchdogs.pop(process, None):
                watchdog.tell("goodbye")
                watchdog.close()

    def _guard(self, switches: Iterable[Switch]) -> None:
        """Have these released if we die before the server has handled all that is being sent."""
        if not (self._watchdog and self._watchdog.running):
            if self._watchdog:
                self._watchdog.close()
            self._watchdog = Watchdog(_WATCHDOG, self._server.env)
        self._watchdog.tell(" ".join(f"{kind}:{code}" for kind, code in dict.fromkeys(switches)))

    async def _buttons(
        self, point: Point, buttons: Sequence[int], modifiers: Sequence[str], deadline: Deadline
    ) -> None:
        def send(x: XConnection, keymap: Keymap) -> None:
            switches = {each: xtest.button(x, each) for each in set(buttons)}
            held = _keys(keymap.codes(modifiers))
            # An app that has not yet seen the pointer arrive gives the press to nothing. After a
            # popup has closed under the pointer, GTK 4.18 needs to see it move twice.
            for step in (point._replace(x=abs(point.x - 1)), point):
                xtest.move(x, step)
                xtest.digested(x)
            self._guard([*held, *switches.values()])
            xtest.down(x, held)
            for index, button in enumerate(buttons):
                if index and button < _WHEEL_UP:
                    xtest.pause(x, point, BETWEEN_CLICKS_MS)
                xtest.tap(x, [switches[button]])
            xtest.up(x, held)

        await self._send(deadline, send)

    async def _send(self, deadline: Deadline, send: Callable[[XConnection, Keymap], None]) -> None:
        def job(x: XConnection) -> None:
            keymap = Keymap(x)
            try:
                send(x, keymap)
                # Apps look a key up when they get to it, so the map must last until then.
                xtest.digested(x, surely=keymap.has_borrowed)
            finally:
                keymap.restore()
                if self._watchdog:
                    self._watchdog.tell("")

        await self._server.run(deadline.at_least(SENDING_MS), job)


def _keys(codes: Iterable[int]) -> list[Switch]:
    return [Switch(KEY, code) for code in codes]


def _is_grabbed(x: XConnection) -> bool:
    """A grab on an unmapped window always fails, and the reason given tells of another's."""
    probe, mode = x.connection.generate_id(), xproto.GrabMode.Async
    x.core.CreateWindow(0, probe, x.root, 0, 0, 1, 1, 0, xproto.WindowClass.InputOnly, 0, 0, [])
    try:
        status = x.core.GrabPointer(False, probe, 0, mode, mode, 0, 0, 0).reply().status
    finally:
        x.core.DestroyWindow(probe)
    return bool(status == xproto.GrabStatus.AlreadyGrabbed)


def _windows_at(x: XConnection, point: Point) -> list[int]:
    """From the top-level window inwards."""
    stack = [x.root]
    while child := x.core.TranslateCoordinates(x.root, stack[-1], *point).reply().child:
        stack.append(child)
    return stack[1:]
