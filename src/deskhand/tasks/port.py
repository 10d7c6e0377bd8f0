"""The way from a task to the desktop. It is passed in, so that tasks know no engine."""

from typing import Any, Protocol

from deskhand.core.errors import Json


class Port(Protocol):
    def check(self, command: str, args: Json) -> None:
        """Raise if the command would refuse these arguments, or the caller's limits would."""

    def run(self, command: str, args: Json, **more: object) -> Any:
        """The command's data. `more` holds further fields of the engine's request."""
