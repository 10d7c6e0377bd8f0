"""Trace timeline: the types of events, and their grouping into a span for each command."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from typing import NotRequired, TypedDict, TypeGuard


class TraceEvent(TypedDict):
    """Each kind of event has further fields of its own, which are shown as they are."""

    event: str
    ts_ms: int
    # A trace may have come from elsewhere, so only what gives the order is checked on reading.
    schema: NotRequired[object]
    command: NotRequired[object]
    agent_id: NotRequired[object]
    duration_ms: NotRequired[object]
    ok: NotRequired[object]
    code: NotRequired[object]


class StoredEvent(TraceEvent):
    """An event as it is read back from a session."""

    writer_proc_start_ms: int
    seq: int
    # The stem of its file.
    segment: str


def is_event(fields: object) -> TypeGuard[TraceEvent]:
    return _has(fields, event=str, ts_ms=int)


def is_stored_event(fields: object) -> TypeGuard[StoredEvent]:
    return is_event(fields) and _has(fields, writer_proc_start_ms=int, seq=int, segment=str)


def _has(fields: object, **types: type) -> bool:
    return isinstance(fields, dict) and all(type(fields.get(k)) is t for k, t in types.items())


@dataclass
class Span:
    """One command. Everything in it is text from elsewhere, and none of it is markup."""

    command: str
    start_ms: int
    agent: object = None
    in_batch: bool = False
    # None if the command was killed, or is still running.
    duration_ms: int | None = None
    error_code: str | None = None
    events: list[TraceEvent] = field(default_factory=list)
    # By caption.
    pictures: dict[str, bytes] = field(default_factory=dict)
    texts: dict[str, str] = field(default_factory=dict)


def spans_of(events: Iterable[StoredEvent]) -> list[Span]:
    """Commands of different segments may overlap. Those of one segment nest: they are a batch."""
    spans: list[Span] = []
    unfinished: dict[str, list[Span]] = {}
    for event in events:
        kind, stack = event["event"], unfinished.setdefault(event["segment"], [])
        if kind == "trace.meta":
            continue
        # The last events of a trace may begin in the middle of a command.
        if kind == "command.start" or not stack:
            name = str(event.get("command", "…"))
            span = Span(name, event["ts_ms"], event.get("agent_id"), in_batch=bool(stack))
            spans.append(span)
            stack.append(span)
        if kind == "command.end":
            _finish(stack.pop(), event)
        elif kind != "command.start":
            stack[-1].events.append(event)
    return spans


def _finish(span: Span, end: TraceEvent) -> None:
    duration = end.get("duration_ms")
    span.command = str(end.get("command", span.command))
    span.duration_ms = duration if isinstance(duration, int) else end["ts_ms"] - span.start_ms
    span.start_ms = min(span.start_ms, end["ts_ms"] - span.duration_ms)
    span.error_code = None if end.get("ok") else str(end.get("code", "failed"))
