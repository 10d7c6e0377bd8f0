"""Commands that read part of something too large for a snapshot."""

from deskhand.spec.model import Arg, Command
from deskhand.spec.shared import TARGET

_FAR = 2**31 - 1

COMMANDS = (
    Command(
        "table",
        "Read a table's size, and the text of some of its cells.",
        (
            *TARGET,
            Arg("range", "text", "Cells (B2:D9) or rows (20:29). Without it, what is drawn."),
        ),
    ),
    Command(
        "read",
        "Read part of a long field, a terminal or a document.",
        (
            *TARGET,
            Arg("start", "int", "The first character; negative is from the end.", 0, minimum=-_FAR),
            Arg("length", "int", "How many characters.", 10_000, minimum=1, maximum=1_000_000),
        ),
    ),
)
