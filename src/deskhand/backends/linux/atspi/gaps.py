"""Signs that an object has more content than its children show: unread pages, rows and plugs."""

from collections.abc import Iterator

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import Role
from deskhand.backends.linux.atspi.objects import Accessible
from deskhand.backends.linux.atspi.quirks import Toolkit
from deskhand.core.cells import rows_of
from deskhand.core.tree import Gap, Node
from deskhand.core.views.outline import is_wrapper


def gap_of(
    item: Accessible,
    role: str,
    states: frozenset[str],
    children: tuple[Node, ...],
    toolkit: Toolkit,
) -> Gap | None:
    if item.missing:
        return item.missing
    may_be_empty = toolkit.placeholders_look_drawn and not item.states & at.State.FOCUSABLE
    if item.blank and not may_be_empty and "hidden" not in states:
        return Gap.DRAWN
    if len(children) < len(item.children) and any(c.vanished and c.missing for c in item.children):
        return Gap.REBUILT
    if role == "document" and item.role not in (Role.TEXT, Role.TERMINAL) and not toolkit.web:
        return _of_document(item)
    if toolkit.web and role == "listbox" and item.child_count > 0 and not item.children:
        # WebKitGTK 2.50 counts the options that a page has rebuilt, and gives none of them.
        return Gap.DRAWN
    if toolkit.loses_disclosed_content and _is_only_a_summary(item):
        return Gap.DRAWN
    if toolkit.draws_tree_views and "hidden" not in states and _scrolls_only_headers(item):
        return Gap.DRAWN
    if not children:
        is_frame = item.role == Role.EMBEDDED or (toolkit.web and item.role == Role.INTERNAL_FRAME)
        return Gap.EMBEDDED if is_frame else None
    if toolkit.web:
        is_set = role in ("table", "list", "listbox")
        return Gap.ROWS if is_set and _declares_more_rows(item, children) else None
    if role in ("group", "scrollarea") and len(children) > 1 and _scrolls_nothing(item, children):
        return Gap.DRAWN
    return None


def _of_document(document: Accessible) -> Gap | None:
    inside = list(_below(document))
    if not inside:
        return Gap.DRAWN
    paths = {each.path for each in inside}
    # A presentation lists one slide, and nothing tells whether it has another.
    goes_on = document.role == Role.DOCUMENT_PRESENTATION or any(
        not paths.issuperset(each.flows)
        or (each.role == Role.PAGE and at.TEXT in each.interfaces and not each.text)
        for each in inside
    )
    return Gap.PAGES if goes_on else None


def _is_only_a_summary(item: Accessible) -> bool:
    if item.role != Role.PANEL or len(item.children) != 1:
        return False
    [summary] = item.children
    return summary.role == Role.TOGGLE_BUTTON and bool(summary.states & at.State.EXPANDED)


def _declares_more_rows(item: Accessible, children: tuple[Node, ...]) -> bool:
    """By aria-rowcount or aria-setsize, for which -1 is a number that the page does not know."""
    first = item.children[0].attributes if item.children else {}
    declared = item.attributes.get("rowcount") or (first | item.attributes).get("setsize", "")
    if not declared.isdecimal():
        return declared == "-1"
    return int(declared) > max(len(children), len(rows_of(Node("", "table", children=children))))


def _scrolls_nothing(pane: Accessible, children: tuple[Node, ...]) -> bool:
    """A pane that has far to scroll and nothing in it draws its content, as Okular's pages do."""
    parts = (each for child in pane.children for each in (child, *child.children))
    return (
        all(map(_is_blank, children))
        and not all(child.role == "scrollbar" for child in children)
        and any(each.maximum > 0 and each.states & at.State.VISIBLE for each in parts)
    )


def _scrolls_only_headers(pane: Accessible) -> bool:
    """Any other buttons would be in a viewport, which takes no focus."""
    return pane.role == Role.SCROLL_PANE and any(
        view.states & at.State.FOCUSABLE
        and {each.role for each in view.children} == {Role.PUSH_BUTTON}
        for view in pane.children
    )


def _is_blank(node: Node) -> bool:
    return node.role == "scrollbar" or (
        is_wrapper(node) and not node.gap and all(map(_is_blank, node.children))
    )


def _below(item: Accessible) -> Iterator[Accessible]:
    for child in item.children:
        yield child
        yield from _below(child)
