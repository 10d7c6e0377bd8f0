"""select: in a table, a list, a row of tabs or a combo box."""

import contextlib

from deskhand.backends.protocol import Element, Operation, Route
from deskhand.core import choices
from deskhand.core.choices import Choice, choices_in
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError, Kind, kind_of
from deskhand.core.keys import parse_combo
from deskhand.core.names import fold
from deskhand.core.tree import Grid, Node, NodePath
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt
from deskhand.engine.actions.current_row import make_current
from deskhand.engine.actions.focus import bring_forward, has_focus
from deskhand.engine.actions.keyboard import keys_route, permit_popups, picking
from deskhand.engine.actions.outcome import Verify
from deskhand.engine.actions.pointer import clicking
from deskhand.engine.actions.virtual_list import focus_row, scroll_to_row
from deskhand.engine.observe.surfaces import surfaces_of
from deskhand.engine.observe.tables import body_of, rows_at
from deskhand.engine.policy.real_input import allows_real_input, require_real_input
from deskhand.engine.polling import comes_true, polling
from deskhand.engine.registry import action
from deskhand.spec.actions import Select

_SHOWN_COLUMNS = 30
_HIGHLIGHT_MS = 300


@action
async def select(attempt: Attempt, args: Select) -> Verify | None:
    return await choose(attempt, Choice(args.value, args.row))


async def choose(attempt: Attempt, choice: Choice) -> Verify | None:
    attempt = attempt.on(body_of(attempt.element))
    if attempt.node.role == "combobox":
        return await _in_combobox(attempt, choice)
    return await _select_item(attempt, await _find(attempt, choice))


async def _find(attempt: Attempt, choice: Choice) -> NodePath:
    grid = attempt.node.grid
    return await (_in_grid(attempt, grid, choice) if grid else _among_rows(attempt, choice))


async def _select_item(attempt: Attempt, place: NodePath) -> Verify | None:
    job, item = attempt.job, attempt.on(Element(attempt.element.window, place))
    if "disabled" in place.node.states:
        raise item.unsupported("it is disabled")
    state = "checked" if place.node.role == "radiobutton" else "selected"
    attempt.details["choice"] = " ".join(choices.labels(place.node))
    # Some toolkits say it of the list, and some of its rows or cells.
    bearers = (attempt.node, place.node, *place.node.children)
    multiselectable = any("multiselectable" in each.states for each in bearers)
    route = await job.backend.actor.select(item.element, job.deadline)
    if route and route.highlights_only:
        return await make_current(item, multiselectable=multiselectable)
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


async def _in_grid(attempt: Attempt, grid: Grid, choice: Choice) -> NodePath:
    job, text = attempt.job, choice.text
    if text is None:
        row = (choice.row or 1) - 1
    else:
        rows = await job.backend.reader.rows_named(attempt.element, text, job.deadline)
        if len(rows) != 1:
            drawn = choices_in(attempt.element.place)
            raise choices.ambiguous(text, rows) if rows else choices.absent(text, drawn)
        row = rows[0]
    columns = range(min(grid.columns, _SHOWN_COLUMNS))
    [place] = await rows_at(job, attempt.element, range(row, row + 1), columns)
    if text is not None and grid.columns <= _SHOWN_COLUMNS:
        # The table may have changed while it was searched.
        choices.pick([place], text, None)
    attempt.details |= {"row": row + 1, "rows": grid.rows}
    return place


async def _among_rows(attempt: Attempt, choice: Choice) -> NodePath:
    job, (text, row) = attempt.job, choice
    found = choices_in(attempt.element.place)
    if not found and "Select" not in attempt.node.actions:
        raise attempt.unsupported("it holds no choices")
    is_virtual = await job.backend.actor.highlight(attempt.element, 0, job.deadline)
    bar = is_virtual and await job.backend.actor.scroller(
        attempt.element, job.deadline, vertical=True
    )
    around = (each.node for each in attempt.element.place.ancestors())
    if not bar or bar.pane.node is not next(
        n for n in around if n.role not in ("table", "outline")
    ):
        return found[choices.pick(found, text, row)]
    # Rows that are not loaded are not checked for a twin.
    attempt.details["identity_unproven"] = text is not None
    if text is not None and choices.reading(found, text):
        return found[choices.pick(found, text, None)]
    return await scroll_to_row(attempt, bar, choice)


async def _in_combobox(attempt: Attempt, choice: Choice) -> Verify | None:
    job, window = attempt.job, attempt.element.window
    text, row = choice
    if text is not None and fold(attempt.node.value or "") == fold(text):
        attempt.skip(Operation.SELECT)
        return None
    closed = choices_in(attempt.element.place)
    option = closed[choices.pick(closed, text, row)] if closed and not _is_partial(closed) else None
    if option and "disabled" in option.node.states:
        raise attempt.on(Element(window, option)).unsupported("it is disabled")
    route = option and await job.backend.actor.select(Element(window, option), job.deadline)
    if not (option and route and await attempt.send(route)):
        if closed:
            await require_real_input(job, f"To choose in {attempt.subject}")
            await permit_popups(attempt)
        option = await _through_popup(attempt, choice)
    wanted = [fold(label) for label in choices.labels(option.node)]

    async def holds(combo: Node) -> bool:
        return fold(combo.value or "") in wanted

    return attempt.expect(holds, "element_value")


async def _through_popup(attempt: Attempt, choice: Choice) -> NodePath:
    job, window = attempt.job, attempt.element.window
    if allows_real_input(job):
        await bring_forward(attempt, window)

    async def is_open() -> bool:
        await attempt.reread()
        shown = (each.node for each in choices_in(attempt.element.place))
        return any("offscreen" not in node.states for node in shown)

    opened = await attempt.prepare(await attempt.invoking("Click")())
    try:
        if not opened or not await comes_true(is_open, READ_BACK_MS):
            raise attempt.unsupported("its list did not open", kind=Kind.POPUP_NOT_OBSERVED)
        if any(each.node.role == "webarea" for each in attempt.element.place.ancestors()):
            return await _commit_in_browser(attempt, choice)
        place = choices_in(attempt.element.place)[0].parent or attempt.element.place
        options = attempt.on(Element(window, place))
        return await _commit(options, choice)
    except DeskhandError:
        with contextlib.suppress(DeskhandError):
            if opened and await is_open() and await has_focus(job, window):
                await job.backend.input.press(parse_combo("escape"), job.deadline)
            elif opened and await is_open():
                await attempt.prepare(await attempt.invoking("Click")())
        raise


async def _commit(options: Attempt, choice: Choice) -> NodePath:
    job, window = options.job, options.element.window
    option = await _find(options, choice)
    item = options.on(Element(window, option))
    popup = next((each for each in option.ancestors() if each.node.role == "popover"), None)

    async def highlighted() -> bool:
        await item.reconfirm()
        return "selected" in item.node.states

    # Highlighting commits nothing, so a position that proves wrong does no harm.
    index = option.parent.node.children.index(option.node) if option.parent else 0
    highlight = await job.backend.actor.highlight(options.element, index, job.deadline)
    sure = popup and await item.prepare(highlight) and await comes_true(highlighted, _HIGHLIGHT_MS)
    commit = [options.on(Element(window, popup)).invoking("Commit")] if popup and sure else []
    await item.deliver(*commit, physical=picking(item))
    return option


async def _commit_in_browser(combo: Attempt, choice: Choice) -> NodePath:
    """A browser shows a page's choices in a menu of its own, outside the page."""
    job, window = combo.job, combo.element.window
    wanted = [each.node.name for each in choices_in(combo.element.place)]
    async for _ in polling(Deadline(READ_BACK_MS)):
        for surface in await surfaces_of(job, [window], job.deadline):
            items = choices_in(surface.place) if surface.kind == "menu" else []
            in_page = any(each.node.role == "webarea" for each in surface.place.ancestors())
            if not in_page and [each.node.name for each in items] == wanted:
                option = items[choices.pick(items, *choice)]
                item = combo.on(Element(window, option))
                await item.deliver(item.invoking("Click"))
                return option
    raise combo.unsupported("its list did not open", kind=Kind.POPUP_NOT_OBSERVED)


def _is_partial(options: list[NodePath]) -> bool:
    return options[0].parent is not None and options[0].parent.node.partial
