"""VNC server for `desktop view`, through x11vnc."""

import contextlib
import re
import secrets
import shutil
import string
import time
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.process import Process
from deskhand.desktops import record
from deskhand.desktops.record import DesktopRecord
from deskhand.host import processes
from deskhand.host.folders import remove_file, replace_file
from deskhand.host.locks import locked
from deskhand.host.processes import spawn

HOST = "127.0.0.1"
_START_MS = 20_000
_POLL_SECONDS = 0.02
# VNC authentication ignores anything after these.
_PASSWORD_LENGTH = 8
_OPTIONS = (
    # The user's ~/.x11vncrc could undo any of the rest.
    "-norc",
    *("-listen", HOST, "-allow", HOST),
    # x11vnc and its library each open an IPv6 socket of their own.
    *("-no6", "-noipv6", "-rfbportv6", "-1"),
    # No program on the desktop may reconfigure it.
    *("-safer", "-nocmds"),
    # Being watched must not change how keys repeat, nor leave shared memory behind.
    *("-repeat", "-noshm"),
    *("-forever", "-shared", "-quiet"),
)


class VncServer(NamedTuple):
    port: int
    password: str
    process: Process


def start(name: str, env: Mapping[str, str], *, control: bool) -> VncServer:
    """It replaces the desktop's earlier server, so that only the newest password works."""
    deadline = Deadline(_START_MS)
    with locked(f"{record.folder_of(name, env)}.lock", deadline, f"desktop {name!r}"):
        desktop = record.require(name, env)
        if desktop.wayland:
            raise DeskhandError(
                Code.ACTION_NOT_SUPPORTED,
                f"The desktop {name!r} runs Wayland, and x11vnc shows only X11",
                "Look at it with `screenshot`, or start one without --wayland.",
            )
        if not shutil.which("x11vnc", path=env.get("PATH")):
            raise DeskhandError(
                Code.PLATFORM_NOT_SUPPORTED,
                "Watching a private desktop needs x11vnc",
                "Run: sudo apt-get install x11vnc",
            )
        current = Path(desktop.folder, "vnc.pid")
        with contextlib.suppress(FileNotFoundError):
            pid, instance = current.read_text().split()
            processes.end([Process(int(pid), instance)])
        server = _serve(desktop, env, deadline, control=control)
        replace_file(str(current), f"{server.process.pid} {server.process.instance}".encode())
        return server


def _serve(
    desktop: DesktopRecord, env: Mapping[str, str], deadline: Deadline, *, control: bool
) -> VncServer:
    alphabet = string.ascii_letters + string.digits
    password = "".join(secrets.choice(alphabet) for _ in range(_PASSWORD_LENGTH))
    secret, log = f"{desktop.folder}/vnc.password", Path(desktop.folder, "vnc.log")
    command = ["x11vnc", *_OPTIONS, "-passwdfile", secret, *([] if control else ["-viewonly"])]
    replace_file(secret, f"{password}\n".encode())
    try:
        with log.open("wb") as file:
            output = file.fileno()
            child = spawn(command, desktop.enter(env), cwd="/", stdout=output, stderr=output)
        process = processes.identify(child.pid)
        while process and processes.is_running(process) and not deadline.expired:
            if announced := re.search(rb"^PORT=(\d+)\n", log.read_bytes(), re.MULTILINE):
                return VncServer(int(announced[1]), password, process)
            time.sleep(_POLL_SECONDS)
    finally:
        remove_file(secret)
    child.kill()
    said = " ".join(log.read_text(errors="replace").split())[-400:]
    raise DeskhandError(
        Code.ACTION_FAILED,
        f"x11vnc did not start: {said or 'it printed nothing'}",
        "Fix the cause that it names, then run `deskhand desktop view` again.",
    )
