"""batch: what it refuses, when it stops, and what it reports."""

import json

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.commands import batch
from deskhand.dispatch.executor import run
from deskhand.spec import COMMANDS

VERSION = {"command": "version"}
START = {"command": "session", "args": {"action": "start"}}
FAILING = {"command": "get", "args": {"ref_id": "@nosuch:e1"}}


@pytest.fixture(autouse=True)
def _no_resident_engine(user):
    user.env["DESKHAND_ENGINE"] = "inline"


def run_batch(user, entries, *flags):
    return user.ok("batch", json.dumps(entries), *flags)


def outcomes(data):
    return [(row["ok"], row.get("not_started_reason")) for row in data["results"]]


def test_a_failed_entry_fails_neither_the_batch_nor_the_next_entry(user):
    data = run_batch(user, [FAILING, VERSION])
    assert data["results"] == [
        user.call("get", "@nosuch:e1") | {"index": 0, "execution": "completed"},
        user.call("version") | {"index": 1, "execution": "completed"},
    ]
    assert [data[f"{key}_entries"] for key in ("total", "completed", "not_started")] == [2, 2, 0]
    assert (data["timeout_ms"], data["limits"]["max_entries"]) == (60_000, 64)
    assert "stopped" not in data


def test_stop_on_error_leaves_later_entries_without_a_row(user):
    data = run_batch(user, [VERSION, FAILING, START], "--stop-on-error")
    assert outcomes(data) == [(True, None), (False, None)]
    assert data["stopped"] == {"reason": "stop_on_error", "index": 1}
    assert user.ok("session", "list")["sessions"] == []


@pytest.mark.parametrize(
    ("entry", "cause"),
    [
        ("click", "an object"),
        ({"command": "clack"}, "Unknown command"),
        ({"command": "version", "argv": []}, "Unknown key"),
        ({"command": "version", "args": []}, "must be an object"),
        ({"command": "version", "session": "../x"}, "Invalid session"),
        ({"command": "version", "session": 5}, "takes text"),
        ({"command": "click"}, "needs REF"),
        ({"command": "click", "args": {"ref": "button"}}, "no argument 'ref'"),
        ({"command": "click", "args": {"ref_id": "@e1"}}, "Invalid ref_id"),
        ({"command": "snapshot", "args": {"root": "@e1"}}, "Invalid ref_id"),
        ({"command": "type", "args": {"ref_id": "button", "stdin": True}}, "standard input"),
        ({"command": "wait", "args": {"ms": "5"}}, "whole number"),
        ({"command": "wait", "args": {"ms": float("nan")}}, "whole number"),
        ({"command": "session"}, '"action"'),
        ({"command": "batch", "args": {"commands_json": "[]"}}, "cannot run in a batch"),
        ({"command": "cursor-overlay", "args": {"action": "enable"}}, "cannot run in a batch"),
        ({"command": "desktop", "args": {"action": "exec"}}, "cannot run in a batch"),
        ({"command": "desktop exec"}, "cannot run in a batch"),
    ],
)
def test_one_bad_entry_rejects_the_call_before_anything_runs(user, entry, cause):
    done = user.run("batch", json.dumps([START, entry]))
    error = json.loads(done.stdout)["error"]
    assert (done.returncode, error["code"]) == (1, "INVALID_ARGS")
    assert cause in error["message"]
    assert error["details"]["batch_index"] == 1
    assert not isinstance(entry, dict) or error["details"]["batch_command"] == entry["command"]
    assert not (user.home / ".deskhand" / "sessions").exists()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('[\n{"command": }]', "line 2, column 13"),
        ("[" * 100_000, "nested too deeply"),
        (f"[{'9' * 5000}]", "too many digits"),
        ('[{"command": "version", "command": "status"}]', "twice"),
        (json.dumps(VERSION), "array"),
        ("[]", "one or more"),
        (json.dumps([VERSION] * 65), "limit of 64"),
        (json.dumps([VERSION]) + " " * 2**20, "limit of 1048576"),
    ],
    ids=["syntax", "deep", "digits", "repeat", "object", "empty", "many", "large"],
)
def test_input_that_is_no_batch_is_named(user, text, cause):
    # In this process: Linux would not pass the largest as an argument.
    with pytest.raises(DeskhandError, match=cause):
        run(Caller({}, user.env), COMMANDS["batch"], {"commands_json": text})


def test_a_file_from_a_windows_editor_is_read(user):
    assert outcomes(user.ok("batch", '\ufeff[\r\n{"command": "version"}]\r\n')) == [(True, None)]


def test_a_whole_number_may_be_written_with_a_point(user):
    [row] = run_batch(user, [{"command": "wait", "args": {"ms": 5.0}}])["results"]
    assert json.dumps(row["data"]) == '{"waited_ms": 5}'


def test_utf8_is_read_in_an_ascii_locale(user):
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    text = '[{"command": "session start", "args": {"name": "café"}}]'
    assert user.ok("batch", text, env=locale)["results"][0]["data"]["name"] == "café"


def test_a_pause_that_would_outlast_the_batch_is_not_started(user):
    pause = {"command": "wait", "args": {"ms": 600_000}}
    data = run_batch(user, [VERSION, pause, VERSION])
    assert outcomes(data) == [(True, None), (False, "deadline")]
    assert data["stopped"] == {"reason": "deadline", "index": 1}


def test_an_entry_does_not_run_if_the_wait_after_it_has_no_baseline(user):
    data = run_batch(user, [START, {"command": "wait", "args": {"event": "window-opened"}}])
    assert outcomes(data) == [(False, "pre_action_baseline_failed")]
    assert user.ok("session", "list")["sessions"] == []


def test_entries_for_a_session_that_ends_midway_are_not_started(user):
    session = user.ok("session", "start")["session_id"]
    end = {"command": "session", "args": {"action": "end", "id": session}}
    data = run_batch(user, [end, FAILING | {"session": session}, VERSION])
    assert outcomes(data) == [(True, None), (False, "session_ended"), (True, None)]


def test_a_batch_and_its_entries_share_one_trace_file(user):
    user.env["DESKHAND_SESSION"] = user.ok("session", "start")["session_id"]
    run_batch(user, [FAILING, FAILING])
    ends = user.ok("trace", "show", "--event", "command.end")["events"]
    assert [each["command"] for each in ends] == ["get", "get", "batch"]
    assert len({each["segment"] for each in ends}) == 1


def test_output_over_the_limit_is_dropped_and_the_entry_still_counts_as_run(user, monkeypatch):
    monkeypatch.setattr(batch, "MAX_OUTPUT_BYTES", 6000)
    data = run(Caller({}, user.env), COMMANDS["batch"], {"commands_json": json.dumps([START] * 9)})
    last = data["results"][-1]
    assert data["stopped"] == {"reason": "output_limit", "index": last["index"]}
    assert last["error"]["disposition"]["retry"] != "safe"
    assert len(user.ok("session", "list")["sessions"]) == data["completed_entries"] < 9
    assert len(json.dumps(data)) <= 6000
