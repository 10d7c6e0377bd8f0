"""Reloading a list whose app moves its rows and leaves their old texts in the tree.

A toolkit may keep each cell's text from when it was first asked for. An app that reorders its
rows without telling it then names each row after another, and only its own reload mends that.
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

# Such an app passes its work from thread to thread, and puts some off for 125 ms.
_IDLE_SECONDS, _SAMPLE_SECONDS = 0.17, 0.005
_LEAST_MS = 3000
# For a look, which must also work while the app copies files for minutes.
_BUSY_MS = 1000


async def reload_rows(job: Job, window: Window, *, to_act: bool = False) -> bool:
    """If an action has come since the last time, or is to come. Whether it has reloaded now."""
    reader, reloaded = job.backend.reader, job.caches.reloaded
    if window.kind != "window" or window.address is None:
        return False
    names = (await reader.quirks(window, job.deadline)).reload_button
    acted = job.lease.last_released
    due = max(job.started, acted) if to_act else acted
    if not names or reloaded.get(window.id, -math.inf) >= due:
        return False
    deadline = job.deadline.at_least(_LEAST_MS)
    # The last action's work may yet move a row.
    if not await _comes_to_rest(job, window, deadline if to_act else Deadline(_BUSY_MS), acted):
        if to_act:
            raise _still_working(window)
        return False
    began, root = time.monotonic(), NodePath((await reader.read(window, deadline)).root)
    buttons = (place for bar in root.walk() if bar.node.role == "toolbar" for place in bar.walk())
    button = next((e for e in buttons if e.node.role == "button" and e.node.name in names), None)
    route = button and await job.backend.actor.invoke(Element(window, button), "Click", deadline)
    if route:
        await route.send()
        if not await _comes_to_rest(job, window, deadline, time.monotonic()):
            raise _still_working(window)
    reloaded[window.id] = began
    return bool(route)


async def reload_rows_around(job: Job, element: Element) -> bool:
    """Before an action in a table, whose rows a person or a change of files may have moved too."""
    window, place = element
    table = next((each for each in place.lineage() if each.node.grid), None)
    if table is None or not (await job.backend.reader.quirks(window, job.deadline)).reload_button:
        return False
    if "focused" not in table.node.states and _is_in_tab(table):
        root = NodePath((await job.backend.reader.read(window, job.deadline)).root)
        panes = (each for each in root.walk() if each.node.grid and _is_in_tab(each))
        if sum("hidden" not in each.node.states for each in panes) > 1:
            raise DeskhandError(
                Code.ACTION_FAILED,
                "In a split view, only the pane with the focus is sure to be up to date",
                "Nothing was sent. `mouse-click` inside this pane's list first, and look again. "
                "`get REF --property bounds` tells where a row is.",
            )
    return await reload_rows(job, window, to_act=True)


def _is_in_tab(place: NodePath) -> bool:
    return any(each.node.role == "tab" for each in place.ancestors())


async def _comes_to_rest(job: Job, window: Window, deadline: Deadline, since: float) -> bool:
    while True:
        if job.backend.directory.is_working(window.process):
            since = time.monotonic()
            if deadline.expired:
                return False
        elif time.monotonic() - since >= _IDLE_SECONDS:
            return True
        await asyncio.sleep(_SAMPLE_SECONDS)


def _still_working(window: Window) -> DeskhandError:
    return DeskhandError(
        Code.TIMEOUT,
        f"{window.app} is still working, and until it has done its rows may be out of date",
        "Try again with a longer --timeout-ms.",
        kind=Kind.DEADLINE,
    )
