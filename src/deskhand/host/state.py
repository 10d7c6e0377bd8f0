"""The layout of the state folder."""

import os

LATEST_SNAPSHOT = "latest_snapshot_id"
SESSIONS = "sessions"
# In a session's folder.
MANIFEST = "session.json"
TRACE = "trace"
TRACE_USAGE = "trace_usage.json"


def namespace(home: str, session: str | None) -> str:
    return os.path.join(home, SESSIONS, session) if session else home


def refmap_path(folder: str, snapshot_id: str) -> str:
    return os.path.join(folder, "snapshots", snapshot_id, "refmap.json")
