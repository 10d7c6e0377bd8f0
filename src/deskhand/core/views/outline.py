"""The outline of a JSON snapshot: which nodes it shows, and which of them get refs."""

import functools
from collections.abc import Iterator, Sequence

from msgspec import Struct

from deskhand.core.geometry import Rect
from deskhand.core.tree import Node, NodePath

SKELETON_DEPTH = 3


class Shape(Struct, frozen=True):
    max_depth: int = 10
    interactive_only: bool = False
    compact: bool = False
    skeleton: bool = False


class Shown(Struct, eq=False):
    place: NodePath
    children: list["Shown"]
    has_ref: bool
    # Children that exist but are not shown, because of the depth limit or a budget.
    folded: int = 0
    # It stands for a folded run of neighbours, from `place` to this one.
    span: NodePath | None = None
    # Of a list in the text view: all its rows, with those that are folded.
    rows: Sequence["Shown"] = ()
    # Of what is only drawn, in the text view: where it is, from its window's corner.
    area: Rect | None = None

    def walk(self) -> Iterator["Shown"]:
        pending = [self]
        while pending:
            shown = pending.pop()
            yield shown
            pending += shown.children[::-1]


def outline(root: NodePath, shape: Shape) -> Shown:
    limit = min(shape.max_depth, SKELETON_DEPTH) if shape.skeleton else shape.max_depth
    children, folded = _below(root, limit, shape)
    return Shown(root, children, root.parent is not None and root.node.interactive, folded)


@functools.lru_cache(maxsize=1)
def window_outline(root: Node, shape: Shape) -> Shown:
    """A reader gives the very same nodes for a window that has not changed."""
    return outline(NodePath(root), shape)


def run_of(root: Shown, first: str, last: str) -> list[Shown] | None:
    """The neighbours from one address to another, if they still are that."""
    for parent in root.walk():
        addresses = [child.place.node.address for child in parent.children]
        if first in addresses and last in addresses[addresses.index(first) :]:
            return parent.children[addresses.index(first) : addresses.index(last) + 1]
    return None


def is_wrapper(node: Node) -> bool:
    """It says nothing and does nothing, so it costs no depth."""
    return node.role in ("group", "scrollarea", "unknown") and not (
        node.name or node.value or node.description or node.interactive
    )


def _below(place: NodePath, depth_left: int, shape: Shape) -> tuple[list[Shown], int]:
    if depth_left <= 0:
        return [], len(place.node.children)
    shown = [_show(NodePath(child, place), depth_left, shape) for child in place.node.children]
    return [each for each in shown if each], 0


def _show(place: NodePath, depth_left: int, shape: Shape) -> Shown | None:
    node = place.node
    wrapper = is_wrapper(node)
    children, folded = (
        _below(place, depth_left - (not wrapper), shape) if node.children else ([], 0)
    )
    # Whatever is not shown whole gets a ref, so that there is always a way to read on.
    has_ref = node.interactive or folded > 0 or node.cut or node.partial or bool(node.missing)
    if shape.interactive_only and not has_ref and not children:
        return None
    if shape.compact and wrapper and len(children) == 1 and not has_ref:
        return Shown(place, children, False) if node.states or node.native_id else children[0]
    return Shown(place, children, has_ref, folded)
