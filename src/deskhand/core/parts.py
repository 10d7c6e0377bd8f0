"""The parts of a composite control: a combo box's entry, and a row's check box and arrow.

An action on the whole goes to the part, and undo reads the same part.
"""

from collections.abc import Iterator

from deskhand.core.tree import NodePath
from deskhand.core.vocabulary import ROWS


def entry_of(place: NodePath) -> NodePath:
    """The text field in an editable combo box. Else the element itself."""
    if place.node.role != "combobox" or "SetValue" in place.node.actions:
        return place
    fields = (each for each in _own_parts(place) if each.node.role == "textfield")
    return next(fields, place)


def check_boxes_of(place: NodePath) -> list[NodePath]:
    """Those in a row or a cell, unless it is one itself. Else whichever of its cells is ticked."""
    if "Toggle" in place.node.actions or place.node.role not in (*ROWS, "cell"):
        return [place]
    parts = list(_own_parts(place))
    cells = [each for each in parts if each.node.role == "cell"]
    # Where no cell says that it can be ticked, the first is the one that usually can.
    ticked = [each for each in cells if "checked" in each.node.states] or cells
    return [each for each in parts if "Toggle" in each.node.actions] or ticked[:1] or [place]


def arrow_of(place: NodePath) -> NodePath:
    """The cell or the widget by which a row of a tree opens. Else the element itself."""
    if place.node.role not in ROWS:
        return place
    arrows = (each for each in _own_parts(place) if "Expand" in each.node.actions)
    is_own = place.node.role == "treeitem" and "Expand" in place.node.actions
    return place if is_own else next(arrows, place)


def _own_parts(place: NodePath) -> Iterator[NodePath]:
    """Without the rows nested in it, and a combo box's popup."""
    for child in (NodePath(node, place) for node in place.node.children):
        if child.node.role not in (*ROWS, "menu", "popover") and "hidden" not in child.node.states:
            yield child
            yield from _own_parts(child)
