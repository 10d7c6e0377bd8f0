"""The caller's side of commands that read standard input or write a file."""

import os
import sys
from typing import Any

from deskhand.core.errors import DeskhandError, Json, invalid
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.remote import ask_engine
from deskhand.spec.model import Command
from deskhand.spec.validation import check


def ask_with_stdin(caller: Caller, command: Command, args: Json) -> Any:
    """Text comes this way to stay out of sight, so no value is reported back either."""
    try:
        reply = ask_engine(caller, command.name, _with_stdin(command, args), secret=True)
        return _without_values(reply)
    except DeskhandError as error:
        error.details = _without_values(error.details)
        raise


def _without_values(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_values(each) for key, each in data.items() if key != "value"}
    return [_without_values(each) for each in data] if isinstance(data, list) else data


def _with_stdin(command: Command, args: Json) -> Json:
    [name] = (name for group in command.exclusive if "stdin" in group for name in group[:1])
    arg = next(each for each in command.args if each.name == name)
    if sys.stdin is None or sys.stdin.isatty():
        raise invalid("--stdin needs a pipe or a file, not a terminal")
    content = sys.stdin.buffer.read((arg.maximum or 0) + 4)
    if len(content) > (arg.maximum or 0):
        raise invalid(f"The input is over the limit of {arg.maximum} bytes", "Send it in parts.")
    text = check(arg._replace(spelling="input"), content.decode("utf-8-sig", "surrogateescape"))
    return args | {name: text, "stdin": False}


def output_path(path: str) -> str:
    """Checked before the work, so that nothing is done for a file that cannot be written."""
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target):
        raise invalid(f"{path} is not a regular file", "Give the name of a file to write.")
    if not os.path.isdir(os.path.dirname(target)):
        raise invalid(f"The folder of {path} does not exist", "Create it first.")
    return target
