"""From a command and its arguments to an envelope."""

import importlib
import sys
from collections.abc import Mapping
from typing import Any

from deskhand.core.errors import Delivery, DeskhandError, Json, explain
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.remote import ask_engine
from deskhand.spec.model import Command
from deskhand.spec.validation import validate

ENVELOPE_VERSION = "2.6"

# Commands with work to do in the caller, by first word. Each module loads only when needed.
LOCAL = {
    "alias": "alias",
    "batch": "batch",
    "clipboard-get": "clipboard",
    "clipboard-set": "clipboard",
    "desktop": "desktops",
    "dismiss-notification": "notifications",
    "doctor": "health",
    "engine": "health",
    "launch": "launching",
    "notification-action": "notifications",
    "permissions": "health",
    "screenshot": "files",
    "session": "sessions",
    "skills": "guides",
    "status": "health",
    "trace": "timeline",
    "verify": "verifying",
    "version": "health",
}


def run(caller: Caller, command: Command, given: Mapping[str, Any], **more: object) -> Any:
    """The command's data. Raises nothing but DeskhandError. `more` goes to `ask_engine`."""
    args = validate(command, given)

    def perform() -> Any:
        if caller.has_limits:
            from deskhand.dispatch.limits import admit

            admit(caller, command, args)
        if caller.options["debug"] or caller.options["screenshot"]:
            from deskhand.dispatch.debugging import debugged

            return debugged(caller, command, args, deliver)
        return deliver()

    def deliver() -> Any:
        if args.get("stdin"):
            from deskhand.dispatch.files import ask_with_stdin

            return ask_with_stdin(caller, command, args)
        if command.word not in LOCAL:
            return ask_engine(caller, command.name, args, **more)
        module = importlib.import_module(f"deskhand.dispatch.{LOCAL[command.word]}")
        return module.HANDLERS[command.name](caller, args)

    try:
        if caller.session or caller.options["trace"]:
            from deskhand.dispatch.supervision import supervised

            return supervised(caller, command, perform)
        return perform()
    except DeskhandError:
        raise
    except Exception as fault:
        if caller.options["verbose"]:
            import traceback

            traceback.print_exc(file=sys.stderr)
        delivery = Delivery.UNKNOWN if command.mutates else Delivery.NOT_DELIVERED
        raise explain(fault, delivery) from fault


def success(word: str, data: Any) -> Json:
    return {"version": ENVELOPE_VERSION, "ok": True, "command": word, "data": data}


def failure(word: str, error: DeskhandError) -> Json:
    return {"version": ENVELOPE_VERSION, "ok": False, "command": word, "error": error.to_json()}
