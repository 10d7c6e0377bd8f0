"""The current row: choosing in a list that keeps a cursor apart from its highlight.

The accessibility API moves only the highlight there, while Delete may act on the cursor's row.
"""

import contextlib

from deskhand.backends.protocol import Element, Operation, Route
from deskhand.core import choices
from deskhand.core.errors import Code, Delivery, DeskhandError, Kind
from deskhand.core.tree import Node, NodePath
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt, Planner
from deskhand.engine.actions.focus import bring_forward
from deskhand.engine.actions.outcome import Verify
from deskhand.engine.actions.pointer import clicking
from deskhand.engine.policy.real_input import allows_real_input
from deskhand.engine.polling import comes_true

_HIGHLIGHT_ONLY = (
    "The row is highlighted, but the app may take another for its current row. "
    "With real input (--headed) both move."
)


async def make_current(row: Attempt, planned: Route, *, multiselectable: bool) -> Verify | None:
    """Make it the current row, and the only one that is highlighted."""
    job = row.job

    def is_done() -> bool:
        return _is_current(row.node) and "selected" in row.node.states and not multiselectable

    async def has_moved() -> bool:
        await row.reconfirm()
        return _is_current(row.node)

    async def is_selected(node: Node) -> bool:
        # Some tables let only one cell be selected.
        return _has_state(node, "selected")

    if is_done() and not planned.others_selected:
        row.skip(Operation.SELECT)
        return None
    must_move = allows_real_input(job) and not _is_current(row.node)
    await row.deliver(highlighting(row), physical=_moving(row), physical_first=must_move)

    async def complete() -> None:
        """A click selects one cell of a table, and in some lists keeps other rows selected."""
        if await comes_true(has_moved, READ_BACK_MS // 2) and not is_done():
            await row.prepare(await job.backend.actor.select(row.element, job.deadline))

    async def is_one_of_several() -> bool:
        route = await job.backend.actor.select(row.element, job.deadline)
        if route and route.others_selected:
            return True
        others = await _other_rows(row) if multiselectable else []
        return any(_has_state(each.node, "selected") for each in others)

    async def verify() -> None:
        # Where the app has answered with other rows, nothing more is sent.
        with contextlib.suppress(DeskhandError):
            if must_move and "caveat" not in row.details:
                await complete()
            may_click = allows_real_input(job) and "caveat" not in row.details
            if may_click and planned.others_selected and await is_one_of_several():
                await _click_alone(row)
        await row.expect(is_selected, "element_state")()
        if job.delivery is not Delivery.VERIFIED:
            return
        if not _is_current(row.node):
            row.unverifiable("current_row_unseen")
        with contextlib.suppress(DeskhandError):
            if await is_one_of_several():
                row.unverifiable("other_rows_selected")

    return verify


def highlighting(row: Attempt) -> Planner:
    """Selecting through the API. It says what it lacks, and refuses where it would mislead."""
    job = row.job

    async def plan() -> Route | None:
        route = await job.backend.actor.select(row.element, job.deadline)
        if route is None or not route.highlights_only or _is_current(row.node):
            return route
        if (await row.quirks()).acts_on_current_row:
            others = (each.node for each in await _other_rows(row))
            if current := next(filter(_is_current, others), None):
                raise _would_mislead(row, current)
        row.details["caveat"] = _HIGHLIGHT_ONLY
        return route

    return plan


def _moving(row: Attempt) -> Planner:
    job = row.job

    async def plan() -> Route | None:
        cell = _plainest_cell(row)
        if (await row.quirks()).focus_moves_current_row:
            await bring_forward(row, row.element.window)
            await row.reconfirm()
            return await job.backend.actor.focus(cell.element, job.deadline)
        route = await clicking(cell)()
        if "selected" in cell.node.states and (others := await _other_rows(row)):
            # A click on what is highlighted may open its editor, so the highlight makes way.
            other = max(others, key=lambda each: _is_current(each.node))
            element = Element(row.element.window, other)
            await row.prepare(await job.backend.actor.select(element, job.deadline))
            route = await clicking(cell)()
        await row.reconfirm()
        return route

    return plan


async def _click_alone(row: Attempt) -> None:
    """For others that the API could not clear. A click on a selected row may open its editor."""
    await row.reconfirm()
    for modifiers in (["ctrl"], []) if _has_state(row.node, "selected") else ():
        await row.prepare(await clicking(_plainest_cell(row), modifiers=modifiers)())


def _plainest_cell(row: Attempt) -> Attempt:
    """One with text and no check box, if the row has such a cell."""
    cells = [each for each in row.node.children if each.role == "cell"]
    if not cells:
        return row
    best = min(
        cells,
        key=lambda each: ("Toggle" in each.actions, not each.name, "offscreen" in each.states),
    )
    return row.on(Element(row.element.window, NodePath(best, row.element.place)))


async def _other_rows(row: Attempt) -> list[NodePath]:
    """Those of its list that are drawn."""
    place = row.element.place
    own = place.parent if place.node.role == "cell" and place.parent else place
    if own.node.role != "row":
        own = place
    holder = row.on(Element(row.element.window, own.parent or own))
    await holder.reread()
    rows = choices.choices_in(holder.element.place)
    return [each for each in rows if not each.find(place.node.address)]


def _has_state(row: Node, state: str) -> bool:
    cells = (each for each in row.children if each.role == "cell")
    return any(state in each.states for each in (row, *cells))


def _is_current(row: Node) -> bool:
    return _has_state(row, "focused")


def _would_mislead(row: Attempt, current: Node) -> DeskhandError:
    label = " ".join(choices.labels(current))
    lack = f"{row.subject} would only be highlighted, and the app would still act on {label!r}"
    if allows_real_input(row.job):
        return DeskhandError(
            Code.ACTION_FAILED,
            f"No click can be aimed, and without one {lack}",
            "Nothing was sent. `focus` the list, and `press` the arrow keys.",
            kind=Kind.POINTER_HIT_UNPROVEN,
        )
    return DeskhandError(
        Code.POLICY_DENIED,
        f"Without the real pointer {lack}",
        "Add --headed to allow that, or work on a private desktop.",
        kind=Kind.POINTER_REQUIRED,
    )
