"""The limits that need no desktop to refuse."""

import json

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import run
from deskhand.spec import COMMANDS

MUTATING = [each for each in COMMANDS.values() if each.mutates and each.name != "batch"]


def least_arguments(command):
    given = {}
    for arg in command.args:
        rivals = {name for group in command.exclusive if arg.name in group for name in group}
        if arg.required and not rivals & given.keys():
            value = max(arg.minimum, 1) if arg.kind in ("int", "number") else "button:OK"
            value = arg.choices[0] if arg.choices else value
            given[arg.name] = [value] if arg.repeats else value
    # A preview changes nothing.
    return given | ({"mode": "apply"} if command.name == "run" else {})


@pytest.mark.parametrize("command", MUTATING, ids=lambda command: command.name)
def test_read_only_refuses_every_command_that_changes_something(command, tmp_path):
    env = {"HOME": str(tmp_path), "DESKHAND_RUNTIME_DIR": str(tmp_path / "run")}
    with pytest.raises(DeskhandError) as refusal:
        run(Caller({"read_only": True, "headed": True}, env), command, least_arguments(command))
    error = refusal.value.to_json()
    assert (error["code"], error["details"]["limit"]) == ("POLICY_DENIED", "read_only")
    assert error["disposition"]["delivery"] == "not_delivered"
    assert "--headed" not in json.dumps(error)
    assert not list(tmp_path.iterdir())


def test_a_batch_entry_keeps_the_limits_in_any_session(user):
    entries = [{"command": "version"}, {"command": "clipboard-clear", "session": "other"}]
    read, write = user.ok("--read-only", "batch", json.dumps(entries))["results"]
    assert read["ok"]
    assert write["error"]["details"]["limit"] == "read_only"
