"""type, set-value, clear and select-text: writing text, numbers and cells, and selecting text."""

import asyncio
import re
import unicodedata
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from deskhand.backends.protocol import Element, Operation, Passage, Reply, Route, Span
from deskhand.core.cells import cell_text
from deskhand.core.edits import is_insertion, is_number, parse_number
from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.core.keys import SELECT_ALL, TO_THE_END, parse_combo
from deskhand.core.tree import Node
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt
from deskhand.engine.actions.focus import has_focus
from deskhand.engine.actions.keyboard import (
    check_typable,
    is_focused,
    keys_route,
    require_keys,
    take_focus,
)
from deskhand.engine.actions.outcome import Verify, physical_route
from deskhand.engine.actions.pointer import clicking
from deskhand.engine.observe.resolve import whole_value
from deskhand.engine.policy.real_input import allows_real_input, input_label
from deskhand.engine.polling import comes_true
from deskhand.engine.registry import action
from deskhand.spec.actions import Clear, SelectText, SetValue, Type

_HOLD_TEXT = ("textfield", "incrementor", "combobox", "document", "paragraph", "heading")
_CONTEXT_CHARS = 20
_MAX_CANDIDATES = 10
_MAX_ARROWS = 500


class TextRange(NamedTuple):
    """A span in one of an element's passages."""

    passages: list[Passage]
    number: int
    span: Span

    @property
    def passage(self) -> Passage:
        return self.passages[self.number]

    @property
    def key(self) -> tuple[int, Span]:
        return hash((self.passage.place.node.address, self.passage.text)), self.span

    @property
    def is_selected(self) -> bool:
        others = set(_selected_in(self.passages)) - {self.number}
        return self.passage.selection == self.span and not others

    @property
    def is_at_an_edge(self) -> bool:
        return self.span.start == 0 or self.span.end == len(self.passage.text)

    def replaced_by(self, text: str) -> str:
        """All of the element's text, with this in place of the span."""
        texts = [each.text for each in self.passages]
        own = self.passage.text
        texts[self.number] = own[: self.span.start] + text + own[self.span.end :]
        return "".join(texts)


@action
async def type_(attempt: Attempt, args: Type) -> Verify | None:
    job, text = attempt.job, args.text
    if "TypeText" not in attempt.node.actions:
        raise attempt.unsupported("it is not editable")
    if not text:
        attempt.skip(Operation.INSERT_TEXT)
        return None
    before = (await whole_value(job, attempt.element, job.deadline))[0] or ""
    interval = args.interval_ms
    terminal = attempt.node.terminal
    chosen = None if terminal else await _chosen_range(attempt)

    async def by_keys() -> Route:
        if not terminal:
            check_typable(attempt, text)
        await require_keys(job, text)
        is_field = attempt.node.role != "paragraph" and not terminal
        had_focus = await is_focused(attempt)
        await take_focus(attempt)
        if chosen and not had_focus:
            await _select_again(attempt, chosen)
        # A field that gains the focus selects all or starts at its head; typing should add.
        first = (TO_THE_END,) if is_field and not had_focus and not chosen else ()
        return keys_route(attempt, text, before=first, interval_ms=interval)

    async def by_insertion() -> Route | None:
        head = text[:1] if interval else text
        route = await job.backend.actor.insert_text(attempt.element, head, job.deadline)
        if route and chosen and chosen.span.start < chosen.span.end:
            deletion = chosen.passage.delete(chosen.span)
            route = deletion and route._replace(send=partial(_replace, attempt, deletion, head))
        if interval and route:
            return route._replace(send=partial(_insert_slowly, attempt, route, text, interval))
        return route

    keys_first = job.request.real_input == "preferred" or bool(interval and allows_real_input(job))
    await attempt.deliver(by_insertion, physical=by_keys, physical_first=keys_first)
    job.caches.selected_text = None
    if interval:
        attempt.more |= {"keystrokes": len(text), "interval_ms": interval}
    # A terminal shows its program's answer, which need not be an echo. A line break in a
    # paragraph sends the rest to new ones.
    if terminal or (attempt.node.role == "paragraph" and "\n" in text):
        attempt.unverifiable("insufficient_evidence")
        return None
    if chosen:
        return _expect_replaced(attempt, chosen, text)
    by_hand = attempt.steps[-1]["mechanism"] == "physical_synthetic"
    return _expect_value(
        attempt, lambda after: is_insertion(before, text, after or "", may_replace=by_hand)
    )


@action
async def set_value(attempt: Attempt, args: SetValue) -> Verify:
    return await replace_text(attempt, args.value)


@action
async def clear(attempt: Attempt, args: Clear) -> Verify:
    return await replace_text(attempt, "")


@action
async def select_text(attempt: Attempt, args: SelectText) -> Verify | None:
    job = attempt.job
    if "secure" in attempt.node.states:
        raise invalid("A secure field's text is never read", "Replace it all with `set-value`.")
    if attempt.node.role not in _HOLD_TEXT:
        raise attempt.unsupported("it is not a field, a document or a paragraph")
    # Before the focus moves, so that a refusal changes nothing.
    wanted = _find_range(attempt, await _passages(attempt), args)
    editor = _editor_of(attempt, wanted.passage)
    # First, since a field that gains the focus may select all.
    if editor and allows_real_input(job) and await take_focus(editor):
        await attempt.reconfirm()
        wanted = _find_range(attempt, await _passages(attempt), args)
    job.caches.selected_text = wanted.key
    # Writer's selection may go on into the next paragraph, which a read of this one does not show.
    may_go_on = attempt.node.role == "paragraph" and not args.caret and wanted.is_at_an_edge
    if wanted.is_selected and not attempt.steps and not may_go_on:
        attempt.skip(Operation.SELECT_TEXT)
        return None

    async def by_api() -> Route | None:
        return wanted.passage.select(wanted.span)

    async def by_keys() -> Route:
        return _arrows_route(editor or attempt, wanted)

    await attempt.deliver(by_api, physical=by_keys if editor else None)
    return _expect_selected(attempt, wanted)


async def replace_text(attempt: Attempt, text: str) -> Verify:
    job, node = attempt.job, attempt.node
    if node.role == "cell":
        return await _write_cell(attempt, text)
    if "SetValue" not in node.actions:
        raise attempt.unsupported("it is not editable")

    async def by_keys() -> Route:
        check_typable(attempt, text)
        await take_focus(attempt)
        return keys_route(attempt, text, before=(SELECT_ALL, "backspace"))

    if node.role == "slider" or (node.role == "incrementor" and text):
        number = parse_number(text)
        if number is None:
            raise invalid(f"The value of {attempt.subject} must be a number")
        await attempt.deliver(partial(_set_number, attempt, number))
        return _expect_value(attempt, lambda after: is_number(after, number))
    await attempt.deliver(
        lambda: job.backend.actor.set_text(attempt.element, text, job.deadline),
        # Selecting all in a document would take in every other paragraph too.
        physical=None if node.role == "paragraph" else by_keys,
    )
    return _expect_value(attempt, lambda after: (after or "") == text)


async def _write_cell(attempt: Attempt, text: str) -> Verify:
    job, number = attempt.job, parse_number(text)
    whole = True

    async def by_keys() -> Route:
        check_typable(attempt, text)
        window_in_front = partial(has_focus, job, attempt.element.window)
        if "SetValue" in attempt.node.actions:
            await take_focus(attempt)
            # Delete drops a suggested completion; on its own it empties the cell.
            dropping = ("forwarddelete",) if (await attempt.quirks()).completes_cells else ()
            ending = (*dropping, "return") if text else ("forwarddelete",)
            return keys_route(attempt, text, after=ending, still_there=window_in_front)
        await _open_editor(attempt)
        return keys_route(
            attempt,
            text,
            before=(SELECT_ALL, "backspace"),
            after=("return",),
            still_there=window_in_front,
        )

    async def holds(cell: Node) -> bool:
        nonlocal whole
        if text.startswith("=") and cell.value is not None:
            formula, whole = await job.backend.reader.formula(attempt.element, job.deadline)
            wanted = _compact(text)
            return _compact(formula) == (wanted if whole else wanted[: len(_compact(formula))])
        shown = cell_text(cell)
        return shown == text or (number is not None and is_number(shown, number))

    async def verify() -> None:
        await attempt.read_back(holds, "element_value")
        if not whole:
            attempt.unverifiable("insufficient_evidence")

    direct = [] if number is None else [partial(_set_number, attempt, number)]
    await attempt.deliver(*direct, physical=by_keys)
    return verify


async def _open_editor(attempt: Attempt) -> None:
    """The editor is not in the tree. It shows only by taking the focus from its table."""
    job = attempt.job
    ancestors = list(attempt.element.place.ancestors())
    grid = next((each for each in ancestors if each.node.role in ("table", "outline")), None)
    # A click in a page's cell could do anything.
    if grid is None or any(each.node.role == "webarea" for each in ancestors):
        raise attempt.unsupported("it is not editable")
    table = attempt.on(Element(attempt.element.window, grid))

    async def editing() -> bool:
        return not await is_focused(table) and await has_focus(job, attempt.element.window)

    await attempt.prepare(await clicking(attempt)())
    if await comes_true(lambda: is_focused(table), READ_BACK_MS):
        await attempt.reconfirm()
        f2 = partial(job.backend.input.press, parse_combo("f2"), job.deadline)
        await attempt.prepare(
            await attempt.invoking("Edit")() or physical_route(input_label(job, "press_key"), f2)
        )
        if await comes_true(editing, READ_BACK_MS // 2):
            return
    raise attempt.unsupported("no editor was seen to open, so no key was sent")


async def _set_number(attempt: Attempt, number: float) -> Route | None:
    job = attempt.job
    return await job.backend.actor.set_number(attempt.element, number, job.deadline)


async def _insert_slowly(attempt: Attempt, first: Route, text: str, interval_ms: int) -> Reply:
    job = attempt.job
    reply = await first.send()
    for character in text[1:] if reply is Reply.ACCEPTED else "":
        await asyncio.sleep(interval_ms / 1000)
        route = await job.backend.actor.insert_text(attempt.element, character, job.deadline)
        if route is None or await route.send() is not Reply.ACCEPTED:
            return Reply.SILENT
    return reply


def _expect_value(attempt: Attempt, is_right: Callable[[str | None], bool]) -> Verify:
    async def holds(_: Node) -> bool:
        return is_right((await whole_value(attempt.job, attempt.element, attempt.job.deadline))[0])

    async def verify() -> None:
        await attempt.read_back(holds, "element_value")
        if attempt.details["verification_scope"] == "element_value":
            # The field shows it. Whether the app has taken it from there, nothing can tell.
            attempt.details["application_commit"] = "not_verified"

    return verify


async def _passages(attempt: Attempt) -> list[Passage]:
    deadline = attempt.job.deadline.at_least(READ_BACK_MS)
    return await attempt.job.backend.actor.passages(attempt.element, deadline)


def _selected_in(passages: list[Passage]) -> list[int]:
    """Those of which at least a character is selected."""
    return [
        number
        for number, each in enumerate(passages)
        if each.selection and max(each.selection.start, 0) < min(each.selection.end, len(each.text))
    ]


def _find_range(attempt: Attempt, passages: list[Passage], args: SelectText) -> TextRange:
    found = [
        TextRange(passages, number, Span(*match.span()))
        for number, passage in enumerate(passages)
        for match in re.finditer(re.escape(args.text), passage.text)
    ]
    if not found:
        raise _not_found(attempt, passages, args.text)
    if (args.nth is None and len(found) > 1) or (args.nth or 0) >= len(found):
        times = "once" if len(found) == 1 else f"{len(found)} times"
        raise DeskhandError(
            Code.AMBIGUOUS_TARGET if args.nth is None else Code.ELEMENT_NOT_FOUND,
            f"The text occurs {times} in {attempt.subject}",
            f"Choose with --nth, from 0 to {len(found) - 1}, or give more of the text.",
            occurrences=[
                {"nth": nth, "context": _context(each)}
                for nth, each in enumerate(found[:_MAX_CANDIDATES])
            ],
        )
    one = found[args.nth or 0]
    start, end = one.span
    spans = {None: one.span, "before": Span(start, start), "after": Span(end, end)}
    return one._replace(span=spans[args.caret])


def _not_found(attempt: Attempt, passages: list[Passage], text: str) -> DeskhandError:
    if any(text in gap.join(each.text for each in passages) for gap in ("\n", "")):
        return DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"In {attempt.subject} the text runs across paragraphs, or the edge of a link",
            "Select the part that is in one of them; `press shift+right` extends a selection.",
        )
    advice = "The match is exact and case-sensitive; `read` shows the text."
    if attempt.node.role == "document" and attempt.node.value is None:
        advice += " Only what is in view was searched, so `scroll` and try again."
    return DeskhandError(Code.ELEMENT_NOT_FOUND, f"The text is not in {attempt.subject}", advice)


def _context(found: TextRange) -> str:
    start, end = found.span
    return found.passage.text[max(0, start - _CONTEXT_CHARS) : end + _CONTEXT_CHARS]


def _editor_of(attempt: Attempt, passage: Passage) -> Attempt | None:
    """What must have the focus for keys to reach the passage: a field, or Writer's paragraph."""
    for place in (passage.place, *passage.place.ancestors()):
        is_own = place.node.address == attempt.node.address
        if "TypeText" in place.node.actions or (is_own and "SetFocus" in place.node.actions):
            return attempt if is_own else attempt.on(Element(attempt.element.window, place))
    return None


def _arrows_route(editor: Attempt, wanted: TextRange) -> Route:
    start, end = wanted.span
    # Selecting all in a document would take in every other paragraph too.
    is_alone = len(wanted.passages) == 1 and editor.node.role != "paragraph"
    passed = wanted.passage.text[: end + 1]
    if not is_alone or end > _MAX_ARROWS or not all(map(_takes_one_arrow, passed)):
        raise editor.unsupported("its toolkit cannot, and arrow keys would not surely get there")
    arrows = ("right",) * start + ("shift+right",) * (end - start)
    return keys_route(editor, "", before=(SELECT_ALL, "left", *arrows))


def _takes_one_arrow(character: str) -> bool:
    """False of what may join its neighbour, as accents and emoji do, or runs right to left."""
    joins = unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf") or character > "\uffff"
    return not (joins or character == "\r" or unicodedata.bidirectional(character) in ("R", "AL"))


def _expect_selected(attempt: Attempt, wanted: TextRange) -> Verify:
    now = None

    async def holds(_: Node) -> bool:
        nonlocal now
        now = await _range_now(attempt, wanted)
        return now is not None and (now.is_selected or not now.passage.reports_selection)

    async def verify() -> None:
        await attempt.read_back(holds, "text_selection")
        if now and not now.is_selected:
            attempt.unverifiable("insufficient_evidence")

    return verify


async def _range_now(attempt: Attempt, old: TextRange) -> TextRange | None:
    """The same range in a new read, in which other paragraphs may have come into view."""
    passages = await _passages(attempt)
    ranges = [TextRange(passages, number, old.span) for number in range(len(passages))]
    same = [each for each in ranges if each.key == old.key]
    return next((each for each in same if each.number == old.number), same[0] if same else None)


async def _chosen_range(attempt: Attempt) -> TextRange | None:
    """Where typing is meant to go, if that was chosen.

    A field selects all of itself, or puts its caret somewhere, just by gaining the focus. So those
    count only if `select-text` made them.
    """
    passages = await _passages(attempt)
    selected, last = _selected_in(passages), attempt.job.caches.selected_text
    for number, passage in enumerate(passages):
        span = passage.selection if passage.reports_selection else last and last[1]
        if span is None or selected not in ([], [number]):
            continue
        found, length = TextRange(passages, number, span), len(passage.text)
        is_part = 0 <= span.start < span.end <= length and span != (0, length)
        if found.key == last or (is_part and passage.reports_selection):
            return found
    return None


async def _select_again(attempt: Attempt, chosen: TextRange) -> None:
    """After the focus has come, and may have changed the selection."""

    async def is_back() -> bool:
        now = await _range_now(attempt, chosen)
        return now is not None and (now.is_selected or not now.passage.reports_selection)

    now = await _range_now(attempt, chosen)
    if now and not now.is_selected and not await attempt.prepare(now.passage.select(now.span)):
        await attempt.prepare(_arrows_route(attempt, now))
    if not await comes_true(is_back, READ_BACK_MS):
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"{attempt.subject} lost its selection when it took the focus",
            "Nothing was typed. Use `select-text` again.",
        )


async def _replace(attempt: Attempt, deletion: Route, text: str) -> Reply:
    if (reply := await deletion.send()) is not Reply.ACCEPTED:
        return reply
    route = await attempt.job.backend.actor.insert_text(attempt.element, text, attempt.job.deadline)
    # The deletion is a change, so a refusal no longer means that nothing happened.
    return Reply.ACCEPTED if route and await route.send() is Reply.ACCEPTED else Reply.SILENT


def _expect_replaced(attempt: Attempt, chosen: TextRange, text: str) -> Verify:
    if len(chosen.passages) == 1 and chosen.passage.place.node.address == attempt.node.address:
        return _expect_value(attempt, lambda after: after == chosen.replaced_by(text))

    # A rich editor's value has none of its paragraphs' text, and it respells spaces and breaks.
    async def holds(_: Node) -> bool:
        after = "".join(each.text for each in await _passages(attempt))
        return "".join(after.split()) == "".join(chosen.replaced_by(text).split())

    return attempt.expect(holds, "element_value")


def _compact(formula: str) -> str:
    return "".join(formula.split()).upper().replace(";", ",")
