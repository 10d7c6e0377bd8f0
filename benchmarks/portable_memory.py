"""How the portable back end's memory grows as it reads, and that it starts afresh.

Usage: python -m benchmarks.portable_memory
"""

import asyncio
import os
import time

import psutil

from deskhand.backends.portable.backend import PortableBackend
from deskhand.backends.portable.worker_pool import HANDLE_BUDGET
from deskhand.conformance import oracle
from deskhand.core.deadline import Deadline
from deskhand.core.tree import descend
from deskhand.dispatch.caller import Caller
from tests.harness import new_user

BUTTONS = 500
EVERY = 10


def worker_megabytes():
    children = psutil.Process(os.getpid()).children()
    workers = (each for each in children if "portable.worker" in each.cmdline()[-1])
    return [round(each.memory_info().rss / 1e6) for each in workers]


async def measure(env, pid):
    backend, windows = PortableBackend(env), []
    while not windows:
        apps = await backend.directory.apps(Deadline(5000), str(pid))
        windows = await backend.directory.windows(apps, Deadline(5000))
    elements, began = 0, time.monotonic()
    for count in range(HANDLE_BUDGET // BUTTONS + EVERY + 1):
        tree = await backend.reader.read(windows[0], Deadline(60_000))
        elements += sum(1 for _ in descend(tree.root))
        if count % EVERY == 0:
            print(f"{elements:6} elements read; the workers hold {worker_megabytes()} MB")
    print(f"{elements / (time.monotonic() - began):.0f} elements a second")
    await backend.close()


if __name__ == "__main__":
    with new_user(desktop=True) as user:
        env = Caller({}, user.env).env
        with oracle.started(env) as app:
            app.tell("twins", BUTTONS)
            asyncio.run(measure(env, app.about["pid"]))
