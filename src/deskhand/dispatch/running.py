"""From a command and its arguments to an envelope."""

import importlib
import sys
from collections.abc import Callable, Mapping
from typing import Any

from deskhand.core.errors import Delivery, DeskhandError, Json, explain
from deskhand.dispatch.caller import Caller, require_private_desktops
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
    "journal": "journal",
    "launch": "launching",
    "notification-action": "notifications",
    "permissions": "health",
    "recipes": "recipes",
    "record": "recording",
    "recover": "tasks",
    "run": "tasks",
    "screenshot": "screenshot",
    "session": "sessions",
    "skills": "guides",
    "status": "health",
    "story": "story",
    "trace": "timeline",
    "undo": "tasks",
    "verify": "verifying",
    "version": "health",
}


def run(
    caller: Caller,
    command: Command,
    given: Mapping[str, Any],
    *,
    handler: Callable[[Caller, Json], Any] | None = None,
    **more: object,
) -> Any:
    """The command's data. Raises nothing but DeskhandError.

    `handler` stands in for the command's own. `more` goes to `ask_engine`.
    """
    args = validate(command, given)

    def perform() -> Any:
        if caller.has_limits:
            from deskhand.dispatch.limits import admit

            admit(caller, command, args)
        if caller.options["debug"] or caller.options["screenshot"]:
            from deskhand.dispatch.traces.debugging import debugged

            return debugged(caller, command, args, deliver)
        return deliver()

    def deliver() -> Any:
        if handler:
            return handler(caller, args)
        if args.get("stdin"):
            from deskhand.dispatch.files import ask_with_stdin

            return ask_with_stdin(caller, command, args)
        if command.word not in LOCAL:
            return ask_engine(caller, command.name, args, **more)
        if command.word == "desktop":
            require_private_desktops()
        module = importlib.import_module(f"deskhand.dispatch.handlers.{LOCAL[command.word]}")
        return module.HANDLERS[command.name](caller, args)

    try:
        if caller.session or caller.options["trace"]:
            from deskhand.dispatch.traces.supervision import supervised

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


def is_only_for_the_engine(caller: Caller, command: Command, args: Json) -> bool:
    """Whether `run` would do nothing but pass it on."""
    watched = caller.session or any(caller.options[key] for key in ("trace", "debug", "screenshot"))
    is_local = command.runs_in == "caller" or command.word in LOCAL or args.get("stdin")
    return not (watched or is_local or caller.has_limits)


def success(word: str, data: Any) -> Json:
    return {"version": ENVELOPE_VERSION, "ok": True, "command": word, "data": data}


def failure(word: str, error: DeskhandError) -> Json:
    return {"version": ENVELOPE_VERSION, "ok": False, "command": word, "error": error.to_json()}
