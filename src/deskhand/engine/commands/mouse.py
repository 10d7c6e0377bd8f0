"""hover, drag and the mouse commands."""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from deskhand.backends.protocol import Hold
from deskhand.core.edits import parse_number
from deskhand.core.errors import invalid
from deskhand.core.geometry import Point, along
from deskhand.core.keys import Combo, parse_modifiers
from deskhand.core.windows import Window
from deskhand.engine import overlay
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.focus import bring_forward, covered, require_on_top, require_placed
from deskhand.engine.actions.outcome import Outcome, physical_route
from deskhand.engine.actions.pipeline import (
    ActionResult,
    DesktopSubject,
    ElementSubject,
    confirm,
    perform,
)
from deskhand.engine.actions.pointer import aim
from deskhand.engine.commands.keyboard import BUTTON_PREFIX, end_holds, held_as, start_hold
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import Target
from deskhand.engine.observe.scope import window_in_scope
from deskhand.engine.observe.visibility import visible_part
from deskhand.engine.policy.real_input import require_real_input
from deskhand.engine.registry import handler
from deskhand.spec.actions import ActionReply
from deskhand.spec.input import Drag, Hover, MouseClick, MouseDown, MouseMove, MouseUp, MouseWheel
from deskhand.spec.shared import Diffing, Scope

_FRAME_MS = 16
_DRAG_SLACK_MS = 10_000
_MAX_WAYPOINTS = 500


@handler
async def hover(job: Job, args: Hover) -> ActionResult:
    if args.ref_id is None:
        return await _at(job, args.scope, _parse_point(args.xy or ""), _move)

    async def send(attempt: Attempt) -> None:
        await _move(attempt, await aim(attempt))

    await require_real_input(job)
    target = Target(job, args.ref_id, args.scope, args.within)
    return await perform(job, ElementSubject(job, target), send)


@handler
async def mouse_move(job: Job, args: MouseMove) -> ActionResult:
    return await _at(job, args.scope, _parse_point(args.xy), _move)


@handler
async def mouse_click(job: Job, args: MouseClick) -> ActionResult:
    device, modifiers = job.backend.input, parse_modifiers(args.modifiers)

    async def send(outcome: Outcome, point: Point) -> None:
        await device.pace(point)
        click = partial(device.click, point, args.button, args.count, modifiers, job.deadline)
        await _send(outcome, "pointer_click", 1 + 2 * args.count, click)
        outcome.more |= _where(point) | {"count": args.count}

    return await _at(job, args.scope, _parse_point(args.xy), send)


@handler
async def mouse_wheel(job: Job, args: MouseWheel) -> ActionResult:
    dx = round(args.dx or 0)
    dy = round((-3 if args.dx is None else 0) if args.dy is None else args.dy)
    if not dx and not dy:
        raise invalid("The wheel has nowhere to turn", "Give --dy or --dx a whole notch or more.")
    modifiers = parse_modifiers(args.modifiers)

    async def send(outcome: Outcome, point: Point) -> None:
        turn = partial(job.backend.input.wheel, point, dx, dy, modifiers, job.deadline)
        await _send(outcome, "pointer_wheel", 1 + 2 * (abs(dx) + abs(dy)), turn)
        outcome.more |= _where(point) | {"dx": float(dx), "dy": float(dy)}

    return await _at(job, args.scope, Point(round(args.x), round(args.y)), send)


@handler
async def mouse_down(job: Job, args: MouseDown) -> ActionResult:
    name, combo = BUTTON_PREFIX + args.button, Combo(parse_modifiers(args.modifiers), None)

    async def send(outcome: Outcome, point: Point) -> None:
        await job.backend.input.move(point, job.deadline)
        await start_hold(outcome, name, combo, args.button, "pointer_down", args.hold_ms)
        outcome.more |= _where(point)

    return await _at(job, args.scope, _parse_point(args.xy), send)


@handler
async def mouse_up(job: Job, args: MouseUp) -> ActionResult:
    async def send(outcome: Outcome, point: Point) -> None:
        holds = await held_as(job, BUTTON_PREFIX + args.button)
        if holds:
            await job.backend.input.move(point, job.deadline)
        await end_holds(outcome, holds, "pointer_up")
        outcome.more |= _where(point)

    return await _at(job, args.scope, _parse_point(args.xy), send)


@handler
async def drag(job: Job, args: Drag) -> ActionResult:
    ends = {"to": (args.to, args.to_xy), "from": (args.from_, args.from_xy)}
    given = {end: _parse_point(xy) for end, (_, xy) in ends.items() if xy}
    targets = {end: Target(job, name, args.scope) for end, (name, _) in ends.items() if name}
    if len(args.via) > _MAX_WAYPOINTS:
        raise invalid(f"A drag passes at most {_MAX_WAYPOINTS} points", "Draw it in parts.")
    via, keys = list(map(_parse_point, args.via)), Combo(parse_modifiers(args.modifiers), None)
    await require_real_input(job)
    saved_refs = {
        end: (await target.for_acting(job.deadline))[1] for end, target in targets.items()
    }

    async def send(outcome: Outcome) -> None:
        points = {end: await _on_screen(outcome, args.scope, at) for end, at in given.items()}
        passed = [await _on_screen(outcome, args.scope, at) for at in via]
        attempts = {
            end: Attempt(job, *await confirm(job, saved)) for end, saved in saved_refs.items()
        }
        for end, attempt in attempts.items():
            attempt.continue_from(outcome)
            named = targets[end].describe(attempt.element)
            outcome.more |= {"element": named} if end == "from" else {"to_element": named}
            points[end] = await aim(attempt)
        start, goal = points["from"], points["to"]
        if landing := attempts.get("to"):
            # Bringing the source into view may have moved or covered the target.
            await landing.reconfirm()
            area = await visible_part(job, landing.element, job.deadline)
            if area is None or not area.contains(goal):
                raise covered("The source and the target cannot be in view at once")
            await require_on_top(outcome, landing.element.window, goal)
        if watched := attempts.get(args.wait_for_scope):
            job.window = watched.element.window
        moves = along([start, *passed, goal], args.duration // _FRAME_MS)
        pull = partial(_drag, job, args, keys, start, moves)
        await _send(outcome, "pointer_drag", len(moves) + 3, pull)
        outcome.more |= {
            "from": start.to_json(),
            "to": goal.to_json(),
            "target": {"kind": "drag", "from": start.to_json(), "to": goal.to_json()},
            "drop_delay_ms": args.drop_delay,
        }

    window = next((saved.window for saved in saved_refs.values()), None)
    return await perform(job, DesktopSubject(Outcome(job), window), send)


async def _drag(job: Job, args: Drag, keys: Combo, start: Point, moves: list[Point]) -> None:
    device, hold = job.backend.input, Hold(f"{BUTTON_PREFIX}drag", job.request.session)
    limit = 2 * _FRAME_MS * len(moves) + args.drop_delay + _DRAG_SLACK_MS
    await device.move(start, job.deadline)
    await device.hold(hold, keys, args.button, limit, job.deadline)
    try:
        for point in moves:
            await asyncio.sleep(_FRAME_MS / 1000)
            await device.move(point, job.deadline)
        await asyncio.sleep(args.drop_delay / 1000)
    finally:
        await device.release([hold], job.deadline)


async def _at(
    job: Job, scope: Scope, point: Point, send: Callable[[Outcome, Point], Awaitable[None]]
) -> ActionResult:
    async def send_there(outcome: Outcome) -> None:
        await send(outcome, await _on_screen(outcome, scope, point))

    await require_real_input(job)
    window = None if scope.is_named else await _compared_at(job, point)
    return await perform(job, DesktopSubject(Outcome(job), window), send_there)


async def _compared_at(job: Job, point: Point) -> Window | None:
    """A diff is of the app under the pointer, which need not be the one with the focus."""
    if not (job.request.series or (isinstance(job.command, Diffing) and job.command.diff)):
        return None
    directory, deadline = job.backend.directory, job.deadline
    for window in await directory.windows(await directory.apps(deadline), deadline):
        is_there = window.bounds and window.bounds.contains(point)
        if is_there and await job.backend.input.reaches(window, point, deadline):
            return window
    return None


async def _on_screen(outcome: Outcome, scope: Scope, point: Point) -> Point:
    """With a window named, a point counts from its corner, as in its screenshot."""
    job = outcome.job
    window = None
    if scope.is_named:
        window = await window_in_scope(job, scope, job.deadline)
        await require_placed(job, window)
        window = job.window = await bring_forward(outcome, window)
        if window.bounds:
            point = Point(window.bounds.x + point.x, window.bounds.y + point.y)
        if window.bounds is None or not window.bounds.contains(point):
            raise invalid(
                f"The point is outside the window {window.title!r}",
                "With a window named, a point counts from its corner. Name none for the screen's.",
            )
    displays = await job.backend.screen.displays(job.deadline)
    if not any(display.bounds.contains(point) for display in displays):
        raise invalid(
            f"{point.x},{point.y} is on no display",
            "`list-displays` gives their bounds. With --app a point counts from its corner.",
        )
    if window:
        await require_on_top(outcome, window, point)
    await overlay.mark(job, point)
    return point


async def _move(outcome: Outcome, point: Point) -> None:
    job = outcome.job
    outcome.action = "mouse-move"
    await _send(outcome, "pointer_move", 1, lambda: job.backend.input.move(point, job.deadline))
    outcome.more |= _where(point)


async def _send(
    outcome: Outcome, label: str, events: int, send: Callable[[], Awaitable[None]]
) -> None:
    await outcome.send(physical_route(label, send))
    outcome.details["delivered_events"] = events


def _where(point: Point) -> ActionReply:
    at = point.to_json()
    return {"x": at["x"], "y": at["y"], "target": {"kind": "pointer", "point": at}}


def _parse_point(text: str) -> Point:
    numbers = [parse_number(part) for part in text.split(",")]
    if len(numbers) != 2 or numbers[0] is None or numbers[1] is None:
        raise invalid(f"Invalid point {text!r}", "Write it as X,Y, such as 120,40.")
    return Point(round(numbers[0]), round(numbers[1]))
