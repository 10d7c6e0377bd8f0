"""scroll and scroll-to."""

from functools import partial

from deskhand.backends.protocol import Operation, Route, Scroller
from deskhand.core.geometry import Rect
from deskhand.engine.acting.attempt import Attempt
from deskhand.engine.acting.course import act
from deskhand.engine.acting.fronting import bring_forward, covered, require_on_top
from deskhand.engine.acting.scrolling import SETTLE_MS, scroll_into_view, wheel_route
from deskhand.engine.job import Handler
from deskhand.engine.seeing.sight import bounds_and_view
from deskhand.engine.waiting import settled

_WITNESSES = 24


async def scroll(attempt: Attempt) -> None:
    job, direction = attempt.job, attempt.job.args["direction"]
    vertical = direction in ("up", "down")
    notches = job.args["amount"] * (1 if direction in ("down", "right") else -1)
    bar = await job.backend.actor.scroller(attempt.element, job.deadline, vertical=vertical)
    if bar:
        await _move_bar(attempt, bar, notches, vertical)
    else:
        await _turn_wheel(attempt, notches, vertical)


async def scroll_to(attempt: Attempt) -> None:
    if await scroll_into_view(attempt):
        attempt.verified("element_state")
    else:
        attempt.skip(Operation.REVEAL)


async def _move_bar(attempt: Attempt, bar: Scroller, notches: int, vertical: bool) -> None:
    job = attempt.job
    wanted = min(max(bar.position + notches * bar.notch, bar.lowest), bar.highest)
    if wanted == bar.position:
        attempt.skip(Operation.SCROLL)
        attempt.details["at_end"] = True
        return

    async def position() -> float | None:
        # The element itself may be a row that has just been scrolled out of existence.
        pane = attempt.element._replace(place=bar.pane)
        now = await job.backend.actor.scroller(pane, job.deadline, vertical=vertical)
        return now.position if now else None

    await attempt.send(bar.move(wanted))
    reached = await settled(position, bar.position, SETTLE_MS)
    if reached in (None, bar.position):
        raise attempt.contradicted("The scroll bar did not move", "Try `mouse-wheel`.")
    attempt.verified("scroll_position")
    attempt.details["at_end"] = reached in (bar.lowest, bar.highest)


async def _turn_wheel(attempt: Attempt, notches: int, vertical: bool) -> None:
    job = attempt.job
    leaves = [each for each in attempt.element.place.walk() if not each.node.children]
    witnesses = leaves[:: max(1, len(leaves) // _WITNESSES)]

    async def layout() -> dict[str, Rect]:
        return await job.backend.reader.bounds(attempt.element.window, witnesses, job.deadline)

    async def plan() -> Route:
        window = await bring_forward(attempt, attempt.element.window)
        own, view = await bounds_and_view(
            job, attempt.element._replace(window=window), job.deadline
        )
        area = (own and view and own.overlap(view)) or view
        if area is None:
            raise covered(f"{attempt.subject} is not on the screen")
        await require_on_top(attempt, window, area.centre)
        before.update(await layout())
        return wheel_route(attempt, area.centre, notches, vertical)

    before: dict[str, Rect] = {}
    await attempt.deliver(physical=plan)
    if await settled(layout, before, SETTLE_MS) != before:
        attempt.verified("scroll_position")
    else:
        # It may be at its end, or have nothing to scroll.
        attempt.unverifiable("postcondition_mismatch")


HANDLERS: dict[str, Handler] = {
    "scroll": partial(act, perform=scroll),
    "scroll-to": partial(act, perform=scroll_to),
}
