"""Trace artifacts: the unredacted screenshots and ref maps of `session start --screenshots`."""

import base64
import contextlib
import os
from collections.abc import Iterator

from deskhand.core.errors import DeskhandError
from deskhand.core.times import now_ms
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.remote import ask_engine
from deskhand.dispatch.tracing.writer import SessionSink, Trace
from deskhand.host import paths
from deskhand.spec.observation import Screenshot


@contextlib.contextmanager
def collected(caller: Caller, trace: Trace, sink: SessionSink, *, pictures: bool) -> Iterator[None]:
    """Keep the screen as it was before and after a command, and the ref maps that it saved."""
    stem = f"screens/{os.getpid()}-{now_ms()}"
    shots: dict[str, str] = {}

    def shoot(moment: str) -> None:
        # The engine would refuse the whole display, and that is no fault of the trace's.
        if caller.limits_apps:
            return
        with _tolerated(trace):
            name = f"{stem}-{moment}.png"
            sink.keep(name, base64.b64decode(ask_engine(caller, Screenshot())["data"]))
            shots[f"screenshot_{moment}"] = name

    if pictures:
        shoot("pre")
    try:
        yield
    finally:
        if pictures:
            shoot("post")
            trace.note("action.artifacts", **shots, skipped=len(shots) < 2)
        for snapshot_id in {each["snapshot_id"] for each in trace.pending if "snapshot_id" in each}:
            path = paths.refmap_path(sink.session_folder, snapshot_id)
            with _tolerated(trace), open(path, "rb") as refmap:
                sink.keep(f"refmaps/{snapshot_id}.json", refmap.read())


@contextlib.contextmanager
def _tolerated(trace: Trace) -> Iterator[None]:
    try:
        yield
    except (OSError, DeskhandError) as fault:
        trace.fault = fault
