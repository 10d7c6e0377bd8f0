"""Checking arguments against their declaration, the same way for every front end."""

import math
from collections.abc import Mapping, Sequence
from typing import Any

from deskhand.core.errors import Code, DeskhandError, Json, invalid
from deskhand.spec.model import Arg, Command
from deskhand.spec.replies import DIFF, VIEW
from deskhand.spec.shared import WAITS

_TEXT_BYTES = 128 * 1024
_LARGEST = 2**31 - 1
_TYPES = {"flag": (bool,), "text": (str,), "path": (str,), "int": (int,), "number": (int, float)}
_NOUNS = {"flag": "true or false", "int": "a whole number", "number": "a number"}


class UsageError(DeskhandError):
    """An argument is missing, unknown or in conflict, as opposed to having a bad value."""

    def __init__(self, message: str, command: Command | None, hint: str = "") -> None:
        words = f"deskhand {command.name}" if command else "deskhand"
        super().__init__(Code.INVALID_ARGS, message, f"{hint} See `{words} --help`.".strip())


def accepted_by(command: Command) -> tuple[Arg, ...]:
    """The commands that can wait are the ones that return a view of a window."""
    if not command.waits:
        return command.args
    return (*command.args, *VIEW, *([DIFF] if command.mutates else []), *WAITS)


def validate(command: Command, given: Mapping[str, Any]) -> Json:
    """Every argument of the command, with defaults filled in."""
    present = {name for name, value in given.items() if value is not None and value is not False}
    declared = {arg.name: arg for arg in accepted_by(command)}
    _check_waits(command, present)
    if unknown := sorted(given.keys() - declared.keys()):
        raise UsageError(f"{command.name} has no argument {unknown[0]!r}", command)
    for group in command.exclusive:
        if len(clash := [declared[name].label for name in group if name in present]) > 1:
            raise UsageError(f"{' and '.join(clash)} cannot be used together", command)
    for arg in declared.values():
        instead = {name for group in command.exclusive if arg.name in group for name in group}
        if arg.required and not present & {arg.name, *instead}:
            raise UsageError(f"{command.name} needs {arg.label}", command)
    if "stdin" in present and given.get("format") == "text":
        raise invalid("--format text would show what --stdin keeps out of sight", "Leave one out.")
    return values(tuple(declared.values()), given)


def check_names(command: Command, given: Mapping[str, Any], *, has_stdin: bool) -> None:
    """The error lists the names, since a few differ from the flags that the help shows."""
    names = [arg.name for arg in accepted_by(command) if has_stdin or arg.name != "stdin"]
    if unknown := sorted(given.keys() - names):
        raise invalid(
            f"{command.name} has no argument {unknown[0]!r}",
            f"It takes: {', '.join(names) or 'none'}.",
        )


def values(args: Sequence[Arg], given: Mapping[str, Any]) -> Json:
    return {arg.name: check(arg, given.get(arg.name)) for arg in args}


def check(arg: Arg, value: Any) -> Any:
    if value is None:
        return [] if arg.repeats else False if arg.kind == "flag" else arg.default
    if not arg.repeats:
        return _check_one(arg, value)
    if not isinstance(value, list):
        raise invalid(f"{arg.label} takes a list")
    return [_check_one(arg, each) for each in value]


def _check_waits(command: Command, present: set[str]) -> None:
    waits = [arg for arg in WAITS if arg.name in present]
    if waits and not command.waits:
        raise invalid(
            f"{command.name} does not take {waits[0].flag}", "Run `wait` after it instead."
        )
    if {"wait_for", "wait_for_gone"} <= present:
        raise UsageError("--wait-for and --wait-for-gone cannot be used together", command)
    if [arg.name for arg in waits] == ["wait_timeout"]:
        raise invalid("--wait-timeout needs --wait-for or --wait-for-gone")


def _check_one(arg: Arg, value: Any) -> Any:
    # JSON has one kind of number, and some writers spell every one with a point.
    if arg.kind == "int" and isinstance(value, float) and value.is_integer():
        value = int(value)
    if type(value) not in _TYPES[arg.kind]:
        raise invalid(f"{arg.label} takes {_NOUNS.get(arg.kind, 'text')}")
    if isinstance(value, str):
        _check_text(arg, value)
    elif arg.kind != "flag":
        largest = _LARGEST if arg.maximum is None else arg.maximum
        if not arg.minimum <= value <= largest or not math.isfinite(value):
            raise invalid(f"{arg.label} must be from {arg.minimum} to {largest}")
    return value


def _check_text(arg: Arg, text: str) -> None:
    # These messages never quote the text: it may be a password.
    try:
        size = len(text.encode(errors="surrogateescape" if arg.kind == "path" else "strict"))
    except UnicodeEncodeError:
        raise invalid(f"{arg.label} is not valid UTF-8", "Convert it with iconv.") from None
    if "\0" in text:
        raise invalid(f"{arg.label} holds a NUL character", "If it is UTF-16, convert it to UTF-8.")
    if size > (limit := arg.maximum or _TEXT_BYTES):
        raise invalid(f"{arg.label} is over the limit of {limit} bytes", "Send it in parts.")
    if arg.choices and text not in arg.choices:
        raise invalid(f"{arg.label} must be one of: {', '.join(arg.choices)}")
    if not text.strip() and not arg.literal:
        raise invalid(f"{arg.label} is empty", "Give it a value, or leave it out.")
