"""Which menus and dialogs are open in a tree, and the way through its menus."""

from collections.abc import Iterator

from deskhand.core.names import fold
from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.vocabulary import OUT_OF_SIGHT

_ITEMS = ("menuitem", "option", "row")
_OPENERS = ("menuitem", "menubutton")


def open_in(root: NodePath) -> Iterator[tuple[str, NodePath]]:
    """Each surface below the root, with its kind."""
    for place in root.walk():
        node = place.node
        if place is root or node.states & OUT_OF_SIGHT:
            continue
        if node.role in ("menubar", "popover"):
            yield node.role, place
        elif node.role in ("menu", "menuitem") and _shows_items(node):
            yield "menu", place
        elif node.role in ("dialog", "alertdialog") and "modal" in node.states:
            yield "sheet", place
        elif node.role in ("alert", "alertdialog") and (node.name or node.children):
            yield "alert", place


def item_count(surface: Node) -> int:
    return sum(each.role in _ITEMS for child in surface.children for each in descend(child))


def menu_label(text: str) -> str:
    """Without what only decorates an item: dots, and a shortcut after a tab."""
    return fold(text.partition("\t")[0]).rstrip(".… ")


def is_menu_item(place: NodePath) -> bool:
    """Of one of the app's own menus. A combo box's choices and a page's menus are not."""
    return place.node.role == "menuitem" and all(
        each.node.role not in ("combobox", "webarea") for each in place.ancestors()
    )


def is_in_closed_menu(place: NodePath) -> bool:
    """Whether it is enabled is then known only once the menu has been opened."""
    is_unseen = "offscreen" in place.node.states and is_menu_item(place)
    return is_unseen and any(map(is_menu_item, place.ancestors()))


def entries_below(place: NodePath) -> list[NodePath]:
    """The menu items and menu buttons one level down."""
    found = []
    for child in (NodePath(node, place) for node in place.node.children):
        if "hidden" not in child.node.states:
            found += [child] if child.node.role in _OPENERS else entries_below(child)
    return found


def submenu_of(entry: NodePath) -> list[NodePath]:
    # A button's popover may be its sibling.
    if entry.node.role == "menubutton" and entry.parent and not entries_below(entry):
        siblings = (NodePath(node, entry.parent) for node in entry.parent.node.children)
        popups = (each for each in siblings if each.node.role in ("menu", "popover"))
        return [item for popup in popups for item in entries_below(popup)]
    return entries_below(entry)


def _shows_items(node: Node) -> bool:
    # Where an item holds its submenu as a node of its own, that node is the surface.
    if node.role == "menuitem" and any(child.role == "menu" for child in node.children):
        return False
    return any(not each.node.states & OUT_OF_SIGHT for each in entries_below(NodePath(node)))
