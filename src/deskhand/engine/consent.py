"""Keeping out of the parts of a desktop that belong to the person using it."""

from deskhand.core.errors import Code, DeskhandError
from deskhand.engine.job import Job


def require_headed(job: Job) -> None:
    if job.request.real_input == "forbidden":
        raise DeskhandError(
            Code.POLICY_DENIED,
            f"{job.request.command} is not allowed in headless mode",
            "Pass --headed, or work on a private desktop.",
        )
