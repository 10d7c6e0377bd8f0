"""Rendering a diff, as JSON or as lines."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import zip_longest

from msgspec.structs import replace

from deskhand.core.cells import cell_text, cells_of, drawn_cells
from deskhand.core.gaps import advice_on
from deskhand.core.replies import NodeJson
from deskhand.core.tree import Gap, Grid, Node, NodePath
from deskhand.core.views import text_view
from deskhand.core.views.diff import COMPARED, Change
from deskhand.core.views.json_view import node_json
from deskhand.core.views.outline import Shown
from deskhand.core.views.text_changes import WHOLE_CHARS, TextChange
from deskhand.core.views.text_view import TEXT_CHARS, quote
from deskhand.core.vocabulary import FIELDS, ROWS
from deskhand.core.windows import Window
from deskhand.engine.observe.diff import MAX_LISTED, Diff, WindowDiff
from deskhand.spec.actions import DiffJson

NO_CHANGE = "no change"
_BRIEF = 60
_MOST_PARTS = 5
# So few changes in a toolbar may be the very point, as when Undo is enabled.
_NAMED_NOISE = 2
_OPPOSITES = {"checked": "unchecked", "disabled": "enabled", "expanded": "collapsed"}
_REDRAWN = "Something changed that the tree does not show. `screenshot --window-id {}` shows it."


def diff_json(diff: Diff) -> DiffJson:
    if diff.failure:
        return {"settled": False, "complete": False, "suggestion": diff.failure}
    appeared: list[NodeJson] = []
    changed: list[NodeJson] = []
    vanished: list[NodeJson] = []
    in_view: list[NodeJson] = []
    for window, changes, refs, unlisted in diff.open:
        appeared += [_item_json(window, item, refs) for item in changes.appeared]
        in_view += [_item_json(window, item, refs) for item in changes.in_view]
        changed += [_change_json(each, refs) for each in changes.changed[:MAX_LISTED]]
        vanished += map(_bare, changes.vanished[:MAX_LISTED])
        for listed, more in (
            (appeared, unlisted),
            (changed, len(changes.changed) - MAX_LISTED),
            (vanished, len(changes.vanished) - MAX_LISTED),
        ):
            if more > 0:
                listed.append({"omitted": more})
    vanished += [_bare(read.shown) for read in diff.closed]
    reply: DiffJson = {"appeared": appeared, "changed": changed, "vanished": vanished}
    reply["settled"] = diff.settled
    if in_view:
        reply["in_view"] = in_view
    if diff.redrawn:
        reply["redrawn"] = [{"window_id": w.id, "bounds": a.to_json()} for w, a in diff.redrawn]
    if diff.doubts:
        reply["complete"] = False
    return reply | {"suggestion": " ".join(notes)} if (notes := _notes(diff)) else reply


def diff_lines(diff: Diff) -> list[str]:
    if diff.failure:
        return [f"# {diff.failure}"]
    lines = [line for each in diff.open for line in _window_lines(each)]
    lines += [f"- {text_view.heading(read.window, read.tree.root)}" for read in diff.closed]
    for window, area in diff.redrawn:
        # From its window's corner, as in a view and for the mouse.
        x, y, width, height = (
            area.moved(-window.bounds.x, -window.bounds.y) if window.bounds else area
        )
        lines.append(f"~ pixels at {x},{y} {width}x{height} in {quote(window.title, 80)}")
    notes = _notes(diff)
    new = (item for each in diff.open for item in (*each.changes.appeared, *each.changes.in_view))
    parts = [part for item in new for part in item.walk()]
    if any(part.area for part in parts):
        notes.append(advice_on({Gap.DRAWN}))
    if any(part.place.node.missing is Gap.CELLS for part in parts):
        notes.append(advice_on({Gap.CELLS}))
    if not diff.settled and not diff.doubts:
        notes.append("It was still changing, or too slow to read twice.")
    return [*lines, *(f"# {note}" for note in notes)] or [NO_CHANGE]


def _notes(diff: Diff) -> list[str]:
    redrawn = dict.fromkeys(window.id for window, _ in diff.redrawn)
    opaque = [each.window.id for each in diff.open if _is_new_without_tree(each)]
    return [
        *map(_REDRAWN.format, redrawn),
        *(
            f"The new window has no tree. `screenshot --window-id {key}` shows it."
            for key in opaque
        ),
        *diff.doubts,
    ]


def _is_new_without_tree(diff: WindowDiff) -> bool:
    roots = (each.place.node for each in diff.changes.appeared if each.place.parent is None)
    return diff.window.address is None and any(not root.children for root in roots)


def _window_lines(diff: WindowDiff) -> Iterator[str]:
    window, changes, refs, unlisted = diff
    for item in changes.appeared:
        yield from (f"+ {line}" for line in text_view.window_lines(window, item, refs))
    noise = [each for each in changes.changed if each.is_toolbar_noise]
    noise = noise if len(noise) > _NAMED_NOISE else []
    changed = changes.changed[: len(changes.changed) - len(noise)]
    for change in changed[:MAX_LISTED]:
        yield f"~ {_change_line(change, refs.get(change.now), window)}"
    states = Counter("disabled" in each.now.place.node.states for each in noise)
    for is_disabled, count in states.items():
        yield f"~ … {count} in toolbars now {'disabled' if is_disabled else 'enabled'}"
    for item in changes.vanished[:MAX_LISTED]:
        yield f"- {_brief(_as_gone(item.place.node))}"
    for item in changes.in_view:
        yield from (f"= {line}" for line in text_view.window_lines(window, item, refs))
    for sign, more in (
        ("+", unlisted),
        ("~", len(changed) - MAX_LISTED),
        ("-", len(changes.vanished) - MAX_LISTED),
        ("=", changes.more_in_view),
    ):
        if more > 0:
            yield f"{sign} … {more} more; take a snapshot"


def _as_gone(node: Node) -> Node:
    """What a field held at the start need not be what it held as it went."""
    is_known = node.role in FIELDS and node.known_as
    states = node.states - {"focused", "checked"}
    return replace(node, value=None, states=states) if is_known else node


def _change_line(change: Change, ref: str | None, window: Window) -> str:
    node = change.now.place.node
    if change.now.place.parent is None and node.name and window.title.startswith(node.name):
        # Its toolkit adds the app's name to each title.
        old, ending = change.was.place.node, window.title.removeprefix(node.name)
        was = NodePath(replace(old, name=old.name and old.name + ending))
        node, change = replace(node, name=window.title), change._replace(was=Shown(was, [], False))
    words = [_brief(node) if change.text or change.moved else text_view.describe(node), ref]
    if before := ", ".join(_as_it_was(change)):
        words.append(f"(was {before})")
    if change.text:
        words.append(_text_changes(change.parts))
    if change.moved:
        place = f"after {_brief(change.after.place.node)}" if change.after else "to the top"
        words.append(f"moved {place}")
    return " ".join(filter(None, words))


def _as_it_was(change: Change) -> Iterator[str]:
    """Only what differs. A long text's change is given apart."""
    old, new = change.was.place.node, change.now.place.node
    if new.role == "row":
        cells = [*map(cell_text, drawn_cells(old))], [*map(cell_text, drawn_cells(new))]
        pairs = enumerate(zip_longest(*cells), 1)
        differing = [(at, was, now) for at, (was, now) in pairs if was not in (None, now)]
        for number, was, now in differing[:_MOST_PARTS]:
            # Without its place, "" would seem to be the whole row, and a twin could be either cell.
            is_unclear = cells[1].count(now) > 1 or (not was and len(cells[1]) > 1)
            yield quote(was, _BRIEF) + (f" in cell {number}" if is_unclear else "")
        if differing[_MOST_PARTS:]:
            yield "…"
        if not (differing or change.flipped):
            yield from _cell_states(old, new)
    # A window with no name in its tree was shown by its title.
    had_name = old.known_as or change.was.place.parent
    if old.known_as != new.known_as and had_name and not (change.text and not new.value):
        yield quote(old.known_as, WHOLE_CHARS)
    if (old.value or "") != (new.value or "") and not change.text:
        yield f"={quote(old.value or '', WHOLE_CHARS)}"
    if old.grid and new.grid and (size := _size(old.grid)) != _size(new.grid):
        yield size
    for state in sorted(change.flipped):
        is_leaf = state == "expanded" and old.role in ROWS and "Expand" not in old.actions
        opposite = None if is_leaf else _OPPOSITES.get(state)
        yield state if state in old.states else opposite or f"not {state}"


def _cell_states(old: Node, new: Node) -> Iterator[str]:
    """A row's line has none of them."""
    for number, (was, now) in enumerate(zip(drawn_cells(old), drawn_cells(new), strict=False), 1):
        for state in sorted((was.states ^ now.states) & COMPARED):
            then, since = (state, "no longer") if state in was.states else (f"not {state}", "now")
            yield f"{then} in cell {number}, which {since} is"


def _size(grid: Grid) -> str:
    return f"{grid.rows}x{grid.columns}"


def _text_changes(parts: Sequence[TextChange]) -> str:
    """Of many, the last are shown: that is where a terminal or a log has its news."""
    said = [
        f"at {each.start}: {quote(each.was, _BRIEF)} became {_both_ends(each.now)}"
        for each in parts[-_MOST_PARTS:]
    ]
    earlier = len(parts) - len(said)
    return "; ".join([f"{earlier} earlier changes", *said] if earlier else said)


def _both_ends(text: str) -> str:
    if len(text) <= TEXT_CHARS:
        return quote(text)
    return quote(text, _BRIEF) + quote(text[_BRIEF - TEXT_CHARS :])


def _brief(node: Node) -> str:
    """A row with controls has no text on its own line, and here no lines follow it."""
    line = text_view.describe(node, _BRIEF)
    text = cell_text(node) if node.role == "row" and '"' not in line else ""
    return f"{line} {quote(text, _BRIEF)}" if text else line


def _change_json(change: Change, refs: Mapping[Shown, str]) -> NodeJson:
    fields = _with_cells(change.now, node_json(change.now, refs, {})) | {"was": _bare(change.was)}
    if text := change.text:
        was, now = text.was[:TEXT_CHARS], text.now[:TEXT_CHARS]
        fields["text_change"] = {"start": text.start, "was": was, "now": now}
    if change.moved:
        fields["moved_after"] = _bare(change.after) if change.after else None
    return fields


def _item_json(window: Window, item: Shown, refs: Mapping[Shown, str]) -> NodeJson:
    fields = _with_cells(item, node_json(item, refs, {}))
    return fields if item.place.parent else fields | {"window_id": window.id}


def _bare(shown: Shown) -> NodeJson:
    return _with_cells(shown, node_json(Shown(shown.place, [], has_ref=False), {}, {}))


def _with_cells(shown: Shown, fields: NodeJson) -> NodeJson:
    """A row that is listed without its children would say nothing."""
    node = shown.place.node
    if node.role != "row" or shown.span or "children" in fields:
        return fields
    return fields | {"cells": [cell_text(cell) for cell in cells_of(node)]}
