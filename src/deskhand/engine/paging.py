"""Going through a list whose rows exist only near where it is scrolled to."""

from functools import partial

from deskhand.backends.protocol import Scroller
from deskhand.core import choices
from deskhand.core.choices import choices_in
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.tree import Place
from deskhand.engine.attempt import Attempt
from deskhand.engine.scrolling import sweep
from deskhand.engine.waiting import comes_true

# The first pages may all be loaded already, and then nothing changes.
_PAGE_MS = 300


async def scroll_to_row(
    attempt: Attempt, bar: Scroller, text: str | None, row: int | None
) -> Place:
    """The first row with the text, or the row at a position. Rows are counted as they pass."""

    def page() -> list[list[str]]:
        return [choices.labels(each.node) for each in choices_in(attempt.element.place)]

    async def turned(before: list[list[str]]) -> bool:
        await attempt.reread()
        return page() != before

    tally = choices.Tally()
    near: list[Place] = []
    async for position in sweep(attempt, bar, await _stride(attempt, 0.85 if text else 0.45)):
        if not position == bar.position == bar.lowest:
            await comes_true(partial(turned, page()), _PAGE_MS)
        rows = choices_in(attempt.element.place)
        if text is not None:
            if choices.reading(rows, text):
                return rows[choices.pick(rows, text, None)]
            near += [each for each in rows if choices.resembles(each.node, text)]
        elif (first := tally.add(page(), is_last=position >= bar.highest)) is None:
            raise attempt.unsupported(
                "its rows repeat or changed, so they cannot be counted; choose by text",
                kind="selection_index_unproven",
            )
        elif row and row <= tally.count:
            return rows[row - 1 - first]
    await bar.move(bar.position).send()
    if text is not None:
        raise choices.absent(text, near or rows)
    raise DeskhandError(
        Code.ELEMENT_NOT_FOUND, f"There is no choice {row}: there are {tally.count}"
    )


async def _stride(attempt: Attempt, share: float) -> int:
    """That share of a page's height, so that pages overlap."""
    job, rows = attempt.job, choices_in(attempt.element.place)
    bounds = await job.backend.reader.bounds(attempt.element.window, rows, job.deadline)
    height = min((rect.height for rect in bounds.values()), default=1)
    return max(1, int(len(rows) * share)) * height
