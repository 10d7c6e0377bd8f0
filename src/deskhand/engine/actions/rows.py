"""Opening and closing a row of a tree, and ticking a check box, which may be a row's."""

from deskhand.backends.protocol import Route
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.labels import is_right_to_left
from deskhand.core.parts import arrow_of, check_boxes_of
from deskhand.core.vocabulary import CHECKABLE, ROWS
from deskhand.engine.actions.attempt import Attempt, Planner
from deskhand.engine.actions.focus import covered, require_on_top
from deskhand.engine.actions.keyboard import keys_route, take_focus, ticking
from deskhand.engine.actions.outcome import Verify, physical_route
from deskhand.engine.actions.pointer import aim, clicking
from deskhand.engine.observe.visibility import bounds_and_view
from deskhand.engine.policy.real_input import allows_real_input

_IN_VIEWS = ROWS | {"cell"}


def arrow_in(attempt: Attempt) -> Attempt:
    """Some toolkits say of every cell that it opens, and draw the arrow beside the first."""
    place = attempt.element.place
    if place.node.role == "cell" and place.parent and "Expand" in place.node.actions:
        place = place.parent if place.parent.node.role == "row" else place
    return attempt.on_part(arrow_of(place))


async def turn(arrow: Attempt, *, wanted: bool) -> Verify:
    """Open or close it, which it is not yet."""
    offset, is_item = (await arrow.quirks()).arrow_offset, arrow.node.role == "treeitem"

    async def by_hand() -> Route | None:
        if offset is not None and arrow.node.role in _IN_VIEWS:
            return await _clicking_at(arrow, offset)()
        if is_item and await _takes_focus(arrow):
            return keys_route(arrow, "", after=("right" if wanted else "left",))
        if await arrow.invoking("Click")():
            return None
        # The middle of an open item is among its children.
        texts = (each for each in arrow.element.place.walk() if each.node.role == "statictext")
        return await clicking(arrow.on_part(next(texts, arrow.element.place)))()

    # A click on a page's item may only select it, while its arrow keys are standard.
    keys_first = is_item and allows_real_input(arrow.job) and not await arrow.invoking("Expand")()
    await arrow.deliver(
        arrow.invoking("Expand"),
        arrow.invoking("Click"),
        physical=by_hand,
        physical_first=keys_first,
    )
    return arrow.expect_state("expanded", wanted=wanted)


def check_box_in(attempt: Attempt) -> Attempt:
    box, *others = check_boxes_of(attempt.element.place)
    if others:
        raise DeskhandError(
            Code.AMBIGUOUS_TARGET,
            f"{attempt.subject} has {1 + len(others)} check boxes",
            "Name one by its ref, or in a table with --cell.",
        )
    return attempt.on_part(box)


async def may_have_drawn_box(attempt: Attempt) -> bool:
    """Whether it may have a check box that the tree shows only once it is ticked."""
    is_silent = attempt.node.role in _IN_VIEWS and "Toggle" not in attempt.node.actions
    return is_silent and (await attempt.quirks()).check_box_offset is not None


async def flip(box: Attempt) -> None:
    quirks = await box.quirks()
    if quirks.check_box_offset is not None and box.node.role in _IN_VIEWS:
        # Space would do, but where there is no box it replaces the cell's text.
        if await may_have_drawn_box(box):
            box.suspicion = "It may have no check box. The click has selected it."
        await box.deliver(physical=_clicking_at(box, quirks.check_box_offset))
        return
    if await needs_real_click(box):
        await _press_box(box, quirks.check_box_offset or 0)
        return
    opens_row = box.node.role == "cell" and quirks.ticking_opens_row
    await box.deliver(
        box.invoking("Toggle"),
        box.invoking("Click"),
        physical=ticking(box),
        physical_first=opens_row and allows_real_input(box.job),
    )
    if opens_row and box.steps[-1]["mechanism"] == "semantic_api":
        box.details["caveat"] = (
            "Ticked without the pointer, so the app may have opened the row too."
        )


async def needs_real_click(box: Attempt) -> bool:
    is_button = box.node.role in CHECKABLE and not box.node.children
    return is_button and (await box.quirks()).ticking_is_no_click


async def _press_box(box: Attempt, offset: int) -> None:
    """Near its start, since it may be stretched past its label, and take no click there."""
    await box.deliver(
        box.invoking("Click"),
        physical=_clicking_at(box, offset, from_right=is_right_to_left(box.node.name)),
        physical_first=allows_real_input(box.job),
    )
    if box.steps[-1]["mechanism"] == "semantic_api":
        box.details["caveat"] = "Ticked without the pointer, so the app may not have acted on it."


def _clicking_at(cell: Attempt, offset: int, *, from_right: bool = False) -> Planner:
    job = cell.job

    async def plan() -> Route:
        point = await aim(cell)
        own, view = await bounds_and_view(job, cell.element, job.deadline)
        if own:
            point = point._replace(x=own.x + (own.width - offset if from_right else offset))
        if not own or not view or not view.contains(point):
            raise covered(f"The start of {cell.subject} is out of view")
        await job.backend.input.pace(point)
        await require_on_top(cell, cell.element.window, point)
        return physical_route(
            "pointer_click", lambda: job.backend.input.click(point, "left", 1, (), job.deadline)
        )

    return plan


async def _takes_focus(item: Attempt) -> bool:
    try:
        await take_focus(item)
    except DeskhandError as error:
        if error.code not in (Code.ACTION_FAILED, Code.ACTION_NOT_SUPPORTED):
            raise
        return False
    return True
