"""A draft plan, and the gaps that it leaves for the person to complete."""

import glob
from typing import NamedTuple

from deskhand.journal.shapes import DeclaredCapability
from deskhand.tasks.plan import FORMAT_VERSION
from deskhand.tasks.shapes import Gap, GapReason, PlanFields, StepFields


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
        self.steps: list[StepFields] = []
        self._gaps: list[Gap] = []

    def add(self, step: StepFields, check: StepFields | None) -> None:
        self.steps.append(self._whole(step, check))

    def add_gap(
        self,
        reason: GapReason,
        message: str,
        step: StepFields | None = None,
        check: StepFields | None = None,
    ) -> None:
        gap = Gap(after_step=len(self.steps), reason=reason, message=message)
        if step:
            gap["step"] = self._whole(step, check)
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

    def plan(self, name: str) -> PlanFields:
        capability: DeclaredCapability = {
            "id": "ui.input",
            "scope": glob.escape(self._app),
            "reason": "Repeat what was recorded",
        }
        description = f"Recorded in {self._app}."
        if self._gaps:
            notes = (f"After step {gap['after_step']}: {gap['message']}" for gap in self._gaps)
            description = "\n".join([f"{description} To complete:", *notes])
        return {
            "version": FORMAT_VERSION,
            "name": name,
            "description": description,
            "capabilities": [capability],
            "steps": [{"id": str(n), **step} for n, step in enumerate(self.steps, 1)],
        }

    def to_complete(self) -> list[Gap]:
        return list(self._gaps)

    def _whole(self, step: StepFields, check: StepFields | None) -> StepFields:
        whole: StepFields = {"kind": step["kind"], "app": self._app, **step}
        if check:
            whole["post"] = [{"kind": check["kind"], "app": self._app, **check}]
        return whole
