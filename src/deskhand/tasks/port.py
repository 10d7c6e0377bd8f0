"""The way from a task to the desktop. It is passed in, so that tasks know no engine."""

from collections.abc import Mapping
from typing import Protocol

from deskhand.core.errors import invalid
from deskhand.spec.model import Command, R
from deskhand.spec.requests import TaskPart
from deskhand.spec.validation import C, UsageError, validate


class Port(Protocol):
    def check(self, command: Command[object]) -> None:
        """Raise if a plan may not have these arguments, or the caller's limits forbid them."""

    def run(self, command: Command[R], task: TaskPart | None = None) -> R:
        """Validate it, and send it to the engine as a part of that task."""


def validated(declared: type[C], given: Mapping[str, object]) -> C:
    """A mistake here is the plan's or the recipe's, and not one on the command line."""
    try:
        return validate(declared, given)
    except UsageError as error:
        raise invalid(error.message, error.suggestion) from None
