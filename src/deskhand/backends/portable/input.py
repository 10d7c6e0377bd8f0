"""Real pointer and keyboard input, through xa11y."""

import asyncio
import math
import re
import sys
from collections.abc import Sequence

from deskhand.backends.portable.messages import NativeWindow
from deskhand.backends.portable.reader import PortableReader
from deskhand.backends.portable.worker_pool import WorkerPool
from deskhand.backends.protocol import Channel, Grab, Hold, Recipient
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Point
from deskhand.core.keys import Combo
from deskhand.core.windows import Window

_KEYS = {
    **{
        name: name for name in "Return Escape Tab Delete Insert Up Down Left Right Home End".split()
    },
    "BackSpace": "Backspace",
    "Prior": "PageUp",
    "Next": "PageDown",
    "Super_L": "Meta",
    " ": "Space",
}
# What xa11y makes of a positive dx and dy, as (right, up). It documents (1, -1), and hands the
# numbers to Windows and macOS unchanged.
_WHEEL = {"win32": (1, 1), "darwin": (-1, 1)}.get(sys.platform, (1, -1))
_SENDING_MS = 5000
# Nothing tells when the app has taken input in.
_DIGESTION_SECONDS = 0.05
_DOUBLE_CLICK_MS, _DOUBLE_CLICK_PIXELS = 520, 12


class PortableInput:
    channel = Channel("xa11y")

    def __init__(self, workers: WorkerPool, reader: PortableReader) -> None:
        """These workers must read nothing: to replace one would let go of what it holds."""
        self._workers = workers
        self._reader = reader
        self._last_click = (Point(0, 0), Deadline(0))

    async def check(self, combo: Combo, deadline: Deadline) -> None:
        keys = keys_of(combo)
        # A character alone can always be typed.
        keys = keys if combo.modifiers else []
        await self._workers.call(object, deadline.at_least(_SENDING_MS), "check_input", keys)

    async def move(self, point: Point, deadline: Deadline) -> None:
        await self._workers.call(object, Deadline(_SENDING_MS), "move", point)

    async def pace(self, point: Point) -> None:
        where, quiet = self._last_click
        await asyncio.sleep(
            quiet.remaining if math.dist(point, where) < _DOUBLE_CLICK_PIXELS else 0
        )

    async def click(
        self, point: Point, button: str, count: int, modifiers: Sequence[str], deadline: Deadline
    ) -> None:
        held = keys_of(Combo(tuple(modifiers), None))
        await self._send("move", point)
        # On X11 a second press in the same millisecond is lost. macOS must be told the count.
        for presses in [1] * count if sys.platform == "linux" else [count]:
            options = {"button": button, "count": presses, "held": held}
            await self._send("input", "click", [point], options)
        self._last_click = (point, Deadline(_DOUBLE_CLICK_MS * min(count, 2)))

    async def wheel(
        self, point: Point, dx: int, dy: int, modifiers: Sequence[str], deadline: Deadline
    ) -> None:
        hold = Hold("wheel", None)
        await self._send("move", point)
        await self.hold(hold, Combo(tuple(modifiers), None), None, _SENDING_MS, deadline)
        try:
            await self._send("input", "scroll", [point, dx * _WHEEL[0], dy * _WHEEL[1]], {})
        finally:
            self._reader.note_scrolling()
            await self.release([hold], deadline)

    async def press(self, combo: Combo, deadline: Deadline, to: Recipient = None) -> None:
        await self._send("press", keys_of(combo), None if combo.modifiers else combo.key)

    async def type(self, text: str, deadline: Deadline, to: Recipient = None) -> None:
        # As text, a line break or a tab is no key to most apps.
        for part in filter(None, re.split(r"([\n\t])", text)):
            if key := {"\n": "Return", "\t": "Tab"}.get(part):
                await self.press(Combo((), key), deadline)
            else:
                await self._send("input", "type_text", [part], {})

    async def hold(
        self, hold: Hold, combo: Combo, button: str | None, limit_ms: int, deadline: Deadline
    ) -> None:
        await self._send("hold", hold, keys_of(combo), button, limit_ms)

    async def holds(self, deadline: Deadline) -> list[Hold]:
        return await self._workers.call(list[Hold], deadline.at_least(_SENDING_MS), "holds")

    async def release(self, holds: Sequence[Hold], deadline: Deadline) -> None:
        await self._send("release", holds)

    async def reaches(self, window: Window, point: Point, deadline: Deadline) -> bool:
        found = await self._workers.call(
            list[NativeWindow], Deadline(_SENDING_MS), "native_windows_at", point
        )
        return any(
            top.handle == window.handle or (top.pid == window.process.pid and not top.ordinary)
            for top in found[:1]
        )

    async def grab(self, window: Window, point: Point | None, deadline: Deadline) -> Grab | None:
        """xa11y does not tell."""
        return None

    async def _send(self, method: str, *arguments: object) -> None:
        await self._workers.call(object, Deadline(_SENDING_MS), method, *arguments)
        await asyncio.sleep(_DIGESTION_SECONDS)


def keys_of(combo: Combo) -> list[str]:
    """By xa11y's names, modifiers first. The worker finds a character's key in the layout."""
    held, key = [name.title() for name in combo.modifiers], combo.key
    if key is None:
        return held
    if key in _KEYS or re.fullmatch(r"F([1-9]|1\d|2[0-4])", key):
        return [*held, _KEYS.get(key, key)]
    if len(key) == 1:
        return [*held, "Shift", key.lower()] if "A" <= key <= "Z" else [*held, key]
    raise DeskhandError(
        Code.ACTION_NOT_SUPPORTED,
        f"There is no key {key!r} on this platform",
        "Use a character, f1 to f24, an arrow, or a key such as return, escape or pageup.",
    )
