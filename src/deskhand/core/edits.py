"""Verifying an edit: whether a field's text or number shows that it took effect."""

import math
import re
import unicodedata
from collections.abc import Callable
from decimal import Decimal

_GROUPING = ".,' \u2019\u00a0\u202f"
# One number, perhaps with a unit or a currency on either side.
_QUANTITY = re.compile(rf"(\D*?)([.,]?\d(?:[\d{_GROUPING}]*\d)?)(\D*)")
_QUANTITY_CHARS = 64
# A field may add or drop these as it lays out a telephone or card number.
_LAYOUT = "-()"


def is_insertion(before: str, text: str, after: str, *, may_replace: bool = False) -> bool:
    """Whether `after` is `before` with the text put in somewhere, or in place of a selection."""
    removed = len(before) + len(text) - len(after)
    if removed < 0 or (removed > 0 and not may_replace) or after == before:
        return False
    start = after.find(text)
    while start >= 0:
        if before.startswith(after[:start]) and before.endswith(after[start + len(text) :]):
            return True
        start = after.find(text, start + 1)
    return False


def parse_number(text: str | None) -> float | None:
    try:
        number = float(text or "")
    except ValueError:
        return None
    return number if math.isfinite(number) else None


def parse_any_number(text: str) -> float | None:
    """Also with a decimal comma or in groups, where that has only one meaning."""
    numbers = _readings(text)
    is_bare = parse_number(text) is not None or re.fullmatch(rf"-?[\d{_GROUPING}]+", text)
    return float(*numbers) if is_bare and len(numbers) == 1 else None


def is_quantity(text: str) -> bool:
    """Whether it is one number, perhaps with a unit."""
    return bool(_readings(text, any_style=True))


def without_unit(text: str, shown: str) -> str:
    """Its bare number, if it has the unit that the control shows. Else the text as it is."""
    own, other = (_QUANTITY.fullmatch(each[:_QUANTITY_CHARS]) for each in (text, shown))
    if not own or not other or own[0] != text:
        return text
    units = [
        _kept(each[1].replace("-", "") + each[3], lambda c: not c.isspace())
        for each in (own, other)
    ]
    return "-" * ("-" in own[1]) + own[2] if units[0] == units[1] else text


def is_to_scale(shown: str, held: float) -> bool:
    """Whether the number in a control's text, if it has one, is the one that it holds."""
    seen = _readings(shown, any_style=True)
    return not seen or any(is_same_number(held, float(each)) for each in seen)


def is_same_number(held: float, wanted: float) -> bool:
    """They may differ in the last bits, as after a toolkit's own arithmetic."""
    return abs(held - wanted) <= 4 * math.ulp(wanted)


def shows_number(shown: str, text: str, held: float | None = None) -> bool:
    """Whether a control shows exactly the number in the text. `held` is what it says it holds."""
    wanted, seen = _readings(text), _readings(shown)
    if held is not None and (agreeing := _readings(shown, any_style=True) & _readings(repr(held))):
        seen = agreeing
    if shown == text or wanted & seen:
        return True
    if held is None or len(wanted) != 1 or parse_number(shown) is not None:
        return False
    # It may be shown on another scale, as 0.5 is by "50%". But a near miss has been rounded.
    [number] = wanted
    return is_same_number(held, float(number)) and all(abs(each - number) >= 1 for each in seen)


def is_reformatted(text: str, shown: str) -> bool:
    """Whether a field shows all of the text, in its own case, spacing or style of number."""
    same_letters = _kept(text, str.isalpha) == _kept(shown, str.isalpha)
    is_whole = same_letters and _count_symbols(shown) >= _count_symbols(text)
    if (wanted := _readings(text)) and (seen := _readings(shown, any_style=True)):
        return bool(wanted & seen) and (is_whole or parse_number(text) is not None)
    # A date may come back padded, and in another order.
    parts, shown_parts = (sorted(_digit_runs(each)) for each in (text, shown))
    is_date = len(parts) == 3 and parts == shown_parts
    return is_whole and (is_date or _kept(text, str.isalnum) == _kept(shown, str.isalnum))


def is_reformatted_insertion(before: str, text: str, after: str) -> bool:
    if after == before:
        return False
    if not before or _readings(before + text):
        return is_reformatted(before + text, after)
    old, added, new = (_kept(each, str.isalnum) for each in (before, text, after))
    is_there = is_insertion(old, added, new) if added else old == new
    return is_there and _count_symbols(after) >= _count_symbols(before + text)


def as_typed(shown: str) -> str:
    """A page's editor keeps a space from collapsing, and an empty line from vanishing."""
    return shown.replace("\u00a0", " ").removesuffix("\n")


def has_controls(text: str, but: str = "") -> bool:
    return any(unicodedata.category(each) == "Cc" for each in set(text) - set(but))


def _readings(text: str, *, any_style: bool = False) -> set[Decimal]:
    """The numbers that it may mean: "1,234" has two, as has "1.234" in any style."""
    numbers = set() if parse_number(text) is None else {Decimal(text.strip())}
    found = _QUANTITY.fullmatch(text) if len(text) <= _QUANTITY_CHARS else None
    if not found or (numbers and not any_style):
        return numbers
    sign = "-" if set(found[1]) & set("-\u2212") else ""
    for point in ".,":
        whole, _, fraction = found[2].partition(point)
        is_whole = re.fullmatch(rf"\d*|[1-9]\d{{0,2}}(?:[{_GROUPING}]\d{{3}})+", whole)
        if is_whole and re.fullmatch(r"\d*", fraction):
            numbers.add(Decimal(f"{sign}0{_kept(whole, str.isdecimal)}.{fraction}"))
    return numbers


def _kept(text: str, test: Callable[[str], bool]) -> str:
    return "".join(filter(test, unicodedata.normalize("NFC", text).casefold()))


def _count_symbols(text: str) -> int:
    text = unicodedata.normalize("NFC", text)
    return sum(not (each.isalnum() or each.isspace() or each in _LAYOUT) for each in text)


def _digit_runs(text: str) -> list[str]:
    return [run.lstrip("0") for run in re.findall(r"\d+", text)]
