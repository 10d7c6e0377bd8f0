"""type, set-value, set-cells, clear and select-text: writing text and cells, and selecting."""

from deskhand.backends.protocol import Operation, Route
from deskhand.core.cells import placed_tsv
from deskhand.core.errors import DeskhandError, invalid
from deskhand.core.parts import entry_of
from deskhand.core.tree import Gap
from deskhand.engine.actions import dates, fields
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.blocks import write_block
from deskhand.engine.actions.cells import write_cell
from deskhand.engine.actions.commit import commit_edit
from deskhand.engine.actions.keyboard import take_focus
from deskhand.engine.actions.outcome import Verify
from deskhand.engine.actions.sheet import SheetCursor
from deskhand.engine.actions.text_range import (
    arrows_route,
    bring_into_view,
    editor_of,
    expect_selected,
    locate_range,
)
from deskhand.engine.policy.real_input import allows_real_input, require_real_input
from deskhand.engine.registry import action
from deskhand.spec.actions import Clear, SelectText, SetCells, SetValue, Type

_HOLD_TEXT = ("textfield", "incrementor", "combobox", "document", "paragraph", "heading")


@action
async def type_(attempt: Attempt, args: Type) -> Verify | None:
    attempt = attempt.on_part(entry_of(attempt.element.place))
    if "TypeText" not in attempt.node.actions:
        raise _not_editable(attempt)
    if not args.text:
        attempt.skip(Operation.INSERT_TEXT)
        return None
    await _check_line_breaks(attempt, args.text)
    in_formula_bar = await _cursor_of_formula_bar(attempt)
    verify = await fields.insert(attempt, args.text, args.interval_ms)
    return _pending(attempt, verify) if in_formula_bar else verify


@action
async def set_value(attempt: Attempt, args: SetValue) -> Verify:
    await _check_line_breaks(attempt, args.value)
    return await _replace(attempt, args.value)


@action
async def set_cells(attempt: Attempt, args: SetCells) -> Verify | None:
    return await write_block(attempt, *placed_tsv(args.value, args.cell or ""))


@action
async def clear(attempt: Attempt, args: Clear) -> Verify:
    return await _replace(attempt, "")


@action
async def select_text(attempt: Attempt, args: SelectText) -> Verify | None:
    job = attempt.job
    if "secure" in attempt.node.states:
        raise invalid("A secure field's text is never read", "Replace it all with `set-value`.")
    if attempt.node.role not in _HOLD_TEXT:
        raise attempt.unsupported("it is not a field, a document or a paragraph")
    # Before the focus moves, so that a refusal changes nothing.
    wanted = await locate_range(attempt, args)
    if "offscreen" in wanted.passage.place.node.states and attempt.node.gap is Gap.PAGES:
        wanted = await bring_into_view(attempt, wanted)
    editor = editor_of(attempt, wanted.passage)
    # First, since a field that gains the focus may select all.
    if editor and allows_real_input(job) and await take_focus(editor):
        await attempt.reconfirm()
        wanted = await locate_range(attempt, args)
    job.caches.selected_text = wanted.key
    attempt.more["selection"] = wanted.in_context
    # A selection may go on into the next paragraph, which a read of this one does not show.
    may_go_on = attempt.node.role == "paragraph" and not args.caret and wanted.is_at_an_edge
    if wanted.is_selected and not attempt.steps and not may_go_on:
        attempt.skip(Operation.SELECT_TEXT)
        return None

    async def by_api() -> Route | None:
        return wanted.passage.select(wanted.span)

    async def by_keys() -> Route:
        return arrows_route(editor or attempt, wanted)

    await attempt.deliver(by_api, physical=by_keys if editor else None)
    return expect_selected(attempt, wanted)


async def replace_text(attempt: Attempt, text: str) -> Verify:
    """For undo, after which no command comes that would make the app take the text."""
    verify = await _replace(attempt, text)

    async def verify_and_commit() -> None:
        await verify()
        await commit_edit(attempt.job)

    return verify_and_commit


async def _replace(attempt: Attempt, text: str) -> Verify:
    attempt = attempt.on_part(entry_of(attempt.element.place))
    role = attempt.node.role
    if role == "cell":
        return await write_cell(attempt, text)
    if "SetValue" not in attempt.node.actions:
        raise _not_editable(attempt)
    if dates.is_date(attempt.node, text):
        return await dates.set_date(attempt, text)
    if role == "slider" or (role == "incrementor" and text):
        return await fields.set_number(attempt, text)
    if cursor := await _cursor_of_formula_bar(attempt):
        state = await cursor.state()
        if (block := cursor.block_in(state)) and not state.editing:
            return await write_block(attempt, block.corner, [[text]])
        return _pending(attempt, await fields.set_text(attempt, text))
    return await fields.set_text(attempt, text)


async def _cursor_of_formula_bar(attempt: Attempt) -> SheetCursor | None:
    cursor = await SheetCursor.of(attempt.job, attempt.element)
    if cursor is None or cursor.sheet.formula_bar != attempt.node.address:
        return None
    # Through the API the bar would show a text that no key could then make the cell take.
    await require_real_input(attempt.job, "To write a cell through the formula bar")
    return cursor


def _pending(attempt: Attempt, verify: Verify | None) -> Verify:
    async def verify_shown() -> None:
        if verify:
            await verify()
        attempt.watches.clear()
        attempt.unverifiable("edit_pending")

    return verify_shown


async def _check_line_breaks(attempt: Attempt, text: str) -> None:
    """As a key one would submit the form, and through the API it would be a stray character."""
    node = attempt.node
    has_lines = node.multiline or node.terminal or "\n" in (node.value or "")
    if has_lines or node.role not in ("textfield", "combobox") or set(text).isdisjoint("\r\n"):
        return
    if (await attempt.quirks()).marks_multiline:
        raise invalid(
            f"{attempt.subject} holds one line, and the text has a line break",
            "Leave it out. To submit the field, follow with `press return`. "
            "`type-text` sends a line break as that key.",
        )


def _not_editable(attempt: Attempt) -> DeskhandError:
    is_drawn = attempt.node.from_pixels
    return attempt.unsupported("it was read from pixels" if is_drawn else "it is not editable")
