"""A recording, as data: a person's clicks and keys, and the reads of the app between them."""

from collections.abc import Callable, Mapping
from contextlib import AbstractAsyncContextManager
from enum import Enum, auto
from typing import Literal, NamedTuple

from msgspec import Struct

from deskhand.core.geometry import Point, Rect
from deskhand.core.tree import Node
from deskhand.core.windows import Window

Button = Literal["left", "middle", "right", "wheel"]


class Key(Enum):
    """All that is kept of a key: what it is for."""

    # It writes, deletes, pastes or moves within a control.
    EDIT = auto()
    TAB = auto()
    SPACE = auto()
    ENTER = auto()
    SHORTCUT = auto()


class Spot(NamedTuple):
    """Where an element is drawn. It may really be up to `drift` further right and down."""

    rect: Rect
    drift: Point = Point(0, 0)


class WindowRead(Struct, frozen=True):
    window: Window
    root: Node
    # By address, for what can be seen.
    spots: Mapping[str, Spot] = {}
    complete: bool = True


class AppRead(Struct, frozen=True):
    """One read of all the app's windows. Times are seconds on one clock."""

    began: float
    at: float
    views: tuple[WindowRead, ...]


class FieldRead(Struct, frozen=True):
    """A read of one field alone. It keeps up with typing where a look would not."""

    began: float
    at: float
    node: Node


class Keyed(Struct, frozen=True):
    at: float
    key: Key


class Pressed(Struct, frozen=True):
    at: float
    point: Point
    # The window system's handle of the window or popup that got it.
    handle: int
    button: Button = "left"
    # Shift, Control or the like was held.
    modified: bool = False


class Released(Struct, frozen=True):
    at: float
    point: Point


class Dismissed(Struct, frozen=True):
    """The window manager asked the app to close a window, as it does for the close button."""

    at: float
    handle: int


class Focused(Struct, frozen=True):
    at: float
    address: str


class Changed(Struct, frozen=True):
    """An element's text, value or tick changed, by whoever's doing."""

    at: float
    address: str


Gesture = Keyed | Pressed | Released | Dismissed
Signal = Gesture | Focused | Changed
RecordedEvent = AppRead | FieldRead | Signal


class Recording(Struct, frozen=True):
    # In the order of `at`, starting with a look.
    events: tuple[RecordedEvent, ...]
    # Why no clicks and keys are among them, if none can be.
    blind: str | None = None


# Called on the event loop. None says only that the app may look different now.
Report = Callable[[Signal | None], None]
# It watches the window's app while it is entered, and yields why input cannot be seen, if so.
Watch = Callable[[Window, Report], AbstractAsyncContextManager[str | None]]
