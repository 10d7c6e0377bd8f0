"""click and its variants, check, toggle, expand, collapse and focus."""

import contextlib
from collections.abc import AsyncIterator
from functools import partial

from deskhand.backends.protocol import Operation
from deskhand.core import actionability
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.keys import parse_modifiers
from deskhand.core.popups import is_menu_item
from deskhand.core.vocabulary import ROWS
from deskhand.engine.actions import rows
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.current_row import highlighting
from deskhand.engine.actions.keyboard import take_focus, ticking
from deskhand.engine.actions.menu_path import ItemDisabled, MenuPath, path_to
from deskhand.engine.actions.outcome import Verify
from deskhand.engine.actions.pipeline import NotReady, unavailable
from deskhand.engine.actions.pointer import clicking
from deskhand.engine.observe.surfaces import (
    BY_SIGHT,
    TRANSIENT,
    UNLISTED_POPUP,
    has_popup,
    sibling_windows,
    surfaces_of,
    window_surface,
)
from deskhand.engine.policy.real_input import allows_real_input, require_real_input
from deskhand.engine.polling import comes_true
from deskhand.engine.registry import action
from deskhand.spec.actions import (
    Check,
    Click,
    Clicking,
    Collapse,
    DoubleClick,
    Expand,
    Focus,
    RightClick,
    Toggle,
    TripleClick,
    Uncheck,
)

_POPUP_MS = 600
_TEXT_ROLES = ("textfield", "document", "incrementor")


@action
async def click(attempt: Attempt, args: Click) -> Verify | None:
    job, node = attempt.job, attempt.node
    if args.modifiers:
        return await _click_with_keys(attempt, args, "left", 1)
    if node.role in _TEXT_ROLES and not allows_real_input(job):
        # A click would only take the focus, which `type` and `set-value` do not need.
        attempt.skip(Operation.FOCUS)
        return None
    if is_menu_item(attempt.element.place):
        async with _in_open_menu(attempt) as (path, item):
            await path.press(item)
        return partial(_report_surfaces, attempt, expected=False)
    if await rows.needs_real_click(attempt):
        await rows.flip(attempt)
        return partial(_report_surfaces, attempt, expected=False)
    # A real click on a row also opens it, or moves the cursor there. Selecting it does less.
    is_row = node.role in ROWS or node.role == "cell"
    await attempt.deliver(
        attempt.invoking("Click"),
        highlighting(attempt),
        physical=ticking(attempt) if node.role == "checkbox" else clicking(attempt),
        physical_first=job.request.real_input == "preferred" or (is_row and allows_real_input(job)),
    )
    return partial(_report_surfaces, attempt, expected=node.role == "menubutton")


@action
async def multi_click(attempt: Attempt, args: DoubleClick | TripleClick) -> Verify:
    count = 2 if isinstance(args, DoubleClick) else 3
    if args.modifiers:
        return await _click_with_keys(attempt, args, "left", count)
    opens = count == 2 and attempt.node.role in ("cell", "option")
    await attempt.deliver(
        *([attempt.invoking("Activate")] if opens else []),
        physical=clicking(attempt, count=count),
        physical_first=allows_real_input(attempt.job),
    )
    return partial(_report_surfaces, attempt, expected=False)


@action
async def right_click(attempt: Attempt, args: RightClick) -> Verify:
    if args.modifiers:
        return await _click_with_keys(attempt, args, "right", 1)
    await attempt.deliver(
        attempt.invoking("RightClick"),
        physical=clicking(attempt, "right"),
        physical_first=attempt.job.request.real_input == "preferred",
    )
    return partial(_report_surfaces, attempt, expected=True)


async def _click_with_keys(attempt: Attempt, args: Clicking, button: str, count: int) -> Verify:
    """No API holds a key, and a plain click in its place would mean something else."""
    modifiers = parse_modifiers(args.modifiers)
    await attempt.deliver(physical=clicking(attempt, button, count, modifiers))
    return partial(_report_surfaces, attempt, expected=button == "right")


@action
async def toggle(attempt: Attempt, args: Toggle) -> Verify | None:
    return await set_checked(attempt, None)


@action
async def check(attempt: Attempt, args: Check | Uncheck) -> Verify | None:
    return await set_checked(attempt, isinstance(args, Check))


@action
async def expand(attempt: Attempt, args: Expand | Collapse) -> Verify | None:
    return await set_expanded(attempt, isinstance(args, Expand))


async def set_checked(attempt: Attempt, wanted: bool | None) -> Verify | None:
    """None is the opposite of what it is."""
    if is_menu_item(attempt.element.place):
        async with _in_open_menu(attempt) as (path, item):
            goal = _change_of_tick(item, wanted)
            await (path.close() if goal is None else path.press(item))
        return None if goal is None else item.expect_state("checked", wanted=goal)
    box = rows.check_box_in(attempt)
    if (goal := _change_of_tick(box, wanted, is_drawn=await rows.may_have_drawn_box(box))) is None:
        return None
    await rows.flip(box)
    return box.expect_state("checked", wanted=goal)


def _change_of_tick(
    attempt: Attempt, wanted: bool | None, *, is_drawn: bool = False
) -> bool | None:
    """What it must become. None, with the step skipped, if it is that already."""
    node = attempt.node
    checked = "checked" in node.states
    goal = not checked if wanted is None else wanted
    if "Toggle" not in node.actions and not checked and not is_drawn:
        raise attempt.unsupported("it has no on and off")
    if node.hides_tick and node.role == "checkbox" and wanted is not None:
        raise DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"The app does not report the tick of {attempt.subject}, and any click reverses it",
            "`screenshot` shows it. If it is not as you want it, `click` it.",
        )
    if checked == goal and "indeterminate" not in node.states:
        attempt.skip(Operation.INVOKE)
        if node.tick_unknown:
            attempt.unverifiable("tick_unknown")
        return None
    if node.role == "radiobutton" and not goal:
        raise attempt.unsupported("a radio button is turned off by checking another")
    return goal


@contextlib.asynccontextmanager
async def _in_open_menu(attempt: Attempt) -> AsyncIterator[tuple[MenuPath, Attempt]]:
    """The item as it is once its menu has opened. A disabled one is waited for, like any other."""
    path = path_to(attempt)
    try:
        async with path.reached() as item:
            yield path, item
    except ItemDisabled as error:
        report = actionability.report({"enabled": "it is disabled"})
        raise NotReady(unavailable(attempt.job, error.message, report)) from None


async def set_expanded(attempt: Attempt, wanted: bool) -> Verify | None:
    attempt = rows.arrow_in(attempt)
    if "Expand" not in attempt.node.actions:
        raise attempt.unsupported("its app offers no way to expand or collapse it")
    if ("expanded" in attempt.node.states) == wanted:
        attempt.skip(Operation.INVOKE)
        return None
    has_turned = await rows.turn(attempt, wanted=wanted)

    async def verify() -> None:
        await has_turned()
        await _report_surfaces(attempt, expected=wanted and attempt.node.role == "menubutton")

    return verify


@action
async def focus(attempt: Attempt, args: Focus) -> Verify | None:
    await require_real_input(attempt.job)
    if await take_focus(attempt):
        return attempt.expect_state("focused")
    attempt.skip(Operation.FOCUS)
    return None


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
        is_listed = await comes_true(look, _POPUP_MS if expected else 0)
        window = attempt.element.window
        if expected and not is_listed and await has_popup(job, window, Deadline(_POPUP_MS)):
            attempt.details["caveat"] = f"{UNLISTED_POPUP}. {BY_SIGHT}"
