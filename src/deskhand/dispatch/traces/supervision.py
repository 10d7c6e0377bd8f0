"""What a session or --trace adds to a command: admission before it, and a record of it."""

import sys
from collections.abc import Callable
from typing import Any

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, Delivery, DeskhandError, Kind, explain, invalid
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.traces import manifests
from deskhand.dispatch.traces.manifests import Manifest
from deskhand.dispatch.traces.tracing import FileSink, SessionSink, Trace
from deskhand.host import state
from deskhand.spec.model import Command

# First words of the commands that belong to no session: never refused, and never traced.
_OUTSIDE = frozenset({"version", "skills", "alias", "desktop", "doctor", "engine"})
# These change something, but not in an app.
_BOOKKEEPING = frozenset({"session", "trace", "batch", "cursor-overlay"})


def supervised(caller: Caller, command: Command, perform: Callable[[], Any]) -> Any:
    if command.word in _OUTSIDE:
        return perform()
    manifest = manifests.active(caller)
    if manifest:
        _admit(caller, command, manifest)
    # The entries of a batch find its trace open, and share it.
    outer = caller.trace
    caller.trace = trace = outer or _open_trace(caller, manifest)
    try:
        return _traced(caller, trace, command, perform) if trace else perform()
    finally:
        caller.trace = outer


def delivery_of(command: Command, data: Any) -> Delivery:
    """How far a command got that succeeded, for an error that has to replace its result."""
    if isinstance(data, dict) and "disposition" in data:
        return Delivery(data["disposition"]["delivery"])
    return Delivery.UNKNOWN if command.mutates else Delivery.NOT_DELIVERED


def _acts_on_desktop(command: Command) -> bool:
    return command.mutates and command.word not in _BOOKKEEPING


def _admit(caller: Caller, command: Command, manifest: Manifest) -> None:
    if manifest.ended_at is not None and command.name != "session end":
        raise invalid(
            f"The session {manifest.id} has ended",
            "Leave out --session, unset DESKHAND_SESSION and AGENT_DESKTOP_SESSION, "
            "then run `session start`.",
            kind=Kind.SESSION_ENDED,
            session_id=manifest.id,
        )
    if manifest.multi_agent and _acts_on_desktop(command) and not caller.agent_id:
        raise invalid(
            f"Several agents share the session {manifest.id}, so {command.name} needs an agent id",
            "Pass --agent-id, or set DESKHAND_AGENT_ID.",
            session_id=manifest.id,
        )


def _open_trace(caller: Caller, manifest: Manifest | None) -> Trace | None:
    if path := caller.options["trace"]:
        return Trace(FileSink(path), caller.session)
    if manifest and manifest.trace == "on" and manifest.ended_at is None:
        sink = SessionSink(state.namespace(caller.home, manifest.id))
        return Trace(sink, manifest.id, artifacts=sink if manifest.artifacts == "full" else None)
    return None


def _traced(caller: Caller, trace: Trace, command: Command, perform: Callable[[], Any]) -> Any:
    clock = Deadline(0)
    agent = {"agent_id": caller.agent_id} if caller.agent_id else {}
    trace.note("command.start", command=command.word, **agent)
    _flush(caller, trace, Delivery.NOT_DELIVERED)

    def note_end(**outcome: object) -> None:
        trace.note("command.end", command=command.word, duration_ms=clock.elapsed_ms, **outcome)

    try:
        if trace.artifacts:
            from deskhand.dispatch.traces.artifacts import collected

            with collected(caller, trace, trace.artifacts, pictures=_acts_on_desktop(command)):
                data = perform()
        else:
            data = perform()
    except Exception as fault:
        note_end(ok=False, code=explain(fault, Delivery.UNKNOWN).code.value)
        # The command's own failure matters more than the trace's.
        trace.flush()
        raise
    note_end(ok=True)
    _flush(caller, trace, delivery_of(command, data))
    return data


def _flush(caller: Caller, trace: Trace, delivery: Delivery) -> None:
    trace.flush()
    if trace.fault and caller.options["trace_strict"]:
        raise DeskhandError(
            Code.PERM_DENIED if isinstance(trace.fault, PermissionError) else Code.INTERNAL,
            f"The trace is incomplete: {trace.fault}",
            "Trace to another file or a new session, or leave out --trace-strict.",
            delivery=delivery,
            kind=Kind.TRACE_FAILED,
        )
    if trace.fault and not trace.fault_reported:
        trace.fault_reported = True
        print(f"deskhand: the trace is incomplete: {trace.fault}", file=sys.stderr)
