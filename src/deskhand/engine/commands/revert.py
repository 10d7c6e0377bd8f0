"""Undo in the engine: restoring one change to a control, a window or the clipboard."""

import base64
from functools import partial

import msgspec
from msgspec.structs import replace

from deskhand.backends.protocol import Clip
from deskhand.core import actionability
from deskhand.core.cells import Block, parse_block
from deskhand.core.choices import Choice
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Rect
from deskhand.core.records import Source
from deskhand.core.windows import Window
from deskhand.engine.actions import attribution
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.blocks import write_block
from deskhand.engine.actions.focus import MANAGER_MS
from deskhand.engine.actions.outcome import Outcome, Verify, plain_route
from deskhand.engine.actions.pipeline import DesktopSubject, confirm, perform
from deskhand.engine.commands import click, clipboard, select, text
from deskhand.engine.job import Job
from deskhand.engine.observe.records import BranchReader, catch_up, confirm_records
from deskhand.engine.observe.refmaps import SavedRef
from deskhand.engine.observe.resolve import reread
from deskhand.engine.polling import comes_true
from deskhand.engine.registry import handler
from deskhand.engine.undo import capture
from deskhand.engine.undo.state import NAMED_BY_VALUE, Change, readable, state_or_reason
from deskhand.spec.requests import Revert, RevertReply

_STALE: RevertReply = {"verdict": "stale", "reason": "it is no longer the same control"}
_ELSEWHERE = "the app now shows another record"
_RENAMED = "the field that names its record has been changed since"
_GONE: dict[Code, RevertReply] = {
    Code.WINDOW_NOT_FOUND: {"verdict": "lost", "reason": "its window has gone"},
    Code.STALE_REF: _STALE,
    Code.AMBIGUOUS_TARGET: _STALE,
}


@handler
async def revert(job: Job, args: Revert) -> RevertReply:
    held = await job.journal.held(args.key)
    if held is None:
        return {"verdict": "lost", "reason": "what it was before is no longer kept"}
    change = msgspec.convert(held, Change)
    found = _STALE

    async def send(_: Outcome) -> None:
        nonlocal found
        found = await _judge(job, change, args)

    try:
        await perform(job, DesktopSubject(Outcome(job)), send)
    except DeskhandError as error:
        if error.code not in _GONE:
            raise
        found = _GONE[error.code]
        if record := error.details.get("context"):
            found = found | {"record": record}
    return found | {"control": capture.control_of(job, change)}


async def _judge(job: Job, change: Change, args: Revert) -> RevertReply:
    # A row that now stands for another record must not pass for one that is as it was.
    attempt = await _attempt(job, change.saved) if change.saved else None
    if (
        attempt
        and change.saved
        and (refusal := await _in_another_record(attempt, change.saved, force=args.force))
    ):
        return refusal
    if attempt and change.rival:
        saved, attempt = attempt.saved, await _attempt(job, change.rival)
        change = replace(change, saved=saved, rival=attempt.saved)
    elif attempt:
        change = replace(change, saved=attempt.saved)
    now = await state_or_reason(job, change)
    if now == change.before:
        return {"verdict": "already"}
    is_ours = change.after is None or now == change.after
    if not is_ours and not args.force:
        return {"verdict": "changed", "reason": "it has been changed since"}
    if attempt:
        obstacles = actionability.obstacles(attempt.element.window, attempt.element.place)
        if reason := " and ".join(filter(None, obstacles.values())):
            return {"verdict": "blocked", "reason": reason}
    if not args.dry:
        if attempt is None:
            await _arrange(job, change)
        else:
            watch = attribution.watching(job, attempt.element.window, attempt.saved, change.aspect)
            async with watch:
                # That took a while.
                await confirm_records(job, attempt.element, attempt.saved)
                if verify := await _restore(attempt, change):
                    await verify()

        async def is_back() -> bool:
            return bool(await state_or_reason(job, change) == change.before)

        if not await comes_true(is_back, MANAGER_MS):
            raise DeskhandError(Code.ACTION_FAILED, "It reads back differently")
    if is_ours:
        return {"verdict": "restored"}
    shown = None if await capture.is_secret(job, change, now) else readable(change, now)
    return {"verdict": "restored", "reason": "a later change was replaced", "replaced": shown}


async def _in_another_record(
    attempt: Attempt, saved: SavedRef, *, force: bool
) -> RevertReply | None:
    """Whoever left the record, its value goes into no other."""
    job = attempt.job
    if saved.records:
        await catch_up(job, saved.window, max(job.started, job.lease.last_released))
    for record in saved.records:
        # A field that reads otherwise may only have been edited.
        is_proof = record.source is not Source.FIELD
        if force and not is_proof:
            continue
        now = await BranchReader(job, saved.window, job.deadline).record_of(attempt.element, record)
        if not record.matches(now):
            title = record.title or "nothing selected"
            if is_proof:
                return {"verdict": "blocked", "reason": _ELSEWHERE, "record": title}
            return {"verdict": "changed", "reason": _RENAMED, "record": title}
        attempt.saved = replace(attempt.saved, records=(*attempt.saved.records, now))
    return None


async def _attempt(job: Job, saved: SavedRef) -> Attempt:
    saved = replace(saved, records=())
    if saved.fingerprint.role in NAMED_BY_VALUE:
        now = await reread(job, saved, job.deadline)
        if now.node.role == "cell":
            # Its value is part of its row's text too.
            return Attempt(job, now)
        saved = replace(saved, fingerprint=replace(saved.fingerprint, name=now.node.name))
    return Attempt(job, *await confirm(job, saved))


async def _restore(attempt: Attempt, change: Change) -> Verify | None:
    if change.aspect == "value":
        return await text.replace_text(attempt, change.before)
    if change.block:
        return await write_block(attempt, parse_block(change.block, Block.at(0, 0)), change.before)
    if change.aspect == "choice":
        return await select.choose(attempt, Choice(change.before))
    if change.aspect == "expanded":
        return await click.set_expanded(attempt, change.before)
    return await click.set_checked(attempt, change.rival is not None or change.before)


async def _arrange(job: Job, change: Change) -> None:
    if change.window:
        await _reshape(
            job, change, await job.backend.directory.refresh(change.window, job.deadline)
        )
        return
    clip = Clip(change.before[0], base64.b64decode(change.before[1])) if change.before else None
    await clipboard.write(Outcome(job), clip)


async def _reshape(job: Job, change: Change, window: Window) -> None:
    screen, outcome = job.backend.screen, Outcome(job)
    if change.aspect != "arrangement":
        wanted = dict(zip(Rect._fields, change.before, strict=False))
        bounds = (window.bounds or Rect(0, 0, 0, 0))._replace(**wanted)
        await outcome.send(
            plain_route("window", partial(screen.place, window, bounds, job.deadline))
        )
        return
    minimized, maximized = change.before

    async def ask(how: str, wanted: tuple[bool, bool]) -> None:
        nonlocal window
        await outcome.send(plain_route(how, partial(screen.arrange, window, how, job.deadline)))

        async def arrived() -> bool:
            nonlocal window
            window = await job.backend.directory.refresh(window, job.deadline)
            return (window.minimized, window.maximized) == wanted

        await comes_true(arrived, MANAGER_MS)

    if window.minimized and not (minimized and window.maximized == maximized):
        await ask("restore", (False, window.maximized))
    if window.maximized != maximized:
        await ask("maximize" if maximized else "restore", (False, maximized))
    if minimized and not window.minimized:
        await ask("minimize", (True, maximized))
