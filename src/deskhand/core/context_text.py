"""Context text: whether two readings of it say the same, and how they differ in words."""

import hashlib
import re
from collections.abc import Iterable, Sequence

SHORT_CHARS = 120
KEPT_CHARS = 2000
UNSAVED_MARKS = "*•● "

_SEPARATOR = " | "
_MOVING = re.compile(
    r"""(?=[\dcptue])\b(?:
        \d{1,2}(?::\d\d){1,2}(?:\.\d+)?\b
      | \d[\d.,]*\s?(?:%|(?:ms|s|secs?|seconds?|mins?|minutes?|times?|clicks?|ticks?|unread)\b)
      | \d+\s?[a-z]+\sago\b
      | \d[\d.,]*\s(?:char(?:acter)?s?|words?|zeichen|wörter|car[aá]c?t\w+|mots?|palabras?)\s
            (?:left|remaining|übrig|verbleib\w+|restant\w*|rimanent\w)\b
      | (?:count(?:er)?|click(?:s|ed)|press(?:es|ed)|ticks?|unread|elapsed)\W{1,3}\d+)""",
    re.IGNORECASE | re.VERBOSE,
)
# Those of the above that may as well be a key: a time, a percentage, a length in minutes.
_FIGURE = re.compile(
    r"\b(?:\d{1,2}(?::\d\d){1,2}\b|\d[\d.,]*\s?(?:%|min(?:ute)?s?\b(?!\s(?:ago|left|remaining))))",
    re.IGNORECASE,
)
_MARKS = re.compile(r"(?:^|(?<=[|^] ))[*•●] ?| ?[*•●](?=$| [|^])")
# How far a clock or a gauge may have run on, in its last unit, by its number of colons.
_TICKS = (2, 2, 120)
_LEAD_CHARS, _EXCERPT_CHARS = 30, 80


def join(texts: Iterable[str]) -> str:
    return _SEPARATOR.join(filter(None, texts))


def steady(text: str) -> str:
    """With whatever may be a clock or a counter masked."""
    return _MOVING.sub("#", text)


def unmarked(text: str) -> str:
    """Without the marks that titles get for unsaved changes."""
    return _MARKS.sub("", text)


def figures(text: str) -> list[str]:
    return _FIGURE.findall(text)


def digest(text: str) -> str:
    return hashlib.blake2b(text.encode(), digest_size=12).hexdigest()


def shorten(text: str, limit: int = SHORT_CHARS) -> str:
    """Still different for different texts."""
    if len(text) <= limit:
        return text
    tail = digest(text)
    return f"{text[: limit - len(tail)]}…{tail}"


def say_the_same(old: str, new: str) -> bool:
    """But for a mark of unsaved changes, a counter, or a clock that has ticked."""
    if old == new:
        return True
    same_words = steady(unmarked(old)) == steady(unmarked(new))
    return same_words and all(map(_has_ticked, figures(old), figures(new)))


def excerpt(text: str) -> str:
    """For a person: no digest, and none of the marks that only place an element."""
    text = re.sub(r"…[0-9a-f]{24}", "…", text).strip("^ ")
    return text if len(text) <= _EXCERPT_CHARS else f"{text[:_EXCERPT_CHARS]}…"


def contrast(old: str, new: str) -> str:
    """Both texts, from shortly before where they part."""
    start = max(0, shared_start(old, new) - _LEAD_CHARS)
    if start and max(len(old), len(new)) > _EXCERPT_CHARS:
        old, new = f"…{old[start:]}", f"…{new[start:]}"
    old, new = excerpt(old), excerpt(new)
    if old == new:
        return f"has changed somewhere after {old!r}"
    return f"was {repr(old) if old else 'nothing'} and is now {repr(new) if new else 'nothing'}"


def shared_start(one: Sequence[object], other: Sequence[object]) -> int:
    """The length of what both begin with."""
    differ = (at for at, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differ, min(len(one), len(other)))


def _has_ticked(old: str, new: str) -> bool:
    if old == new:
        return True
    colons = old.count(":")
    if colons != new.count(":") or not (colons or old[-1] == new[-1] == "%"):
        return False
    return 0 <= _count(new) - _count(old) <= _TICKS[colons]


def _count(figure: str) -> int:
    parts = (int(re.split(r"\D", part)[0]) for part in figure.split(":")[::-1])
    return sum(part * int(60**place) for place, part in enumerate(parts))
