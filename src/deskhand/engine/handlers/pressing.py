"""Clicks, and the actions that flip a state."""

import contextlib
from collections.abc import Awaitable, Callable
from functools import partial

from deskhand.backends.protocol import Element, Operation
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.core.vocabulary import ROWS
from deskhand.engine.acting.attempt import Attempt
from deskhand.engine.acting.course import act
from deskhand.engine.acting.keying import take_focus, ticking
from deskhand.engine.acting.pointing import clicking
from deskhand.engine.acting.policy import allows_real_input, require_real_input
from deskhand.engine.job import Handler
from deskhand.engine.seeing.surfaces import TRANSIENT, sibling_windows, surfaces_of, window_surface
from deskhand.engine.waiting import comes_true

_POPUP_MS = 600
_TEXT_ROLES = ("textfield", "document", "incrementor")


async def click(attempt: Attempt) -> None:
    job, node = attempt.job, attempt.node
    if node.role in _TEXT_ROLES and not allows_real_input(job):
        # A click would only take the focus, which `type` and `set-value` do not need.
        attempt.skip(Operation.FOCUS)
        return
    # A real click on a row also opens it, or moves the cursor there. Selecting it does less.
    is_row = node.role in ROWS or node.role == "cell"
    await attempt.deliver(
        attempt.invoking("Click"),
        lambda: job.backend.actor.select(attempt.element, job.deadline),
        physical=ticking(attempt) if node.role == "checkbox" else clicking(attempt),
        physical_first=job.request.real_input == "preferred" or (is_row and allows_real_input(job)),
    )
    await _report_surfaces(attempt, expected=node.role == "menubutton")


async def multi_click(attempt: Attempt, count: int) -> None:
    opens = count == 2 and attempt.node.role == "cell"
    await attempt.deliver(
        *([attempt.invoking("Activate")] if opens else []),
        physical=clicking(attempt, count=count),
        physical_first=allows_real_input(attempt.job),
    )
    await _report_surfaces(attempt, expected=False)


async def right_click(attempt: Attempt) -> None:
    await attempt.deliver(
        attempt.invoking("RightClick"),
        physical=clicking(attempt, "right"),
        physical_first=attempt.job.request.real_input == "preferred",
    )
    await _report_surfaces(attempt, expected=True)


async def set_checked(attempt: Attempt, wanted: bool | None) -> None:
    """None flips it."""
    node = attempt.node
    checked = "checked" in node.states
    if "Toggle" not in node.actions and not checked:
        raise attempt.unsupported("it has no on and off")
    wanted = not checked if wanted is None else wanted
    if checked == wanted and "indeterminate" not in node.states:
        attempt.skip(Operation.INVOKE)
        return
    if node.role == "radiobutton" and not wanted:
        raise attempt.unsupported("a radio button is turned off by checking another")
    await attempt.deliver(
        attempt.invoking("Toggle"), attempt.invoking("Click"), physical=ticking(attempt)
    )
    await attempt.read_state_back("checked", wanted=wanted)


async def set_expanded(attempt: Attempt, wanted: bool) -> None:
    # A row of a tree table is opened through its cell with the arrow.
    parts = (each for each in attempt.element.place.walk() if "Expand" in each.node.actions)
    arrow = next(parts, None) if attempt.node.role in ROWS else None
    if arrow:
        attempt = attempt.on(Element(attempt.element.window, arrow))
    if "Expand" not in attempt.node.actions:
        raise attempt.unsupported("it does not open and close")
    if ("expanded" in attempt.node.states) == wanted:
        attempt.skip(Operation.INVOKE)
        return
    await attempt.deliver(attempt.invoking("Expand"), attempt.invoking("Click"))
    await attempt.read_state_back("expanded", wanted=wanted)
    await _report_surfaces(attempt, expected=wanted and attempt.node.role == "menubutton")


async def focus(attempt: Attempt) -> None:
    await require_real_input(attempt.job)
    if await take_focus(attempt):
        await attempt.read_state_back("focused")
    else:
        attempt.skip(Operation.FOCUS)


async def _report_surfaces(attempt: Attempt, *, expected: bool) -> None:
    """Dialogs and popups are cheap to list. A menu inside the window takes a read."""
    job = attempt.job

    async def look() -> bool:
        deadline = Deadline(_POPUP_MS)
        windows = await sibling_windows(job, attempt.element.window, deadline)
        if expected:
            found = [each.to_json() for each in await surfaces_of(job, windows, deadline)]
        else:
            found = [window_surface(window) for window in windows]
        if surfaces := [each for each in found if each["type"] in TRANSIENT]:
            attempt.more["surfaces"] = surfaces
        return bool(surfaces)

    # The action has been sent. An app that is now busy or gone does not undo that.
    with contextlib.suppress(DeskhandError):
        await comes_true(look, _POPUP_MS if expected else 0)


_ACTIONS: dict[str, Callable[[Attempt], Awaitable[None]]] = {
    "click": click,
    "double-click": partial(multi_click, count=2),
    "triple-click": partial(multi_click, count=3),
    "right-click": right_click,
    "toggle": partial(set_checked, wanted=None),
    "check": partial(set_checked, wanted=True),
    "uncheck": partial(set_checked, wanted=False),
    "expand": partial(set_expanded, wanted=True),
    "collapse": partial(set_expanded, wanted=False),
    "focus": focus,
}
HANDLERS: dict[str, Handler] = {
    name: partial(act, perform=perform) for name, perform in _ACTIONS.items()
}
