"""Trace writer: redacts events, and appends them as JSON lines within a cap."""

import json
import os
import stat
import sys
import threading
from collections.abc import Iterable

from deskhand import __version__
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError, Json
from deskhand.core.times import now_ms
from deskhand.host import paths
from deskhand.host.folders import open_for_appending, overwrite, replace_file
from deskhand.host.locks import locked

SCHEMA = 1
CAPS = {"bytes": 32 * 1024 * 1024, "events": 100_000, "artifact_bytes": 128 * 1024 * 1024}
_LOCK_MS = 1000
# Text is kept only under these keys, so a new event cannot leak by being overlooked here.
_HARMLESS = frozenset(
    """agent_id app code command delivery event kind os ref route screenshot_post screenshot_pre
    session_id snapshot_id version""".split()
)
# Under a key with one of these words, even a number may be a PIN.
_SENSITIVE = frozenset(
    "description key label name password secret selector text title token url value".split()
)
_starting = threading.Lock()
_last_start_ms = 0


class FileSink:
    """The file that --trace names."""

    def __init__(self, path: str) -> None:
        self._path = path

    def write(self, segment: str, lines: bytes) -> None:
        with open(open_for_appending(self._path), "ab") as file:
            found = os.fstat(file.fileno())
            if not stat.S_ISREG(found.st_mode):
                raise OSError(f"{self._path} is not a regular file")
            if found.st_size + len(lines) > CAPS["bytes"]:
                raise OSError(f"{self._path} has reached the cap of {CAPS['bytes']} bytes")
            file.write(lines)


class SessionSink:
    """A session's trace folder, with a file for each segment: the events of one command."""

    def __init__(self, session_folder: str) -> None:
        self.session_folder = session_folder
        self._folder = os.path.join(session_folder, paths.TRACE)

    def write(self, segment: str, lines: bytes) -> None:
        self._reserve(bytes=len(lines), events=lines.count(b"\n"))
        os.makedirs(self._folder, mode=0o700, exist_ok=True)
        path = os.path.join(self._folder, f"{segment}.jsonl")
        with open(open_for_appending(path), "ab") as file:
            file.write(lines)

    def keep(self, name: str, content: bytes) -> None:
        """Store an artifact under a path relative to the trace folder."""
        self._reserve(artifact_bytes=len(content))
        path = os.path.join(self._folder, name)
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        replace_file(path, content)

    def _reserve(self, **amounts: int) -> None:
        """A running total spares each command a look at the files of all the others."""
        path = os.path.join(self.session_folder, paths.TRACE_USAGE)
        with locked(f"{path}.lock", Deadline(_LOCK_MS), "the trace"):
            used = usage(self.session_folder)
            after = {key: used.get(key, 0) + amount for key, amount in amounts.items()}
            full = next((key for key in after if after[key] > CAPS[key]), None)
            changed = {"refused": used.get("refused", 0) + 1} if full else after
            overwrite(path, json.dumps(used | changed).encode())
        if full:
            raise OSError(f"the session has reached its cap of {CAPS[full]} {full}")


class Trace:
    """Writing never raises: `fault` says what went wrong, and the caller decides if it matters."""

    def __init__(
        self,
        sink: FileSink | SessionSink,
        session: str | None,
        artifacts: SessionSink | None = None,
    ) -> None:
        self._sink = sink
        self._written = 0
        pid, started = os.getpid(), _distinct_ms()
        self.segment = f"{pid}-{started}"
        self._writer = {"session_id": session, "writer_pid": pid, "writer_proc_start_ms": started}
        self.artifacts = artifacts
        self.pending: list[Json] = []
        self.fault: Exception | None = None
        self.fault_reported = False
        self.note(
            "trace.meta",
            schema=SCHEMA,
            version=__version__,
            os=sys.platform,
            pid=pid,
            proc_start_ms=started,
        )

    def note(self, event: str, **fields: object) -> None:
        self.add([{"event": event, "ts_ms": now_ms(), **fields}])

    def add(self, events: Iterable[Json]) -> None:
        self.pending += map(redact, events)

    def flush(self) -> None:
        lines = "".join(
            json.dumps(event | {"seq": seq} | self._writer, separators=(",", ":")) + "\n"
            for seq, event in enumerate(self.pending, self._written)
        )
        try:
            self._sink.write(self.segment, lines.encode())
        except (OSError, DeskhandError) as fault:
            # The events stay pending, so that what is on disk never has a hole in it.
            self.fault = fault
        else:
            self._written += len(self.pending)
            self.pending.clear()


def redact(event: Json) -> Json:
    """Without what a user typed or saw."""
    return {
        key: value if _is_harmless(key, value) else {"redacted": True}
        for key, value in event.items()
    }


def _is_harmless(key: str, value: object) -> bool:
    if isinstance(value, str):
        return key in _HARMLESS
    return isinstance(value, int | float | None) and _SENSITIVE.isdisjoint(key.split("_"))


def usage(session_folder: str) -> dict[str, int]:
    """How much of each cap is used, and how many writes were `refused`."""
    try:
        with open(os.path.join(session_folder, paths.TRACE_USAGE), "rb") as file:
            return {key: int(amount) for key, amount in json.load(file).items()}
    except (FileNotFoundError, ValueError, TypeError, AttributeError):
        return {}


def _distinct_ms() -> int:
    """The time, made to differ for two commands that one process starts within a millisecond."""
    global _last_start_ms
    with _starting:
        _last_start_ms = max(now_ms(), _last_start_ms + 1)
        return _last_start_ms
