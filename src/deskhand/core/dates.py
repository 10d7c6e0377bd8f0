"""Dates and times: reading ISO 8601, and writing it in the layout that a field shows."""

import contextlib
import datetime
import re
from collections.abc import Mapping, Sequence
from typing import Literal, NamedTuple

from deskhand.core.tree import Node, descend

Part = Literal["year", "month", "day", "hour", "minute", "second"]
Moment = Mapping[Part, int]
Order = tuple[Part, ...]

# Stands for a section that is not filled in.
BLANK = "--"
DATE: Order = ("year", "month", "day")
TIME: Order = ("hour", "minute", "second")
_ORDERS: dict[int, tuple[Order, ...]] = {
    0: ((),),
    2: (("month", "year"), ("year", "month")),
    3: (("day", "month", "year"), ("month", "day", "year"), DATE),
}
_HIGHEST: Moment = {"month": 12, "day": 31, "year": 9999}
_ISO = re.compile(r"(?:(\d{4})-(\d\d)(?:-(\d\d))?(?:[T ]|$))?(?:(\d\d?):(\d\d)(?::(\d\d))?)?", re.A)
# A script without spaces marks its numbers with characters, which are separators here.
_SECTION = re.compile(rf"(\d+|{BLANK}|[^\W\d_年月日년월일時时分秒]+)")
_MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July"),
    *("August", "September", "October", "November", "December"),
)
_WEEKDAYS = ("Monday", "Tuesday", "Wednesday", "Thursday", "Friday", "Saturday", "Sunday")
HALVES = ("AM", "PM")


def parse_iso(text: str) -> Moment | None:
    """A date, a month, a time, or a date and a time. Raises ValueError if there is no such one."""
    found = _ISO.fullmatch(text.strip())
    if not found or not found[0]:
        return None
    given = zip((*DATE, *TIME), found.groups(), strict=True)
    moment = {part: int(digits) for part, digits in given if digits}
    datetime.date(*(moment.get(part, 1) for part in DATE))
    datetime.time(moment.get("hour", 0), moment.get("minute", 0), moment.get("second", 0))
    return moment


def sections_of(field: Node) -> list[Node]:
    """The parts of a date input that are filled in one by one."""
    return [each for each in descend(field) if each.role in ("incrementor", "textfield")]


def split(text: str) -> list[str]:
    """Its numbers and words."""
    return _SECTION.findall(text)


def is_same(one: str, other: str) -> bool:
    """Whether two sections agree, whatever their case and padding."""
    return one.casefold().lstrip("0") == other.casefold().lstrip("0")


def names(word: str, section: str) -> bool | None:
    """Whether the word is that month's name, or that half of the day. None if it is not English."""
    if word.upper() in HALVES:
        return word.upper() == section.upper()
    month = _index_in(_MONTHS, word)
    return None if month is None else is_same(str(month + 1), section)


def orders_of(sections: Sequence[str]) -> list[Order]:
    """The orders of year, month and day in which these could be a date."""

    def fits(part: Part, text: str) -> bool:
        if not text.isdecimal():
            return text == BLANK or part == "month"
        if part == "year":
            # Beside one word, two digits are more likely an amount with its unit.
            return len(text) == 4 or (len(text) == 2 and sum(not s.isalpha() for s in sections) > 1)
        return len(text) <= 2 and 1 <= int(text) <= _HIGHEST[part]

    return [order for order in _ORDERS.get(len(sections), ()) if all(map(fits, order, sections))]


def taking(orders: Sequence[Order], position: int, number: float) -> list[Order]:
    """Those in which the section at this position of the date can hold the number."""
    return [order for order in orders if min(number, 9999) <= _HIGHEST[order[position]]]


class Layout(NamedTuple):
    """A date or a time as a field shows it. The numbers are positions in `pieces`."""

    # Separators and sections in turn.
    pieces: list[str]
    date: list[int]
    time: list[int]
    # AM or PM, and the day of the week.
    half: int | None
    weekday: int | None

    @classmethod
    def of(cls, text: str) -> "Layout | None":
        pieces = _SECTION.split(text)
        sections = range(1, len(pieces), 2)
        time = [n for n in sections if ":" in (pieces[n - 1], pieces[n + 1])]
        half = next((n for n in sections if time and pieces[n].upper() in HALVES), None)
        weekday = next((n for n in sections if _index_in(_WEEKDAYS, pieces[n]) is not None), None)
        date = [n for n in sections if n not in (*time, half, weekday)]
        layout = cls(pieces, date, time, half, weekday)
        is_time = len(time) in (0, 2, 3) and all(pieces[n].isdecimal() for n in time)
        return layout if (date or time) and is_time and layout.orders else None

    @property
    def orders(self) -> list[Order]:
        return orders_of([self.pieces[n] for n in self.date])

    def span(self, position: int) -> tuple[int, int]:
        """Where in the text the section at this position of the date is."""
        start = len("".join(self.pieces[: self.date[position]]))
        return start, start + len(self.pieces[self.date[position]])

    def read(self, order: Order) -> Moment | None:
        """None if its month is named in another language than English."""
        moment: dict[Part, int] = {}
        for part, n in (*zip(order, self.date, strict=True), *zip(TIME, self.time, strict=False)):
            if self.pieces[n].isdecimal():
                moment[part] = int(self.pieces[n])
            elif (month := _index_in(_MONTHS, self.pieces[n])) is not None:
                moment[part] = month + 1
            else:
                return None
        if self.half is not None:
            is_late = HALVES.index(self.pieces[self.half].upper())
            moment["hour"] = moment["hour"] % 12 + 12 * is_late
        return moment

    def shows(self, order: Order, moment: Moment) -> bool:
        """Of a year with two digits, only those two."""
        seen = self.read(order) or {}
        is_short = seen.get("year", 100) < 100
        wanted = {p: n % 100 if is_short and p == "year" else n for p, n in moment.items()}
        return all(seen.get(part, 0) == number for part, number in wanted.items())

    def write(self, order: Order, moment: Moment) -> str | None:
        """What the moment leaves out is kept. None if the layout cannot hold it."""
        places = dict((*zip(order, self.date, strict=True), *zip(TIME, self.time, strict=False)))
        if not self.read(order) or any(n for part, n in moment.items() if part not in places):
            return None
        pieces = list(self.pieces)
        wanted = {"second": 0, **moment} if "hour" in moment else dict(moment)
        for part, n in places.items():
            if (number := wanted.get(part)) is None:
                continue
            if not pieces[n].isdecimal():
                pieces[n] = _name_like(pieces[n], _MONTHS[number - 1])
            elif part == "hour" and self.half is not None:
                pieces[n] = f"{(number - 1) % 12 + 1:0{len(pieces[n])}}"
                half = HALVES[number >= 12]
                pieces[self.half] = half if pieces[self.half].isupper() else half.lower()
            else:
                is_short = part == "year" and len(pieces[n]) == 2
                pieces[n] = f"{number % 100 if is_short else number:0{len(pieces[n])}}"
        if self.weekday is not None:
            with contextlib.suppress(KeyError):
                day = datetime.date(*(moment[part] for part in DATE))
                pieces[self.weekday] = _name_like(pieces[self.weekday], _WEEKDAYS[day.weekday()])
        return "".join(pieces)


def _index_in(names: Sequence[str], text: str) -> int | None:
    return next((n for n, name in enumerate(names) if text.title() in (name, name[:3])), None)


def _name_like(shown: str, name: str) -> str:
    return name[:3] if len(shown) == 3 else name
