"""agent-desktop 1.2's command lines are accepted, with its defaults, codes and recovery hints.

The shapes of replies are held to real apps in tests/desktop.
"""

import shlex

import pytest

from deskhand.cli.parser import CommandLine
from deskhand.core.errors import Code, Delivery, DeskhandError
from deskhand.spec.validation import validate

SCOPE = "--app a --window-id w"
REF = "@sabc:e1"
ACTIONS = """click double-click triple-click right-click clear toggle check uncheck expand collapse
focus scroll-to scroll""".split()
ACCEPTED = [
    f"snapshot {SCOPE} -i --compact --include-bounds --skeleton --surface menu --max-depth 50 "
    "--timeout-ms 1 --force-electron-a11y -w button --wait-timeout 5",
    f"snapshot --interactive-only --root {REF}",
    f"find {SCOPE} --role r --name n --value v --text t --description d --native-id i --exact "
    f"--state a --state b=false --root {REF} --surface window --timeout-ms 1 --limit 0",
    *(f"find {flag}" for flag in ("--count", "--first", "--last", "--nth 0")),
    *(f"get {REF} --property {p}" for p in "text value title bounds role states".split()),
    *(f"is {REF} --property {p}" for p in "visible enabled checked focused expanded".split()),
    *(f"screenshot a.png {SCOPE}", "screenshot --screen 0", "list-surfaces --app a"),
    *(f"{action} {REF} --timeout-ms 0 --wait-for-gone :x" for action in ACTIONS),
    *(f"type {REF} -x --interval-ms 2000", f"type {REF} --stdin", f"select {REF} v"),
    *(f"set-value {REF} -1", f"set-value {REF} --stdin"),
    f"scroll {REF} --direction left --amount 9",
    *(f"press ctrl+s {SCOPE} --force -w :x", "key-down shift --force", "key-up shift --force"),
    *(f"hover {REF} --timeout-ms 1 --duration 0", "hover --xy 1,2", "mouse-move --xy -1,2"),
    "mouse-click --xy 1,2 --button middle --count 100 --modifiers ctrl --modifiers alt",
    "mouse-wheel --x 1 --y 2 --dy -3 --dx 1 --modifiers shift",
    *(f"mouse-{way} --xy 1,2 --button left --modifiers ctrl" for way in ("down", "up")),
    f"drag --from {REF} --to-xy 1,2 --duration 100 --drop-delay 0 --timeout-ms 1 -w :x "
    "--wait-for-scope from",
    f"drag --from-xy 1,2 --to {REF}",
    "launch a --timeout 1 --arg -x --arg y --env K=V --cwd / --no-attach --activate --cdp",
    *("launch a --cdp 9222", "close-app a --force", "list-apps --app a --timeout-ms 1"),
    *("list-windows --app a --timeout-ms 1", "list-displays", f"focus-window {SCOPE} --title t"),
    *(f"resize-window --width 1 --height 2 {SCOPE}", f"move-window --x -1 --y 2 {SCOPE}"),
    *(f"{change} {SCOPE}" for change in ("minimize", "maximize", "restore")),
    *("open-system-surface --surface system_tray", "list-notifications --app a --text t --limit 1"),
    "dismiss-notification 1 --expected-app a --expected-title t --app a",
    *("dismiss-all-notifications --app a", "notification-action 1 Reply --expected-app a"),
    *("clipboard-get --format file-urls --out f", "clipboard-set t", "clipboard-set --stdin"),
    *("clipboard-set --image a.png --file-url a --file-url b", "clipboard-clear", "wait 5"),
    f"wait --element {REF} --predicate actionable --action set-value --app a --timeout 1",
    f"wait --element {REF} --predicate value --value ''",
    *("wait --window t", "wait --text t --count 0", "wait --menu", "wait --menu-closed"),
    *("wait --notification --text t", "wait --event window-opened --window t --window-id w"),
    *("version", "permissions --request", "permissions --guide", "status"),
    "session start --name n --screenshots --cursor --multi-agent",
    *("session start --no-trace", "session end id", "session list"),
    *("session gc --older-than 1 --ended", "trace show --limit 0 --event e"),
    "cursor-overlay enable --multi-agent --label l --max-words 6 --accent '#4299FF' "
    "--fill '#000000' --rim '#111318' --size 1.0 --no-ripple --no-highlight --image i "
    "--hotspot 1,1 --pointer-image i --pointer-hotspot 1,1 --travel-ms 90,320 --bow 1 "
    "--overshoot 0.035 --tremor 1.1 --dwell-ms 0 --motion-seed 1",
    *("cursor-overlay disable", "batch [] --stop-on-error --timeout-ms 1"),
    *(
        "skills",
        "skills list",
        "skills get desktop workflows",
        "skills get a --full",
        "skills path",
    ),
    *("trace export --out a.html --limit 1", "mcp", "snapshot --debug --screenshot a.html"),
    "--headed --session s --agent-id a --trace t --trace-strict -v version",
]
DEFAULTS = {
    "snapshot": {"max_depth": 10, "timeout_ms": 3000},
    "find": {"timeout_ms": 5000},
    f"get {REF}": {"property": "text"},
    f"is {REF}": {"property": "visible"},
    f"scroll {REF}": {"direction": "down", "amount": 3, "timeout_ms": 5000},
    "mouse-click --xy 1,2": {"button": "left", "count": 1},
    "drag --from-xy 1,2 --to-xy 3,4": {"duration": 300, "drop_delay": 150, "wait_for_scope": "to"},
    "launch a": {"timeout": 30_000},
    "wait --menu": {"timeout": 30_000},
    "clipboard-get": {"format": "text"},
    "trace show": {"limit": 500},
    "batch []": {"timeout_ms": 60_000},
}


def arguments_of(text):
    line = CommandLine()
    line.parse(shlex.split(text))
    return line.command, validate(line.command.type, line.args).to_json()


def test_every_command_line_is_accepted():
    words = {arguments_of(text)[0].word for text in ACCEPTED}
    # Its sixty commands, and `mcp`.
    assert len(words) == 61


@pytest.mark.parametrize(("text", "defaults"), DEFAULTS.items())
def test_defaults(text, defaults):
    assert defaults.items() <= arguments_of(text)[1].items()


def test_error_codes():
    assert set(Code) == set(
        """PERM_DENIED ELEMENT_NOT_FOUND APP_NOT_FOUND ACTION_FAILED ACTION_NOT_SUPPORTED STALE_REF
        WINDOW_NOT_FOUND PLATFORM_NOT_SUPPORTED TIMEOUT INVALID_ARGS NOTIFICATION_NOT_FOUND INTERNAL
        SNAPSHOT_NOT_FOUND POLICY_DENIED AMBIGUOUS_TARGET APP_UNRESPONSIVE""".split()
    ) | {"TASK_FAILED", "UNDO_CONFLICT"}


@pytest.mark.parametrize(
    ("code", "details", "recovery"),
    [
        ("STALE_REF", {}, ("refresh_snapshot_then_retry_original", True, None)),
        ("SNAPSHOT_NOT_FOUND", {}, ("refresh_snapshot_then_retry_original", True, None)),
        ("TIMEOUT", {}, ("inspect_state_then_retry_original", True, 250)),
        ("APP_UNRESPONSIVE", {}, ("inspect_state_then_retry_original", True, 250)),
        ("TIMEOUT", {"lease": "not_acquired"}, ("retry_original", False, 250)),
        ("POLICY_DENIED", {}, ("request_explicit_policy_then_retry_original", False, None)),
        ("STALE_REF", {"retryable": False}, None),
        ("TIMEOUT", {"delivery": Delivery.UNCERTAIN}, None),
        ("INVALID_ARGS", {}, None),
    ],
)
def test_recovery_is_offered_only_where_a_retry_is_safe(code, details, recovery):
    hint = DeskhandError(Code(code), "failed", **details).to_json().get("recovery")
    keys = ("strategy", "requires_fresh_snapshot", "retry_after_ms")
    assert (hint and tuple(map(hint.get, keys))) == recovery
