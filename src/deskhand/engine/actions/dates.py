"""Writing a date or a time, given in ISO 8601 or as the field shows it.

A page's input has a section for each part, and they are typed one by one. Elsewhere the field
holds one text, which is written whole. Nothing tells whether 01/02 is in January, so where the
text leaves that open, a number that no month has is tried first.
"""

import asyncio
from collections.abc import Awaitable, Callable
from functools import partial

from deskhand.backends.protocol import Element, Route, Span
from deskhand.core import dates, edits
from deskhand.core.dates import BLANK, Layout, Moment, Order
from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.core.tree import Node, descend
from deskhand.engine.actions import fields
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt
from deskhand.engine.actions.commit import commit_edit
from deskhand.engine.actions.keyboard import keys_route, take_focus
from deskhand.engine.actions.outcome import Verify
from deskhand.engine.actions.text_range import passages_of
from deskhand.engine.policy.real_input import allows_real_input, require_real_input
from deskhand.engine.polling import settled

# A position in the date, and a number to try there. A field's range may rule out either day.
_PROBES = ((0, 28), (1, 28), (0, 13), (1, 13), (2, 32), (0, 32))

# Writes a text, has the app take it, and returns what the field then shows.
_Put = Callable[[str], Awaitable[str]]


def is_date(node: Node, text: str) -> bool:
    """Whether this is a date or a time on its way into a field for one."""
    if node.role == "datefield":
        return bool(dates.sections_of(node))
    if node.role == "incrementor":
        has_parts = all(
            sum(map(str.isdecimal, dates.split(t))) > 1 for t in (text, node.value or "")
        )
        return has_parts and not node.limits and not edits.is_quantity(text)
    shown, given = Layout.of(node.value or ""), Layout.of(text)
    is_line = node.role == "textfield" and not node.multiline
    return is_line and all(each and len(each.date) == len(dates.DATE) for each in (shown, given))


async def set_date(attempt: Attempt, text: str) -> Verify:
    if attempt.node.role == "textfield":
        return await _in_text_field(attempt, text)
    try:
        moment = dates.parse_iso(text)
    except ValueError as error:
        raise invalid(f"There is no {text}: {error}") from None
    if attempt.node.role == "datefield":
        return await _in_sections(attempt, text, moment)
    put = partial(_interpreted, attempt)
    if moment:
        return await _in_layout(attempt, moment, attempt.node.value or "", put)
    attempt.suspicion = _advice(attempt.node.value)
    await put(text)
    return _expect_sections(attempt, dates.split(text))


async def _in_text_field(attempt: Attempt, text: str) -> Verify:
    """Any text may look like a date, so it is converted only if the app will not keep it."""
    before = attempt.node.value or ""
    verify = await fields.set_text(attempt, text)
    shown = await _left(attempt)
    try:
        moment = dates.parse_iso(text)
    except ValueError:
        moment = None
    if shown is None or shown == text or not moment:
        attempt.suspicion = attempt.suspicion or _advice(before)
        return verify

    async def put(other: str) -> str:
        await fields.set_text(attempt, other)
        return await _left(attempt) or ""

    return await _in_layout(attempt, moment, before, put)


async def _left(attempt: Attempt) -> str | None:
    """What the field shows once the focus has been away. None if that cannot be seen."""
    if not await commit_edit(attempt.job):
        return None
    await asyncio.sleep((await attempt.quirks()).lag_ms / 1000)
    try:
        return (await attempt.reread()).value
    except DeskhandError:
        return None


async def _interpreted(attempt: Attempt, text: str) -> str:
    """Keys would pass through other dates. A spin button checks its text as the caret moves."""
    job = attempt.job
    if allows_real_input(job):
        await take_focus(attempt)
        job.caches.edited = attempt.saved
    await attempt.deliver(lambda: job.backend.actor.set_text(attempt.element, text, job.deadline))
    for passage in await passages_of(attempt):
        for caret in (0, len(passage.text), 0):
            if route := passage.select(Span(caret, caret)):
                await route.send()
    return (await attempt.reread()).value or ""


async def _in_layout(attempt: Attempt, moment: Moment, before: str, put: _Put) -> Verify:
    layout = Layout.of(before)
    orders = [each for each in layout.orders if layout.write(each, moment)] if layout else []
    if layout is None or not orders:
        raise invalid(
            f"{attempt.subject} cannot be given this in ISO form", _advice(before, iso=False)
        )
    for position, number in _PROBES:
        if len({layout.write(order, moment) for order in orders}) == 1:
            break
        if (
            position < len(layout.date)
            and [] != (left := dates.taking(orders, position, number)) != orders
        ):
            start, end = layout.span(position)
            probe = f"{before[:start]}{number}{before[end:]}"
            orders = left if _agree(dates.split(await put(probe)), dates.split(probe)) else orders
    texts = {layout.write(order, moment) or "" for order in orders}
    if len(texts) > 1:
        await put(before)
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"The order of day, month and year in {attempt.subject} could not be found",
            _advice(before, iso=False),
        )
    await put(texts.pop())

    async def holds(node: Node) -> bool:
        now = Layout.of(node.value or "")
        return now is not None and orders[0] in now.orders and now.shows(orders[0], moment)

    async def verify() -> None:
        await attempt.expect_value(holds)()
        is_short = (layout.read(orders[0]) or {}).get("year", 100) < 100
        if is_short and "year" in moment and attempt.steps[-1].get("verified"):
            attempt.watches.clear()
            attempt.unverifiable("century_unseen")

    return verify


async def _in_sections(attempt: Attempt, text: str, moment: Moment | None) -> Verify:
    await require_real_input(attempt.job, f"To write {attempt.subject}")
    count = len(dates.sections_of(attempt.node))
    if moment:
        wanted = await _sections_for(attempt, moment)
    elif len(wanted := dict(enumerate(dates.split(text) or [BLANK] * count))) != count:
        raise invalid(f"{attempt.subject} has {count} parts", _advice(attempt.node.value))
    for index, section in wanted.items():
        await _fill(attempt, index, section)

    async def holds(node: Node) -> bool:
        sections = dates.sections_of(node)
        return len(sections) == count and all(_holds(sections[n], t) for n, t in wanted.items())

    return attempt.expect_value(holds)


async def _sections_for(attempt: Attempt, moment: Moment) -> dict[int, str]:
    """By their positions, from the year down, since a day may be held to its month."""
    sections = dates.sections_of(attempt.node)
    halves = [n for n, each in enumerate(sections) if _is_half(each)]
    numbers = [n for n in range(len(sections)) if n not in halves]
    in_date = sum(part in moment for part in dates.DATE)
    time = _beside_colons(attempt.node) or (numbers[in_date:] if "hour" in moment else [])
    date = [n for n in numbers if n not in time]
    is_time_known = "hour" in moment or all(sections[n].value for n in time)
    has_room = bool(time) >= ("hour" in moment) and (len(time) > 2 or not moment.get("second"))
    if len(date) != in_date or not is_time_known or not has_room:
        forms = {2: "2027-03", 3: "2027-03-15"}.get(len(date)), "14:30" if time else None
        raise invalid(
            f"{attempt.subject} has other parts than those given",
            f"Write it like {' '.join(filter(None, forms))}.",
        )
    order = await _order_of(attempt, date)
    wanted = {
        date[order.index(part)]: f"{moment[part]:0{4 if part == 'year' else 2}}"
        for part in dates.DATE
        if part in order
    }
    if (hour := moment.get("hour")) is not None:
        clock = ((hour - 1) % 12 + 1 if halves else hour, moment["minute"], moment.get("second", 0))
        wanted |= {n: f"{number:02}" for n, number in zip(time, clock, strict=False)}
        wanted |= dict.fromkeys(halves, dates.HALVES[hour >= 12])
    return wanted


async def _order_of(attempt: Attempt, date: list[int]) -> Order:
    def possible() -> list[Order]:
        own = [dates.sections_of(attempt.node)[n] for n in date]
        orders = dates.orders_of([each.value or BLANK for each in own])
        for position, each in enumerate(own):
            orders = dates.taking(orders, position, each.limits[1]) if each.limits else orders
        return orders

    async def shown(index: int) -> str | None:
        return dates.sections_of(await attempt.reread())[index].value

    for index in date[:-1]:
        if len(possible()) > 1:
            before = await shown(index)
            await _fill(attempt, index, "13")
            await settled(partial(shown, index), before, READ_BACK_MS // 2)
    if len(orders := possible()) != 1:
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"The order of day, month and year in {attempt.subject} could not be found",
            "Give the numbers in the field's own order, as in 15/03/2027.",
        )
    return orders[0]


async def _fill(field: Attempt, index: int, text: str) -> None:
    node = dates.sections_of(field.node)[index]
    place = field.element.place.find(node.address)
    assert place
    if node.states & {"readonly", "disabled"}:
        return
    section = field.on(Element(field.element.window, place))

    async def by_keys() -> Route:
        # Digits add to those that were typed since the section got the focus.
        clearing = () if await take_focus(section) else ("backspace",)
        if text == BLANK:
            return keys_route(section, "", before=("backspace",))
        if _is_half(node) and text.upper() in dates.HALVES:
            # Its letters differ by language, and its order does not.
            ups = ("up",) * (1 + dates.HALVES.index(text.upper()))
            return keys_route(section, "", before=("backspace", *ups))
        return keys_route(section, text[0] if _is_half(node) else text, before=clearing)

    await section.deliver(physical=by_keys)
    field.job.caches.edited = section.saved


def _holds(section: Node, text: str) -> bool:
    shown = section.value or BLANK
    # A word of the page's language for a number, or for AM or PM, can only be seen to be there.
    if shown.isalpha() and (text.isdecimal() or text.upper() in dates.HALVES):
        return dates.names(shown, text) is not False
    return dates.is_same(shown, text)


def _is_half(section: Node) -> bool:
    return section.role == "textfield" or section.limits == (1, 2)


def _beside_colons(field: Node) -> list[int]:
    sections, found, seen = dates.sections_of(field), set(), 0
    for each in descend(field):
        seen += each in sections
        if each.role == "statictext" and each.name == ":":
            found |= {seen - 1, seen}
    return sorted(found)


def _expect_sections(attempt: Attempt, wanted: list[str]) -> Verify:
    async def holds(node: Node) -> bool:
        return _agree(dates.split(node.value or ""), wanted)

    return attempt.expect_value(holds)


def _agree(shown: list[str], wanted: list[str]) -> bool:
    return len(shown) == len(wanted) and all(map(dates.is_same, shown, wanted))


def _advice(shown: str | None, *, iso: bool = True) -> str:
    forms = [f"as the field shows it, like {shown!r}"] if shown else []
    forms += ["in ISO form, like 2027-03-15 or 14:30"] if iso else []
    return f"Write it {', or '.join(forms)}. The field may also have a range."
