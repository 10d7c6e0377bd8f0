"""Commands that act on one element."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.shared import SCOPE, STDIN, TARGET, timeout_ms

CELL = Arg("cell", "text", "Act on this cell of the table that REF names, as in D7.")


def _action(name: str, summary: str, *args: Arg, either: tuple[str, ...] = ()) -> Command:
    exclusive = (either,) if either else ()
    args = (*TARGET, *args, CELL)
    return Command(name, summary, args, mutates=True, waits=True, exclusive=exclusive)


def _content(name: str, help: str, maximum: int | None = None) -> Arg:
    return Arg(name, "text", help, positional=True, required=True, literal=True, maximum=maximum)


COMMANDS = (
    _action("click", "Click an element."),
    _action("double-click", "Double-click an element, or open a row."),
    _action("triple-click", "Triple-click an element."),
    _action("right-click", "Open an element's context menu."),
    _action(
        "type",
        "Insert text at the caret.",
        _content("text", "The text.", 10_000),
        STDIN,
        Arg("interval_ms", "int", "Pause between characters.", minimum=1, maximum=2000),
        either=("text", "stdin"),
    ),
    _action(
        "set-value",
        "Replace the text or number of a field or cell.",
        _content("value", "The new value.", 128 * 1024),
        STDIN,
        either=("value", "stdin"),
    ),
    _action("clear", "Empty a field or cell."),
    _action(
        "select",
        "Choose in a combo box, list, table or row of tabs.",
        _content("value", "The whole text of the choice, or of one of its cells."),
        Arg("row", "int", "Choose by position instead, counting from 1.", minimum=1),
        either=("value", "row"),
    ),
    _action("toggle", "Flip a check box or switch."),
    _action("check", "Turn a check box, radio button or switch on."),
    _action("uncheck", "Turn a check box or switch off."),
    _action("expand", "Open a tree row, an expander or a menu button."),
    _action("collapse", "Close a tree row, an expander or a menu button."),
    _action(
        "scroll",
        "Scroll the pane that an element is, or is in.",
        Arg("direction", "text", "Which way.", "down", choices=("up", "down", "left", "right")),
        Arg("amount", "int", "Notches of a wheel.", 3, minimum=1, maximum=1000),
    ),
    _action("scroll-to", "Scroll an element into view."),
    _action("focus", "Give an element, and its window, the keyboard focus."),
    Command(
        "menu",
        "Choose a menu item by its path.",
        (
            Arg("path", "text", "As in 'File > Save As'.", positional=True, required=True),
            *SCOPE,
            timeout_ms(5000),
        ),
        mutates=True,
        waits=True,
    ),
)
