"""Times in Unix milliseconds: now, and as people give them."""

import re
import time
from datetime import datetime

from deskhand.core.errors import invalid

_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


def now_ms() -> int:
    return time.time_ns() // 1_000_000


def parse_time(text: str, now: int) -> int:
    """From how long ago it was or from an ISO date. No zone means local."""
    if ago := re.fullmatch(r"([0-9]{1,9}(?:\.[0-9]+)?) ?([smhdw])", text.strip().lower()):
        return now - round(float(ago[1]) * _SECONDS[ago[2]] * 1000)
    try:
        return round(datetime.fromisoformat(text.strip()).timestamp() * 1000)
    except (ValueError, OverflowError, OSError):
        raise invalid(
            f"{text!r} is not a time",
            "Write how long ago, as in 90s, 30m, 2h or 7d; or a date, as in 2026-01-31T09:00.",
        ) from None
