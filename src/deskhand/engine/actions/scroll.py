"""Scrolling an element into view: by the app's own call, a scroll bar's value, or the wheel."""

from collections.abc import AsyncIterator, Awaitable, Callable
from itertools import takewhile

from deskhand.backends.protocol import Element, Route, Scroller
from deskhand.core.cells import parse_cell
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.geometry import Point, Rect
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.focus import bring_forward, covered, require_on_top
from deskhand.engine.actions.outcome import physical_route
from deskhand.engine.observe.visibility import bounds_and_view, visible_part
from deskhand.engine.policy.real_input import require_real_input
from deskhand.engine.polling import comes_true, settled

SETTLE_MS = 700
_CORRECTIONS = 12
# Under any toolkit's real figure, so that the first turn of the wheel falls short.
_NOTCHES_A_PIXEL = 1 / 150
_MAX_NOTCHES = 3000
_SLIVER = 6
# A first guess, which each push corrects.
_CELL_PIXELS = 20
# A sheet redraws for each notch, and would stay busy long after the command.
_MAX_CELLS = 500
# The thickest usual scroll bar, with a frame.
_BAR_PIXELS = 24
_NOTCH_MS = 200

Push = Callable[[float], Awaitable[object]]


async def is_in_view(attempt: Attempt) -> bool:
    await attempt.reread()
    if await _is_misplaced_page(attempt):
        return "offscreen" not in attempt.node.states
    part = await visible_part(attempt.job, attempt.element, attempt.job.deadline)
    own, _ = await bounds_and_view(attempt.job, attempt.element, attempt.job.deadline)
    if part is None or own is None:
        return False
    # A sliver at the edge may lie under a border or a scroll bar.
    return part.height >= min(own.height, 3 * _SLIVER) and part.width >= min(own.width, _SLIVER)


async def scroll_into_view(attempt: Attempt) -> bool:
    """Whether anything had to be scrolled."""
    job = attempt.job
    if await is_in_view(attempt):
        return False
    steps = len(attempt.steps)
    if await attempt.prepare(await job.backend.actor.reveal(attempt.element, job.deadline)):
        await comes_true(lambda: is_in_view(attempt), 3 * SETTLE_MS)
    for vertical in (True, False):
        if await is_in_view(attempt):
            break
        bar = await job.backend.actor.scroller(attempt.element, job.deadline, vertical=vertical)
        if bar and await _is_misplaced_page(attempt):
            await _turn_to_page(attempt, bar)
        elif bar:
            await _by_bar(attempt, bar, vertical)
        elif await _distance(attempt, vertical):
            await _by_wheel(attempt, vertical)
    # What has only just appeared may not have been laid out yet.
    if await comes_true(lambda: is_in_view(attempt), SETTLE_MS):
        return len(attempt.steps) > steps
    message = f"{attempt.subject} is out of view, and could not be scrolled into it"
    advice = "It may be in a closed menu or tab. Open that, or `scroll` its pane."
    if attempt.node.role == "cell":
        advice = "Its column may be hidden. `table` names those that are."
    own, _ = await bounds_and_view(job, attempt.element, job.deadline.at_least(SETTLE_MS))
    if own is None and "offscreen" not in attempt.node.states:
        message = f"Its app does not tell truly where {attempt.subject} is"
        advice = "Use the keys, or take a `screenshot` and `mouse-click` its place."
    raise DeskhandError(Code.ACTION_FAILED, message, advice, kind=Kind.SCROLL_INTO_VIEW_UNSUPPORTED)


async def scroll_clear_of_bars(attempt: Attempt) -> Rect | None:
    """Where a list's scroll bars cannot be measured. Returns the area that they leave free."""
    job, (window, place) = attempt.job, attempt.element
    pane = next(
        (e for e in place.ancestors() if e.node.role in ("table", "outline", "listbox")), None
    )
    if pane is None or not (await attempt.quirks()).hides_scroll_bars:
        return None

    async def position() -> Point | None:
        own, view = await bounds_and_view(job, attempt.element, job.deadline)
        return own and view and Point(own.x - view.x, own.y - view.y)

    bars = [round(_BAR_PIXELS * window.scale)] * 2
    for _ in range(_CORRECTIONS):
        part = await visible_part(job, attempt.element, job.deadline)
        whole = (await job.backend.reader.bounds(window, [pane], job.deadline)).get(
            pane.node.address
        )
        if part is None or whole is None:
            return None
        free = whole._replace(width=whole.width - bars[0], height=whole.height - bars[1])
        doubtful = [e for e in (0, 1) if bars[e] and part[e] + _SLIVER > free[e] + free[e + 2]]
        if not doubtful:
            return free
        axis, before = doubtful[0], await position()
        await require_on_top(attempt, window, whole.centre)
        await attempt.prepare(wheel_route(attempt, whole.centre, 1, vertical=bool(axis)))
        if await settled(position, before, _NOTCH_MS) == before:
            # At the end of the pane, nothing is left under a bar.
            bars[axis] = 0
        await scroll_into_view(attempt)
    raise covered(f"{attempt.subject} may be under a scroll bar")


async def sweep(attempt: Attempt, bar: Scroller, stride: float) -> AsyncIterator[float]:
    """Stop at each page of a pane, from the top, while there is time."""
    position = bar.lowest
    attempt.step(bar.move(position).label)
    while not attempt.job.deadline.expired:
        await bar.move(position).send()
        yield position
        if position >= bar.highest:
            return
        position = min(position + stride, bar.highest)
    raise out_of_time()


def out_of_time() -> DeskhandError:
    return DeskhandError(
        Code.TIMEOUT,
        "The time ran out while scrolling through the pane",
        "Try again with a longer --timeout-ms.",
        kind=Kind.DEADLINE,
    )


def wheel_route(attempt: Attempt, point: Point, notches: int, vertical: bool) -> Route:
    """Positive is down or right."""
    dx, dy = (0, -notches) if vertical else (notches, 0)
    job = attempt.job
    return physical_route(
        "pointer_wheel", lambda: job.backend.input.wheel(point, dx, dy, (), job.deadline)
    )


async def _is_misplaced_page(attempt: Attempt) -> bool:
    parent = attempt.element.place.parent
    is_page = parent is not None and (parent.node.role, attempt.node.role) == ("document", "group")
    return is_page and (await attempt.quirks()).misplaces_pages


async def _turn_to_page(page: Attempt, bar: Scroller) -> None:
    """Bisect for the position at which the page before it has just left the view."""
    window, place = page.element
    document = page.on(Element(window, place.parent or place))
    low, high = bar.lowest, bar.highest
    while high - low > _SLIVER and not page.job.deadline.expired:
        await bar.move(middle := (low + high) / 2).send()
        pages = (await document.reread()).children
        earlier = takewhile(lambda each: each.address != place.node.address, pages)
        if any("offscreen" not in each.states for each in earlier):
            low = middle
        else:
            high = middle
    await page.prepare(bar.move(high))


async def _by_bar(attempt: Attempt, bar: Scroller, vertical: bool) -> None:
    position = bar.position

    async def push(amount: float) -> None:
        nonlocal position
        position = min(max(position + amount, bar.lowest), bar.highest)
        await attempt.prepare(bar.move(position))

    if await _distance(attempt, vertical) is not None:
        await _home_in(attempt, vertical, push, per_pixel=1)
        return
    # The app does not say where the element is while it is out of view.
    _, view = await bounds_and_view(attempt.job, attempt.element, attempt.job.deadline)
    page = (view.height if vertical else view.width) if view else 100
    async for _ in sweep(attempt, bar, max(page * 0.7, 20)):
        if await comes_true(lambda: is_in_view(attempt), 25):
            return


async def _by_wheel(attempt: Attempt, vertical: bool) -> None:
    job = attempt.job
    await require_real_input(job, f"To scroll to {attempt.subject}")
    window = await bring_forward(attempt, attempt.element.window)
    _, view = await bounds_and_view(job, attempt.element, job.deadline)
    if view:
        await require_on_top(attempt, window, view.centre)
        centre = view.centre

        async def push(amount: float) -> None:
            notches = max(1, min(round(abs(amount)), _MAX_NOTCHES)) * (1 if amount > 0 else -1)
            await attempt.prepare(wheel_route(attempt, centre, notches, vertical))

        await _home_in(attempt, vertical, push, per_pixel=_NOTCHES_A_PIXEL)


async def _home_in(attempt: Attempt, vertical: bool, push: Push, per_pixel: float) -> None:
    """Push, see how far that moved the element, and correct."""
    distance = await _distance(attempt, vertical)
    for _ in range(_CORRECTIONS):
        if not distance or await is_in_view(attempt):
            return
        amount = distance * per_pixel
        await push(amount)
        left = await settled(lambda: _distance(attempt, vertical), distance, SETTLE_MS)
        if left is None or left == distance:
            return
        per_pixel, distance = abs(amount / (distance - left)), left


async def _distance(attempt: Attempt, vertical: bool) -> int | None:
    """From the middle of the view to the element: 0 if it is inside on this axis."""
    own, view = await bounds_and_view(attempt.job, attempt.element, attempt.job.deadline)
    if own is None or view is None:
        return await _distance_in_sheet(attempt, vertical)
    axis = int(vertical)
    before, after = own[axis] - view[axis], view[axis] + view[axis + 2] - own[axis] - own[axis + 2]
    return 0 if before >= 0 <= after else own.centre[axis] - view.centre[axis]


async def _distance_in_sheet(cell: Attempt, vertical: bool) -> int | None:
    """A cell that is not drawn has no place, but its name tells how far away it is."""
    window, place = cell.element
    table = next((each for each in place.ancestors() if each.node.role == "table"), None)
    position = parse_cell(place.node.name)
    if not (table and position and (await cell.quirks()).names_cells_by_position):
        return None
    grid = (await cell.on(Element(window, table)).reread()).grid
    if grid is None:
        return None
    index, drawn = (position[0], grid.rows_read) if vertical else (position[1], grid.columns_read)
    cells = 0 if index in drawn else index - (drawn.start + drawn.stop) // 2
    if abs(cells) > _MAX_CELLS:
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"{cell.subject} is too far from the view for the wheel",
            "Go there first with `select --range`, or else by the app's key for its name box.",
            kind=Kind.SCROLL_INTO_VIEW_UNSUPPORTED,
        )
    return cells * _CELL_PIXELS
