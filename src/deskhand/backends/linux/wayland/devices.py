"""Wayland input events, and the protocol of the devices that send them."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from deskhand.core.deadline import Deadline
from deskhand.core.geometry import Point


@dataclass(frozen=True)
class Keysym:
    symbol: int


@dataclass(frozen=True)
class ButtonCode:
    code: int


class SwitchEvent(NamedTuple):
    switch: Keysym | ButtonCode
    down: bool


class Notch(NamedTuple):
    """One step of a wheel. Positive is down and right."""

    axis: int
    direction: int


class Pause(NamedTuple):
    milliseconds: int


VERTICAL, HORIZONTAL = 0, 1
# A point moves the pointer there.
Event = SwitchEvent | Notch | Pause | Point


class InputDevices(Protocol):
    name: str

    @property
    def connected(self) -> bool: ...

    async def connect(self, deadline: Deadline) -> None:
        """Get ready to send. This may ask the person."""

    async def can_press(self, key: Keysym, deadline: Deadline, *, hold: bool = False) -> bool: ...

    async def send(self, events: Sequence[Event], deadline: Deadline) -> None:
        """Returns once the compositor has them. What is down comes up if this process dies."""

    def close(self) -> None: ...
