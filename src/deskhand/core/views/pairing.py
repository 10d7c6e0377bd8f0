"""Pairing for a diff: which element of one view is which of another."""

from bisect import bisect_left
from collections import defaultdict, deque
from collections.abc import Callable, Hashable, Iterable, Mapping
from difflib import SequenceMatcher
from typing import Protocol

from deskhand.core.identity import is_stable
from deskhand.core.tree import Gap, Node, NodePath, descend, parent_rows
from deskhand.core.views.outline import Shown
from deskhand.core.vocabulary import ROWS

# From each new item to the old one that it is.
Pairs = dict[Shown, Shown]


class Side(Protocol):
    @property
    def places(self) -> Mapping[str, NodePath]: ...

    def content(self, item: Shown) -> Hashable: ...


def pair_siblings(olds: list[Shown], news: list[Shown], old: Side, new: Side) -> Pairs:
    parents = _parents(olds) | _parents(news)
    pairs = _pairs(olds, news, old, new, _by_text_and_parents(olds, news, parents))
    pairs = _without_strangers(pairs, len(olds) == len(news))
    for now in news:
        above, before = parents.get(now), now in pairs and parents.get(pairs[now])
        # What reads the same under another parent is another row.
        if above and before and pairs.get(above[-1]) is not before[-1]:
            del pairs[now]
    return pairs


def pair_identical(olds: Iterable[Shown], news: Iterable[Shown]) -> Pairs:
    """The same objects, and rows only if they have the same text too."""
    return _matched(olds, news, _same_row_or_object, _same_row_or_object)


def are_same_objects(olds: list[Shown], news: list[Shown]) -> bool:
    """The usual case, which needs no matching."""
    if len(olds) != len(news):
        return False
    keys = [*map(_same_row_or_object, olds)]
    return None not in keys and keys == [*map(_same_row_or_object, news)]


def still_in_order(items: list[Shown], order: list[Shown]) -> set[Shown]:
    """The most of the items that are still in this order. The others have moved."""
    rank = {item: index for index, item in enumerate(order)}
    ends: list[Shown] = []
    previous: dict[Shown, Shown | None] = {}
    for item in items:
        length = bisect_left(ends, rank[item], key=rank.__getitem__)
        previous[item] = ends[length - 1] if length else None
        ends[length : length + 1] = [item]
    kept, last = set(), ends[-1] if ends else None
    while last:
        kept.add(last)
        last = previous[last]
    return kept


def texts_of(node: Node) -> tuple[str, ...]:
    parts = descend(node) if node.role in ROWS else (node,)
    return tuple(text for each in parts for text in (each.name, each.value) if text)


def _pairs(olds: list[Shown], news: list[Shown], old: Side, new: Side, pairs: Pairs) -> Pairs:
    """A row goes by its text, since its object may be reused or be only a position."""

    def left() -> tuple[list[Shown], list[Shown]]:
        taken = set(pairs.values())
        return [i for i in olds if i not in taken], [i for i in news if i not in pairs]

    for key in (_same_row_or_object, _row_text, _same_row_and_title, _row_outline, _object):
        pairs |= _matched(*left(), key, key)
        if len(pairs) == min(len(olds), len(news)):
            return pairs
    # An element that was rebuilt just as it was is no change to a person.
    for old_key, new_key in ((old.content, new.content), (_label, _label)):
        gone, come = left()
        gone, come = _absent_from(gone, new), _absent_from(come, old)
        pairs |= _aligned(gone, come, old_key, new_key)
    return pairs | _matched(*left(), _position, _position)


def _parents(items: list[Shown]) -> dict[Shown, list[Shown]]:
    """Of the rows of a flat tree."""
    if not any(each.place.node.depth for each in items):
        return {}
    shown = {each.place.node: each for each in items}
    return {shown[row]: [shown[e] for e in above] for row, above in parent_rows(shown).items()}


def _by_text_and_parents(
    olds: list[Shown], news: list[Shown], parents: Mapping[Shown, list[Shown]]
) -> Pairs:
    def key(item: Shown) -> Hashable:
        texts = _row_text(item)
        return texts and (texts, *(texts_of(e.place.node)[:1] for e in parents.get(item, ())))

    return _matched(olds, news, key, key) if parents else {}


def _without_strangers(pairs: Pairs, is_as_long: bool) -> Pairs:
    """A row that kept its place and not its title was renamed, if it is the only one."""

    def is_stranger(now: Shown, was: Shown) -> bool:
        is_plain = now.place.node.role in ROWS and not now.children
        titles = {_row_title(now), _row_title(was)} if is_plain else set()
        return len(titles - {None}) > 1

    kept = {now: was for now, was in pairs.items() if not is_stranger(now, was)}
    return pairs if is_as_long and len(pairs) - len(kept) == 1 else kept


def _same_row_or_object(item: Shown) -> Hashable:
    node = item.place.node
    if not is_stable(node.address):
        return None
    return node.address, node.role, texts_of(node) if node.role in ROWS else ()


def _row_text(item: Shown) -> Hashable:
    node = item.place.node
    return (node.role in ROWS and texts_of(node)) or None


def _row_title(item: Shown) -> Hashable:
    """Its first text, unless that may be only its number."""
    node = item.place.node
    first = texts_of(node)[:1] if node.role in ROWS else ()
    return first if any(map(str.isalpha, "".join(first))) else None


def _row_outline(item: Shown) -> Hashable:
    """Rows of widgets that only begin alike may be those of two pages."""
    title = _row_title(item)
    return title and (title, len(item.children))


def _same_row_and_title(item: Shown) -> Hashable:
    title = _row_title(item)
    return title and (item.place.node.address, title)


def _object(item: Shown) -> Hashable:
    """In a list that reuses its rows as it scrolls, a row's first text must have stayed too."""
    node, around = item.place.node, item.place.parent
    is_reused = around is not None and around.node.gap is Gap.ROWS and not around.node.grid
    if not is_stable(node.address):
        return None
    return node.address, node.role, texts_of(node)[:1] if is_reused else ()


def _label(item: Shown) -> Hashable:
    node = item.place.node
    # A paragraph that has come into view is no new wording of one that has left it.
    if node.value and any(each.node.gap is Gap.PAGES for each in item.place.ancestors()):
        return node.role, node.name, node.value
    return node.role, (texts_of(node)[:1], len(item.children)) if node.role in ROWS else node.name


def _position(item: Shown) -> Hashable:
    node = item.place.node
    return None if is_stable(node.address) else (node.address, node.role)


def _absent_from(items: list[Shown], side: Side) -> list[Shown]:
    addresses = ((item, item.place.node.address) for item in items)
    return [item for item, at in addresses if at not in side.places or not is_stable(at)]


def _matched(
    olds: Iterable[Shown],
    news: Iterable[Shown],
    old_key: Callable[[Shown], Hashable],
    new_key: Callable[[Shown], Hashable],
) -> Pairs:
    """Those with equal keys, first come first served. None is no key."""
    waiting: dict[Hashable, deque[Shown]] = defaultdict(deque)
    for item in olds:
        waiting[old_key(item)].append(item)
    waiting.pop(None, None)
    return {item: queue.popleft() for item in news if (queue := waiting.get(new_key(item)))}


def _aligned(
    olds: list[Shown],
    news: list[Shown],
    old_key: Callable[[Shown], Hashable],
    new_key: Callable[[Shown], Hashable],
) -> Pairs:
    """As `_matched`, but runs come first, so that each of many Delete buttons keeps its row."""
    keys = list(map(old_key, olds)), list(map(new_key, news))
    runs = SequenceMatcher(None, *keys).get_matching_blocks()
    pairs = {news[b + n]: olds[a + n] for a, b, length in runs for n in range(length)}
    taken = set(pairs.values())
    rest = [i for i in olds if i not in taken], [i for i in news if i not in pairs]
    return pairs | _matched(*rest, old_key, new_key)
