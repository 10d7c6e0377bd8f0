"""Keyboard routes: focusing an element, and typing into it with real keys."""

import asyncio
import re
from collections.abc import Awaitable, Callable
from functools import partial

from deskhand.backends.protocol import Recipient, Route
from deskhand.core.anchors import document_of_shape
from deskhand.core.edits import has_controls
from deskhand.core.errors import Code, DeskhandError, Kind, invalid, kind_of
from deskhand.core.keys import Combo, parse_combo
from deskhand.core.tree import NodePath, descend
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt, Planner
from deskhand.engine.actions.focus import bring_forward, has_focus, press_in, type_in
from deskhand.engine.actions.outcome import physical_route
from deskhand.engine.actions.pointer import clicking, dismiss_popups, is_lit
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import LAST_LOOK_MS
from deskhand.engine.observe.surfaces import has_popup
from deskhand.engine.policy.real_input import input_label
from deskhand.engine.polling import comes_true

# Between stretches this long, the focus is checked again.
STRETCH = 24
_MAX_TABS = 150
_CHANGED_WITH_FOCUS = (
    "That changed as it was given the focus, which it keeps. Nothing was typed. "
    "Take a new snapshot, and if it is still the one you mean, try again."
)
_UNAIMED = (Kind.POINTER_HIT_UNPROVEN, Kind.NATIVE_WINDOW_UNPROVEN)
_CLICK_ONLY_FOCUSES = ("textfield", "document", "incrementor", "paragraph", "cell")
# The keys by which a terminal sends control characters. Tab and Return are typed as text is.
_TERMINAL_KEYS = {
    **{chr(ord(key) & 0x1F): Combo(("ctrl",), key) for key in " abcdefghklnopqrstuvwxyz\\]"},
    "\r": parse_combo("return"),
    "\x1b": parse_combo("escape"),
    "\x7f": parse_combo("backspace"),
}
_AT_TERMINAL_KEYS = re.compile(f"([{''.join(_TERMINAL_KEYS)}])")


async def take_focus(attempt: Attempt) -> bool:
    """Give the element the keyboard. False if it had it already."""
    job = attempt.job
    was_in_front = await has_focus(job, attempt.element.window)
    await bring_forward(attempt, attempt.element.window)
    had_focus = await comes_true(lambda: is_focused(attempt), 0 if was_in_front else 150)
    await dismiss_popups(attempt, None)
    if had_focus:
        return not was_in_front
    plans: list[Planner] = [lambda: job.backend.actor.focus(attempt.element, job.deadline)]
    if await is_in_shape(attempt):
        plans.insert(0, partial(_into_shape, attempt))
    elif attempt.node.role in _CLICK_ONLY_FOCUSES:
        plans.append(clicking(attempt))
    for plan in plans:
        sent = await attempt.prepare(await plan())
        if sent and await comes_true(lambda: is_focused(attempt), READ_BACK_MS // 2):
            # The field that was left may have changed the text around this one.
            attempt.allow_own_changes()
            try:
                await attempt.reconfirm()
            except DeskhandError as error:
                if error.code is Code.STALE_REF:
                    error.suggestion = _CHANGED_WITH_FOCUS
                raise
            return True
    if not any(step["label"] != "window_focus" for step in attempt.steps):
        raise attempt.unsupported("its toolkit gives no way to focus it")
    raise DeskhandError(
        Code.ACTION_FAILED,
        f"{attempt.subject} did not take the keyboard focus",
        "No key was sent. A popup may be holding the keyboard; press escape.",
        cause="grab_focus_rejected",
    )


async def is_in_shape(attempt: Attempt) -> bool:
    """Whether it is the text of a shape that is edited only after a click, as on a slide."""
    is_held = document_of_shape(attempt.element.place) is not None
    return is_held and (await attempt.quirks()).shapes_need_click


async def _into_shape(attempt: Attempt) -> Route | None:
    # A shape that is being edited also takes the clicks around it.
    await press_in(attempt.job, attempt.element.window, "escape")
    try:
        return await clicking(attempt)()
    except DeskhandError as error:
        if kind_of(error) not in _UNAIMED:
            raise
        return None


async def tab_to(attempt: Attempt) -> bool:
    """Move the focus on until it is at or in the element. Nothing else changes on the way."""
    job = attempt.job
    window = await bring_forward(attempt, attempt.element.window)
    for _ in range(_MAX_TABS):
        tree = await job.backend.reader.read(window, job.deadline.at_least(LAST_LOOK_MS))
        focused = [node for node in descend(tree.root) if "focused" in node.states]
        own = NodePath(tree.root).find(attempt.node.address)
        if own and any(node in focused for node in descend(own.node)):
            await attempt.reconfirm()
            attempt.step(input_label(job, "tab_to"), physical=True)
            return True
        if not tree.complete or job.deadline.expired or not await has_focus(job, window):
            break
        # A text view would take a plain tab as text.
        await press_in(job, window, "ctrl+tab" if any(n.multiline for n in focused) else "tab")
    return False


def ticking(attempt: Attempt) -> Planner:
    """A real click on a check box; or, where none can be aimed, Tab and Space."""

    async def plan() -> Route | None:
        try:
            return await clicking(attempt)()
        except DeskhandError as error:
            if kind_of(error) not in _UNAIMED or not await tab_to(attempt):
                raise
        return keys_route(attempt, " ")

    return plan


async def permit_popups(attempt: Attempt) -> None:
    """Tap a harmless key, where a window must have had input before it may open a popup."""
    job = attempt.job
    if "popups" in job.backend.input.channel.unseen and (await attempt.quirks()).popups_need_input:
        tap = partial(press_in, job, attempt.element.window, "ctrl")
        await bring_forward(attempt, attempt.element.window)
        await attempt.prepare(physical_route(input_label(job, "press_key"), tap))


def picking(option: Attempt) -> Planner:
    """A real click on an option of an open list; or, where none can be aimed, arrows and Return."""
    job = option.job

    async def takes_keys() -> bool:
        """A list that is no popup leaves them to the field that has the focus."""
        window = option.element.window
        if not await has_focus(job, window):
            return False
        is_unknown = "popups" in job.backend.input.channel.unseen
        return is_unknown or await has_popup(job, window, job.deadline)

    async def arrow_to() -> bool:
        for key in ("home", *["down"] * _MAX_TABS):
            if job.deadline.expired or not await takes_keys():
                break
            await press_in(job, option.element.window, key)
            if await is_lit(option):
                await option.reconfirm()
                return True
        return False

    async def plan() -> Route | None:
        try:
            return await clicking(option)()
        except DeskhandError as error:
            if kind_of(error) not in _UNAIMED or not await arrow_to():
                raise
        return keys_route(option, "", after=("return",))

    return plan


async def is_focused(attempt: Attempt) -> bool:
    return "focused" in (await attempt.reread()).states


def check_typable(attempt: Attempt, text: str) -> None:
    """As keys, a tab would leave the field and a line break submit its form."""
    node = attempt.node
    allowed = "\n" if node.multiline and node.role != "cell" else ""
    if node.terminal:
        allowed = "\n\t" + "".join(_TERMINAL_KEYS)
    if has_controls(text, but=allowed):
        raise invalid(
            f"{attempt.subject} takes only real keys, and the text has a tab, a line break or "
            "another control character that would act as a command",
            "`type-text` sends it as a key. To have it as text, use `clipboard-set` and ctrl+v.",
        )


async def require_keys(job: Job, text: str) -> None:
    """Before the first key, so that a text is never sent with characters missing."""
    for each in dict.fromkeys(text):
        await job.backend.input.check(_TERMINAL_KEYS.get(each, Combo((), each)), job.deadline)


async def suspect_input_method(attempt: Attempt) -> bool:
    """Whether one may turn keys into other text. If so, a wrong read-back is laid to it."""
    job = attempt.job
    if name := await job.backend.reader.input_method(attempt.element.window, job.deadline):
        attempt.suspicion = input_method_caveat(name)
    return bool(name)


def input_method_caveat(name: str) -> str:
    return (
        f"The input method {name} is on, so the keys may not arrive as this text. "
        "Turn it off, or paste with `clipboard-set` and ctrl+v."
    )


def interrupted(event: str, typed: int, text: str, cause: str = "record_changed") -> DeskhandError:
    return DeskhandError(
        Code.ACTION_FAILED,
        f"{event} after {typed} of {len(text)} characters",
        "The rest was not sent. Read the field before you go on.",
        cause=cause,
    )


async def send_text(job: Job, to: Recipient, text: str) -> None:
    for part in filter(None, _AT_TERMINAL_KEYS.split(text)):
        if part in _TERMINAL_KEYS:
            await press_in(job, to, _TERMINAL_KEYS[part])
        else:
            await type_in(job, to, part)


def keys_route(
    attempt: Attempt,
    text: str,
    *,
    before: tuple[str, ...] = (),
    after: tuple[str, ...] = (),
    interval_ms: int | None = None,
    still_there: Callable[[], Awaitable[bool]] | None = None,
) -> Route:
    job, window = attempt.job, attempt.element.window
    interval = (interval_ms or 0) / 1000
    stretch = 1 if interval else STRETCH

    async def guard(typed: int) -> None:
        in_front = await has_focus(job, window)
        if not in_front or not await (still_there() if still_there else is_focused(attempt)):
            raise interrupted(f"The focus left {attempt.subject}", typed, text, "frame_not_active")
        if interval and not await attempt.keeps_record():
            raise interrupted(f"The row of {attempt.subject} changed", typed, text)

    async def send() -> None:
        await require_keys(job, text)
        had_focus = "focused" in attempt.node.states
        await press_in(job, window, *before)
        for start in range(0, len(text), stretch):
            if start or (before and had_focus):
                await asyncio.sleep(interval if start else 0)
                await guard(start)
            await send_text(job, window, text[start : start + stretch])
        await press_in(job, window, *after)

    return physical_route(input_label(job, "type_text"), send)
