"""Closing the ways in which a tool call could get around the server's command line.

The limits themselves are enforced below this front end.
"""

from deskhand.core.errors import Code, DeskhandError, Json
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.handlers import batch_entries
from deskhand.spec import GROUPS
from deskhand.spec.model import Command

# First words of the commands that choose a desktop, run programs or configure deskhand itself.
WITHHELD = frozenset({"alias", "desktop", "engine", "mcp"})
# These reach any folder or task, or watch the person. The tools in tasks.py keep to their grant.
WITHHELD |= {each.word for group in ("Tasks", "Recipes", "Demonstration") for each in GROUPS[group]}

_LIMITS = ("allow_app", "deny_app", "read_only", "installed_only")


def admit(caller: Caller, command: Command, args: Json) -> None:
    if command.word in WITHHELD:
        raise _denied(f"{command.name} is not available over MCP")
    if caller.session and command.word == "session" and command.mutates:
        raise _denied(f"{command.name} is not available: this server keeps to one session")
    # A file that a call may write could be the one that holds the limits.
    if command.name != "launch" and any(caller.options[limit] for limit in _LIMITS):
        for arg in command.args:
            if arg.kind == "path" and args[arg.name]:
                raise _denied(f"{arg.name} names a file, which a server with limits does not take")
    if command.name == "batch":
        for entry in batch_entries.parse(caller, args["commands_json"]):
            if caller.session and entry.caller.session != caller.session:
                raise _denied("A batch entry cannot leave the session that this server keeps to")
            admit(caller, entry.command, entry.args)


def _denied(message: str) -> DeskhandError:
    advice = "Do without it, or ask the person to run it on the command line."
    return DeskhandError(Code.POLICY_DENIED, message, advice, retryable=False)
