"""wait, in all of its modes."""

from deskhand.spec.model import DAY_MS, Arg, Command
from deskhand.spec.shared import APP, WINDOW_ID, WITHIN, timeout_ms

EVENTS = (
    "window-opened",
    "window-closed",
    "app-launched",
    "app-terminated",
    "focus-changed",
    "surface-appeared",
    "surface-dismissed",
)

COMMANDS = (
    Command(
        "wait",
        "Wait for a time, an element, a text, a window, a menu, a notification or an event.",
        (
            Arg("ms", "int", "Milliseconds to wait.", positional=True, maximum=DAY_MS),
            Arg("element", "text", "A ref or locator to wait on."),
            Arg(
                "predicate",
                "text",
                "What must hold of the element (exists).",
                choices=("exists", "enabled", "visible", "actionable", "value"),
            ),
            Arg("value", "text", "The whole value, for the predicate value.", literal=True),
            Arg(
                "action",
                "text",
                "The action, for the predicate actionable (click).",
                choices=("click", "type", "set-value", "clear"),
            ),
            Arg("window", "text", "Part of a window's title; with --event, all of it."),
            Arg("text", "text", "Part of a text in the window, or in the notification."),
            Arg("count", "int", "Wait until exactly this many elements have the text."),
            Arg("menu", "flag", "Wait until a menu is open."),
            Arg("menu_closed", "flag", "Wait until no menu is open."),
            Arg("notification", "flag", "Wait for a new notification."),
            Arg("event", "text", "Wait for this change.", choices=EVENTS),
            APP,
            WINDOW_ID,
            WITHIN,
            timeout_ms(30_000, "timeout"),
        ),
    ),
)
