"""The demonstration of a task."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.tasks import JSON

COMMANDS = (
    Command(
        "story",
        "Change files, a control and a window in one task, restore them, and check each claim.",
        (Arg("fail", "flag", "Let the last step fail, so that a rollback restores them."), JSON),
        mutates=True,
        runs_in="caller",
    ),
)
