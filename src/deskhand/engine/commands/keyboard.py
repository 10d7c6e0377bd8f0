"""press, key-down, key-up and release-input."""

import re

from deskhand.backends.protocol import Hold
from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.core.keys import Combo, parse_combo, parse_keys, refuse_session_keys
from deskhand.engine.actions.focus import (
    bring_forward,
    focused_sibling,
    has_focus,
    not_active,
    press_in,
)
from deskhand.engine.actions.outcome import Outcome, physical_route
from deskhand.engine.actions.pipeline import ActionResult, DesktopSubject, perform
from deskhand.engine.job import Job
from deskhand.engine.observe.scope import window_in_scope, window_with_keyboard
from deskhand.engine.policy.real_input import allows_real_input, input_label, require_real_input
from deskhand.engine.registry import handler
from deskhand.spec.input import KeyDown, KeyUp, Press, ReleaseInput

BUTTON_PREFIX = "button "
_DELETE_IS_BACKSPACE = "That was Backspace, as on a Mac. The Delete key is called forwarddelete."


@handler
async def press(job: Job, args: Press) -> ActionResult:
    combos = parse_keys(args.combo)
    for combo in dict.fromkeys(combos):
        await check_combo(job, combo, force=args.force)
    if args.scope.is_named or args.awaited:
        job.window = await window_in_scope(job, args.scope, job.deadline)
    window = job.window if args.scope.is_named else None
    # With --force the keys may be meant to leave the app.
    is_guarded = len(combos) > 1 and not args.force
    first = (window or await window_with_keyboard(job)) if is_guarded else None

    async def press_all() -> None:
        for sent, combo in enumerate(combos):
            if sent and first and not await focused_sibling(job, first):
                raise DeskhandError(
                    Code.ACTION_FAILED,
                    f"The focus left {first.app} after {sent} of {len(combos)} keys",
                    "The rest were not sent. `list-windows` shows what has the focus.",
                    cause="frame_not_active",
                )
            await press_in(job, (first and first.process) if sent else window, combo)

    async def send(outcome: Outcome) -> None:
        if window and allows_real_input(job):
            await bring_forward(outcome, window)
        elif window and not await has_focus(job, window):
            raise not_active(window, "Add --headed to bring it forward first.")
        await outcome.send(physical_route(input_label(job, "press_key"), press_all))
        if re.search(r"\bdelete\b", args.combo, re.IGNORECASE):
            outcome.details["caveat"] = _DELETE_IS_BACKSPACE

    return await perform(job, DesktopSubject(Outcome(job), job.window), send)


@handler
async def key_down(job: Job, args: KeyDown) -> ActionResult:
    combo = parse_combo(args.combo)
    await check_combo(job, combo, force=args.force)
    await require_real_input(job)

    async def send(outcome: Outcome) -> None:
        label = input_label(job, "key_down")
        await start_hold(outcome, str(combo), combo, None, label, args.hold_ms)

    return await perform(job, DesktopSubject(Outcome(job)), send)


@handler
async def key_up(job: Job, args: KeyUp) -> ActionResult:
    name = str(parse_combo(args.combo))

    async def send(outcome: Outcome) -> None:
        await end_holds(outcome, await held_as(job, name), input_label(job, "key_up"))

    return await perform(job, DesktopSubject(Outcome(job)), send)


@handler
async def release_input(job: Job, args: ReleaseInput) -> ActionResult:
    """It takes no lease: letting go must work while a command that holds one is stuck."""
    outcome = Outcome(job)
    holds = await job.backend.input.holds(job.deadline)
    own = [hold for hold in holds if hold.session == job.request.session]
    await end_holds(outcome, own, input_label(job, "release"))
    outcome.more["released"] = [hold.name for hold in own]
    return ActionResult(outcome)


async def start_hold(
    outcome: Outcome, name: str, combo: Combo, button: str | None, label: str, limit: int
) -> None:
    job = outcome.job
    if not job.backend.input.channel.can_hold:
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            "Here a hold ends with the engine, and an inline engine ends with this command",
            "Unset DESKHAND_ENGINE.",
        )
    if await held_as(job, name):
        raise invalid(f"{name} is already held", "Let it go first. `release-input` lets all go.")
    hold, device = Hold(name, job.request.session), job.backend.input
    await outcome.send(
        physical_route(label, lambda: device.hold(hold, combo, button, limit, job.deadline))
    )
    outcome.details["release_after_ms"] = limit


async def end_holds(outcome: Outcome, holds: list[Hold], label: str) -> None:
    job = outcome.job
    if holds:
        release = job.backend.input.release
        await outcome.send(physical_route(label, lambda: release(holds, job.deadline)))
    else:
        # The time limit may have let it go already.
        outcome.step(label, "skipped", physical=True)


async def held_as(job: Job, name: str) -> list[Hold]:
    return [hold for hold in await job.backend.input.holds(job.deadline) if hold.name == name]


async def check_combo(job: Job, combo: Combo, *, force: bool = False) -> None:
    if not force:
        refuse_session_keys(combo)
    await job.backend.input.check(combo, job.deadline)
    if not force:
        # Holding alt and then pressing f4 is alt+f4 all the same.
        names = [hold.name for hold in await job.backend.input.holds(job.deadline)]
        held = [parse_combo(name) for name in names if not name.startswith(BUTTON_PREFIX)]
        refuse_session_keys(combo, tuple(name for each in held for name in each.modifiers))
