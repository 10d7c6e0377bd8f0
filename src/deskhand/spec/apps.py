"""Commands about apps and windows."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.shared import APP, timeout_ms

COMMANDS = (
    Command(
        "launch",
        "Start an app with accessibility on, and wait for its window.",
        (
            Arg(
                "app",
                "path",
                "A path, a command, or a desktop entry's id or name.",
                positional=True,
                required=True,
            ),
            timeout_ms(30_000, "timeout"),
            Arg("args", "path", "An argument for it.", repeats=True, spelling="arg", literal=True),
            Arg("env", "path", "NAME=VALUE for its environment.", repeats=True),
            Arg("cwd", "path", "Its working folder."),
            Arg("no_attach", "flag", "Fail if it is already running."),
            Arg("activate", "flag", "Give its window the focus."),
            Arg(
                "cdp",
                "int",
                "Open Chromium's DevTools protocol on this loopback port, or on a free one.",
                maximum=65_535,
                implied=0,
            ),
        ),
        mutates=True,
        runs_in="caller",
    ),
    Command(
        "close-app",
        "Ask an app to close, and wait until it has.",
        (
            APP._replace(positional=True, required=True),
            Arg("force", "flag", "Send SIGTERM, and SIGKILL two seconds later."),
            timeout_ms(10_000),
        ),
        mutates=True,
    ),
    Command(
        "list-apps",
        "List the running apps.",
        (Arg("app", "text", "Part of the name."), timeout_ms(5000)),
    ),
    Command("list-windows", "List the open windows, the focused first.", (APP, timeout_ms(5000))),
)
