"""Reading a batch. Every entry is checked against its command before any of them runs."""

import json
import re
from functools import partial
from typing import Any, NamedTuple

from deskhand.core.errors import DeskhandError, Json, invalid
from deskhand.core.targets import parse_target
from deskhand.core.unique_keys import without_repeats
from deskhand.dispatch.caller import Caller
from deskhand.spec import COMMANDS
from deskhand.spec.model import Command
from deskhand.spec.validation import check_names, validate

MAX_ENTRIES = 64

_EXAMPLE = 'Write it as [{"command": "click", "args": {"ref_id": "button:Save"}}].'
# By a command's name or first word.
_UNBATCHABLE = {
    "batch": "Put its entries in this batch.",
    "cursor-overlay": "Run it before the batch.",
    "desktop exec": "It replaces the process; use `launch`.",
    "mcp": "Run it on its own.",
    "record": "Run it on its own.",
}


class Entry(NamedTuple):
    caller: Caller
    command: Command
    args: Json


def parse(caller: Caller, text: str) -> list[Entry]:
    items = _decode(text)
    if not isinstance(items, list) or not items:
        raise invalid("A batch is a JSON array of one or more entries", _EXAMPLE)
    if len(items) > MAX_ENTRIES:
        raise invalid(
            f"The batch has {len(items)} entries, over the limit of {MAX_ENTRIES}",
            "Send it in parts.",
        )
    entries = []
    for index, item in enumerate(items):
        try:
            entries.append(_entry(caller, item))
        except DeskhandError as error:
            name = item.get("command") if isinstance(item, dict) else None
            refusal = invalid(f"Batch entry {index}: {error.message}", error.suggestion)
            refusal.details = error.details | {"batch_index": index}
            if isinstance(name, str):
                refusal.details["batch_command"] = name
            raise refusal from None
    return entries


def _decode(text: str) -> Any:
    try:
        # `"$(cat file)"` keeps the byte order mark that some editors write.
        return json.loads(
            text.removeprefix("\ufeff"),
            object_pairs_hook=partial(without_repeats, "An object in the batch"),
        )
    except json.JSONDecodeError as failure:
        problem = f"{failure.msg} (line {failure.lineno}, column {failure.colno})"
    except ValueError:
        problem = "a number has too many digits"
    except RecursionError:
        problem = "it is nested too deeply"
    raise invalid(f"The batch cannot be read as JSON: {problem}", _EXAMPLE)


def _entry(caller: Caller, item: Any) -> Entry:
    if not isinstance(item, dict) or not isinstance(item.get("command"), str):
        raise invalid('An entry is an object with a "command"', _EXAMPLE)
    if unknown := sorted(item.keys() - {"command", "args", "session"}):
        raise invalid(f"Unknown key {unknown[0]!r}", 'An entry has "command", "args", "session".')
    if not isinstance(item.get("args"), dict | None):
        raise invalid('"args" must be an object', _EXAMPLE)
    command, given = _command(item["command"], item.get("args") or {})
    if "stdin" in given:
        raise invalid("An entry cannot read standard input", "Put the text in the entry.")
    check_names(command, given, has_stdin=False)
    args = validate(command, given)
    _check_targets(command, args)
    return Entry(caller.in_session(item.get("session")), command, args)


def _command(name: str, given: Json) -> tuple[Command, Json]:
    """In a group such as `session`, the argument `action` holds the second word."""
    members = [each.name.partition(" ")[2] for each in COMMANDS.values() if each.word == name]
    actions = list(filter(None, members))
    if given.get("action") in actions:
        name = f"{name} {given['action']}"
        given = {key: value for key, value in given.items() if key != "action"}
    if advice := _UNBATCHABLE.get(name) or _UNBATCHABLE.get(name.partition(" ")[0]):
        raise invalid(f"{name} cannot run in a batch", advice)
    if name in COMMANDS:
        return COMMANDS[name], given
    if actions:
        raise invalid(f'{name} needs an "action" in its "args"', f"One of: {', '.join(actions)}.")
    raise invalid(f"Unknown command {name!r}", "`deskhand --help` lists the commands.")


def _check_targets(command: Command, args: Json) -> None:
    """A bare ref is refused under any key that is not for free text."""
    for arg in command.args:
        value = args[arg.name]
        if not isinstance(value, str) or arg.literal or arg.name == "text":
            continue
        if arg.name == "ref_id" or re.fullmatch(r"@e[0-9]+", value):
            parse_target(value)
