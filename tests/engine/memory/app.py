"""An in-memory app and its windows, which a test scripts and then asks what happened."""

import asyncio
import contextlib
import itertools

from deskhand.backends.protocol import FileDialog
from deskhand.backends.quirks import Quirks
from deskhand.core.geometry import Rect
from deskhand.core.process import Process
from deskhand.core.tree import Node
from deskhand.core.windows import unresponsive
from tests.engine.memory.widgets import Expander, Row, Widget

# Above every real pid, so that no signal meant for one of these apps can reach a process.
_pids = itertools.count(2**23)
_LINE, _COLUMN = 30, 100
_CLIPPED_AT = 4096


class Frame(Widget):
    """A window. Its widgets stand one to a line, and those of a row side by side."""

    role = "window"

    def __init__(self, app, title, *widgets, modal=False):
        super().__init__(title, *widgets, role="dialog" if modal else None)
        self.app = app
        self.modal = modal
        self.handle = int(self.address.rpartition("/")[2])
        # The other app that it is a dialog of.
        self.host = None
        self.bounds = Rect(100, 100, 600, 600)
        self.minimized = self.maximized = False
        # The widget that gets the keys while this window is in front.
        self.focus = None
        self.scrolled = 0
        self.has_tree = True
        self.diagnosis = {}
        self.file_dialog = FileDialog()
        # Its picture is black, but for these rectangles on the screen, each with its colour.
        self.drawn = []

    @property
    def blocker(self):
        dialogs = [each for each in self.app.windows if each.modal]
        return dialogs[-1] if dialogs and dialogs[-1] is not self else None

    def raise_(self):
        self.minimized = False
        self.app.stack.remove(self)
        self.app.stack.insert(0, self)

    def close(self):
        self.app.stack.remove(self)

    def layout(self):
        """Each widget's rectangle, parents before their children."""
        rects = {}

        def place(widget, x, y, width):
            rects[widget], bottom = None, y + _LINE
            for index, child in enumerate(_shown_children(widget)):
                if isinstance(widget, Row):
                    place(child, x + index * _COLUMN, y, _COLUMN)
                else:
                    bottom = place(child, x, bottom, width)
            rects[widget] = Rect(x, y, width, bottom - y)
            return bottom

        place(self, self.bounds.x, self.bounds.y - self.scrolled, self.bounds.width)
        return rects | {self: self.bounds}

    def widget_at(self, point):
        return [widget for widget, rect in self.layout().items() if rect.contains(point)][-1]

    def reveal(self, widget):
        self.scrolled += self.layout()[widget].y - self.bounds.y

    def node(self, widget):
        value = None if "secure" in widget.states else widget.value
        return Node(
            widget.address,
            widget.role,
            widget.name,
            value and value[:_CLIPPED_AT],
            states=frozenset(widget.states | ({"focused"} if widget is self.focus else set())),
            actions=widget.actions,
            children=tuple(map(self.node, _shown_children(widget))),
            limits=widget.limits,
            popup_for=widget.popup_for,
            label=widget.label,
            tick_unknown=widget.hides_tick,
            hides_tick=widget.hides_tick,
            missing=widget.missing,
            grid=widget.grid,
            multiline=widget.multiline,
            terminal=widget.terminal,
            clipped=len(value or "") > _CLIPPED_AT,
        )


class App:
    """`log` has what it did, as in ("edit", "Name", "Ada"); `received` each route sent to it."""

    def __init__(self, name, clock, stack, quirks=None):
        self.name = name
        self.process = Process(next(_pids), "memory")
        self.quirks = quirks or Quirks()
        # The windows of all apps, the front one first.
        self.stack = stack
        self.log = []
        self.received = []
        self.running = True
        self.hung = self.working = False
        self.input_method = None
        # Seconds that a read of a whole window takes, and a function that is called meanwhile.
        self.read_takes = 0.01
        self.during_read = None
        self._clock = clock
        # The trees that readers still get, and until when, the oldest first.
        self._past = []

    def __getitem__(self, name):
        """The one widget of that name, in any of its windows."""
        below = (each for window in self.windows for each in window.walk() if each is not window)
        [found] = (each for each in below if each.name == name)
        return found

    @property
    def windows(self):
        """The oldest first."""
        return sorted((each for each in self.stack if each.app is self), key=lambda w: w.handle)

    @property
    def window(self):
        return self.windows[0]

    def open(self, title, *widgets, modal=False):
        self.stack.insert(0, Frame(self, title, *widgets, modal=modal))
        return self.stack[0]

    def after(self, seconds, change, *args):
        """Call `change` with the arguments, so many virtual seconds from now."""

        def apply():
            with self.changing():
                change(*args)

        self._clock.after(seconds, apply)

    @contextlib.contextmanager
    def changing(self):
        """What changes in this block reaches the tree only after the `lag_ms` of its quirks."""
        if lag := self.quirks.lag_ms / 1000:
            trees = {window: window.node(window) for window in self.windows}
            # A hair early, so that a reader that has waited just that long is up to date.
            self._past.append((self._clock.now + lag - 1e-6, trees))
        yield

    def tree_of(self, window):
        past = (trees.get(window) for until, trees in self._past if until > self._clock.now)
        return next(past, None) or window.node(window)

    def hang(self):
        self.hung = True

    def resume(self):
        self.hung = False

    def end(self, returncode=0):
        self.returncode = returncode
        self.running = self.hung = False
        for window in self.windows:
            window.close()

    async def answer(self, deadline):
        """One round trip."""
        await asyncio.sleep(0.001)
        while self.hung:
            if deadline.expired:
                raise unresponsive(self.name, self.process, stopped=False)
            await asyncio.sleep(min(0.05, deadline.remaining))


def _shown_children(widget):
    return [] if isinstance(widget, Expander) and not widget.expanded else widget.children
