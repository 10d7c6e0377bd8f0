"""press, and keys that are held."""

from deskhand.backends.protocol import Hold
from deskhand.core.errors import Code, DeskhandError, Json, invalid
from deskhand.core.keys import Combo, parse_combo, refuse_session_keys
from deskhand.engine.acting.fronting import bring_forward, has_focus, not_active
from deskhand.engine.acting.outcome import Outcome, physical_route
from deskhand.engine.acting.policy import allows_real_input, input_label, require_real_input
from deskhand.engine.job import Handler, Job
from deskhand.engine.seeing.scope import window_in_scope

BUTTON_PREFIX = "button "


async def press(job: Job) -> Json:
    combo, outcome = await _checked(job), Outcome(job)
    scoped = job.args["app"] or job.args["window_id"]
    window = await window_in_scope(job, job.deadline) if scoped else None
    if not scoped and (job.args["wait_for"] or job.args["wait_for_gone"]):
        job.window = await window_in_scope(job, job.deadline)
    async with job.lease.held(job.deadline):
        if window and allows_real_input(job):
            await bring_forward(outcome, window)
        elif window and not await has_focus(job, window):
            raise not_active(window, "Add --headed to bring it forward first.")
        job.window = window or job.window
        keyboard = job.backend.input
        route = physical_route(
            input_label(job, "press_key"), lambda: keyboard.press(combo, job.deadline)
        )
        await outcome.send(route)
    return outcome.to_json()


async def key_down(job: Job) -> Json:
    combo = await _checked(job)
    await require_real_input(job)
    outcome = Outcome(job)
    async with job.lease.held(job.deadline):
        await start_hold(outcome, str(combo), combo, None, input_label(job, "key_down"))
    return outcome.to_json()


async def key_up(job: Job) -> Json:
    outcome, name = Outcome(job), str(parse_combo(job.args["combo"]))
    async with job.lease.held(job.deadline):
        await end_holds(outcome, await held_as(job, name), input_label(job, "key_up"))
    return outcome.to_json()


async def release_input(job: Job) -> Json:
    """It takes no lease: letting go must work while a command that holds one is stuck."""
    outcome = Outcome(job)
    holds = await job.backend.input.holds(job.deadline)
    own = [hold for hold in holds if hold.session == job.request.session]
    await end_holds(outcome, own, input_label(job, "release"))
    return outcome.to_json() | {"released": [hold.name for hold in own]}


async def start_hold(
    outcome: Outcome, name: str, combo: Combo, button: str | None, label: str
) -> None:
    job, limit = outcome.job, outcome.job.args["hold_ms"]
    if not job.backend.input.channel.can_hold:
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            "Here a hold ends with the engine, and an inline engine ends with this command",
            "Unset DESKHAND_ENGINE.",
        )
    if await held_as(job, name):
        raise invalid(f"{name} is already held", "Let it go first; `release-input` lets all go.")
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


async def _checked(job: Job) -> Combo:
    combo = parse_combo(job.args["combo"])
    if not job.args["force"]:
        refuse_session_keys(combo)
    await job.backend.input.check(combo, job.deadline)
    if not job.args["force"]:
        # Holding alt and then pressing f4 is alt+f4 all the same.
        names = [hold.name for hold in await job.backend.input.holds(job.deadline)]
        held = [parse_combo(name) for name in names if not name.startswith(BUTTON_PREFIX)]
        refuse_session_keys(combo, tuple(name for each in held for name in each.modifiers))
    return combo


HANDLERS: dict[str, Handler] = {
    "press": press,
    "key-down": key_down,
    "key-up": key_up,
    "release-input": release_input,
}
