"""States that a toolkit gives too freely or not at all: the focus, and a popover's ticks."""

from msgspec.structs import replace

from deskhand.backends.linux.atspi.constants import Role
from deskhand.backends.linux.atspi.objects import Accessible
from deskhand.core.tree import Node, descend, revised
from deskhand.core.vocabulary import ROWS

_PROXIES = frozenset({"button", "menubutton", "checkbox", "switch", "group"})
_EDITORS = frozenset({"textfield", "document", "incrementor"})
_TAKE_KEYS = _EDITORS | {"table", "outline", "listbox"}


def with_one_focus(root: Node) -> Node:
    """A button or a box is the focus proxy of what takes the keys, and never the other way.

    A list's current row says that it has the focus even while an editor does.
    """
    focused = [node for node in descend(root) if "focused" in node.states and node is not root]
    roles = {node.role for node in focused}
    untrue = _PROXIES if roles & _TAKE_KEYS else frozenset()
    untrue |= ROWS | {"cell"} if roles & _EDITORS else frozenset()
    return revised(
        root, {n: replace(n, states=n.states - {"focused"}) for n in focused if n.role in untrue}
    )


def _holds_a_stack(popover: Accessible) -> bool:
    """As a GtkPopoverMenu does, and any popover that is made from a menu model."""
    return any(
        child.role == Role.PANEL and [page.role for page in child.children] == [Role.FILLER]
        for child in popover.children
    )


def with_unknown_ticks(popover: Node, item: Accessible) -> Node:
    """A GtkModelButton never reports its tick, and nothing tells it from a box that is off."""
    is_menu = _holds_a_stack(item)
    is_told = any(n.role == "radiobutton" and "checked" in n.states for n in descend(popover))
    roles = ("checkbox",) if is_told else ("checkbox", "radiobutton")

    def marked(node: Node) -> Node:
        if node.role in roles:
            is_unknown = "checked" not in node.states
            return replace(node, tick_unknown=is_unknown, hides_tick=is_unknown and is_menu)
        return replace(node, children=tuple(map(marked, node.children))) if node.children else node

    return marked(popover)
