"""Starting programs that outlive the command that started them."""

import subprocess
import threading
from collections.abc import Mapping, Sequence


def spawn(
    command: Sequence[str],
    env: Mapping[str, str],
    *,
    cwd: str | None,
    stdout: int = subprocess.DEVNULL,
    stderr: int = subprocess.DEVNULL,
    keep: Sequence[int] = (),
) -> "subprocess.Popen[bytes]":
    """Start a program in a session of its own, holding none of the caller's pipes open."""
    child = subprocess.Popen(
        command,
        env=env,
        cwd=cwd,
        stdin=subprocess.DEVNULL,
        stdout=stdout,
        stderr=stderr,
        pass_fds=keep,
        start_new_session=True,
    )
    # A caller that lives on, such as a server or a test run, would otherwise collect zombies.
    threading.Thread(target=child.wait, daemon=True).start()
    return child
