"""Running plans, undoing them, and reading the record."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.shared import timeout_ms

CAPABILITIES = ("fs.read", "fs.write", "fs.delete", "ui.read", "ui.input", "clipboard")
PLAN_BYTES = 16 * 1024 * 1024

GRANT = Arg(
    "grant", "text", "Allow only the capabilities so named.", repeats=True, choices=CAPABILITIES
)
JSON = Arg("json", "flag", "Print the envelope on a terminal too, and no tables.")
_TASK = Arg("task", "text", "A task's id.")
_ROOT = Arg("root", "path", "Only the tasks that ran in this folder.")
_FORCE = Arg("force", "flag", "Undo despite conflicts, and keep both versions of a changed file.")
_PATIENCE = timeout_ms(60_000)._replace(help="How long to wait for another task in the root.")

COMMANDS = (
    Command(
        "run",
        "Preview, apply or undo a plan or a recipe.",
        (
            Arg("plan", "path", "A plan's file, or a recipe.", positional=True, required=True),
            Arg(
                "plan_text",
                "text",
                "The plan itself, as JSON or YAML.",
                literal=True,
                maximum=PLAN_BYTES,
            ),
            Arg("root", "path", "The folder that its paths lie in.", required=True),
            Arg("mode", "text", "What to do.", "preview", choices=("preview", "apply", "undo")),
            Arg("input", "text", "KEY=VALUE, for a recipe.", repeats=True),
            Arg("digest", "text", "Apply only what the preview with this digest showed."),
            Arg("allow_irreversible", "flag", "Apply even steps that cannot be undone."),
            Arg("ask", "flag", "On a terminal: preview, ask, and apply just what was shown."),
            GRANT,
            _FORCE,
            _PATIENCE,
            JSON,
        ),
        mutates=True,
        runs_in="caller",
        exclusive=(("plan", "plan_text"), ("ask", "digest"), ("ask", "json")),
    ),
    Command(
        "undo",
        "Undo tasks and commands, the newest first.",
        (
            _TASK,
            Arg("last", "int", "The last so many (1).", minimum=1, maximum=10_000, implied=1),
            Arg("since", "text", "All since this long ago (30m, 2h, 7d), or since this time."),
            _ROOT,
            GRANT,
            _FORCE,
            _PATIENCE,
            JSON,
        ),
        mutates=True,
        runs_in="caller",
        exclusive=(("task", "last", "since"),),
    ),
    Command(
        "recover",
        "Roll back the files of tasks whose process died.",
        (_ROOT, JSON),
        mutates=True,
        runs_in="caller",
    ),
    Command(
        "journal",
        "List what was done, the oldest first; or verify or export the record.",
        (
            _TASK,
            Arg("object", "path", "Only entries whose file, control or window has this text."),
            Arg("since", "text", "From this long ago (30m, 2h, 7d), or from this time."),
            Arg("until", "text", "Up to this long ago, or up to this time."),
            _ROOT,
            Arg("limit", "int", "List the last so many; 0 is all.", 200),
            Arg("tasks", "flag", "List tasks, and not their entries."),
            Arg("verify", "flag", "Check the whole hash chain."),
            Arg("export", "path", "Write all the entries that match to this file, as JSONL."),
            JSON,
        ),
        runs_in="caller",
        exclusive=(("tasks", "verify", "export"),),
    ),
)
