"""Commands that look."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.replies import VIEW
from deskhand.spec.shared import SCOPE, TARGET, WITHIN, timeout_ms

_ROOT = Arg("root", "text", "Start at this ref or locator, not at the window.")
_SURFACE = Arg("surface", "text", "window, focused, sheet, alert, menu, menubar or popover.")

COMMANDS = (
    Command(
        "snapshot",
        "Read a window's tree, with a ref for each element that can be acted on.",
        (
            *SCOPE,
            Arg("interactive_only", "flag", "Leave out what has no ref.", short="-i"),
            Arg("compact", "flag", "Leave out empty wrappers around one child."),
            Arg("include_bounds", "flag", "Add each element's rectangle."),
            Arg("skeleton", "flag", "Show three levels, with refs to drill into."),
            _ROOT,
            WITHIN,
            _SURFACE,
            Arg("max_depth", "int", "Levels to show; empty wrappers are free.", 10, maximum=50),
            timeout_ms(3000),
            Arg("force_electron_a11y", "flag", "Accepted and unneeded: web trees are woken."),
        ),
        waits=True,
    ),
    Command(
        "find",
        "List the elements that pass every filter.",
        (
            *SCOPE,
            Arg("role", "text", "The role, such as button or textfield."),
            Arg("name", "text", "Part of the name, in any case.", literal=True),
            Arg("value", "text", "Part of the value.", literal=True),
            Arg("text", "text", "Part of any text, in the element or below it."),
            Arg("description", "text", "Part of the description."),
            Arg("native_id", "text", "The toolkit's or the page's id."),
            Arg("exact", "flag", "Match whole texts, not parts."),
            Arg("states", "text", "STATE, or STATE=false.", repeats=True, spelling="state"),
            _ROOT,
            WITHIN,
            _SURFACE,
            timeout_ms(5000),
            Arg("count", "flag", "Return only the number of matches."),
            Arg("first", "flag", "Return the first match."),
            Arg("last", "flag", "Return the last match."),
            Arg("nth", "int", "Return this match, counting from 0."),
            Arg("limit", "int", "Return at most this many (50); 0 is all."),
            *VIEW,
        ),
        exclusive=(("count", "first", "last", "nth", "limit"),),
    ),
    Command(
        "get",
        "Read one property of an element.",
        (
            *TARGET,
            Arg(
                "property",
                "text",
                "What to read.",
                "text",
                choices=("text", "value", "title", "bounds", "role", "states"),
            ),
        ),
    ),
    Command(
        "is",
        "Test one state of an element.",
        (
            *TARGET,
            Arg(
                "property",
                "text",
                "What to test.",
                "visible",
                choices=("visible", "enabled", "checked", "focused", "expanded", "selected"),
            ),
        ),
    ),
    Command(
        "screenshot",
        "Take a PNG of a display or a window.",
        (
            Arg(
                "output_path",
                "path",
                "Where to save it. Without one it is returned as base64.",
                positional=True,
                spelling="path",
            ),
            *SCOPE,
            Arg("screen", "int", "The display, counting from 0."),
            Arg("annotate", "flag", "Picture a window, and draw a new snapshot's refs on it."),
        ),
        exclusive=(("screen", "app"), ("screen", "window_id"), ("screen", "annotate")),
    ),
)
