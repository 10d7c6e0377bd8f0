"""Facts about processes, from /proc, and signals that cannot reach a recycled pid."""

import contextlib
import functools
import os
import signal
import time
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from deskhand.core.deadline import Deadline
from deskhand.core.process import Process

_COMM_LIMIT = 15


class Status(NamedTuple):
    process: Process
    comm: str
    stopped: bool
    parent: int
    session: int


def status(pid: int) -> Status | None:
    """None for a process that has exited, whether or not it has been reaped."""
    line = _read(pid, "stat")
    head, _, tail = line.rpartition(")")
    fields = tail.split()
    if not fields or fields[0] in "ZX":
        return None
    return Status(
        Process(pid, f"{_boot()}:{fields[19]}"),
        comm=head.partition("(")[2],
        stopped=fields[0] in "Tt",
        parent=int(fields[1]),
        session=int(fields[3]),
    )


def identify(pid: int) -> Process | None:
    found = status(pid)
    return found.process if found else None


def is_running(process: Process) -> bool:
    return identify(process.pid) == process


def command_line(pid: int) -> list[str]:
    return _read(pid, "cmdline").rstrip("\0").split("\0")


def environment(pid: int) -> list[str]:
    return _read(pid, "environ").split("\0")


def program_name(found: Status) -> str:
    """The process name, with what the kernel cut off restored from the command line."""
    if len(found.comm) == _COMM_LIMIT:
        for word in command_line(found.process.pid)[:3]:
            name = os.path.basename(word.partition(" ")[0])
            if name.startswith(found.comm):
                return name
    return found.comm


def everyone() -> list[Status]:
    pids = (int(name) for name in os.listdir("/proc") if name.isdigit())
    return [found for pid in pids if (found := status(pid))]


def ancestry(pid: int) -> Iterator[Status]:
    """The process, then its parent, and so on."""
    while found := status(pid):
        yield found
        pid = found.parent


def send(process: Process, number: signal.Signals) -> None:
    if is_running(process):
        with contextlib.suppress(ProcessLookupError):
            os.kill(process.pid, number)


def end(processes: Iterable[Process], grace_ms: int = 2000) -> list[Process]:
    """Terminate, then kill those that linger. Returns any that survived even that."""
    left = list(processes)
    # A stopped process acts on SIGTERM only once it is continued.
    for signals in ((signal.SIGTERM, signal.SIGCONT), (signal.SIGKILL,)):
        for process in left:
            for number in signals:
                with contextlib.suppress(PermissionError):
                    send(process, number)
        deadline = Deadline(grace_ms)
        while (left := [each for each in left if is_running(each)]) and not deadline.expired:
            time.sleep(0.01)
    return left


def listening_paths(processes: Iterable[Process]) -> set[str]:
    """The socket files that these processes have bound."""
    inodes = set()
    for process in processes:
        folder = f"/proc/{process.pid}/fd"
        with contextlib.suppress(OSError):
            for name in os.listdir(folder):
                with contextlib.suppress(OSError):
                    inodes.add(os.readlink(f"{folder}/{name}"))
    rows = (line.split(None, 7) for line in _read("net", "unix").splitlines())
    return {
        row[7]
        for row in rows
        if len(row) == 8 and f"socket:[{row[6]}]" in inodes and row[7].startswith("/")
    }


@functools.cache
def _boot() -> str:
    return _read("sys", "kernel/random/boot_id")[:8]


def _read(folder: int | str, name: str) -> str:
    try:
        with open(f"/proc/{folder}/{name}", "rb", buffering=0) as file:
            return file.read().decode(errors="replace")
    except OSError:
        return ""
