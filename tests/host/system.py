"""What the tests of the host layer share."""

import contextlib
import ctypes
import subprocess
import sys

from tests.harness import WINDOWS

WINE = WINDOWS and hasattr(ctypes.WinDLL("ntdll"), "wine_get_version")


@contextlib.contextmanager
def python(code, *argv, env=None):
    """Another process, with pipes to it, which does not outlive the block."""
    command = [sys.executable, "-u", "-c", code, *map(str, argv)]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, env=env, **pipes) as child:
        try:
            yield child
        finally:
            child.kill()
