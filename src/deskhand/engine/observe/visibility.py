"""Visibility: what part of an element its window and scrolled panes leave on the screen."""

from deskhand.backends.protocol import Element
from deskhand.core.cells import is_header
from deskhand.core.deadline import Deadline
from deskhand.core.geometry import Rect
from deskhand.core.vocabulary import FLOATING, OUT_OF_SIGHT
from deskhand.engine.job import Job

_CLIPPING = ("scrollarea", "webarea", "table", "outline", "listbox")
_OVERFLOWING = ("group", "table")
_EVERYWHERE = Rect(-(2**15), -(2**15), 2**16, 2**16)


async def visible_part(job: Job, element: Element, deadline: Deadline) -> Rect | None:
    """What its window and the panes it scrolls in leave of it."""
    if element.window.minimized or element.node.states & OUT_OF_SIGHT:
        return None
    own, view = await bounds_and_view(job, element, deadline)
    return own.overlap(view) if own and view else None


async def bounds_and_view(
    job: Job, element: Element, deadline: Deadline
) -> tuple[Rect | None, Rect | None]:
    """Its rectangle, and the part of the screen through which it can be seen."""
    panes, view = [], element.window.bounds or _EVERYWHERE
    for place in element.place.ancestors():
        if place.node.role in FLOATING:
            view = _EVERYWHERE
            break
        # A scroll area may be a plain group, which shows only by being smaller than its content.
        if place.node.role in _CLIPPING or (place.node.role == "group" and place.parent):
            panes.append(place)
    bounds = await job.backend.reader.bounds(element.window, [element.place, *panes], deadline)
    for part in (e for e in element.place.lineage() if e.node.role == "row" or is_header(e)):
        if part.parent and (table := bounds.get(part.parent.node.address)):
            around = Element(element.window, part.parent)
            x, y = await job.backend.reader.header_insets(around, deadline)
            y = 0 if is_header(part) else y
            body = Rect(table.x + max(x, 0), table.y + y, table.width - abs(x), table.height - y)
            bounds[part.parent.node.address] = body
    # A page's boxes may let their content overflow, so there a plain group hides nothing.
    in_page = any(pane.node.role == "webarea" for pane in panes)
    left: Rect | None = view
    for pane in (each.node for each in reversed(panes)):
        if left and pane.address in bounds and not (in_page and pane.role in _OVERFLOWING):
            left = left.overlap(bounds[pane.address]) or left
    return bounds.get(element.node.address), left


async def is_visible(job: Job, element: Element, deadline: Deadline) -> bool:
    if element.window.bounds is None or not await is_placed(job, element, deadline):
        return not element.node.states & OUT_OF_SIGHT
    return await visible_part(job, element, deadline) is not None


async def is_placed(job: Job, element: Element, deadline: Deadline) -> bool:
    """Whether the place of its popup, or else its window, is known. On Wayland it may not be."""
    if "popups" not in job.backend.input.channel.unseen:
        return True
    lineage = element.place.lineage()
    top = next((each for each in reversed(lineage) if each.node.role in FLOATING), lineage[0])
    return top.node.address in await job.backend.reader.bounds(element.window, [top], deadline)
