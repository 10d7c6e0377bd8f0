"""Pointer routes: finding a point at which a real click hits an element and nothing else."""

import asyncio
from collections.abc import Sequence
from functools import partial

from deskhand.backends.protocol import Route
from deskhand.core.cells import is_header
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.geometry import Point, Rect
from deskhand.core.ocr.elements import DrawnNode
from deskhand.core.vocabulary import CONTROLS, OUT_OF_SIGHT
from deskhand.engine.actions.attempt import Attempt, Planner
from deskhand.engine.actions.focus import (
    bring_forward,
    covered,
    press_in,
    require_on_top,
    require_placed,
)
from deskhand.engine.actions.outcome import physical_route
from deskhand.engine.actions.scroll import SETTLE_MS, scroll_clear_of_bars, scroll_into_view
from deskhand.engine.observe.visibility import is_placed, visible_part
from deskhand.engine.polling import comes_true, settled

_ACROSS = (0.5, 0.3, 0.7, 0.15, 0.85, 0.05, 0.95)
_HOVER_SECONDS = 0.05
# Under its title, a header may hold a filter field that no tree lists.
_TITLE_PIXELS = 24
_MAX_INNER_CONTROLS = 200
_MAX_POPUPS = 8
# A popup's shadow, arrow and padding, on both sides together.
_POPUP_BORDERS = 100
# Between a field and the list that completes it.
_POPUP_GAP = 8


def clicking(
    attempt: Attempt, button: str = "left", count: int = 1, modifiers: Sequence[str] = ()
) -> Planner:
    job = attempt.job

    async def plan() -> Route:
        point = await aim(attempt)
        click = partial(job.backend.input.click, point, button, count, modifiers)
        return physical_route("pointer_click", lambda: click(job.deadline))

    return plan


async def aim(attempt: Attempt) -> Point:
    job = attempt.job
    await require_placed(job, attempt.element.window)
    await bring_forward(attempt, attempt.element.window)
    if not await comes_true(lambda: is_placed(job, attempt.element, job.deadline), SETTLE_MS):
        raise covered(f"Neither the compositor nor the app tells where {attempt.subject} is")
    await scroll_into_view(attempt)
    free = None if _is_in_popup_list(attempt) else await scroll_clear_of_bars(attempt)

    displays = await job.backend.screen.displays(job.deadline)

    async def area() -> Rect | None:
        await attempt.reconfirm()
        part = await visible_part(job, attempt.element, job.deadline)
        part = part and _named_part(attempt, part)
        part = part and part.overlap(free or part)
        shown = (part.overlap(each.bounds) for each in displays) if part else ()
        return max(filter(None, shown), key=lambda each: each.width * each.height, default=None)

    rect = await settled(area, None, SETTLE_MS)
    drift = await job.backend.reader.drift(attempt.element, job.deadline)
    sure = rect and rect.overlap(rect._replace(x=rect.x + drift.x, y=rect.y + drift.y))
    if rect and not sure:
        raise covered(f"The toolkit places {attempt.subject} only to within {max(drift)} pixels")
    point = sure and await _clear_point(attempt, sure, drift)
    if rect is None or point is None:
        raise covered(f"No point of {attempt.subject} is both in view and free of other controls")
    await dismiss_popups(attempt, point)
    await job.backend.input.pace(point)
    if "popups" in job.backend.input.channel.unseen and _is_in_popup_list(attempt):
        await _require_highlight(attempt, point)
    else:
        await require_on_top(attempt, attempt.element.window, point)
    if occluder := await job.backend.reader.cover(attempt.element, point, job.deadline):
        raise covered(f"{attempt.subject} is covered by {occluder}", occluder)
    if await area() != rect:
        raise covered(f"{attempt.subject} keeps moving")
    return point


def _named_part(attempt: Attempt, visible: Rect) -> Rect | None:
    """A line of drawn text may run over several controls. A locator means the one that it names."""
    node, part = attempt.node, attempt.saved.part
    if not (part and isinstance(node, DrawnNode) and node.run):
        return visible
    if (span := node.run.span_of(part)) is None:
        raise covered(f"The locator names no one place in {attempt.subject}")
    left, right = span
    return visible.overlap(node.bounds._replace(x=node.bounds.x + left, width=right - left + 1))


async def dismiss_popups(attempt: Attempt, point: Point | None) -> None:
    """A popup takes the clicks and keys that are meant for what lies outside it. Escape closes it.

    `point` is where the click will be, and None for keys.
    """
    job, window = attempt.job, attempt.element.window

    async def has_changed() -> bool:
        return await job.backend.input.grab(window, point, job.deadline) != grab

    for _ in range(_MAX_POPUPS):
        grab = await job.backend.input.grab(window, point, job.deadline)
        if grab is None or await _is_in(attempt, grab.popups):
            return
        if point is None and (not grab.popups or await _completes(attempt, grab.popups)):
            return
        # What is not this app's popup is not ours to close, but may be about to end.
        if grab.popups:
            escape = partial(press_in, job, window.process, "escape")
            await attempt.prepare(physical_route("dismiss_popup", escape))
        if not await comes_true(has_changed, SETTLE_MS):
            break
    holder = "a popup of its app" if grab and grab.popups else "a menu or a drag elsewhere"
    what, device = ("A click on", "pointer") if point else ("Keys for", "keyboard")
    raise DeskhandError(
        Code.ACTION_FAILED,
        f"{what} {attempt.subject} would go to {holder}, which has the {device}",
        f"Nothing was {'clicked' if point else 'typed'}. Close that first; "
        "`press escape` usually does.",
        kind=Kind.POINTER_HIT_UNPROVEN,
        occluder="popup",
    )


async def _completes(attempt: Attempt, popups: list[Rect]) -> bool:
    """Whether they hang from the field that has the focus, and so pass keys on to it."""
    job, (window, place) = attempt.job, attempt.element
    if "focused" not in place.node.states:
        return False
    bounds = await job.backend.reader.bounds(window, [place], job.deadline)
    near = [rect.grown(0, _POPUP_GAP) for rect in bounds.values()]
    return all(popup.overlap(rect) for popup in popups for rect in near)


async def _is_in(attempt: Attempt, popups: list[Rect]) -> bool:
    """Whether one of the popups holds the element. One that only lies over it does not."""
    job, (window, place) = attempt.job, attempt.element
    if not popups:
        # Swing draws an open list into its window, and takes the pointer for it all the same.
        return _is_in_popup_list(attempt) and not place.node.states & OUT_OF_SIGHT
    around = list(place.ancestors())
    floats = any(each.node.role in ("menu", "popover") for each in around)
    if window.kind == "menu" or floats or _is_in_popup_list(attempt):
        return True
    # Some popups are plain groups in the tree, and are known only by being in the same place.
    bounds = await job.backend.reader.bounds(window, around[:-1], job.deadline)
    return any(
        popup.overlap(rect) == rect
        and max(popup.width - rect.width, popup.height - rect.height) <= _POPUP_BORDERS
        for popup in popups
        for rect in bounds.values()
    )


def _is_in_popup_list(attempt: Attempt) -> bool:
    around = {each.node.role for each in attempt.element.place.ancestors()}
    in_list = around & {"menu", "menuitem"} or around >= {"combobox", "listbox"}
    return bool(in_list) and "webarea" not in around


async def is_lit(attempt: Attempt) -> bool:
    return bool((await attempt.reread()).states & {"selected", "focused"})


async def _require_highlight(attempt: Attempt, point: Point) -> None:
    """A compositor may move a popup without telling. Its app lights up what the pointer is on."""
    job = attempt.job
    approach = [point._replace(x=point.x - 1)] if (await attempt.quirks()).menus_need_motion else []
    for step in (*approach, point):
        await job.backend.input.move(step, job.deadline)
        await asyncio.sleep(_HOVER_SECONDS)
    if not await comes_true(lambda: is_lit(attempt), SETTLE_MS):
        raise covered(f"At {point.x},{point.y}, the pointer does not light up {attempt.subject}")


async def _clear_point(attempt: Attempt, rect: Rect, drift: Point) -> Point | None:
    """The middle of a row may be its Delete button."""
    job, (window, place) = attempt.job, attempt.element
    below = () if place.node.role in CONTROLS else place.walk()
    inner = [each for each in below if each.node.role in CONTROLS][:_MAX_INNER_CONTROLS]
    bounds = await job.backend.reader.bounds(window, inner, job.deadline)
    side, top = (await attempt.quirks()).control_padding
    taken = [
        Rect(x - side, y - top, width + 2 * side + drift.x, height + 2 * top + drift.y)
        for x, y, width, height in bounds.values()
    ]
    if is_header(place):
        rect = rect._replace(height=min(rect.height, round(_TITLE_PIXELS * window.scale)))
    points = (Point(rect.x + int(rect.width * share), rect.centre.y) for share in _ACROSS)
    return next((each for each in points if not any(area.contains(each) for area in taken)), None)
