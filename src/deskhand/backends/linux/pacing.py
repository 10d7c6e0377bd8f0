"""The timing of real input."""

import asyncio
import math

from deskhand.core.deadline import Deadline
from deskhand.core.geometry import Point

# Input that has begun is seen through, however little is left of the command's own time.
SENDING_MS = 5000
# Chromium takes presses with one timestamp for one press.
BETWEEN_CLICKS_MS = 15
_DOUBLE_CLICK_MS, _DOUBLE_CLICK_PIXELS = 520, 12


class ClickPacer:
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
