"""screenshot. The caller writes the file."""

import asyncio
import base64
import io

from deskhand.backends.protocol import Picture
from deskhand.core.errors import invalid
from deskhand.core.geometry import Rect
from deskhand.core.tree import Place
from deskhand.core.vocabulary import OUT_OF_SIGHT
from deskhand.core.windows import Window
from deskhand.engine.job import Job
from deskhand.engine.registry import handler
from deskhand.engine.seeing.presenting import caveats
from deskhand.engine.seeing.scope import window_in_scope
from deskhand.spec.observation import Screenshot, ScreenshotReply


@handler
async def screenshot(job: Job, args: Screenshot) -> ScreenshotReply:
    subject = await _subject(job, args)
    picture = await job.backend.screen.capture(subject, job.deadline)
    reply: ScreenshotReply = {"window_id": subject.id} if isinstance(subject, Window) else {}
    if args.annotate and isinstance(subject, Window):
        reply |= await _annotate(job, subject, picture)
    png = io.BytesIO()
    await asyncio.to_thread(picture.image.save, png, "PNG", compress_level=3)
    reply |= {
        "format": "png",
        "width": picture.image.width,
        "height": picture.image.height,
        "scale_factor": 1.0,
        "bounds": picture.bounds.to_json(),
        "data": base64.b64encode(png.getvalue()).decode(),
    }
    return reply | {"occluded": True} if picture.occluded else reply


async def _annotate(job: Job, window: Window, picture: Picture) -> ScreenshotReply:
    from deskhand.engine.seeing.annotating import annotate

    tree = await job.backend.reader.read(window, job.deadline)
    # A row is drawn as its cells, and a table as its rows.
    places = [
        each
        for each in Place(tree.root).walk()
        if each.node.interactive
        and not each.node.states & OUT_OF_SIGHT
        and not (each.node.role == "row" and any(c.role == "cell" for c in each.node.children))
    ]
    bounds = await job.backend.reader.bounds(window, places, job.deadline)
    bounds = {address: rect for address, rect in bounds.items() if rect.overlap(picture.bounds)}
    places = [each for each in places if each.node.address in bounds]
    saved = job.save(window, tree, places)
    annotate(picture, {ref.partition(":")[2]: bounds[at] for at, ref in saved.refs.items()})
    refs = [
        {"ref_id": saved.refs[node.address], "role": node.role, "name": node.name}
        for node in (each.node for each in places)
    ]
    reply: ScreenshotReply = {"snapshot_id": saved.snapshot_id, "refs": refs}
    return {**reply, **caveats(tree, Place(tree.root))}


async def _subject(job: Job, args: Screenshot) -> Window | Rect:
    if args.scope.is_named or args.annotate:
        return await window_in_scope(job, args.scope, job.deadline)
    displays = await job.backend.screen.displays(job.deadline)
    index = args.screen or 0
    if index >= len(displays):
        raise invalid(f"There is no display {index}", f"Use 0 to {len(displays) - 1}.")
    return displays[index].bounds
