"""Desktop entries: the installed apps, by the names that menus show."""

import os
import re
import shlex
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from deskhand.host.folders import data_folders


class Entry(NamedTuple):
    id: str
    name: str
    command: list[str]
    window_class: str
    folder: str | None

    @property
    def program(self) -> str:
        words = (word for word in self.command if word != "env" and "=" not in word)
        return os.path.basename(next(words, ""))


def installed(env: Mapping[str, str]) -> Iterator[Entry]:
    """In order of precedence: the user's own first."""
    seen = set()
    for folder in (Path(data, "applications") for data in data_folders(env)):
        for path in sorted(folder.rglob("*.desktop")):
            identifier = "-".join(path.relative_to(folder).with_suffix("").parts)
            if identifier not in seen:
                seen.add(identifier)
                if entry := _read(identifier, path):
                    yield entry


def named(name: str, env: Mapping[str, str]) -> list[Entry]:
    """Those with this id, then those with this name."""
    wanted = name.casefold().removesuffix(".desktop")
    entries = list(installed(env))
    by_id = [entry for entry in entries if entry.id.casefold() == wanted]
    return by_id + [entry for entry in entries if entry.name.casefold() == wanted]


def _read(identifier: str, path: Path) -> Entry | None:
    try:
        text = path.read_text(encoding="utf-8-sig", errors="replace")
        group = text.partition("[Desktop Entry]")[2].partition("\n[")[0]
        keys = dict(re.findall(r"^(\w+)[ \t]*=[ \t]*(.*?)[ \t]*$", group, re.MULTILINE))
        words = shlex.split(keys.get("Exec", "").replace("\\\\", "\\"))
    except (OSError, ValueError):
        return None
    # Field codes such as %U stand for files to open, and there are none.
    command = [word.replace("%%", "%") for word in words if not re.fullmatch(r"%[a-zA-Z]", word)]
    if not command or keys.get("Hidden") == "true":
        return None
    window_class = keys.get("StartupWMClass", "")
    return Entry(identifier, keys.get("Name", ""), command, window_class, keys.get("Path") or None)
