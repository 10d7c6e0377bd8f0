"""Anchors: the text that says what an element acts on, such as its row, label, tab or dialog.

`AnchorFinder.anchors` chooses them when a ref is made. `AnchorFinder.again` reads one again, by
the rule chosen then, and needs only the anchor's container to have been read.
"""

import re
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from enum import IntEnum, StrEnum
from functools import cached_property
from itertools import accumulate, takewhile

from msgspec import Struct
from msgspec.structs import replace

from deskhand.core import context_text
from deskhand.core.context_text import KEPT_CHARS, UNSAVED_MARKS, join, shorten, steady
from deskhand.core.tree import Grid, Node, NodePath, descend, parent_rows
from deskhand.core.vocabulary import BUTTONS, CONTROLS, DIALOGS, FIELDS, ROWS

# Anything with more nodes is a region of the window, not one record or one message.
ROW_NODES = 200
GROUP_NODES = 64

_SELF_UPDATING = frozenset({"marquee", "progressbar", "scrollbar", "status", "timer", "log"})
_NOT_PROSE = ROWS | _SELF_UPDATING | {"menu", "menubar"}
_TITLED = frozenset({"tab", "tabpanel", "group", "form", "region", "article", "menuitem"})
_WRITTEN = ("textfield", "incrementor")
_UNDER = " > "
_LETTER = re.compile(r"[^\W\d_]")


class Rule(StrEnum):
    ROW = "row"  # all of the container's text
    BEFORE = "before"  # the text since the previous twin
    AROUND = "around"  # that, and the text up to the next twin
    LIST = "list"  # all of the container's text, and where in it the element stands
    PARENTS = "parents"  # the titles of the rows that its row is under, in a flat tree
    ALIKE = "alike"  # how many rows of a flat table read just as its row does
    DIALOG = "dialog"  # its title and message
    TITLE = "title"  # the container's name
    PAGE = "page"  # the document or open tab; an element that lives has not left it

    @property
    def reads_subtree(self) -> bool:
        return self not in (Rule.TITLE, Rule.PAGE)

    @property
    def is_beside(self) -> bool:
        """The text is the element's own, and not that of all in its dialog, group or page."""
        return self not in (Rule.PARENTS, Rule.ALIKE, Rule.DIALOG, Rule.TITLE, Rule.PAGE)


# A flat table's rows have only places, where rows that read the same may stand in turn.
_OF_PLACES = (Rule.PARENTS, Rule.ALIKE)


class Leeway(IntEnum):
    """Which of a caller's own actions may change an anchor's text without making it stale."""

    NONE = 0
    VALUE = 1  # typing or choosing that changes one field of its row, and nothing else there
    EDITS = 2  # typing into its container, or choosing in a list
    ANY_ACTION = 3


class Anchor(Struct, frozen=True, array_like=True, gc=False):
    rule: Rule
    container: str
    text: str
    # Clocks, counters and other fields' values count too, since nothing else tells rows apart.
    # Of the rules for flat tables: all the rows that count were read.
    exact: bool = False
    # The text with its times and percentages, and at length, where that differs.
    unmasked: str = ""
    leeway: Leeway = Leeway.NONE

    @property
    def words(self) -> str:
        return self.unmasked or self.text

    @property
    def digest(self) -> str:
        return context_text.digest(self.words)

    def matches(self, now: "Anchor") -> bool:
        if self.rule in _OF_PLACES and self.text != now.text:
            fewer, more = sorted((self, now), key=lambda each: len(each.text))
            return not fewer.exact and (not fewer.text or more.text.endswith(_UNDER + fewer.text))
        if self.text == now.text and (self.exact or not self.unmasked):
            # Format 1 kept only the masked text.
            return True
        if self.exact:
            return context_text.unmarked(self.words) == context_text.unmarked(now.words)
        return context_text.say_the_same(self.words, now.words)


class _Gaps(Struct, dict=True):
    """A container's text, cut at each twin of an element. `texts[i]` comes before twin `i`."""

    texts: list[str]
    index: dict[Node, int]

    @cached_property
    def whole(self) -> str:
        return shorten(join(self.texts))

    @cached_property
    def offsets(self) -> list[int]:
        return list(accumulate(map(len, self.texts)))

    @cached_property
    def interleaved(self) -> bool:
        """Each twin has text between it and the next."""
        return all(self.texts[1:-1])

    @cached_property
    def distinct(self) -> bool:
        return len(self.index) < 2 or len(set(map(steady, self.texts))) == len(self.texts)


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
        self._flat_tables: dict[Node, dict[Node, list[Anchor]]] = {}
        self._twins: dict[tuple[str, str], Counter[Node]] = {}
        self._places: dict[tuple[str, str], list[NodePath]] = {}
        self._all = list(NodePath(root).walk())
        for place in self._all:
            self._places.setdefault((place.node.role, place.node.name), []).append(place)

    def with_roles(self, roles: frozenset[str]) -> list[NodePath]:
        """In reading order."""
        return [place for place in self._all if place.node.role in roles]

    def is_small(self, node: Node) -> bool:
        return self._size(node) <= ROW_NODES

    def twins(self, role: str, name: str) -> list[NodePath]:
        """Every element with this role and name."""
        return self._places.get((role, name), [])

    def anchors(self, place: NodePath) -> tuple[Anchor, ...]:
        target = place.node
        if place.parent is None:
            return ()
        if target.from_pixels:
            return (*self._of_drawn_text(place), *self._enclosing_anchors(place.parent))
        own = [self._row_anchor(row, target) for row in self._rows_around(place)]
        # A menu item's neighbours are other commands. The items above it say what it is for.
        if not own and (document := document_of_shape(place)):
            # Other shapes' texts come and go as they are edited. The first shape names the slide.
            own = [Anchor(Rule.PAGE, document.address, shorten(document.children[0].name))]
        elif not own and (panel := self._panel_of_field(place)):
            beside = self._lone(place)
            if beside and panel.role == "group":
                # It may yet be a card in a list, whose content a Delete replaces.
                beside = replace(beside, leeway=Leeway.EDITS)
            own = [*filter(None, [beside]), self._anchor(Rule.TITLE, panel, target)]
        elif not own and target.role != "menuitem":
            own = list(filter(None, [self._repeated(place) or self._lone(place)]))
        return (*own, *self._of_places(place), *self._enclosing_anchors(place.parent))

    def again(self, anchor: Anchor, place: NodePath) -> Anchor | None:
        """As it reads now. None if the element has left its container."""
        if anchor.rule is Rule.PAGE:
            return anchor
        if anchor.rule in _OF_PLACES:
            tables = (each.node for each in place.ancestors() if each.node.grid)
            none = Anchor(anchor.rule, anchor.container, "", not any(e.partial for e in tables))
            return next((each for each in self._of_places(place) if each.rule is anchor.rule), none)
        for each in (place, *place.ancestors()):
            if each.node.address == anchor.container:
                return self._anchor(anchor.rule, each.node, place.node, anchor.exact, anchor.leeway)
        return None

    def digests(self, container: NodePath, *, exact: bool) -> dict[tuple[Rule, str], str]:
        """Of each anchor with leeway that the container may be, by its rule and its element."""
        node = container.node
        rules = [Rule.BEFORE, Rule.AROUND, *([Rule.ROW, Rule.LIST] if exact else [])]
        found = {
            (rule, element.address): self._anchor(rule, node, element, exact).digest
            for element in (descend(node) if self.is_small(node) else ())
            if element.interactive
            for rule in rules
        }
        whole = Rule.DIALOG if _is_dialog(container) else Rule.TITLE
        return found | {(whole, ""): self._anchor(whole, node, node).digest}

    def _anchor(
        self,
        rule: Rule,
        container: Node,
        target: Node,
        exact: bool = False,
        leeway: Leeway = Leeway.NONE,
    ) -> Anchor:
        match rule:
            case Rule.ROW if exact:
                values = (each.value for each in _fields(container) if each is not target)
                words = join([*self._row_texts(container), *filter(None, values)])
            case Rule.ROW:
                words = join(self._row_texts(container))
            case Rule.DIALOG if self.is_small(container):
                message = takewhile(lambda each: each.role not in FIELDS, _prose(container))
                texts = (each.name for each in message if each.role not in CONTROLS)
                words = join([container.name, *texts])
            case Rule.DIALOG | Rule.TITLE:
                words = container.name.strip(UNSAVED_MARKS)
            case _:
                words = self._between_twins(rule, container, target, exact)
        masked = words if exact else steady(words)
        if masked != words and rule.reads_subtree and self._has_gauge(container):
            words = masked
        if exact and self._has_fields(container):
            leeway = Leeway.VALUE
        text = shorten(masked)
        unmasked = "" if words == text else shorten(words, KEPT_CHARS)
        return Anchor(rule, container.address, text, exact, unmasked, leeway)

    def _has_fields(self, container: Node) -> bool:
        return self.is_small(container) and any(
            node.role == "textfield" for node in self._prose_of(container)
        )

    def _has_gauge(self, container: Node) -> bool:
        """Times and percentages beside a progress bar are its readings."""
        return self.is_small(container) and any(
            node.role == "progressbar" and "hidden" not in node.states
            for node in descend(container)
        )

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
        if not key or keys[key] > 1 or unproven or _echoes(row.node):
            return self._anchor(Rule.ROW, row.node, target, exact=True)
        return self._row_anchors.setdefault(row.node, self._anchor(Rule.ROW, row.node, target))

    def _of_places(self, place: NodePath) -> Iterator[Anchor]:
        for row in self._rows_around(place):
            if row.parent and (table := row.parent.node).grid:
                if table not in self._flat_tables:
                    found = self._flat_tables[table] = defaultdict(list)
                    for each, anchor in _place_anchors(table, table.grid, self._row_texts):
                        found[each].append(anchor)
                yield from self._flat_tables[table][row.node]

    def _of_drawn_text(self, place: NodePath) -> Iterator[Anchor]:
        """Nothing tells which of the texts around it is its record, so all before it count."""
        target, around = place.node, [e.node for e in place.ancestors() if e.node.from_pixels]
        if len(around) > 1:
            yield self._anchor(Rule.ROW, around[0], target)
        if around and self._twin_counts(target)[around[-1]] > 1:
            yield self._anchor(Rule.BEFORE, around[-1], target)
        elif around and self.is_small(around[-1]):
            yield self._anchor(Rule.BEFORE, around[-1], target, leeway=Leeway.ANY_ACTION)

    def _panel_of_field(self, place: NodePath) -> Node | None:
        """A panel with a title of its own is no row, though others have such a field as well.

        "Guest 2" beside "Guest 1" is only a position.
        """
        target = place.node
        if target.role not in _WRITTEN or len(self.twins(target.role, target.name)) < 2:
            return None
        counts = self._twin_counts(target)
        for part in takewhile(lambda each: counts[each.node] == 1, place.ancestors()):
            node = part.node
            is_panel = node.role == "window" or (node.role == "group" and target.name != "")
            if is_panel and node.name and self._titles[node.role, _unnumbered(node.name)] == 1:
                return node
        return None

    @cached_property
    def _titles(self) -> Counter[tuple[str, str]]:
        panels = (each.node for each in self.with_roles(frozenset({"window", "group"})))
        return Counter((each.role, _unnumbered(each.name)) for each in panels if each.name)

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
                leeway = Leeway.EDITS if _is_last_row(group) else Leeway.ANY_ACTION
                return self._anchor(rule, group.node, target, leeway=leeway)
            # Across a whole page, later text is a status line, and a named field explains itself.
            if target.role in BUTTONS or not target.name:
                return self._anchor(Rule.BEFORE, group.node, target, leeway=Leeway.ANY_ACTION)
            break
        return None

    def _enclosing_anchors(self, place: NodePath) -> tuple[Anchor, ...]:
        node = place.node
        if node not in self._enclosing:
            own = []
            if _is_dialog(place):
                leeway = Leeway.EDITS if self.is_small(node) else Leeway.NONE
                own.append(self._anchor(Rule.DIALOG, node, node, leeway=leeway))
            elif node.role in _TITLED and node.name not in ("", self._root.name):
                leeway = Leeway.NONE if node.role == "menuitem" else Leeway.EDITS
                own.append(self._anchor(Rule.TITLE, node, node, leeway=leeway))
            elif node.role == "webarea":
                own.append(Anchor(Rule.PAGE, node.address, node.address))
            if tab := _open_tab(node):
                own.append(Anchor(Rule.PAGE, node.address, shorten(tab.strip(UNSAVED_MARKS))))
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
            self._prose[container] = _prose(container, self._prose_of)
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
            self._row_keys[row] = steady(join(filter(_LETTER.search, names)))
        return self._row_keys[row]

    def _gaps_of(self, container: Node, target: Node, exact: bool) -> _Gaps:
        key = (container, target.role, target.name, exact)
        if key not in self._gaps:
            runs: list[list[str]] = [[]]
            index: dict[Node, int] = {}
            for node in self._prose_of(container):
                if node.name == target.name and node.role == target.role:
                    index[node] = len(index)
                    runs.append([])
                elif exact and node.role in CONTROLS:
                    runs[-1] += [node.name, "" if node.multiline else node.value or ""]
                elif node.name and self._is_label(node):
                    runs[-1].append(node.name)
            self._gaps[key] = _Gaps([join(run) for run in runs], index)
        return self._gaps[key]

    def _is_label(self, node: Node) -> bool:
        if node.name in ("", self._root.name):
            return False
        # A check box or link often carries the row's name: "[x] Bob  Delete".
        return node.role not in CONTROLS or node.role in ("checkbox", "link", "radiobutton")

    def _twin_counts(self, target: Node) -> Counter[Node]:
        key = (target.role, target.name)
        if key not in self._twins:
            counts = self._twins[key] = Counter()
            # Twins share most of their ancestors, so they go up together.
            level = dict.fromkeys(self.twins(*key), 1)
            while level:
                above: dict[NodePath, int] = {}
                for place, count in level.items():
                    counts[place.node] = counts.get(place.node, 0) + count
                    if place.parent:
                        above[place.parent] = above.get(place.parent, 0) + count
                level = above
        return self._twins[key]

    def _size(self, node: Node) -> int:
        """The number of nodes, counted only as far as any rule cares."""
        if (size := self._sizes.get(node)) is None:
            size = 1
            for child in node.children:
                if size > ROW_NODES:
                    break
                if not child.from_pixels or node.from_pixels:
                    size += self._size(child) if child.children else 1
            self._sizes[node] = size
        return size


def row_texts(row: Node) -> list[str]:
    """The names in a row, without those of rows nested in it."""
    nodes = (row, *_prose(row))
    # A cell is often named after the text inside it, and that is one text.
    echoes = {child for node in nodes for child in node.children if child.name == node.name}
    return [node.name for node in nodes if node.name and node not in echoes]


def row_name(row: Node) -> str:
    """For a reply: without the parts that it keeps hidden, such as a spinner."""
    shown = {each.name for each in descend(row) if "hidden" not in each.states - row.states}
    return " | ".join(text for text in row_texts(row) if text in shown)


def document_of_shape(place: NodePath) -> Node | None:
    """If this is a paragraph in a shape, as on a slide."""
    if place.node.role != "paragraph" or not place.parent or place.parent.node.role != "group":
        return None
    return next((each.node for each in place.ancestors() if each.node.role == "document"), None)


def edited_in(old: Node, now: Node) -> list[Node] | None:
    """Those below it whose value differs. None if anything else does."""
    was, is_now = list(descend(old)), list(descend(now))
    if len(was) != len(is_now):
        return None
    pairs, echoes = list(zip(was, is_now, strict=True)), _echoes(old) & _echoes(now)
    if any(a.name != b.name and b.address not in echoes for a, b in pairs):
        return None
    return [b for a, b in pairs if a.value != b.value]


def _echoes(row: Node) -> set[str]:
    """The addresses of its cells that a browser has named after the value of the field in them."""
    cells = (each for each in row.children if each.role == "cell" and each.children)
    return {
        cell.address
        for cell in cells
        for field in _fields(cell)
        # While the field is empty, that may be its name.
        if cell.name.split() in ((field.value or "").split(), (field.value or field.name).split())
    }


def _place_anchors(
    table: Node, grid: Grid, texts_of: Callable[[Node], list[str]]
) -> Iterator[tuple[Node, Anchor]]:
    rows = [each for each in table.children if each.role == "row"]
    parents = {
        row: _UNDER.join(_title(texts_of(each)) for each in above)
        for row, above in parent_rows(rows).items()
    }
    # Depths are not measured in a hidden tree.
    exact = grid.rows_read.start == 0 and "hidden" not in table.states
    if table.role == "outline" and (not exact or any("Expand" in row.actions for row in rows)):
        yield from ((row, Anchor(Rule.PARENTS, table.address, parents[row], exact)) for row in rows)
    if not grid.partial:
        keys = {row: (parents[row], *texts_of(row)) for row in rows if texts_of(row)}
        counts = Counter(keys.values())
        for row, key in keys.items():
            if counts[key] > 1:
                yield row, Anchor(Rule.ALIKE, table.address, f"{counts[key]} alike", exact=True)


def _title(texts: list[str]) -> str:
    """A row's first text, unless that may be only its number. The others are often totals."""
    title = texts[0] if texts and _LETTER.search(texts[0]) else join(texts)
    return shorten(context_text.unmarked(title))


def _prose(container: Node, of_part: Callable[[Node], list[Node]] | None = None) -> list[Node]:
    """What is below the container, leaving out nested rows and the insides of controls."""
    found = []
    for node in container.children:
        # A ref to what is in the tree means the same whether or not drawn text was read.
        if container.from_pixels if node.from_pixels else node.role not in _NOT_PROSE:
            found.append(node)
            if node.children and (node.role not in CONTROLS or node.role == "tab"):
                found += (of_part or _prose)(node)
    return found


def _unnumbered(title: str) -> str:
    return re.sub(r"\d+", "", title)


def _fields(row: Node) -> Iterator[Node]:
    return (node for node in _prose(row) if node.role in ("textfield", "combobox"))


def _is_dialog(place: NodePath) -> bool:
    return place.node.role in DIALOGS or (place.node.role == "alert" and place.parent is None)


def _is_last_row(group: NodePath) -> bool:
    """Whether it is the one child of a box, as the last row of a list is."""
    box = group.parent
    return box is not None and box.node.role in ("group", "list") and len(box.node.children) == 1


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
