"""Sessions and their traces, as far as they need no desktop."""

import json
import os
import re
import shutil
import sys
import time
from pathlib import Path

import pytest

from deskhand.dispatch.tracing.writer import CAPS
from tests.harness import WINDOWS


def start(user, *flags):
    return user.ok("session", "start", *flags)["session_id"]


def folder(user, session):
    return user.home / ".deskhand" / "sessions" / session


def lines(path):
    return [json.loads(line) for line in path.read_text().splitlines()]


def amend(user, session, **fields):
    path = folder(user, session) / "session.json"
    path.write_text(json.dumps(json.loads(path.read_text()) | fields))


def test_a_session_is_listed_and_is_not_selected_by_starting_it(user):
    started = user.ok("session", "start", "--name", "démo")
    session = started["session_id"]
    assert re.fullmatch(r"run-\d{13}-\d+-0", session)
    assert started.pop("next") == f"export AGENT_DESKTOP_SESSION={session}"
    assert started.pop("activation") == {"environment": "AGENT_DESKTOP_SESSION", "value": session}
    assert (started["name"], started["trace"], started["artifacts"]) == ("démo", "on", "events")
    later = start(user, "--no-trace")
    first, second = user.ok("session", "list")["sessions"]
    assert first == started | {"ended_at": None}
    assert (second["session_id"], second["name"], second["trace"]) == (later, None, "off")
    assert user.ok("status")["session_id"] is None


@pytest.mark.parametrize(
    ("flags", "tracing", "artifacts"),
    [([], True, "events"), (["--no-trace"], False, "events"), (["--screenshots"], True, "full")],
)
def test_status_describes_the_selected_session(user, flags, tracing, artifacts):
    session = start(user, *flags)
    status = user.ok("status", env={"AGENT_DESKTOP_SESSION": session})
    assert status["session_id"] == session
    assert (status["tracing"], status["artifacts"]) == (tracing, artifacts)
    assert (folder(user, session) / "trace").exists() == tracing


def test_an_id_that_was_never_started_is_an_untraced_namespace(user):
    status = user.ok("status", "--session", "mine")
    assert (status["tracing"], "artifacts" in status) == (False, False)
    user.fails("INVALID_ARGS", "trace", "show", "--session", "mine")


@pytest.mark.parametrize(
    ("exit_code", "argv"),
    [
        (2, ["session", "start", "--multi-agent"]),
        (1, ["session", "start", "--screenshots", "--no-trace"]),
        (1, ["session", "start", "--name", "é" * 65]),
        (1, ["session", "end"]),
        (1, ["session", "end", "nosuch"]),
        (1, ["session", "end", "../x"]),
        (1, ["trace", "show"]),
    ],
)
def test_bad_session_arguments_are_refused(user, exit_code, argv):
    done = user.run(*argv)
    assert done.returncode == exit_code
    assert json.loads(done.stdout)["error"]["code"] == "INVALID_ARGS"
    assert user.ok("session", "list") == {"sessions": []}


def test_an_ended_session_refuses_commands_and_may_be_ended_again(user):
    session = start(user)
    ended = user.ok("session", "end", "--session", session)
    [path] = (folder(user, session) / "trace").iterdir()
    assert [lines(path)[-1][key] for key in ("event", "command")] == ["command.end", "session"]
    error = user.fails("INVALID_ARGS", "list-apps", "--session", session)
    assert error["details"] == {"kind": "session_ended", "session_id": session}
    assert user.ok("version", "--session", session)
    assert user.ok("session", "end", "--session", session) == ended
    assert user.ok("session", "end", session, "--desktop", "gone") == ended
    assert user.ok("status")["engine"] is None


def test_a_shared_session_demands_an_agent_id_for_actions_only(user):
    session = start(user)
    amend(user, session, multi_agent=True)
    user.env |= {"DESKHAND_SESSION": session, "DESKHAND_ENGINE": "inline"}
    assert "--agent-id" in user.fails("INVALID_ARGS", "click", "@sabc:e1")["suggestion"]
    user.fails("SNAPSHOT_NOT_FOUND", "get", "@sabc:e1")
    user.fails("SNAPSHOT_NOT_FOUND", "click", "@sabc:e1", "--agent-id", "ann")
    starts = user.ok("trace", "show", "--event", "command.start")["events"]
    assert [each.get("agent_id") for each in starts] == [None, "ann", None]


def test_gc_spares_what_is_in_use(user):
    live, ended, abandoned = start(user), start(user), start(user)
    user.ok("session", "end", ended)
    hour_ago = time.time() - 3600
    os.utime(folder(user, abandoned) / "session.json", (hour_ago, hour_ago))
    assert user.ok("session", "gc", "--older-than", 600) == {"removed": []}
    assert user.ok("session", "gc") == {"removed": [abandoned]}
    assert user.ok("session", "gc", "--ended") == {"removed": [ended]}
    assert os.listdir(folder(user, live).parent) == [live]


@pytest.mark.parametrize(
    "content", ["", "[]", '{"id": "x", "created_at": "now"}', '{"format": 2, "created_at": 1}']
)
def test_an_unreadable_manifest_is_named_and_left_alone(user, content):
    session = start(user)
    (folder(user, session) / "session.json").write_text(content)
    assert "session.json" in user.fails("INVALID_ARGS", "status", "--session", session)["message"]
    assert user.ok("session", "list") == {"sessions": [], "unreadable": [session]}
    assert user.ok("session", "gc", "--ended") == {"removed": []}


def test_a_session_stored_in_format_1_opens_whole(user):
    """Add to `stored/`, and never change it."""
    session = "run-1798209325462-12524-0"
    start(user)
    shutil.copytree(Path(__file__).with_name("stored") / "session-1", folder(user, session))
    listed = {each["session_id"]: each["name"] for each in user.ok("session", "list")["sessions"]}
    assert listed[session] == "sample"
    shown = user.ok("trace", "show", "--session", session)
    assert "warnings" not in shown
    stored = [each for each in shown["events"] if each["ts_ms"] // 1000 == 1798209325]
    assert len(stored) == 10
    assert [each["ok"] for each in stored if each["event"] == "command.end"] == [False, True]
    page = user.ok("trace", "export", "--session", session)["path"]
    assert "ELEMENT_NOT_FOUND" in Path(page).read_text("utf-8")


def test_each_command_writes_one_private_file(user):
    user.env["DESKHAND_SESSION"] = session = start(user)
    user.ok("version")
    user.ok("session", "list")
    user.fails("INVALID_ARGS", "session", "end", "nosuch")
    paths = list((folder(user, session) / "trace").iterdir())
    for path in paths:
        assert path.name == "{writer_pid}-{writer_proc_start_ms}.jsonl".format(**lines(path)[0])
    # On Windows a file has the access rules of its folder.
    assert [WINDOWS or path.stat().st_mode & 0o777 == 0o600 for path in paths] == [True, True]
    for events in map(lines, paths):
        assert [(each["seq"], each["event"]) for each in events] == [
            (0, "trace.meta"),
            (1, "command.start"),
            (2, "command.end"),
        ]
        assert {each["session_id"] for each in events} == {session}
    shown = user.ok("trace", "show", "--event", "command.end", "--limit", 1)
    assert [shown[f"{key}_events"] for key in ("total", "matched", "returned")] == [8, 2, 1]
    assert (shown["truncated"], shown["events"][0]["code"]) == (True, "INVALID_ARGS")


def test_commands_that_run_at_once_lose_no_event(user):
    user.env["DESKHAND_SESSION"] = session = start(user)
    assert {each.wait() for each in [user.background("session", "list") for _ in range(6)]} == {0}
    assert json.loads((folder(user, session) / "trace_usage.json").read_text())["events"] == 18
    assert user.ok("trace", "show", "--event", "command.end")["matched_events"] == 6


def test_a_torn_line_is_skipped_with_a_warning(user):
    user.env["DESKHAND_SESSION"] = session = start(user)
    (folder(user, session) / "trace").mkdir()
    (folder(user, session) / "trace" / "1-1.jsonl").write_bytes(b'[]\n{"event":"comm\xff')
    shown = user.ok("trace", "show")
    assert [each["kind"] for each in shown["warnings"]] == ["unreadable_lines"]
    assert shown["total_events"] == 2


@pytest.mark.parametrize("cap", ["bytes", "events"])
def test_a_full_trace_stops_growing_and_says_so(user, cap):
    user.env["DESKHAND_SESSION"] = session = start(user)
    (folder(user, session) / "trace_usage.json").write_text(json.dumps({cap: CAPS[cap]}))
    done = user.run("trace", "show")
    shown = json.loads(done.stdout)["data"]
    assert (shown["events"], shown["warnings"][0]["kind"]) == ([], "capped")
    assert done.stderr.count(b"the trace is incomplete") == 1
    user.fails("INTERNAL", "session", "list", "--trace-strict")


def test_a_trace_file_takes_the_events_instead_of_the_session(user):
    session = start(user)
    user.ok("session", "list", "--trace", "t.jsonl")
    user.ok("session", "list", "--trace", "t.jsonl", "--session", session)
    assert [each["session_id"] for each in lines(user.home / "t.jsonl")][::3] == [None, session]
    assert not (folder(user, session) / "trace").exists()


@pytest.mark.parametrize("path", ["missing/t.jsonl", ".", "NUL" if WINDOWS else "pipe"])
def test_a_trace_that_cannot_be_written_is_fatal_only_if_strict(user, path):
    if path == "pipe":
        os.mkfifo(user.home / path)
    code = "PERM_DENIED" if WINDOWS and path == "." else "INTERNAL"
    error = user.fails(code, "session", "start", "--trace", path, "--trace-strict")
    assert error["disposition"]["retry"] == "safe"
    done = user.run("session", "list", "--trace", path)
    assert json.loads(done.stdout)["data"] == {"sessions": []}
    assert b"the trace is incomplete" in done.stderr


def test_without_a_session_nothing_about_sessions_is_loaded(user):
    done = user.run("-X", "importtime", "-m", "deskhand", "list-apps", program=sys.executable)
    assert set(re.findall(r"deskhand\.dispatch\.(\w+)", done.stderr.decode())) == {
        "caller",
        "executor",
        "remote",
    }


def test_permissions_without_a_desktop_are_denied_with_a_fix(user):
    report = user.ok("permissions", "--request")
    assert report["automation"] == {"state": "not_required"}
    for name in ("accessibility", "screen_recording"):
        assert report[name]["state"] == "denied"
        assert report[name]["suggestion"]
    user.fails("PLATFORM_NOT_SUPPORTED", "permissions", "--guide")
