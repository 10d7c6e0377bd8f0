"""Which steps of a preview to show, when there is no room for all."""

from collections.abc import Sequence

from deskhand.core.errors import Json

_RISKS = ("high", "medium", "low")


def notable(steps: Sequence[Json], most: int) -> list[int]:
    """Their indices, in order. A deletion must not hide behind a thousand harmless moves."""

    def rank(index: int) -> tuple[bool, int]:
        return steps[index]["undoable"], _RISKS.index(steps[index]["risk"])

    return sorted(sorted(range(len(steps)), key=rank)[:most])
