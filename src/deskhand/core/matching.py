"""Matching elements in a tree: by the filters of `find`, and by a locator's selector."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain

from msgspec import Struct
from msgspec.structs import replace

from deskhand.core import patterns
from deskhand.core.anchors import row_texts
from deskhand.core.cells import cell_text, cells_of
from deskhand.core.errors import invalid
from deskhand.core.names import flaw_of, fold, mentions
from deskhand.core.selector import Has, HasText, Is, Nth, Selector
from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.views.text_view import text_content
from deskhand.core.vocabulary import CONTROLS, DIALOGS, FIELDS, ROWS, STATES

_KNOWN_BY_CONTENT = ROWS | DIALOGS | {"list", "listbox", "table", "outline", "tablist"}
_BLOCKS = ("paragraph", "heading", "link", "button")
_LABELLED = FIELDS | {"datefield", "listbox", "outline", "progressbar", "table", "timefield"}

# Each element's place in the order of the text view. Without one, the tree's order counts.
Order = Mapping[Node, int]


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
            and (self.name is None or any(self._has(n, self.name) for n in self._names(node)))
            and self._has(node.value, self.value)
            and self._has(node.description, self.description)
            and all((state in node.states) == wanted for state, wanted in self.states)
        )

    def _names(self, node: Node) -> list[str]:
        """With a role, also what a view gives for its name: a field's label, or a row's texts."""
        if self.role in ROWS and not node.name:
            return row_texts(node) or [""]
        return [node.label if self.role and node.label else node.name]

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


def matches(selector: Selector, root: NodePath, order: Order | None = None) -> list[NodePath]:
    """Everything at or below the root that the locator could mean, hidden or not."""
    if selector.is_chain:
        return _filtered(selector, [root], order)
    found = [place for place in _of_role(selector, root) if _means(selector, place)]
    if not found and selector.role == "row" and selector.text:
        return _unmarked_rows(selector, root)
    if selector.by == "content":
        # A hidden label does not stand in for the control that shows the same text.
        return _innermost(distinct(shown(found) or found))
    if selector.by == "labelled":
        # An editable combo box shares its label with the field inside it.
        nodes = {place.node for place in found}
        return [p for p in found if nodes.isdisjoint(each.node for each in p.ancestors())]
    return found


def shown(found: Iterable[NodePath]) -> list[NodePath]:
    return [place for place in found if "hidden" not in place.node.states]


def locate(
    selector: Selector,
    roots: Sequence[NodePath],
    within: Selector | None,
    order: Order | None = None,
) -> list[NodePath]:
    """The best matches. More than one means that the locator does not say which."""
    return best(
        selector, scopes_in([innermost_modal(root) for root in roots], within, order), order
    )


def scopes_in(
    roots: Sequence[NodePath], within: Selector | None, order: Order | None
) -> Sequence[NodePath]:
    return best(within, roots, order) if within else roots


def best(selector: Selector, scopes: Sequence[NodePath], order: Order | None) -> list[NodePath]:
    return _preferred(selector, _filtered(selector, scopes, order))


def _preferred(selector: Selector, left: list[NodePath]) -> list[NodePath]:
    if shown(left):
        left = [place for place in left if not _is_on_hidden_page(place)]
    wanted = fold(selector.text or "")
    # A hidden "Delete" is waited for: a visible "Delete all" is not the next best thing.
    left = [place for place in left if wanted and wanted in _names(place.node)] or left
    return distinct(shown(left) or left)


def every(selector: Selector, scopes: Sequence[NodePath], order: Order | None) -> list[NodePath]:
    """What is counted, in the order that `nth` goes by. A whole name does not beat a part here."""
    return _countable(shown(_filtered(selector, scopes, order)), order)


def _countable(found: Sequence[NodePath], order: Order | None) -> list[NodePath]:
    left = distinct(shown(found) or found)
    if order is None:
        return left
    return sorted((each for each in left if each.node in order), key=lambda each: order[each.node])


def _filtered(
    selector: Selector, scopes: Sequence[NodePath], order: Order | None, *, below: bool = False
) -> list[NodePath]:
    if outer := selector.container:
        scopes, below = _preferred(outer, _filtered(outer, scopes, order, below=below)), True
    bare, found = selector.bare, {}
    for scope in scopes:
        for place in matches(bare, scope):
            # A row is not inside itself, but its text is.
            around = place.ancestors() if selector.role else place.lineage()
            if not below or any(each.node is scope.node for each in around):
                found[place.node] = place
    left = list(found.values())
    for test in selector.filters:
        if isinstance(test, Nth):
            left = _countable(left, order)[test.position : test.position + 1 or None]
        else:
            left = [place for place in left if _passes(test, place, order) == test.wanted]
    return left


def _passes(test: Is | HasText | Has, place: NodePath, order: Order | None) -> bool:
    if isinstance(test, Is):
        return test.state in place.node.states
    is_hidden = "hidden" in place.node.states
    if isinstance(test, Has):
        found = _filtered(test.inner, [place], order, below=True)
        return bool(found if is_hidden else shown(found))
    inside = list(place.walk()) if is_hidden else shown(place.walk())
    if any(_shows(test.text, each) for each in inside):
        return True
    # It may run across cells. If one text holds all of it, that one has had its say.
    part = fold(test.text.text or "")
    is_split = not any(part in fold(text) for each in inside for text in _drawn(each.node))
    return is_split and _fits(test.text, text_content(place.node) or "")


def _innermost(found: Sequence[NodePath]) -> list[NodePath]:
    outer = {each.node for place in found for each in place.ancestors()}
    return [place for place in found if place.node not in outer]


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
    has_texts = (each for each in selector.filters if isinstance(each, HasText) and each.wanted)
    if any(all(is_partial(test.text, each) for each in descend(node)) for test in has_texts):
        return True
    if selector.exact or selector.is_pattern:
        return False
    wanted = fold(selector.text or "")
    texts = (text for each in _holders(selector, node) for text in own_texts(each))
    return bool(wanted) and wanted not in (*_names(node), *map(fold, texts))


def is_in_partial(container: Selector | None, place: NodePath) -> bool:
    """Whether one of the containers was found by a part of its text."""
    return any(
        all(is_partial(stage, each.node) for each in place.lineage() if _may_be(stage, each.node))
        for stage in (container.stages() if container else ())
    )


def _may_be(selector: Selector, node: Node) -> bool:
    """The window around a row has all its texts, and more."""
    return (
        not selector.filters or selector.role in (node.role, None, "table") or node.role == "group"
    )


def near_misses(selector: Selector, root: NodePath) -> list[tuple[Node, str]]:
    """What has the selector's text and was passed over, each with the reason."""
    wanted, found = fold(selector.text or ""), []
    if selector.is_pattern or selector.by == "id":
        wanted = ""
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
    if selector.by == "labelled":
        return (place for place in root.walk() if place.node.role in _LABELLED)
    places = chain(root.walk(), _rows_under(root) if selector.role == "row" else ())
    return (place for place in places if selector.role is None or place.node.role in roles)


def _rows_under(row: NodePath) -> Iterator[NodePath]:
    """A flat tree lists them after it, and not inside it."""
    if row.node.role == "row" and row.parent and row.parent.node.role == "outline":
        rows = row.parent.node.children
        for node in rows[rows.index(row.node) + 1 :]:
            if node.depth <= row.node.depth:
                return
            yield NodePath(node, row.parent)


def _means(selector: Selector, place: NodePath) -> bool:
    text, node = selector.text, place.node
    if selector.by == "content":
        return _shows(selector, place)
    if selector.by != "name":
        return _fits(selector, node.native_id if selector.by == "id" else node.known_as)
    if not text:
        return not (selector.exact and node.name)
    # With no role, a locator means the label itself.
    if selector.role and node.label and _means(selector, NodePath(Node("", node.role, node.label))):
        return True
    if node.label and node.name:
        # Its name is only borrowed, and the label beside it says otherwise.
        return _means(selector, NodePath(replace(node, name="", label=""), place.parent))
    if selector.exact or selector.is_pattern:
        # A view gives a row that has no cells as one text.
        is_one_text = selector.exact and selector.role == "row" and cells_of(node) == [node]
        if is_one_text and _fits(selector, cell_text(node)):
            return True
        return any(_is_called(each, selector) for each in _holders(selector, node))
    if not any(_mentions(each, text) for each in _holders(selector, node)):
        return False
    return flaw_of(_sentence(place), text) is None


def _fits(selector: Selector, text: str) -> bool:
    wanted = selector.text or ""
    if selector.is_pattern:
        return patterns.occurs(text, wanted)
    return " ".join(text.split()) == wanted if selector.exact else mentions(text, wanted)


def _shows(selector: Selector, place: NodePath) -> bool:
    if not (place.parent and any(_fits(selector, text) for text in _drawn(place.node))):
        return False
    return selector.is_pattern or flaw_of(_sentence(place), selector.text or "") is None


def _drawn(node: Node) -> list[str]:
    """Without tooltips, and without the position that a spreadsheet's cell is named by."""
    is_position = node.role == "cell" and node.value is not None
    return [text for text in ("" if is_position else node.name, node.value) if text]


def _is_called(node: Node, selector: Selector) -> bool:
    # A spreadsheet's cell is named by its position, and known by its text as well.
    texts = (node.name, node.value or "") if node.role == "cell" else (node.name,)
    return any(_fits(selector, text) for text in texts)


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


def innermost_modal(root: NodePath) -> NodePath:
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
