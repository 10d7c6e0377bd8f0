"""Handing a command to the engine."""

import sys
from typing import Any

from deskhand.client import Frozen, Lost, NoSocket
from deskhand.core.errors import Code, Delivery, DeskhandError, Json, Kind, invalid
from deskhand.dispatch.caller import Caller
from deskhand.spec import COMMANDS
from deskhand.spec.model import Command

_TIMES = ("timeout_ms", "timeout", "ms", "wait_timeout", "duration", "drop_delay")
_KEYSTROKE_MS = 30
# On top of the command's own timeouts, before an engine counts as frozen.
_SLACK_MS = 45_000
_RESTART = "Run `deskhand engine stop`; the next command starts a new one."


def request_for(caller: Caller, name: str, args: Json) -> Json:
    request = {
        "command": name,
        "args": args,
        "home": caller.home,
        "session": caller.session,
        "real_input": caller.real_input,
        "agent_id": caller.agent_id,
    }
    if caller.limits_apps:
        request |= {name: caller.options[name] for name in ("allow_app", "deny_app")}
    return request


def patience_seconds(args: Json) -> float:
    keys = len(args.get("text") or args.get("value") or "")
    typing_ms: int = keys * (_KEYSTROKE_MS + (args.get("interval_ms") or 0))
    return (sum(args.get(name) or 0 for name in _TIMES) + typing_ms + _SLACK_MS) / 1000


def lost(command: Command) -> DeskhandError:
    """For a request that was sent, and got no reply."""
    if command.mutates:
        return DeskhandError(
            Code.ACTION_FAILED,
            "The engine ended or froze during the command, which may have taken effect",
            "It was not sent again. Look at the app before you repeat it.",
            delivery=Delivery.UNCERTAIN,
            kind=Kind.ENGINE_LOST,
        )
    return DeskhandError(
        Code.INTERNAL,
        "The engine ended or froze during the command",
        "Nothing was changed; run it again.",
        kind=Kind.ENGINE_LOST,
    )


def ask_engine(caller: Caller, name: str, args: Json, **more: object) -> Any:
    """`more` holds further fields of the request."""
    reply = _send(caller, request_for(caller, name, args) | more)
    if caller.trace:
        caller.trace.add(reply.get("events", ()))
    if caller.events is not None:
        caller.events += reply.get("events", ())
    if "error" not in reply:
        return reply["data"]
    if caller.options["verbose"]:
        sys.stderr.write(reply.get("traceback", ""))
    raise DeskhandError.from_json(reply["error"])


def _send(caller: Caller, request: Json) -> Json:
    mode = caller.own_env.get("DESKHAND_ENGINE")
    if mode not in (None, "", "inline"):
        raise invalid(f"DESKHAND_ENGINE may be `inline` or unset, not {mode!r}")
    try:
        if mode != "inline":
            return caller.client.call(request, patience_seconds(request["args"]))
    except NoSocket:
        pass
    except Frozen:
        raise DeskhandError(
            Code.TIMEOUT, "The engine does not answer", _RESTART, kind=Kind.DEADLINE
        ) from None
    except Lost:
        raise lost(COMMANDS[request["command"]]) from None
    from deskhand.engine.service import run_inline

    return run_inline(request, caller.lock_path, caller.env)
