"""Visual order: a view's lines from top to bottom and left to right, whatever the tree's order.

Only siblings in the tree change places, so what one pane holds stays together.
"""

from collections.abc import Iterator, Mapping, Sequence
from itertools import groupby
from typing import TypeVar

from msgspec.structs import replace

from deskhand.core.geometry import Rect
from deskhand.core.tree import NodePath
from deskhand.core.views.outline import Shown
from deskhand.core.vocabulary import FLOATING, ROWS

T = TypeVar("T")

# Their order in the tree is the order in which they are read.
_IN_ORDER = (
    FLOATING | ROWS | {"document", "list", "listbox", "menubar", "outline", "table", "webarea"}
)

_KEEP_THEIR_ORDER = _IN_ORDER | {"tablist"}

# Items, and the way down to them from where their neighbours' ways part from their own.
_Routed = tuple[list[NodePath], list[Shown]]


def to_measure(items: Sequence[Shown]) -> list[NodePath]:
    """The places whose bounds decide the order below these items."""
    return [place for item in items for place in _deciding(item)]


def in_visual_order(item: Shown, bounds: Mapping[str, Rect]) -> Shown:
    if not _may_be_reordered(item):
        return item
    children = _sorted(_routed(item), bounds)
    return replace(item, children=[in_visual_order(child, bounds) for child in children])


def _may_be_reordered(item: Shown) -> bool:
    node = item.place.node
    return bool(item.children) and node.role not in _IN_ORDER and not node.from_pixels


def _deciding(item: Shown) -> Iterator[NodePath]:
    if _may_be_reordered(item):
        yield from _forks(_routed(item))
        yield from to_measure(item.children)


def _routed(item: Shown) -> list[_Routed]:
    """A way ends early at a page or a list that has no line of its own."""
    own = item.place
    ways = {own.node: [own] if own.node.role in _KEEP_THEIR_ORDER else []}

    def way_to(place: NodePath) -> list[NodePath]:
        if (way := ways.get(place.node)) is None:
            way = way_to(place.parent) if place.parent else []
            if not way or way[-1].node.role not in _KEEP_THEIR_ORDER:
                way = [*way, place]
            ways[place.node] = way
        return way

    neighbours = groupby(item.children, lambda child: way_to(child.place))
    return [(way or [own], list(items)) for way, items in neighbours]


def _branches(routed: list[_Routed]) -> list[tuple[NodePath, list[_Routed]]]:
    found: dict[str, tuple[NodePath, list[_Routed]]] = {}
    for (first, *rest), items in routed:
        found.setdefault(first.node.address, (first, []))[1].append((rest, items))
    return list(found.values())


def _forks(routed: list[_Routed]) -> Iterator[NodePath]:
    for place, below in (branches := _branches(routed)) if len(routed) > 1 else ():
        yield from [place] if len(branches) > 1 else ()
        yield from _forks([each for each in below if each[0]])


def _sorted(routed: list[_Routed], bounds: Mapping[str, Rect]) -> list[Shown]:
    if len(routed) < 2:
        return [item for _, items in routed for item in items]
    # What has no place stays behind its neighbour in the tree.
    first: list[Shown] = []
    placed: list[tuple[Rect, list[Shown]]] = []
    for place, below in _branches(routed):
        items = [item for way, here in below if not way for item in here]
        items += _sorted([each for each in below if each[0]], bounds)
        if rect := bounds.get(place.node.address):
            placed.append((rect, items))
        else:
            (placed[-1][1] if placed else first).extend(items)
    return first + [item for line in in_lines(placed) for _, items in line for item in items]


def in_lines(placed: Sequence[tuple[Rect, T]]) -> list[list[tuple[Rect, T]]]:
    """A line ends where its first member does, so a key that is two rows high joins only one."""
    lines: list[list[tuple[Rect, T]]] = []
    bottom = 0
    for each in sorted(placed, key=lambda each: each[0].y):
        rect = each[0]
        if lines and rect.y + min(rect.height, lines[-1][-1][0].height) // 2 < bottom:
            lines[-1].append(each)
            bottom = min(bottom, rect.y + rect.height)
        else:
            lines.append([each])
            bottom = rect.y + rect.height
    return [sorted(line, key=lambda each: each[0].x) for line in lines]
