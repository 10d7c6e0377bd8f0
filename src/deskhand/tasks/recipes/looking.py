"""A recipe's view of the desktop: only reading, and only the apps that it declared."""

from collections.abc import Sequence
from fnmatch import fnmatchcase
from typing import Any

from deskhand.core.errors import Json
from deskhand.tasks.plan import Capability
from deskhand.tasks.port import Port
from deskhand.tasks.scopes import denied

# Named one by one: some commands that change no app still write files or read the clipboard.
_OF_ONE_APP = ("snapshot", "find", "get", "is", "list-surfaces")
_OF_ALL_APPS = ("list-apps", "list-windows")
_COMMANDS = (*_OF_ONE_APP, *_OF_ALL_APPS, "list-displays")


def look(port: Port, capabilities: Sequence[Capability], command: str, args: Json) -> Any:
    scopes = [each.scope for each in capabilities if each.id in ("ui.read", "ui.input")]

    def in_scope(app: object) -> bool:
        return any(fnmatchcase(str(app).casefold(), scope.casefold()) for scope in scopes)

    if command not in _COMMANDS:
        raise denied(
            f"A recipe cannot run {command!r:.80} while it plans",
            f"Return it as a step. A recipe can look with: {', '.join(_COMMANDS)}.",
        )
    if not scopes:
        raise denied(f"{command} needs the capability ui.read", "Declare it in recipe.toml.")
    if command in _OF_ONE_APP and not (args.get("app") and in_scope(args["app"])):
        raise denied(
            f"{command} needs an `app` in the recipe's scope, which is {', '.join(scopes)}",
            "Name such an app, or widen the scope in recipe.toml.",
        )
    data = port.run(command, args)
    if command == "list-apps":
        return {"apps": [each for each in data["apps"] if in_scope(each["name"])]}
    if command == "list-windows":
        return [each for each in data if in_scope(each["app_name"])]
    return data
