"""The diff of two views of one window: what appeared, changed, moved and vanished.

An element has appeared or vanished only if the other read would have seen it.
"""

import operator
from collections import defaultdict
from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import starmap, zip_longest
from typing import NamedTuple

from msgspec.structs import replace

from deskhand.core.cells import cells_of, drawn_cells
from deskhand.core.identity import is_stable
from deskhand.core.ocr.elements import DrawnNode
from deskhand.core.tree import Gap, Node, NodePath, descend
from deskhand.core.views.outline import Shown, is_wrapper
from deskhand.core.views.pairing import (
    are_same_objects,
    pair_identical,
    pair_siblings,
    still_in_order,
    texts_of,
)
from deskhand.core.views.text_changes import TextChange, overall_change, parts_of
from deskhand.core.views.text_view import NOTABLE
from deskhand.core.vocabulary import CONTROLS, FIELDS, OUT_OF_SIGHT, ROWS

# The focus moves with nearly every action, and saying so would be noise.
COMPARED = frozenset(NOTABLE) - {"focused", "doubtful"}
_NAMED_BY_CONTENT = CONTROLS | ROWS | {"cell"}
# The gaps that say nothing of where a view is scrolled to.
ACCIDENTS = (Gap.TIME, Gap.REBUILT)

# By address, the whole of each text that its node holds only the start of.
WholeTexts = Mapping[str, str]


class Change(NamedTuple):
    was: Shown
    now: Shown
    text: TextChange | None = None
    moved: bool = False
    # If it moved: the neighbour before it, unless it is the first.
    after: Shown | None = None
    # Those of `text` that differ.
    parts: Sequence[TextChange] = ()

    @property
    def flipped(self) -> frozenset[str]:
        """The states that it has gained or lost."""
        return (self.was.place.node.states ^ self.now.place.node.states) & COMPARED

    @property
    def is_toolbar_noise(self) -> bool:
        """A toolbar's controls are enabled and disabled by the dozen, as the focus moves."""
        old, new = self.was.place.node, self.now.place.node
        return (
            self.flipped == {"disabled"}
            and (old.known_as, old.value, self.moved) == (new.known_as, new.value, False)
            and any(each.node.role == "toolbar" for each in self.now.place.ancestors())
        )


class NodeChanges(NamedTuple):
    # Each with whatever appeared inside it.
    appeared: Sequence[Shown] = ()
    changed: Sequence[Change] = ()
    # Only the outermost.
    vanished: Sequence[Shown] = ()
    # What was scrolled into view, or may have been.
    in_view: Sequence[Shown] = ()
    # The further rows that were, which a listing folds.
    more_in_view: int = 0

    def are_only_of(self, node: Node) -> bool:
        """Of its state or value. With a new name it may have pushed its neighbours aside."""
        changed = [(each.now.place.node.address, each.now.place.node.name) for each in self.changed]
        others = self.appeared or self.vanished or self.in_view
        return changed == [(node.address, node.name)] and not others


def compare(
    before: Shown,
    after: Shown,
    old_texts: WholeTexts | None = None,
    new_texts: WholeTexts | None = None,
) -> NodeChanges:
    return _Comparison(_Side(before, old_texts or {}), _Side(after, new_texts or {})).changes()


def are_same(one: Shown, other: Shown, texts: WholeTexts, other_texts: WholeTexts) -> bool:
    """In all that a diff compares, to tell whether a window is still changing."""
    if one is other and texts == other_texts:
        return True
    lines = zip_longest(_Side(one, texts).lines(), _Side(other, other_texts).lines())
    return all(starmap(operator.eq, lines))


class _Side:
    """One of the two reads."""

    def __init__(self, root: Shown, texts: WholeTexts) -> None:
        self.root = root
        self._texts = texts

    @cached_property
    def places(self) -> dict[str, NodePath]:
        return {place.node.address: place for place in self.root.place.walk()}

    @cached_property
    def items(self) -> dict[str, Shown]:
        return {each.place.node.address: each for each in _walk([self.root])}

    @cached_property
    def doubtful(self) -> list[Node]:
        return [each.node for each in self.places.values() if "doubtful" in each.node.states]

    @cached_property
    def listed(self) -> set[Shown]:
        """Those that a snapshot lists, and does not fold."""
        return set(self.root.walk())

    def lines(self) -> Iterator[Hashable]:
        """One by one, so that a comparison can stop at the first that differs."""
        pending = [self.root]
        while pending:
            item = pending.pop()
            is_row = item.place.node.role == "row"
            below = [] if is_row else _children(item)
            # Of a list's rows, it also counts which are listed and which are folded.
            listed = tuple(map(self.wording, item.children)) if item.rows else ()
            yield self.content(item) if is_row else self.wording(item), len(below), listed
            pending += below[::-1]

    def text(self, node: Node) -> str:
        # An empty field's name is no text of its own.
        fallback = "" if node.role in FIELDS else node.name
        return self._texts.get(node.address) or node.value or fallback

    def wording(self, item: Shown) -> Hashable:
        """What its own line says, at any length."""
        node = item.place.node
        if node.role == "row" and not item.children:
            return tuple(map(self._facts, _row_parts(node)))
        return (self._facts(node),)

    def content(self, item: Shown) -> Hashable:
        if item.place.node.role == "row":
            # Not by the view: a toolkit may hide the insides of a row that is scrolled away.
            return tuple(map(self._facts, _row_parts(item.place.node)))
        return self.wording(item), tuple(map(self.content, _children(item)))

    def _facts(self, node: Node) -> Hashable:
        size = node.grid and (node.grid.rows, node.grid.columns)
        return node.role, node.known_as, self.text(node), node.states & COMPARED, size


class _Comparison:
    def __init__(self, old: _Side, new: _Side) -> None:
        self._old, self._new = old, new
        # From each new item to the old one that it is.
        self._earlier: dict[Shown, Shown] = {}
        self._changed: dict[Shown, Change] = {}
        self._gone: list[Shown] = []
        self._come: list[Shown] = []
        # Rows and paragraphs that came or went amid others that both reads have.
        self._amid: set[Shown] = set()

    def changes(self) -> NodeChanges:
        old, new = self._old, self._new
        self._descend(old.root, new.root)
        self._pair_across_parents()
        paired = {*self._earlier, *self._earlier.values()}
        gone, come = (
            [i for i in _walk(each) if i not in paired] for each in (self._gone, self._come)
        )
        before, after = (_Witness(*sides, paired, self._amid) for sides in ((old, new), (new, old)))
        appeared = {item for item in come if before.lacks(item)}
        in_view = {item for item in come if before.was_elsewhere(item)} - appeared
        for now, was in self._earlier.items():
            if now in new.listed:
                is_new = was not in old.listed
            else:
                is_new = _is_drawn_row(now.place.node) and not _is_drawn_row(was.place.node)
            if is_new and now not in self._changed:
                in_view.add(now)
        gone = [item for item in gone if _can_be_missed(item.place, new)]
        changed = [self._changed[each] for each in _walk([new.root]) if each in self._changed]
        listed = _among(new.root, in_view & new.listed)
        return NodeChanges(
            _among(new.root, appeared),
            changed,
            _among(old.root, {item for item in gone if after.lacks(item)}),
            listed,
            sum(_is_drawn_row(each.place.node) for each in in_view - new.listed) if listed else 0,
        )

    def _descend(self, was: Shown, now: Shown) -> None:
        self._note_pair(was, now)
        if now.place.node.role == "row" and self._old.content(was) == self._new.content(now):
            # Its insides are in view whenever it is.
            self._earlier |= dict.fromkeys(_walk(_children(now)), was)
            return
        olds, news = _children(was), _children(now)
        if are_same_objects(olds, news):
            for pair in zip(olds, news, strict=True):
                self._descend(*pair)
            return
        pairs = pair_siblings(olds, news, self._old, self._new)
        kept = still_in_order([pairs[each] for each in news if each in pairs], olds)
        is_shuffle = len(olds) == len(news) == len(pairs)
        for index, item in enumerate(news):
            if item in pairs:
                self._descend(pairs[item], item)
                if pairs[item] not in kept and _can_move(pairs[item], item, is_shuffle=is_shuffle):
                    self._note_move(pairs[item], item, news[index - 1] if index else None)
        taken = set(pairs.values())
        self._gone += [each for each in olds if each not in taken]
        self._come += [each for each in news if each not in pairs]
        if len(kept) == len(pairs):
            self._amid.update(_amid(olds, taken, now, was), _amid(news, set(pairs), was, now))

    def _pair_across_parents(self) -> None:
        for now, was in pair_identical(_walk(self._gone), _walk(self._come)).items():
            self._note_pair(was, now)
            if _home(was.place, self._new) != _home(now.place, self._old):
                self._note_move(was, now, _previous(self._new.root, now))

    def _note_pair(self, was: Shown, now: Shown) -> None:
        self._earlier[now] = was
        old, new = was.place.node, now.place.node
        if bool(old.label) != bool(new.label):
            # A label is guessed from places, and scrolling may take those away.
            was = replace(was, place=NodePath(replace(old, label=new.label), was.place.parent))
        differs = self._old.wording(was) != self._new.wording(now)
        if differs and not (_is_unfinished(old) or _is_unfinished(new)):
            texts = self._old.text(old), self._new.text(new)
            text = overall_change(*texts)
            parts = parts_of(text, *texts) if text else ()
            self._changed[now] = Change(was, Shown(now.place, [], now.has_ref), text, parts=parts)

    def _note_move(self, was: Shown, now: Shown, after: Shown | None) -> None:
        change = self._changed.get(now) or Change(was, Shown(now.place, [], now.has_ref))
        self._changed[now] = change._replace(moved=True, after=after)


class _Witness:
    """What one read can say of an item that only the other one shows."""

    def __init__(self, own: _Side, other: _Side, paired: set[Shown], amid: set[Shown]) -> None:
        self._own, self._other = own, other
        self._paired, self._amid = paired, amid

    @cached_property
    def _gaps(self) -> dict[str | None, set[Gap]]:
        """Each counts for the nearest element around it that both reads have."""
        found: dict[str | None, set[Gap]] = defaultdict(set)
        for place in self._own.places.values():
            # A canvas that only one read has cannot be where the other's widgets are.
            is_apart = place.node.blank and place.node.address not in self._other.places
            if (gap := place.node.gap) and gap not in (Gap.TEXT, Gap.OCR) and not is_apart:
                found[_home(NodePath(place.node, place), self._other)].add(gap)
        return found

    def lacks(self, item: Shown) -> bool:
        """Whether it would have shown the item, had that been there."""
        node = item.place.node
        if (twin := self._unshown_twin(node)) is None:
            gaps = self._gaps_around(item)
            is_amid = any(self._other.items.get(each) in self._amid for each in item.place.path())
            return not gaps or (is_amid and gaps.isdisjoint((*ACCIDENTS, Gap.COVERED)))
        if _is_unfinished(twin.node) or _is_unfinished(node):
            return False
        # A view also leaves out what repeats a neighbour, which is no change to the element.
        return _is_less_in_sight(twin, item.place) or texts_of(twin.node) != texts_of(node)

    def was_elsewhere(self, item: Shown) -> bool:
        """Whether the item is in a part that it did not have in view."""
        gaps = set() if self._unshown_twin(item.place.node) else self._gaps_around(item)
        return bool(gaps) and gaps.isdisjoint(ACCIDENTS)

    def _unshown_twin(self, node: Node) -> NodePath | None:
        is_reused = node.address in self._own.items or not is_stable(node.address)
        return None if is_reused else self._own.places.get(node.address)

    def _gaps_around(self, item: Shown) -> set[Gap]:
        gaps = set(self._gaps.get(_home(item.place, self._own), ()))
        table = item.place.parent and self._own.places.get(item.place.parent.node.address)
        if table and table.node.grid and not table.node.children and not _is_content(item):
            # A table with no rows may give no headers.
            gaps.add(Gap.ROWS)
        for node in (each.node for each in item.place.ancestors()):
            if node.role in ROWS and self._other.items.get(node.address) in self._paired:
                break
            # A list's rows may be in groups, and a document's paragraphs in tables.
            gaps |= self._gaps.get(node.address, set()) & {Gap.ROWS, Gap.PAGES, Gap.COVERED}
        return gaps


def _children(item: Shown) -> list[Shown]:
    """With the rows that are folded, and without wrappers that are shown only for their gap."""
    found = []
    for child in item.rows or item.children:
        node = child.place.node
        # Drawn texts make a row only by standing side by side.
        is_line = node.from_pixels and node.role == "row"
        is_canvas = node.missing is Gap.DRAWN
        is_bare = is_line or (is_wrapper(node) and not (node.actions or is_canvas))
        found += _children(child) if is_bare else [child]
    return found


def _row_parts(row: Node) -> Iterator[Node]:
    hidden = set(cells_of(row)).difference(drawn_cells(row))
    yield row
    for child in row.children:
        yield from () if child in hidden else descend(child)


def _walk(items: Iterable[Shown]) -> Iterator[Shown]:
    pending = [*items][::-1]
    while pending:
        yield (item := pending.pop())
        if item.children or item.rows:
            pending += _children(item)[::-1]


def _is_drawn_row(node: Node) -> bool:
    return node.role in ROWS and "offscreen" not in node.states


def _among(parent: Shown, chosen: set[Shown]) -> list[Shown]:
    found = []
    for item in _children(parent) if chosen else ():
        inner = _among(item, chosen)
        if item in chosen and item.rows:
            listed = {each.place for each in item.children}
            inner = [each for each in inner if each.place in listed]
        found += [Shown(item.place, inner, item.has_ref, item.folded)] if item in chosen else inner
    return found


def _can_move(was: Shown, now: Shown, *, is_shuffle: bool) -> bool:
    """Two pages may each have a "Type:"."""
    old, new = was.place.node, now.place.node
    if now.place.parent and now.place.parent.node.unordered:
        return False
    return new.role in ROWS or old.address == new.address or (is_shuffle and bool(new.name))


def _amid(items: list[Shown], paired: set[Shown], other: Shown, own: Shown) -> list[Shown]:
    """Those between two that both reads have. In a grid, the count of rows must agree."""
    places = [index for index, item in enumerate(items) if item in paired and _is_content(item)]
    if not places:
        return []
    first, last = places[0], places[-1]
    if (grid := other.place.node.grid) and (own_grid := own.place.node.grid):
        if own_grid.rows <= grid.rows:
            return []
        first = first if grid.rows_read.start else 0
        last = last if grid.rows_read.stop < grid.rows else len(items)
    return [item for item in items[first:last] if item not in paired]


def _is_content(item: Shown) -> bool:
    """A table's headers stay wherever it is scrolled to."""
    return item.place.node.role != "cell"


def _can_be_missed(place: NodePath, later: _Side) -> bool:
    """Drawn text must have been read surely, and its pane must have been read from pixels again."""
    if not place.node.from_pixels:
        return True
    pane = next((each for each in place.ancestors() if not each.node.from_pixels), None)
    # A window may get its tree late.
    now = later.places.get(pane.node.address) if pane and pane.parent else later.root.place
    is_unread = now and not any(child.from_pixels for child in now.node.children)
    return not (is_unread or "doubtful" in place.node.states or _is_blurred(place.node, later))


def _is_blurred(node: Node, later: _Side) -> bool:
    """What is now read in its place is doubtful, as when a caret or a selection lies on it."""
    return isinstance(node, DrawnNode) and any(
        isinstance(each, DrawnNode) and each.bounds.overlap(node.bounds) for each in later.doubtful
    )


def _home(place: NodePath, side: _Side) -> str | None:
    """The nearest ancestor that the other read has too. None is the window."""
    inner = (each.node.address for each in place.ancestors() if each.parent)
    return next((address for address in inner if address in side.places), None)


def _previous(root: Shown, item: Shown) -> Shown | None:
    siblings = next(each for each in map(_children, _walk([root])) if item in each)
    return siblings[index - 1] if (index := siblings.index(item)) else None


def _is_less_in_sight(one: NodePath, other: NodePath) -> bool:
    own, others = ([e.node.states & OUT_OF_SIGHT for e in each.lineage()] for each in (one, other))
    return len(own) != len(others) or any(map(operator.sub, own, others))


def _is_unfinished(node: Node) -> bool:
    parts = descend(node) if node.role in _NAMED_BY_CONTENT else (node,)
    return any(each.cut for each in parts)
