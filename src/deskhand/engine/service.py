"""Running one request, whether it came over the socket or from this very process."""

import asyncio
import traceback
from collections.abc import Coroutine, Mapping
from typing import Any

import msgspec

from deskhand import backends
from deskhand.backends.protocol import Backend
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Delivery, DeskhandError, Json, explain, invalid
from deskhand.core.limits import AppLimit
from deskhand.engine.afterwards import run_then_wait
from deskhand.engine.confinement import ConfinedBackend
from deskhand.engine.handlers import HANDLERS
from deskhand.engine.job import Job, Memory, Request
from deskhand.engine.journaling.diary import Diary, Journals
from deskhand.engine.lease import Lease
from deskhand.host.event_loop import run_to_end
from deskhand.journal.ledger import who
from deskhand.spec import COMMANDS
from deskhand.spec.model import Changes
from deskhand.spec.requests import RequestJson, ResponseJson, Revert
from deskhand.spec.validation import validate

_SPECS = {**COMMANDS, Revert.spec.name: Revert.spec}


class Engine:
    def __init__(self, backend: Backend, lock_path: str) -> None:
        self.backend = backend
        self._lease = Lease(lock_path)
        self._memory = Memory()
        self._journals = Journals()
        self._lock_path = lock_path

    async def execute(
        self, fields: object, abandoned: Coroutine[Any, Any, None] | None = None
    ) -> Any:
        """`data` or `error`, and the `events` noted. `abandoned` returns when the caller left."""
        watch = asyncio.create_task(abandoned) if abandoned else None
        job = None
        try:
            job = self._admit(fields)
            work = asyncio.create_task(_journaled(job))
            if watch:
                await asyncio.wait([work, watch], return_when=asyncio.FIRST_COMPLETED)
                # What is being sent is seen through, so that no key stays down and no press is
                # cut off from its pause. Anything else, a queued action above all, is dropped.
                await job.at_rest.wait()
                if work.cancel():
                    await asyncio.wait([work])
                    return {"error": invalid("The caller left").to_json()}
            return {"data": await work, "events": job.events}
        except Exception as fault:
            if job is None:
                return _failure(fault, Delivery.NOT_DELIVERED)
            reply = _failure(fault, job.delivery)
            if job.diary.fault:
                reply["error"].setdefault("details", {})["journal_error"] = job.diary.fault
            return reply | {"events": job.events}
        finally:
            if watch:
                watch.cancel()

    async def close(self) -> None:
        await self.backend.close()
        self._journals.close()

    def _admit(self, fields: object) -> Job:
        try:
            request = msgspec.convert(fields, Request)
        except msgspec.ValidationError as failure:
            raise invalid(f"The request is malformed: {failure}") from None
        if request.command not in HANDLERS:
            raise invalid(f"The engine has no command {request.command!r}")
        args = validate(_SPECS[request.command].type, request.args).to_json()
        backend = self.backend
        if request.allow_app or request.deny_app:
            backend = ConfinedBackend(backend, AppLimit(request.allow_app, request.deny_app))
        return Job(request, args, backend, self._lease, self._memory, self._diary(request))

    def _diary(self, request: Request) -> Diary:
        limit = AppLimit(request.allow_app, request.deny_app)
        author = who(request.agent_id, request.session, self._lock_path, limit)
        task = request.task
        part = (task.id, task.unit, task.restores) if task else None
        return Diary(self._journals, request.home, author, part)


async def _journaled(job: Job) -> Any:
    name, args = job.request.command, job.args
    if _SPECS[name].changes is not Changes.DESKTOP or not _SPECS[name].journaled:
        return await run_then_wait(job, HANDLERS[name])
    if job.request.secret:
        job.diary.secrets.add(args.get("text") or args.get("value") or "")
    code = "ABANDONED"
    try:
        await job.diary.begin(name, args.get("app") or args.get("window_id") or "the desktop")
        # A slow journal takes none of the command's time.
        job.deadline = Deadline(job.deadline.budget_ms)
        data = await run_then_wait(job, HANDLERS[name])
        code = ""
    except Exception as fault:
        code = explain(fault, job.delivery).code.value
        raise
    finally:
        await job.diary.end(job.delivery, code)
    if job.diary.fault and isinstance(data, dict):
        return data | {"journal_error": job.diary.fault}
    return f"{data}\n# Not journaled: {job.diary.fault}" if job.diary.fault else data


def _failure(fault: Exception, delivery: Delivery) -> Json:
    error = explain(fault, delivery)
    # Whatever failed, and however late, a command that sent something is not safe to repeat.
    if error.delivery is Delivery.NOT_DELIVERED:
        error.delivery = delivery
    if isinstance(fault, DeskhandError):
        return {"error": error.to_json()}
    return {"error": error.to_json(), "traceback": "".join(traceback.format_exception(fault))}


def run_inline(request: RequestJson, lock_path: str, env: Mapping[str, str]) -> ResponseJson:
    async def run() -> ResponseJson:
        engine = Engine(backends.connect(env), lock_path)
        try:
            reply: ResponseJson = msgspec.to_builtins(await engine.execute(request))
        finally:
            await engine.close()
        return reply

    return run_to_end(run())
