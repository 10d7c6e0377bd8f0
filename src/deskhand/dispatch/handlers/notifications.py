"""The usage rule that a declaration cannot express: one or both of two flags."""

from functools import partial
from typing import Any

from deskhand.core.errors import Json
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.remote import ask_engine
from deskhand.spec import COMMANDS
from deskhand.spec.validation import UsageError


def _with_expectation(name: str, caller: Caller, args: Json) -> Any:
    if args["expected_app"] is None and args["expected_title"] is None:
        raise UsageError(
            f"{name} needs --expected-app or --expected-title",
            COMMANDS[name],
            "Each new notification shifts the indexes.",
        )
    return ask_engine(caller, name, args)


HANDLERS = {
    name: partial(_with_expectation, name)
    for name in ("dismiss-notification", "notification-action")
}
