"""Going through a list whose rows exist only near where it is scrolled to."""

from deskhand.backends.protocol import Scroller
from deskhand.core import choices
from deskhand.core.choices import choices_in
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.tree import Place
from deskhand.engine.attempt import Attempt
from deskhand.engine.scrolling import sweep
from deskhand.engine.waiting import settled

# The first pages may all be loaded already, and then nothing changes.
_PAGE_MS = 300


async def scroll_to_row(
    attempt: Attempt, bar: Scroller, text: str | None, row: int | None
) -> Place:
    """The first row with the text, or the row at a position. Rows are counted as they pass."""

    async def page() -> list[tuple[str, ...]]:
        await attempt.reread()
        return [tuple(choices.labels(each.node)) for each in choices_in(attempt.element.place)]

    shown = await page()
    before: list[tuple[str, ...]] = []
    passed = 0
    near: list[Place] = []
    async for position in sweep(attempt, bar, await _stride(attempt)):
        if position != bar.position or before:
            shown = await settled(page, shown, _PAGE_MS)
        rows = choices_in(attempt.element.place)
        if text is not None and choices.reading(rows, text):
            return rows[choices.pick(rows, text, None)]
        if row is not None:
            moved = choices.shift(before, shown)
            if moved is None:
                raise attempt.unsupported(
                    "its rows repeat or changed, so they cannot be counted; choose by text",
                    kind="selection_index_unproven",
                )
            passed += moved
            if row <= passed + len(rows):
                return rows[row - 1 - passed]
        before = shown
        near += [each for each in rows if text and choices.resembles(each.node, text)]
    await bar.move(bar.position).send()
    if text is not None:
        raise choices.absent(text, near or rows)
    total = passed + len(shown)
    raise DeskhandError(Code.ELEMENT_NOT_FOUND, f"There is no choice {row}: there are {total}")


async def _stride(attempt: Attempt) -> int:
    """Short enough that each page shares rows with the one before."""
    job = attempt.job
    rows = [each.node.address for each in choices_in(attempt.element.place)]
    bounds = await job.backend.reader.bounds(attempt.element.window, rows, job.deadline)
    heights = [rect.height for rect in bounds.values()]
    return max(1, len(rows) * 3 // 4) * min(heights, default=1)
