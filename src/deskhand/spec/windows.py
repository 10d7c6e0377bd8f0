"""Commands about windows, displays and surfaces."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.shared import APP, SCOPE, timeout_ms

_PIXELS = 32_767


def _change(name: str, summary: str, *args: Arg) -> Command:
    return Command(name, summary, (*args, *SCOPE), mutates=True)


def _pixels(name: str, help: str, minimum: int) -> Arg:
    return Arg(name, "number", help, required=True, minimum=minimum, maximum=_PIXELS)


COMMANDS = (
    Command(
        "list-displays",
        "List the displays, the primary first. A `work_area` leaves out the panels.",
    ),
    Command("list-surfaces", "List an app's windows, dialogs and open menus.", (APP,)),
    _change(
        "focus-window", "Raise a window and focus it.", Arg("title", "text", "Part of its title.")
    ),
    _change(
        "move-window",
        "Move a window.",
        _pixels("x", "Its left edge.", -_PIXELS),
        _pixels("y", "The top of its title bar.", -_PIXELS),
    ),
    _change(
        "resize-window",
        "Resize a window.",
        _pixels("width", "With its frame.", 1),
        _pixels("height", "With its title bar.", 1),
    ),
    _change("minimize", "Minimize a window."),
    _change("maximize", "Maximize a window."),
    _change("restore", "Undo minimize, or else maximize."),
    _change("close-window", "Ask one window to close, and wait until it has.", timeout_ms(5000)),
)
