"""Validation: from untyped arguments to a typed command, the same way for every front end."""

import math
from collections.abc import Mapping
from typing import Any, TypeVar

from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.spec.model import Arg, Arguments, Command, Spec, Via
from deskhand.spec.shared import WAITS, Awaiting

A = TypeVar("A", bound=Arguments)
C = TypeVar("C", bound=Command[object])

_TEXT_BYTES = 128 * 1024
_LARGEST = 2**31 - 1
_TYPES = {"flag": (bool,), "text": (str,), "path": (str,), "int": (int,), "number": (int, float)}
_NOUNS = {"flag": "true or false", "int": "a whole number", "number": "a number"}


class UsageError(DeskhandError):
    """An argument is missing, unknown or in conflict, as opposed to having a bad value."""

    def __init__(self, message: str, spec: Spec | None, hint: str = "") -> None:
        words = f"deskhand {spec.name}" if spec else "deskhand"
        super().__init__(Code.INVALID_ARGS, message, f"{hint} See `{words} --help`.".strip())


def validate(declared: type[C], given: Mapping[str, object]) -> C:
    """`given` has the arguments by their keys in JSON. None and False mean "not given"."""
    spec = declared.spec
    present = {name for name, value in given.items() if value is not None and value is not False}
    args = {arg.name: arg for arg in spec.args}
    _check_waits(spec, present)
    if unknown := sorted(given.keys() - args.keys()):
        raise UsageError(f"{spec.name} has no argument {unknown[0]!r}", spec)
    for group in spec.exclusive:
        if len(clash := [args[name].label for name in group if name in present]) > 1:
            raise UsageError(f"{' and '.join(clash)} cannot be used together", spec)
    for arg in args.values():
        if arg.required and arg.name not in present:
            instead = {name for group in spec.exclusive if arg.name in group for name in group}
            if not present & instead:
                raise UsageError(f"{spec.name} needs {arg.label}", spec)
    if "stdin" in present and given.get("format") == "text":
        raise invalid("--format text would show what --stdin keeps out of sight", "Leave one out.")
    return typed(declared, given)


def typed(declared: type[A], given: Mapping[str, object]) -> A:
    """Each value is checked on its own, and unknown keys are passed over."""
    return declared(**{arg.field: check(arg, given.get(arg.name)) for arg in declared.declared()})


def check_names(spec: Spec, given: Mapping[str, object], *, has_stdin: bool) -> None:
    """The error lists the names, since a few differ from the flags that the help shows."""
    names = [arg.name for arg in spec.args if has_stdin or arg.name != "stdin"]
    if unknown := sorted(given.keys() - names):
        raise invalid(
            f"{spec.name} has no argument {unknown[0]!r}",
            f"It takes: {', '.join(names) or 'none'}.",
        )


def require_callable(spec: Spec) -> None:
    """For the Python and C libraries."""
    if Via.CODE not in spec.via:
        raise invalid(f"{spec.name} takes over its process and gives no envelope", spec.instead)


def check(arg: Arg, value: Any) -> Any:
    if value is None:
        return [] if arg.repeats else arg.default
    if not arg.repeats:
        return _check_one(arg, value)
    if not isinstance(value, list):
        raise invalid(f"{arg.label} takes a list")
    return [_check_one(arg, each) for each in value]


def _check_waits(spec: Spec, present: set[str]) -> None:
    waits = [arg for arg in WAITS if arg.name in present]
    if waits and not issubclass(spec.type, Awaiting):
        raise invalid(f"{spec.name} does not take {waits[0].flag}", "Run `wait` after it instead.")
    if {"wait_for", "wait_for_gone"} <= present:
        raise UsageError("--wait-for and --wait-for-gone cannot be used together", spec)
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
