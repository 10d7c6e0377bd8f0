"""The true place of a root pane that its app reports too high, by the height of the menu bar.

LibreOffice takes its pane to start at the window's corner each time that the window is moved or
resized, and learns better only from the pointer. Until then a click would land a row too high.
"""

from typing import NamedTuple

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import Role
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
    """The pane fills a native box, which lies in the window's first."""
    outer = yield from _children(window)
    for box in (yield from _children(outer[0])) if outer else ():
        for pane in (yield from _children(box))[:1]:
            role, *extents = yield [
                Call(pane, at.ACCESSIBLE, "GetRole"),
                *(Call(each, at.COMPONENT, "GetExtents", "u", (space,)) for each in (box, pane)),
            ]
            if role == Role.ROOT_PANE:
                real, told = (Rect(*expect(each, (0, 0, 0, 0))) for each in extents)
                is_shifted = real.y != told.y and real[2:] == told[2:]
                return Shift(pane, real.y - told.y) if is_shifted else None
    return None


def _children(path: str) -> Routine[list[str]]:
    [references] = yield [Call(path, at.ACCESSIBLE, "GetChildren")]
    return list(filter(None, map(path_of, expect(references, []))))
