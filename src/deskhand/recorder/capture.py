"""Capturing a recording: following one app, where an event says when to look and a read what is."""

import asyncio
import contextlib
import time
from collections.abc import Callable, Sequence

from msgspec.structs import astuple, replace

from deskhand.backends.protocol import Backend, Element
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Point
from deskhand.core.recording import (
    AppRead,
    Changed,
    FieldRead,
    Gesture,
    RecordedEvent,
    Recording,
    Signal,
    Spot,
    Watch,
    WindowRead,
)
from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.vocabulary import OUT_OF_SIGHT
from deskhand.core.windows import App, Window, no_window, only_app
from deskhand.engine.observe.scope import apps_named
from deskhand.host import processes

_LOOK_MS = 5000
_SHORTEST_PAUSE, _IDLE_PAUSE = 0.02, 0.1
# Apps do not announce every change. So each gesture earns these looks too.
_FOLLOW_UPS = (0.3, 1.0, 2.5)
# What the last gesture does is waited for, however soon after it the recording ends.
_LAST_WORD = 0.4


async def app_to_record(backend: Backend, name: str) -> App:
    deadline = Deadline(_LOOK_MS)
    apps = await apps_named(backend.directory, name, deadline)
    owners = {window.process for window in await backend.directory.windows(apps, deadline)}
    found = [app for app in apps if app.process in owners]
    if not found:
        raise no_window(f"--app {name!r}")
    return only_app(found, name)


class Recorder:
    def __init__(
        self, backend: Backend, watch: Watch, app: App, looked: Callable[[AppRead], None]
    ) -> None:
        self._looked = looked
        self._backend = backend
        self._watch = watch
        self._app = app
        self._events: list[RecordedEvent] = []
        self._views: dict[str, WindowRead] = {}
        self._drifts: dict[str, Point] = {}
        self._due = asyncio.Event()
        self._fields: dict[str, Element] = {}
        self._edited: set[str] = set()
        self._typing = asyncio.Event()
        self._follow_ups: list[asyncio.TimerHandle] = []
        self._last_gesture = 0.0
        self.ended: str | None = None

    def stop(self, reason: str) -> None:
        self.ended = self.ended or reason
        self._due.set()

    async def record(self, begun: Callable[[str | None], None]) -> Recording:
        """Until `stop`, or the app's end. `begun` is told why input cannot be seen, if so."""
        async with self._watch(await self._first_window(), self._report) as blind:
            await self._look()
            # Nothing can be said of what was done before the app was first seen.
            del self._events[:-1]
            begun(blind)
            following = asyncio.create_task(self._follow_typing())
            try:
                await self._follow_app()
            finally:
                following.cancel()
        return Recording(tuple(sorted(self._events, key=lambda each: each.at)), blind)

    async def _follow_app(self) -> None:
        while not self.ended:
            await self._due.wait()
            self._due.clear()
            began = time.monotonic()
            await self._look_or_end()
            # A slow look earns a pause, so that recording never takes over the app.
            least = _IDLE_PAUSE if began > self._last_gesture + _FOLLOW_UPS[-1] else _SHORTEST_PAUSE
            await asyncio.sleep(max(least, (time.monotonic() - began) / 2))
        await asyncio.sleep(self._last_gesture + _LAST_WORD - time.monotonic())
        await self._look_or_end()

    async def _follow_typing(self) -> None:
        """Enter may empty a field, or close its window, a moment after the last letter."""
        while await self._typing.wait():
            self._typing.clear()
            while self._edited:
                if field := self._fields.get(self._edited.pop()):
                    with contextlib.suppress(DeskhandError):
                        await self._read_field(field)

    async def _read_field(self, field: Element) -> None:
        began, address = time.monotonic(), field.node.address
        path, deadline = field.place.path(), Deadline(_LOOK_MS)
        tree = await self._backend.reader.read_branch(field.window, path, len(path) - 1, deadline)
        if tree and tree.complete and (place := NodePath(tree.root).find(address)):
            self._events.append(FieldRead(began, time.monotonic(), place.node))

    def _report(self, signal: Signal | None) -> None:
        self._due.set()
        if signal is None or self.ended:
            return
        self._events.append(signal)
        if isinstance(signal, Changed):
            self._edited.add(signal.address)
            self._typing.set()
        if isinstance(signal, Gesture):
            self._last_gesture = signal.at
            for timer in self._follow_ups:
                timer.cancel()
            later = asyncio.get_running_loop().call_later
            self._follow_ups = [later(delay, self._due.set) for delay in _FOLLOW_UPS]

    async def _first_window(self) -> Window:
        deadline = Deadline(_LOOK_MS)
        windows = await self._backend.directory.windows([self._app], deadline)
        if not windows:
            raise no_window(f"--app {self._app.name!r}")
        window = max(windows, key=lambda each: (bool(each.address), bool(each.handle)))
        if window.address is None:
            # The reader says why, and what to do about it.
            await self._backend.reader.read(window, deadline)
        return window

    async def _look_or_end(self) -> None:
        """No failure loses what has been recorded."""
        began = time.monotonic()
        try:
            await self._look()
        except DeskhandError as error:
            if error.code in (Code.APP_UNRESPONSIVE, Code.TIMEOUT, Code.WINDOW_NOT_FOUND):
                asyncio.get_running_loop().call_later(_FOLLOW_UPS[0], self._due.set)
            else:
                self.stop("desktop_lost")
        if not processes.is_running(self._app.process):
            self._events.append(AppRead(began, time.monotonic(), ()))
            self.stop("app_ended")
        elif not self._views:
            # An app leaves the bus a moment before it ends, and then has no way to say so.
            asyncio.get_running_loop().call_later(_FOLLOW_UPS[0], self._due.set)

    async def _look(self) -> None:
        began, deadline = time.monotonic(), Deadline(_LOOK_MS)
        windows = await self._backend.directory.windows([self._app], deadline)
        readable = [each for each in windows if each.address or each.unresponsive]
        views = [await self._view(window, deadline) for window in readable]
        self._views = {view.window.id: view for view in views}
        self._fields = {
            place.node.address: Element(view.window, place)
            for view in views
            for place in NodePath(view.root).walk()
            if place.node.role == "textfield"
        }
        look = AppRead(began, time.monotonic(), tuple(views))
        self._events.append(look)
        self._looked(look)

    async def _view(self, window: Window, deadline: Deadline) -> WindowRead:
        """It shares all that it can with the last one, so that a long recording stays small."""
        tree = await self._backend.reader.read(window, deadline)
        last = self._views.get(window.id)
        known = {node.address: node for node in descend(last.root)} if last else {}
        root = _shared(tree.root, known)
        # A button may be gone a moment after its click, so its place must be known beforehand.
        shown = [each for each in NodePath(root).walk() if not each.node.states & OUT_OF_SIGHT]
        spots = await self._spots(window, shown, deadline)
        return WindowRead(
            window, root, last.spots if last and last.spots == spots else spots, tree.complete
        )

    async def _spots(
        self, window: Window, places: Sequence[NodePath], deadline: Deadline
    ) -> dict[str, Spot]:
        reader = self._backend.reader
        bounds = await reader.bounds(window, places, deadline)
        spots = {}
        for place in (each for each in places if each.node.address in bounds):
            drift = Point(0, 0)
            if place.parent and place.node.interactive:
                parent = place.parent.node.address
                if parent not in self._drifts:
                    self._drifts[parent] = await reader.drift(Element(window, place), deadline)
                drift = self._drifts[parent]
            spots[place.node.address] = Spot(bounds[place.node.address], drift)
        return spots


def _shared(node: Node, known: dict[str, Node]) -> Node:
    node = replace(node, children=tuple(_shared(child, known) for child in node.children))
    old = known.get(node.address)
    return old if old and astuple(old) == astuple(node) else node
