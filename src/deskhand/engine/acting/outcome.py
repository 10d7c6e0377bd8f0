"""What a command sent, by which route, and what it read back."""

import contextlib
from collections.abc import Awaitable, Callable, Iterator

from deskhand.backends.protocol import Reply, Route
from deskhand.core.errors import Code, Delivery, DeskhandError, Json, Kind, kind_of
from deskhand.engine.job import Job

_FOUND_BEFORE_SENDING = (Kind.KEY_OUTSIDE_LAYOUT, Kind.NATIVE_WINDOW_UNPROVEN)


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
        self.action = action or job.request.command
        self.steps: list[Json] = []
        self.details: Json = {}
        self.more: Json = {}

    async def send(self, route: Route) -> bool:
        """False if the app refused, in which case nothing happened."""
        before = self.job.delivery
        with self.sending():
            reply = await route.send()
        self.job.delivery = before if reply is Reply.REFUSED else Delivery.UNVERIFIED
        outcome = "succeeded" if reply is Reply.ACCEPTED else "attempted"
        self.step(route.label, outcome, physical=route.physical)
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
        self.job.delivery = Delivery.UNVERIFIED

    def step(self, label: str, outcome: str = "succeeded", *, physical: bool = False) -> None:
        mechanism = "physical_synthetic" if physical else "semantic_api"
        self.steps.append({"label": label, "outcome": outcome, "mechanism": mechanism})

    def verified(self, scope: str) -> None:
        self.job.delivery = Delivery.VERIFIED
        self.steps[-1]["verified"] = True
        self.details["verification_scope"] = scope

    def unverifiable(self, reason: str) -> None:
        self.job.delivery = Delivery.UNVERIFIED
        self.steps[-1].pop("verified", None)
        self.details |= {"verification_scope": "unavailable", "verification_reason": reason}

    def contradicted(self, message: str, suggestion: str, **seen: object) -> DeskhandError:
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

    def to_json(self) -> Json:
        fields = {
            "action": self.action,
            "disposition": self.job.delivery.to_json(),
            "steps": self.steps,
            "details": self.details,
        }
        return {key: value for key, value in fields.items() if value} | self.more
