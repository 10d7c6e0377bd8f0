"""What the trace of real work holds, and what it must not."""

import json

import pytest
from PIL import Image

from deskhand.dispatch.tracing.writer import CAPS
from deskhand.engine.job import MAX_EVENTS, Caches, Job, Request
from deskhand.engine.undo.writer import Journals, JournalWriter
from deskhand.spec.waits import Wait
from tests.harness import open_app


@pytest.fixture
def app(desk):
    with open_app(desk, "gtk3") as opened:
        opened.tell("form")
        yield opened
    desk.env.pop("DESKHAND_SESSION", None)


def enter_session(desk, *flags):
    desk.env["DESKHAND_SESSION"] = session = desk.ok("session", "start", *flags)["session_id"]
    return desk.home / ".deskhand" / "sessions" / session


def test_a_trace_has_the_steps_and_none_of_the_words(desk, app):
    folder = enter_session(desk)
    desk.ok("snapshot", "--app", app.name)
    desk.ok("type", "textfield:Name", "swordfish", "--app", app.name)
    desk.fails("TIMEOUT", "click", desk.ref(app.name, "button", "Late"), "--timeout-ms", 300)
    assert app.settled("name")[-1] == "swordfish"
    events = desk.ok("trace", "show", "--limit", 0)["events"]
    assert {each["event"] for each in events} >= {
        *("snapshot.saved", "locator.resolve", "ref.resolve.ok"),
        *("actionability.check.ok", "actionability.check.error", "action.dispatch.ok"),
    }
    written = "".join(path.read_text() for path in (folder / "trace").iterdir())
    assert [word for word in ("swordfish", "Name", "Late", "hunter2") if word in written] == []


def test_screenshots_show_each_action_and_ref_maps_are_kept(desk, app):
    trace = enter_session(desk, "--screenshots") / "trace"
    snapshot_id = desk.ok("snapshot", "--app", app.name)["snapshot_id"]
    desk.ok("click", "button:Count", "--app", app.name)
    assert app.settled("clicked") == ["Count"]
    [event] = desk.ok("trace", "show", "--event", "action.artifacts")["events"]
    for moment in ("pre", "post"):
        with Image.open(trace / event[f"screenshot_{moment}"]) as picture:
            assert picture.size == (1280, 800)
    assert json.loads((trace / "refmaps" / f"{snapshot_id}.json").read_text())["refs"]


def test_a_strict_trace_that_fills_up_midway_does_not_invite_a_second_click(desk, app):
    folder = enter_session(desk)
    (folder / "trace_usage.json").write_text(json.dumps({"events": CAPS["events"] - 2}))
    error = desk.fails("INTERNAL", "click", "button:Count", "--app", app.name, "--trace-strict")
    assert error["disposition"] == {"delivery": "delivered_unverified", "retry": "unsafe"}
    assert app.settled("clicked") == ["Count"]


def test_a_long_command_keeps_its_first_and_last_steps(tmp_path):
    journal = JournalWriter(Journals(), str(tmp_path), {}, None)
    job = Job(Request("wait", {}, str(tmp_path)), Wait(), None, None, Caches(), journal)
    for number in range(1000):
        job.note("look", number=number)
    assert len(job.events) == MAX_EVENTS
    assert (job.events[0]["number"], job.events[-1]["number"]) == (0, 999)
    assert sum(each.get("count", 1) for each in job.events) == 1000


def test_permissions_on_a_desktop_are_granted(desk):
    assert desk.ok("permissions") == {
        "accessibility": {"state": "granted"},
        "automation": {"state": "not_required"},
        "screen_recording": {"state": "granted"},
    }
