"""scroll and scroll-to."""

from deskhand.backends.protocol import Operation, Route, Scroller
from deskhand.core.geometry import Rect
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.focus import bring_forward, covered, require_on_top
from deskhand.engine.actions.outcome import Verify
from deskhand.engine.actions.scroll import SETTLE_MS, scroll_into_view, wheel_route
from deskhand.engine.observe.visibility import bounds_and_view
from deskhand.engine.polling import comes_true, settled
from deskhand.engine.registry import action
from deskhand.spec.actions import Scroll, ScrollTo

_MEASURING_MS = 500
_WITNESSES = 24


@action
async def scroll(attempt: Attempt, args: Scroll) -> Verify | None:
    job, direction = attempt.job, args.direction
    vertical = direction in ("up", "down")
    notches = args.amount * (1 if direction in ("down", "right") else -1)
    bar = await job.backend.actor.scroller(attempt.element, job.deadline, vertical=vertical)
    if bar:
        return await _move_bar(attempt, bar, notches, vertical)
    return await _turn_wheel(attempt, notches, vertical)


@action
async def scroll_to(attempt: Attempt, args: ScrollTo) -> None:
    if await scroll_into_view(attempt):
        attempt.verified("element_state")
    else:
        attempt.skip(Operation.REVEAL)


async def _move_bar(attempt: Attempt, bar: Scroller, notches: int, vertical: bool) -> Verify | None:
    job = attempt.job
    wanted = min(max(bar.position + notches * bar.notch, bar.lowest), bar.highest)
    if wanted == bar.position:
        attempt.skip(Operation.SCROLL)
        attempt.details["at_end"] = True
        return None

    async def position() -> float | None:
        # The element itself may be a row that has just been scrolled out of existence.
        pane = attempt.element._replace(place=bar.pane)
        now = await job.backend.actor.scroller(pane, job.deadline, vertical=vertical)
        return now.position if now else None

    async def verify() -> None:
        reached = await settled(position, bar.position, SETTLE_MS)
        if reached is None or reached == bar.position:
            raise attempt.contradicted("The scroll bar did not move", "Try `mouse-wheel`.")
        if (reached > bar.position) != (wanted > bar.position):
            raise attempt.contradicted("The scroll bar moved the other way", "Try `mouse-wheel`.")
        attempt.verified("scroll_position")
        attempt.details["at_end"] = reached in (bar.lowest, bar.highest)

    await attempt.send(bar.move(wanted))
    return verify


async def _turn_wheel(attempt: Attempt, notches: int, vertical: bool) -> Verify:
    job = attempt.job
    leaves = [each for each in attempt.element.place.walk() if not each.node.children]
    witnesses = leaves[:: max(1, len(leaves) // _WITNESSES)]

    async def layout() -> dict[str, Rect]:
        return await job.backend.reader.bounds(attempt.element.window, witnesses, job.deadline)

    async def plan() -> Route:
        window = await bring_forward(attempt, attempt.element.window)
        # A browser may measure a page only once it has been asked to.
        await comes_true(layout, _MEASURING_MS)
        own, view = await bounds_and_view(
            job, attempt.element._replace(window=window), job.deadline
        )
        area = (own and view and own.overlap(view)) or view
        if area is None:
            raise covered(f"{attempt.subject} is not on the screen")
        await require_on_top(attempt, window, area.centre)
        before.update(await layout())
        return wheel_route(attempt, area.centre, notches, vertical)

    async def verify() -> None:
        if before and await settled(layout, before, SETTLE_MS) != before:
            attempt.verified("scroll_position")
        else:
            # It may be at its end, or have nothing to scroll.
            attempt.unverifiable("postcondition_mismatch")

    before: dict[str, Rect] = {}
    await attempt.deliver(physical=plan)
    return verify
