"""Reloading a list whose app moves its rows and leaves their old texts in the tree.

GTK3 keeps each cell's text from when it was first asked for. An app that reorders its rows
without telling GTK then names each row after another, and only its own reload mends that.
"""

import asyncio
import math
import time

from deskhand.backends.protocol import Element
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.tree import NodePath
from deskhand.core.windows import Window
from deskhand.engine.job import Job

# Such an app passes its work from thread to thread, and puts some off for 25 ms.
_IDLE_MS, _SAMPLE_SECONDS = 50, 0.005
_LEAST_MS = 3000


async def reload_rows(job: Job, window: Window, moment: float = 0) -> bool:
    """Unless that was done since this moment and the last action. Whether it has reloaded now."""
    reader, reloaded = job.backend.reader, job.caches.reloaded
    if window.kind != "window" or window.address is None:
        return False
    names = (await reader.quirks(window, job.deadline)).reload_button
    if not names or reloaded.get(window.id, -math.inf) >= max(moment, job.lease.last_released):
        return False
    deadline = job.deadline.at_least(_LEAST_MS)
    # The last action's work may yet move a row.
    await _until_idle(job, window, deadline)
    began, root = time.monotonic(), NodePath((await reader.read(window, deadline)).root)
    buttons = (place for bar in root.walk() if bar.node.role == "toolbar" for place in bar.walk())
    button = next((e for e in buttons if e.node.role == "button" and e.node.name in names), None)
    route = button and await job.backend.actor.invoke(Element(window, button), "Click", deadline)
    if route:
        await route.send()
        await _until_idle(job, window, deadline)
    reloaded[window.id] = began
    return bool(route)


async def _until_idle(job: Job, window: Window, deadline: Deadline) -> None:
    idle = Deadline(_IDLE_MS)
    while not idle.expired:
        await asyncio.sleep(_SAMPLE_SECONDS)
        if not job.backend.directory.is_working(window.process):
            continue
        idle = Deadline(_IDLE_MS)
        if deadline.expired:
            raise DeskhandError(
                Code.TIMEOUT,
                f"{window.app} is still working, and its rows may be out of date until it rests",
                "Try again with a longer --timeout-ms.",
                kind=Kind.DEADLINE,
            )
