"""Virtual lists: finding a row where rows exist only near the scroll position."""

from functools import partial

from deskhand.backends.protocol import Edge, Element, Scroller
from deskhand.core import choices
from deskhand.core.choices import choices_in
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.tree import NodePath
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.focus import has_focus, press_in
from deskhand.engine.actions.keyboard import tab_to
from deskhand.engine.actions.scroll import out_of_time, sweep
from deskhand.engine.polling import settled

# The first pages may all be loaded already, and then nothing changes.
_PAGE_MS = 600


async def scroll_to_row(attempt: Attempt, bar: Scroller, wanted: choices.Choice) -> NodePath:
    """The first row with the text, or the row at a position. Rows are counted as they pass."""
    text, row = wanted

    tally = choices.Tally()
    near: list[NodePath] = []
    async for position in sweep(attempt, bar, await _stride(attempt, 0.85 if text else 0.45)):
        if not position == bar.position == bar.lowest:
            await settled(partial(_reread, attempt), _labels(attempt), _PAGE_MS)
        rows = choices_in(attempt.element.place)
        if text is not None:
            if choices.reading(rows, text):
                return rows[choices.pick(rows, text, None)]
            near += [each for each in rows if choices.resembles(each.node, text)]
        elif (first := tally.add(_labels(attempt), is_last=position >= bar.highest)) is None:
            raise _uncountable(attempt)
        elif row and row <= tally.count:
            return rows[row - 1 - first]
    await bar.move(bar.position).send()
    if text is not None:
        raise choices.absent(text, near or rows)
    raise _no_such_row(row, tally)


async def page_to_row(attempt: Attempt, wanted: choices.Choice) -> NodePath | None:
    """The same in a page, which has no scroll bar to move. None if the list loads no other rows."""
    text, row = wanted
    first_seen = _labels(attempt)
    if text is not None:
        near: list[NodePath] = []
        for edge in ("top", "bottom"):
            while await _turn_page(attempt, edge):
                rows = choices_in(attempt.element.place)
                if choices.reading(rows, text):
                    attempt.details["identity_unproven"] = True
                    return rows[choices.pick(rows, text, None)]
                near += [each for each in rows if choices.resembles(each.node, text)]
        if near or _labels(attempt) != first_seen:
            raise choices.absent(text, near or choices_in(attempt.element.place))
        return None
    while await _turn_page(attempt, "bottom"):
        pass
    tally = choices.Tally()
    while (first := tally.add(_labels(attempt), is_last=True)) is not None:
        if row and row <= tally.count:
            return choices_in(attempt.element.place)[row - 1 - first]
        if not await _turn_page(attempt, "top"):
            raise _no_such_row(row, tally)
    raise _uncountable(attempt)


async def _turn_page(attempt: Attempt, edge: Edge) -> bool:
    """Bring the last row to the top, or the first to the bottom. False if no other rows came."""
    job, rows, before = attempt.job, choices_in(attempt.element.place), _labels(attempt)
    if job.deadline.expired:
        raise out_of_time()
    outermost = rows and Element(attempt.element.window, rows[-1 if edge == "top" else 0])
    route = await job.backend.actor.reveal(outermost, job.deadline, edge) if outermost else None
    if route is None:
        return False
    if not any(step["label"] == route.label for step in attempt.steps):
        attempt.step(route.label)
    await route.send()
    lag_ms = (await attempt.quirks()).lag_ms
    return await settled(partial(_reread, attempt), before, _PAGE_MS + lag_ms) != before


async def focus_row(attempt: Attempt, wanted: list[str]) -> NodePath | None:
    """Walk the focus to the first row with these labels. With Ctrl held, no row gets selected."""
    job = attempt.job

    async def look() -> tuple[int | None, list[list[str]]]:
        await attempt.reread()
        rows = [each.node for each in choices_in(attempt.element.place)]
        focused = (i for i, row in enumerate(rows) if "focused" in row.states)
        return next(focused, None), [choices.labels(row) for row in rows]

    if not await tab_to(attempt):
        return None
    seen, keys = await look(), ["ctrl+home"]
    while not job.deadline.expired and await has_focus(job, attempt.element.window):
        await press_in(job, attempt.element.window, *keys)
        before, seen = seen, await settled(look, seen, _PAGE_MS)
        at, page = seen
        if at is None or (seen == before and keys != ["ctrl+home"]):
            break
        if wanted not in page:
            keys = ["ctrl+pagedown"]
        elif steps := page.index(wanted) - at:
            keys = ["ctrl+down" if steps > 0 else "ctrl+up"] * abs(steps)
        else:
            return choices_in(attempt.element.place)[at]
    return None


def _labels(attempt: Attempt) -> list[list[str]]:
    return [choices.labels(each.node) for each in choices_in(attempt.element.place)]


async def _reread(attempt: Attempt) -> list[list[str]]:
    await attempt.reread()
    return _labels(attempt)


def _uncountable(attempt: Attempt) -> DeskhandError:
    return attempt.unsupported(
        "its rows repeat or changed, so they cannot be counted; choose by text",
        kind=Kind.SELECTION_INDEX_UNPROVEN,
    )


def _no_such_row(row: int | None, tally: choices.Tally) -> DeskhandError:
    return DeskhandError(
        Code.ELEMENT_NOT_FOUND, f"There is no choice {row}: there are {tally.count}"
    )


async def _stride(attempt: Attempt, share: float) -> int:
    """That share of a page's height, so that pages overlap."""
    job, rows = attempt.job, choices_in(attempt.element.place)
    bounds = await job.backend.reader.bounds(attempt.element.window, rows, job.deadline)
    height = min((rect.height for rect in bounds.values()), default=1)
    return max(1, int(len(rows) * share)) * height
