"""Which menus and dialogs are open in a tree, and the way through its menus."""

import re
from collections.abc import Iterable, Iterator, Sequence

from deskhand.core.names import fold
from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.vocabulary import OUT_OF_SIGHT

ITEMS = ("menuitem", "option", "row")
_SHORTCUT = re.compile(r" ((Ctrl|Strg|Alt|Shift|Meta)\+\S+|F\d\d?)$")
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
    below = [each for child in surface.children for each in descend(child)]
    unread = sum(each.grid.rows - len(each.grid.rows_read) for each in below if each.grid)
    return sum(each.role in ITEMS for each in below) + unread


def own_item_count(opener: Node) -> int:
    """Without the items of its submenus."""
    return sum(1 if each.role in ITEMS else own_item_count(each) for each in opener.children)


def menu_label(text: str) -> str:
    """Without what only decorates an item: dots, and a shortcut after a tab."""
    return fold(text.partition("\t")[0]).rstrip(".… ")


def bare_label(text: str) -> str:
    """Also without a shortcut after a space. That may be a part of the name, so it counts last."""
    return menu_label(_SHORTCUT.sub("", text))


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


def top_entries(root: NodePath) -> list[NodePath]:
    """Where a path through a window's menus starts."""
    return [
        entry
        for entry in entries_below(root)
        if all(each.node.role not in ("combobox", "menu") for each in entry.ancestors())
    ]


def menu_paths(entries: Sequence[NodePath]) -> Iterator[list[NodePath]]:
    """The way to each of these and to every item that is listed below them."""
    for entry in entries:
        if entry.node.name:
            yield [entry]
            yield from ([entry, *rest] for rest in menu_paths(submenu_of(entry)))


def path_text(path: Sequence[NodePath]) -> str:
    return " > ".join(" ".join(each.node.name.partition("\t")[0].split()) for each in path)


def paths_ending(paths: Iterable[list[NodePath]], labels: Sequence[str]) -> list[list[NodePath]]:
    """An item that does something counts before a submenu of the same name."""
    wanted = list(map(menu_label, labels))
    ends = [(path, [each.node.name for each in path[-len(wanted) :]]) for path in paths]
    found = [path for path, names in ends if [*map(menu_label, names)] == wanted]
    found = found or [path for path, names in ends if [*map(bare_label, names)] == wanted]
    return [path for path in found if not submenu_of(path[-1])] or found


def is_unlisted(entry: NodePath) -> bool:
    """Whether it surely has a menu, whose items are not in the tree."""
    is_in_bar = any(each.node.role == "menubar" for each in entry.ancestors())
    has_menu = entry.node.role == "menubutton" or is_in_bar
    return has_menu and bool(entry.node.name) and not submenu_of(entry)


def search_menus(entries: Sequence[NodePath], text: str) -> list[str]:
    """The paths that have all the words of the text. First come those whose last name does."""
    words = menu_label(text.replace(">", " ")).split()
    paths = [path for path in menu_paths(entries) if not submenu_of(path[-1])]
    found = [path for path in paths if all(word in fold(path_text(path)) for word in words)]
    found.sort(key=lambda path: not all(word in fold(path[-1].node.name) for word in words))
    return list(dict.fromkeys(map(path_text, found)))


def _shows_items(node: Node) -> bool:
    # Where an item holds its submenu as a node of its own, that node is the surface.
    if node.role == "menuitem" and any(child.role == "menu" for child in node.children):
        return False
    return any(not each.node.states & OUT_OF_SIGHT for each in entries_below(NodePath(node)))
