"""What real input is made of, and what it needs of a way to send it."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Protocol

from deskhand.core.deadline import Deadline
from deskhand.core.geometry import Point


@dataclass(frozen=True)
class Key:
    symbol: int


@dataclass(frozen=True)
class Button:
    code: int


class Flip(NamedTuple):
    switch: Key | Button
    down: bool


class Notch(NamedTuple):
    """One step of a wheel. Positive is down and right."""

    axis: int
    direction: int


class Pause(NamedTuple):
    milliseconds: int


VERTICAL, HORIZONTAL = 0, 1
# A point moves the pointer there.
Event = Flip | Notch | Pause | Point


class Devices(Protocol):
    name: str

    @property
    def connected(self) -> bool: ...

    async def connect(self, deadline: Deadline) -> None:
        """Get ready to send. This may ask the person."""

    async def can_press(self, key: Key, deadline: Deadline, *, hold: bool = False) -> bool: ...

    async def send(self, events: Sequence[Event], deadline: Deadline) -> None:
        """Returns once the compositor has them. What is down comes up if this process dies."""

    def close(self) -> None: ...
