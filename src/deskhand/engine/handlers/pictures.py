"""screenshot. The caller writes the file."""

import asyncio
import base64
import io

from deskhand.core.errors import Json, invalid
from deskhand.core.geometry import Rect
from deskhand.core.windows import Window
from deskhand.engine.job import Handler, Job
from deskhand.engine.scope import window_in_scope


async def screenshot(job: Job) -> Json:
    picture = await job.backend.screen.capture(await _subject(job), job.deadline)
    png = io.BytesIO()
    await asyncio.to_thread(picture.image.save, png, "PNG", compress_level=3)
    reply: Json = {
        "format": "png",
        "width": picture.image.width,
        "height": picture.image.height,
        "scale_factor": 1.0,
        "bounds": picture.bounds.to_json(),
        "data": base64.b64encode(png.getvalue()).decode(),
    }
    return reply | {"occluded": True} if picture.occluded else reply


async def _subject(job: Job) -> Window | Rect:
    if job.args["app"] or job.args["window_id"]:
        return await window_in_scope(job, job.deadline)
    displays = await job.backend.screen.displays(job.deadline)
    index = job.args["screen"] or 0
    if index >= len(displays):
        raise invalid(f"There is no display {index}", f"Use 0 to {len(displays) - 1}.")
    return displays[index].bounds


HANDLERS: dict[str, Handler] = {"screenshot": screenshot}
