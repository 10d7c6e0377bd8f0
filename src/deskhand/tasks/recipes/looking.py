"""A recipe's view of the desktop: only reading, and only the apps that it declared."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from deskhand.core.errors import Code, DeskhandError, Json
from deskhand.tasks.plan import Capability
from deskhand.tasks.port import Port

# Named one by one: some commands that change no app still write files or read the clipboard.
_OF_ONE_APP = ("snapshot", "find", "get", "is", "list-surfaces")
# With the key that names an item's app.
_OF_ALL_APPS = {"list-apps": "name", "list-windows": "app_name"}
_COMMANDS = (*_OF_ONE_APP, *_OF_ALL_APPS, "list-displays")


def look(port: Port, capabilities: Sequence[Capability], command: str, args: Json) -> Any:
    scopes = [each.scope for each in capabilities if each.id in ("ui.read", "ui.input")]

    def in_scope(app: object) -> bool:
        return any(fnmatchcase(str(app).casefold(), scope.casefold()) for scope in scopes)

    if command not in _COMMANDS:
        raise _refused(
            f"A recipe cannot run {command!r:.80} while it plans",
            f"Return it as a step. A recipe can look with: {', '.join(_COMMANDS)}.",
        )
    if not scopes:
        raise _refused(f"{command} needs the capability ui.read", "Declare it in recipe.toml.")
    if command in _OF_ONE_APP and not (args.get("app") and in_scope(args["app"])):
        raise _refused(
            f"{command} needs an `app` in the recipe's scope, which is {', '.join(scopes)}",
            "Name such an app, or widen the scope in recipe.toml.",
        )
    data = port.run(command, args)
    if key := _OF_ALL_APPS.get(command):
        return [each for each in data if in_scope(each[key])]
    return data


def _refused(message: str, suggestion: str) -> DeskhandError:
    return DeskhandError(Code.POLICY_DENIED, message, suggestion, retryable=False)
