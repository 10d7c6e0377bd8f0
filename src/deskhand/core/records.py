"""Records: what a pane or toolbar acts on, such as a list's selection or a form's first field.

An anchor lies around its element. A record lies elsewhere in the window, and has its own path.
"""

from collections import Counter
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import islice

from msgspec import Struct
from msgspec.structs import replace

from deskhand.core.anchors import ROW_NODES, Anchor, AnchorFinder, Leeway, row_texts
from deskhand.core.cells import cell_text
from deskhand.core.context_text import (
    KEPT_CHARS,
    contrast,
    digest,
    excerpt,
    figures,
    join,
    say_the_same,
    shared_start,
    shorten,
)
from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.vocabulary import CONTROLS, FIELDS, FLOATING, ROWS

_LISTS = frozenset({"listbox", "list", "outline", "table", "grid"})
_KEY_FIELDS = frozenset({"textfield", "combobox", "document"})
_IN_FORMS = CONTROLS - {"tab", "menuitem"}
_NO_FORMS = ROWS | FLOATING | {"toolbar"}
# These keep the cost of a check within bounds, whatever the window holds.
_LISTS_OF_A_WINDOW, _LISTS_OF_AN_ELEMENT, _ITEMS = 16, 3, 3
_HEAD_CHARS = 12


class Source(StrEnum):
    SELECTION = "selection"  # the selected rows of a list
    FIELD = "field"  # the value of a form's first field
    HEADING = "heading"  # the text at the top of a pane
    CELLS = "cells"  # the other cells of a cell's row


class Item(Struct, frozen=True, array_like=True):
    """A selected row or cell, or a cell that tells which row this is."""

    path: tuple[str, ...]
    text: str


class Record(Struct, frozen=True, omit_defaults=True):
    source: Source
    # To the list, field, heading or row.
    path: tuple[str, ...]
    name: str
    text: str
    # The part of a row's text that does not count up or down, if that tells it from other rows.
    # Of an abridged value, the digest of it all.
    key: str = ""
    items: tuple[Item, ...] = ()
    rows: int = 0
    # Too long a list to read for each action. Its items are read instead.
    large: bool = False

    @property
    def address(self) -> str:
        return self.path[-1]

    @property
    def digest(self) -> str:
        return digest(self.key or self.text)

    @property
    def title(self) -> str:
        return excerpt(self.text)

    def matches(self, now: "Record") -> bool:
        if self.source is Source.FIELD:
            return self.key == digest(now.text) if self.key else self.text == now.text
        return say_the_same(self.text, now.text) or (bool(self.key) and self.key == now.key)

    def change_to(self, now: "Record") -> str:
        subject = {
            Source.SELECTION: f"the selection in {repr(self.name) if self.name else 'the list'}",
            Source.FIELD: f"the field {self.name!r}" if self.name else "its form's first field",
            Source.HEADING: "its pane's heading",
            Source.CELLS: "its row",
        }[self.source]
        return f"{subject} {contrast(self.text, now.text)}"

    def abridged(self) -> "Record":
        """With no more of a field's value than a person needs to know it by."""
        if self.source is not Source.FIELD or self.key or len(self.text) <= _HEAD_CHARS:
            return self
        return replace(self, text=f"{self.text[:_HEAD_CHARS]}…", key=digest(self.text))

    def blank(self) -> "Record":
        """Enough to read it again, with no field's value."""
        return self if self.source is Source.SELECTION else self.gone()

    def gone(self) -> "Record":
        return Record(self.source, self.path, self.name, "")


def record_at(source: Source, place: NodePath) -> Record:
    """From a list, field or heading that was read whole."""
    if source is Source.SELECTION:
        return _selection(place)
    node, path = place.node, tuple(place.path())
    name, text = (node.name, node.value or "") if source is Source.FIELD else ("", node.name)
    return Record(source, path, name, shorten(text, KEPT_CHARS))


def row_record(row: NodePath, cell: str) -> Record | None:
    """What tells a cell's row from the others, whatever is written into that cell."""
    others = (each for each in row.node.children if each.role == "cell" and each.address != cell)
    keys = list(islice(filter(cell_text, others), _ITEMS))
    path = tuple(row.path())
    items = tuple(Item((*path, each.address), shorten(cell_text(each))) for each in keys)
    return cells_record(path, items) if items else None


def cells_record(path: tuple[str, ...], items: tuple[Item, ...]) -> Record:
    return Record(Source.CELLS, path, "", join(item.text for item in items), items=items)


def item_text(node: Node) -> str:
    return shorten(join(row_texts(node)))


class RecordFinder:
    """The records of the elements of one tree. It works from the few sources up to their panes."""

    def __init__(self, anchors: AnchorFinder) -> None:
        self._anchors = anchors
        lists = filter(_has_choices, anchors.with_roles(_LISTS))
        self._lists = {each: _selection(each) for each in islice(lists, _LISTS_OF_A_WINDOW)}
        self._lineages = {each: [p.node for p in each.lineage()] for each in self._lists}
        self._reaches: dict[NodePath, Node | None] = {}
        self._nearest: dict[Node, list[NodePath]] = {}
        self._keys: dict[Node, tuple[Record | None, Record | None]] = {}
        self._fields = self._first_in_panes(Source.FIELD, self._key_fields())
        self._headings = self._first_in_panes(Source.HEADING, self._heads())

    def records(self, place: NodePath, anchors: Sequence[Anchor]) -> tuple[Record, ...]:
        if place.parent is None or not (self._lists or self._fields or self._headings):
            return ()
        found: tuple[Record, ...] = ()
        if self._lists:
            near = (
                each for each in self._lists_for(place) if not self._is_apart(place, anchors, each)
            )
            found = tuple(map(self._lists.__getitem__, near))
            if any(record.text for record in found):
                return found
        if place.node.role not in _IN_FORMS:
            return found
        for anchor in anchors:
            if anchor.leeway < Leeway.EDITS and anchor.rule.is_beside:
                # It is in a row, which names its own record.
                return found
        return (*found, *filter(None, self._keys_of(place.parent)))

    def replacement(self, lost: Record, place: NodePath) -> Record:
        """What stands for a list, field or heading that the app has built anew."""
        alike = (
            each
            for each in self.records(place, ())
            if (each.source, each.name) == (lost.source, lost.name)
        )
        return max(alike, key=lost.matches, default=lost.gone())

    def successor(self, lost: Record) -> Record | None:
        """The one list, field or heading of the window that is named as the lost one was."""
        known = (*self._lists.values(), *self._fields.values(), *self._headings.values())
        alike = {each for each in known if (each.source, each.name) == (lost.source, lost.name)}
        return alike.pop() if len(alike) == 1 else None

    def _lists_for(self, place: NodePath) -> list[NodePath]:
        holder = place if place.node.role in _LISTS else place.parent or place
        if holder.node not in self._nearest:
            lineage = [each.node for each in holder.lineage()]
            depths = {each: _governs(self._lineages[each], lineage) for each in self._lists}
            nearest = sorted(filter(depths.get, depths), key=lambda each: -depths[each])
            self._nearest[holder.node] = nearest[:_LISTS_OF_AN_ELEMENT]
        return self._nearest[holder.node]

    def _is_apart(self, place: NodePath, anchors: Sequence[Anchor], source: NodePath) -> bool:
        """Whether it has text of its own, and lies outside a pane that repeats the selection."""
        around_list = self._lists[source].path
        if not any(each.rule.is_beside and each.container not in around_list for each in anchors):
            return False
        if source not in self._reaches:
            self._reaches[source] = self._reach(source)
        reach = self._reaches[source]
        around = [each.node for each in place.ancestors()]
        return (
            reach is not None and reach not in around and all(n.role != "toolbar" for n in around)
        )

    def _reach(self, source: NodePath) -> Node | None:
        """The smallest part of the window that holds the list and all that repeats its row."""
        lineage, items = self._lineages[source], self._lists[source].items
        text = items[0].text.split(" | ")[0] if items else None
        echoes = (
            [each.node for each in place.lineage()]
            for place in self._anchors.with_roles(_KEY_FIELDS | {"statictext", "heading"})
            if text and text in (place.node.name, place.node.value)
        )
        depths = [shared_start(lineage, each) for each in echoes if source.node not in each]
        return lineage[min(depths) - 1] if depths else None

    def _keys_of(self, pane: NodePath) -> tuple[Record | None, Record | None]:
        node = pane.node
        if node not in self._keys:
            heading, field = self._keys_of(pane.parent) if pane.parent else (None, None)
            self._keys[node] = (self._headings.get(node, heading), self._fields.get(node, field))
        return self._keys[node]

    def _first_in_panes(self, source: Source, places: Iterator[NodePath]) -> dict[Node, Record]:
        found: dict[Node, Record] = {}
        empty = Record(source, (), "", "")
        for place in places:
            record = None if source is Source.HEADING or place.node.value else empty
            for pane in place.ancestors():
                if pane.node in found or not self._anchors.is_small(pane.node):
                    break
                # The box around one field and its label is no form.
                if source is Source.HEADING or _has_two(pane.node, CONTROLS):
                    found[pane.node] = record = record or record_at(source, place)
        # An empty form shows no record, and anyone may fill it in.
        return {pane: record for pane, record in found.items() if record.text}

    def _key_fields(self) -> Iterator[NodePath]:
        for place in self._anchors.with_roles(_KEY_FIELDS):
            node = place.node
            if node.multiline or node.terminal or not node.states.isdisjoint(("secure", "hidden")):
                continue
            around = [each.node for each in place.ancestors()]
            if not _NO_FORMS.isdisjoint([each.role for each in around]):
                continue
            # One field with no name is a display, such as a calculator's.
            panes = filter(self._anchors.is_small, around)
            if node.name or any(_has_two(pane, FIELDS) for pane in panes):
                yield place

    def _heads(self) -> Iterator[NodePath]:
        for place in self._anchors.with_roles(frozenset({"heading", "statictext"})):
            node, beside = place.node, place.parent.node.children if place.parent else ()
            # A toolkit without headings has a label above the box that holds the controls.
            is_above = len(beside) > 1 and beside[0] is node and beside[1].role in ("group", "form")
            if (is_above or node.role == "heading") and "hidden" not in node.states:
                yield place


def _has_choices(place: NodePath) -> bool:
    node = place.node
    if "hidden" in node.states or any(each.node.role in FLOATING for each in place.ancestors()):
        return False
    if node.role != "listbox" and any(child.role == "listbox" for child in node.children):
        return False
    return (node.role != "list" and (node.role != "table" or node.grid is not None)) or any(
        _selected(place)
    )


def _governs(source: Sequence[Node], element: Sequence[Node]) -> int:
    """How many ancestors a list shares with an element that may act on its selection, or 0."""
    depth = shared_start(source, element)
    if depth == len(source) or any(node.role == "webarea" for node in source[depth:]):
        return 0
    if any(node.role in _LISTS for node in element[depth:]):
        # Of two lists, the first decides what the second holds.
        order = source[depth - 1].children.index
        return depth if order(source[depth]) < order(element[depth]) else 0
    return depth


def _has_two(pane: Node, roles: frozenset[str]) -> bool:
    found = [node for node in pane.children if node.role in roles]
    return len(found) > 1 or any(islice((n for n in descend(pane) if n.role in roles), 1, None))


def _rows(place: NodePath) -> Iterator[NodePath]:
    for node in place.node.children:
        if node.role in ROWS or node.role == "cell":
            yield NodePath(node, place)
        if node.role in ("group", "treeitem"):
            yield from _rows(NodePath(node, place))


def _selected(place: NodePath) -> Iterator[NodePath]:
    """Its selected rows, and the first selected cell of any other row."""
    for row in _rows(place):
        if "selected" in row.node.states:
            yield row
        elif cell := next((c for c in row.node.children if "selected" in c.states), None):
            yield NodePath(cell, row)


def _selection(place: NodePath) -> Record:
    node, chosen = place.node, list(_selected(place))
    rows = [each.node for each in _rows(place)]
    texts = [row_texts(_row_of(each)) for each in chosen]
    text, key = "; ".join(map(join, texts)), ""
    if len(chosen) == 1:
        others = [row_texts(row) for row in rows if row is not _row_of(chosen[0])]
        if texts[0] in others:
            alike = [row for row in rows if row_texts(row) == texts[0]]
            text += f" (number {alike.index(_row_of(chosen[0])) + 1} of those alike)"
        elif not node.partial and not Counter(map(_key, others))[_key(texts[0])]:
            key = _key(texts[0])
    return Record(
        Source.SELECTION,
        tuple(place.path()),
        node.name,
        shorten(text, KEPT_CHARS),
        shorten(key),
        tuple(Item(tuple(each.path()), item_text(each.node)) for each in chosen[:_ITEMS]),
        node.grid.rows if node.grid else len(rows),
        large=node.partial or any(islice(descend(node), ROW_NODES, None)),
    )


def _row_of(item: NodePath) -> Node:
    """A selected cell stands for its row, except in a spreadsheet, where it has a value."""
    in_row = item.node.role == "cell" and item.parent and item.parent.node.role in ROWS
    return item.parent.node if item.parent and in_row and item.node.value is None else item.node


def _key(texts: Sequence[str]) -> str:
    """A row without its sizes, speeds and percentages. A bare first number may be its position."""
    words = [text for text in texts[1:] if not any(map(str.isdigit, text))]
    times = [each for each in figures(join(texts)) if each.count(":") == 1]
    key = join([*texts[:1], *words, *times])
    return key if any(map(str.isalpha, key)) else ""
