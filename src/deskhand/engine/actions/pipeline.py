"""The action pipeline, which every command that changes the desktop goes through."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager
from typing import NamedTuple, Protocol, TypeVar

from deskhand.backends.protocol import Element
from deskhand.core import actionability
from deskhand.core.anchors import Rule
from deskhand.core.context_text import digest
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind, kind_of
from deskhand.core.parts import entry_of
from deskhand.core.policy import not_secure
from deskhand.core.popups import is_in_closed_menu
from deskhand.core.replies import ActionabilityJson
from deskhand.core.windows import Window, blocked, require_unblocked
from deskhand.engine import overlay
from deskhand.engine.actions import attribution
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.commit import commit_before
from deskhand.engine.actions.outcome import Outcome, Verify
from deskhand.engine.job import Job
from deskhand.engine.lease import LeaseHold
from deskhand.engine.observe.diff import Diff
from deskhand.engine.observe.records import BranchReader, catch_up, confirm_records
from deskhand.engine.observe.refmaps import SavedRef
from deskhand.engine.observe.resolve import Target, element_json, may_yet_match, recheck
from deskhand.engine.observe.series import baseline_for
from deskhand.engine.observe.wait_for import Awaited, Waited
from deskhand.engine.polling import polling
from deskhand.engine.step_recorder import StepRecorder
from deskhand.engine.undo import capture

T = TypeVar("T", bound=Outcome)

# An element's identity is taken to hold for this long after it was checked.
_FRESH_MS = 10
# A dialog that is closing lets go within this time. One that stays needs an answer.
_MODAL_GRACE_MS = 500


class ActionResult(NamedTuple):
    outcome: Outcome
    waited: Waited | None = None
    diff: Diff | None = None


class Subject(Protocol[T]):
    """What an action is aimed at. `wait` and `recheck` raise NotReady to be asked again."""

    @property
    def window(self) -> Window | None: ...

    async def wait(self) -> None: ...

    def watching(self) -> AbstractAsyncContextManager[object]:
        """Notes what the action does to the context of the caller's refs."""

    async def recheck(self) -> T: ...

    def capture(self, outcome: T) -> AbstractAsyncContextManager[None]: ...

    async def confirm(self, outcome: T) -> None:
        """Its identity again, where the baseline or the capture took a while."""

    async def report(self, outcome: T, hold: LeaseHold) -> None:
        """After the lease is released."""


class NotReady(Exception):
    def __init__(self, reason: DeskhandError) -> None:
        super().__init__()
        self.reason = reason


async def perform(
    job: Job, subject: Subject[T], send: Callable[[T], Awaitable[Verify | None]]
) -> ActionResult:
    """`send` is called once, and returns how to verify what it sent, if that can be done."""
    awaited = Awaited.of(job)
    reason: DeskhandError | None = None
    async for _ in polling(job.deadline):
        try:
            # 1. Wait. This holds no lock, so an app that hangs holds up nobody else.
            await subject.wait()
            # 2. Lease. From here on no other command changes this desktop.
            async with (
                contextlib.AsyncExitStack() as meanwhile,
                job.lease.held(job.deadline) as hold,
                subject.watching(),
            ):
                # 3. Re-check, since the command before this one may have changed anything.
                outcome = await subject.recheck()
                fresh = Deadline(_FRESH_MS)
                # 4. Baseline, so that a diff has nothing that happened during the wait.
                element = outcome.element if isinstance(outcome, Attempt) else None
                baseline = await baseline_for(job, subject.window, element)
                if job.request.record:
                    await StepRecorder(job, outcome).before(subject.window)
                # A person's gesture would have left the field that was being edited.
                if await commit_before(outcome, subject.window):
                    outcome = await subject.recheck()
                    outcome.step("leave_field")
                # 5. Capture what would undo it, and afterwards what it came to.
                async with subject.capture(outcome):
                    if fresh.expired:
                        await subject.confirm(outcome)
                    # 6. Send.
                    verify = await send(outcome)
                    if baseline:
                        meanwhile.enter_context(baseline.watching())
                    # 7. Verify.
                    if verify:
                        await verify()
            break
        except NotReady as pending:
            reason = pending.reason
        except DeskhandError as error:
            # In a slow window the deadline cuts the last look short. The one before saw why.
            if reason and kind_of(error) is Kind.LOCATOR_INCOMPLETE and job.deadline.expired:
                raise reason from None
            raise
    else:
        assert reason
        raise reason
    await subject.report(outcome, hold)
    # The app may yet take it back. Other commands need not wait for that.
    for watch in outcome.watches:
        await watch()
    # 8. Diff, once what was awaited has come and the app has settled.
    waited = await awaited.until_seen(outcome.to_json()) if awaited else None
    diff = await baseline.diff(waited=waited is not None) if baseline else None
    return ActionResult(outcome, waited, diff)


class DesktopSubject:
    """The keyboard, the pointer, a window or a service: nothing that must be waited for."""

    def __init__(
        self,
        outcome: Outcome,
        window: Window | None = None,
        capture: AbstractAsyncContextManager[None] | None = None,
    ) -> None:
        self.window = window
        self._outcome = outcome
        self._capture = capture or contextlib.nullcontext()

    async def wait(self) -> None:
        pass

    def watching(self) -> AbstractAsyncContextManager[object]:
        return attribution.watching(self._outcome.job, self.window, None, None)

    async def recheck(self) -> Outcome:
        return self._outcome

    def capture(self, outcome: Outcome) -> AbstractAsyncContextManager[None]:
        return self._capture

    async def confirm(self, outcome: Outcome) -> None:
        pass

    async def report(self, outcome: Outcome, hold: LeaseHold) -> None:
        pass


class ElementSubject:
    """The element that a ref or a locator means, once it is actionable."""

    def __init__(self, job: Job, target: Target) -> None:
        self.window: Window | None = None
        self._job = job
        self._target = target
        self._looks = 0
        self._just_read: BranchReader | None = None
        # Runs from when a modal dialog was first seen, for as long as one is.
        self._grace: Deadline | None = None

    async def wait(self) -> None:
        self._looks += 1
        found, self._saved = await self._actionable(self._target.for_acting(self._job.deadline))
        seen = self._target.seen
        self._label = found.node.label or (seen.label if seen else "")

    @contextlib.asynccontextmanager
    async def watching(self) -> AsyncIterator[None]:
        job, saved = self._job, self._saved
        async with attribution.watching(job, saved.window, saved, job.spec.undo) as self._just_read:
            yield

    async def recheck(self) -> Attempt:
        reader, self._just_read = self._just_read, None
        look = confirm(self._job, self._saved, reader)
        attempt = Attempt(self._job, *await self._actionable(look))
        if self._job.request.named and "secure" not in attempt.node.states:
            raise not_secure(attempt.subject)
        attempt.more["element"] = self._target.describe(attempt.element)
        if self._label and not self._job.journal.secrets.occur_in(self._label):
            # The re-check reads too little to find the label that it was known by.
            attempt.more["element"]["name"] = self._label
        seen = self._target.seen
        context = seen and attempt.saved.record_unlike(seen, self._job.caches.entered)
        if context and not self._job.journal.secrets.occur_in(context):
            attempt.more["element"]["context"] = context
        self.window = self._job.window = attempt.element.window
        return attempt

    def capture(self, outcome: Attempt) -> AbstractAsyncContextManager[None]:
        return capture.element(outcome)

    async def confirm(self, outcome: Attempt) -> None:
        await outcome.reconfirm()
        require_unblocked(outcome.element.window)

    async def report(self, outcome: Attempt, hold: LeaseHold) -> None:
        outcome.details["auto_wait"] = {
            "lease_contention_count": hold.contention,
            "lease_hold_ms": hold.clock.elapsed_ms,
            "read_only_preflight_attempts": self._looks,
            "read_only_resolve_attempts": self._looks,
        }
        node = outcome.node
        if self._job.spec.undo in ("value", "choice") and node.value:
            # A combo box shows what its entry holds.
            boxes = (e.node for e in outcome.element.place.ancestors() if e.node.role == "combobox")
            same = (node, entry_of(outcome.element.place).node, *boxes)
            self._job.caches.entered += {(each.address, digest(node.value)) for each in same}
        if self._job.request.secret and "post_state" in outcome.more:
            outcome.more["post_state"].pop("value", None)
        await overlay.mark_element(self._job, outcome.element)

    async def _actionable(
        self, look: Awaitable[tuple[Element, SavedRef]]
    ) -> tuple[Element, SavedRef]:
        try:
            element, saved = await look
        except DeskhandError as error:
            # A locator is a standing description. A ref that has lost its element stays lost.
            if self._target.is_ref or not (may_yet_match(error) or error.code is Code.STALE_REF):
                raise
            self._grace = None
            raise NotReady(error) from None
        is_blocked = element.window.blocked_by is not None
        self._grace = (self._grace or Deadline(_MODAL_GRACE_MS)) if is_blocked else None
        obstacle = _obstacle(self._job, element)
        self._job.note("actionability.check.error" if obstacle else "actionability.check.ok")
        if obstacle:
            raise obstacle if self._grace and self._grace.expired else NotReady(obstacle)
        return element, saved


async def confirm(
    job: Job, saved: SavedRef, reader: BranchReader | None = None
) -> tuple[Element, SavedRef]:
    if saved.records or any(anchor.rule is not Rule.PAGE for anchor in saved.fingerprint.anchors):
        await catch_up(job, saved.window, max(job.started, job.lease.last_released))
    element, saved = await recheck(job, saved, job.deadline, reader)
    return element, await confirm_records(job, element, saved, reader)


def _obstacle(job: Job, element: Element) -> DeskhandError | None:
    """Why to wait, if there is a reason."""
    checks = actionability.obstacles(element.window, element.place)
    if not job.spec.needs_enabled or is_in_closed_menu(element.place):
        checks["enabled"] = None
    reasons = " and ".join(filter(None, checks.values()))
    if not reasons:
        return None
    name = element.node.name or element_json(job, element.node).get("name", "")
    message = f"Cannot {job.spec.name} {element.node.role} {name!r}: {reasons}"
    report = actionability.report(checks)
    if checks["unblocked"]:
        return blocked(message, report)
    around = element.place.parent and element.place.parent.node
    if checks["visible"] and around and around.role == "toolbar" and "hidden" not in around.states:
        return unavailable(job, message, report, "Its toolbar may lack room: `maximize` the window")
    if checks["visible"]:
        return unavailable(job, message, report, "Open the page or panel that it is on")
    return unavailable(job, message, report)


def unavailable(
    job: Job, message: str, report: ActionabilityJson, step: str = "Do what makes it available"
) -> DeskhandError:
    """How an action ends whose element did not become actionable in time."""
    advice = f"{step} first, or wait longer with --timeout-ms."
    if job.deadline.budget_ms == 0:
        return DeskhandError(Code.ACTION_FAILED, message, advice, last_report=report)
    return DeskhandError(
        Code.TIMEOUT, message, advice, kind=Kind.ACTIONABILITY_TIMEOUT, last_report=report
    )
