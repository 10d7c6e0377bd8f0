"""Serving the other commands over the Model Context Protocol."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.tasks import GRANT

DEFAULT_GRANTS = ("fs.read", "fs.write")

SERVER = (
    Arg(
        "tools",
        "text",
        "A compact set, or all: agent-desktop's tool for each command.",
        choices=("default", "all"),
    ),
    Arg("allow_exec", "flag", "Let the default tools launch any program, with arguments."),
    Arg("root", "path", "Add the tools for tasks, which may work in this folder.", repeats=True),
    GRANT._replace(help=f"What tasks may ask for, in place of {' and '.join(DEFAULT_GRANTS)}."),
    Arg("allow_irreversible", "flag", "Let a call apply steps that cannot be undone."),
)

COMMANDS = (
    Command("mcp", "Serve MCP on standard input and output.", SERVER, runs_in="caller"),
    Command(
        "mcp install",
        "Add the server, with the flags given here, to an MCP client's configuration.",
        (
            Arg("client", "text", "Whose.", required=True, choices=("claude", "cursor", "codex")),
            Arg("print", "flag", "Print the entry, and change nothing."),
            *SERVER,
        ),
        mutates=True,
        runs_in="caller",
    ),
)
