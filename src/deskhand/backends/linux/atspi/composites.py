"""Composite controls: making one control of the widgets that a toolkit builds it from."""

from msgspec.structs import replace

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import Role
from deskhand.backends.linux.atspi.objects import Accessible
from deskhand.core.tree import Gap, Node, descend
from deskhand.core.vocabulary import CONTROLS


def mended(node: Node, item: Accessible) -> Node:
    """What only a node's neighbours reveal."""
    if node.role in ("button", "menubutton"):
        return _unwrap_menu_button(node)
    if node.role == "listbox":
        # GTK 4.8 calls a row selectable only while it is selected.
        return replace(node, children=tuple(map(_as_row, node.children)))
    if node.role == "table" and at.VIRTUAL_LIST_VERB in item.verbs:
        return replace(node, actions=("Select",), children=tuple(map(_as_icon, node.children)))
    if node.role == "combobox":
        return replace(node, children=tuple(map(as_popover, node.children)))
    if node.role == "scrollarea" and _can_scroll(item):
        # A column view holds its list below its header.
        near = (each for child in item.children for each in (child, *child.children))
        return _marked(node, {each.address for each in near if at.VIRTUAL_LIST_VERB in each.verbs})
    return node


def _as_row(row: Node) -> Node:
    """A row of a tree opens as the expander in it does."""
    arrow = next((each for each in descend(row) if "Expand" in each.actions), None)
    if row.role in CONTROLS:
        # Libadwaita has rows that are an entry or a combo box.
        return replace(row, actions=tuple(dict.fromkeys(("Click", *row.actions))))
    if arrow is None or row.role != "row" or arrow.role in CONTROLS:
        # Text that can be edited in place is not in the tree.
        is_mute = row.children and not any(each.name or each.value for each in descend(row))
        return replace(row, actions=("Click",), missing=Gap.DRAWN if is_mute else row.missing)
    states = row.states | (arrow.states & {"expanded"})
    return replace(row, states=states, actions=("Click", "Expand", "Collapse"))


def _as_icon(cell: Node) -> Node:
    """An item of a grid view. What the app draws in it may call itself a cell too."""
    inner = (
        replace(each, role="group", name="") if each.role == "cell" else each
        for each in cell.children
    )
    return replace(cell, actions=("Click",), children=tuple(inner))


def as_combo_box(box: Node) -> Node:
    """LibreOffice builds one from an entry and a toggle, and hides the toolkit's between them."""
    if [each.role for each in box.children] != ["textfield", "combobox", "switch"]:
        return box
    entry, unused, toggle = box.children
    if "hidden" not in unused.states:
        return box
    is_open = {"expanded"} if "checked" in toggle.states else set()
    return replace(
        box,
        role="combobox",
        name=unused.name or entry.name or toggle.name or box.name,
        # Without an entry, its choice is only drawn.
        value=None if "hidden" in entry.states else entry.value,
        description=unused.description,
        states=box.states | (toggle.states & {"disabled", "focused"}) | is_open,
        actions=("Click", "Select"),
        children=(entry, toggle),
    )


def _marked(node: Node, virtual: set[str], levels: int = 2) -> Node:
    if node.address in virtual or not levels:
        return replace(node, virtual=node.address in virtual)
    return replace(node, children=tuple(_marked(c, virtual, levels - 1) for c in node.children))


def _can_scroll(pane: Accessible) -> bool:
    bars = (child for child in pane.children if child.role == Role.SCROLL_BAR)
    return any(part.maximum > 0 for bar in bars for part in (bar, *bar.children))


def as_popover(node: Node) -> Node:
    """What a combo box or menu button holds besides its face is its popup."""
    parts = node.children if node.role == "group" else (node,)
    is_face = any(part.role in CONTROLS for part in parts)
    return node if is_face or node.role == "menu" else replace(node, role="popover")


def combo_box_parts(children: tuple[Node, ...]) -> tuple[Node, ...]:
    """Libadwaita's combo row shows its choice in a list of one, and has its popup in its arrow."""
    for box in children[0].children if len(children) == 1 else ():
        if [each.role for each in box.children] == ["listbox", "group"]:
            choice, arrow = box.children
            face = Node(children[0].address, "button", children=choice.children)
            return face, *(each for each in arrow.children if each.role != "image")
    return children


def without_choice(part: Node) -> Node:
    """The button inside a GTK4 combo box shows the choice, which is no name for it."""
    if part.role in ("button", "switch", "menubutton"):
        return Node(part.address, "button", states=part.states, actions=("Click",))
    if part.role == "group" and not part.name:
        return replace(part, children=tuple(map(without_choice, part.children)))
    return part


def _unwrap_menu_button(outer: Node) -> Node:
    """A GTK4 menu button is a button with no action around the toggle that has one."""
    if "Click" in outer.actions or not outer.children:
        return outer
    toggle, *rest = outer.children
    if toggle.role not in CONTROLS:
        # A branch that leads into the popup does not hold the toggle.
        return Node(outer.address, "group", children=tuple(map(as_popover, outer.children)))
    states = toggle.states - {"checked"} | ({"expanded"} if "checked" in toggle.states else set())
    # With no name of its own, it is named after all the text in it.
    items = [e.name for part in rest for e in descend(part) if e.role == "statictext" and e.name]
    name = toggle.name or ("" if items and outer.name.startswith(items[0]) else outer.name)
    actions = ("Click", "Expand", "Collapse")
    toggle = replace(toggle, role="menubutton", name=name, states=states, actions=actions)
    return Node(outer.address, "group", children=(toggle, *map(as_popover, rest)), cut=outer.cut)
