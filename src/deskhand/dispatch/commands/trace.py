"""The `trace` commands: a session's trace as a list of events, or as one HTML page."""

import json
import os
import re
from pathlib import Path
from typing import NotRequired, TypedDict

from deskhand.dispatch import session_manifest
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import handler
from deskhand.dispatch.files import output_path
from deskhand.dispatch.tracing import writer
from deskhand.dispatch.tracing.html_page import render
from deskhand.dispatch.tracing.timeline import Span, StoredEvent, is_stored_event, spans_of
from deskhand.host import paths
from deskhand.host.folders import replace_file
from deskhand.spec.sessions import ExportTrace, ShowTrace

MAX_PICTURE_BYTES = 48 * 1024 * 1024
_CAPTIONS = {"screenshot_pre": "Before", "screenshot_post": "After"}


class SegmentJson(TypedDict):
    segment: str
    schema: object
    event_count: int
    skipped_lines: int


class TraceWarningJson(TypedDict):
    kind: str
    message: str


class EventCounts(TypedDict):
    total_events: int
    returned_events: int
    truncated: bool


class TraceReply(EventCounts):
    session_id: str
    segments: list[SegmentJson]
    events: list[StoredEvent]
    matched_events: NotRequired[int]
    warnings: NotRequired[list[TraceWarningJson]]


class ExportTraceReply(EventCounts):
    path: str
    bytes: int
    event_count: int
    screenshots_embedded: int
    screenshots_skipped: int


@handler
def show(caller: Caller, args: ShowTrace) -> TraceReply:
    manifest = session_manifest.require(caller.home, caller.session)
    folder = paths.namespace(caller.home, manifest.id)
    segments, events = [], []
    for path in sorted(Path(folder, paths.TRACE).glob("*.jsonl")):
        segment, found = _read(path)
        segments.append(segment)
        events += found
    events.sort(key=lambda each: (each["ts_ms"], each["writer_proc_start_ms"], each["seq"]))
    matched = [each for each in events if each["event"].startswith(args.event or "")]
    returned = matched[-args.limit :] if args.limit else matched
    data: TraceReply = {
        "session_id": manifest.id,
        "segments": segments,
        "events": returned,
        "total_events": len(events),
        "returned_events": len(returned),
        "truncated": len(returned) < len(matched),
    }
    if args.event:
        data["matched_events"] = len(matched)
    if warnings := _warnings(manifest, folder, segments):
        data["warnings"] = [{"kind": kind, "message": text} for kind, text in warnings.items()]
    return data


@handler
def export(caller: Caller, args: ExportTrace) -> ExportTraceReply:
    trace = show(caller, ShowTrace(limit=args.limit))
    manifest = session_manifest.require(caller.home, caller.session)
    folder = paths.namespace(caller.home, manifest.id)
    path = args.out or os.path.join(folder, f"trace-{manifest.id}.html")
    target = output_path(path)
    spans = spans_of(_without_own_start(caller, trace["events"]))
    embedded, skipped = _attach_pictures(spans, Path(folder, paths.TRACE))
    notes = [warning["message"] for warning in trace.get("warnings", ())]
    if trace["truncated"]:
        notes.append(f"The last {trace['returned_events']} of {trace['total_events']} events.")
    if skipped:
        notes.append(f"Screenshots that are missing or did not fit: {skipped}.")
    page = render(f"Session {manifest.name or manifest.id}", notes, spans)
    replace_file(target, page)
    return {
        "path": os.path.abspath(path),
        "bytes": len(page),
        "event_count": trace["returned_events"],
        "total_events": trace["total_events"],
        "returned_events": trace["returned_events"],
        "truncated": trace["truncated"],
        "screenshots_embedded": embedded,
        "screenshots_skipped": skipped,
    }


def _read(path: Path) -> tuple[SegmentJson, list[StoredEvent]]:
    lines = path.read_bytes().splitlines()
    events = [event for line in lines if (event := _parse(line, path.stem))]
    segment: SegmentJson = {
        "segment": path.stem,
        "schema": events[0].get("schema") if events else None,
        "event_count": len(events),
        "skipped_lines": len(lines) - len(events),
    }
    return segment, events


def _parse(line: bytes, segment: str) -> StoredEvent | None:
    """None for a line that is no event, such as the last one of a writer that was killed."""
    try:
        event = json.loads(line) | {"segment": segment}
    except (ValueError, TypeError, RecursionError):
        return None
    return event if is_stored_event(event) else None


def _warnings(
    manifest: session_manifest.SessionManifest, folder: str, segments: list[SegmentJson]
) -> dict[str, str]:
    warnings = {}
    if manifest.trace == "off":
        warnings["trace_off"] = "The session was started with --no-trace."
    if refused := writer.usage(folder).get("refused"):
        warnings["capped"] = (
            f"The trace is full, and refused {refused} writes. Start a new session."
        )
    if skipped := sum(each["skipped_lines"] for each in segments):
        warnings["unreadable_lines"] = f"Lines that hold no event were skipped: {skipped}."
    if any(each["schema"] not in (None, writer.SCHEMA) for each in segments):
        warnings["schema_unknown"] = "Another version of deskhand wrote part of this trace."
    return warnings


def _without_own_start(caller: Caller, events: list[StoredEvent]) -> list[StoredEvent]:
    """This command has not ended yet, and would look as if it had been killed."""
    segment = caller.trace and caller.trace.segment
    own = [e for e in events if e["segment"] == segment and e["event"] == "command.start"]
    return [event for event in events if not own or event is not own[-1]]


def _attach_pictures(spans: list[Span], folder: Path) -> tuple[int, int]:
    """How many were embedded and skipped. The latest go first: they show how it ended."""
    wanted = [
        (span, caption, event.get(key))
        for span in reversed(spans)
        for event in span.events
        for key, caption in _CAPTIONS.items()
        if key in event
    ]
    room, embedded = MAX_PICTURE_BYTES, 0
    for span, caption, name in wanted:
        png = _picture(folder, str(name))
        if png and len(png) <= room:
            span.pictures[caption] = png
            room -= len(png)
            embedded += 1
    return embedded, len(wanted) - embedded


def _picture(folder: Path, name: str) -> bytes | None:
    """A trace may have come from elsewhere, and must not bring other files into the page."""
    path = folder / name
    kept = re.fullmatch(r"screens/[\w-]+\.png", name) and path.is_file() and not path.is_symlink()
    return path.read_bytes() if kept else None
