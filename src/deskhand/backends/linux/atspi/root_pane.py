"""The true place of a root pane that its app reports too high, by the height of the menu bar.

LibreOffice takes its pane to start at the window's corner each time that the window is moved or
resized, and learns better only from the pointer. Until then a click would land a row too high.
"""

from typing import NamedTuple

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import Role, State, state_bits
from deskhand.backends.linux.atspi.objects import is_real, path_of
from deskhand.backends.linux.atspi.peer import expect
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.dbus.connection import Call
from deskhand.core.geometry import Rect
from deskhand.core.tree import NodePath


class Shift(NamedTuple):
    pane: str
    # How much lower it is than it says.
    down: int

    def moves(self, place: NodePath) -> Routine[bool]:
        """The native widgets in the pane know where they are. Only they name a toolkit."""
        address = place.node.address
        if self.pane not in place.path():
            return False
        if not is_real(address):
            return True
        [attributes] = yield [Call(address, at.ACCESSIBLE, "GetAttributes")]
        return "toolkit" not in expect(attributes, {})


def shift_in(window: str, space: int) -> Routine[Shift | None]:
    """The pane lies below the menu bar, in one box with it."""
    boxes = yield from _children(window)
    parts = (yield from _children(boxes[0])) if boxes else []
    roles = yield [Call(each, at.ACCESSIBLE, "GetRole") for each in parts]
    if not (Role.MENU_BAR in roles and Role.ROOT_PANE in roles):
        return None
    bar, pane = (parts[roles.index(role)] for role in (Role.MENU_BAR, Role.ROOT_PANE))
    states, *extents = yield [
        Call(bar, at.ACCESSIBLE, "GetState"),
        *(Call(each, at.COMPONENT, "GetExtents", "u", (space,)) for each in (bar, pane)),
    ]
    above, below = (Rect(*expect(each, (0, 0, 0, 0))) for each in extents)
    overlaps = state_bits(expect(states, [0, 0])) & State.SHOWING and above.overlap(below)
    return Shift(pane, above.y + above.height - below.y) if overlaps else None


def _children(path: str) -> Routine[list[str]]:
    [references] = yield [Call(path, at.ACCESSIBLE, "GetChildren")]
    return list(filter(None, map(path_of, expect(references, []))))
