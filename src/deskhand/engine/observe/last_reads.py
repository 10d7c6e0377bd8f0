"""The last read of each large window, kept with its picture to serve as the next diff's baseline.

Only a baseline is ever taken from here. What a reply says of the present is always read anew.
"""

import asyncio
import time
from collections.abc import Iterable, Mapping

from deskhand.core.tree import Tree
from deskhand.core.windows import Window
from deskhand.engine.job import Job, LastRead
from deskhand.engine.observe.pictures import Shot, shoot

# An idle app has drawn by then whatever it did before the command: two frames.
_DRAWING_SECONDS = 0.033


async def remember(
    job: Job,
    began: float,
    took: float,
    reads: Iterable[tuple[Window, Tree]],
    shots: Mapping[str, Shot] = {},
) -> None:
    """In place of all that was kept. `began` and `took` are of the reading; `shots` came since."""
    kept = {}
    for window, tree in reads:
        # A quick read is over before the wait with which `recall` begins.
        if took > _DRAWING_SECONDS and tree.complete and tree.is_large and not job.ocr:
            _, picture = shots.get(window.id) or await shoot(job, window)
            if not isinstance(picture, str):
                kept[window.id] = LastRead(tree, picture, began)
    job.caches.last_reads = kept


async def recall(job: Job, window: Window) -> tuple[Shot, Tree] | None:
    """If no command has acted since it was read, and it looks just as it did."""
    last = job.caches.last_reads.get(window.id)
    if last is None or job.ocr or last.began < job.lease.last_released:
        return None
    await asyncio.sleep(job.started + _DRAWING_SECONDS - time.monotonic())
    if job.backend.directory.is_working(window.process):
        return None
    shot = await shoot(job, window)
    return (shot, last.tree) if shot.looks_like(Shot(window, last.picture)) else None
