"""The engine's side of `undo`: putting back one change that the journal holds.

The reply's `verdict` is `restored`, `already` (it is as it was before), `changed` (by someone
else), `blocked` (hidden or disabled), `stale` or `lost` (there is no way back). It has a `reason`
whenever something remains. `control` names what it changes.
"""

import base64
from functools import partial

import msgspec
from msgspec.structs import replace

from deskhand.backends.services import Clip
from deskhand.core import actionability
from deskhand.core.errors import Code, DeskhandError, Json
from deskhand.core.geometry import Rect
from deskhand.core.windows import Window
from deskhand.engine.acting.attempt import Attempt
from deskhand.engine.acting.course import confirm
from deskhand.engine.acting.fronting import MANAGER_MS
from deskhand.engine.acting.outcome import Outcome, plain_route
from deskhand.engine.handlers import choosing, editing, pressing
from deskhand.engine.job import Handler, Job, Reversal
from deskhand.engine.journaling import keeping
from deskhand.engine.journaling.aspects import NAMED_BY_VALUE, Change, readable, state_or_reason
from deskhand.engine.seeing.resolution import reread
from deskhand.engine.seeing.snapshots import Pin
from deskhand.engine.waiting import comes_true

_STEP_MS = 10_000
_STALE = {"verdict": "stale", "reason": "it is no longer the same control"}
_GONE: dict[Code, Json] = {
    Code.WINDOW_NOT_FOUND: {"verdict": "lost", "reason": "its window has gone"},
    Code.STALE_REF: _STALE,
    Code.AMBIGUOUS_TARGET: _STALE,
}


async def undo(job: Job) -> Json:
    reversal = Reversal(job.args["key"], job.args["force"], job.args["dry"])
    held = await job.diary.held(reversal.key)
    if held is None:
        return {"verdict": "lost", "reason": "what it was before is no longer kept"}
    change = msgspec.convert(held, Change)
    job.deadline = job.deadline.at_most(_STEP_MS)
    try:
        async with job.lease.held(job.deadline):
            found = await _judge(job, change, reversal)
    except DeskhandError as error:
        if error.code not in _GONE:
            raise
        found = _GONE[error.code]
    return found | {"control": keeping.control_of(job, change)}


async def _judge(job: Job, change: Change, reversal: Reversal) -> Json:
    # A row that now stands for another record must not pass for one that is as it was.
    attempt = await _attempt(job, change.pin) if change.pin else None
    if attempt and change.rival:
        pin, attempt = attempt.pin, await _attempt(job, change.rival)
        change = replace(change, pin=pin, rival=attempt.pin)
    elif attempt:
        change = replace(change, pin=attempt.pin)
    now = await state_or_reason(job, change)
    if now == change.before:
        return {"verdict": "already"}
    is_ours = change.after is None or now == change.after
    if not is_ours and not reversal.force:
        return {"verdict": "changed", "reason": "it has been changed since"}
    if attempt:
        obstacles = actionability.obstacles(attempt.element.window, attempt.element.place)
        if reason := " and ".join(filter(None, obstacles.values())):
            return {"verdict": "blocked", "reason": reason}
    if not reversal.dry:
        await (_restore(attempt, change) if attempt else _arrange(job, change))

        async def is_back() -> bool:
            return bool(await state_or_reason(job, change) == change.before)

        if not await comes_true(is_back, MANAGER_MS):
            raise DeskhandError(Code.ACTION_FAILED, "It reads back differently")
    if is_ours:
        return {"verdict": "restored"}
    shown = None if await keeping.is_secret(job, change, now) else readable(change, now)
    return {"verdict": "restored", "reason": "a later change was replaced", "replaced": shown}


async def _attempt(job: Job, pin: Pin) -> Attempt:
    if pin.evidence.role in NAMED_BY_VALUE:
        now = await reread(job, pin, job.deadline)
        if now.node.role == "cell":
            # Its value is part of its row's text too.
            return Attempt(job, now)
        pin = replace(pin, evidence=replace(pin.evidence, name=now.node.name))
    return Attempt(job, *await confirm(job, pin))


async def _restore(attempt: Attempt, change: Change) -> None:
    attempt.job.args |= {"value": change.before, "row": None}
    if change.aspect == "value":
        await editing.set_value(attempt)
    elif change.aspect == "choice":
        await choosing.select(attempt)
    elif change.aspect == "expanded":
        await pressing.set_expanded(attempt, change.before)
    else:
        await pressing.set_checked(attempt, change.rival is not None or change.before)


async def _arrange(job: Job, change: Change) -> None:
    if change.window:
        await _reshape(
            job, change, await job.backend.directory.refresh(change.window, job.deadline)
        )
        return
    clipboard = job.backend.services.clipboard
    if change.before:
        clip = Clip(change.before[0], base64.b64decode(change.before[1]))
        await Outcome(job).send(await clipboard.write(clip, job.deadline))
    else:
        await Outcome(job).send(await clipboard.clear(job.deadline))


async def _reshape(job: Job, change: Change, window: Window) -> None:
    screen, outcome = job.backend.screen, Outcome(job)
    if change.aspect != "arrangement":
        wanted = dict(zip(Rect._fields, change.before, strict=False))
        bounds = (window.bounds or Rect(0, 0, 0, 0))._replace(**wanted)
        await outcome.send(
            plain_route("window", partial(screen.place, window, bounds, job.deadline))
        )
        return
    minimized, maximized = change.before

    async def ask(how: str, wanted: tuple[bool, bool]) -> None:
        nonlocal window
        await outcome.send(plain_route(how, partial(screen.arrange, window, how, job.deadline)))

        async def arrived() -> bool:
            nonlocal window
            window = await job.backend.directory.refresh(window, job.deadline)
            return (window.minimized, window.maximized) == wanted

        await comes_true(arrived, MANAGER_MS)

    if window.minimized and not (minimized and window.maximized == maximized):
        await ask("restore", (False, window.maximized))
    if window.maximized != maximized:
        await ask("maximize" if maximized else "restore", (False, maximized))
    if minimized and not window.minimized:
        await ask("minimize", (True, maximized))


HANDLERS: dict[str, Handler] = {"revert": undo}
