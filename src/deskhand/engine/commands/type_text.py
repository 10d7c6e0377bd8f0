"""type-text: real keys into whatever has the focus, in a window with a tree or without."""

import contextlib
import re
from collections.abc import AsyncIterator
from functools import partial

from deskhand.backends.protocol import Element
from deskhand.core.deadline import Deadline
from deskhand.core.edits import has_controls
from deskhand.core.errors import DeskhandError, invalid
from deskhand.core.keys import Combo
from deskhand.core.tree import NodePath
from deskhand.core.windows import Window, require_unblocked
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.focus import MANAGER_MS, bring_forward, has_keyboard
from deskhand.engine.actions.keyboard import (
    STRETCH,
    input_method_caveat,
    interrupted,
    require_keys,
    send_text,
)
from deskhand.engine.actions.outcome import Outcome, physical_route
from deskhand.engine.actions.pipeline import ActionResult, DesktopSubject, perform
from deskhand.engine.commands.keyboard import check_combo
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import element_json, save_in
from deskhand.engine.observe.scope import window_in_scope, window_with_keyboard
from deskhand.engine.policy.real_input import input_label, require_real_input
from deskhand.engine.polling import settled
from deskhand.engine.registry import handler
from deskhand.engine.undo import capture
from deskhand.spec.input import TypeText

_KEYS = "\t\n\x1b"
# Each ends at a key that may move the focus, or where the focus is due to be checked.
_STRETCHES = re.compile(f"[^{_KEYS}]{{1,{STRETCH}}}[{_KEYS}]?|[{_KEYS}]")
# A window that takes longer to read is typed into without knowing the field.
_LOOK_MS = 500
_FOLLOW_MS = 300


@handler
async def type_text(job: Job, args: TypeText) -> ActionResult:
    text = re.sub(r"\r\n?", "\n", args.text)
    await _check(job, text)
    if args.scope.is_named:
        job.window = await window_in_scope(job, args.scope, job.deadline)
    else:
        job.window = await window_with_keyboard(job)

    async def send(outcome: Outcome) -> None:
        label, window = input_label(job, "type_text"), job.window
        if not text:
            outcome.step(label, "skipped", physical=True)
        elif window is None:
            await outcome.send(physical_route(label, partial(send_text, job, None, text)))
        else:
            require_unblocked(await job.backend.directory.refresh(window, job.deadline))
            window = await bring_forward(outcome, window)
            if name := await job.backend.reader.input_method(window, job.deadline):
                outcome.details["caveat"] = input_method_caveat(name)
            async with _journaled(outcome, window, text):
                await _require_focus(job, window, 0, text)
                await outcome.send(physical_route(label, partial(_type, job, window, text)))

    return await perform(job, DesktopSubject(Outcome(job), job.window), send)


async def _check(job: Job, text: str) -> None:
    if has_controls(text, but=_KEYS):
        raise invalid(
            "The text has a control character other than tab, newline and ESC",
            "Send that key with `press`, as in ctrl+c or backspace.",
        )
    await require_real_input(job)
    await require_keys(job, text)
    # With a modifier that is being held, a character is a shortcut.
    if await job.backend.input.holds(job.deadline):
        for each in set(text) - {"\n", "\x1b"}:
            await check_combo(job, Combo((), "Tab" if each == "\t" else each))
    if job.request.secret:
        # Each part may go to a field of its own.
        for part in re.split(f"[{_KEYS}]", text):
            job.journal.secrets.add(part)


async def _type(job: Job, window: Window, text: str) -> None:
    for stretch in _STRETCHES.finditer(text):
        if stretch.start():
            await _require_focus(job, window, stretch.start(), text)
        await send_text(job, window, stretch[0])


async def _require_focus(job: Job, window: Window, typed: int, text: str) -> None:
    """A dialog that has opened meanwhile would take the rest for an answer."""
    with contextlib.suppress(DeskhandError):
        now = await job.backend.directory.refresh(window, job.deadline.at_least(MANAGER_MS))
        if now.kind == "menu" or (now.blocked_by is None and await has_keyboard(job, now)):
            return
    raise interrupted(f"The focus left the window of {window.app}", typed, text, "frame_not_active")


@contextlib.asynccontextmanager
async def _journaled(outcome: Outcome, window: Window, text: str) -> AsyncIterator[None]:
    """Text that stays in one known field can be undone, as that of `type` can."""
    job = outcome.job
    job.journal.subject = capture.window_subject(job, window)
    field = None if has_controls(text) else await _focused_field(job, window)
    if field is None:
        await capture.mark_window(job, window)
        yield
        if text[-1] not in _KEYS and has_controls(text):
            field = await _focused_field(job, window)
    else:
        outcome.more["element"], before = element_json(job, field.node), field.node.value

        async def value() -> str | None:
            return (await field.reread()).value

        async with capture.element(field, "value"):
            yield
            with contextlib.suppress(DeskhandError):
                if "secure" not in field.node.states:
                    await settled(value, before, _FOLLOW_MS + (await field.quirks()).lag_ms)
    if field:
        job.caches.edited, job.caches.selected_text = field.saved, None


async def _focused_field(job: Job, window: Window) -> Attempt | None:
    if window.address is None:
        return None
    try:
        tree = await job.backend.reader.read(window, Deadline(_LOOK_MS))
    except DeskhandError:
        return None
    fields = [
        place
        for place in NodePath(tree.root).walk()
        if "focused" in place.node.states and place.node.role == "textfield"
    ]
    if not tree.complete or len(fields) != 1:
        return None
    [place] = fields
    if place.node.terminal or "SetValue" not in place.node.actions:
        return None
    return Attempt(job, Element(window, place), save_in(window, tree, place))
