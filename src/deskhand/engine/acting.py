"""The course of every action on an element.

Resolve, wait until it is actionable, take the lease, check its identity again, send once,
read back, report.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable

from deskhand.backends.protocol import Element, Route
from deskhand.core import actionability, identity
from deskhand.core.context import Rule
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Json
from deskhand.core.shapes import state_json
from deskhand.core.tree import Node
from deskhand.engine.job import Job, polling
from deskhand.engine.outcome import Outcome
from deskhand.engine.resolution import Target, recheck, reread
from deskhand.engine.snapshots import Pin

# Long enough for the slowest toolkit's delay on a busy machine.
READ_BACK_MS = 1500
# A dialog that is closing lets go within this time. One that stays needs an answer.
_MODAL_GRACE_MS = 500

Planner = Callable[[], Awaitable[Route | None]]


class Attempt(Outcome):
    """An action whose element has just been confirmed, with the lease held."""

    def __init__(self, job: Job, element: Element, pin: Pin) -> None:
        super().__init__(job)
        self.element = element
        self.pin = pin

    @property
    def node(self) -> Node:
        return self.element.node

    async def deliver(self, *planners: Planner) -> None:
        """Send by the first route that exists. The next is tried only if nothing was sent."""
        for plan in planners:
            if (route := await plan()) and await self.send(route):
                return
        if self.steps:
            raise DeskhandError(
                Code.ACTION_FAILED,
                f"{self.element.window.app} refused to {self.job.request.command} {self.subject}",
                "Take a snapshot to see its state.",
                steps=self.steps,
            )
        raise self.unsupported()

    def unsupported(self, reason: str | None = None) -> DeskhandError:
        offers = ", ".join(self.node.actions) or "nothing"
        return DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"Cannot {self.job.request.command} {self.subject}: {reason or f'it offers {offers}'}",
            "Choose an element whose available_actions allow it.",
            available_actions=list(self.node.actions),
        )

    def skip(self, label: str) -> None:
        """The state that was asked for already holds."""
        self.step(label, "skipped")
        self._show(self.node)

    async def read_back(self, holds: Callable[[Node], Awaitable[bool]], scope: str) -> None:
        deadline = Deadline(READ_BACK_MS)
        async for _ in polling(deadline):
            try:
                self.element = await reread(self.job, self.pin, deadline)
                done = "secure" not in self.node.states and await holds(self.node)
            except DeskhandError:
                return self.unverifiable("insufficient_evidence")
            self._show(self.node)
            if "secure" in self.node.states:
                return self.unverifiable("secure_field")
            if done:
                return self.verified(scope)
        raise self.contradicted(
            f"The {self.job.request.command} was sent, but {self.subject} reads back differently",
            "The app may have rejected, limited or reformatted it; see post_state.",
            post_state=self.more["post_state"],
        )

    @property
    def subject(self) -> str:
        return identity.describe(self.pin.evidence)

    def _show(self, node: Node) -> None:
        self.more["post_state"] = state_json(node)


async def act(job: Job, perform: Callable[[Attempt], Awaitable[None]]) -> Json:
    target = Target(job, job.args["ref_id"])
    looks = 0
    async for _ in polling(job.deadline):
        looks += 1
        # The first look needs no lease, so an app that hangs holds up nobody else.
        seen = await _ready(job, target, target.for_acting(job.deadline))
        if isinstance(seen, DeskhandError):
            continue
        async with job.lease.held(job.deadline) as contention:
            holding = Deadline(0)
            seen = await _ready(job, target, _confirm(job, seen[1]))
            if isinstance(seen, DeskhandError):
                continue
            attempt = Attempt(job, *seen)
            job.window = attempt.element.window
            await perform(attempt)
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


async def _confirm(job: Job, pin: Pin) -> tuple[Element, Pin]:
    if any(clue.rule is not Rule.PAGE for clue in pin.evidence.clues):
        # Let the tree catch up with all that happened before this command had its turn.
        lag = await job.backend.reader.lag_ms(pin.window, job.deadline) / 1000
        await asyncio.sleep(max(job.started, job.lease.last_released) + lag - time.monotonic())
    return await recheck(job, pin, job.deadline)


def _obstacle(job: Job, element: Element) -> DeskhandError | None:
    """Why to wait, if there is a reason. It is raised at once where waiting is pointless."""
    checks = actionability.obstacles(element.window, element.place)
    reasons = " and ".join(filter(None, checks.values()))
    if not reasons:
        return None
    message = f"Cannot {job.request.command} {element.node.role} {element.node.name!r}: {reasons}"
    report = actionability.report(checks)
    if checks["unblocked"]:
        error = DeskhandError(
            Code.ACTION_FAILED,
            message,
            "Answer the dialog first; `snapshot --app` shows it.",
            cause="blocked_by_modal_dialog",
            last_report=report,
        )
        if job.deadline.elapsed_ms > _MODAL_GRACE_MS:
            raise error
        return error
    advice = "Do what makes it available first, or wait longer with --timeout-ms."
    if job.deadline.budget_ms == 0:
        return DeskhandError(Code.ACTION_FAILED, message, advice, last_report=report)
    return DeskhandError(
        Code.TIMEOUT, message, advice, kind="actionability_timeout", last_report=report
    )
