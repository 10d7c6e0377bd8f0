"""Drawn text as elements: a container for each area that was read, with its lines in order."""

from collections.abc import Iterator, Mapping, Sequence

from msgspec.structs import replace

from deskhand.core.context_text import digest
from deskhand.core.geometry import Point, Rect, enclosing
from deskhand.core.ocr.runs import Run
from deskhand.core.tree import FROM_PIXELS, Gap, Node, NodePath, descend
from deskhand.core.views.visual_order import in_lines
from deskhand.core.vocabulary import OUT_OF_SIGHT

_BLIND = (Gap.DRAWN, Gap.CELLS, Gap.EMBEDDED)
_BOXES = ("group", "scrollarea", "tablist", "toolbar", "unknown", "window")
# What a password field draws, and what that is read as.
_MASKS = "*＊•·●∙⋅. "
_MARKED = frozenset({"ocr"})


class DrawnNode(Node, frozen=True, eq=False, kw_only=True):
    # On the screen, as it was read.
    bounds: Rect
    run: Run | None = None


def container(key: str, role: str, area: Rect, runs: Sequence[Run], hidden: Sequence[Rect]) -> Node:
    """`runs` count from the corner of the area. It and its `hidden` parts are on the screen."""
    address, corner = FROM_PIXELS + key, Point(area.x, area.y)
    texts = [_text(address, run, corner) for run in runs if not _is_masked(run.text)]
    # Of "Don't Save", a cover may leave "Save".
    whole = [
        (text.bounds, text)
        for text in texts
        if not any(map(text.bounds.grown(text.bounds.height, 1).overlap, hidden))
    ]
    lines = (_line([text for _, text in line]) for line in in_lines(whole))
    gap = Gap.COVERED if hidden else Gap.OCR
    return DrawnNode(address, role, states=_MARKED, children=tuple(lines), missing=gap, bounds=area)


def blind_spots(root: NodePath) -> Iterator[NodePath]:
    """The outermost elements in view whose content is not in the tree."""
    node = root.node
    if node.states & OUT_OF_SIGHT or "secure" in node.states:
        return
    if node.blank or node.missing in _BLIND or (root.parent is None and is_bare(node)):
        yield root
    else:
        for child in node.children:
            yield from blind_spots(NodePath(child, root))


def listed_parts(root: NodePath) -> Iterator[NodePath]:
    """The outermost elements in view whose content the tree does give."""
    for node in root.node.children:
        is_box = node.role in _BOXES or (node.role == "tab" and bool(node.children))
        if not node.states & OUT_OF_SIGHT:
            yield from listed_parts(NodePath(node, root)) if is_box else [NodePath(node, root)]


def grafted(node: Node, drawn: Mapping[str, Sequence[Node]]) -> Node:
    """With the containers that were read from its blind spots, which are given by address."""
    if node.address in drawn:
        gap = None if node.missing is Gap.DRAWN else node.missing
        children = (*node.children, *drawn[node.address])
        return replace(node, children=children, missing=gap, blank=False)
    children = tuple(grafted(child, drawn) for child in node.children)
    return node if children == node.children else replace(node, children=children)


def _text(area: str, run: Run, corner: Point) -> DrawnNode:
    """Drawn text is no object. It is the same element only with the same text in the same place."""
    return DrawnNode(
        f"{area}/{run.box.x},{run.box.y}/{digest(run.text)}",
        "statictext",
        run.text,
        states=_MARKED | {"doubtful"} if run.doubtful else _MARKED,
        actions=("Click",),
        bounds=run.box.moved(*corner),
        run=run,
    )


def _line(texts: Sequence[DrawnNode]) -> Node:
    if len(texts) == 1:
        return texts[0]
    bounds = enclosing([each.bounds for each in texts])
    return DrawnNode(f"{texts[0].address}/row", "row", children=tuple(texts), bounds=bounds)


def _is_masked(text: str) -> bool:
    """Even a password's length is not told. A lone star and an ellipsis may be buttons."""
    return not text.strip(_MASKS) and text not in ("*", ".", "...")


def is_bare(root: Node) -> bool:
    below = (node for child in root.children for node in descend(child))
    return not any(node.name or node.interactive for node in below)
