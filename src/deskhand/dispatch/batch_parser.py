"""Batch parser: checks every entry against its command before any of them runs."""

import json
import re
from collections.abc import Mapping
from functools import partial
from typing import Any, NamedTuple

from deskhand.core.errors import DeskhandError, invalid
from deskhand.core.json_text import without_repeats
from deskhand.core.selector import parse_target
from deskhand.dispatch.caller import Caller
from deskhand.spec import COMMANDS, commands_under
from deskhand.spec.model import Command, Spec, Via
from deskhand.spec.validation import check_names, validate

MAX_ENTRIES = 64

_EXAMPLE = 'Write it as [{"command": "click", "args": {"ref_id": "button=\\"Save\\""}}].'


class BatchEntry(NamedTuple):
    caller: Caller
    command: Command[object]


def parse(caller: Caller, text: str) -> list[BatchEntry]:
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


def _entry(caller: Caller, item: Any) -> BatchEntry:
    if not isinstance(item, dict) or not isinstance(item.get("command"), str):
        raise invalid('An entry is an object with a "command"', _EXAMPLE)
    if unknown := sorted(item.keys() - {"command", "args", "session"}):
        raise invalid(f"Unknown key {unknown[0]!r}", 'An entry has "command", "args", "session".')
    if not isinstance(item.get("args"), dict | None):
        raise invalid('"args" must be an object', _EXAMPLE)
    spec, given = _spec(item["command"], item.get("args") or {})
    if "stdin" in given:
        raise invalid("An entry cannot read standard input", "Put the text in the entry.")
    check_names(spec, given, has_stdin=False)
    command = validate(spec.type, given)
    _check_targets(command)
    return BatchEntry(caller.in_session(item.get("session")), command)


def _spec(name: str, given: Mapping[str, object]) -> tuple[Spec, Mapping[str, object]]:
    """In a group such as `session`, the argument `action` holds the second word."""
    members = commands_under(name)
    actions = list(filter(None, (each.name.partition(" ")[2] for each in members)))
    if given.get("action") in actions:
        name = f"{name} {given['action']}"
        given = {key: value for key, value in given.items() if key != "action"}
    meant = (COMMANDS[name],) if name in COMMANDS else members
    if not meant:
        raise invalid(f"Unknown command {name!r}", "`deskhand --help` lists the commands.")
    if not any(Via.BATCH in each.via for each in meant):
        raise invalid(f"{name} cannot run in a batch", meant[0].instead)
    if name not in COMMANDS:
        raise invalid(f'{name} needs an "action" in its "args"', f"One of: {', '.join(actions)}.")
    return COMMANDS[name], given


def _check_targets(command: Command[object]) -> None:
    """A bare ref is refused under any key that is not for free text."""
    for arg, value in command.items():
        if not isinstance(value, str) or arg.literal or arg.name == "text":
            continue
        if arg.name == "ref_id" or re.fullmatch(r"@e[0-9]+", value):
            parse_target(value)
