"""cursor-overlay enable and disable."""

import re

from deskhand.core.errors import DeskhandError, invalid
from deskhand.engine import overlay
from deskhand.engine.job import Job
from deskhand.engine.registry import handler
from deskhand.spec.services import DisableOverlay, EnableOverlay, OverlayJson, OverlayReply

_SMALLEST, _LARGEST = 0.25, 8


@handler
async def enable(job: Job, args: EnableOverlay) -> OverlayReply:
    session = _session(job)
    overlay.enable(job, _settings(args))
    style: dict[str, str | float | bool] = {
        "accent": args.accent,
        "rim": args.rim,
        "size": float(args.size),
        "ripple": not args.no_ripple,
        "highlight": not args.no_highlight,
    }
    if args.fill:
        style["fill"] = args.fill
    described: OverlayJson = {"enabled": True, "max_words": args.max_words, "style": style}
    if args.multi_agent:
        described["multi_agent"] = True
    return _reply(session, described, rendered=await _can_render(job))


@handler
async def disable(job: Job, args: DisableOverlay) -> OverlayReply:
    session = _session(job)
    overlay.disable(job)
    return _reply(session, {"enabled": False}, rendered=False)


def _session(job: Job) -> str:
    if job.request.session is None:
        raise invalid(
            "cursor-overlay needs a session",
            "Run `deskhand session start`, then pass its id with --session.",
        )
    return job.request.session


def _reply(session: str, described: OverlayJson, *, rendered: bool) -> OverlayReply:
    return {
        "session_id": session,
        "next": f"export AGENT_DESKTOP_SESSION={session}",
        "activation": {"environment": "AGENT_DESKTOP_SESSION", "value": session},
        "rendered": rendered,
        "cursor_overlay": described,
    }


def _settings(args: EnableOverlay) -> overlay.OverlaySettings:
    for flag, colour in (("--accent", args.accent), ("--rim", args.rim), ("--fill", args.fill)):
        if colour and not re.fullmatch("#[0-9A-Fa-f]{6}", colour):
            raise invalid(f"{flag} is not a colour: {colour!r}", "Write it as '#RRGGBB'.")
    if not _SMALLEST <= args.size <= _LARGEST:
        raise invalid(f"--size must be from {_SMALLEST} to {_LARGEST}")
    return overlay.OverlaySettings(
        args.accent, args.rim, args.fill, float(args.size), args.multi_agent
    )


async def _can_render(job: Job) -> bool:
    try:
        return await job.backend.services.marker.can_show(job.deadline)
    except DeskhandError:
        return False
