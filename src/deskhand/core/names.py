"""Names and their parts: when a part of a name may stand for the whole.

A part counts from the start of a word, never cuts a number, and is not used where the rest of its
clause negates it. Locators, waits, assertions and window titles all go by this.
"""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from enum import StrEnum
from typing import TypeVar

from deskhand.core import negation

T = TypeVar("T")

# Thai and Lao, Tibetan, Burmese, Khmer, kana and Han have no spaces. Korean joins its compounds.
_UNSPACED = re.compile("[\u0e00-\u109f\u1780-\u17ff\u3005-\u9fff\uac00-\ud7af\uff66-\uff9f]")
_ARABIC_ARTICLE = "ال"
_NUMBER = re.compile(
    r"((?<![^\s(])[-−]|(?<![^\s(])\.)?(\d{1,3}( \d{3})+(?!\d)|\d+)([.,:'٫٬]\d+)*"
    r"|[〇一二三四五六七八九十百千万]+"
)
# How far around a part the text is looked at, which bounds the work in a long document.
_REACH = 120


class Flaw(StrEnum):
    """Why a text that holds a part is not meant by it."""

    INSIDE_WORD = "the text begins inside a word"
    CUTS_NUMBER = "the text is only a part of a number"
    NEGATED = "the rest of it negates the text"


def fold(text: str) -> str:
    return " ".join(text.split()).casefold()


def mentions(text: str, part: str) -> bool:
    """Whether the part is in the text, in any case, at least once with no flaw."""
    return None in _verdicts(text, part)


def flaw_of(text: str, part: str) -> Flaw | None:
    """None if the text mentions the part, or does not hold it at all."""
    found = set(_verdicts(text, part))
    return None if None in found else next((f for f in reversed(Flaw) if f in found), None)


def titled(items: Iterable[T], title_of: Callable[[T], str], part: str) -> list[T]:
    """Those with this whole title, or else those whose title mentions it."""
    found = [item for item in items if mentions(title_of(item), part)]
    return [item for item in found if part and fold(title_of(item)) == fold(part)] or found


def passed_over(titles: Iterable[str], part: str) -> str | None:
    """Advice that names the first title which holds the part, and is not meant by it."""
    misses = ((title, flaw) for title in titles if (flaw := flaw_of(title, part)))
    return next(
        (f"Passed over {title!r}: {flaw}. Give its whole title." for title, flaw in misses), None
    )


def _verdicts(text: str, part: str) -> Iterator[Flaw | None]:
    """One for each place where the part occurs."""
    part, flat = fold(part), fold(text)
    if part in ("", flat):
        yield None
    elif (start := flat.find(part)) >= 0:
        # As long as `flat`, but it keeps the line breaks and tabs, which end a clause.
        lines = "\n".join(filter(None, map(fold, re.split("[\n\r\t]", text))))
        while start >= 0:
            end = start + len(part)
            yield _flaw(lines[max(0, start - _REACH) : start], part, lines[end : end + _REACH])
            start = flat.find(part, start + 1)


def _flaw(before: str, part: str, after: str) -> Flaw | None:
    start, end = len(before), len(before) + len(part)
    numbers = (found.span() for found in _NUMBER.finditer(before + part + after))
    if any(first < edge < last for first, last in numbers for edge in (start, end)):
        return Flaw.CUTS_NUMBER
    if not _starts_word(before, part[0]):
        return Flaw.INSIDE_WORD
    return Flaw.NEGATED if negation.negates(before, part, after) else None


def _starts_word(before: str, first: str) -> bool:
    before = before.removesuffix(_ARABIC_ARTICLE)
    if not (before and _is_letter(before[-1]) and _is_letter(first)):
        return True
    return bool(_UNSPACED.search(before[-1] + first))


def _is_letter(character: str) -> bool:
    """Vowel signs are, and so are the soft hyphen and the joiners of Persian and Indic words."""
    return unicodedata.category(character)[0] in "LM" or character in "\u00ad\u200c\u200d"
