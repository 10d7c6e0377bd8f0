"""A plan while it is being drafted, and what it leaves for the person to complete."""

import glob
from typing import Literal, NamedTuple

from deskhand.core.errors import Json
from deskhand.tasks.plan import FORMAT_VERSION

Reason = Literal[
    "input_unseen", "key", "not_recorded", "secure", "unnamed", "unsure", "weak_assertion"
]


class Gap(NamedTuple):
    # How many steps come before it.
    position: int
    reason: Reason
    message: str
    # As much of the missing step as is known.
    step: Json | None


class Mark(NamedTuple):
    """How far a draft had got."""

    steps: int
    gaps: int


class Addition(NamedTuple):
    start: Mark
    end: Mark


class Draft:
    def __init__(self, app: str) -> None:
        self._app = app
        self.steps: list[Json] = []
        self._gaps: list[Gap] = []

    def add(self, step: Json, check: Json | None) -> None:
        self.steps.append(self._whole(step, check))

    def lack(
        self, reason: Reason, message: str, step: Json | None = None, check: Json | None = None
    ) -> None:
        gap = Gap(len(self.steps), reason, message, step and self._whole(step, check))
        if gap not in self._gaps[-1:]:
            self._gaps.append(gap)

    def mark(self) -> Mark:
        return Mark(len(self.steps), len(self._gaps))

    def added_since(self, start: Mark) -> Addition:
        return Addition(start, self.mark())

    def retract(self, addition: Addition) -> bool:
        """False if more has been drafted since, in which case it stays."""
        if addition.end != self.mark():
            return False
        del self.steps[addition.start.steps :], self._gaps[addition.start.gaps :]
        return True

    def plan(self, name: str) -> Json:
        capability = {
            "id": "ui.input",
            "scope": glob.escape(self._app),
            "reason": "Repeat what was recorded",
        }
        description = f"Recorded in {self._app}."
        if self._gaps:
            notes = (f"After step {gap.position}: {gap.message}" for gap in self._gaps)
            description = "\n".join([f"{description} To complete:", *notes])
        return {
            "version": FORMAT_VERSION,
            "name": name,
            "description": description,
            "capabilities": [capability],
            "steps": [{"id": str(n), **step} for n, step in enumerate(self.steps, 1)],
        }

    def to_complete(self) -> list[Json]:
        return [
            {"after_step": gap.position, "reason": gap.reason, "message": gap.message}
            | ({"step": gap.step} if gap.step else {})
            for gap in self._gaps
        ]

    def _whole(self, step: Json, check: Json | None) -> Json:
        return self._in_app(step) | ({"post": [self._in_app(check)]} if check else {})

    def _in_app(self, fields: Json) -> Json:
        return {"kind": fields["kind"], "app": self._app} | fields
