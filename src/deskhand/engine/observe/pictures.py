"""The second witness of a diff: pictures of an app's windows, and what changed in them."""

import os
from collections.abc import Sequence
from typing import NamedTuple

from deskhand.backends.protocol import Picture
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Rect, enclosing
from deskhand.core.tree import NodePath
from deskhand.core.views.pixel_diff import (
    Highlight,
    are_alike,
    changed_part,
    differences,
    is_decoration,
)
from deskhand.core.windows import Window
from deskhand.engine.job import Job

_PATIENCE_MS = 2000
_MAX_AREAS = 4
# A maximized window may keep its borders outside the display.
_BORDER = 10


class Shot(NamedTuple):
    window: Window
    # Or why there is none.
    picture: Picture | str

    @property
    def is_unobstructed(self) -> bool:
        """There is a picture, and no other app lies over the window."""
        # The engine itself draws the cursor overlay.
        own = (self.window.process.pid, os.getpid())
        return isinstance(self.picture, Picture) and all(c.pid in own for c in self.picture.covers)

    def looks_like(self, other: "Shot") -> bool:
        """False where that cannot be seen."""
        one, two = self.picture, other.picture
        if isinstance(one, str) or isinstance(two, str) or not self.is_unobstructed:
            return False
        is_in_place = (one.bounds, one.covers) == (two.bounds, two.covers)
        return is_in_place and are_alike(one.image, two.image)


class PixelDiff(NamedTuple):
    areas: Sequence[Rect] = ()
    # Why they may not be all.
    doubt: str | None = None


async def shoot(job: Job, window: Window) -> Shot:
    if window.minimized:
        return Shot(window, "is minimized")
    try:
        picture = await job.backend.screen.capture(window, Deadline(_PATIENCE_MS), may_ask=False)
    except DeskhandError as error:
        is_limited = error.code is Code.POLICY_DENIED
        return Shot(window, "cannot be pictured" + (" within the limits" if is_limited else ""))
    return Shot(window, picture)


async def is_partly_off_screen(job: Job, area: Rect, deadline: Deadline) -> bool:
    inner = area.grown(-_BORDER, -_BORDER)
    parts = (each.bounds.overlap(inner) for each in await job.backend.screen.displays(deadline))
    shown = sum(part.width * part.height for part in parts if part)
    return min(inner.width, inner.height) > 0 and shown < inner.width * inner.height


async def compare_shots(
    job: Job, old: Shot, new: Shot, involved: Sequence[NodePath], ignored: Sequence[Rect] = ()
) -> PixelDiff:
    """`involved` are the element that was acted on, and those that had or have the focus."""
    window, before, after = new.window, old.picture, new.picture
    if isinstance(before, str) or isinstance(after, str):
        if old.window.minimized != window.minimized and window.bounds:
            return PixelDiff([window.bounds])
        return PixelDiff(doubt=after if isinstance(after, str) else "could not be pictured before")
    if before.bounds != after.bounds:
        return PixelDiff([after.bounds])
    covers, pid = {*before.covers, *after.covers}, window.process.pid
    ignored = [*ignored, *(each.area for each in covers)]
    changes = differences(before.image, after.image, after.bounds, ignored)
    doubt = None
    if changes:
        highlights = await _highlights(job, window, involved)
        moved = before.pointer != after.pointer
        pointers = [each for each in (before.pointer, after.pointer) if each and moved]
        changes = [each for each in changes if not is_decoration(each, highlights, pointers)]
    if changes and old.window.focused != window.focused:
        changes = [each for each in changes if not each.keeps_its_shapes]
        doubt = "changed its colours with the focus"
    if not (old.is_unobstructed and new.is_unobstructed):
        doubt = "was covered before" if new.is_unobstructed else "is covered"
    elif await is_partly_off_screen(job, after.bounds, Deadline(_PATIENCE_MS)):
        doubt = "is partly off the screen"
    popups = [each.area for each in set(before.covers) ^ set(after.covers) if each.pid == pid]
    areas = [*(each.bounds for each in changes), *popups]
    return PixelDiff([enclosing(areas)] if len(areas) > _MAX_AREAS else areas, doubt)


async def redrawn_beside(
    job: Job, old: Shot, new: Shot, control: NodePath, involved: Sequence[NodePath]
) -> PixelDiff:
    """Where the tree tells only of the control that was worked, and not of what that did."""
    own = [
        each.bounds.grown(_BORDER, _BORDER)
        for each in await _highlights(job, old.window, [control])
    ]
    if not own:
        return PixelDiff()
    found = await compare_shots(job, old, new, involved, own)
    # What is thinner is a scroll bar or a ring that is still fading.
    return PixelDiff([each for each in found.areas if min(each.width, each.height) > _BORDER])


async def redrawn_canvases(job: Job, old: Shot, new: Shot, places: Sequence[NodePath]) -> PixelDiff:
    """For a window whose tree has changed too, which tells nothing of what is only drawn."""
    before, after = old.picture, new.picture
    if isinstance(before, str) or isinstance(after, str) or before.bounds != after.bounds:
        return PixelDiff()
    try:
        bounds = await job.backend.reader.bounds(old.window, places, Deadline(_PATIENCE_MS))
    except DeskhandError:
        return PixelDiff()
    x, y, *_ = after.bounds
    covers = [each.area.moved(-x, -y) for each in (*before.covers, *after.covers)]
    areas = []
    for canvas in (each.moved(-x, -y) for each in bounds.values()):
        if part := changed_part(before.image, after.image, canvas, covers):
            # A change that reaches a dialog's edge may go on under it.
            hidden = (canvas.overlap(c) for c in covers if c.overlap(part.grown(_BORDER, _BORDER)))
            areas += [part, *filter(None, hidden)]
    return PixelDiff([enclosing(areas).moved(x, y)] if areas else [])


async def _highlights(job: Job, window: Window, places: Sequence[NodePath]) -> list[Highlight]:
    """A control may reach beyond its bounds, so each is given at every size that it may have."""
    if not places:
        return []
    reader, deadline = job.backend.reader, Deadline(_PATIENCE_MS)
    try:
        bounds = await reader.bounds(window, places, deadline)
        side, top = (await reader.quirks(window, deadline)).control_padding
    except DeskhandError:
        return []
    return [
        Highlight(place.node, rect.grown(*padding))
        for place in places
        if (rect := bounds.get(place.node.address))
        for padding in ((0, 0), (side, 0), (side, top))
    ]
