"""The `trace` commands: the files of a session's trace, read back as one timeline."""

import json
from pathlib import Path

from deskhand.core.errors import Json
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.handlers.exporting import write_page
from deskhand.dispatch.traces import manifests, tracing
from deskhand.host import paths

_ORDERING = {"event": str, "ts_ms": int, "writer_proc_start_ms": int, "seq": int}


def show(caller: Caller, args: Json) -> Json:
    manifest = manifests.require(caller.home, caller.session)
    folder = paths.namespace(caller.home, manifest.id)
    segments, events = [], []
    for path in sorted(Path(folder, paths.TRACE).glob("*.jsonl")):
        segment, found = _read(path)
        segments.append(segment)
        events += found
    events.sort(key=lambda each: (each["ts_ms"], each["writer_proc_start_ms"], each["seq"]))
    matched = [each for each in events if each["event"].startswith(args["event"] or "")]
    returned = matched[-args["limit"] :] if args["limit"] else matched
    data = {
        "session_id": manifest.id,
        "segments": segments,
        "events": returned,
        "total_events": len(events),
        "returned_events": len(returned),
        "truncated": len(returned) < len(matched),
    }
    if args["event"]:
        data["matched_events"] = len(matched)
    if warnings := _warnings(manifest, folder, segments):
        data["warnings"] = [{"kind": kind, "message": text} for kind, text in warnings.items()]
    return data


def export(caller: Caller, args: Json) -> Json:
    return write_page(caller, show(caller, {"limit": args["limit"], "event": None}), args["out"])


def _read(path: Path) -> tuple[Json, list[Json]]:
    lines = path.read_bytes().splitlines()
    events = [event | {"segment": path.stem} for line in lines if (event := _parse(line))]
    segment = {
        "segment": path.stem,
        "schema": events[0].get("schema") if events else None,
        "event_count": len(events),
        "skipped_lines": len(lines) - len(events),
    }
    return segment, events


def _parse(line: bytes) -> Json | None:
    """None for a line that is no event, such as the last one of a writer that was killed."""
    try:
        event = json.loads(line)
    except (ValueError, RecursionError):
        return None
    sound = isinstance(event, dict) and all(type(event.get(k)) is t for k, t in _ORDERING.items())
    return event if sound else None


def _warnings(manifest: manifests.Manifest, folder: str, segments: list[Json]) -> dict[str, str]:
    warnings = {}
    if manifest.trace == "off":
        warnings["trace_off"] = "The session was started with --no-trace."
    if refused := tracing.usage(folder).get("refused"):
        warnings["capped"] = (
            f"The trace is full, and refused {refused} writes. Start a new session."
        )
    if skipped := sum(each["skipped_lines"] for each in segments):
        warnings["unreadable_lines"] = f"Lines that hold no event were skipped: {skipped}."
    if any(each["schema"] not in (None, tracing.SCHEMA) for each in segments):
        warnings["schema_unknown"] = "Another version of deskhand wrote part of this trace."
    return warnings


HANDLERS = {"trace show": show, "trace export": export}
