"""Commands that act on one element."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.shared import STDIN, TARGET


def _action(name: str, summary: str, *args: Arg) -> Command:
    exclusive = ((args[0].name, "stdin"),) if STDIN in args else ()
    return Command(name, summary, (*TARGET, *args), mutates=True, waits=True, exclusive=exclusive)


def _content(name: str, help: str, maximum: int) -> Arg:
    return Arg(name, "text", help, positional=True, required=True, literal=True, maximum=maximum)


COMMANDS = (
    _action("click", "Click an element."),
    _action("type", "Insert text at the caret.", _content("text", "The text.", 10_000), STDIN),
    _action(
        "set-value",
        "Replace a field's text or number.",
        _content("value", "The new value.", 128 * 1024),
        STDIN,
    ),
    _action("clear", "Empty a field."),
    _action("toggle", "Flip a check box or switch."),
    _action("check", "Turn a check box, radio button or switch on."),
    _action("uncheck", "Turn a check box or switch off."),
)
