"""The parts of a long text that changed, for a diff."""

from bisect import bisect_left
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

# A shorter text is shown whole, both as it is and as it was.
WHOLE_CHARS = 100
_WORD_CHARS = 20
# Matching lines takes quadratic time at worst.
_MOST_LINES = 2000


class TextChange(NamedTuple):
    """A part that differs, widened to whole words. `start` counts in the new text."""

    start: int
    was: str
    now: str


def overall_change(was: str, now: str) -> TextChange | None:
    """From the first difference to the last."""
    if was == now or max(len(was), len(now)) <= WHOLE_CHARS:
        return None
    return _narrowed(TextChange(0, was, now))


def parts_of(overall: TextChange, was: str, now: str) -> list[TextChange]:
    """Without the lines in between that stayed, as most of a terminal's do when it scrolls."""
    # Widened to whole lines.
    start = was.rfind("\n", 0, overall.start) + 1
    tail = len(now[overall.start + len(overall.now) :].partition("\n")[2])
    olds, news = (text[start : len(text) - tail].splitlines(keepends=True) for text in (was, now))
    if not 1 < max(len(olds), len(news)) <= _MOST_LINES:
        return [overall]
    starts = list(accumulate(map(len, news), initial=start))
    return [
        _narrowed(TextChange(starts[c], "".join(olds[a:b]), "".join(news[c:d])))
        for kind, a, b, c, d in SequenceMatcher(None, olds, news).get_opcodes()
        if kind != "equal"
    ]


def _narrowed(change: TextChange) -> TextChange:
    offset, was, now = change
    start = _shared_start(was, now)
    end = _shared_start(was[start:][::-1], now[start:][::-1])
    head, tail = was[:start][-_WORD_CHARS:], was[len(was) - end :][:_WORD_CHARS]
    start -= len(head.split()[-1]) if head[-1:].strip() else 0
    end -= len(tail.split()[0]) if tail[:1].strip() else 0
    return TextChange(offset + start, was[start : len(was) - end], now[start : len(now) - end])


def _shared_start(one: str, other: str) -> int:
    return bisect_left(
        range(min(len(one), len(other))), True, key=lambda n: one[: n + 1] != other[: n + 1]
    )
