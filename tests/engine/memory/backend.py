"""The in-memory back end: the directory, the reader and the actor, over scripted apps."""

import asyncio
from functools import partial

from msgspec.structs import replace

from deskhand.backends.protocol import Detail, Layer, Passage, Reply, Route, Span
from deskhand.core import windows
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Point
from deskhand.core.process import Exit
from deskhand.core.tree import Tree, descend
from tests.engine.memory.devices import MemoryInput, MemoryScreen, frame_of
from tests.engine.memory.services import MemoryServices
from tests.engine.memory.sheet import Sheet
from tests.engine.memory.widgets import Fault, Field, Option, Slider

_HUNG_APP_SECONDS = 0.25


class MemoryBackend:
    def __init__(self):
        self.apps = []
        # The windows of all apps, the front one first.
        self.stack = []
        self.directory = MemoryDirectory(self.apps, self.stack)
        self.reader = MemoryReader(self.stack)
        self.actor = MemoryActor(self.stack)
        self.input = MemoryInput(self.stack)
        self.screen = MemoryScreen(self.stack)
        self.services = MemoryServices()
        self.attached = True
        self.gone = asyncio.Event()

    async def close(self):
        self.attached = False


class MemoryDirectory:
    def __init__(self, apps, stack):
        self._apps = apps
        self._stack = stack

    async def layers(self, deadline):
        return [Layer("memory", True, "the apps are in this process")]

    async def request_access(self, deadline):
        """None is missing."""

    async def apps(self, deadline, name=None):
        running = (app for app in self._apps if app.running)
        return [_listed(app) for app in running if name in (None, app.name, str(app.process.pid))]

    async def windows(self, apps, deadline):
        processes = {app.process for app in apps}
        if any(app.hung and app.process in processes for app in self._apps):
            await asyncio.sleep(_HUNG_APP_SECONDS)
        return [self._window(frame) for frame in self._stack if frame.app.process in processes]

    async def focused_app(self, deadline):
        return [_listed(frame.app) for frame in self._stack[:1]]

    async def refresh(self, window, deadline):
        return self._window(await _answering(self._stack, window, deadline))

    def is_working(self, process):
        return any(app.working and app.process == process for app in self._apps)

    def exit_of(self, app, process):
        return self.last_exit(str(process.pid))

    def as_seen(self, path):
        return path

    def last_exit(self, name):
        for app in reversed(self._apps):
            if name in (app.name, str(app.process.pid)):
                return None if app.running else Exit(app.name, app.process, app.returncode)
        return None

    def _window(self, frame):
        app = frame.app
        return windows.Window(
            f"w-{app.process.pid}-{frame.handle}",
            frame.name,
            app.name,
            app.process,
            address=frame.address if frame.has_tree else None,
            handle=frame.handle,
            kind="sheet" if frame.modal else "window",
            bounds=frame.bounds,
            focused=frame is self._stack[0] and not frame.minimized,
            minimized=frame.minimized,
            maximized=frame.maximized,
            unresponsive=app.hung,
            blocked_by=frame.blocker and frame.blocker.name,
        )


class MemoryReader:
    """Every row is in the tree: no widget has a grid, a formula or anything drawn over it."""

    def __init__(self, stack):
        self._stack = stack

    async def read(self, window, deadline, detail=Detail()):
        frame = await _answering(self._stack, window, deadline)
        if not frame.has_tree:
            raise DeskhandError(
                Code.ACTION_NOT_SUPPORTED, "It has no tree", "Take a picture.", **frame.diagnosis
            )
        app = frame.app
        # Taken first, so that what changes during the read is missing from it.
        root, complete = app.tree_of(frame), app.read_takes <= deadline.remaining
        if app.during_read:
            app.during_read()
        await asyncio.sleep(min(app.read_takes, deadline.remaining))
        if not complete:
            root = replace(root, children=root.children[: len(root.children) // 2], cut=True)
        return Tree(root, complete)

    async def read_branch(self, window, path, whole_from, deadline):
        frame = await _answering(self._stack, window, deadline)
        root = _branch(frame.app.tree_of(frame), path[: whole_from + 1])
        return root and Tree(root)

    async def bounds(self, window, places, deadline):
        frame = await _answering(self._stack, window, deadline)
        wanted = {place.node.address for place in places}
        return {each.address: at for each, at in frame.layout().items() if each.address in wanted}

    async def text(self, element, span, deadline):
        value = (await _widget(self._stack, element, deadline)).value
        return value[span], len(value)

    async def read_part(self, table, part, deadline):
        return None

    async def read_whole(self, element, deadline):
        widget = await _widget(self._stack, element, deadline)
        pages = getattr(widget, "pages_out_of_view", None)
        if pages is None:
            return None
        node = replace(element.node, children=(*element.node.children, *pages), missing=None)
        for place in element.place.ancestors():
            node = replace(place.node, children=(node,))
        return Tree(node)

    async def rows(self, terminal, deadline):
        return (await _widget(self._stack, terminal, deadline)).value.splitlines(keepends=True)

    async def rows_named(self, table, text, deadline):
        rows = table.node.children
        return [n for n, row in enumerate(rows) if any(each.name == text for each in descend(row))]

    async def formula(self, cell, deadline):
        return "", True

    async def number(self, element, deadline):
        return None

    async def input_method(self, window, deadline):
        return frame_of(self._stack, window).app.input_method

    async def file_dialog(self, window, deadline):
        return frame_of(self._stack, window).file_dialog

    async def cover(self, element, point, deadline):
        return None

    async def drift(self, element, deadline):
        return Point(0, 0)

    async def header_insets(self, table, deadline):
        return Point(0, 0)

    async def quirks(self, window, deadline):
        return frame_of(self._stack, window).app.quirks


class MemoryActor:
    """A route is labelled "memory." and its name. There are no scroll bars or virtual lists."""

    def __init__(self, stack):
        self._stack = stack

    def label(self, operation):
        return f"memory.{operation.name.lower()}"

    async def invoke(self, element, action, deadline):
        widget = await _widget(self._stack, element, deadline)
        return _route(widget, action, widget.click) if widget and action in widget.actions else None

    async def set_text(self, element, text, deadline):
        return await self._plan(element, deadline, Field, "set_text", lambda w: w.enter(text))

    async def insert_text(self, element, text, deadline):
        return await self._plan(element, deadline, Field, "insert_text", lambda w: w.insert(text))

    async def set_number(self, element, number, deadline):
        return await self._plan(element, deadline, Slider, "set_number", lambda w: w.enter(number))

    async def select(self, item, deadline):
        return await self._plan(item, deadline, Option, "select", Option.click)

    async def highlight(self, container, index, deadline):
        return None

    async def focus(self, element, deadline):
        return await self._plan(element, deadline, Field, "focus", Field.take_focus)

    async def reveal(self, element, deadline, edge=None):
        widget = await _widget(self._stack, element, deadline)
        return widget and _route(widget, "reveal", partial(widget.window.reveal, widget))

    async def scroller(self, element, deadline, *, vertical):
        return None

    async def sheet(self, element, deadline):
        widget = await _widget(self._stack, element, deadline)
        return (
            next((each for each in widget.lineage() if isinstance(each, Sheet)), None)
            if widget
            else None
        )

    async def passages(self, element, deadline):
        widget = await _widget(self._stack, element, deadline)
        fields = {each.address: each for each in widget.walk() if isinstance(each, Field)}
        places = (each for each in element.place.walk() if "secure" not in each.node.states)
        return [_passage(at, fields[at.node.address]) for at in places if at.node.address in fields]

    async def _plan(self, element, deadline, kind, name, effect):
        widget = await _widget(self._stack, element, deadline)
        return _route(widget, name, partial(effect, widget)) if isinstance(widget, kind) else None


def _route(widget, name, effect):
    """Like a toolkit, it acts on the widget whatever that has come to stand for or to be."""
    app, fault = widget.window.app, widget.faults.get(name)

    async def send():
        app.received.append(name)
        if fault not in (Fault.REFUSES, Fault.LIES):
            app.after(widget.delay, effect)
        await asyncio.sleep(widget.takes or 0.001)
        if fault is Fault.CRASHES:
            app.end()
            raise windows.unresponsive(app.name, app.process, stopped=False)
        return {Fault.REFUSES: Reply.REFUSED, Fault.SILENT: Reply.SILENT}.get(fault, Reply.ACCEPTED)

    return None if fault is Fault.ABSENT else Route(f"memory.{name}", send)


def _passage(place, field):
    is_reported = field.faults.get("selection") is not Fault.ABSENT
    return Passage(
        place,
        field.value,
        Span(*field.selection) if is_reported else None,
        lambda span: _route(field, "select_text", partial(field.select, *span)),
        lambda span: _route(field, "delete_text", partial(field.delete, *span)),
        is_reported,
    )


def _listed(app):
    handles = frozenset(frame.handle for frame in app.windows)
    guests = frozenset(frame.handle for frame in app.stack if frame.host is app)
    return windows.App(app.name, app.process, True, bool(handles), False, handles, guests)


def _branch(node, path):
    if node.address != path[0]:
        return None
    if len(path) == 1:
        return node
    child = next(filter(None, (_branch(each, path[1:]) for each in node.children)), None)
    return child and replace(node, children=(child,))


async def _answering(stack, window, deadline):
    await frame_of(stack, window).app.answer(deadline)
    # It may have closed meanwhile.
    return frame_of(stack, window)


async def _widget(stack, element, deadline):
    frame = await _answering(stack, element.window, deadline)
    return next((each for each in frame.walk() if each.address == element.node.address), None)
