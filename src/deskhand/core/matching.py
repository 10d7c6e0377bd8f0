"""Matching elements in a tree: by the filters of `find`, and by a locator's selector."""

from collections.abc import Iterable, Sequence

from msgspec import Struct

from deskhand.core.anchors import row_texts
from deskhand.core.errors import invalid
from deskhand.core.selector import Selector
from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.vocabulary import CONTROLS, DIALOGS, ROWS, STATES

_KNOWN_BY_CONTENT = ROWS | DIALOGS | {"list", "listbox", "table", "outline", "tablist"}


def fold(text: str) -> str:
    return " ".join(text.split()).casefold()


class Query(Struct, frozen=True):
    role: str | None = None
    name: str | None = None
    value: str | None = None
    description: str | None = None
    native_id: str | None = None
    # Also matches the ancestors of the text.
    text: str | None = None
    exact: bool = False
    states: tuple[tuple[str, bool], ...] = ()

    def search(self, root: NodePath) -> list[NodePath]:
        places = list(root.walk())
        found = [place for place in places if self._fits(place.node)]
        if self.text is None:
            return found
        holders: set[Node] = set()
        for place in places:
            if any(self._has(text, self.text) for text in own_texts(place.node)):
                holders.update(each.node for each in (place, *place.ancestors()))
        return [place for place in found if place.node in holders]

    def _fits(self, node: Node) -> bool:
        return (
            self.role in (None, node.role)
            and self.native_id in (None, node.native_id)
            and self._has(node.name, self.name)
            and self._has(node.value, self.value)
            and self._has(node.description, self.description)
            and all((state in node.states) == wanted for state, wanted in self.states)
        )

    def _has(self, text: str | None, wanted: str | None) -> bool:
        if wanted is None or text is None:
            return wanted is None
        return fold(text) == fold(wanted) if self.exact else fold(wanted) in fold(text)


def parse_state(text: str) -> tuple[str, bool]:
    state, _, wanted = text.lower().partition("=")
    if state not in STATES or wanted not in ("", "true", "false"):
        raise invalid(
            f"Invalid state filter {text!r}",
            f"Write STATE or STATE=false. States: {', '.join(sorted(STATES))}.",
        )
    return state, wanted != "false"


def own_texts(node: Node) -> list[str]:
    return [text for text in (node.name, node.value, node.description) if text]


def matches(selector: Selector, root: NodePath) -> list[NodePath]:
    """Everything at or below the root that the locator could mean."""
    wanted = fold(selector.text or "")
    # Whether a table's rows can nest is its toolkit's business, and changes between versions.
    roles = ("table", "outline") if selector.role == "table" else (selector.role,)
    found = [
        place
        for place in root.walk()
        if (selector.role is None or place.node.role in roles)
        and (not wanted or any(wanted in fold(text) for text in _texts(selector, place.node)))
    ]
    if not found and selector.role == "row" and wanted:
        return _unmarked_rows(wanted, root)
    return found


def locate(
    selector: Selector, roots: Sequence[NodePath], within: Selector | None
) -> list[NodePath]:
    """The best matches. More than one means that the locator does not say which."""
    scopes = [_innermost_modal(root) for root in roots]
    if within:
        scopes = _best(within, [place for scope in scopes for place in matches(within, scope)])
    return _best(selector, [place for scope in scopes for place in matches(selector, scope)])


def _best(selector: Selector, found: Iterable[NodePath]) -> list[NodePath]:
    left = list({place.node: place for place in found}.values())
    wanted = fold(selector.text or "")
    # A hidden "Delete" is waited for: a visible "Delete all" is not the next best thing.
    left = [place for place in left if wanted and wanted in _names(place.node)] or left
    left = [place for place in left if "hidden" not in place.node.states] or left
    return distinct(left)


def is_partial(selector: Selector, node: Node) -> bool:
    """Whether the selector, which matches the node, gives only a part of a text."""
    wanted = fold(selector.text or "")
    return bool(wanted) and wanted not in (*_names(node), *map(fold, _texts(selector, node)))


def distinct(found: Sequence[NodePath]) -> list[NodePath]:
    """Without the labels that only repeat a matched element's name."""
    nodes = {place.node for place in found}
    return [place for place in found if not _echoes(place, nodes)]


def _texts(selector: Selector, node: Node) -> list[str]:
    if selector.role and _is_known_by_content(node):
        return [text for each in descend(node) for text in own_texts(each)]
    return own_texts(node)


def _names(node: Node) -> list[str]:
    names = row_texts(node) if _is_known_by_content(node) or node.role == "group" else [node.name]
    # "Name:" and "Open…" are exactly what a person calls Name and Open.
    return [form for name in names if name for form in (fold(name), fold(name).rstrip(":.… "))]


def _is_known_by_content(node: Node) -> bool:
    return node.role in _KNOWN_BY_CONTENT


def _echoes(place: NodePath, matched: set[Node]) -> bool:
    return place.node.role == "statictext" and any(
        each.node in matched and each.parent and each.node.name == place.node.name
        for each in place.ancestors()
    )


def _innermost_modal(root: NodePath) -> NodePath:
    modals = [
        place
        for place in root.walk()
        if place.node.role in DIALOGS
        and "modal" in place.node.states
        and "hidden" not in place.node.states
    ]
    return modals[-1] if modals else root


def _unmarked_rows(wanted: str, root: NodePath) -> list[NodePath]:
    """Many lists are plain boxes. There a row is the least group with the text and a control."""
    rows = []
    for place in root.walk():
        if place.node.role == "statictext" and wanted in fold(place.node.name):
            group = next((each for each in place.ancestors() if _controls(each.node)), None)
            if group and group.node.role == "group":
                rows.append(group)
    return rows


def _controls(node: Node) -> bool:
    return node.role not in CONTROLS and any(each.role in CONTROLS for each in descend(node))
