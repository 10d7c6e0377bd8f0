"""The course of every action on an element.

Resolve, wait until it is actionable, take the lease, check its identity again, send once,
read back, report.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable

from deskhand.backends.protocol import Element
from deskhand.core import actionability
from deskhand.core.context import Rule
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Json, Kind
from deskhand.core.windows import blocked
from deskhand.engine import overlay
from deskhand.engine.acting.attempt import Attempt
from deskhand.engine.job import Job, polling
from deskhand.engine.journaling import keeping
from deskhand.engine.seeing.resolution import Target, recheck
from deskhand.engine.seeing.snapshots import Pin

# A dialog that is closing lets go within this time. One that stays needs an answer.
_MODAL_GRACE_MS = 500
_WORK_WHILE_DISABLED = ("hover", "scroll", "scroll-to")


async def act(job: Job, perform: Callable[[Attempt], Awaitable[None]]) -> Json:
    target = Target(job, job.args["ref_id"], job.args.get("cell"))
    looks = 0
    async for _ in polling(job.deadline):
        looks += 1
        # The first look needs no lease, so an app that hangs holds up nobody else.
        seen = await _ready(job, target, target.for_acting(job.deadline))
        if isinstance(seen, DeskhandError):
            continue
        async with job.lease.held(job.deadline) as contention:
            holding = Deadline(0)
            seen = await _ready(job, target, confirm(job, seen[1]))
            if isinstance(seen, DeskhandError):
                continue
            attempt = Attempt(job, *seen)
            job.window = attempt.element.window
            async with keeping.element(attempt):
                await perform(attempt)
        if job.request.secret and "post_state" in attempt.more:
            attempt.more["post_state"].pop("value", None)
        await overlay.mark_element(job, attempt.element)
        attempt.details["auto_wait"] = {
            "lease_contention_count": contention,
            "lease_hold_ms": holding.elapsed_ms,
            "read_only_preflight_attempts": looks,
            "read_only_resolve_attempts": looks,
        }
        return attempt.to_json()
    assert isinstance(seen, DeskhandError)
    raise seen


async def _ready(
    job: Job, target: Target, look: Awaitable[tuple[Element, Pin]]
) -> tuple[Element, Pin] | DeskhandError:
    """The element if it can be acted on now, or else the reason to wait and look again."""
    try:
        seen = await look
    except DeskhandError as error:
        # A locator is a standing description. A ref that has lost its element stays lost.
        if target.is_ref or error.code not in (Code.ELEMENT_NOT_FOUND, Code.STALE_REF):
            raise
        return error
    obstacle = _obstacle(job, seen[0])
    job.note("actionability.check.error" if obstacle else "actionability.check.ok")
    return obstacle or seen


async def confirm(job: Job, pin: Pin) -> tuple[Element, Pin]:
    if any(clue.rule is not Rule.PAGE for clue in pin.evidence.clues):
        # Let the tree catch up with all that happened before this command had its turn.
        lag = (await job.backend.reader.quirks(pin.window, job.deadline)).lag_ms / 1000
        await asyncio.sleep(max(job.started, job.lease.last_released) + lag - time.monotonic())
    return await recheck(job, pin, job.deadline)


def _obstacle(job: Job, element: Element) -> DeskhandError | None:
    """Why to wait, if there is a reason. It is raised at once where waiting is pointless."""
    checks = actionability.obstacles(element.window, element.place)
    if job.request.command in _WORK_WHILE_DISABLED:
        checks["enabled"] = None
    reasons = " and ".join(filter(None, checks.values()))
    if not reasons:
        return None
    message = f"Cannot {job.request.command} {element.node.role} {element.node.name!r}: {reasons}"
    report = actionability.report(checks)
    if checks["unblocked"]:
        error = blocked(message, report)
        if job.deadline.elapsed_ms > _MODAL_GRACE_MS:
            raise error
        return error
    advice = "Do what makes it available first, or wait longer with --timeout-ms."
    if job.deadline.budget_ms == 0:
        return DeskhandError(Code.ACTION_FAILED, message, advice, last_report=report)
    return DeskhandError(
        Code.TIMEOUT, message, advice, kind=Kind.ACTIONABILITY_TIMEOUT, last_report=report
    )
