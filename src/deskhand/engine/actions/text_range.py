"""Text ranges: finding a part of a text, selecting it, and knowing what is selected."""

import contextlib
import re
from typing import NamedTuple

from msgspec.structs import replace

from deskhand.backends.protocol import Element, Formatting, Passage, Route, Span
from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.core.names import fold
from deskhand.core.tree import Gap, Node, NodePath
from deskhand.core.views.text_view import document_text
from deskhand.engine.actions.arrow_keys import select_by_arrows
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt
from deskhand.engine.actions.outcome import Verify
from deskhand.engine.actions.scroll import scroll_into_view
from deskhand.engine.observe.documents import whole_document
from deskhand.engine.polling import comes_true
from deskhand.spec.actions import SelectText
from deskhand.spec.observation import SelectionJson

_CONTEXT_CHARS = 20
_MAX_CANDIDATES = 10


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

    @property
    def in_context(self) -> str:
        """The span between « and », with a little of the text around it."""
        text, (start, end) = self.passage.text, self.span
        before, after = text[max(0, start - _CONTEXT_CHARS) : start], text[end:][:_CONTEXT_CHARS]
        own = text[start:end]
        if len(own) > 3 * _CONTEXT_CHARS:
            own = f"{own[:_CONTEXT_CHARS]}…{own[-_CONTEXT_CHARS:]}"
        return f"{before}«{own}»{after}"

    def replaced_by(self, text: str) -> str:
        """All of the element's text, with this in place of the span."""
        texts = [each.text for each in self.passages]
        own = self.passage.text
        texts[self.number] = own[: self.span.start] + text + own[self.span.end :]
        return "".join(texts)


async def passages_of(attempt: Attempt) -> list[Passage]:
    deadline = attempt.job.deadline.at_least(READ_BACK_MS)
    return await attempt.job.backend.actor.passages(attempt.element, deadline)


async def locate_range(attempt: Attempt, args: SelectText) -> TextRange:
    """In all of a document, of which only the likely parts that are out of view are asked."""
    if attempt.node.gap is not Gap.PAGES:
        return _find_range(attempt, await passages_of(attempt), args)
    job, listed = attempt.job, {child.address for child in attempt.node.children}
    window, whole = await whole_document(job, attempt.element)
    likely = tuple(
        child
        for child in whole.node.children
        if fold(args.text) in fold(document_text(child))
        or (child.address in listed and "offscreen" not in child.states)
    )
    part = Element(window, NodePath(replace(whole.node, children=likely), whole.parent))
    return _find_range(attempt, await job.backend.actor.passages(part, job.deadline), args)


async def bring_into_view(attempt: Attempt, wanted: TextRange) -> TextRange:
    """A page that is listed is scrolled to. An editor scrolls to its caret."""
    place = wanted.passage.place
    if any(child.address == place.node.address for child in attempt.node.children):
        with contextlib.suppress(DeskhandError):
            await scroll_into_view(attempt.on(Element(attempt.element.window, place)))
    caret, found = Span(wanted.span.start, wanted.span.start), None

    async def is_listed() -> bool:
        nonlocal found
        await attempt.reread()
        return (found := await _range_now(attempt, wanted)) is not None

    await attempt.prepare(wanted.passage.select(caret))
    await comes_true(is_listed, 2 * READ_BACK_MS)
    return found or wanted


def _find_range(attempt: Attempt, passages: list[Passage], args: SelectText) -> TextRange:
    # A page that is laid out for good has a line break wherever a line ends.
    is_fixed = attempt.node.role == "document" and all(
        p.place.node.role == "group" for p in passages
    )
    pattern = r"\s+".join(map(re.escape, args.text.split())) if is_fixed else ""
    found = [
        TextRange(passages, number, Span(*match.span()))
        for number, passage in enumerate(passages)
        for match in re.finditer(pattern or re.escape(args.text), passage.text)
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
                {"nth": nth, "context": each.in_context}
                for nth, each in enumerate(found[:_MAX_CANDIDATES])
            ],
        )
    one = found[args.nth or 0]
    start, end = one.span
    spans = {None: one.span, "before": Span(start, start), "after": Span(end, end)}
    return one._replace(span=spans[args.caret])


def editor_of(attempt: Attempt, passage: Passage) -> Attempt | None:
    """What must have the focus for keys to reach the passage: a field, or the paragraph itself."""
    for place in (passage.place, *passage.place.ancestors()):
        is_own = place.node.address == attempt.node.address
        if "TypeText" in place.node.actions or (is_own and "SetFocus" in place.node.actions):
            return attempt if is_own else attempt.on(Element(attempt.element.window, place))
    return None


def arrows_route(editor: Attempt, wanted: TextRange) -> Route:
    async def caret() -> int | None:
        now = await _range_now(editor, wanted)
        return now and now.passage.selection and now.passage.selection.end

    # Selecting all in a document would take in every other paragraph too.
    is_alone = len(wanted.passages) == 1 and editor.node.role != "paragraph"
    if is_alone and (route := select_by_arrows(editor, wanted.passage.text, wanted.span, caret)):
        return route
    raise editor.unsupported("its toolkit cannot, and arrow keys would not surely get there")


def expect_selected(attempt: Attempt, wanted: TextRange) -> Verify:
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


async def chosen_range(attempt: Attempt) -> TextRange | None:
    """Where typing is meant to go, if that was chosen.

    A field selects all of itself, or puts its caret somewhere, just by gaining the focus. So those
    count only if `select-text` made them.
    """
    passages = await passages_of(attempt)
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


async def select_again(attempt: Attempt, chosen: TextRange) -> None:
    """After the focus has come, and may have changed the selection."""

    async def is_back() -> bool:
        now = await _range_now(attempt, chosen)
        return now is not None and (now.is_selected or not now.passage.reports_selection)

    now = await _range_now(attempt, chosen)
    if now and not now.is_selected and not await attempt.prepare(now.passage.select(now.span)):
        await attempt.prepare(arrows_route(attempt, now))
    if not await comes_true(is_back, READ_BACK_MS):
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"{attempt.subject} lost its selection when it took the focus",
            "Nothing was typed. Use `select-text` again.",
        )


async def selection_of(attempt: Attempt) -> SelectionJson | None:
    """A bare caret is an empty selection. None if the element has neither."""
    if "secure" in attempt.node.states:
        raise invalid("A secure field's text is never read")
    passages = await passages_of(attempt)
    if not all(each.reports_selection for each in passages):
        raise attempt.unsupported("its app does not tell of one selection")
    carets = [n for n, each in enumerate(passages) if each.selection][:1]
    ranges = []
    for number in _selected_in(passages) or carets:
        (start, end), text = passages[number].selection or (0, 0), passages[number].text
        ranges.append(TextRange(passages, number, Span(max(start, 0), min(end, len(text)))))
    if not ranges:
        return None
    runs: list[Formatting] = []
    text, deadline = "", attempt.job.deadline.at_least(READ_BACK_MS)
    for before, each in zip([None, *ranges], ranges, strict=False):
        if before and _paragraph_of(before.passage) != _paragraph_of(each.passage):
            text += "\n"
        text += each.passage.text[slice(*each.span)]
        if each.passage.formatting:
            runs += await each.passage.formatting(each.span, deadline)
    first, last = ranges[0], ranges[-1]
    head, tail = first.in_context.rpartition("»")[0], last.in_context.partition("«")[2]
    return {
        "text": text,
        "start": first.span.start,
        "end": last.span.end,
        "context": first.in_context if first is last else f"{head}…{tail}",
        "formatting": {
            name: values[0] if len(set(values)) == 1 else "mixed"
            for name, values in zip(Formatting._fields, zip(*runs, strict=True), strict=False)
            if any(each is not None for each in values)
        },
    }


def _paragraph_of(passage: Passage) -> str:
    places = (passage.place, *passage.place.ancestors())
    return next(each.node.address for each in places if each.node.role != "link")


def _selected_in(passages: list[Passage]) -> list[int]:
    """Those of which at least a character is selected."""
    return [
        number
        for number, each in enumerate(passages)
        if each.selection and max(each.selection.start, 0) < min(each.selection.end, len(each.text))
    ]


def _not_found(attempt: Attempt, passages: list[Passage], text: str) -> DeskhandError:
    if any(text in gap.join(each.text for each in passages) for gap in ("\n", "")):
        return DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"In {attempt.subject} the text runs across paragraphs, or the edge of a link",
            "Select the part that is in one of them; `press shift+right` extends a selection.",
        )
    advice = "The match is exact and case-sensitive; `read` shows the text."
    if attempt.node.gap is Gap.PAGES:
        advice += " A text that runs over the end of a page must be selected in parts."
    return DeskhandError(Code.ELEMENT_NOT_FOUND, f"The text is not in {attempt.subject}", advice)


async def _range_now(attempt: Attempt, old: TextRange) -> TextRange | None:
    """The same range in a new read, in which other paragraphs may have come into view."""
    passages = await passages_of(attempt)
    ranges = [TextRange(passages, number, old.span) for number in range(len(passages))]
    same = [each for each in ranges if each.key == old.key]
    return next((each for each in same if each.number == old.number), same[0] if same else None)
