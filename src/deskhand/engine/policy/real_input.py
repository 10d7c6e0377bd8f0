"""Real input policy (--headed, --headless): whether the pointer, keyboard and focus may be used."""

from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.keys import Combo
from deskhand.engine.job import Job


def allows_real_input(job: Job) -> bool:
    return job.request.real_input != "forbidden"


def require_headed(job: Job, why: str | None = None, kind: Kind | None = None) -> None:
    if not allows_real_input(job):
        raise DeskhandError(
            Code.POLICY_DENIED,
            why or f"{job.spec.name} is not allowed in headless mode",
            "Add --headed to allow that, or work on a private desktop.",
            kind=kind,
        )


async def require_real_input(job: Job, need: str | None = None) -> None:
    why = f"{need or job.spec.name} needs the real pointer or keyboard"
    require_headed(job, why, Kind.POINTER_REQUIRED)
    await job.backend.input.check(Combo((), None), job.deadline)


def input_label(job: Job, action: str) -> str:
    return f"{job.backend.input.channel.name}.{action}"
