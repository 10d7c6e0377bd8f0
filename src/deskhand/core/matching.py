"""Matching elements in a tree: by the filters of `find`, and by a locator's selector."""

from collections.abc import Iterable, Iterator, Sequence

from msgspec import Struct
from msgspec.structs import replace

from deskhand.core.anchors import row_texts
from deskhand.core.errors import invalid
from deskhand.core.names import flaw_of, fold, mentions
from deskhand.core.selector import Selector
from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.vocabulary import CONTROLS, DIALOGS, FIELDS, ROWS, STATES

_KNOWN_BY_CONTENT = ROWS | DIALOGS | {"list", "listbox", "table", "outline", "tablist"}
_BLOCKS = ("paragraph", "heading", "link", "button")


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
            and self._has(node.known_as if self.role else node.name, self.name)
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
    """Everything at or below the root that the locator could mean, hidden or not."""
    found = [place for place in _of_role(selector, root) if _means(selector, place)]
    if not found and selector.role == "row" and selector.text:
        return _unmarked_rows(selector, root)
    return found


def shown(found: Iterable[NodePath]) -> list[NodePath]:
    return [place for place in found if "hidden" not in place.node.states]


def locate(
    selector: Selector, roots: Sequence[NodePath], within: Selector | None
) -> list[NodePath]:
    """The best matches. More than one means that the locator does not say which."""
    scopes = [_innermost_modal(root) for root in roots]
    if within:
        scopes = _best(within, scopes)
    return _best(selector, scopes)


def _best(selector: Selector, scopes: Sequence[NodePath]) -> list[NodePath]:
    left = list({each.node: each for scope in scopes for each in matches(selector, scope)}.values())
    if shown(left):
        left = [place for place in left if not _is_on_hidden_page(place)]
    wanted = fold(selector.text or "")
    # A hidden "Delete" is waited for: a visible "Delete all" is not the next best thing.
    left = [place for place in left if wanted and wanted in _names(place.node)] or left
    return distinct(shown(left) or left)


def _is_on_hidden_page(place: NodePath) -> bool:
    """Unlike a control or a row that is hidden by itself, and may be about to show."""
    if "hidden" not in place.node.states:
        return False
    around = place.parent.node if place.parent else place.node
    return (
        place.node.role not in CONTROLS | ROWS or around.role == "tab" or "hidden" in around.states
    )


def is_partial(selector: Selector, node: Node) -> bool:
    """Whether none of the node's texts is, as a whole, what the selector gives."""
    wanted = fold(selector.text or "")
    texts = (text for each in _holders(selector, node) for text in own_texts(each))
    return bool(wanted) and wanted not in (*_names(node), *map(fold, texts))


def near_misses(selector: Selector, root: NodePath) -> list[tuple[Node, str]]:
    """What has the selector's text and was passed over, each with the reason."""
    wanted, found = fold(selector.text or ""), []
    # A row may be a plain box, known only by a label.
    for place in _of_role(Selector(None, None) if selector.role == "row" else selector, root):
        node = place.node
        if _means(selector, place):
            if "hidden" in node.states:
                found.append((node, "it is hidden"))
        elif held := [text for text in own_texts(node) if wanted and wanted in fold(text)]:
            flaw = flaw_of(_sentence(place) or held[0], wanted)
            found.append((node, flaw or "that is not exactly its name"))
    return found


def distinct(found: Sequence[NodePath]) -> list[NodePath]:
    """Without the labels that only repeat a matched element's name."""
    nodes = {place.node for place in found}
    fields = {node.name for node in nodes if node.role in FIELDS or node.role == "datefield"}
    return [
        place
        for place in found
        if not _echoes(place, nodes)
        and not (place.node.role == "statictext" and place.node.name in fields)
    ]


def _of_role(selector: Selector, root: NodePath) -> Iterator[NodePath]:
    # Whether a table's rows can nest is its toolkit's business, and changes between versions.
    roles = ("table", "outline") if selector.role == "table" else (selector.role,)
    return (place for place in root.walk() if selector.role is None or place.node.role in roles)


def _means(selector: Selector, place: NodePath) -> bool:
    text, node = selector.text, place.node
    if not text:
        return not (selector.exact and node.name)
    # With no role, a locator means the label itself.
    if selector.role and node.label and _means(selector, NodePath(Node("", node.role, node.label))):
        return True
    if node.label and node.name:
        # Its name is only borrowed, and the label beside it says otherwise.
        return _means(selector, NodePath(replace(node, name="", label=""), place.parent))
    if selector.exact:
        return any(_is_called(each, text) for each in _holders(selector, node))
    if not any(_mentions(each, text) for each in _holders(selector, node)):
        return False
    return flaw_of(_sentence(place), text) is None


def _is_called(node: Node, name: str) -> bool:
    # A spreadsheet's cell is named by its position, and known by its text as well.
    texts = (node.name, node.value or "") if node.role == "cell" else (node.name,)
    return any(" ".join(text.split()) == name for text in texts)


def _mentions(node: Node, part: str) -> bool:
    if not any(mentions(text, part) for text in own_texts(node)):
        return False
    # The tooltip of "Don't Save" or of "Unsubscribe" does not make it Save or Subscribe.
    return mentions(node.value or "", part) or flaw_of(node.name, part) is None


def _holders(selector: Selector, node: Node) -> Iterable[Node]:
    """The nodes whose texts count as this one's."""
    if not (selector.role and _is_known_by_content(node)):
        return (node,)
    is_hidden = "hidden" in node.states
    return (each for each in descend(node) if is_hidden or "hidden" not in each.states)


def _sentence(place: NodePath) -> str:
    """What a page's text is a piece of: markup cuts "<b>not</b> saved" in two."""
    around = list(place.ancestors()) if place.node.role == "statictext" else []
    if not any(each.node.role == "webarea" for each in around):
        return ""
    if block := next((each.node for each in around[:2] if each.node.role in _BLOCKS), None):
        return _joined([block])
    piece, parent = around[:2] if _is_span(around[0].node) else (place, around[0])
    siblings = parent.node.children
    first = last = siblings.index(piece.node)
    while first > 0 and _run_on(siblings[first - 1], siblings[first]):
        first -= 1
    while last + 1 < len(siblings) and _run_on(siblings[last], siblings[last + 1]):
        last += 1
    return _joined(siblings[first : last + 1])


def _is_span(node: Node) -> bool:
    return node.role == "group" and all(child.role == "statictext" for child in node.children)


def _run_on(*neighbours: Node) -> bool:
    """A box of text beside bare text is inline. Beside another box, it is a block."""
    boxes = [node for node in neighbours if node.role != "statictext"]
    return len(boxes) < 2 and all(map(_is_span, boxes))


def _joined(nodes: Sequence[Node]) -> str:
    texts = (each for node in nodes for each in descend(node) if each.role == "statictext")
    # A line break is a text with no name.
    return " ".join(each.name or "\n" for each in texts if "hidden" not in each.states)


def _names(node: Node) -> list[str]:
    by_content = _is_known_by_content(node) or node.role == "group"
    names = [node.known_as, *(row_texts(node) if by_content else ())]
    # "Name:" and "Open…" are exactly what a person calls Name and Open.
    return [form for name in names if name for form in (fold(name), fold(name).rstrip(":.… "))]


def _is_known_by_content(node: Node) -> bool:
    return node.role in _KNOWN_BY_CONTENT


def _echoes(place: NodePath, matched: set[Node]) -> bool:
    # A cell with an icon may be made of two cells.
    is_part = place.node.role == "cell" and place.parent and place.parent.node.role == "cell"
    return bool(is_part or place.node.role == "statictext") and any(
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


def _unmarked_rows(selector: Selector, root: NodePath) -> list[NodePath]:
    """Many lists are plain boxes. There a row is the least group with the text and a control."""
    rows = []
    for place in root.walk():
        if place.node.role == "statictext" and _means(selector, place):
            group = next((each for each in place.ancestors() if _controls(each.node)), None)
            # A hidden label is no key to a box that is shown.
            if group and group.node.role == "group" and len(shown([place, group])) != 1:
                rows.append(group)
    return rows


def _controls(node: Node) -> bool:
    return node.role not in CONTROLS and any(each.role in CONTROLS for each in descend(node))
