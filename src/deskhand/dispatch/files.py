"""Standard input and output files: the caller's side of --stdin and of paths to write."""

import os
import sys
from typing import Any

from deskhand.core.errors import DeskhandError, invalid
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.remote import ask_engine
from deskhand.spec.model import R
from deskhand.spec.shared import Piped
from deskhand.spec.validation import check


def ask_with_stdin(caller: Caller, command: Piped[R]) -> R:
    """Text comes this way to stay out of sight, so no value is reported back either."""
    try:
        reply: R = _without_values(ask_engine(caller, _with_stdin(command), secret=True))
    except DeskhandError as error:
        error.details = _without_values(error.details)
        raise
    return reply


def _without_values(data: Any) -> Any:
    if isinstance(data, dict):
        return {key: _without_values(each) for key, each in data.items() if key != "value"}
    return [_without_values(each) for each in data] if isinstance(data, list) else data


def _with_stdin(command: Piped[R]) -> Piped[R]:
    arg = command.text_arg
    if sys.stdin is None or sys.stdin.isatty():
        raise invalid("--stdin needs a pipe or a file, not a terminal")
    content = sys.stdin.buffer.read((arg.maximum or 0) + 4)
    if len(content) > (arg.maximum or 0):
        raise invalid(f"The input is over the limit of {arg.maximum} bytes", "Send it in parts.")
    text = check(arg._replace(spelling="input"), content.decode("utf-8-sig", "surrogateescape"))
    return command.replace(stdin=False, **{arg.field: text})


def output_path(path: str) -> str:
    """Checked before the work, so that nothing is done for a file that cannot be written."""
    target = os.path.realpath(path)
    if os.path.exists(target) and not os.path.isfile(target):
        raise invalid(f"{path} is not a regular file", "Give the name of a file to write.")
    if not os.path.isdir(os.path.dirname(target)):
        raise invalid(f"The folder of {path} does not exist", "Create it first.")
    return target
