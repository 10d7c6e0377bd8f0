"""Adjacent labels: which text a person takes for the name of a field that its app left unnamed.

It is a guess, so it is shown and matched, and is no part of an element's identity.
"""

import unicodedata
from collections import Counter
from collections.abc import Iterator, Mapping
from typing import NamedTuple

from msgspec.structs import replace

from deskhand.core.geometry import Rect
from deskhand.core.tree import Node, NodePath, descend, revised
from deskhand.core.vocabulary import COLONS, CONTROLS, FIELDS, ROWS

_LABEL_CHARS = 60
_BOXES = ("checkbox", "radiobutton")
# How many boxes may lie around a field, within the one that holds its label too.
_LEVELS = 4
# The widest gaps, in heights of the label. A form may put its labels and switches far apart.
_BESIDE, _ABOVE = 30, 1
# A tab's bounds are those of its heading, or of its whole page.
_PLACED = CONTROLS - {"tab"}
# The texts in these are content, not labels.
_CLOSED = _PLACED | {"document", "menu", "menubar", "outline", "statictext"}


class Neighbourhood(NamedTuple):
    """A box with fields that lack a name of their own."""

    fields: list[Node]
    # Its labels and all its controls.
    parts: list[Node]
    # The fields that are named only after a group around them.
    grouped: set[Node]


def neighbourhoods(root: Node) -> list[Neighbourhood]:
    """Those that have a label. The title in a window's own bar is none."""
    found: dict[Node, Neighbourhood] = {}
    # A dialog may well be titled after its one field.
    title = root.name if root.role == "window" and root.name else None
    for place in _parts(NodePath(root)):
        if (around := place.parent) and _may_be_misnamed(place.node, around.node):
            for _ in range(_LEVELS - 1):
                if around.parent and around.node.role not in ROWS | {"tab"}:
                    around = around.parent
            if around.node not in found:
                near = (each.node for each in _parts(around, 2 * _LEVELS))
                near = (n for n in near if (n.role, n.name) != ("statictext", title))
                parts = [n for n in near if n.role in _PLACED or _is_label(n) or _is_reading(n)]
                found[around.node] = Neighbourhood([], parts, set())
            found[around.node].fields.append(place.node)
            groups = (each.node for each in place.ancestors() if each.node.role == "group")
            if place.node.name and any(each.name == place.node.name for each in groups):
                found[around.node].grouped.add(place.node)
    return [each for each in found.values() if any(map(_is_label, each.parts))]


def by_position(areas: list[Neighbourhood], bounds: Mapping[str, Rect]) -> dict[Node, str]:
    """The label on a field's left, or else the one above it. A label names only its nearest."""
    claims, in_grids = [], {}
    for fields, parts, grouped in areas:
        placed = {node: bounds[node.address] for node in parts if node.address in bounds}
        strays = {each for each in placed if each.borrows_name and _has_strayed(each, placed)}
        strays |= grouped
        taken = {node.name for node in placed if node.role in FIELDS and node not in strays}
        for field in (each for each in fields if not each.name or each in strays):
            if (own := placed.get(field)) is None:
                continue
            if headings := _headings(own, placed):
                in_grids[field] = " ".join(each.name for each in headings)
                continue
            found = _left_of(own, placed)
            if found and field.multiline and not found[1].name.endswith(COLONS):
                # An editor is tall, and much stands beside it.
                found = None
            if found and field.role == "switch" and any(map(str.isdigit, found[1].name)):
                # It may be a toolbar's button, which follows a date or a count.
                found = None
            # A box or a button is named by what follows it, sooner than by a heading.
            if field.role not in _BOXES or not any(map(_is_label, _touching(own, placed))):
                found = found or _above(own, placed)
            if found and found[1].name not in taken and not _is_amount(found[1].name):
                claims.append((*found, field))
    named: dict[Node, Node] = {}
    for _, label, field in sorted(claims, key=lambda claim: claim[0]):
        named.setdefault(label, field)
    labels = {field: label.name for label, field in named.items()} | in_grids
    # A group's title is only a guess at the name of a field in it, and no name for several.
    for area in areas:
        titles = Counter((each.role, each.name) for each in area.grouped - labels.keys())
        for field in area.grouped - labels.keys():
            labels[field] = field.name if titles[field.role, field.name] == 1 else ""
    return labels


def by_order(root: Node) -> dict[Node, str]:
    """For a web page, whose order is the reader's: the text that comes just before the field."""
    found: dict[Node, str] = {}
    last: NodePath | None = None
    for place in _parts(NodePath(root)):
        node = place.node
        if _lacks_a_name(node) and last and _is_label(last.node) and _are_close(last, place):
            found[node] = last.node.name
        if node.role in _CLOSED or node.role in ("heading", "row"):
            last = place
    # A box or a button is named by what follows it.
    return {k: v for k, v in found.items() if k.role not in _BOXES}


def labelled(node: Node, labels: Mapping[Node, str]) -> Node:
    """An empty label says that the field's own name is none."""
    revisions = {
        each: replace(each, label=text, misnamed=not text) for each, text in labels.items()
    }
    for field, text in labels.items():
        # The app may have tied the next field's label to the entry of a combo box.
        for entry in descend(field) if field.role == "combobox" else ():
            if entry.role == "textfield" and entry.name.endswith(COLONS) and entry.name != text:
                revisions[entry] = replace(entry, label=text)
    return revised(node, revisions)


def is_right_to_left(text: str) -> bool:
    return any(unicodedata.bidirectional(each) in ("R", "AL") for each in text)


def _parts(top: NodePath, levels: int = 1000) -> Iterator[NodePath]:
    """What is in sight, in the tree's order, without the insides of controls and tables."""
    pending = [(top, levels)]
    while pending:
        place, left = pending.pop()
        yield place
        node = place.node
        if left and node.children and node.role not in _CLOSED and not node.grid:
            shown = (each for each in reversed(node.children) if "hidden" not in each.states)
            pending += [(NodePath(each, place), left - 1) for each in shown]


def _lacks_a_name(node: Node) -> bool:
    return node.role in FIELDS and not node.name


def _may_be_misnamed(node: Node, parent: Node) -> bool:
    has_title = node.role in FIELDS and (parent.role, parent.name) == ("group", node.name)
    return _lacks_a_name(node) or node.borrows_name or has_title


def _has_strayed(field: Node, placed: Mapping[Node, Rect]) -> bool:
    """Whether a prompt on its left belies its name, which is not written above it either."""
    left, above = _left_of(placed[field], placed), _above(placed[field], placed)
    if not left or not left[1].name.endswith(COLONS):
        return False
    return not any(each and each[1].name in field.name for each in (left, above))


def _is_label(node: Node) -> bool:
    return (
        node.role == "statictext"
        and len(node.name) <= _LABEL_CHARS
        and any(map(str.isalpha, node.name))
        and "hidden" not in node.states
    )


def _is_amount(text: str) -> bool:
    return text[:1].isdigit() and not text.endswith(COLONS)


def _is_reading(node: Node) -> bool:
    """A number that is shown, or the place for one. A label before it is its own."""
    is_number = not node.name or any(map(str.isdigit, node.name))
    return node.role == "statictext" and is_number and "hidden" not in node.states


def _are_close(label: NodePath, field: NodePath) -> bool:
    near_label, near_field = ([*each.ancestors()][:2] for each in (label, field))
    is_heading = any(each.node.role == "heading" for each in near_label)
    return not is_heading and any(a.node is b.node for a in near_label for b in near_field)


def _line(own: Rect, placed: Mapping[Node, Rect]) -> list[tuple[Node, Rect]]:
    return [(n, rect) for n, rect in placed.items() if own.y <= rect.centre.y <= own.y + own.height]


def _touching(own: Rect, placed: Mapping[Node, Rect]) -> Iterator[Node]:
    """What stands on its line, no farther to either side than it is high."""
    for node, rect in _line(own, placed):
        if 0 <= max(rect.x - own.x - own.width, own.x - rect.x - rect.width) <= own.height:
            yield node


def _headings(field: Rect, placed: Mapping[Node, Rect]) -> tuple[Node, Node] | None:
    """Of its row and its column, in a grid of fields. Either alone would be its neighbour's too."""
    line = sorted(_line(field, placed), key=lambda each: each[1].x)
    rects = [rect for _, rect in line]
    first = last = rects.index(field)
    while first and line[first - 1][0].role in FIELDS:
        first -= 1
    while last + 1 < len(line) and line[last + 1][0].role in FIELDS:
        last += 1
    if first == last or not (row := _left_of(rects[first], placed)):
        return None
    columns = {rect: _column_heading(rect, placed) for rect in rects[first : last + 1]}
    own = columns[field]
    if own is None:
        return None
    beside = (node for node, _ in _line(placed[own], placed) if node is not own)
    return (row[1], own) if any(node in columns.values() for node in beside) else None


def _column_heading(field: Rect, placed: Mapping[Node, Rect]) -> Node | None:
    while (over := _nearest_above(field, placed)) and over[0].role in FIELDS:
        field = over[1]
    found = _above(field, placed)
    # A number is the value of the row above.
    return found[1] if found and not found[1].name[0].isdigit() else None


def _left_of(field: Rect, placed: Mapping[Node, Rect]) -> tuple[tuple[int, int], Node] | None:
    line = [(node, rect) for node, rect in _line(field, placed) if rect.centre.x < field.x]
    if not line:
        return None
    *before, (node, rect) = sorted(line, key=lambda each: each[1].x + each[1].width)
    gap = field.x - rect.x - rect.width
    if not _is_label(node) or gap > _BESIDE * rect.height:
        return None
    if is_right_to_left(node.name):
        # It is read from the right, so its own field is on its left.
        return None
    if before and before[-1][0].role in FIELDS and not node.name.endswith(COLONS):
        # Between two fields, a word nearer to the other is its unit, as is a small one midway.
        other = before[-1][1]
        margin = rect.x - other.x - other.width - gap
        if margin < 0 or (margin == 0 and not node.name.istitle()):
            return None
    return (0, gap), node


def _nearest_above(field: Rect, placed: Mapping[Node, Rect]) -> tuple[Node, Rect] | None:
    column = [
        (node, rect)
        for node, rect in placed.items()
        if rect.centre.y < field.y and rect.overlap(field._replace(y=rect.y))
    ]
    return max(column, key=lambda each: (each[1].y + each[1].height, -each[1].x), default=None)


def _above(field: Rect, placed: Mapping[Node, Rect]) -> tuple[tuple[int, int], Node] | None:
    if not (over := _nearest_above(field, placed)):
        return None
    node, rect = over
    gap = field.y - rect.y - rect.height
    is_aligned = abs(rect.x - field.x) <= rect.height
    fits = _is_label(node) and is_aligned and gap <= _ABOVE * rect.height
    # With a field beside it, it is that one's label or unit.
    is_free = fits and not any(each.role in FIELDS for each in _touching(rect, placed))
    return ((1, gap), node) if is_free else None
