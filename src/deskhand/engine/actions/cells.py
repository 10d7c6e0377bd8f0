"""Writing a cell of a table or a spreadsheet."""

from functools import partial

from deskhand.backends.protocol import Element, Route
from deskhand.core.cells import cell_text, compact_formula
from deskhand.core.edits import is_reformatted, is_same_number, parse_number, shows_number
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.tree import Node, NodePath, descend
from deskhand.engine.actions import fields
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt
from deskhand.engine.actions.focus import has_focus, press_in
from deskhand.engine.actions.keyboard import (
    check_typable,
    is_focused,
    keys_route,
    suspect_input_method,
    take_focus,
)
from deskhand.engine.actions.outcome import Verify, physical_route
from deskhand.engine.actions.pointer import clicking
from deskhand.engine.observe.pictures import shoot
from deskhand.engine.observe.visibility import visible_part
from deskhand.engine.policy.real_input import input_label
from deskhand.engine.polling import comes_true, settled


async def write_cell(attempt: Attempt, text: str) -> Verify:
    paragraphs = (each for each in attempt.node.children if each.role == "paragraph")
    if any("SetValue" in each.actions for each in paragraphs):
        return await _write_paragraph(attempt, text)
    job, number = attempt.job, parse_number(text)
    reader, was = job.backend.reader, cell_text(attempt.node)
    is_formula = text.startswith("=") and attempt.node.value is not None

    async def by_api() -> Route | None:
        if number is None:
            return None
        return await job.backend.actor.set_number(attempt.element, number, job.deadline)

    # How a cell with no text looked before its editor opened.
    blank: bytes | None = None

    async def by_keys() -> Route:
        nonlocal blank
        check_typable(attempt, text)
        await suspect_input_method(attempt)
        window_in_front = partial(has_focus, job, attempt.element.window)
        if "SetValue" in attempt.node.actions:
            await take_focus(attempt)
            # Delete drops a suggested completion; on its own it empties the cell.
            dropping = ("forwarddelete",) if (await attempt.quirks()).completes_cells else ()
            ending = (*dropping, "return") if text else ("forwarddelete",)
            return keys_route(attempt, text, after=ending, still_there=window_in_front)
        blank = await _open_editor(attempt)
        # A window's own ctrl+a may come first, and select every row.
        clearing = ("end", "shift+home", "backspace")
        typing = keys_route(attempt, text, before=clearing, still_there=window_in_front)

        async def send() -> None:
            await typing.send()
            await _close_editor(attempt, was, text)

        return physical_route(typing.label, send)

    async def holds(cell: Node) -> bool:
        if is_formula:
            formula, whole = await reader.formula(attempt.element, job.deadline)
            return whole and compact_formula(formula) == compact_formula(text)
        shown = cell_text(cell)
        if shown == text or number is None:
            return shown == text
        # A spreadsheet shows its numbers rounded, and gives 0 for a text or an empty cell.
        held = await reader.number(attempt.element, job.deadline)
        if held is None:
            return shows_number(shown, text)
        return is_same_number(held, number) and any(map(str.isdigit, shown))

    async def resembles(cell: Node) -> bool:
        if is_formula:
            formula, whole = await reader.formula(attempt.element, job.deadline)
            return not whole and compact_formula(text).startswith(compact_formula(formula))
        if blank and not cell_text(cell):
            # A widget that stands in a cell is not in the tree, and neither is its text.
            return await _looks(attempt) not in (blank, None)
        is_plain_number = number is not None and cell.value is not None
        shown = cell_text(cell)
        # An app may add to what it shows, such as the text's length.
        is_adorned = bool(text) and text in shown and not (was and was in shown)
        # Or it may show what a formula of its own kind comes to.
        is_result = number is None and shown != was and parse_number(shown) is not None
        is_result &= not text.startswith(shown)
        return not is_plain_number and (is_adorned or is_result or is_reformatted(text, shown))

    await attempt.deliver(by_api, physical=by_keys)
    doubt = "insufficient_evidence" if is_formula else "only_drawn" if blank else "reformatted"
    return attempt.expect_value(holds, resembles, doubt)


async def _write_paragraph(cell: Attempt, text: str) -> Verify:
    """A word processor's cell is only a frame around its paragraphs."""
    first, *others = cell.node.children
    if others:
        raise DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"{cell.subject} holds several paragraphs",
            "`find` them, and use `set-value` on each.",
        )
    return await fields.set_text(cell.on_part(NodePath(first, cell.element.place)), text)


async def _looks(cell: Attempt) -> bytes | None:
    """The pixels of its upper half, which a tooltip at the pointer leaves free."""
    job = cell.job
    area = await visible_part(job, cell.element, job.deadline)
    picture = (await shoot(job, cell.element.window)).picture
    if area is None or isinstance(picture, str):
        return None
    left, top = area.x - picture.bounds.x, area.y - picture.bounds.y
    return picture.image.crop((left, top, left + area.width, top + area.height // 2)).tobytes()


async def _open_editor(cell: Attempt) -> bytes | None:
    """The editor is not in the tree. It takes the focus from its table, and redraws the cell.

    Returns how the cell looked just before, if it has no text.
    """
    ancestors = list(cell.element.place.ancestors())
    grid = next((each for each in ancestors if each.node.role in ("table", "outline")), None)
    # A click in a page's cell could do anything.
    if grid is None or any(each.node.role == "webarea" for each in ancestors):
        raise cell.unsupported("it is not editable")
    click = await clicking(cell)()
    if (await cell.quirks()).tables_report_focus:
        await cell.prepare(click)
        return await _open_by_focus(cell, cell.on(Element(cell.element.window, grid)))
    unselected = None if "selected" in cell.node.states else await _looks(cell)
    await cell.prepare(click)
    return await _open_by_pixels(cell, unselected)


async def _open_by_focus(cell: Attempt, table: Attempt) -> bytes | None:
    async def is_editing() -> bool:
        return not await is_focused(table) and await has_focus(cell.job, cell.element.window)

    was_selected = "selected" in cell.node.states
    if not await comes_true(lambda: is_focused(table), READ_BACK_MS):
        # In a row that was selected, the click has opened it.
        if was_selected and await _focus_is_unlisted(cell):
            return None
        raise _no_editor(cell)
    await cell.reconfirm()
    blank = None if cell_text(cell.node) else await _looks(cell)
    await _ask_to_edit(cell)
    if await comes_true(is_editing, READ_BACK_MS // 2):
        return blank
    # Some apps edit only on a second, slow click.
    await cell.reconfirm()
    await cell.prepare(await clicking(cell)())
    if await comes_true(is_editing, READ_BACK_MS // 2) and await _focus_is_unlisted(cell):
        return blank
    raise _no_editor(cell)


async def _open_by_pixels(cell: Attempt, unselected: bytes | None) -> bytes | None:
    async def is_editing() -> bool:
        is_redrawn = await _looks(cell) not in (before, None)
        return is_redrawn and await has_focus(cell.job, cell.element.window)

    is_current = await comes_true(lambda: is_focused(cell), READ_BACK_MS)
    # A highlight that is drawn late must not pass for the editor.
    before = await settled(lambda: _looks(cell), unselected, READ_BACK_MS)
    if is_current and before:
        await cell.reconfirm()
        await _ask_to_edit(cell)
        if await comes_true(is_editing, READ_BACK_MS // 2):
            return None if cell_text(cell.node) else before
    raise _no_editor(cell)


async def _ask_to_edit(cell: Attempt) -> None:
    job = cell.job
    f2 = partial(press_in, job, cell.element.window, "f2")
    await cell.prepare(
        await cell.invoking("Edit")() or physical_route(input_label(job, "press_key"), f2)
    )


async def _close_editor(cell: Attempt, was: str, text: str) -> None:
    """Return may close only the list that suggests how to complete the text."""
    job, window = cell.job, cell.element.window

    async def is_done() -> bool:
        try:
            return not await has_focus(job, window) or cell_text(await cell.reread()) != was
        except DeskhandError:
            return True

    job.deadline = job.deadline.at_least(2 * READ_BACK_MS)
    # By its answer the app has had the keys.
    await job.backend.directory.refresh(window, job.deadline)
    grab = await job.backend.input.grab(window, None, job.deadline)
    await press_in(job, window, "return")
    if grab and grab.popups and text != was and not await comes_true(is_done, READ_BACK_MS // 2):
        await press_in(job, window, "return")


def _no_editor(cell: Attempt) -> DeskhandError:
    return cell.unsupported(
        "it was clicked, which may have selected it, but no editor was seen to open, "
        "so no text was sent"
    )


async def _focus_is_unlisted(cell: Attempt) -> bool:
    """Whether the window has the keyboard, and nothing in its tree does."""
    job, window = cell.job, cell.element.window
    tree = await job.backend.reader.read(window, job.deadline.at_least(READ_BACK_MS))
    is_listed = any(
        "focused" in node.states for node in descend(tree.root) if node is not tree.root
    )
    return tree.complete and not is_listed and await has_focus(job, window)
