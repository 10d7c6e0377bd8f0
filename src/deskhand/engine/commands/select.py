"""select: in a table, a list, a row of tabs or a combo box."""

from deskhand.backends.protocol import Element, Operation, Route
from deskhand.core import choices
from deskhand.core.choices import Choice
from deskhand.core.errors import DeskhandError, Kind, kind_of
from deskhand.core.parts import entry_of
from deskhand.core.tree import NodePath
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.blocks import select_block
from deskhand.engine.actions.choice_search import find_choice
from deskhand.engine.actions.combo_box import choose_in_combo_box
from deskhand.engine.actions.current_row import make_current
from deskhand.engine.actions.keyboard import keys_route
from deskhand.engine.actions.outcome import Verify
from deskhand.engine.actions.pointer import clicking
from deskhand.engine.actions.sheet import SheetCursor
from deskhand.engine.actions.virtual_list import focus_row
from deskhand.engine.observe.tables import body_of
from deskhand.engine.registry import action
from deskhand.spec.actions import Select


@action
async def select(attempt: Attempt, args: Select) -> Verify | None:
    if args.range is not None:
        return await select_block(attempt, args.range)
    if args.row and await SheetCursor.of(attempt.job, attempt.element):
        return await select_block(attempt, str(args.row))
    return await choose(attempt, Choice(args.value and _whole(attempt, args.value), args.row))


def _whole(attempt: Attempt, text: str) -> str:
    """A combo box that can be typed into may list more once the text is in it."""
    place = attempt.element.place
    is_editable = "SetValue" in entry_of(place).node.actions
    whole = None if is_editable else choices.completed(place, text)
    if whole and not attempt.job.journal.secrets.occur_in(whole):
        attempt.details["caveat"] = f"Partial match: the choice is {whole!r}."
    return whole or text


async def choose(attempt: Attempt, choice: Choice) -> Verify | None:
    attempt = attempt.on(body_of(attempt.element))
    if attempt.node.role == "combobox":
        return await choose_in_combo_box(attempt, choice)
    return await _select_item(attempt, await find_choice(attempt, choice))


async def _select_item(attempt: Attempt, place: NodePath) -> Verify | None:
    job, item = attempt.job, attempt.on(Element(attempt.element.window, place))
    if "disabled" in place.node.states:
        raise item.unsupported("it is disabled")
    state = "checked" if place.node.role == "radiobutton" else "selected"
    attempt.details["choice"] = " ".join(dict.fromkeys(choices.labels(place.node)))
    # Some toolkits say it of the list, and some of its rows or cells.
    bearers = (attempt.node, place.node, *place.node.children)
    multiselectable = any("multiselectable" in each.states for each in bearers)
    if place.node.role == "option" and (await attempt.quirks()).options_need_click:
        await item.deliver(physical=clicking(item))
        return item.expect_state(state)
    route = await job.backend.actor.select(item.element, job.deadline)
    if route and route.highlights_only:
        return await make_current(item, route, multiselectable=multiselectable)
    if state in place.node.states and not multiselectable:
        item.skip(Operation.SELECT)
        return None

    async def by_hand() -> Route | None:
        nonlocal item
        try:
            return await clicking(item)()
        except DeskhandError as error:
            # Where no click can be aimed, the keyboard still proves which row it is on.
            unaimed = kind_of(error) is Kind.POINTER_HIT_UNPROVEN
            by_keys = unaimed and await job.backend.actor.highlight(
                attempt.element, 0, job.deadline
            )
            if not by_keys or not (row := await focus_row(attempt, choices.labels(place.node))):
                raise
        item = attempt.on(Element(attempt.element.window, row))
        return keys_route(item, " ")

    await item.deliver(
        lambda: job.backend.actor.select(item.element, job.deadline),
        *([item.invoking("Click")] if place.node.role in ("tab", "radiobutton") else []),
        physical=by_hand,
    )
    return item.expect_state(state)
