"""The last read of each large window, kept with its picture to serve as the next diff's baseline.

Only a baseline is ever taken from here. What a reply says of the present is always read anew.
"""

import asyncio
import time
from collections.abc import Awaitable, Iterable, Mapping

from deskhand.backends.protocol import Detail
from deskhand.core.tree import Tree
from deskhand.core.windows import Window
from deskhand.engine.job import Job, LastRead
from deskhand.engine.observe.pictures import Shot, shoot

FOR_A_VIEW = Detail(concealed=False)
# Over a frame. By then an app has drawn whatever it did before the command, or is still at it.
_DRAWING_SECONDS = 0.02


async def remembered(job: Job, window: Window, reading: Awaitable[Tree]) -> Tree:
    """A window that is known to be large is pictured while its app answers."""
    shots = {}
    if window.id in job.caches.last_reads:
        tree, shots[window.id] = await asyncio.gather(reading, shoot(job, window))
    else:
        tree = await reading
    await remember(job, job.started, [(window, tree)], shots)
    return tree


async def remember(
    job: Job, began: float, reads: Iterable[tuple[Window, Tree]], shots: Mapping[str, Shot]
) -> None:
    """In place of all that was kept. `began` is when the reading did; `shots` came since."""
    kept = {}
    for window, tree in reads:
        if tree.complete and tree.is_large and not job.ocr:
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
