"""Arguments that several commands take, and the options that all do."""

from deskhand.spec.model import DAY_MS, Arg

DEFAULT_WAIT_MS = 30_000
# Of a session or an agent.
IDENTIFIER = r"[A-Za-z0-9_-]{1,64}"


def timeout_ms(default: int, name: str = "timeout_ms") -> Arg:
    return Arg(name, "int", "Give up after this many milliseconds.", default, maximum=DAY_MS)


APP = Arg("app", "text", "The app: its process name, pid, or desktop entry's name or id.")
WINDOW_ID = Arg("window_id", "text", "A window's id, from list-windows.")
SCOPE = (APP, WINDOW_ID)
WITHIN = Arg("within", "text", "Look for the locator only inside what this locator matches.")
REF = Arg(
    "ref_id",
    "text",
    "A ref (@SNAPSHOT:eN), or a locator (role:text).",
    positional=True,
    required=True,
    spelling="ref",
)
TARGET = (REF, *SCOPE, WITHIN, timeout_ms(5000))
STDIN = Arg("stdin", "flag", "Read the text from standard input, and leave it out of the result.")

WAITS = (
    Arg("wait_for", "text", "Afterwards, wait until this locator matches.", short="-w"),
    Arg("wait_for_gone", "text", "Afterwards, wait until this locator matches nothing."),
    Arg(
        "wait_timeout",
        "int",
        f"Milliseconds to wait for either ({DEFAULT_WAIT_MS}).",
        maximum=DAY_MS,
    ),
)
LIMITS = (
    Arg("allow_app", "text", "See and use only the apps so named.", repeats=True),
    Arg("deny_app", "text", "Never see or use this app, even if it is allowed.", repeats=True),
    Arg("read_only", "flag", "Refuse every command that changes something."),
    Arg("installed_only", "flag", "Launch only installed apps, and only as they are."),
)
OPTIONS = (
    Arg("desktop", "text", "Act on this private desktop (DESKHAND_DESKTOP)."),
    Arg("headed", "flag", "Allow, and prefer, the real pointer and keyboard."),
    Arg("headless", "flag", "Forbid real input, even on a private desktop."),
    *LIMITS,
    Arg("session", "text", "Keep snapshots and traces in this session (DESKHAND_SESSION)."),
    Arg("agent_id", "text", "Who is acting (DESKHAND_AGENT_ID)."),
    Arg("trace", "path", "Append the trace to this file, and not to the session's."),
    Arg("trace_strict", "flag", "Fail if the trace cannot be written."),
    Arg("debug", "flag", "Record a snapshot or a click as a page; needs --screenshot."),
    Arg("screenshot", "path", "The new .html file that --debug writes."),
    Arg("verbose", "flag", "Print timings and the cause of faults to stderr.", short="-v"),
)
