"""A request, and the job: its state while the engine runs it."""

import asyncio
import os
import time
from collections import deque
from collections.abc import Awaitable, Callable, Mapping, Sequence
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct

from deskhand.backends.protocol import Backend, Picture, Span
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Delivery, Json
from deskhand.core.events import DesktopState
from deskhand.core.geometry import Rect
from deskhand.core.process import Process
from deskhand.core.times import now_ms
from deskhand.core.tree import Node, NodePath, Tree
from deskhand.core.windows import Window
from deskhand.engine.lease import Lease
from deskhand.engine.observe.refmaps import IssuedRefs, RefMapCache, RefStore, SavedRef
from deskhand.engine.undo.writer import JournalWriter
from deskhand.spec.model import Command
from deskhand.spec.requests import RealInput, TaskPart
from deskhand.spec.shared import IDENTIFIER, Looking

MAX_EVENTS = 200
_ENTRIES = 64

Identifier = Annotated[str, Meta(pattern=rf"\A{IDENTIFIER}\Z")]


class Request(Struct, frozen=True, forbid_unknown_fields=True):
    """All that the caller knows and the engine must not take from its own environment."""

    command: str
    args: Json
    home: str
    session: Identifier | None = None
    real_input: RealInput = "forbidden"
    agent_id: Identifier | None = None
    allow_app: tuple[str, ...] = ()
    deny_app: tuple[str, ...] = ()
    # See `spec.requests.Extras`.
    baseline_only: bool = False
    baseline: DesktopState | None = None
    series: Identifier | None = None
    secret: bool = False
    named: str | None = None
    record: bool = False
    task: TaskPart | None = None

    def __post_init__(self) -> None:
        if not os.path.isabs(self.home) or "\0" in self.home:
            raise ValueError("`home` is not an absolute path")


class LastRead(NamedTuple):
    tree: Tree
    picture: Picture
    began: float


class Caches:
    """What an engine keeps from one request to the next. None of it is trusted unchecked."""

    def __init__(self) -> None:
        self.refmaps = RefMapCache()
        # The last window that was quick to read, by how it was asked for.
        self.quick_windows: dict[object, Window] = {}
        # By window id.
        self.last_reads: dict[str, LastRead] = {}
        # When each window's rows were last reloaded, by window id.
        self.reloaded: dict[str, float] = {}
        # The tree that was last put in visual order, and the bounds that this took.
        self.layout: tuple[Node | None, Mapping[str, Rect | None]] = None, {}
        # The passage (hashed) and span that `select-text` last chose, until it is typed over.
        self.selected_text: tuple[int, Span] | None = None
        # The field that was last written with the focus, and that its app may not have read yet.
        self.edited: SavedRef | None = None
        # The fields that were written lately, each by its address and its value's digest.
        self.entered: deque[tuple[str, str]] = deque(maxlen=_ENTRIES)
        # The seconds that each session which records has spent in `wait` since its last action.
        self.waited: dict[str | None, float] = {}


class Job:
    def __init__(
        self,
        request: Request,
        command: Command[object],
        backend: Backend,
        lease: Lease,
        caches: Caches,
        journal: JournalWriter,
    ) -> None:
        self.journal = journal
        self.request = request
        self.command = command
        self.spec = command.spec
        self.backend = backend
        self.lease = lease
        self.caches = caches
        self.refs = RefStore(
            request.home, request.session, caches.refmaps, journal.secrets.occur_in
        )
        self.started = time.monotonic()
        # When something was last sent.
        self.sent_at = self.started
        self.deadline = Deadline(command.budget_ms)
        # Whether drawn text is read in windows that have a tree, too.
        self.ocr = isinstance(command, Looking) and command.ocr
        self.delivery = Delivery.NOT_DELIVERED
        # The window that was read or acted on, for what comes afterwards.
        self.window: Window | None = None
        # The apps that the command is about, so that its reply can say if they have ended.
        self.apps: dict[Process, str] = {}
        # Clear while something is being sent.
        self.at_rest = asyncio.Event()
        self.at_rest.set()
        self.events: list[Json] = []
        # Called once the command has succeeded, before its journal entry is closed.
        self.on_success: Callable[[], Awaitable[None]] | None = None

    def save(self, window: Window, tree: Tree, places: Sequence[NodePath]) -> IssuedRefs:
        """Give these places refs, in a new snapshot."""
        issued = self.refs.save(window, tree, places)
        self.note_issued("snapshot.saved", issued, window)
        return issued

    def expected(self, saved: SavedRef, key: str, seen: str) -> str:
        """The digest that this caller's own actions have left in place of one that a ref saw."""
        if saved.epoch is None:
            return seen
        changes = self.refs.own_changes(saved.window)
        return changes.expected(key, self.request.agent_id, saved.epoch, seen)

    def note_issued(self, event: str, issued: IssuedRefs, window: Window) -> None:
        self.note(event, snapshot_id=issued.snapshot_id, ref_count=issued.ref_count, app=window.app)

    def note(self, event: str, **fields: object) -> None:
        """Record a step for the caller's trace. A long wait keeps its first and its last ones."""
        self.events.append({"event": event, "ts_ms": now_ms(), **fields})
        if len(self.events) > MAX_EVENTS:
            middle = MAX_EVENTS // 2
            gap = self.events[middle]
            count = gap["count"] if gap["event"] == "trace.omitted" else 1
            self.events[middle : middle + 2] = [
                {"event": "trace.omitted", "ts_ms": gap["ts_ms"], "count": count + 1}
            ]
