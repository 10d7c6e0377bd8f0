"""What to run for an app's name, so that it starts with accessibility on."""

import os
import shutil
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from deskhand.backends.linux import entries
from deskhand.core.errors import Code, DeskhandError

ACCESSIBLE_ENVIRONMENT = {
    "ACCESSIBILITY_ENABLED": "1",
    "GNOME_ACCESSIBILITY": "1",
    "QT_ACCESSIBILITY": "1",
    "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
    "NO_AT_BRIDGE": "0",
    "AGENT_DESKTOP_LAUNCHED": "1",
}
_CHROMIUM_NAMES = ("chromium", "google-chrome", "microsoft-edge", "brave", "vivaldi", "electron")


class Program(NamedTuple):
    command: list[str]
    folder: str | None
    # What a running instance would answer to.
    name: str

    @property
    def is_chromium(self) -> bool:
        executable = os.path.realpath(self.command[0])
        folder = os.path.dirname(executable)
        # Electron apps keep this file beside their binary, and their launcher in bin/ below it.
        return os.path.basename(executable).startswith(_CHROMIUM_NAMES) or any(
            os.path.exists(os.path.join(folder, up, "chrome_100_percent.pak")) for up in (".", "..")
        )

    def command_line(self, arguments: Sequence[str], *, private: bool) -> list[str]:
        switches = []
        if self.is_chromium:
            switches.append("--force-renderer-accessibility")
        if self.is_chromium and private:
            # With no person to answer it, a keyring prompt freezes the app. On a person's
            # desktop this switch would lock them out of their saved logins.
            switches += ["--password-store=basic", "--no-first-run"]
            # It refuses to start as root otherwise.
            switches += ["--no-sandbox"] if os.geteuid() == 0 else []
        return [*self.command, *switches, *arguments]


def resolve(app: str, env: Mapping[str, str]) -> Program:
    """As a path, a desktop entry's id, a command, then a desktop entry's name."""
    search_path = env.get("PATH", os.defpath)
    executable = shutil.which(app, path=search_path)
    candidates = [] if os.sep in app else entries.named(app, env)
    for entry in candidates:
        by_id = entry.id.casefold() == app.casefold().removesuffix(".desktop")
        found = shutil.which(entry.command[0], path=search_path)
        if found and (by_id or not executable):
            return Program([found, *entry.command[1:]], entry.folder, app)
    if executable:
        return Program([os.path.abspath(executable)], None, os.path.basename(app))
    raise DeskhandError(
        Code.APP_NOT_FOUND,
        f"No program or installed app is called {app!r}",
        "Give a command on PATH, the path of an executable, or a desktop entry's id or name.",
    )
