"""The registry of engine handlers, and the decorators that add to it."""

from collections.abc import Awaitable, Callable
from typing import Any, TypeVar

from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.outcome import Verify
from deskhand.engine.actions.pipeline import ActionResult, ElementSubject, perform
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import Target
from deskhand.spec.actions import ElementAction
from deskhand.spec.model import Command, commands_taken_by

Handler = Callable[[Job, Any], Awaitable[object]]
H = TypeVar("H", bound=Handler)
S = TypeVar("S", bound=Callable[[Attempt, Any], Awaitable[Verify | None]])

HANDLERS: dict[type[Command[object]], Handler] = {}


def handler(function: H) -> H:
    """Register it for the commands that its second parameter is annotated with."""
    HANDLERS.update(dict.fromkeys(commands_taken_by(function), function))
    return function


def action(send: S) -> S:
    """As `handler`, for the pipeline's step that sends an action to an element."""

    async def through_pipeline(job: Job, args: ElementAction) -> ActionResult:
        subject = ElementSubject(job, Target.of(job, args))
        return await perform(job, subject, lambda attempt: send(attempt, args))

    HANDLERS.update(dict.fromkeys(commands_taken_by(send), through_pipeline))
    return send
