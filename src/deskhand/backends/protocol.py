"""The back end protocol: what the engine needs of a platform. Every failure is a DeskhandError."""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from enum import Enum, auto
from typing import TYPE_CHECKING, Literal, NamedTuple, Protocol

from deskhand.backends.quirks import Quirks
from deskhand.core.cells import Block
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.core.geometry import Point, Rect
from deskhand.core.keys import Combo
from deskhand.core.notifications import Button, Notification
from deskhand.core.process import Exit, Process
from deskhand.core.tray import MenuEntry, TrayItem
from deskhand.core.tree import Grid, Node, NodePath, Tree
from deskhand.core.windows import App, Window, unresponsive
from deskhand.host import processes

if TYPE_CHECKING:
    from PIL.Image import Image


class Layer(NamedTuple):
    """One of the services that a desktop is made of."""

    name: str
    ok: bool
    detail: str
    fix: str | None = None


class Element(NamedTuple):
    window: Window
    place: NodePath

    @property
    def node(self) -> Node:
        return self.place.node


class Detail(NamedTuple):
    """What a read should include although it is costly."""

    undrawn_cells: bool = False
    every_id: bool = False
    closed_menus: bool = False
    # All the pages of a document, and all of each text.
    whole_text: bool = False
    # Without it, what is in hidden panes and closed menus may be as an earlier read found it,
    # and may lack its actions. A closed menu's items may lack their names and ids too.
    concealed: bool = True
    # False for a read that OCR could add nothing to.
    drawn_text: bool = True


class Reply(Enum):
    ACCEPTED = auto()
    # The app said no, so nothing happened and another route may be tried.
    REFUSED = auto()
    # Sent, but the app is too busy to say so.
    SILENT = auto()


class Operation(Enum):
    """What an `Actor` can do to an element."""

    INVOKE = auto()
    INSERT_TEXT = auto()
    SELECT = auto()
    SELECT_TEXT = auto()
    FOCUS = auto()
    REVEAL = auto()
    SCROLL = auto()


class Route(NamedTuple):
    """One way to deliver an action. Planning it changed nothing; `send` does, once."""

    label: str
    send: Callable[[], Awaitable[Reply]]
    physical: bool = False
    # It selects a row, and may leave the list's current row where it was.
    highlights_only: bool = False
    # Other rows were selected when it was planned, in view or not. It may fail to clear them.
    others_selected: bool = False


Edge = Literal["top", "bottom"]


class Scroller(NamedTuple):
    """A scroll bar, and the pane that it moves."""

    pane: NodePath
    position: float
    lowest: float
    highest: float
    # How far one notch of a wheel would move it.
    notch: float
    move: Callable[[float], Route]


class Span(NamedTuple):
    """Part of a text, counted as Python counts. An empty one is a caret."""

    start: int
    end: int


class Formatting(NamedTuple):
    """How a run of text looks. None where the app does not say."""

    bold: bool | None = None
    italic: bool | None = None
    underline: bool | None = None
    strikethrough: bool | None = None
    font: str | None = None
    size: str | None = None
    color: str | None = None


class Passage(NamedTuple):
    """Text within which a selection can be made: a field's, or a paragraph's up to a link."""

    place: NodePath
    text: str
    # None if it is elsewhere, or not reported. It may reach beyond this passage.
    selection: Span | None
    select: Callable[[Span], Route | None]
    delete: Callable[[Span], Route | None]
    reports_selection: bool = True
    # Of each run in a span, where that is told.
    formatting: Callable[[Span, Deadline], Awaitable[list[Formatting]]] | None = None


class FileDialog(NamedTuple):
    """How a window would be answered, if it is a file dialog."""

    # Its toolkit says that it is one. If not, it may be one even so.
    is_proven: bool = False
    # Each is tried while it stays open.
    accept_keys: tuple[Combo, ...] = (Combo((), "Return"),)


class SheetState(NamedTuple):
    # What the name box shows: a cell, a range, or the name of one.
    selection: str
    # What the formula bar shows.
    entry: str
    editing: bool


class Sheet(Protocol):
    """A spreadsheet's name box and formula bar, which reach its cells even if it has no tree."""

    # The cells that it is known to have.
    size: Block
    # The address of that element.
    formula_bar: str

    async def state(self, deadline: Deadline) -> SheetState: ...

    def go_to(self, name: str) -> Route: ...

    async def fill(self, text: str, deadline: Deadline) -> Route | None:
        """Replace the "=" with which an edit was begun."""

    async def selected_count(self, deadline: Deadline) -> int:
        """0 if only the cursor's cell is, or if that is not told."""

    async def used_range(self, deadline: Deadline) -> Block | None:
        """From A1. No cell outside it has content."""


class Hold(NamedTuple):
    """A key combination or a mouse button that is being held down."""

    name: str
    session: str | None


class Grab(NamedTuple):
    """Something that would get a click in place of the window."""

    # Where the app's own popups are. With none, it is something else that has the pointer.
    popups: list[Rect]


class Channel(NamedTuple):
    """How real input travels."""

    # The first part of its steps' labels.
    name: str
    # What may lie over a window without `reaches` knowing.
    unseen: tuple[str, ...] = ()
    # False where a hold would end with the command that began it.
    can_hold: bool = True
    # Keys are sent in one step with the check that their `Recipient` has the keyboard.
    checks_focus: bool = False


# Whom keys are for: one window, any window of an app, or whatever has the focus.
Recipient = Window | Process | None


class Display(NamedTuple):
    id: str
    bounds: Rect
    primary: bool
    # Without panels and docks, where the system tells.
    work_area: Rect | None = None


class Cover(NamedTuple):
    """A window or a popup that lies over another."""

    area: Rect
    pid: int
    # Its handle, if it is a popup that can be pictured as a window can.
    popup: int = 0


class Picture(NamedTuple):
    # Other pictures may share it, so only a copy may be changed.
    image: "Image"
    bounds: Rect
    # Other windows hide part of what was asked for.
    occluded: bool = False
    # Those windows, and the popups of its own app.
    covers: Sequence[Cover] = ()
    pointer: Point | None = None
    # A window's area without its frame, where that is told.
    content: Rect | None = None


class Directory(Protocol):
    async def layers(self, deadline: Deadline) -> list[Layer]:
        """Lowest first."""

    async def request_access(self, deadline: Deadline) -> None:
        """Have the system ask the person for what is missing."""

    async def apps(self, deadline: Deadline, name: str | None = None) -> list[App]:
        """All running apps, or those that answer to the name."""

    async def windows(self, apps: Sequence[App], deadline: Deadline) -> list[Window]:
        """Focused first. An app that hangs costs a short wait and has its windows marked."""

    async def focused_app(self, deadline: Deadline) -> list[App]:
        """The apps that may own the focused window."""

    async def refresh(self, window: Window, deadline: Deadline) -> Window:
        """The same window as it is now."""

    def is_working(self, process: Process) -> bool:
        """Whether it is seen to be computing at this instant, though it may still answer."""

    def exit_of(self, app: str, process: Process) -> Exit | None:
        """None while it runs."""

    def last_exit(self, name: str) -> Exit | None:
        """Of the newest app that was listed with this name or pid, if it has ended."""

    def as_seen(self, path: str) -> str:
        """The path by which to look at what the apps have there. A sandbox has its own files."""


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
        self, window: Window, places: Sequence[NodePath], deadline: Deadline
    ) -> dict[str, Rect]:
        """By address. Leaves out those that are not on any screen."""

    async def text(self, element: Element, span: slice, deadline: Deadline) -> tuple[str, int]:
        """Part of a clipped value, and its whole length."""

    async def read_part(self, table: Element, part: Grid, deadline: Deadline) -> Tree | None:
        """The path to a table that has a grid, and that part of it."""

    async def read_whole(self, element: Element, deadline: Deadline) -> Tree | None:
        """The path to an element, with its pages that are out of view and no text clipped."""

    async def rows(self, terminal: Element, deadline: Deadline) -> list[str]:
        """Those in view, each with its line break unless it is only wrapped."""

    async def rows_named(self, table: Element, text: str, deadline: Deadline) -> list[int]:
        """The rows of such a table that have a cell with this whole text."""

    async def formula(self, cell: Element, deadline: Deadline) -> tuple[str, bool]:
        """A cell's formula, and whether that is all of it."""

    async def number(self, element: Element, deadline: Deadline) -> float | None:
        """The number behind the text of a slider, a spin button or a cell, if that is told."""

    async def input_method(self, window: Window, deadline: Deadline) -> str | None:
        """The name of one that may turn the keys for this window into other text."""

    async def file_dialog(self, window: Window, deadline: Deadline) -> FileDialog: ...

    async def cover(self, element: Element, point: Point, deadline: Deadline) -> str | None:
        """Another element of the window that would get a click at this point, if one would."""

    async def drift(self, element: Element, deadline: Deadline) -> Point:
        """How many pixels right and down of its bounds the element may really be."""

    async def header_insets(self, table: Element, deadline: Deadline) -> Point:
        """How many pixels at its left and its top are headers, under which its cells scroll.

        A negative x counts from its right.
        """

    async def quirks(self, window: Window, deadline: Deadline) -> Quirks: ...


class Actor(Protocol):
    """Each method plans a route through the accessibility API, or finds that there is none."""

    def label(self, operation: Operation) -> str:
        """The label of its usual route, for a step that was not needed."""

    async def invoke(self, element: Element, action: str, deadline: Deadline) -> Route | None: ...

    async def set_text(self, element: Element, text: str, deadline: Deadline) -> Route | None: ...

    async def insert_text(
        self, element: Element, text: str, deadline: Deadline
    ) -> Route | None: ...

    async def set_number(
        self, element: Element, number: float, deadline: Deadline
    ) -> Route | None: ...

    async def select(self, item: Element, deadline: Deadline) -> Route | None:
        """Make a row, tab or option the only chosen one."""

    async def highlight(self, container: Element, index: int, deadline: Deadline) -> Route | None:
        """For virtual lists only. The index is a guess, so its result must be checked."""

    async def focus(self, element: Element, deadline: Deadline) -> Route | None: ...

    async def reveal(
        self, element: Element, deadline: Deadline, edge: Edge | None = None
    ) -> Route | None:
        """Scroll it into view: anywhere, or to that edge of its pane."""

    async def scroller(
        self, element: Element, deadline: Deadline, *, vertical: bool
    ) -> Scroller | None:
        """The nearest scroll bar that moves the element, or what is in it."""

    async def passages(self, element: Element, deadline: Deadline) -> list[Passage]:
        """All the text at and below the element, in reading order, but for secure fields'."""

    async def sheet(self, element: Element, deadline: Deadline) -> Sheet | None:
        """If the element is a spreadsheet's grid, or is in the bar above it."""


class Input(Protocol):
    """The real pointer and keyboard. Each call returns once the app has taken the input in."""

    @property
    def channel(self) -> Channel: ...

    async def check(self, combo: Combo, deadline: Deadline) -> None:
        """Raise if the combination cannot be sent."""

    async def move(self, point: Point, deadline: Deadline) -> None: ...

    async def pace(self, point: Point) -> None:
        """Wait until a click there would not join the last one into a double click."""

    async def click(
        self, point: Point, button: str, count: int, modifiers: Sequence[str], deadline: Deadline
    ) -> None: ...

    async def wheel(
        self, point: Point, dx: int, dy: int, modifiers: Sequence[str], deadline: Deadline
    ) -> None:
        """Positive is right and up."""

    async def press(self, combo: Combo, deadline: Deadline, to: Recipient = None) -> None: ...

    async def type(self, text: str, deadline: Deadline, to: Recipient = None) -> None: ...

    async def hold(
        self, hold: Hold, combo: Combo, button: str | None, limit_ms: int, deadline: Deadline
    ) -> None:
        """Press and keep down, until it is released, the limit passes or this process dies."""

    async def holds(self, deadline: Deadline) -> list[Hold]: ...

    async def release(self, holds: Sequence[Hold], deadline: Deadline) -> None: ...

    async def reaches(self, window: Window, point: Point, deadline: Deadline) -> bool:
        """Whether the window, or a popup of its app, is on top at the point."""

    async def grab(self, window: Window, point: Point | None, deadline: Deadline) -> Grab | None:
        """What would take a click from this window, anywhere or at the point, if that is known."""


class Screen(Protocol):
    async def displays(self, deadline: Deadline) -> list[Display]:
        """Primary first."""

    async def capture(
        self, subject: Window | Rect, deadline: Deadline, *, may_ask: bool = True
    ) -> Picture:
        """Without `may_ask`, it fails rather than have the system ask the person."""

    async def covering(self, window: Window, deadline: Deadline) -> set[int]:
        """The pids of all that is drawn over the window's place, popups included."""

    async def close(self, window: Window, deadline: Deadline) -> None:
        """Ask, as the close button does."""

    async def arrange(self, window: Window, change: str, deadline: Deadline) -> None:
        """Ask to focus, minimize, maximize or restore it."""

    async def place(self, window: Window, bounds: Rect, deadline: Deadline) -> None: ...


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

    async def primary(self, deadline: Deadline) -> str | None:
        """The text that was last selected, where the system has such a selection."""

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


class Backend(Protocol):
    @property
    def directory(self) -> Directory: ...

    @property
    def reader(self) -> Reader: ...

    @property
    def actor(self) -> Actor: ...

    @property
    def input(self) -> Input: ...

    @property
    def screen(self) -> Screen: ...

    @property
    def services(self) -> Services: ...

    @property
    def attached(self) -> bool:
        """Whether any part of a desktop has been reached."""

    @property
    def gone(self) -> asyncio.Event:
        """Set when the desktop ends."""

    async def close(self) -> None: ...


def no_answer_from(window: Window) -> DeskhandError:
    return unresponsive(window.app, window.process, stopped=processes.is_stopped(window.process))
