"""type, set-value and clear: writing text, numbers and cells."""

import asyncio
from collections.abc import Callable
from functools import partial

from deskhand.backends.protocol import Element, Operation, Reply, Route
from deskhand.core.cells import cell_text
from deskhand.core.edits import is_insertion, is_number, parse_number
from deskhand.core.errors import invalid
from deskhand.core.keys import SELECT_ALL, TO_THE_END, parse_combo
from deskhand.core.tree import Node
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt
from deskhand.engine.actions.focus import has_focus
from deskhand.engine.actions.keyboard import (
    check_typable,
    is_focused,
    keys_route,
    require_keys,
    take_focus,
)
from deskhand.engine.actions.outcome import Verify, physical_route
from deskhand.engine.actions.pointer import clicking
from deskhand.engine.observe.resolve import whole_value
from deskhand.engine.policy.real_input import allows_real_input, input_label
from deskhand.engine.polling import comes_true
from deskhand.engine.registry import action
from deskhand.spec.actions import Clear, SetValue, Type


@action
async def type_(attempt: Attempt, args: Type) -> Verify | None:
    job, text = attempt.job, args.text
    if "TypeText" not in attempt.node.actions:
        raise attempt.unsupported("it is not editable")
    if not text:
        attempt.skip(Operation.INSERT_TEXT)
        return None
    before = (await whole_value(job, attempt.element, job.deadline))[0] or ""
    interval = args.interval_ms
    terminal = attempt.node.terminal

    async def by_keys() -> Route:
        if not terminal:
            check_typable(attempt, text)
        await require_keys(job, text)
        is_field = attempt.node.role != "paragraph" and not terminal
        had_focus = await is_focused(attempt)
        await take_focus(attempt)
        # A field that gains the focus selects all or starts at its head; typing should add.
        first = (TO_THE_END,) if is_field and not had_focus else ()
        return keys_route(attempt, text, before=first, interval_ms=interval)

    async def by_insertion() -> Route | None:
        head = text[:1] if interval else text
        route = await job.backend.actor.insert_text(attempt.element, head, job.deadline)
        if interval and route:
            return route._replace(send=partial(_insert_slowly, attempt, route, text, interval))
        return route

    keys_first = job.request.real_input == "preferred" or bool(interval and allows_real_input(job))
    await attempt.deliver(by_insertion, physical=by_keys, physical_first=keys_first)
    if interval:
        attempt.more |= {"keystrokes": len(text), "interval_ms": interval}
    # A terminal shows its program's answer, which need not be an echo. A line break in a
    # paragraph sends the rest to new ones.
    if terminal or (attempt.node.role == "paragraph" and "\n" in text):
        attempt.unverifiable("insufficient_evidence")
        return None
    by_hand = attempt.steps[-1]["mechanism"] == "physical_synthetic"
    return _expect_value(
        attempt, lambda after: is_insertion(before, text, after or "", may_replace=by_hand)
    )


@action
async def set_value(attempt: Attempt, args: SetValue) -> Verify:
    return await replace_text(attempt, args.value)


@action
async def clear(attempt: Attempt, args: Clear) -> Verify:
    return await replace_text(attempt, "")


async def replace_text(attempt: Attempt, text: str) -> Verify:
    job, node = attempt.job, attempt.node
    if node.role == "cell":
        return await _write_cell(attempt, text)
    if "SetValue" not in node.actions:
        raise attempt.unsupported("it is not editable")

    async def by_keys() -> Route:
        check_typable(attempt, text)
        await take_focus(attempt)
        return keys_route(attempt, text, before=(SELECT_ALL, "backspace"))

    if node.role == "slider" or (node.role == "incrementor" and text):
        number = parse_number(text)
        if number is None:
            raise invalid(f"The value of {attempt.subject} must be a number")
        await attempt.deliver(partial(_set_number, attempt, number))
        return _expect_value(attempt, lambda after: is_number(after, number))
    await attempt.deliver(
        lambda: job.backend.actor.set_text(attempt.element, text, job.deadline),
        # Selecting all in a document would take in every other paragraph too.
        physical=None if node.role == "paragraph" else by_keys,
    )
    return _expect_value(attempt, lambda after: (after or "") == text)


async def _write_cell(attempt: Attempt, text: str) -> Verify:
    job, number = attempt.job, parse_number(text)
    whole = True

    async def by_keys() -> Route:
        check_typable(attempt, text)
        window_in_front = partial(has_focus, job, attempt.element.window)
        if "SetValue" in attempt.node.actions:
            await take_focus(attempt)
            # Delete drops a suggested completion; on its own it empties the cell.
            dropping = ("forwarddelete",) if (await attempt.quirks()).completes_cells else ()
            ending = (*dropping, "return") if text else ("forwarddelete",)
            return keys_route(attempt, text, after=ending, still_there=window_in_front)
        await _open_editor(attempt)
        return keys_route(
            attempt,
            text,
            before=(SELECT_ALL, "backspace"),
            after=("return",),
            still_there=window_in_front,
        )

    async def holds(cell: Node) -> bool:
        nonlocal whole
        if text.startswith("=") and cell.value is not None:
            formula, whole = await job.backend.reader.formula(attempt.element, job.deadline)
            wanted = _compact(text)
            return _compact(formula) == (wanted if whole else wanted[: len(_compact(formula))])
        shown = cell_text(cell)
        return shown == text or (number is not None and is_number(shown, number))

    async def verify() -> None:
        await attempt.read_back(holds, "element_value")
        if not whole:
            attempt.unverifiable("insufficient_evidence")

    direct = [] if number is None else [partial(_set_number, attempt, number)]
    await attempt.deliver(*direct, physical=by_keys)
    return verify


async def _open_editor(attempt: Attempt) -> None:
    """The editor is not in the tree. It shows only by taking the focus from its table."""
    job = attempt.job
    ancestors = list(attempt.element.place.ancestors())
    grid = next((each for each in ancestors if each.node.role in ("table", "outline")), None)
    # A click in a page's cell could do anything.
    if grid is None or any(each.node.role == "webarea" for each in ancestors):
        raise attempt.unsupported("it is not editable")
    table = attempt.on(Element(attempt.element.window, grid))

    async def editing() -> bool:
        return not await is_focused(table) and await has_focus(job, attempt.element.window)

    await attempt.prepare(await clicking(attempt)())
    if await comes_true(lambda: is_focused(table), READ_BACK_MS):
        await attempt.reconfirm()
        f2 = partial(job.backend.input.press, parse_combo("f2"), job.deadline)
        await attempt.prepare(
            await attempt.invoking("Edit")() or physical_route(input_label(job, "press_key"), f2)
        )
        if await comes_true(editing, READ_BACK_MS // 2):
            return
    raise attempt.unsupported("no editor was seen to open, so no key was sent")


async def _set_number(attempt: Attempt, number: float) -> Route | None:
    job = attempt.job
    return await job.backend.actor.set_number(attempt.element, number, job.deadline)


async def _insert_slowly(attempt: Attempt, first: Route, text: str, interval_ms: int) -> Reply:
    job = attempt.job
    reply = await first.send()
    for character in text[1:] if reply is Reply.ACCEPTED else "":
        await asyncio.sleep(interval_ms / 1000)
        route = await job.backend.actor.insert_text(attempt.element, character, job.deadline)
        if route is None or await route.send() is not Reply.ACCEPTED:
            return Reply.SILENT
    return reply


def _expect_value(attempt: Attempt, is_right: Callable[[str | None], bool]) -> Verify:
    async def holds(_: Node) -> bool:
        return is_right((await whole_value(attempt.job, attempt.element, attempt.job.deadline))[0])

    async def verify() -> None:
        await attempt.read_back(holds, "element_value")
        if attempt.details["verification_scope"] == "element_value":
            # The field shows it. Whether the app has taken it from there, nothing can tell.
            attempt.details["application_commit"] = "not_verified"

    return verify


def _compact(formula: str) -> str:
    return "".join(formula.split()).upper().replace(";", ",")
