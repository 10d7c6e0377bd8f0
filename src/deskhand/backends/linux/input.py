"""What real input shares between X11 and Wayland: key names and the timing of clicks."""

import asyncio
import math
from typing import NamedTuple

from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError, invalid
from deskhand.core.geometry import Point

# Input that has begun is seen through, however little is left of the command's own time.
SENDING_MS = 5000
# Chromium takes presses with one timestamp for one press.
BETWEEN_CLICKS_MS = 15
_DOUBLE_CLICK_MS, _DOUBLE_CLICK_PIXELS = 520, 12
MODIFIER_KEYS = {"ctrl": "Control_L", "alt": "Alt_L", "shift": "Shift_L", "meta": "Super_L"}
CONTROL_KEYS = {"\n": "Return", "\t": "Tab"}


class ClickTimer:
    """Keeps a click from joining the last one into a double click."""

    def __init__(self) -> None:
        self._point = Point(0, 0)
        self._quiet = Deadline(0)

    def note(self, point: Point, count: int) -> None:
        # After a double click, GTK allows twice as long for a third.
        self._point, self._quiet = point, Deadline(_DOUBLE_CLICK_MS * min(count, 2))

    async def wait(self, point: Point) -> None:
        if math.dist(point, self._point) < _DOUBLE_CLICK_PIXELS:
            await asyncio.sleep(self._quiet.remaining)


class Stroke(NamedTuple):
    code: int
    shifted: bool


def no_such_key(key: str) -> DeskhandError:
    return invalid(
        f"There is no key called {key!r}",
        "Use a character, a name such as return, tab, pagedown or f5, or an X keysym name. "
        "For text, use `type`.",
    )
