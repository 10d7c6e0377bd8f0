"""Bus proxies: finds the app behind xdg-dbus-proxy, through which Flatpak apps reach the bus.

The bus names the proxy as the connection's process. Windows, and the limits on apps, go by the
app's own.
"""

import contextlib
import os
from collections.abc import Sequence

from deskhand.backends.linux.bridges import toolkit_of
from deskhand.backends.linux.dbus.connection import socket_path
from deskhand.core.process import Process, ProcessStatus
from deskhand.host import processes

_PROXIES = ("xdg-dbus-proxy", "flatpak-dbus-proxy")
_VARIABLE = "AT_SPI_BUS_ADDRESS="
# Chromium overwrites its variables, but every Flatpak sandbox has the socket here.
_IN_FLATPAK = "/run/flatpak/at-spi-bus"


def is_proxy(found: ProcessStatus) -> bool:
    return processes.program_name(found) in _PROXIES


def clients(proxy: Process) -> list[ProcessStatus]:
    """The processes that were given one of the proxy's sockets, and could use it."""
    sockets = {_file(proxy.pid, path) for path in processes.listening_paths([proxy])} - {None}
    return [
        each
        for each in processes.everyone()
        if _file(each.process.pid, _bus_path(each.process.pid)) in sockets
        and toolkit_of(each.process.pid)
    ]


def choose(candidates: Sequence[ProcessStatus], title: str) -> Process | None:
    """Which of several clients is the app that gives itself this name. None if in doubt."""
    named = [each for each in candidates if title.casefold() in _names(each)] or candidates
    pids = {each.process.pid for each in named}
    # An app's helpers, such as a browser's renderers, inherit its socket.
    eldest = [
        each.process
        for each in named
        if pids.isdisjoint(above.process.pid for above in processes.ancestry(each.parent))
    ]
    return eldest[0] if len(eldest) == 1 else None


def _names(found: ProcessStatus) -> set[str]:
    """Its own, and that of the script that it may be running."""
    words = [processes.program_name(found), *processes.command_line(found.process.pid)[:2]]
    return {os.path.basename(word).casefold() for word in words}


def _bus_path(pid: int) -> str:
    for variable in processes.environment(pid):
        if variable.startswith(_VARIABLE):
            with contextlib.suppress(ConnectionError):
                return socket_path(variable.removeprefix(_VARIABLE))
    return _IN_FLATPAK


def _file(pid: int, path: str) -> tuple[int, int] | None:
    """A sandbox mounts the socket under another name, so files are compared by inode."""
    with contextlib.suppress(OSError, ValueError):
        found = os.stat(f"/proc/{pid}/root{path}")
        return found.st_dev, found.st_ino
    return None
