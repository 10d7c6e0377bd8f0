"""What real input shares between X11 and Wayland: key names, click timing and watchdogs."""

import asyncio
import contextlib
import math
import os
import signal
import sys
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError, invalid
from deskhand.core.geometry import Point
from deskhand.host.processes import spawn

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


class Watchdog:
    """A process that lets go of keys and buttons. It learns of our end by a pipe, its lifeline.

    It starts with the signals that ask a process to end blocked, so that what ends the engine
    does not take it along.
    """

    def __init__(
        self, module: str, env: Mapping[str, str], *arguments: int, keep: Sequence[int] = ()
    ) -> None:
        watched, self._lifeline = os.pipe()
        command = [sys.executable, "-P", "-m", module, *map(str, (watched, *arguments))]
        before = signal.pthread_sigmask(
            signal.SIG_BLOCK, (signal.SIGTERM, signal.SIGHUP, signal.SIGINT)
        )
        try:
            self._child = spawn(command, env, cwd=os.sep, keep=[watched, *keep])
        except OSError:
            os.close(self._lifeline)
            raise
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
            os.close(watched)
        self.pid = self._child.pid

    @property
    def running(self) -> bool:
        return self._child.returncode is None

    def tell(self, line: str) -> None:
        with contextlib.suppress(BrokenPipeError):
            os.write(self._lifeline, f"{line}\n".encode())

    def close(self) -> None:
        os.close(self._lifeline)


class Stroke(NamedTuple):
    code: int
    shifted: bool


def no_such_key(key: str) -> DeskhandError:
    return invalid(
        f"There is no key called {key!r}",
        "Use a character, a name such as return, tab, pagedown or f5, or an X keysym name. "
        "For text, use `type-text`.",
    )
