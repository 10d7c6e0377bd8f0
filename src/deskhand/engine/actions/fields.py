"""Writing text or a number into a field, by the route that leaves its app as typing would.

Validators, and the handlers by which an app learns that the user edited a field, hang on keys.
So where real input is allowed the field gets the focus, and one line of text is typed. An editor
of many lines would indent or correct what is typed, and gets its text through the API,
with a last key where its app would otherwise not count that as an edit.
"""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial

from deskhand.backends.protocol import Reply, Route, Span
from deskhand.core import edits
from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.core.keys import SELECT_ALL, TO_THE_END
from deskhand.core.tree import Node
from deskhand.engine.actions.attempt import Attempt, Planner, is_in_page
from deskhand.engine.actions.focus import has_focus, press_in
from deskhand.engine.actions.keyboard import (
    check_typable,
    interrupted,
    is_focused,
    is_in_shape,
    keys_route,
    require_keys,
    suspect_input_method,
    take_focus,
)
from deskhand.engine.actions.outcome import Verify
from deskhand.engine.actions.text_range import TextRange, chosen_range, passages_of, select_again
from deskhand.engine.observe.resolve import whole_value
from deskhand.engine.policy.real_input import allows_real_input

# Of a longer line only the last character is typed, which tells the app of the edit.
_MAX_TYPED = 200
_CLOSING = ".!?…,;%"
# In a rich editor's value it stands for a paragraph or a link.
_EMBEDDED = "\ufffc"
_CANNOT_FOCUS = (Code.ACTION_FAILED, Code.ACTION_NOT_SUPPORTED, Code.PLATFORM_NOT_SUPPORTED)
_UNSEEN = "insufficient_evidence"
_LACKS = "so the app may not have checked or taken it"

_TextPlanner = Callable[[str], Awaitable[Route | None]]


async def set_text(attempt: Attempt, text: str) -> Verify:
    write = _Write(attempt, text)
    await write.replace()
    if attempt.node.role == "paragraph" and "\n" in text:
        # Its other lines become paragraphs of their own.
        return write.expect(lambda now: now == text, lambda now: now in text.split("\n"), _UNSEEN)
    return write.expect(lambda now: now == text, partial(edits.is_reformatted, text))


async def set_number(attempt: Attempt, text: str) -> Verify:
    job, shown = attempt.job, attempt.node.value or ""
    held = await job.backend.reader.number(attempt.element, job.deadline)
    # It may be shown on another scale, as 0.5 is by "50%".
    is_to_scale = held is None or edits.is_to_scale(shown, held)
    number = edits.parse_any_number(edits.without_unit(text, shown) if is_to_scale else text)
    if number is not None and is_to_scale:
        _require_in_range(attempt, number)
    has_text = "TypeText" in attempt.node.actions
    # A spin button also takes what a person would type, such as "15 min" or a date.
    if number is None and not (has_text and any(map(str.isdigit, text))):
        raise invalid(f"The value of {attempt.subject} must be a number")
    write = _Write(attempt, text)

    async def as_number() -> Route | None:
        if number is None:
            return None
        route = await job.backend.actor.set_number(attempt.element, number, job.deadline)
        return await write.focusing(route)

    # An empty one may hold that very number, and so would see no change.
    if has_text and (number is None or not shown or (await attempt.quirks()).numbers_are_text):
        await write.replace(as_number)
    else:
        await attempt.deliver(as_number)
        write.note_edit()

    async def holds(node: Node) -> bool:
        held = await job.backend.reader.number(attempt.element, job.deadline)
        if not has_text and held is not None and number is not None:
            return edits.is_same_number(held, number)
        return edits.shows_number(node.value or "", text, held)

    return attempt.expect_value(holds)


async def insert(attempt: Attempt, text: str, interval_ms: int | None) -> Verify | None:
    job, node = attempt.job, attempt.node
    before = await _content(attempt)
    chosen = None if node.terminal else await chosen_range(attempt)
    write = _Write(attempt, text, chosen)
    await write.insert(interval_ms)
    job.caches.selected_text = None
    if interval_ms:
        attempt.more |= {"keystrokes": len(text), "interval_ms": interval_ms}
    # A terminal shows its program's answer, which need not be an echo. A line break in a
    # paragraph sends the rest to new ones.
    if node.terminal or (node.role == "paragraph" and "\n" in text):
        attempt.unverifiable(_UNSEEN)
        return None
    if chosen:
        wanted = chosen.replaced_by(text)
        # A passage does not say whether it ends its line.
        breaks = {ord("\n"): None} if node.rich else {}
        return write.expect(
            lambda now: now.translate(breaks) == wanted.translate(breaks),
            partial(edits.is_reformatted, wanted),
        )
    # A slide's "Click to add text" gives way to what is inserted.
    may_replace = write.was_typed or node.role == "paragraph"
    return write.expect(
        partial(edits.is_insertion, before, text, may_replace=may_replace),
        partial(edits.is_reformatted_insertion, before, text),
    )


class _Write:
    """One text on its way into one field."""

    def __init__(self, attempt: Attempt, text: str, chosen: TextRange | None = None) -> None:
        self._attempt = attempt
        self._job = attempt.job
        self._text = text
        self._chosen = chosen
        self._is_line = not attempt.node.multiline and attempt.node.role != "paragraph"
        self._had_focus = False
        self._has_focus = False
        self._focus_failure: DeskhandError | None = None
        self._skipped_validator = False
        self._ends_by_key = False

    @property
    def was_typed(self) -> bool:
        return self._attempt.steps[-1]["mechanism"] == "physical_synthetic"

    async def replace(self, *last_resorts: Planner) -> None:
        attempt, job = self._attempt, self._job

        async def by_api(text: str) -> Route | None:
            route = await job.backend.actor.set_text(attempt.element, text, job.deadline)
            return await self.focusing(route)

        async def by_keys() -> Route:
            check_typable(attempt, self._text)
            await self._require_focus()
            if ending := await self._ending_by_key(by_api, before=(TO_THE_END,)):
                return ending
            # The first key replaces the selection. If a validator takes none, the old text stays.
            emptying = () if self._text else ("backspace",)
            is_at_risk = self._is_line and (await attempt.quirks()).shortcuts_come_first
            selecting = ("end", "shift+home") if is_at_risk else (SELECT_ALL,)
            return keys_route(attempt, self._text, before=(*selecting, *emptying))

        await self._deliver(
            partial(by_api, self._text),
            *last_resorts,
            # Selecting all in a document would take in every other paragraph too.
            by_keys=None if attempt.node.role == "paragraph" else by_keys,
            replaces=True,
        )
        if self._is_line and not self.was_typed and self._has_focus and await self._keeps_focus():
            # The API may leave the caret at the head, where the next key would go.
            await press_in(job, attempt.element.window, TO_THE_END)

    async def insert(self, interval_ms: int | None) -> None:
        attempt, job, text = self._attempt, self._job, self._text
        insists = job.request.real_input == "preferred" or bool(interval_ms)
        await self._enter_shape()

        async def by_api(part: str) -> Route | None:
            route = await job.backend.actor.insert_text(attempt.element, part, job.deadline)
            if route and (chosen := self._chosen) and chosen.span.start < chosen.span.end:
                deletion = chosen.passage.delete(chosen.span)
                route = deletion and route._replace(send=partial(self._overwrite, deletion, part))
            return await self.focusing(route)

        async def slowly(pause_ms: int) -> Route | None:
            first = await by_api(text[0])
            return first and first._replace(send=partial(self._insert_slowly, first, pause_ms))

        async def by_keys() -> Route:
            check_typable(attempt, text)
            await require_keys(job, text)
            await self._require_focus()
            if await self._needs_caret_at_end(keeps_selection=insists):
                await press_in(job, attempt.element.window, TO_THE_END)
            ending = None if insists else await self._ending_by_key(by_api)
            return ending or keys_route(attempt, text, interval_ms=interval_ms)

        await self._deliver(
            partial(slowly, interval_ms) if interval_ms else partial(by_api, text),
            by_keys=by_keys,
            insists=insists,
        )

    async def focusing(self, route: Route | None) -> Route | None:
        """The route, once the field has the focus if it may and can."""
        takes_keys = not {"SetFocus", "TypeText"}.isdisjoint(self._attempt.node.actions)
        if route and takes_keys and allows_real_input(self._job):
            await self._focus()
        return route

    def note_edit(self) -> None:
        if self._has_focus and self._attempt.node.role != "paragraph":
            self._job.caches.edited = self._attempt.saved

    def expect(
        self,
        is_right: Callable[[str], bool],
        is_near: Callable[[str], bool],
        doubt: str = "reformatted",
    ) -> Verify:
        attempt, job = self._attempt, self._job
        may_complete = self._has_focus and self._is_line

        async def holds(_: Node) -> bool:
            nonlocal may_complete
            now = await _content(attempt)
            if may_complete and not is_right(now) and await self._is_completed(now):
                may_complete = False
                await press_in(job, attempt.element.window, "forwarddelete")
                await attempt.reread()
                now = await _content(attempt)
            return is_right(now) or (is_in_page(attempt) and is_right(edits.as_typed(now)))

        async def resembles(_: Node) -> bool:
            return is_near(await _content(attempt))

        async def verify() -> None:
            nonlocal may_complete
            await attempt.expect_value(holds, resembles, doubt)()
            # No key may be sent without the lease.
            may_complete = False
            if self._skipped_validator and attempt.steps[-1].get("verified"):
                attempt.watches.clear()
                attempt.unverifiable("validator_skipped")

        return verify

    async def _deliver(
        self,
        *by_api: Planner,
        by_keys: Planner | None,
        replaces: bool = False,
        insists: bool = False,
    ) -> None:
        attempt, job = self._attempt, self._job
        is_line = self._is_line
        # In a page even a text of many lines may be checked key by key.
        wants_keys = (is_line or is_in_page(attempt)) and not edits.has_controls(self._text)
        may_type = allows_real_input(job) and not await suspect_input_method(attempt)
        self._ends_by_key = may_type and await self._editor_needs_a_key(replaces)
        wants_keys |= self._ends_by_key
        keys_first = may_type and (insists or (wants_keys and await self._focus()))
        # No API carries a control character to a terminal's program.
        is_keys_only = attempt.node.terminal and edits.has_controls(self._text)
        routes = () if is_keys_only else by_api
        await attempt.deliver(*routes, physical=by_keys, physical_first=keys_first)
        self.note_edit()
        if self.was_typed:
            if attempt.suspicion:
                attempt.details["caveat"] = attempt.suspicion
            return
        attempt.suspicion = None
        self._skipped_validator = is_line and (await attempt.quirks()).api_skips_validators
        if not allows_real_input(job):
            attempt.details["caveat"] = f"Written without focus or keys, {_LACKS}. --headed types."
        elif is_line or not self._has_focus:
            missing = "keys" if self._has_focus else "focus or keys"
            attempt.details["caveat"] = f"Written without {missing}, {_LACKS}."

    async def _editor_needs_a_key(self, replaces: bool) -> bool:
        """For an editor that serves as a field. The key must be none that it would complete."""
        node, last = self._attempt.node, self._text[-1:]
        is_field = node.multiline and node.role == "textfield" and (replaces or not node.value)
        is_plain = last.isalnum() or last in tuple(_CLOSING)
        if not (is_field and is_plain) or node.terminal or edits.has_controls(self._text, but="\n"):
            return False
        return (await self._attempt.quirks()).editors_mark_user_edits

    async def _focus(self) -> bool:
        attempt = self._attempt
        if self._has_focus or self._focus_failure:
            return self._has_focus
        try:
            self._had_focus = await is_focused(attempt)
            await take_focus(attempt)
        except DeskhandError as error:
            if error.code not in _CANNOT_FOCUS:
                raise
            self._focus_failure = error
            await attempt.reconfirm()
            return False
        if self._chosen and not self._had_focus:
            await select_again(attempt, self._chosen)
        self._has_focus = True
        return True

    async def _enter_shape(self) -> None:
        """Before the place for the text is read, since the click may take a prompt away."""
        attempt = self._attempt
        if not (allows_real_input(self._job) and await is_in_shape(attempt)):
            return
        if await self._focus() and not (self._had_focus or self._chosen):
            for passage in await passages_of(attempt):
                await attempt.prepare(passage.select(Span(len(passage.text), len(passage.text))))

    async def _keeps_focus(self) -> bool:
        """The write may have closed the field, or opened a dialog."""
        with contextlib.suppress(DeskhandError):
            in_front = await has_focus(self._job, self._attempt.element.window)
            return in_front and await is_focused(self._attempt)
        return False

    async def _require_focus(self) -> None:
        await self._focus()
        if self._focus_failure:
            raise self._focus_failure

    async def _needs_caret_at_end(self, *, keeps_selection: bool) -> bool:
        """A field that gains the focus selects all or starts at its head; typing should add."""
        node = self._attempt.node
        if self._chosen or node.terminal or node.role == "paragraph":
            return False
        if not self._had_focus or keeps_selection:
            return not self._had_focus
        spans = [each.selection for each in await passages_of(self._attempt)]
        return "secure" in node.states or any(span and span.start < span.end for span in spans)

    async def _ending_by_key(
        self, by_api: _TextPlanner, before: tuple[str, ...] = ()
    ) -> Route | None:
        """For a long text, or an editor's: all but its last character through the API."""
        text = self._text
        head = (
            await by_api(text[:-1])
            if len(text) > (1 if self._ends_by_key else _MAX_TYPED)
            else None
        )
        if head is None:
            return None
        await require_keys(self._job, text[-1])
        last = keys_route(self._attempt, text[-1], before=before)

        async def send() -> Reply:
            if (reply := await head.send()) is not Reply.ACCEPTED:
                return reply
            self._attempt.note_sent(head, reply)
            # A page takes the two by different ways, and the key could overtake.
            await asyncio.sleep((await self._attempt.quirks()).lag_ms / 1000)
            return await last.send()

        return last._replace(send=send)

    async def _overwrite(self, deletion: Route, text: str) -> Reply:
        if (reply := await deletion.send()) is not Reply.ACCEPTED:
            return reply
        # The deletion is a change, so a refusal no longer means that nothing happened.
        return Reply.ACCEPTED if await self._insert_now(text) else Reply.SILENT

    async def _insert_slowly(self, first: Route, interval_ms: int) -> Reply:
        attempt, text = self._attempt, self._text
        if (reply := await first.send()) is not Reply.ACCEPTED:
            return reply
        for typed in range(1, len(text)):
            await asyncio.sleep(interval_ms / 1000)
            if not await attempt.keeps_record():
                raise interrupted(f"The row of {attempt.subject} changed", typed, text)
            if not await self._insert_now(text[typed]):
                return Reply.SILENT
        return reply

    async def _insert_now(self, text: str) -> bool:
        job = self._job
        route = await job.backend.actor.insert_text(self._attempt.element, text, job.deadline)
        return route is not None and await route.send() is Reply.ACCEPTED

    async def _is_completed(self, now: str) -> bool:
        """Whether the field suggests an ending, which it selects for the next key to replace."""
        for passage in await passages_of(self._attempt):
            if (span := passage.selection) and 0 < span.start < span.end == len(now):
                is_ours = now[: span.start].casefold().endswith(self._text.casefold())
                return is_ours and await self._keeps_focus()
        return False


def _require_in_range(attempt: Attempt, number: float) -> None:
    """The app would take the nearest number that it allows, which nobody asked for."""
    lowest, highest = attempt.node.limits or (number, number)
    if not lowest <= number <= highest:
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"{attempt.subject} goes from {lowest:.12g} to {highest:.12g}",
            "Nothing was sent. Give a number in that range.",
        )


async def _content(attempt: Attempt) -> str:
    value = (await whole_value(attempt.job, attempt.element, attempt.job.deadline))[0] or ""
    if _EMBEDDED not in value or not is_in_page(attempt):
        return value
    return "".join(passage.text for passage in await passages_of(attempt))
