"""How a command is declared."""

from typing import Any, Literal, NamedTuple

DAY_MS = 86_400_000


class Arg(NamedTuple):
    name: str
    # A path is text that need not be UTF-8.
    kind: Literal["flag", "text", "path", "int", "number"]
    help: str
    default: Any = None
    positional: bool = False
    required: bool = False
    repeats: bool = False
    choices: tuple[str, ...] = ()
    # Of a number, or of a text's size in bytes.
    minimum: int = 0
    maximum: int | None = None
    # The long flag, where it is not the name, and the short one.
    spelling: str | None = None
    short: str | None = None
    # Free text, which may be empty or start with a dash.
    literal: bool = False
    # What a whole-number flag means when it is given without its number, if it may be.
    implied: int | None = None

    @property
    def flag(self) -> str:
        return "--" + (self.spelling or self.name.replace("_", "-"))

    @property
    def label(self) -> str:
        return (self.spelling or self.name).upper() if self.positional else self.flag


class Command(NamedTuple):
    # One word, or a group's word and the command's.
    name: str
    summary: str
    args: tuple[Arg, ...] = ()
    mutates: bool = False
    runs_in: Literal["engine", "caller"] = "engine"
    # Whether it accepts --wait-for and --wait-for-gone.
    waits: bool = False
    # At most one argument of each group may be given.
    exclusive: tuple[tuple[str, ...], ...] = ()

    @property
    def word(self) -> str:
        return self.name.partition(" ")[0]
