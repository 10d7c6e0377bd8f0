"""cursor-overlay enable and disable."""

import re

from deskhand.core.errors import DeskhandError, Json, invalid
from deskhand.engine import overlay
from deskhand.engine.job import Handler, Job

_SMALLEST, _LARGEST = 0.25, 8


async def enable(job: Job) -> Json:
    reply, settings = _about_session(job), _settings(job.args)
    overlay.enable(job, settings)
    style = {
        "accent": settings.accent,
        "rim": settings.rim,
        "size": settings.size,
        "ripple": not job.args["no_ripple"],
        "highlight": not job.args["no_highlight"],
    } | ({"fill": settings.fill} if settings.fill else {})
    described = {"enabled": True, "max_words": job.args["max_words"], "style": style}
    if settings.multi_agent:
        described["multi_agent"] = True
    return reply | {"rendered": await _can_render(job), "cursor_overlay": described}


async def disable(job: Job) -> Json:
    reply = _about_session(job)
    overlay.disable(job)
    return reply | {"rendered": False, "cursor_overlay": {"enabled": False}}


def _about_session(job: Job) -> Json:
    session = job.request.session
    if session is None:
        raise invalid(
            "cursor-overlay needs a session",
            "Run `deskhand session start`, then pass its id with --session.",
        )
    return {
        "session_id": session,
        "next": f"export AGENT_DESKTOP_SESSION={session}",
        "activation": {"environment": "AGENT_DESKTOP_SESSION", "value": session},
    }


def _settings(args: Json) -> overlay.Settings:
    for name in ("accent", "rim", "fill"):
        if args[name] and not re.fullmatch("#[0-9A-Fa-f]{6}", args[name]):
            raise invalid(f"--{name} is not a colour: {args[name]!r}", "Write it as '#RRGGBB'.")
    if not _SMALLEST <= args["size"] <= _LARGEST:
        raise invalid(f"--size must be from {_SMALLEST} to {_LARGEST}")
    return overlay.Settings(
        args["accent"], args["rim"], args["fill"], float(args["size"]), args["multi_agent"]
    )


async def _can_render(job: Job) -> bool:
    try:
        return await job.backend.services.marker.can_show(job.deadline)
    except DeskhandError:
        return False


HANDLERS: dict[str, Handler] = {"cursor-overlay enable": enable, "cursor-overlay disable": disable}
