"""What the engine needs from a platform. Every failure is a DeskhandError."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, NamedTuple, Protocol

from deskhand.core.deadline import Deadline
from deskhand.core.geometry import Rect
from deskhand.core.tree import Node, Place, Tree
from deskhand.core.windows import App, Window

if TYPE_CHECKING:
    from PIL.Image import Image

    from deskhand.backends.services import Services


class Layer(NamedTuple):
    """One of the services that a desktop is made of."""

    name: str
    ok: bool
    detail: str
    fix: str | None = None


class Element(NamedTuple):
    window: Window
    place: Place

    @property
    def node(self) -> Node:
        return self.place.node


class Detail(NamedTuple):
    """What a read should include although it is costly."""

    undrawn_cells: bool = False
    every_id: bool = False


class Reply(Enum):
    ACCEPTED = auto()
    # The app said no, so nothing happened and another route may be tried.
    REFUSED = auto()
    # Sent, but the app is too busy to say so.
    SILENT = auto()


class Route(NamedTuple):
    """One way to deliver an action. Planning it changed nothing; `send` does, once."""

    label: str
    send: Callable[[], Awaitable[Reply]]
    physical: bool = False


class Display(NamedTuple):
    id: str
    bounds: Rect
    primary: bool


class Picture(NamedTuple):
    image: "Image"
    bounds: Rect
    # Other windows hide part of what was asked for.
    occluded: bool = False


class Directory(Protocol):
    async def layers(self, deadline: Deadline) -> list[Layer]:
        """Lowest first."""

    async def apps(self, deadline: Deadline, name: str | None = None) -> list[App]:
        """All running apps, or those that answer to the name."""

    async def windows(self, apps: Sequence[App], deadline: Deadline) -> list[Window]:
        """Focused first. An app that hangs costs a short wait and has its windows marked."""

    async def focused_app(self, deadline: Deadline) -> list[App]:
        """The apps that may own the focused window."""

    async def refresh(self, window: Window, deadline: Deadline) -> Window:
        """The same window as it is now."""


class Reader(Protocol):
    async def read(self, window: Window, deadline: Deadline, detail: Detail = ...) -> Tree:
        """The whole window, or as much as the deadline allows."""

    async def read_branch(
        self, window: Window, path: Sequence[str], whole_from: int, deadline: Deadline
    ) -> Tree | None:
        """The nodes along a path from the root, and all below `path[whole_from]`.

        None if that part of the path no longer holds.
        """

    async def bounds(
        self, window: Window, addresses: Sequence[str], deadline: Deadline
    ) -> dict[str, Rect]:
        """Leaves out those that are not on any screen."""

    async def text(self, element: Element, span: slice, deadline: Deadline) -> tuple[str, int]:
        """Part of a clipped value, and its whole length."""

    async def lag_ms(self, window: Window, deadline: Deadline) -> int:
        """How far the tree may trail what the app shows."""


class Actor(Protocol):
    """Each method plans a route through the accessibility API, or finds that there is none."""

    async def invoke(self, element: Element, action: str, deadline: Deadline) -> Route | None: ...

    async def set_text(self, element: Element, text: str, deadline: Deadline) -> Route | None: ...

    async def insert_text(
        self, element: Element, text: str, deadline: Deadline
    ) -> Route | None: ...

    async def set_number(
        self, element: Element, number: float, deadline: Deadline
    ) -> Route | None: ...


class Screen(Protocol):
    async def displays(self, deadline: Deadline) -> list[Display]:
        """Primary first."""

    async def capture(self, subject: Window | Rect, deadline: Deadline) -> Picture: ...

    async def close(self, window: Window, deadline: Deadline) -> None:
        """Ask, as the close button does."""


class Backend(Protocol):
    @property
    def directory(self) -> Directory: ...

    @property
    def reader(self) -> Reader: ...

    @property
    def actor(self) -> Actor: ...

    @property
    def screen(self) -> Screen: ...

    @property
    def services(self) -> "Services": ...

    @property
    def attached(self) -> bool:
        """Whether any part of a desktop has been reached."""

    @property
    def gone(self) -> asyncio.Event:
        """Set when the desktop ends."""

    async def close(self) -> None: ...
