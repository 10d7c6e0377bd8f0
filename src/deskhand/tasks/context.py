"""What a task is given by whoever runs it."""

from collections.abc import Callable
from typing import NamedTuple

from deskhand.journal.shapes import Who
from deskhand.tasks.port import Port

Progress = Callable[[int, int], None]


class Context(NamedTuple):
    # The state folder, and the folder of sockets and locks. Both are real paths.
    home: str
    runtime: str
    who: Who
    port: Port
    # How long to wait for another task in the same root.
    patience_ms: int
    vault_quota: int
    # Told the steps done, and the steps in all.
    progress: Progress | None = None

    @property
    def own_folders(self) -> tuple[str, str]:
        return self.home, self.runtime
