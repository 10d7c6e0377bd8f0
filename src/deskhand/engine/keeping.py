"""Keeping the way back from an action. Each of these goes around it, under the lease."""

import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import AbstractAsyncContextManager

import msgspec
from msgspec.structs import replace

from deskhand.backends.protocol import Element
from deskhand.core.cells import cell_text
from deskhand.core.errors import Code, Delivery, DeskhandError
from deskhand.core.identity import Witness
from deskhand.core.tree import Place
from deskhand.core.windows import Window
from deskhand.engine.aspects import Aspect, Change, Unkept, element_state, state_of
from deskhand.engine.attempt import Attempt
from deskhand.engine.job import Job
from deskhand.engine.snapshots import Pin
from deskhand.journal.store import DAY_MS, Held

# How long it is remembered that a control was given text by --stdin.
_SECRET_MS = 30 * DAY_MS
_ASPECTS: dict[str, Aspect] = {
    **dict.fromkeys(("type", "set-value", "clear"), "value"),
    **dict.fromkeys(("toggle", "check", "uncheck"), "checked"),
    **dict.fromkeys(("expand", "collapse"), "expanded"),
    **dict.fromkeys(("minimize", "maximize", "restore"), "arrangement"),
    "select": "choice",
    "move-window": "position",
    "resize-window": "size",
}


def element(attempt: Attempt) -> AbstractAsyncContextManager[None]:
    job, seen, pin = attempt.job, attempt.element, attempt.pin
    aspect = _ASPECTS.get(job.request.command)
    # A cell may be named by what it holds.
    name = "cell" if seen.node.role == "cell" else attempt.subject
    job.diary.subject = f"{name} in {window_subject(seen.window)}"
    if aspect is None:
        return contextlib.nullcontext()

    async def capture() -> Change:
        change = Change(aspect, pin, before=await element_state(job, aspect, seen))
        if seen.node.role == "cell" and _may_be_rounded(change.before, seen):
            raise Unkept("a cell may show a number otherwise than it holds it")
        if seen.node.role == "radiobutton" and not change.before:
            return replace(change, rival=await _checked_beside(job, seen))
        return change

    return _kept(job, Change(aspect, pin), capture)


def window(job: Job, subject: Window) -> AbstractAsyncContextManager[None]:
    return _kept(job, Change(_ASPECTS[job.request.command], window=subject))


def clipboard(job: Job) -> AbstractAsyncContextManager[None]:
    job.diary.subject = "the clipboard"
    return _kept(job, Change("clipboard"))


def window_subject(subject: Window) -> str:
    return f"{subject.title!r} of {subject.app}"


def control_of(job: Job, change: Change) -> str:
    """The same for all changes to one aspect of one thing."""
    if change.pin:
        pid, instance = change.pin.window.process
        return f"{change.aspect}/{pid}/{instance}/{change.pin.evidence.address}"
    return f"{change.aspect}/{change.window.id if change.window else job.diary.who['screen']}"


async def holds_secret(job: Job, change: Change) -> bool:
    return bool(await job.diary.held(f"secret/{control_of(job, change)}"))


@contextlib.asynccontextmanager
async def _kept(
    job: Job, blank: Change, capture: Callable[[], Awaitable[Change]] | None = None
) -> AsyncIterator[None]:
    if not job.diary.is_keeping:
        yield
        return
    mark, change, lasting = f"secret/{control_of(job, blank)}", None, None
    had_secret = False
    try:
        had_secret = await holds_secret(job, blank)
        if had_secret or job.request.secret:
            raise Unkept("text given by --stdin is never kept")
        change = await capture() if capture else replace(blank, before=await state_of(job, blank))
    except Unkept as reason:
        lasting = str(reason)
    except DeskhandError as error:
        lasting = f"it could not be read first ({error.code})"
    if lasting and job.request.task and job.request.task.must_reverse:
        raise DeskhandError(
            Code.POLICY_DENIED,
            f"It could not be undone: {lasting}",
            "Give the step `undo` steps, or pass --allow-irreversible.",
            kind="irreversible",
        )
    marks = {mark: Held(True, _SECRET_MS)} if job.request.secret else {}
    await job.diary.sending(msgspec.to_builtins(change), lasting, marks)
    try:
        yield
    finally:
        replaced = job.delivery is Delivery.VERIFIED and job.request.command != "type"
        if change:
            await _note_result(job, change)
        elif had_secret and replaced and not job.request.secret:
            await job.diary.sent(None, {mark: Held(None)})


async def _note_result(job: Job, change: Change) -> None:
    # Without it, the change can still be put back, though not checked first.
    with contextlib.suppress(DeskhandError, Unkept):
        unsent = job.delivery is Delivery.NOT_DELIVERED
        after = change.before if unsent else await state_of(job, change)
        await job.diary.sent(msgspec.to_builtins(replace(change, after=after)), {})


def _may_be_rounded(content: str, cell: Element) -> bool:
    """A spreadsheet's cell has a value, and that is its number as it is formatted."""
    is_formula = content != cell_text(cell.node)
    return cell.node.value is not None and not is_formula and any(map(str.isdigit, content))


async def _checked_beside(job: Job, radio: Element) -> Pin:
    tree = await job.backend.reader.read(radio.window, job.deadline)
    own = Place(tree.root).find(radio.node.address)
    for group in own.ancestors() if own and tree.complete else ():
        radios = [each for each in group.walk() if each.node.role == "radiobutton"]
        if len(radios) > 1:
            checked = [each for each in radios if "checked" in each.node.states]
            if len(checked) == 1:
                return Pin(radio.window, Witness(tree).evidence(checked[0]), checked[0].path())
            break
    raise Unkept("it is not known which radio button was checked before")
