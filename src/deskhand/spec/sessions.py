"""Sessions, their traces, and several commands in one call."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.shared import timeout_ms

BATCH_INPUT_BYTES = 1024 * 1024

COMMANDS = (
    Command(
        "session start",
        "Create a session, with snapshots and a trace of its own. This does not select it.",
        (
            Arg("name", "text", "A label for `session list`.", maximum=128),
            Arg("no_trace", "flag", "Record no trace."),
            Arg("screenshots", "flag", "Also keep unredacted pictures and ref maps."),
            Arg("cursor", "flag", "Show a marker where the agent acts."),
            Arg("multi_agent", "flag", "With --cursor: a marker for each agent; needs --agent-id."),
        ),
        mutates=True,
        runs_in="caller",
    ),
    Command(
        "session end",
        "End a session, and release the keys and buttons that it holds.",
        (Arg("id", "text", "The session, if not the selected one.", positional=True),),
        mutates=True,
        runs_in="caller",
    ),
    Command("session list", "List the sessions, the oldest first.", runs_in="caller"),
    Command(
        "session gc",
        "Remove the sessions that have not been written to for five minutes.",
        (
            Arg("older_than", "int", "Only those that ended, or else began, so many seconds ago."),
            Arg("ended", "flag", "Only ended ones, however lately they were written to."),
        ),
        mutates=True,
        runs_in="caller",
    ),
    Command(
        "trace show",
        "List the events of the session's trace, the oldest first.",
        (
            Arg("limit", "int", "Return the last so many; 0 is all.", 500),
            Arg("event", "text", "Only the events whose name starts with this."),
        ),
        runs_in="caller",
    ),
    Command(
        "trace export",
        "Write the session's trace as one HTML page, with its screenshots.",
        (
            Arg("out", "path", "The file, if not trace-ID.html in the session's folder."),
            Arg("limit", "int", "Show the last so many events; 0 is all.", 5000),
        ),
        runs_in="caller",
    ),
    Command(
        "batch",
        "Run several commands in order, in one call.",
        (
            Arg(
                "commands_json",
                "text",
                'An array of {"command": NAME, "args": {...}}.',
                positional=True,
                required=True,
                spelling="json",
                maximum=BATCH_INPUT_BYTES,
            ),
            Arg("stop_on_error", "flag", "Run nothing after an entry that fails."),
            timeout_ms(60_000),
        ),
        mutates=True,
        runs_in="caller",
    ),
)
