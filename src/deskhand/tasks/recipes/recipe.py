"""A recipe, which makes a plan from its inputs."""

import importlib
import os
from collections.abc import Sequence
from functools import partial
from typing import Any, NamedTuple

from deskhand.core.errors import Delivery, explain, invalid
from deskhand.tasks.environment import Port
from deskhand.tasks.loader import plan_from
from deskhand.tasks.plan import MAX_STEPS, Capability, Plan
from deskhand.tasks.recipes.context import Context, look
from deskhand.tasks.recipes.manifest import CODE, RecipeManifest


class Recipe(NamedTuple):
    manifest: RecipeManifest
    folder: str
    built_in: bool

    @property
    def capabilities(self) -> tuple[Capability, ...]:
        return self.manifest.capabilities

    def plan(self, root: str, inputs: Sequence[str], port: Port, home: str) -> Plan:
        """Run the recipe's code. `inputs` are KEY=VALUE."""
        if not os.path.isdir(root):
            raise invalid(f"The root {root} is not a folder", "Name one that exists with --root.")
        try:
            steps, source = self._steps(os.path.realpath(root), inputs, port, home)
        except OSError as failure:
            raise explain(failure, Delivery.NOT_DELIVERED) from failure
        if len(steps) > MAX_STEPS:
            raise invalid(
                f"{source} gave more than the {MAX_STEPS:,} steps that a plan may have",
                "Run it on a smaller folder.",
            )
        return plan_from(
            {
                "name": self.manifest.name,
                "description": self.manifest.description,
                "capabilities": self.capabilities,
                "steps": steps,
            },
            source,
        )

    def _steps(
        self, root: str, inputs: Sequence[str], port: Port, home: str
    ) -> tuple[list[Any], str]:
        """The steps, and how a message says where they came from."""
        values = self.manifest.values_from(inputs)
        looker = partial(look, port, self.capabilities)
        if self.built_in:
            package = f"{__package__}.builtin.{os.path.basename(self.folder)}"
            module = importlib.import_module(f"{package}.recipe")
            return module.plan(Context(root, values, home, looker)), self.manifest.name

        from deskhand.tasks.recipes.isolation import steps_from

        return steps_from(os.path.join(self.folder, CODE), root, values, home, looker)
