"""Where on the screen an element can be seen."""

from deskhand.backends.protocol import Element
from deskhand.core.deadline import Deadline
from deskhand.core.geometry import Rect
from deskhand.engine.job import Job

_CLIPPING = ("scrollarea", "webarea", "table", "outline", "listbox")
_FLOATING = ("menu", "popover")


async def visible_part(job: Job, element: Element, deadline: Deadline) -> Rect | None:
    """What its window and the panes it scrolls in leave of it. GTK4 reports no more than this."""
    if element.window.minimized or element.node.states & {"hidden", "offscreen"}:
        return None
    addresses, frame = [element.node.address], element.window.bounds
    for place in element.place.ancestors():
        if place.node.role in _FLOATING:
            frame = None
            break
        if place.node.role in _CLIPPING:
            addresses.append(place.node.address)
    bounds = await job.backend.reader.bounds(element.window, addresses, deadline)
    part = bounds.get(element.node.address)
    for clip in (*bounds.values(), frame):
        part = part.overlap(clip) if part and clip else part
    return part


async def is_visible(job: Job, element: Element, deadline: Deadline) -> bool:
    if element.window.bounds is None:
        return not element.node.states & {"hidden", "offscreen"}
    return await visible_part(job, element, deadline) is not None
