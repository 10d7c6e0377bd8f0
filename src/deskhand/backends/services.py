"""What a desktop offers besides its apps: clipboard, notifications, tray and a place to draw."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, Protocol

from deskhand.backends.protocol import Route
from deskhand.core.deadline import Deadline
from deskhand.core.geometry import Point
from deskhand.core.notifications import Button, Notification
from deskhand.core.tray import MenuEntry, TrayItem

ClipKind = Literal["file_urls", "image", "text"]


class Clip(NamedTuple):
    kind: ClipKind
    # UTF-8 text, a PNG, or file: URLs with a newline between them.
    content: bytes


class Secret(Exception):
    """The clipboard's owner has marked its content as a password."""


class Clipboard(Protocol):
    async def read(self, kinds: Sequence[ClipKind], deadline: Deadline) -> Clip | None:
        """The first of these kinds that is on offer. Raises Secret rather than return one."""

    async def is_empty(self, deadline: Deadline) -> bool: ...

    async def write(self, clip: Clip, deadline: Deadline) -> Route:
        """The content stays on offer after this process has ended."""

    async def clear(self, deadline: Deadline) -> Route: ...


class Listing(NamedTuple):
    # Newest first.
    notifications: list[Notification]
    # Unix milliseconds, if notifications older than this may be showing unknown to us.
    known_since: int | None = None


class Notifications(Protocol):
    async def current(self, deadline: Deadline) -> Listing: ...

    async def dismiss(self, notification: Notification, deadline: Deadline) -> Route: ...

    async def press(self, notification: Notification, button: Button, deadline: Deadline) -> Route:
        """Fails if the notification server offers no way to."""


class Tray(Protocol):
    async def items(self, deadline: Deadline) -> list[TrayItem]:
        """An app that hangs costs a short wait and has its item marked."""

    async def activate(
        self, item: TrayItem, entry: MenuEntry | None, deadline: Deadline
    ) -> Route: ...


class Ring(NamedTuple):
    """With an inner radius of 0, a disc."""

    inner: int
    outer: int
    rgb: int


class Marker(Protocol):
    """A drawing above all windows that takes neither focus nor input."""

    async def can_show(self, deadline: Deadline) -> bool: ...

    async def show(
        self, centre: Point, rings: Sequence[Ring], seconds: float, deadline: Deadline
    ) -> None:
        """Returns once it is drawn. Later rings cover earlier ones."""


class NoMarker:
    """Where the cursor overlay is not drawn. `cursor-overlay enable` says so."""

    async def can_show(self, deadline: Deadline) -> bool:
        return False

    async def show(
        self, centre: Point, rings: Sequence[Ring], seconds: float, deadline: Deadline
    ) -> None:
        pass


class Services(Protocol):
    @property
    def clipboard(self) -> Clipboard: ...

    @property
    def notifications(self) -> Notifications: ...

    @property
    def tray(self) -> Tray: ...

    @property
    def marker(self) -> Marker: ...

    @property
    def monitoring(self) -> bool:
        """Whether this process is collecting something that would be lost if it ended."""
