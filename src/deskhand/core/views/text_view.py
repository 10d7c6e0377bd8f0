"""The text view: one line for each element that a person would notice."""

import functools
import json
from collections.abc import Iterator, Mapping

from deskhand.core.cells import cell_text, column_name, drawn_cells, hidden_headers
from deskhand.core.json_text import inert
from deskhand.core.popups import ITEMS, item_count, own_item_count
from deskhand.core.tree import Node, NodePath
from deskhand.core.views.outline import Shown
from deskhand.core.vocabulary import (
    BUTTONS,
    CHECKABLE,
    CONTROLS,
    DIALOGS,
    OUT_OF_SIGHT,
    ROWS,
    VALUE_FIRST,
)
from deskhand.core.windows import Window

TEXT_CHARS = 400
LISTED_ROWS = 20
_LISTED_HEADERS = 30
NOTABLE = (
    "checked indeterminate selected expanded disabled invalid busy secure focused ocr doubtful"
).split()
_NOISE = frozenset({"scrollbar", "tooltip", "ruler"})
_KEPT_UNNAMED = DIALOGS | {"menu", "popover", "table", "outline"}
_TEXTS = frozenset({"statictext", "heading", "paragraph", "cell"})
_UNFOLDING = ROWS | {"button"}
_PRESSED = BUTTONS | CHECKABLE
_INLINE = frozenset({"statictext", "link"})
_JSON = json.JSONEncoder(ensure_ascii=False)


def view(root: NodePath) -> Shown:
    """What is closed or scrolled away is folded, unless it is the root that was asked for."""
    children = _below(root, opened=root.parent is not None)
    if root.node.role == "combobox" and _is_closed(root.node):
        fields = [each for each in children if each.place.node.role == "textfield"]
        choices = (each for each in root.walk() if each.node.role in ITEMS)
        children = fields + [Shown(e, [], "hidden" not in e.node.states) for e in choices]
    return Shown(root, children, root.parent is not None and root.node.interactive)


@functools.lru_cache(maxsize=2)
def window_view(root: Node) -> Shown:
    """A reader gives the very same nodes for a window that has not changed."""
    return view(NodePath(root))


def render(shown: Shown, refs: Mapping[Shown, str], indent: str = "") -> Iterator[str]:
    yield indent + line(shown, refs.get(shown))
    for child in shown.children:
        yield from render(child, refs, indent + " " * (1 + child.place.node.depth))


def window_lines(window: Window, shown: Shown, refs: Mapping[Shown, str]) -> list[str]:
    lines = list(render(shown, refs))
    if shown.place.parent is None:
        lines[0] = heading(window, shown.place.node)
    return lines


def heading(window: Window, root: Node) -> str:
    return f"{root.role} {quote(window.title, 80)} app={quote(window.app)}"


def line(shown: Shown, ref: str | None) -> str:
    if shown.span:
        first, last = (describe(place.node, 30) for place in (shown.place, shown.span))
        return f"… {shown.folded} folded, {first} to {last} {ref}"
    area = shown.area and "at {},{} {}x{}".format(*shown.area)
    parts = [
        describe(shown.place.node),
        "offscreen" if _has_overflowed(shown.place) else "",
        ref,
        area,
        f"… {shown.folded} folded" if shown.folded else "",
    ]
    return " ".join(filter(None, parts))


def _has_overflowed(place: NodePath) -> bool:
    """A toolbar's control that there was no room for, which no scrolling brings into view."""
    node = place.node
    if node.role not in CONTROLS or node.role == "menuitem" or "offscreen" not in node.states:
        return False
    bar = next((each.node for each in place.ancestors() if each.node.role == "toolbar"), None)
    return bar is not None and "offscreen" not in bar.states


def describe(node: Node, limit: int = TEXT_CHARS) -> str:
    """Role, name, value and states. Whatever came from the app is inside quotes."""
    parts = ["text" if node.role == "statictext" else node.role]
    if _is_plain_row(node):
        parts += [_cell(cell, limit) for cell in _cells(node)]
    elif node.known_as:
        parts.append(quote(node.known_as, limit))
    if node.value is not None and (node.value or node.role in ("textfield", "datefield")):
        parts.append(f"={quote(node.value, limit)}")
    if node.name_is_guessed:
        parts.append("name-guessed")
    if node.limits:
        parts.append("{:.12g}..{:.12g}".format(*node.limits))
    if node.role in _UNFOLDING and "Expand" in node.actions and "expanded" not in node.states:
        parts.append("collapsed")
    if node.role == "cell" and "Toggle" in node.actions and "checked" not in node.states:
        parts.append("unchecked")
    if node.tick_unknown:
        parts.append("tick-unknown")
    if node.grid:
        parts.append(f"{node.grid.rows}x{node.grid.columns}")
        if hidden := hidden_headers(node):
            # They count in a cell's name, though no row shows them.
            parts.append(f"hidden-columns={','.join(map(column_name, hidden))}")
    if node.partial or node.cut or node.missing:
        parts.append("partly-read")
    elif node.blank:
        parts.append("empty-or-drawn")
    return " ".join(parts + _notable_states(node.states))


@functools.lru_cache(maxsize=256)
def _notable_states(states: frozenset[str]) -> list[str]:
    return [state for state in NOTABLE if state in states]


def quote(text: str, limit: int = TEXT_CHARS) -> str:
    quoted = inert(_JSON.encode(text[:limit]))
    return quoted if len(text) <= limit else f"{quoted}…"


def document_text(node: Node) -> str:
    """A line for each block, with tabs between a row's cells."""
    if node.value is not None or not node.children:
        return node.name if node.value is None else node.value
    if node.role == "row" and (node.from_pixels or any(c.role == "cell" for c in node.children)):
        return "\t".join(map(cell_text, node.children))
    lines: list[str] = []
    joins = False
    for child in node.children:
        text = "" if "hidden" in child.states else document_text(child)
        if text and joins and child.role in _INLINE:
            lines[-1] += f" {text}"
        elif text or (child.role == "paragraph" and child.value is not None):
            lines.append(text)
            joins = child.role in _INLINE and not child.from_pixels
    return "\n".join(lines) or node.name


def text_content(node: Node) -> str | None:
    """What it shows, with what is inside it unless it is a control. None for a secure field."""
    if "secure" in node.states:
        return None
    if node.role in CONTROLS or node.role in VALUE_FIRST:
        return document_text(node) if node.text is None else node.text
    return cell_text(node) if node.role == "cell" else document_text(node)


def _below(parent: NodePath, *, opened: bool = False, said: str = "") -> list[Shown]:
    said = parent.node.name or said
    found: list[Shown] = []
    for node in parent.node.children:
        if node.role not in _NOISE and "hidden" not in node.states:
            found += _show(NodePath(node, parent), opened, said)
    return _without_field_labels(found)


def _show(place: NodePath, opened: bool, said: str) -> list[Shown]:
    node = place.node
    if _is_plain_row(node):
        # In a tree, a row with no text is an item that has yet to be named.
        is_item = place.parent is not None and place.parent.node.role == "outline"
        blank = not (_cells(node) or is_item or "selected" in node.states)
        return [] if blank else [Shown(place, [], node.interactive)]
    if node.role in ("menuitem", "combobox") and _is_closed(node):
        fields = [each for each in _below(place) if each.place.node.role == "textfield"]
        count = own_item_count if node.role == "menuitem" else item_count
        return [Shown(place, fields, True, count(node))]
    if node.role in _PRESSED and _has_closed_menu(node):
        return [Shown(place, [], True, item_count(node))]
    if node.role == "datefield" and "SetValue" in node.actions:
        return [Shown(place, [], True)]
    is_group = node.role not in CONTROLS and not node.actions
    children = _below(place, opened=opened and is_group, said=said) if node.children else []
    holds_a_page = node.role == "tab" or (node.role == "button" and "expanded" in node.states)
    if children and node.role in CONTROLS and not holds_a_page:
        children = [
            each for each in children if each.place.node.role not in ("statictext", "image")
        ]
    if node.role == "textfield":
        # An editor may draw its text on a widget inside it.
        children = [each for each in children if not each.place.node.blank]
    if node.role == "cell" and node.actions:
        children = [each for each in children if not _is_mere_part(each.place.node, node)]
    if "Select" in node.actions and node.role != "combobox":
        # An app may call every row of a small table drawn, so the count is limited too.
        drawn = [each for each in children if "offscreen" not in each.place.node.states]
        # The headers of a wide table must not take the place of its rows.
        first = drawn[:_LISTED_HEADERS] if node.grid else []
        end = LISTED_ROWS + sum(each.place.node.role == "cell" for each in first)
        drawn = drawn[:end] + _notable(drawn[end:])
        return [Shown(place, drawn, True, len(children) - len(drawn), rows=children)]
    long_text = len(node.value or node.name) > TEXT_CHARS
    needs_ref = bool(node.actions) or node.role in CONTROLS or bool(node.gap) or long_text
    needs_ref |= node.blank
    echo = (node.name == said and node.role != "window") or (node.role == "cell" and bool(children))
    if needs_ref or node.value or (node.name and not echo):
        return [Shown(place, children, needs_ref)]
    if children and (node.role in _KEPT_UNNAMED or node.role in ROWS) and not opened:
        return [Shown(place, children, False)]
    return children


def _is_mere_part(part: Node, cell: Node) -> bool:
    """Some toolkits make a cell of each icon and text in a cell."""
    is_mute = part.name in ("", cell.name) and not (part.value or part.children)
    return part.role == "cell" and is_mute and "Toggle" not in part.actions


def _notable(rows: list[Shown]) -> list[Shown]:
    """The chosen rows, those with controls or a page below them, and in a tree their parents."""
    kept: list[Shown] = []
    for row in reversed(rows):
        is_parent = bool(kept) and row.place.node.depth < kept[-1].place.node.depth
        if is_parent or row.children or "selected" in row.place.node.states:
            kept.append(row)
    return kept[::-1]


def _is_closed(node: Node) -> bool:
    """A submenu or list of choices that is not open."""
    items = [each for each in NodePath(node).walk() if each.node.role in ITEMS]
    below = [each.node for each in items if each.node is not node]
    if node.role == "combobox":
        popups = (child for child in node.children if child.role in ("menu", "listbox", "popover"))
        # A list that is a table of its own may count as shown for ever.
        is_open = "expanded" in node.states
        return all("offscreen" in each.states or (each.grid and not is_open) for each in popups)
    return bool(below) and all(each.states & OUT_OF_SIGHT for each in below)


def _has_closed_menu(button: Node) -> bool:
    is_menu = all(each.role in ("menu", "menuitem", "separator") for each in button.children)
    return bool(button.children) and is_menu and _is_closed(button)


def _without_field_labels(items: list[Shown]) -> list[Shown]:
    """A label next to the field that is named after it."""
    if len(items) < 2:
        return items
    nodes = [item.place.node for item in items]
    adjacent = {node.label for node in nodes if node.label}
    controls = [None, *[node.name if node.role in CONTROLS else None for node in nodes], None]
    return [
        item
        for item, node, before, after in zip(items, nodes, controls, controls[2:], strict=False)
        if node.role != "statictext" or not (node.name in adjacent or node.name in (before, after))
    ]


def _is_plain_row(node: Node) -> bool:
    """It holds only text, so it is one line."""
    return node.role == "row" and not node.from_pixels and all(map(_is_text, node.children))


def _is_text(node: Node) -> bool:
    inert = node.role in _TEXTS or (node.role in ("group", "image") and not node.actions)
    return inert and "Toggle" not in node.actions and all(map(_is_text, node.children))


def _cells(row: Node) -> list[Node]:
    cells = drawn_cells(row)
    # A spreadsheet's cells say where they are, so its empty ones can be left out.
    if any(map(cell_text, cells)):
        return [cell for cell in cells if cell.value is None or cell.value]
    return []


def _cell(cell: Node, limit: int) -> str:
    if cell.missing and not cell_text(cell):
        return "unread"
    text = quote(cell_text(cell), limit)
    return f"{quote(cell.name)}={text}" if cell.value is not None and cell.name else text
