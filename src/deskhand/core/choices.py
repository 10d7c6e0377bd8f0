"""The choices that a combo box, list or row of tabs holds."""

from collections.abc import Sequence
from difflib import get_close_matches
from typing import NamedTuple

from deskhand.core.anchors import row_texts
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.names import fold, mentions
from deskhand.core.tree import Node, NodePath
from deskhand.core.vocabulary import ROWS
from deskhand.core.windows import MAX_CANDIDATES

_CHOICES = ROWS | {"menuitem", "tab", "radiobutton"}
_KEPT_ROWS, _VIEW_ROWS = 8, 150


class Choice(NamedTuple):
    """By its text, or else by its position from 1."""

    text: str | None
    row: int | None = None


def choices_in(container: NodePath) -> list[NodePath]:
    """What a tab shows, or a row holds, is no choice of the container's. Nested rows are."""
    found = []
    if "Select" in container.node.actions and not container.node.grid:
        # A view of icons may be a table with no rows.
        cells = [node for node in container.node.children if node.role == "cell"]
        if cells and len(cells) == len(container.node.children):
            return [NodePath(node, container) for node in cells]
    for child in (NodePath(node, container) for node in container.node.children):
        if child.node.role not in _CHOICES:
            found += choices_in(child)
        elif "hidden" not in child.node.states:
            found.append(child)
            if child.node.role in ("menuitem", "treeitem"):
                found += choices_in(child)
    return found


def labels(choice: Node) -> list[str]:
    return row_texts(choice) if choice.role in ROWS else [choice.name]


def reading(choices: Sequence[NodePath], text: str) -> list[NodePath]:
    """Whole texts only: with "Row 1" missing, "Row 10" is not the next best thing."""
    found = [each for each in choices if fold(text) in map(fold, labels(each.node))]
    if found or len(names := path_in(text)) < 2:
        return found
    return [each for each in reading(choices, names[-1]) if _is_under(each, names[:-1])]


def path_in(text: str) -> list[str]:
    """The names in "Car > Engine", by which a nested choice is told from its twins."""
    return [name.strip() for name in text.split(">") if name.strip()]


def _is_under(choice: NodePath, names: Sequence[str]) -> bool:
    around = [fold(each.node.name) for each in choice.ancestors() if each.node.name]
    return around[: len(names)] == [fold(name) for name in reversed(names)]


def resembles(choice: Node, text: str) -> bool:
    return any(fold(text) in fold(label) for label in labels(choice))


def completed(container: NodePath, text: str) -> str | None:
    """The whole text of the one choice that this is a part of, if all choices have been read."""
    node, found = container.node, choices_in(container)
    # A tree's closed rows, and a list with no known size, may hold the very text.
    is_listed = node.role in ("combobox", "tablist") or (node.grid and node.role != "outline")
    holders = (choice.parent for choice in found if choice.parent)
    if not is_listed or node.gap or any(each.node.gap for each in holders):
        return None
    if not text.strip() or reading(found, text):
        return None
    meant = [[label for label in labels(each.node) if mentions(label, text)] for each in found]
    meant = list(filter(None, meant))
    return meant[0][0] if len(meant) == 1 else None


class Tally:
    """Numbers the rows of a list as overlapping pages of it go by, from the top."""

    def __init__(self) -> None:
        self.count = 0
        self._last: object = None

    def add(self, page: Sequence[object], *, is_last: bool) -> int | None:
        """The number, from 0, that the page's first row would have. None if that is unproven."""
        # A list that loads far beyond its view also keeps its selected and focused rows loaded,
        # wherever they are. So a long page's last few may not follow on from the rest.
        end = len(page) - (_KEPT_ROWS if len(page) > _VIEW_ROWS and not is_last else 0)
        if self.count and page.count(self._last) != 1:
            return None
        first = self.count - 1 - page.index(self._last) if self.count else 0
        if first + end > self.count:
            self.count, self._last = first + end, page[end - 1]
        return first if page.count(self._last) == 1 else None


def absent(text: str, choices: Sequence[NodePath]) -> DeskhandError:
    texts = {fold(label): label for each in choices for label in labels(each.node)}
    near = [key for key in texts if fold(text) in key] or get_close_matches(fold(text), texts)
    others = (label for each in choices for label in labels(each.node)[:1])
    holds_it = any(fold(text) in key for key in near)
    known = list(dict.fromkeys([*(texts[key] for key in near), *(() if holds_it else others)]))
    listed = known[: 3 * MAX_CANDIDATES]
    holder = choices[0].parent if choices else None
    is_cut = listed != known or bool(holder and holder.node.partial)
    return DeskhandError(
        Code.ELEMENT_NOT_FOUND,
        f"No choice reads {text!r}",
        "Give the whole text of one, or its position with --row."
        + (" It has more than are listed here: `find --text` searches them." if is_cut else ""),
        choices=listed or None,
    )


def ambiguous(text: str, rows: Sequence[int]) -> DeskhandError:
    return DeskhandError(
        Code.AMBIGUOUS_TARGET,
        f"{len(rows)} choices read {text!r}",
        "Choose one of the candidates with --row, or a nested one as `Parent > Name`.",
        candidates=[{"row": row + 1} for row in rows[:MAX_CANDIDATES]],
    )


def pick(choices: Sequence[NodePath], text: str | None, row: int | None) -> int:
    """The position of the one choice that was asked for. `row` counts from 1."""
    if text is None:
        if row is None or row > len(choices):
            raise DeskhandError(
                Code.ELEMENT_NOT_FOUND, f"There is no choice {row}: there are {len(choices)}"
            )
        return row - 1
    found = [choices.index(each) for each in reading(choices, text)]
    if len(found) != 1:
        raise ambiguous(text, found) if found else absent(text, choices)
    return found[0]
