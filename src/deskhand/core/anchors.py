"""Anchors: the text that says what an element acts on, such as its row, label, tab or dialog.

`AnchorFinder.anchors` chooses them when a ref is made. `AnchorFinder.holds` reads one again, by
the rule chosen then, and needs only the anchor's container to have been read.
"""

import hashlib
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from enum import StrEnum
from itertools import accumulate, islice, takewhile

from msgspec import Struct

from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.vocabulary import BUTTONS, CONTROLS, DIALOGS, FIELDS, ROWS

# Anything with more nodes is a region of the window, not one record or one message.
ROW_NODES = 200
GROUP_NODES = 64
ANCHOR_CHARS = 120

_SELF_UPDATING = frozenset({"marquee", "progressbar", "scrollbar", "status", "timer", "log"})
_NOT_PROSE = ROWS | _SELF_UPDATING | {"menu", "menubar"}
_TITLED = frozenset({"tab", "tabpanel", "group", "form", "region", "article", "menuitem"})
_CLOCKS_AND_COUNTERS = re.compile(
    r"""(?=[\dcptue])\b(?:
        \d{1,2}(?::\d\d){1,2}(?:\.\d+)?\b
      | \d[\d.,]*\s?(?:%|(?:ms|s|secs?|seconds?|mins?|minutes?|times?|clicks?|ticks?|unread)\b)
      | \d+\s?[a-z]+\sago\b
      | (?:count(?:er)?|click(?:s|ed)|press(?:es|ed)|ticks?|unread|elapsed)\W{1,3}\d+)""",
    re.IGNORECASE | re.VERBOSE,
)
_LETTER = re.compile(r"[^\W\d_]")
_UNSAVED_MARKS = "*•● "


class Rule(StrEnum):
    ROW = "row"  # all of the container's text
    BEFORE = "before"  # the text since the previous twin
    AROUND = "around"  # that, and the text up to the next twin
    LIST = "list"  # all of the container's text, and where in it the element stands
    DIALOG = "dialog"  # its title and message
    TITLE = "title"  # the container's name
    PAGE = "page"  # the document or open tab; an element that lives has not left it

    @property
    def reads_subtree(self) -> bool:
        return self not in (Rule.TITLE, Rule.PAGE)


class Anchor(Struct, frozen=True, array_like=True, gc=False):
    rule: Rule
    container: str
    text: str
    # Clocks, counters and other fields' values count too, since nothing else tells rows apart.
    exact: bool = False


class _Gaps(Struct):
    """A container's text, cut at each twin of an element. `texts[i]` comes before twin `i`."""

    texts: list[str]
    index: dict[Node, int]
    whole: str
    offsets: list[int]
    # Each twin has text between it and the next.
    interleaved: bool
    distinct: bool


class AnchorFinder:
    """Anchors for the elements of one tree. It remembers what they share."""

    def __init__(self, root: Node) -> None:
        self._root = root
        self._sizes: dict[Node, int] = {}
        self._rows: dict[Node, list[str]] = {}
        self._row_keys: dict[Node, str] = {}
        self._keys: dict[Node, Counter[str]] = {}
        self._gaps: dict[tuple[Node, str, str, bool], _Gaps] = {}
        self._enclosing: dict[Node, tuple[Anchor, ...]] = {}
        self._around: dict[Node, tuple[NodePath, ...]] = {}
        self._prose: dict[Node, list[Node]] = {}
        self._varying: dict[tuple[Node, str, str], bool] = {}
        self._labelled: dict[Node, tuple[NodePath, ...]] = {}
        self._row_anchors: dict[Node, Anchor] = {}
        self._twins: dict[tuple[str, str], Counter[Node]] = {}
        self._places: dict[tuple[str, str], list[NodePath]] = {}
        for place in NodePath(root).walk():
            self._places.setdefault((place.node.role, place.node.name), []).append(place)

    def twins(self, role: str, name: str) -> list[NodePath]:
        """Every element with this role and name."""
        return self._places.get((role, name), [])

    def anchors(self, place: NodePath) -> tuple[Anchor, ...]:
        target = place.node
        if place.parent is None:
            return ()
        own = [self._row_anchor(row, target) for row in self._rows_around(place)]
        # A menu item's neighbours are other commands. The items above it say what it is for.
        if not own and target.role != "menuitem":
            own = list(filter(None, [self._repeated(place) or self._lone(place)]))
        return (*own, *self._enclosing_anchors(place.parent))

    def holds(self, anchor: Anchor, place: NodePath) -> bool:
        if anchor.rule is Rule.PAGE:
            return True
        return any(
            self._anchor(anchor.rule, each.node, place.node, anchor.exact) == anchor
            for each in (place, *place.ancestors())
            if each.node.address == anchor.container
        )

    def _anchor(self, rule: Rule, container: Node, target: Node, exact: bool = False) -> Anchor:
        match rule:
            case Rule.ROW if exact:
                values = (each.value for each in _fields(container) if each is not target)
                text = _join([*self._row_texts(container), *filter(None, values)])
            case Rule.ROW:
                text = _steady(_join(self._row_texts(container)))
            case Rule.DIALOG if self._size(container) <= ROW_NODES:
                message = takewhile(lambda each: each.role not in FIELDS, _prose(container))
                texts = (each.name for each in message if each.role not in CONTROLS)
                text = _steady(_join([container.name, *texts]))
            case Rule.DIALOG | Rule.TITLE:
                text = _steady(container.name.strip(_UNSAVED_MARKS))
            case _:
                text = self._between_twins(rule, container, target, exact)
        return Anchor(rule, container.address, _shorten(text), exact)

    def _between_twins(self, rule: Rule, container: Node, target: Node, exact: bool) -> str:
        gaps = self._gaps_of(container, target, exact)
        index = gaps.index.get(target)
        if index is None:
            return ""
        if rule is Rule.BEFORE:
            return gaps.texts[index]
        if rule is Rule.AROUND:
            return f"{gaps.texts[index]} ^ {gaps.texts[index + 1]}"
        return f"{gaps.whole} ^ {gaps.offsets[index]}"

    def _row_anchor(self, row: NodePath, target: Node) -> Anchor:
        if shared := self._row_anchors.get(row.node):
            return shared
        siblings = row.parent.node if row.parent else row.node
        if siblings not in self._keys:
            self._keys[siblings] = Counter(map(self._key, siblings.children))
        keys, key = self._keys[siblings], self._key(row.node)
        # With no other row to compare, "Name:" passes for a key; the field beside it may be one.
        unproven = keys.total() - keys[""] < 2 and any(_fields(row.node))
        if not key or keys[key] > 1 or unproven:
            return self._anchor(Rule.ROW, row.node, target, exact=True)
        return self._row_anchors.setdefault(row.node, self._anchor(Rule.ROW, row.node, target))

    def _repeated(self, place: NodePath) -> Anchor | None:
        """Rows that the toolkit does not mark: the part that repeats, once for each twin."""
        target = place.node
        if len(self.twins(target.role, target.name)) < 2:
            return None
        counts = self._twin_counts(target)
        part = place
        for whole in place.ancestors():
            if self._size(part.node) > ROW_NODES:
                break
            if counts[whole.node] > counts[part.node]:
                if part is not place and self._reads_as_row(part.node, whole.node, target):
                    return self._row_anchor(part, target)
                if any(self._gaps_of(whole.node, target, True).texts):
                    return self._flat(whole.node, target)
            part = whole
        return None

    def _reads_as_row(self, part: Node, whole: Node, target: Node) -> bool:
        """It has a label, or its controls and values are not the same in every repetition."""
        if any(self._gaps_of(part, target, False).texts):
            return True
        key = (whole, target.role, target.name)
        if key not in self._varying:
            twins = self._twin_counts(target)
            parts = (each for each in whole.children if twins[each])
            wordings = {self._gaps_of(each, target, True).whole for each in parts}
            self._varying[key] = len(wordings) > 1
        return self._varying[key]

    def _flat(self, container: Node, target: Node) -> Anchor:
        """Twins and their labels share one parent, and nothing says which label is whose."""
        gaps = self._gaps_of(container, target, False)
        if not gaps.interleaved:
            return self._anchor(Rule.LIST, container, target, exact=True)
        labelled = target.role == "textfield" and gaps.texts[0]
        rule = Rule.BEFORE if labelled else Rule.AROUND
        return self._anchor(rule, container, target, exact=not gaps.distinct)

    def _lone(self, place: NodePath) -> Anchor | None:
        """An element with no twin may still be the last row of a list."""
        target = place.node
        for group in self._labelled_groups(place.parent) if place.parent else ():
            gaps = self._gaps_of(group.node, target, False)
            if target not in gaps.index or not any(gaps.texts):
                continue
            if not _is_page(group):
                rule = Rule.BEFORE if gaps.texts[gaps.index[target]] else Rule.AROUND
                return self._anchor(rule, group.node, target)
            # Across a whole page, later text is a status line, and a named field explains itself.
            if target.role in BUTTONS or not target.name:
                return self._anchor(Rule.BEFORE, group.node, target)
            break
        return None

    def _enclosing_anchors(self, place: NodePath) -> tuple[Anchor, ...]:
        node = place.node
        if node not in self._enclosing:
            own = []
            if node.role in DIALOGS or (node.role == "alert" and place.parent is None):
                own.append(self._anchor(Rule.DIALOG, node, node))
            elif node.role in _TITLED and node.name not in ("", self._root.name):
                own.append(self._anchor(Rule.TITLE, node, node))
            elif node.role == "webarea":
                own.append(Anchor(Rule.PAGE, node.address, node.address))
            if tab := _open_tab(node):
                own.append(Anchor(Rule.PAGE, node.address, _shorten(tab.strip(_UNSAVED_MARKS))))
            outer = self._enclosing_anchors(place.parent) if place.parent else ()
            self._enclosing[node] = (*own, *outer)
        return self._enclosing[node]

    def _rows_around(self, place: NodePath) -> tuple[NodePath, ...]:
        node = place.node
        if (rows := self._around.get(node)) is None:
            rows = self._rows_around(place.parent) if place.parent else ()
            if node.role in ROWS and len(self._row_texts(node)) <= ROW_NODES:
                rows = (place, *rows)
            self._around[node] = rows
        return rows

    def _prose_of(self, container: Node) -> list[Node]:
        if container not in self._prose:
            self._prose[container] = _prose(container)
        return self._prose[container]

    def _labelled_groups(self, group: NodePath) -> tuple[NodePath, ...]:
        """This group and the small ones around it, as far as they have any label."""
        node = group.node
        if node not in self._labelled:
            found: tuple[NodePath, ...] = ()
            if self._size(node) <= GROUP_NODES:
                outer = self._labelled_groups(group.parent) if group.parent else ()
                found = (group, *outer) if any(map(self._is_label, self._prose_of(node))) else outer
            self._labelled[node] = found
        return self._labelled[node]

    def _row_texts(self, row: Node) -> list[str]:
        if row not in self._rows:
            self._rows[row] = row_texts(row)
        return self._rows[row]

    def _key(self, row: Node) -> str:
        """A row's words. Bare numbers are left out: they may be only its position."""
        if row not in self._row_keys:
            prose = self._prose_of(row)
            controls = {each.name for each in prose if each.role in BUTTONS}
            names = dict.fromkeys(each.name for each in (row, *prose) if each.name not in controls)
            self._row_keys[row] = _steady(_join(filter(_LETTER.search, names)))
        return self._row_keys[row]

    def _gaps_of(self, container: Node, target: Node, exact: bool) -> _Gaps:
        key = (container, target.role, target.name, exact)
        if key not in self._gaps:
            runs: list[list[str]] = [[]]
            index: dict[Node, int] = {}
            for node in self._prose_of(container):
                if (node.role, node.name) == (target.role, target.name):
                    index[node] = len(index)
                    runs.append([])
                elif exact and node.role in CONTROLS:
                    runs[-1] += [node.name, node.value or ""]
                elif self._is_label(node):
                    runs[-1].append(node.name if exact else _steady(node.name))
            texts = [_join(run) for run in runs]
            inner = texts[1:-1]
            distinct = len(set(texts)) == len(texts)
            self._gaps[key] = _Gaps(
                texts,
                index,
                _shorten(_join(texts)),
                list(accumulate(map(len, texts))),
                all(inner),
                distinct,
            )
        return self._gaps[key]

    def _is_label(self, node: Node) -> bool:
        if node.name in ("", self._root.name):
            return False
        # A check box or link often carries the row's name: "[x] Bob  Delete".
        return node.role not in CONTROLS or node.role in ("checkbox", "link", "radiobutton")

    def _twin_counts(self, target: Node) -> Counter[Node]:
        key = (target.role, target.name)
        if key not in self._twins:
            self._twins[key] = Counter(
                each.node for twin in self.twins(*key) for each in (twin, *twin.ancestors())
            )
        return self._twins[key]

    def _size(self, node: Node) -> int:
        """The number of nodes, counted only as far as any rule cares."""
        if node not in self._sizes:
            self._sizes[node] = sum(1 for _ in islice(descend(node), ROW_NODES + 1))
        return self._sizes[node]


def row_texts(row: Node) -> list[str]:
    """The names in a row, without those of rows nested in it."""
    nodes = (row, *_prose(row))
    # A cell is often named after the text inside it, and that is one text.
    echoes = {child for node in nodes for child in node.children if child.name == node.name}
    return [node.name for node in nodes if node.name and node not in echoes]


def _prose(container: Node) -> list[Node]:
    """What is below the container, leaving out nested rows and the insides of controls."""
    found = []
    for node in container.children:
        if node.role not in _NOT_PROSE:
            found.append(node)
            if node.children and (node.role not in CONTROLS or node.role == "tab"):
                found += _prose(node)
    return found


def _fields(row: Node) -> Iterator[Node]:
    return (node for node in _prose(row) if node.role in ("textfield", "combobox"))


def _is_page(group: NodePath) -> bool:
    """Whether the group is all that its window or document holds."""
    while group.parent and group.node.role != "webarea":
        if len(group.parent.node.children) > 1 and group.parent.parent:
            return False
        if group.parent.node.role == "group" and len(group.parent.node.children) == 1:
            # The one child of a box is what the last row of a list looks like.
            return False
        group = group.parent
    return True


def _open_tab(node: Node) -> str:
    """For toolkits that keep a notebook's tabs beside its pages, not around them."""
    for child in node.children[:3]:
        for tabs in (child, *child.children[:1]):
            if tabs.role == "tablist" and not any(tab.role != "tab" for tab in tabs.children[:1]):
                chosen = (tab.name for tab in tabs.children if "selected" in tab.states)
                return next(chosen, tabs.value or tabs.name)
    return ""


def _join(texts: Iterable[str]) -> str:
    return " | ".join(filter(None, texts))


def _steady(text: str) -> str:
    return _CLOCKS_AND_COUNTERS.sub("#", text)


def _shorten(text: str) -> str:
    if len(text) <= ANCHOR_CHARS:
        return text
    digest = hashlib.blake2b(text.encode(), digest_size=12).hexdigest()
    return f"{text[: ANCHOR_CHARS - len(digest)]}…{digest}"
