"""App exits in replies: a command whose app has ended says so, and fails if the app crashed."""

import asyncio
from collections.abc import Awaitable

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, Delivery, DeskhandError, Kind
from deskhand.core.process import Exit
from deskhand.core.windows import pid_in
from deskhand.engine.actions.pipeline import ActionResult
from deskhand.engine.job import Job
from deskhand.engine.polling import polling
from deskhand.spec.shared import Awaiting, Scoped
from deskhand.spec.waits import Wait

_WATCH_SECONDS = 0.1
# An app leaves the bus and the screen a little before it ends, and its status comes later still.
_PARTING_MS = 200
_ABSENCES = (Code.APP_NOT_FOUND, Code.WINDOW_NOT_FOUND, Code.TIMEOUT)
_ADVICE = "`launch` starts it again. What it had not saved may be lost."


async def reporting_exit(job: Job, work: Awaitable[object]) -> tuple[object, Exit | None]:
    """A handler's result, and its app's exit if that was no crash."""
    args = job.command
    waits = isinstance(args, Wait) or (isinstance(args, Awaiting) and args.awaited)
    try:
        result = await (_until_crash(job, work) if waits else work)
    except DeskhandError as error:
        ended = await _settled_exit(job, parting="process_state" in error.details)
        if ended := ended or _earlier_exit(job, error):
            _mention(error, ended)
        raise
    acted = result if isinstance(result, ActionResult) else None
    emptied = acted and acted.diff and acted.diff.closed and not acted.diff.open
    ended = await _settled_exit(job, parting=bool(emptied))
    if ended and ended.crashed:
        raise DeskhandError(
            Code.WINDOW_NOT_FOUND if job.delivery is Delivery.NOT_DELIVERED else Code.ACTION_FAILED,
            str(ended),
            _ADVICE,
            kind=Kind.CRASHED,
            app_exit=ended.to_json(),
            after_action=acted and acted.outcome.to_json(),
        )
    return result, ended


def _mention(error: DeskhandError, ended: Exit) -> None:
    if error.code is Code.APP_UNRESPONSIVE or "process_state" in error.details:
        error.code, error.message = Code.WINDOW_NOT_FOUND, str(ended)
    else:
        error.message = f"{ended}. {error.message}"
    error.suggestion = _ADVICE
    error.details["app_exit"] = ended.to_json()
    error.details.setdefault("kind", str(Kind.CRASHED if ended.crashed else Kind.EXITED))


def _exit(job: Job) -> Exit | None:
    """Of the app that was acted on; or, where several are in scope, once all have ended."""
    apps = {job.window.process: job.window.app} if job.window else job.apps
    exits = [job.backend.directory.exit_of(name, process) for process, name in apps.items()]
    return exits[-1] if exits and all(exits) else None


def _earlier_exit(job: Job, error: DeskhandError) -> Exit | None:
    """Of an app that was named, and had ended before the command began."""
    if job.apps or error.code not in _ABSENCES or not isinstance(job.command, Scoped):
        return None
    app, window_id = job.command.scope
    name = app or pid_in(window_id or "")
    return job.backend.directory.last_exit(name) if name else None


async def _settled_exit(job: Job, *, parting: bool) -> Exit | None:
    async for _ in polling(Deadline(_PARTING_MS if job.apps or job.window else 0)):
        ended = _exit(job)
        if ended.returncode is not None if ended else not parting:
            break
    return ended


async def _until_crash(job: Job, work: Awaitable[object]) -> object:
    """Nothing that is waited for can come once the app has crashed."""
    task = asyncio.ensure_future(work)
    try:
        while not (await asyncio.wait([task], timeout=_WATCH_SECONDS))[0]:
            if job.at_rest.is_set() and (ended := _exit(job)) and ended.crashed:
                return None
        return task.result()
    finally:
        if task.cancel():
            await asyncio.wait([task])
