"""The X11 input watchdog: a process that releases keys and buttons when the engine cannot.

Arguments: the lifeline's descriptor; and, if it guards one hold, that hold's limit in ms. Without
a limit it guards what the engine is sending: each line on the lifeline lists what may be down.
"""

import os
import select
import signal
import sys
import time


def guard_hold(lifeline: int, limit_ms: int) -> None:
    """Let go at the limit, on a crash, or on being asked to end."""
    end = time.monotonic() + limit_ms / 1000
    signalled, wakeup = os.pipe()
    os.set_blocking(wakeup, False)
    signal.set_wakeup_fd(wakeup)
    for number in (signal.SIGTERM, signal.SIGHUP, signal.SIGINT):
        signal.signal(number, lambda *_: None)
    signal.pthread_sigmask(signal.SIG_SETMASK, ())
    ready = select.select([lifeline, signalled], [], [], limit_ms / 1000)[0]
    # A line is an orderly goodbye, after which the hold runs its course. A bare end is a crash.
    if lifeline in ready and os.read(lifeline, 1):
        select.select([signalled], [], [], max(0, end - time.monotonic()))
    from deskhand.backends.linux.x11 import held_input
    from deskhand.backends.linux.x11.connection import XConnection

    held_input.release(XConnection(os.environ), lambda record: record.watchdog.pid == os.getpid())


def guard_sending(lifeline: int) -> None:
    """The server drops what it has yet to do for a client that dies, releases included."""
    last = ""
    with open(lifeline) as lines:
        for line in lines:
            last = line
    if last.strip():
        from deskhand.backends.linux.x11 import held_input
        from deskhand.backends.linux.x11.connection import XConnection
        from deskhand.backends.linux.x11.xtest import Switch

        switches = [Switch(*map(int, each.split(":"))) for each in last.split()]
        held_input.release_unless_held(XConnection(os.environ), switches)


if __name__ == "__main__":
    lifeline, *limit = map(int, sys.argv[1:])
    if limit:
        guard_hold(lifeline, *limit)
    else:
        guard_sending(lifeline)
