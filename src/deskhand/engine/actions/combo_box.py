"""Choosing in a combo box: a toolkit's own, or one that a page builds from a field and a list."""

import contextlib

from deskhand.backends.protocol import Element, Operation
from deskhand.core import choices
from deskhand.core.choices import Choice, choices_in
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.names import fold
from deskhand.core.parts import entry_of
from deskhand.core.tree import Node, NodePath
from deskhand.core.vocabulary import OUT_OF_SIGHT
from deskhand.engine.actions import fields
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt, is_in_page
from deskhand.engine.actions.choice_search import find_choice
from deskhand.engine.actions.focus import bring_forward, has_focus, press_in
from deskhand.engine.actions.keyboard import keys_route, permit_popups, picking, take_focus
from deskhand.engine.actions.outcome import Verify
from deskhand.engine.actions.pointer import clicking
from deskhand.engine.observe.surfaces import read_each, sibling_windows, surfaces_of
from deskhand.engine.policy.real_input import allows_real_input, require_real_input
from deskhand.engine.polling import comes_true, polling

_HIGHLIGHT_MS = 300
_SUGGESTIONS_MS = 2500
_REST_MS = 400
_LISTS = ("listbox", "menu", "outline", "table")


async def choose_in_combo_box(attempt: Attempt, choice: Choice) -> Verify | None:
    job, window = attempt.job, attempt.element.window
    text, row = choice
    entry = attempt.on_part(entry_of(attempt.element.place))
    is_editable = "SetValue" in entry.node.actions
    # Text that has been typed may still wait to be chosen.
    is_pending = is_editable and "expanded" in attempt.node.states
    if text is not None and fold(attempt.node.value or "") == fold(text) and not is_pending:
        attempt.skip(Operation.SELECT)
        return None
    closed, shown = choices_in(attempt.element.place), attempt.node.value
    if is_in_page(attempt) and not any(each.role == "menu" for each in attempt.node.children):
        return await _in_built_list(attempt, choice, is_editable=is_editable)
    quirks = await attempt.quirks()
    # WebKit leaves the options out of the tree after a modal dialog.
    is_in_window = quirks.page_lists_are_windows and is_in_page(attempt)
    if not closed and (quirks.combo_lists_are_windows or is_in_window):
        return await _in_popup_window(attempt, choice)
    if is_editable and text is not None and not closed:
        return _as_typed(entry, await fields.set_text(entry, text))
    option = closed[choices.pick(closed, text, row)] if closed and not _is_partial(closed) else None
    if option and "disabled" in option.node.states:
        raise attempt.on(Element(window, option)).unsupported("it is disabled")
    route = option and await job.backend.actor.select(Element(window, option), job.deadline)
    if option and not route and any(map(_is_submenu, option.ancestors())):
        route = await attempt.on(Element(window, option)).invoking("Click")()
    if not (option and route and await attempt.send(route)):
        if closed:
            await require_real_input(job, f"To choose in {attempt.subject}")
            await permit_popups(attempt)
        if option and is_in_window:
            # By its text, since the names of groups are rows there too.
            return await _in_popup_window(attempt, Choice(option.node.name, None))
        option = await _through_popup(attempt, choice)
    if closed and shown in choices.labels(closed[0].node):
        # A list of commands goes back to its title.
        attempt.suspicion = (
            "The app may have rejected it, or have run it as a command. "
            "See what else has changed before you repeat it."
        )
    return _expect_shown(attempt, option, may_be_drawn=any(map(_is_submenu, option.ancestors())))


def _expect_shown(combo: Attempt, option: NodePath, *, may_be_drawn: bool) -> Verify:
    wanted = [fold(label) for label in choices.labels(option.node)]

    async def holds(node: Node) -> bool:
        return fold(node.value or "") in wanted

    async def is_drawn(node: Node) -> bool:
        return node.value is None and "expanded" not in node.states

    if may_be_drawn:
        return combo.expect_value(holds, is_drawn, "insufficient_evidence")
    return combo.expect(holds, "element_value")


async def _in_popup_window(combo: Attempt, choice: Choice) -> Verify:
    job = combo.job
    await require_real_input(job, f"To choose in {combo.subject}")

    async def lists() -> list[Element]:
        windows = await sibling_windows(job, combo.element.window, job.deadline)
        popups = [each for each in windows if each.kind == "menu"]
        return [
            Element(window, place)
            async for window, tree in read_each(job, popups, job.deadline)
            for place in NodePath(tree.root).walk()
            if place.node.grid and "focused" in place.node.states
        ]

    if "expanded" not in combo.node.states:
        await bring_forward(combo, combo.element.window)
        # WebKit notes the old choice at a click. Without that, it may tell the page of no change.
        opening = clicking(combo) if is_in_page(combo) else combo.invoking("Click")
        await combo.prepare(await opening())
    try:
        if not await comes_true(lists, READ_BACK_MS) or len(found := await lists()) != 1:
            raise combo.unsupported("its list did not open", kind=Kind.POPUP_NOT_OBSERVED)
        option = await find_choice(combo.on(found[0]), choice)
        item = combo.on(Element(found[0].window, option))
        await item.deliver(physical=clicking(item))
    except DeskhandError:
        with contextlib.suppress(DeskhandError):
            if "expanded" in (await combo.reread()).states:
                await combo.prepare(await combo.invoking("Click")())
        raise
    combo.details["choice"] = " ".join(choices.labels(option.node))
    return _expect_shown(combo, option, may_be_drawn=True)


async def _in_built_list(combo: Attempt, choice: Choice, *, is_editable: bool) -> Verify:
    """Its list shows only while it is open, anywhere in the page, and may follow the typing."""
    job, before = combo.job, combo.node.value or ""
    known = set(map(_content, await _lists_in_page(combo)))
    typed = None
    if is_editable and choice.text is not None:
        typed = await fields.set_text(combo, choice.text)
    elif is_editable:
        await require_real_input(job, f"To open {combo.subject}")
        await take_focus(combo)
        await combo.prepare(keys_route(combo, "", after=("alt+down",)))
    elif "expanded" not in combo.node.states:
        opening = clicking(combo) if allows_real_input(job) else combo.invoking("Click")
        await combo.prepare(await opening())
    found = await _awaited_list(combo, known, choice.text if typed else None)
    if found is None:
        if typed:
            return _as_typed(combo, typed)
        raise combo.unsupported("its list did not open", kind=Kind.POPUP_NOT_OBSERVED)
    try:
        option = await find_choice(combo.on(Element(combo.element.window, found)), choice)
        item = combo.on(Element(combo.element.window, option))
        if "disabled" in option.node.states:
            raise item.unsupported("it is disabled")
    except DeskhandError:
        with contextlib.suppress(DeskhandError):
            if typed:
                await fields.set_text(combo, before)
            # With no list open, Escape would close a dialog around it.
            if "expanded" in (await combo.reread()).states:
                await _close(combo)
        raise
    await item.deliver(item.invoking("Select"), item.invoking("Click"), physical=clicking(item))
    wanted = [fold(label) for label in choices.labels(option.node)]

    async def holds(node: Node) -> bool:
        return fold(node.value or "") in wanted and "expanded" not in node.states

    async def may_hold(node: Node) -> bool:
        # Some show their choice beside them, or in fewer words.
        return "expanded" not in node.states and (not node.value or node.value != before)

    return combo.expect_value(holds, may_hold, "insufficient_evidence")


async def _awaited_list(combo: Attempt, known: set[str], typed: str | None) -> NodePath | None:
    """Once it has the text that was typed, and the answers to earlier keys have stopped coming."""
    last: list[str] = []
    rest = Deadline(0)
    async for _ in polling(Deadline(_SUGGESTIONS_MS)):
        found = await _list_of(combo, known)
        options = choices_in(found) if found else []
        if options and typed is None:
            break
        if (now := [each.node.address for each in options]) != last:
            last, rest = now, Deadline(_REST_MS)
        elif rest.expired and choices.reading(options, typed or ""):
            break
    return found


async def _lists_in_page(combo: Attempt) -> list[NodePath]:
    job = combo.job
    tree = await job.backend.reader.read(combo.element.window, job.deadline.at_least(READ_BACK_MS))
    places = (each for each in NodePath(tree.root).walk() if each.node.role in _LISTS)
    return [each for each in places if "hidden" not in each.node.states and choices_in(each)]


async def _list_of(combo: Attempt, known: set[str]) -> NodePath | None:
    """The one that it holds or says it controls; or else the only one that is new or changed."""
    owners = {(await combo.reread()).address, *combo.node.controls}
    lists = await _lists_in_page(combo)
    own = [each for each in lists if owners.intersection(each.path())]
    new = [each for each in lists if _content(each) not in known]
    return own[0] if own else new[0] if len(new) == 1 and not combo.node.controls else None


def _content(options: NodePath) -> str:
    return repr([options.node.address, *(choices.labels(e.node) for e in choices_in(options))])


def _as_typed(entry: Attempt, verify: Verify) -> Verify:
    async def verify_text() -> None:
        await verify()
        entry.watches.clear()
        entry.unverifiable("insufficient_evidence")
        entry.details["caveat"] = "No list of choices could be read, so the text was only typed."

    return verify_text


async def _close(combo: Attempt) -> None:
    job = combo.job
    if await has_focus(job, combo.element.window):
        await press_in(job, combo.element.window, "escape")
    else:
        await combo.prepare(await combo.invoking("Click")())


def _is_submenu(place: NodePath) -> bool:
    return place.node.role == "menuitem"


async def _through_popup(attempt: Attempt, choice: Choice) -> NodePath:
    job, window = attempt.job, attempt.element.window
    if allows_real_input(job):
        await bring_forward(attempt, window)

    async def is_open() -> bool:
        await attempt.reread()
        if is_in_page(attempt) and "expanded" in attempt.node.states:
            # The browser shows a copy of the choices, and the page's own may stay out of sight.
            return True
        shown = (each.node for each in choices_in(attempt.element.place))
        return any("offscreen" not in node.states for node in shown)

    opening = await attempt.invoking("Click")()
    if opening is None and allows_real_input(job):
        opening = await clicking(attempt)()
    opened = await attempt.prepare(opening)
    try:
        if not opened or not await comes_true(is_open, READ_BACK_MS):
            if _has_popover(attempt.node):
                raise DeskhandError(
                    Code.ACTION_NOT_SUPPORTED,
                    f"The choices of {attempt.subject} are only drawn, and cannot be read",
                    "`click` it, take a `screenshot`, and `press` the arrow keys and return.",
                    kind=Kind.POPUP_NOT_OBSERVED,
                )
            raise attempt.unsupported("its list did not open", kind=Kind.POPUP_NOT_OBSERVED)
        if is_in_page(attempt):
            return await _commit_in_browser(attempt, choice)
        place = choices_in(attempt.element.place)[0].parent or attempt.element.place
        options = attempt.on(Element(window, place))
        return await _commit(options, choice)
    except DeskhandError:
        with contextlib.suppress(DeskhandError):
            if opened and (await is_open() or _has_popover(attempt.node)):
                await _close(attempt)
        raise


async def _commit(options: Attempt, choice: Choice) -> NodePath:
    job, window = options.job, options.element.window
    option = await find_choice(options, choice)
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
    own = choices_in(combo.element.place)
    wanted, index = [each.node.name for each in own], choices.pick(own, *choice)
    groups = {each.parent.node.name for each in own if each.parent} - {""}
    async for _ in polling(Deadline(READ_BACK_MS)):
        for surface in await surfaces_of(job, [window], job.deadline):
            items = choices_in(surface.place) if surface.kind == "menu" else []
            in_page = any(each.node.role == "webarea" for each in surface.place.ancestors())
            # It may list the name of a group as an item that is disabled.
            items = [
                e for e in items if not (e.node.name in groups and "disabled" in e.node.states)
            ]
            if not in_page and [each.node.name for each in items] == wanted:
                option = items[index]
                item = combo.on(Element(window, option))
                await item.deliver(item.invoking("Click"))
                return option
    raise combo.unsupported("its list did not open", kind=Kind.POPUP_NOT_OBSERVED)


def _has_popover(combo: Node) -> bool:
    return any(each.role == "popover" and not each.states & OUT_OF_SIGHT for each in combo.children)


def _is_partial(options: list[NodePath]) -> bool:
    return options[0].parent is not None and options[0].parent.node.partial
