"""Scroll bars: finds the one that moves an element."""

from typing import NamedTuple

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import Role, State, state_bits
from deskhand.backends.linux.atspi.objects import is_real, path_of
from deskhand.backends.linux.atspi.peer import expect
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.dbus.connection import Call, get
from deskhand.core.tree import NodePath

# A pane holds its content and a few bars. Anything with more children is no pane.
_PANE_CHILDREN = 12
_FIGURES = ("CurrentValue", "MinimumValue", "MaximumValue", "MinimumIncrement")


class Bar(NamedTuple):
    pane: NodePath
    path: str
    position: float
    lowest: float
    highest: float
    step: float
    has_actions: bool


def nearest(start: NodePath, vertical: bool) -> Routine[Bar | None]:
    for pane in (start, *start.ancestors()):
        if not is_real(pane.node.address) or pane.parent is None:
            continue
        for path in (yield from _bars_of(pane.node.address)):
            bar = yield from _measure(pane, path, vertical)
            if bar and bar.highest > bar.lowest:
                return bar
    return None


def _bars_of(pane: str) -> Routine[list[str]]:
    bars = []
    for child, role in (yield from children_of(pane)):
        if role == Role.SCROLL_BAR:
            bars.append(child)
        elif role == Role.FILLER:
            # Qt wraps each bar in a box of its own.
            inside = yield from children_of(child)
            bars += [path for path, kind in inside if kind == Role.SCROLL_BAR and len(inside) == 1]
    return bars


def children_of(path: str) -> Routine[list[tuple[str, int]]]:
    [count] = yield [get(path, at.ACCESSIBLE, "ChildCount")]
    if not 0 < expect(count, 0) <= _PANE_CHILDREN:
        return []
    [children] = yield [Call(path, at.ACCESSIBLE, "GetChildren")]
    paths = list(filter(None, map(path_of, expect(children, []))))
    roles = yield [Call(each, at.ACCESSIBLE, "GetRole") for each in paths]
    return list(zip(paths, roles, strict=True))


def _measure(pane: NodePath, path: str, vertical: bool) -> Routine[Bar | None]:
    states, extents, interfaces = yield [
        Call(path, at.ACCESSIBLE, "GetState"),
        Call(path, at.COMPONENT, "GetExtents", "u", (at.SCREEN_COORDINATES,)),
        Call(path, at.ACCESSIBLE, "GetInterfaces"),
    ]
    bits = state_bits(expect(states, [0, 0]))
    _, _, width, height = expect(extents, (0, 0, 0, 0))
    # Qt gives no orientation.
    stated = bits & (State.VERTICAL | State.HORIZONTAL)
    if (bool(bits & State.VERTICAL) if stated else height > width) != vertical:
        return None
    if at.VALUE not in expect(interfaces, []):
        # GTK 4.8 keeps the value in a child.
        path = next(iter((yield from children_of(path))), (path, 0))[0]
    figures = yield [get(path, at.VALUE, name) for name in _FIGURES]
    position, lowest, highest, step = (expect(figure, 0.0) for figure in figures)
    return Bar(pane, path, position, lowest, highest, step, at.ACTION in expect(interfaces, []))
