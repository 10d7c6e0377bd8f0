"""Verifying an edit: whether a field's text or number shows that it took effect."""

import math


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


def is_number(shown: str | None, wanted: float) -> bool:
    number = parse_number(shown)
    return number is not None and math.isclose(number, wanted, rel_tol=1e-7, abs_tol=1e-9)
