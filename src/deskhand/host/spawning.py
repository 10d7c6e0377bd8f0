"""Starting programs that outlive the command that started them."""

import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from typing import Any


def spawn(
    command: Sequence[str],
    env: Mapping[str, str],
    *,
    cwd: str | None,
    stdout: int = subprocess.DEVNULL,
    stderr: int = subprocess.DEVNULL,
    keep: Sequence[int] = (),
) -> "subprocess.Popen[bytes]":
    """Start a program in a session of its own, holding none of the caller's pipes open.

    It inherits the descriptors in `keep`, but not on Windows.
    """

    def start(**how: Any) -> "subprocess.Popen[bytes]":
        return subprocess.Popen(
            command, env=env, cwd=cwd, stdin=subprocess.DEVNULL, stdout=stdout, stderr=stderr, **how
        )

    if sys.platform == "win32":
        # With no console at all, a console program that it starts in turn would open a window.
        apart = subprocess.CREATE_NEW_PROCESS_GROUP | subprocess.CREATE_NO_WINDOW
        try:
            # Terminals and MCP clients end all that is in their job, unless it may leave.
            child = start(creationflags=apart | subprocess.CREATE_BREAKAWAY_FROM_JOB)
        except PermissionError:
            child = start(creationflags=apart)
    else:
        child = start(pass_fds=keep, start_new_session=True)
    # A caller that lives on, such as a server or a test run, would otherwise collect zombies.
    threading.Thread(target=child.wait, daemon=True).start()
    return child
