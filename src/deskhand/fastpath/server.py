"""The fast path's server, in the engine: the same parser, caller and envelope as the slow path."""

import os
from typing import NamedTuple

import msgspec

from deskhand.cli.parser import CommandLine
from deskhand.core.errors import DeskhandError
from deskhand.desktops import record
from deskhand.dispatch import remote
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import failure, is_only_for_the_engine, render, success
from deskhand.spec.model import Command
from deskhand.spec.requests import RequestJson, ResponseJson
from deskhand.spec.validation import validate


class AdmittedCommand(NamedTuple):
    command: Command[object]
    request: RequestJson

    def terms(self) -> bytes:
        lost: ResponseJson = {"error": remote.lost(self.command.spec).to_json()}
        return b"%f %s" % (remote.patience_seconds(self.command), self._shown(lost))

    def answer(self, reply: ResponseJson) -> bytes:
        # The text view has several lines.
        return self._shown(reply).hex().encode()

    def _shown(self, reply: ResponseJson) -> bytes:
        word, reply = self.command.spec.word, msgspec.to_builtins(reply)
        if "error" in reply:
            text = "1" + render(failure(word, DeskhandError.from_json(reply["error"])))
        else:
            data = reply["data"]
            text = "0" + (data if isinstance(data, str) else render(success(word, data)))
        return text.encode(errors="backslashreplace")


def admit(line: bytes, own_path: str) -> AdmittedCommand | None:
    """None for what needs the caller's process, and for any mistake: the slow path names it."""
    try:
        fields = os.fsdecode(bytes.fromhex(line.decode())).split("\0")
        end = fields.index("")
        env = dict(variable.split("=", 1) for variable in fields[:end])
        parsed = CommandLine()
        parsed.parse(fields[end + 1 :])
        if parsed.command is None or parsed.options.keys() & {"help", "version", "verbose"}:
            return None
        caller, command = Caller(parsed.options, env), validate(parsed.command.type, parsed.args)
        command.check()
        if env.get("DESKHAND_ENGINE") or not is_only_for_the_engine(caller, command):
            return None
        if caller.desktop_name:
            # Under the alias, the next line would start a desktop that has ended.
            record.require(caller.desktop_name, env)
        if caller.client.path != own_path:
            return None
        return AdmittedCommand(command, remote.request_for(caller, command))
    except (DeskhandError, OSError, ValueError):
        return None
