"""screenshot: cropped, shrunk, and with refs drawn on it. The caller writes the file."""

import asyncio
import base64
import io
from collections.abc import Mapping

from deskhand.backends.protocol import Picture
from deskhand.core.edits import parse_number
from deskhand.core.errors import invalid
from deskhand.core.geometry import Point, Rect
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
    region = None if args.region is None else _parse_region(args.region)
    subject = await _subject(job, args, region)
    picture = await job.backend.screen.capture(subject, job.deadline)
    picture = picture._replace(image=picture.image.copy())
    window = subject if isinstance(subject, Window) else None
    # Where the mouse commands count from.
    origin = Point(*picture.bounds[:2]) if window else Point(0, 0)
    if region:
        picture = _cropped(picture, region, origin)
    if args.max_size:
        await asyncio.to_thread(picture.image.thumbnail, (args.max_size, args.max_size))
    reply: ScreenshotReply = {"window_id": window.id} if window else {}
    if args.annotate and window:
        reply |= await _annotate(job, window, picture)
    png = io.BytesIO()
    await asyncio.to_thread(picture.image.save, png, "PNG", compress_level=3)
    reply |= {
        "format": "png",
        "width": picture.image.width,
        "height": picture.image.height,
        "scale_factor": _scale(picture),
        "bounds": picture.bounds.to_json(),
        "data": base64.b64encode(png.getvalue()).decode(),
    }
    part = picture.bounds.moved(-origin.x, -origin.y)
    if region:
        reply["region"] = part.to_json()
    if flaw := await _flaw(job, picture) if window else None:
        reply["occluded"] = True
    is_as_counted = _scale(picture) == 1 and not (region and any(part[:2]))
    aiming = None if is_as_counted else _aiming(part, _scale(picture))
    if advice := " ".join(filter(None, [flaw, aiming, reply.get("suggestion")])):
        reply["suggestion"] = advice
    return reply


def _parse_region(text: str) -> Rect:
    parts = [parse_number(part) for part in text.split(",")]
    numbers = [round(each) for each in parts if each is not None]
    if not len(parts) == len(numbers) == 4 or min(numbers[2:]) < 1:
        raise invalid(
            f"Invalid region {text!r}",
            "Write it as X,Y,W,H, such as 10,10,120,40, with a width and a height of 1 or more.",
        )
    return Rect(*numbers)


def _cropped(picture: Picture, region: Rect, origin: Point) -> Picture:
    whole = picture.bounds
    part = region.moved(*origin).overlap(whole)
    if part is None:
        raise invalid(
            "The region is outside what is pictured",
            "Choose a part of {},{},{},{}.".format(*whole.moved(-origin.x, -origin.y)),
        )
    is_clear = picture.covers and not any(each.area.overlap(part) for each in picture.covers)
    return picture._replace(
        image=picture.image.crop(part.moved(-whole.x, -whole.y).corners),
        bounds=part,
        occluded=picture.occluded and not is_clear,
    )


def _scale(picture: Picture) -> float:
    return max(picture.image.size) / max(picture.bounds[2:])


def _aiming(part: Rect, scale: float) -> str:
    x, y = (
        (f"{start} + " if start else "") + axis + (f" * {1 / scale:.5g}" if scale != 1 else "")
        for start, axis in zip(part[:2], "xy", strict=True)
    )
    return f"For the mouse, the picture's point x,y is {x}, {y}."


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
    (x, y, _, _), scale = picture.bounds, _scale(picture)
    boxes = {label: rect.moved(-x, -y).scaled(scale) for label, rect in marks.items()}
    for x, y, width, height in boxes.values():
        pen.rectangle((x, y, x + max(width - 1, 0), y + max(height - 1, 0)), outline=_INK)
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


async def _subject(job: Job, args: Screenshot, region: Rect | None) -> Window | Rect:
    if args.scope.is_named or args.annotate:
        return await window_in_scope(job, args.scope, job.deadline)
    displays = await job.backend.screen.displays(job.deadline)
    index = args.screen or 0
    if region and args.screen is None:
        parts = [each.bounds.overlap(region) for each in displays]
        sizes = [part.width * part.height if part else 0 for part in parts]
        index = sizes.index(max(sizes))
    if index >= len(displays):
        raise invalid(f"There is no display {index}", f"Use 0 to {len(displays) - 1}.")
    return displays[index].bounds
