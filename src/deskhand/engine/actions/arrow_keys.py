"""Selecting a part of a field's text with arrow keys, where its toolkit has no call for that."""

import unicodedata
from collections.abc import Awaitable, Callable

from deskhand.backends.protocol import Route, Span
from deskhand.core.deadline import Deadline
from deskhand.core.keys import SELECT_ALL
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt
from deskhand.engine.actions.focus import press_in
from deskhand.engine.actions.keyboard import keys_route
from deskhand.engine.actions.outcome import physical_route
from deskhand.engine.policy.real_input import input_label
from deskhand.engine.polling import comes_true, settled

Caret = Callable[[], Awaitable[int | None]]

_MAX_ARROWS = 500
_MAX_LINES = 2000
_WALK_MS = 30_000


def select_by_arrows(field: Attempt, text: str, span: Span, caret: Caret) -> Route | None:
    """From the start of the text, from its end, or from the start of the span's line."""
    start, end = span

    def arrows(way: str, skipped: int, passed: str) -> tuple[str, ...] | None:
        is_sure = skipped + end - start <= _MAX_ARROWS and all(map(_takes_one_arrow, passed))
        return (way,) * skipped + (f"shift+{way}",) * (end - start) if is_sure else None

    if (keys := arrows("right", start, text[: end + 1])) is not None:
        return keys_route(field, "", before=(SELECT_ALL, "left", *keys))
    if (keys := arrows("left", len(text) - end, text[max(start - 1, 0) :])) is not None:
        return keys_route(field, "", before=(SELECT_ALL, "right", *keys))
    line = text.rfind("\n", 0, start) + 1
    along = arrows("right", start - line, text[line : end + 1])
    if along is None or not field.node.multiline or text.count("\n", 0, line) > _MAX_LINES:
        return None

    async def send() -> None:
        # If it does not get there, the read-back says so.
        if await _walk_to_line(field, text, line, caret):
            await press_in(field.job, field.element.window, *along)

    return physical_route(input_label(field.job, "press_key"), send)


async def _walk_to_line(field: Attempt, text: str, line: int, caret: Caret) -> bool:
    """A wrapped line takes several presses, so the caret is asked for after each run of them."""
    job, window, patience = field.job, field.element.window, Deadline(_WALK_MS)

    async def is_at_the_top() -> bool:
        return await caret() == 0

    job.deadline = job.deadline.at_least(_WALK_MS + READ_BACK_MS)
    await press_in(job, window, SELECT_ALL, "left")
    was, at = None, 0 if await comes_true(is_at_the_top, READ_BACK_MS) else None
    while at is not None and at not in (line, was) and not patience.expired:
        lines = text.count("\n", min(at, line), max(at, line))
        await press_in(job, window, *("down" if at < line else "up",) * max(lines, 1))
        was, at = at, await settled(caret, at, READ_BACK_MS)
    return at == line


def _takes_one_arrow(character: str) -> bool:
    """False of what may join its neighbour, as accents and emoji do, or runs right to left."""
    joins = unicodedata.category(character) in ("Mn", "Mc", "Me", "Cf") or character > "\uffff"
    return not (joins or character == "\r" or unicodedata.bidirectional(character) in ("R", "AL"))
