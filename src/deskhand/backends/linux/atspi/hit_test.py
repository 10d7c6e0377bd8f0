"""Hit tests: what lies at a point of a window, and how far bounds may be off."""

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import ROLE_NAMES, State, state_bits
from deskhand.backends.linux.atspi.objects import is_real, path_of
from deskhand.backends.linux.atspi.peer import expect
from deskhand.backends.linux.atspi.quirks import Toolkit
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.dbus.connection import Call, get
from deskhand.core.cells import is_header
from deskhand.core.geometry import Point
from deskhand.core.tree import NodePath
from deskhand.core.vocabulary import FLOATING

_LEVELS = 64
# More room than this on one axis alone is a box that its children do not fill.
_WIDEST_PADDING = 100


def cover(target: NodePath, point: Point, toolkit: Toolkit, start: str = "") -> Routine[str | None]:
    """What is at the point, if it is provably neither the target, nor in it, nor around it.

    `start` is the ancestor to ask, if not its page or its window.
    """
    if target.parent and is_header(target):
        # A table may answer with the cell that has scrolled under it.
        target = target.parent
    real = [each for each in target.lineage() if is_real(each.node.address)]
    if (yield from _is_behind_popover(real)):
        return "a popover, which takes every click"
    # The window's own layout would answer with what is beneath a popup.
    if any(each.node.role in FLOATING for each in real[:-1]):
        return None
    lineage = [each.node.address for each in real]
    top = next((each for each in real[::-1] if each.node.role == "webarea"), real[0])
    hit, space = start or top.node.address, toolkit.space
    for _ in range(_LEVELS):
        [reply] = yield [Call(hit, at.COMPONENT, "GetAccessibleAtPoint", "iiu", (*point, space))]
        deeper = path_of(reply)
        if deeper == lineage[-1]:
            return None
        if deeper in (None, hit):
            break
        hit = deeper or hit
    if hit in lineage or (yield from _is_harmless(hit, lineage, toolkit)):
        return None
    role, name = yield [Call(hit, at.ACCESSIBLE, "GetRole"), get(hit, at.ACCESSIBLE, "Name")]
    return f"{ROLE_NAMES.get(expect(role, 0), 'unknown')} {expect(name, '')!r}"


def drift(target: NodePath) -> Routine[Point]:
    """How far right and down of its extents the target may be, where those omit padding.

    Padding cannot be read. Its sign is room that a container's children leave unused.
    """
    total = [0, 0]
    for ancestor in target.ancestors():
        path = ancestor.node.address
        [children] = yield [Call(path, at.ACCESSIBLE, "GetChildren")]
        paths = [path, *filter(None, map(path_of, expect(children, [])))]
        extents = yield [
            Call(each, at.COMPONENT, "GetExtents", "u", (at.WINDOW_COORDINATES,)) for each in paths
        ]
        outer, *inner = (expect(each, (0, 0, 0, 0)) for each in extents)
        inner = [each for each in inner if each[2] > 0 < each[3]]
        if inner:
            # Room before the children is a margin, and as much again is allowed for after them.
            room = [
                2 * outer[axis]
                + outer[axis + 2]
                - max(each[axis] + each[axis + 2] for each in inner)
                - min(each[axis] for each in inner)
                for axis in (0, 1)
            ]
            for axis, own in enumerate(room):
                total[axis] += max(0, own if own <= _WIDEST_PADDING else min(room))
        if ancestor.node.role in ("menu", "popover"):
            break
    return Point(*total)


def _is_behind_popover(lineage: list[NodePath]) -> Routine[bool]:
    """GTK3 draws a popover inside its window, as a modal child of it."""
    if any("modal" in each.node.states for each in lineage[1:]):
        return False
    [children] = yield [Call(lineage[0].node.address, at.ACCESSIBLE, "GetChildren")]
    paths = filter(None, map(path_of, expect(children, [])))
    states = yield [Call(path, at.ACCESSIBLE, "GetState") for path in paths]
    is_open = State.MODAL | State.SHOWING
    return any(state_bits(expect(each, [0, 0])) & is_open == is_open for each in states)


def _is_harmless(path: str, lineage: list[str], toolkit: Toolkit) -> Routine[bool]:
    """It is part of the target, or of something that is not shown, and so is not listed."""
    target = lineage[-1]
    for _ in range(_LEVELS):
        reply, index, states = yield [
            get(path, at.ACCESSIBLE, "Parent"),
            Call(path, at.ACCESSIBLE, "GetIndexInParent"),
            Call(path, at.ACCESSIBLE, "GetState"),
        ]
        parent = path_of(reply)
        if parent is None or parent in (target, at.ROOT):
            return parent == target
        if not state_bits(expect(states, [0, 0])) & State.VISIBLE:
            return True
        if parent in lineage or toolkit.hits_closed_popovers:
            listed = Call(parent, at.ACCESSIBLE, "GetChildAtIndex", "i", (expect(index, -1),))
            is_unlisted = index == -1 or path_of((yield [listed])[0]) != path
            if is_unlisted or parent in lineage:
                return is_unlisted
        path = parent
    return False
