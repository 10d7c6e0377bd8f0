"""Recordings made in memory, of an app whose elements each have a line of the screen."""

from msgspec.structs import replace

from deskhand.core.geometry import Point, Rect
from deskhand.core.process import Process
from deskhand.core.recording import (
    AppRead,
    Changed,
    Dismissed,
    FieldRead,
    Focused,
    Key,
    Keyed,
    Pressed,
    Recording,
    Released,
    Spot,
    WindowRead,
)
from deskhand.core.tree import NodePath, descend
from deskhand.core.windows import Window
from deskhand.recorder.drafter import draft
from deskhand.tasks.loader import plan_from
from tests.core.trees import n

_LINE = 100


class Script:
    def __init__(self, *children):
        self._now = 0.0
        self._events = []
        self._windows = {}
        self.opens("App", *children)

    def opens(self, title, *children):
        self._windows[title] = n("window", title, *children, at=f"/{title}")
        return self.look()

    def closes(self, title):
        del self._windows[title]
        return self.look()

    def shows(self, address, *, seen=True, **fields):
        def edited(node):
            node = replace(node, children=tuple(map(edited, node.children)))
            return replace(node, **fields) if node.address == address else node

        self._windows = {title: edited(root) for title, root in self._windows.items()}
        if "value" in fields or "states" in fields:
            self._add(Changed, address)
        return self.look() if seen else self

    def look(self):
        return self._add(lambda at: AppRead(at - 0.005, at, self._views()))

    def glimpse(self, address):
        return self._add(lambda at: FieldRead(at - 0.005, at, self._find(address)[1].node))

    def waits(self, seconds):
        self._now += seconds
        return self

    def focuses(self, address):
        return self._add(Focused, address)

    def presses(self, key=Key.EDIT):
        return self._add(Keyed, key)

    def types(self, address, text, *, seen=True):
        self.focuses(address)
        for letter in text:
            grown = self._find(address)[1].node.value + letter
            self.presses().shows(address, value=grown, seen=seen)
        return self

    def clicks(self, address, *, off=0, to=None, **how):
        view, _ = self._find(address)
        x, y = 50, view.spots[address].rect.y + 25
        self.waits(0.5)._add(lambda at: Pressed(at, Point(x + off, y), view.window.handle, **how))
        return self._add(Released, view.spots[to].rect.centre if to else Point(x + off, y))

    def dismisses(self, title):
        return self._add(Dismissed, self._find(f"/{title}")[0].window.handle)

    def drafted(self, blind=None):
        """Its steps and its gaps, without what all of them have. The plan must load."""
        result = draft(Recording(tuple(self._events), blind), "app")
        plan_from(result.plan("draft"), "the draft")
        return _bare(result.steps), _bare(result.to_complete())

    def _add(self, kind, *fields):
        self._now += 0.01
        self._events.append(kind(self._now, *fields))
        return self

    def _find(self, address):
        return next((v, p) for v in self._views() if (p := NodePath(v.root).find(address)))

    def _views(self):
        return tuple(
            WindowRead(
                Window(title, title, "app", Process(1, "1"), root.address, hash(title)),
                root,
                _spots(root),
            )
            for title, root in self._windows.items()
        )


def _spots(root):
    return {
        node.address: Spot(Rect(0, line * _LINE, 100, _LINE * len(list(descend(node))) - 50))
        for line, node in enumerate(descend(root))
    }


def _bare(value):
    if isinstance(value, dict):
        return {key: _bare(each) for key, each in value.items() if key != "app"}
    return [_bare(each) for each in value] if isinstance(value, list) else value
