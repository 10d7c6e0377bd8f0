"""The choices that a combo box, list or row of tabs holds."""

from collections.abc import Sequence

from deskhand.core.context import row_texts
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.matching import fold
from deskhand.core.tree import Node, Place
from deskhand.core.vocabulary import ROWS
from deskhand.core.windows import MAX_CANDIDATES

_CHOICES = ROWS | {"menuitem", "tab", "radiobutton"}


def choices_in(container: Place) -> list[Place]:
    """What a tab shows, or a row holds, is no choice of the container's. Nested rows are."""
    found = []
    for child in (Place(node, container) for node in container.node.children):
        if child.node.role not in _CHOICES:
            found += choices_in(child)
        elif "hidden" not in child.node.states:
            found.append(child)
            if child.node.role in ("menuitem", "treeitem"):
                found += choices_in(child)
    return found


def labels(choice: Node) -> list[str]:
    return row_texts(choice) if choice.role in ROWS else [choice.name]


def reading(choices: Sequence[Place], text: str) -> list[Place]:
    """Whole texts only: with "Row 1" missing, "Row 10" is not the next best thing."""
    return [each for each in choices if fold(text) in map(fold, labels(each.node))]


def resembles(choice: Node, text: str) -> bool:
    return any(fold(text) in fold(label) for label in labels(choice))


def shift(before: Sequence[object], after: Sequence[object]) -> int | None:
    """How many rows left the top between two overlapping pages, if just one number fits."""
    fits = [
        start
        for start in range(len(before))
        if all(old == new for old, new in zip(before[start:], after, strict=False))
    ]
    return 0 if not before else fits[0] if len(fits) == 1 else None


def absent(text: str, choices: Sequence[Place]) -> DeskhandError:
    near = [each for each in choices if resembles(each.node, text)] or choices
    known = list(dict.fromkeys(label for each in near for label in labels(each.node)[:1]))
    return DeskhandError(
        Code.ELEMENT_NOT_FOUND,
        f"No choice reads {text!r}",
        "Give the whole text of one, or its position with --row.",
        choices=known[: 3 * MAX_CANDIDATES] or None,
    )


def ambiguous(text: str, rows: Sequence[int]) -> DeskhandError:
    return DeskhandError(
        Code.AMBIGUOUS_TARGET,
        f"{len(rows)} choices read {text!r}",
        "Choose one of the candidates with --row.",
        candidates=[{"row": row + 1} for row in rows[:MAX_CANDIDATES]],
    )


def pick(choices: Sequence[Place], text: str | None, row: int | None) -> int:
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
