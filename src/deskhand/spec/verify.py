"""The command that holds a desktop to the conformance suite."""

from deskhand.spec.model import DAY_MS, Arg, Command

COMMANDS = (
    Command(
        "verify",
        "Try each kind of command on an app of deskhand's own, and report what works here.",
        (
            Arg("only", "text", "Run this check, or this group of checks.", repeats=True),
            Arg("timeout_ms", "int", "How long each step may take.", 10_000, maximum=DAY_MS),
        ),
        mutates=True,
        runs_in="caller",
    ),
)
