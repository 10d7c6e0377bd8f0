"""Drafting a plan from what a person does."""

from deskhand.spec.model import DAY_MS, Arg, Command
from deskhand.spec.shared import APP

COMMANDS = (
    Command(
        "record",
        "Turn your clicks and typing in one app into a draft plan.",
        (
            APP._replace(required=True),
            Arg(
                "seconds",
                "int",
                "Stop after so long, if Ctrl-C or the app's end has not come first.",
                600,
                minimum=1,
                maximum=DAY_MS // 1000,
            ),
            Arg("out", "path", "Write the plan to this new .json or .yaml file."),
            Arg("name", "text", "The plan's name; by default that of its file."),
        ),
        runs_in="caller",
    ),
)
