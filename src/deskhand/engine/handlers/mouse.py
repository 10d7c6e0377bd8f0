"""The pointer commands."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable

from deskhand.backends.protocol import Hold
from deskhand.core.edits import parse_number
from deskhand.core.errors import Json, invalid
from deskhand.core.geometry import Point
from deskhand.core.keys import Combo, parse_modifiers
from deskhand.engine import overlay
from deskhand.engine.acting.attempt import Attempt
from deskhand.engine.acting.course import act, confirm
from deskhand.engine.acting.fronting import bring_forward, covered, require_on_top, require_placed
from deskhand.engine.acting.outcome import Outcome, physical_route
from deskhand.engine.acting.pointing import aim
from deskhand.engine.acting.policy import require_real_input
from deskhand.engine.handlers.keyboard import BUTTON_PREFIX, end_holds, held_as, start_hold
from deskhand.engine.job import Handler, Job
from deskhand.engine.seeing.resolution import Target
from deskhand.engine.seeing.scope import window_in_scope
from deskhand.engine.seeing.sight import visible_part

_FRAME_MS = 16
_DRAG_SLACK_MS = 10_000


async def hover(job: Job) -> Json:
    if job.args["xy"]:
        return await mouse_move(job)

    async def perform(attempt: Attempt) -> None:
        attempt.action = "mouse-move"
        await _move(attempt, await aim(attempt))

    await require_real_input(job)
    return await act(job, perform)


async def mouse_move(job: Job) -> Json:
    outcome = Outcome(job, "mouse-move")
    async with _at(outcome, _parse_point(job.args["xy"])) as point:
        await _move(outcome, point)
    return outcome.to_json()


async def mouse_click(job: Job) -> Json:
    outcome, device = Outcome(job), job.backend.input
    button, count = job.args["button"], job.args["count"]
    modifiers = parse_modifiers(job.args["modifiers"])
    async with _at(outcome, _parse_point(job.args["xy"])) as point:
        await device.pace(point)
        await _send(
            outcome,
            "pointer_click",
            1 + 2 * count,
            lambda: device.click(point, button, count, modifiers, job.deadline),
        )
    return outcome.to_json() | _where(point) | {"count": count}


async def mouse_wheel(job: Job) -> Json:
    outcome, device = Outcome(job), job.backend.input
    dx, dy = job.args["dx"], job.args["dy"]
    dx, dy = round(dx or 0), round((-3 if dx is None else 0) if dy is None else dy)
    if not dx and not dy:
        raise invalid("The wheel has nowhere to turn", "Give --dy or --dx a whole notch or more.")
    modifiers = parse_modifiers(job.args["modifiers"])
    async with _at(outcome, Point(round(job.args["x"]), round(job.args["y"]))) as point:
        await _send(
            outcome,
            "pointer_wheel",
            1 + 2 * (abs(dx) + abs(dy)),
            lambda: device.wheel(point, dx, dy, modifiers, job.deadline),
        )
    return outcome.to_json() | _where(point) | {"dx": float(dx), "dy": float(dy)}


async def mouse_down(job: Job) -> Json:
    outcome, button = Outcome(job), job.args["button"]
    combo = Combo(parse_modifiers(job.args["modifiers"]), None)
    async with _at(outcome, _parse_point(job.args["xy"])) as point:
        await job.backend.input.move(point, job.deadline)
        await start_hold(outcome, BUTTON_PREFIX + button, combo, button, "pointer_down")
    return outcome.to_json() | _where(point)


async def mouse_up(job: Job) -> Json:
    outcome = Outcome(job)
    async with _at(outcome, _parse_point(job.args["xy"])) as point:
        holds = await held_as(job, BUTTON_PREFIX + job.args["button"])
        if holds:
            await job.backend.input.move(point, job.deadline)
        await end_holds(outcome, holds, "pointer_up")
    return outcome.to_json() | _where(point)


async def drag(job: Job) -> Json:
    args, outcome = job.args, Outcome(job)
    ends = ("to", "from")
    points = {end: _parse_point(args[f"{end}_xy"]) for end in ends if not args[end]}
    targets = {end: Target(job, args[end]) for end in ends if args[end]}
    await require_real_input(job)
    pins = {end: (await target.for_acting(job.deadline))[1] for end, target in targets.items()}
    async with job.lease.held(job.deadline):
        points = {end: await _on_screen(outcome, point) for end, point in points.items()}
        attempts = {end: Attempt(job, *await confirm(job, pin)) for end, pin in pins.items()}
        for end, attempt in attempts.items():
            attempt.steps = outcome.steps
            points[end] = await aim(attempt)
        if landing := attempts.get("to"):
            # Bringing the source into view may have moved or covered the target.
            await landing.reconfirm()
            area = await visible_part(job, landing.element, job.deadline)
            if area is None or not area.contains(points["to"]):
                raise covered("The source and the target cannot be in view at once")
            await require_on_top(outcome, landing.element.window, points["to"])
        watched = attempts.get(args["wait_for_scope"])
        job.window = watched.element.window if watched else job.window
        steps = args["duration"] // _FRAME_MS
        start, goal = points["from"], points["to"]
        await _send(outcome, "pointer_drag", steps + 3, lambda: _drag(job, start, goal, steps))
    way = {"from": start.to_json(), "to": goal.to_json()}
    target = {"target": {"kind": "drag", **way}, "drop_delay_ms": args["drop_delay"]}
    return outcome.to_json() | way | target


async def _drag(job: Job, start: Point, end: Point, steps: int) -> None:
    device, hold = job.backend.input, Hold(f"{BUTTON_PREFIX}drag", job.request.session)
    limit = 2 * job.args["duration"] + job.args["drop_delay"] + _DRAG_SLACK_MS
    await device.move(start, job.deadline)
    await device.hold(hold, Combo((), None), "left", limit, job.deadline)
    try:
        for step in range(1, steps + 1):
            await asyncio.sleep(_FRAME_MS / 1000)
            x, y = (a + (b - a) * step // steps for a, b in zip(start, end, strict=True))
            await device.move(Point(x, y), job.deadline)
        await asyncio.sleep(job.args["drop_delay"] / 1000)
    finally:
        await device.release([hold], job.deadline)


@contextlib.asynccontextmanager
async def _at(outcome: Outcome, point: Point) -> AsyncIterator[Point]:
    job = outcome.job
    await require_real_input(job)
    async with job.lease.held(job.deadline):
        yield await _on_screen(outcome, point)


async def _on_screen(outcome: Outcome, point: Point) -> Point:
    """With a window named, a point counts from its corner, as in its screenshot."""
    job = outcome.job
    window = None
    if job.args["app"] or job.args["window_id"]:
        window = await window_in_scope(job, job.deadline)
        await require_placed(job, window)
        window = job.window = await bring_forward(outcome, window)
        if window.bounds:
            point = Point(window.bounds.x + point.x, window.bounds.y + point.y)
        if window.bounds is None or not window.bounds.contains(point):
            raise invalid(f"The point is outside the window {window.title!r}")
    displays = await job.backend.screen.displays(job.deadline)
    if not any(display.bounds.contains(point) for display in displays):
        raise invalid(
            f"{point.x},{point.y} is on no display", "`list-displays` gives their bounds."
        )
    if window:
        await require_on_top(outcome, window, point)
    await overlay.mark(job, point)
    return point


async def _move(outcome: Outcome, point: Point) -> None:
    job = outcome.job
    await _send(outcome, "pointer_move", 1, lambda: job.backend.input.move(point, job.deadline))
    outcome.more |= _where(point)


async def _send(
    outcome: Outcome, label: str, events: int, send: Callable[[], Awaitable[None]]
) -> None:
    await outcome.send(physical_route(label, send))
    outcome.details["delivered_events"] = events


def _where(point: Point) -> Json:
    return point.to_json() | {"target": {"kind": "pointer", "point": point.to_json()}}


def _parse_point(text: str) -> Point:
    numbers = [parse_number(part) for part in text.split(",")]
    if len(numbers) != 2 or numbers[0] is None or numbers[1] is None:
        raise invalid(f"Invalid point {text!r}", "Write it as X,Y, such as 120,40.")
    return Point(round(numbers[0]), round(numbers[1]))


HANDLERS: dict[str, Handler] = {
    "hover": hover,
    "mouse-move": mouse_move,
    "mouse-click": mouse_click,
    "mouse-wheel": mouse_wheel,
    "mouse-down": mouse_down,
    "mouse-up": mouse_up,
    "drag": drag,
}
