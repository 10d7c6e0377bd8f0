"""Process information from psutil, for macOS and Windows, which have no /proc.

It has never run on macOS. Another user's process shows neither command line nor environment.
"""

import os
import sys

from deskhand.core.process import Process, ProcessStatus

# psutil is imported when needed: every CLI call loads this module, and few ask anything of it.


def pids() -> list[int]:
    import psutil

    return psutil.pids()


def command_line(pid: int) -> list[str]:
    import psutil

    try:
        return psutil.Process(pid).cmdline() or [""]
    except (psutil.Error, OSError):
        return [""]


def environment(pid: int) -> list[str]:
    import psutil

    try:
        return [f"{name}={value}" for name, value in psutil.Process(pid).environ().items()]
    except (psutil.Error, OSError):
        return []


# Windows has a faster way, in `windows/processes.py`.
if sys.platform != "win32":

    def status(pid: int) -> ProcessStatus | None:
        import psutil

        if pid <= 0:
            return None
        try:
            found = psutil.Process(pid)
            with found.oneshot():
                state = found.status()
                if state == psutil.STATUS_ZOMBIE:
                    return None
                # The public `create_time` moves when the clock is set.
                _, started = found._ident  # type: ignore[attr-defined]
                return ProcessStatus(
                    Process(pid, f"{started:.6f}"),
                    comm=found.name(),
                    stopped=state == psutil.STATUS_STOPPED,
                    parent=found.ppid(),
                    session=os.getsid(pid),
                )
        except (psutil.Error, OSError):
            return None
