"""Asking a window what lies at a point."""

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import ROLE_NAMES, State, state_bits
from deskhand.backends.linux.atspi.objects import is_real, path_of
from deskhand.backends.linux.atspi.peer import expect
from deskhand.backends.linux.atspi.pipeline import Routine
from deskhand.backends.linux.dbus import Call, get
from deskhand.core.geometry import Point
from deskhand.core.tree import Place

_LEVELS = 64
# Popups float outside their window's own layout, which would answer with what is beneath.
_FLOATING = ("menu", "menuitem", "popover", "combobox")


def cover(target: Place, point: Point, space: int) -> Routine[str | None]:
    """What is at the point, if it is provably neither the target, nor in it, nor around it."""
    real = [each for each in target.lineage() if is_real(each.node.address)]
    if any(each.node.role in _FLOATING for each in real[:-1]):
        return None
    lineage = [each.node.address for each in real]
    top = next((each for each in real[::-1] if each.node.role == "webarea"), real[0])
    hit = top.node.address
    for _ in range(_LEVELS):
        [reply] = yield [Call(hit, at.COMPONENT, "GetAccessibleAtPoint", "iiu", (*point, space))]
        deeper = path_of(reply)
        if deeper == lineage[-1]:
            return None
        if deeper in (None, hit):
            break
        hit = deeper or hit
    if hit in lineage or (yield from _is_harmless(hit, lineage[-1])):
        return None
    role, name = yield [Call(hit, at.ACCESSIBLE, "GetRole"), get(hit, at.ACCESSIBLE, "Name")]
    return f"{ROLE_NAMES.get(expect(role, 0), 'unknown')} {expect(name, '')!r}"


def _is_harmless(path: str, target: str) -> Routine[bool]:
    """It is part of the target, or a row that GTK 4.18 keeps loaded and does not show."""
    for _ in range(_LEVELS):
        reply, index, states = yield [
            get(path, at.ACCESSIBLE, "Parent"),
            Call(path, at.ACCESSIBLE, "GetIndexInParent"),
            Call(path, at.ACCESSIBLE, "GetState"),
        ]
        parent = path_of(reply)
        if parent is None or parent in (target, at.ROOT):
            return parent == target
        if expect(index, -1) < 0 or not state_bits(expect(states, [0, 0])) & State.VISIBLE:
            return True
        path = parent
    return False
