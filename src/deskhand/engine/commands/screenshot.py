"""screenshot, with refs drawn on it for --annotate. The caller writes the file."""

import asyncio
import base64
import io
from collections.abc import Mapping

from deskhand.backends.protocol import Picture
from deskhand.core.errors import invalid
from deskhand.core.geometry import Rect
from deskhand.core.tree import NodePath
from deskhand.core.vocabulary import OUT_OF_SIGHT
from deskhand.core.windows import Window
from deskhand.engine.job import Job
from deskhand.engine.observe.pictures import is_partly_off_screen
from deskhand.engine.observe.scope import window_in_scope
from deskhand.engine.observe.snapshot import caveats
from deskhand.engine.registry import handler
from deskhand.spec.observation import Screenshot, ScreenshotReply

_INK = "#d6006c"
_FONT_PIXELS = 11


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
    if isinstance(subject, Window) and (flaw := await _flaw(job, picture)):
        advice = " ".join(filter(None, [flaw, reply.get("suggestion")]))
        reply |= {"occluded": True, "suggestion": advice}
    return reply


async def _flaw(job: Job, picture: Picture) -> str | None:
    if picture.occluded:
        return "The picture shows what covers part of the window. `focus-window` raises it."
    if await is_partly_off_screen(job, picture.bounds, job.deadline):
        return "The black part is off the screen. `maximize` brings it into view."
    return None


def _draw(picture: Picture, marks: Mapping[str, Rect]) -> None:
    # Slow to load, and most engines never draw.
    from PIL import ImageDraw, ImageFont

    pen = ImageDraw.Draw(picture.image)
    font = ImageFont.load_default(_FONT_PIXELS)
    boxes = {
        label: (rect.x - picture.bounds.x, rect.y - picture.bounds.y, rect.width, rect.height)
        for label, rect in marks.items()
    }
    for x, y, width, height in boxes.values():
        pen.rectangle((x, y, x + width - 1, y + height - 1), outline=_INK)
    # Labels last, so that no box crosses one; and above their box, so that its text shows.
    for label, (x, y, _, _) in boxes.items():
        corner = (max(x, 0) + 1, max(y - _FONT_PIXELS + 2, 0))
        left, top, right, bottom = pen.textbbox(corner, label, font)
        pen.rectangle((left - 1, top - 1, right + 1, bottom + 1), fill=_INK)
        pen.text(corner, label, "white", font)


async def _annotate(job: Job, window: Window, picture: Picture) -> ScreenshotReply:

    tree = await job.backend.reader.read(window, job.deadline)
    # A row is drawn as its cells, and a table as its rows.
    places = [
        each
        for each in NodePath(tree.root).walk()
        if each.node.interactive
        and not each.node.states & OUT_OF_SIGHT
        and not (each.node.role == "row" and any(c.role == "cell" for c in each.node.children))
    ]
    bounds = await job.backend.reader.bounds(window, places, job.deadline)
    bounds = {address: rect for address, rect in bounds.items() if rect.overlap(picture.bounds)}
    places = [each for each in places if each.node.address in bounds]
    issued = job.save(window, tree, places)
    _draw(picture, {ref.partition(":")[2]: bounds[at] for at, ref in issued.refs.items()})
    refs = [
        {"ref_id": issued.refs[node.address], "role": node.role, "name": node.name}
        for node in (each.node for each in places)
    ]
    reply: ScreenshotReply = {"snapshot_id": issued.snapshot_id, "refs": refs}
    return {**reply, **caveats(tree, NodePath(tree.root))}


async def _subject(job: Job, args: Screenshot) -> Window | Rect:
    if args.scope.is_named or args.annotate:
        return await window_in_scope(job, args.scope, job.deadline)
    displays = await job.backend.screen.displays(job.deadline)
    index = args.screen or 0
    if index >= len(displays):
        raise invalid(f"There is no display {index}", f"Use 0 to {len(displays) - 1}.")
    return displays[index].bounds
