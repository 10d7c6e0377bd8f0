"""`trace export`: a session's trace, and the screenshots that it kept, as one page."""

import os
import re
from pathlib import Path

from deskhand.core.errors import Json
from deskhand.core.traces.timeline import Step, steps_of
from deskhand.core.traces.timeline_page import render
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.files import output_path
from deskhand.dispatch.traces import manifests
from deskhand.host import paths
from deskhand.host.folders import replace_file

MAX_PICTURE_BYTES = 48 * 1024 * 1024
_CAPTIONS = {"screenshot_pre": "Before", "screenshot_post": "After"}


def write_page(caller: Caller, trace: Json, out: str | None) -> Json:
    """`trace` is what `trace show` gives."""
    manifest = manifests.require(caller.home, caller.session)
    folder = paths.namespace(caller.home, manifest.id)
    path = out or os.path.join(folder, f"trace-{manifest.id}.html")
    target = output_path(path)
    steps = steps_of(_without_own_start(caller, trace["events"]))
    embedded, skipped = _attach_pictures(steps, Path(folder, paths.TRACE))
    notes = [warning["message"] for warning in trace.get("warnings", ())]
    if trace["truncated"]:
        notes.append(f"The last {trace['returned_events']} of {trace['total_events']} events.")
    if skipped:
        notes.append(f"Screenshots that are missing or did not fit: {skipped}.")
    page = render(f"Session {manifest.name or manifest.id}", notes, steps)
    replace_file(target, page)
    return {
        "path": os.path.abspath(path),
        "bytes": len(page),
        "event_count": trace["returned_events"],
        **{key: trace[key] for key in ("total_events", "returned_events", "truncated")},
        "screenshots_embedded": embedded,
        "screenshots_skipped": skipped,
    }


def _without_own_start(caller: Caller, events: list[Json]) -> list[Json]:
    """This command has not ended yet, and would look as if it had been killed."""
    segment = caller.trace and caller.trace.segment
    own = [e for e in events if e["segment"] == segment and e["event"] == "command.start"]
    return [event for event in events if not own or event is not own[-1]]


def _attach_pictures(steps: list[Step], folder: Path) -> tuple[int, int]:
    """How many were embedded and skipped. The latest go first: they show how it ended."""
    wanted = [
        (step, caption, event[key])
        for step in reversed(steps)
        for event in step.events
        for key, caption in _CAPTIONS.items()
        if key in event
    ]
    room, embedded = MAX_PICTURE_BYTES, 0
    for step, caption, name in wanted:
        png = _picture(folder, str(name))
        if png and len(png) <= room:
            step.pictures[caption] = png
            room -= len(png)
            embedded += 1
    return embedded, len(wanted) - embedded


def _picture(folder: Path, name: str) -> bytes | None:
    """A trace may have come from elsewhere, and must not bring other files into the page."""
    path = folder / name
    kept = re.fullmatch(r"screens/[\w-]+\.png", name) and path.is_file() and not path.is_symlink()
    return path.read_bytes() if kept else None
