"""Whether a command may use the real pointer and keyboard."""

from deskhand.core.errors import Code, DeskhandError
from deskhand.core.keys import Combo
from deskhand.engine.job import Job


def allows_real_input(job: Job) -> bool:
    return job.request.real_input != "forbidden"


async def require_real_input(job: Job, need: str | None = None) -> None:
    if not allows_real_input(job):
        raise DeskhandError(
            Code.POLICY_DENIED,
            f"{need or job.request.command} needs the real pointer or keyboard",
            "Add --headed to allow that, or work on a private desktop.",
            kind="pointer_required",
        )
    await job.backend.input.check(Combo((), None), job.deadline)
