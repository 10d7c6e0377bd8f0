"""The X11 input watchdog: a process that releases one hold, at its limit or on a crash.

Arguments: the lifeline's descriptor, and the limit in ms.
"""

import os
import select
import sys
import time


def main(lifeline: int, limit_ms: int) -> None:
    end = time.monotonic() + limit_ms / 1000
    # A byte is an orderly goodbye, after which the hold runs its course. A bare end is a crash.
    if select.select([lifeline], [], [], limit_ms / 1000)[0] and os.read(lifeline, 1):
        time.sleep(max(0, end - time.monotonic()))
    from deskhand.backends.linux.x11 import held_input
    from deskhand.backends.linux.x11.connection import XConnection

    held_input.release(XConnection(os.environ), lambda record: record.watchdog.pid == os.getpid())


if __name__ == "__main__":
    main(*map(int, sys.argv[1:]))
