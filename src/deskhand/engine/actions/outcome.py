"""An action's outcome: its steps, their routes, and how far delivery is verified."""

import contextlib
import time
from collections.abc import Awaitable, Callable, Iterator
from typing import Any

from deskhand.backends.protocol import Reply, Route
from deskhand.core.errors import Code, Delivery, DeskhandError, Kind, kind_of
from deskhand.engine.job import Job
from deskhand.spec.actions import ActionDetails, ActionReply, Mechanism, StepJson, StepOutcome

_FOUND_BEFORE_SENDING = (Kind.BUTTON_UNMAPPED, Kind.KEY_OUTSIDE_LAYOUT, Kind.NATIVE_WINDOW_UNPROVEN)
# In words, the reasons for "unverified" that the caller should act on.
_NOTES = {
    "century_unseen": "The field shows it, with only two digits of the year.",
    "changed_afterwards": "It showed and then changed, so it may not have lasted.",
    "edit_pending": "The cell is still being edited. `press return` makes it take this.",
    "only_drawn": "The cell looks different, but its text is not in the tree. Do not repeat it.",
    "other_rows_selected": "Other rows are still selected, and the app may act on them too.",
    "record_changed": "The text around it changed meanwhile, so it may be in another record.",
    "tick_unknown": "Its app does not report this tick, and any click on it reverses it. "
    "`screenshot` shows it, and `toggle` reverses it.",
    "reformatted": "The app shows it in another form. Check that, and do not repeat it.",
}

# Reads back what an action sent, and marks its outcome or raises.
Verify = Callable[[], Awaitable[None]]


def physical_route(label: str, send: Callable[[], Awaitable[None]]) -> Route:
    return plain_route(label, send)._replace(physical=True)


def plain_route(label: str, send: Callable[[], Awaitable[None]]) -> Route:
    """For what is never acknowledged or refused."""

    async def sent() -> Reply:
        await send()
        return Reply.ACCEPTED

    return Route(label, sent)


class Outcome:
    def __init__(self, job: Job, action: str | None = None) -> None:
        self.job = job
        self.action = action or job.spec.name
        self.steps: list[StepJson] = []
        self.details: ActionDetails = {}
        # Further keys of the reply.
        self.more: ActionReply = {}
        # Second looks at what was verified. They need no lease.
        self.watches: list[Verify] = []

    def continue_from(self, other: "Outcome") -> None:
        """Report into the other's reply."""
        self.steps, self.details, self.more = other.steps, other.details, other.more
        self.watches = other.watches

    async def send(self, route: Route) -> bool:
        """False if the app refused, in which case nothing happened."""
        before = self.job.delivery
        with self.sending():
            reply = await route.send()
        self.job.delivery = before if reply is Reply.REFUSED else Delivery.UNVERIFIED
        self.note_sent(route, reply)
        if reply is not Reply.REFUSED:
            self.job.note("action.dispatch.ok", route=route.label)
        if reply is Reply.SILENT:
            self.details["acknowledged"] = False
        return reply is not Reply.REFUSED

    @contextlib.contextmanager
    def sending(self) -> Iterator[None]:
        before, self.job.delivery = self.job.delivery, Delivery.UNCERTAIN
        self.job.at_rest.clear()
        try:
            yield
        except DeskhandError as error:
            if kind_of(error) in _FOUND_BEFORE_SENDING:
                self.job.delivery = before
            raise
        finally:
            self.job.at_rest.set()
            self.job.sent_at = time.monotonic()
        self.job.delivery = Delivery.UNVERIFIED

    def note_sent(self, route: Route, reply: Reply) -> None:
        accepted = reply is Reply.ACCEPTED
        self.step(route.label, "succeeded" if accepted else "attempted", physical=route.physical)

    def step(
        self, label: str, outcome: StepOutcome = "succeeded", *, physical: bool = False
    ) -> None:
        mechanism: Mechanism = "physical_synthetic" if physical else "semantic_api"
        self.steps.append({"label": label, "outcome": outcome, "mechanism": mechanism})

    def verified(self, scope: str) -> None:
        self.job.delivery = Delivery.VERIFIED
        self.steps[-1]["verified"] = True
        self.details["verification_scope"] = scope
        self.details.pop("verification_reason", None)
        self.details.pop("verification_note", None)

    def unverifiable(self, reason: str) -> None:
        self.job.delivery = Delivery.UNVERIFIED
        self.steps[-1].pop("verified", None)
        self.details |= {"verification_scope": "unavailable", "verification_reason": reason}
        self.details.pop("verification_note", None)
        if note := _NOTES.get(reason):
            self.details["verification_note"] = note

    def contradicted(self, message: str, suggestion: str, **seen: Any) -> DeskhandError:
        self.steps[-1]["verified"] = False
        return DeskhandError(
            Code.ACTION_FAILED,
            message,
            suggestion,
            delivery=self.job.delivery,
            kind=Kind.POST_ACTION_VERIFICATION,
            after_action=self.to_json(),
            **seen,
        )

    def to_json(self) -> ActionReply:
        reply: ActionReply = {"action": self.action, "disposition": self.job.delivery.to_json()}
        if self.steps:
            reply["steps"] = self.steps
        if self.details:
            reply["details"] = self.details
        return reply | self.more
