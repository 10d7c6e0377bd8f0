"""Popovers that a toolkit lists under the window, and whose items are plain buttons."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from deskhand.core.names import fold
from deskhand.core.popups import menu_label, path_text
from deskhand.core.tree import NodePath

_ITEMS = ("button", "checkbox", "radiobutton")
_UNUSABLE = frozenset({"hidden", "offscreen", "disabled"})


class Popover(NamedTuple):
    place: NodePath
    # What opens it. None if it is open.
    button: NodePath | None


def popovers_in(root: NodePath) -> Iterator[Popover]:
    """Those that are open, and those that a menu button in sight would open."""
    for place in (NodePath(node, root) for node in root.node.children if node.popup_for):
        if "hidden" not in place.node.states:
            yield Popover(place, None)
            continue
        button = root.find(place.node.popup_for)
        # Anything but a toggle may do something else when it is pressed.
        if button and button.node.role == "switch" and not button.node.states & _UNUSABLE:
            yield Popover(place, button)


def items_named(popover: NodePath, label: str | None = None) -> list[NodePath]:
    """On the page that it shows. While it is closed, its hidden items cannot be told."""
    is_closed = "hidden" in popover.node.states
    return [
        each
        for each in popover.walk()
        if each.node.role in _ITEMS
        and each.node.name
        and (is_closed or "hidden" not in each.node.states)
        and (label is None or menu_label(each.node.name) == menu_label(label))
    ]


def popovers_with(root: NodePath, labels: Sequence[str]) -> list[tuple[Popover, Sequence[str]]]:
    """Where the path starts, each with the labels after its button's. An open one goes first."""
    found = []
    for popover in popovers_in(root):
        button = root.find(popover.place.node.popup_for)
        is_named = button and labels[1:] and menu_label(button.node.name) == menu_label(labels[0])
        rest = labels[1:] if is_named else labels
        if items_named(popover.place, rest[0]):
            found.append((popover, rest))
    return [each for each in found if each[0].button is None] or found


def search_popovers(root: NodePath, text: str) -> list[str]:
    """The paths that have all the words of the text."""
    words = menu_label(text.replace(">", " ")).split()
    paths = (
        path_text([button, item] if button and button.node.name else [item])
        for place, button in popovers_in(root)
        for item in items_named(place)
    )
    return [path for path in dict.fromkeys(paths) if all(word in fold(path) for word in words)]
