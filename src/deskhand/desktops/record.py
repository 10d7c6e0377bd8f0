"""The desktop record: what is stored about a private desktop, and how to enter it."""

import json
import os
import re
from collections.abc import Mapping
from typing import NamedTuple, NotRequired, TypedDict

from deskhand.core.errors import Code, DeskhandError, Kind, invalid
from deskhand.core.process import Process
from deskhand.desktops.environment import LEAKS
from deskhand.host import processes
from deskhand.host.folders import private_folder, replace_file, runtime_folder
from deskhand.host.paths import DESKTOP_MARK, SANDBOX

FORMAT_VERSION = 1
# Set only for programs that deskhand starts, never by `desktop env`: `stop` ends its bearers.
MARK = DESKTOP_MARK


class SandboxJson(TypedDict):
    # Where its changes are stored.
    path: str
    # Those whose real files it shows.
    folders: list[str]
    network: bool
    # What it cannot stop on this system.
    warnings: list[str]


class DesktopJson(TypedDict):
    name: str
    display: str | None
    wayland: bool
    folder: str
    # By service.
    pids: dict[str, int]
    sandbox: NotRequired[SandboxJson]


class DesktopRecord(NamedTuple):
    name: str
    folder: str
    token: str
    variables: dict[str, str]
    services: dict[str, Process]
    ready: bool
    sandbox: SandboxJson | None = None

    @property
    def running(self) -> bool:
        return self.ready and all(map(processes.is_running, self.services.values()))

    @property
    def lacks_only_its_manager(self) -> bool:
        ended = [name for name, each in self.services.items() if not processes.is_running(each)]
        return self.ready and ended == ["window_manager"]

    @property
    def display(self) -> str | None:
        return display_in(self.variables)

    @property
    def wayland(self) -> bool:
        return self.variables["XDG_SESSION_TYPE"] == "wayland"

    @property
    def marks(self) -> dict[str, str]:
        """The variables without which a program would escape `stop`, or the sandbox."""
        return {MARK: self.token} | ({SANDBOX: self.variables[SANDBOX]} if self.sandbox else {})

    def enter(self, env: Mapping[str, str]) -> dict[str, str]:
        """The environment for a program that deskhand starts on this desktop."""
        kept = {key: value for key, value in env.items() if key not in LEAKS}
        return {**kept, **self.variables, MARK: self.token}

    def adopt(self, process: Process) -> None:
        """Have `stop` end this process even if it rewrites its environment, as Chromium does."""
        with open(f"{self.folder}/adopted", "a") as file:
            file.write(f"{process.pid} {process.instance}\n")

    def adopted(self) -> set[Process]:
        try:
            with open(f"{self.folder}/adopted") as file:
                return {Process(int(pid), instance) for pid, instance in map(str.split, file)}
        except FileNotFoundError:
            return set()

    def save(self) -> None:
        fields = {"version": FORMAT_VERSION, **self._asdict()}
        replace_file(f"{self.folder}/desktop.json", json.dumps(fields).encode())

    def to_json(self) -> DesktopJson:
        fields: DesktopJson = {
            "name": self.name,
            "display": self.display,
            "wayland": self.wayland,
            "folder": self.folder,
            "pids": {service: process.pid for service, process in self.services.items()},
        }
        return fields | {"sandbox": self.sandbox} if self.sandbox else fields


def display_in(env: Mapping[str, str]) -> str | None:
    return env.get("WAYLAND_DISPLAY") or env.get("DISPLAY")


def root(env: Mapping[str, str]) -> str:
    return private_folder(os.path.join(runtime_folder(env), "desktops"))


def folder_of(name: str, env: Mapping[str, str]) -> str:
    name = checked(name)
    return os.path.join(root(env), name)


def checked(name: str) -> str:
    # Short, because socket paths below the folder are limited to 107 bytes.
    if not re.fullmatch(r"[A-Za-z0-9][A-Za-z0-9_-]{0,23}", name):
        raise invalid(
            f"Invalid desktop name {name!r}",
            "Use 1 to 24 letters, digits, '-' or '_', starting with a letter or digit.",
        )
    return name


def load(name: str, env: Mapping[str, str]) -> DesktopRecord | None:
    try:
        with open(f"{folder_of(name, env)}/desktop.json") as file:
            fields = json.load(file)
    except (FileNotFoundError, ValueError):
        return None
    fields["services"] = {key: Process(*value) for key, value in fields["services"].items()}
    return DesktopRecord(**{key: fields[key] for key in DesktopRecord._fields if key in fields})


def require(name: str, env: Mapping[str, str]) -> DesktopRecord:
    desktop = load(name, env)
    if desktop is None or not desktop.running:
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"The private desktop {name!r} is not running",
            f"Run: deskhand desktop start {name}",
            kind=Kind.DESKTOP_NOT_RUNNING,
        )
    return desktop
