"""The context that a recipe's `plan` is given: its root, its inputs and a view of the desktop."""

import os
import re
import stat
from collections.abc import Callable, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any

from deskhand.core.errors import Json, invalid
from deskhand.fs import vault
from deskhand.spec import COMMANDS
from deskhand.spec.apps import AppsReply, ListApps, ListDisplays, ListSurfaces, ListWindows
from deskhand.spec.model import Via
from deskhand.spec.shared import Scoped
from deskhand.tasks.environment import Port, validated
from deskhand.tasks.plan import Capability
from deskhand.tasks.scopes import denied

# Runs a command, given its name and arguments.
Look = Callable[[str, Mapping[str, object]], object]


class Context:
    """All of it is public, for good."""

    def __init__(self, root: str, inputs: Json, home: str, look: Look) -> None:
        self.root = root
        self.inputs = inputs
        self._home = os.path.realpath(home)
        self._look = look

    def entries(self, folder: str = ".") -> list[os.DirEntry[str]]:
        """What a folder in the root holds, by name, without what no task may touch."""
        with os.scandir(self._path_of(os.fspath(folder))) as found:
            kept = [entry for entry in found if not self._is_ours(entry.name, entry.path)]
        return sorted(kept, key=lambda entry: entry.name)

    def look(self, command: str, /, **args: object) -> Any:
        """The data of a command that reads the desktop."""
        return self._look(command, args)

    def _path_of(self, folder: str) -> str:
        parts = [part for part in folder.split("/") if part not in ("", ".")]
        if os.path.isabs(folder) or ".." in parts:
            raise invalid(f"{folder!r} is not a path in the root", "Give it relative to the root.")
        path = self.root
        for part in parts:
            path = os.path.join(path, part)
            if self._is_ours(part, path) or stat.S_ISLNK(os.lstat(path).st_mode):
                raise invalid(
                    f"{path} is a link, or one of deskhand's own folders",
                    "A task enters neither. Name another folder.",
                )
        return path

    def _is_ours(self, name: str, path: str) -> bool:
        return name.casefold().startswith(vault.PREFIX) or path == self._home


def look(
    port: Port, capabilities: Sequence[Capability], name: str, args: Mapping[str, object]
) -> object:
    """Only reading, and only the apps that the recipe declared."""
    scopes = [each.scope for each in capabilities if each.id in ("ui.read", "ui.input")]

    def in_scope(app: str) -> bool:
        return any(fnmatchcase(app.casefold(), scope.casefold()) for scope in scopes)

    if name not in COMMANDS or Via.RECIPE not in COMMANDS[name].via:
        allowed = [spec.name for spec in COMMANDS.values() if Via.RECIPE in spec.via]
        raise denied(
            f"A recipe cannot run {name!r:.80} while it plans",
            f"Return it as a step. A recipe can look with: {', '.join(allowed)}.",
        )
    if not scopes:
        raise denied(f"{name} needs the capability ui.read", "Declare it in recipe.toml.")
    match command := validated(COMMANDS[name].type, args):
        case ListDisplays():
            return port.run(command)
        case ListApps():
            return AppsReply(apps=[a for a in port.run(command)["apps"] if in_scope(a["name"])])
        case ListWindows():
            return [window for window in port.run(command) if in_scope(window["app_name"])]
        case Scoped(app=app) | ListSurfaces(app=app) if app and in_scope(app):
            return port.run(command)
    raise denied(
        f"{name} needs an `app` in the recipe's scope, which is {', '.join(scopes)}",
        "Name such an app, or widen the scope in recipe.toml.",
    )


def pattern_in(context: Context, key: str) -> re.Pattern[str]:
    try:
        return re.compile(context.inputs[key], re.IGNORECASE)
    except (re.error, OverflowError) as failure:
        raise invalid(
            f"The input {key} is not a regular expression: {failure}",
            "Put \\ before a sign that stands for itself.",
        ) from None
