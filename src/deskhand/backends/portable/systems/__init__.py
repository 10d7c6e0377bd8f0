"""System calls for what xa11y lacks: the stack of windows, displays and permissions."""

import sys
from typing import Protocol

from deskhand.backends.portable.messages import ElementInfo, NativeWindow
from deskhand.backends.protocol import Display, Layer
from deskhand.core.geometry import Point


class System(Protocol):
    def layers(self) -> list[Layer]:
        """What must be in place before xa11y can work, lowest first."""

    def request_access(self) -> None: ...

    def pids(self) -> set[int]:
        """Those of the apps that a person would say are running."""

    def native_windows(self, pid: int | None) -> list[NativeWindow]:
        """One process's, or all. Top first."""

    def native_windows_at(self, point: Point) -> list[NativeWindow]:
        """The one that would get a click there, if that is known."""

    def displays(self) -> list[Display]: ...

    def misplaces_characters(self) -> bool:
        """Whether the keys that xa11y would press for characters give others in this layout."""

    def swaps_buttons(self) -> bool:
        """Whether the left button that xa11y would press reaches apps as the right one."""

    def may_mask(self, pid: int, field: ElementInfo) -> bool:
        """Whether the field may hide what is typed, by some sign that xa11y does not pass on."""


def current() -> System:
    if sys.platform == "win32":
        from deskhand.backends.portable.systems.windows import Windows as Native
    elif sys.platform == "darwin":
        from deskhand.backends.portable.systems.macos import Mac as Native
    else:
        from deskhand.backends.portable.systems.x11 import X11 as Native  # noqa: N811
    return Native()
