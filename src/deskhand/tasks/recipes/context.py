"""What a recipe's `plan` is given. All of it is public, for good."""

import os
import stat
from collections.abc import Callable, Mapping
from typing import Any

from deskhand.core.errors import Json, invalid
from deskhand.fs import vault

# Runs a command, given its name and arguments.
Look = Callable[[str, Mapping[str, object]], object]


class Context:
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
