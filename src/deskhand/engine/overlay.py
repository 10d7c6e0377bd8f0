"""The cursor overlay: a marker that shows an onlooker where a session acts, and its settings."""

import colorsys
import contextlib
import os
import zlib
from typing import Literal

import msgspec

from deskhand.backends.protocol import Element, Ring
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.core.geometry import Point
from deskhand.engine.job import Job
from deskhand.engine.observe.visibility import visible_part
from deskhand.host import paths
from deskhand.host.folders import private_folder, remove_file, replace_file

_FILE = "cursor-overlay.json"
_SHOWN_SECONDS = 1.0
_DRAWING_MS = 500


class OverlaySettings(msgspec.Struct, frozen=True):
    """Colours are #RRGGBB."""

    accent: str
    rim: str
    fill: str | None
    size: float
    multi_agent: bool
    version: Literal[1] = 1


def enable(job: Job, settings: OverlaySettings) -> None:
    private_folder(os.path.dirname(_path(job)))
    replace_file(_path(job), msgspec.json.encode(settings))


def disable(job: Job) -> None:
    remove_file(_path(job))


async def mark_element(job: Job, element: Element) -> None:
    with contextlib.suppress(DeskhandError):
        if settings_of(job) and (area := await visible_part(job, element, Deadline(_DRAWING_MS))):
            await mark(job, area.centre)


async def mark(job: Job, point: Point) -> None:
    """Never raises: an action must not fail for want of its decoration."""
    with contextlib.suppress(Exception):
        if settings := settings_of(job):
            rings = _rings(settings, job.request.agent_id)
            marker = job.backend.services.marker
            await marker.show(point, rings, _SHOWN_SECONDS, Deadline(_DRAWING_MS))


def _path(job: Job) -> str:
    return os.path.join(paths.namespace(job.request.home, job.request.session), _FILE)


def settings_of(job: Job) -> OverlaySettings | None:
    """Settings that are damaged, or of another version, count as none."""
    if job.request.session is None:
        return None
    try:
        with open(_path(job), "rb") as file:
            return msgspec.json.decode(file.read(), type=OverlaySettings)
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def _rings(settings: OverlaySettings, agent: str | None) -> list[Ring]:
    def ring(inner: int, outer: int, colour: str) -> Ring:
        return Ring(round(inner * settings.size), round(outer * settings.size), int(colour[1:], 16))

    accent = _colour_of(agent) if agent and settings.multi_agent else settings.accent
    dot = [ring(0, 4, settings.fill)] if settings.fill else []
    return [ring(10, 18, settings.rim), ring(12, 16, accent), *dot]


def _colour_of(agent: str) -> str:
    channels = colorsys.hsv_to_rgb(zlib.crc32(agent.encode()) % 360 / 360, 0.75, 1.0)
    return "#" + bytes(round(channel * 255) for channel in channels).hex()
