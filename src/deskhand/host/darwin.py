"""Facts about processes on macOS. It has run with psutil's Linux build, and never on macOS."""

import os
import sys

from deskhand.core.process import Process, Status

assert sys.platform != "win32"


def status(pid: int) -> Status | None:
    # Every CLI call loads this module, and few ask anything of it.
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
            return Status(
                Process(pid, f"{started:.6f}"),
                comm=found.name(),
                stopped=state == psutil.STATUS_STOPPED,
                parent=found.ppid(),
                session=os.getsid(pid),
            )
    except (psutil.Error, OSError):
        return None
