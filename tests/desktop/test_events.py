"""wait --event, alone and in a batch, on real apps."""

import json

import pytest

from tests.harness import arguments, eventually, open_app


@pytest.fixture
def app(desk):
    with open_app(desk, "gtk3") as opened:
        opened.tell("form")
        yield opened
    desk.end_children()


def entry(command, **args):
    return {"command": command, "args": args}


def event_after(desk, cause, kind, **filters):
    wait = entry("wait", event=kind, timeout=15_000, **filters)
    rows = desk.ok("batch", json.dumps([cause, wait]))["results"]
    assert [row["ok"] for row in rows] == [True, True], rows
    assert list(rows[1]["data"]) == ["elapsed_ms", "event", "found"]
    return rows[1]["data"]["event"]


@pytest.mark.parametrize(
    ("opening", "closing", "reported", "titles"),
    [
        ("window-opened", "window-closed", ["window_opened", "window_closed"], ["Confirm"] * 2),
        (
            *("surface-appeared", "surface-dismissed"),
            *(["surface_appeared", "surface_dismissed"], ["Confirm"] * 2),
        ),
        ("focus-changed", "focus-changed", ["focus_changed_window"] * 2, ["Confirm", None]),
    ],
)
def test_a_batch_sees_an_event_that_is_over_before_its_wait_begins(
    desk, app, opening, closing, reported, titles
):
    ask = entry("click", ref_id="button:Ask", app=app.name, wait_for="button:Yes")
    answer = entry("click", ref_id="button:Yes", app=app.name, wait_for_gone="button:Yes")
    events = [event_after(desk, ask, opening, app=app.name, window="Confirm")]
    events += [event_after(desk, answer, closing, app=app.name)]
    assert [each["kind"] for each in events] == reported
    assert [each["title"] for each in events] == [title or app.title for title in titles]
    assert {each["pid"] for each in events} == {app.process.pid}
    assert app.settled("answer") == ["yes"]


def test_an_app_is_seen_to_start_and_to_end(desk):
    launch = entry("launch", app="zenity", args=["--info", "--text=Hello"])
    started = event_after(desk, launch, "app-launched", app="zenity")
    assert [started["pid"]] == [each["pid"] for each in desk.ok("list-windows", "--app", "zenity")]
    ended = event_after(desk, entry("close-app", app="zenity"), "app-terminated")
    assert ended == started | {"kind": "app_terminated"}


def test_a_wait_on_its_own_sees_a_later_change(desk, app):
    waiting = desk.background("wait", "--event", "window-closed", "--window", "Confirm")

    # Nothing tells when the wait has its baseline, so the dialog comes and goes until it is seen.
    def seen():
        desk.ok("click", "button:Ask", "--app", app.name, "--wait-for", "button:No")
        desk.ok("click", "button:No", "--app", app.name, "--wait-for-gone", "button:No")
        return waiting.poll() is not None

    eventually(seen)
    assert json.loads(waiting.stdout.read())["data"]["event"]["title"] == "Confirm"


def test_what_was_already_there_is_no_event(desk, app):
    wait = ("wait", "--event", "window-opened", "--app", app.name, "--timeout", 200)
    details = desk.fails("TIMEOUT", *wait)["details"]
    assert (details["kind"], details["baseline_counts"]["windows"]) == ("wait_timeout", 1)


@pytest.mark.parametrize("filters", [{"window": "Conf"}, {"window_id": "w-1-1"}])
def test_filters_are_exact(desk, app, filters):
    ask = entry("click", ref_id="button:Ask", app=app.name, wait_for="button:Yes")
    wait = entry("wait", event="window-opened", timeout=200, **filters)
    asked, waited = desk.ok("batch", json.dumps([ask, wait]))["results"]
    assert (asked["ok"], waited["error"]["code"]) == (True, "TIMEOUT")


def test_one_window_is_awaited_by_its_id(desk):
    window = desk.ok("launch", "zenity", *arguments("--info", "--text=Hello"))["window"]["id"]
    closed = event_after(desk, entry("close-app", app="zenity"), "window-closed", window_id=window)
    assert closed["window_id"] == window


def test_an_app_that_is_not_running(desk):
    absent = ("wait", "--app", "nosuch", "--timeout", 100, "--event")
    assert desk.ok(*absent, "app-terminated")["target_unresolved"]
    desk.fails("TIMEOUT", *absent, "window-opened")
    desk.fails("APP_NOT_FOUND", *absent, "focus-changed")


@pytest.mark.parametrize(
    "flags",
    [
        ["--event", "surface-appeared"],
        ["--event", "app-launched", "--window", "x"],
        ["--event", "window-opened", "--text", "x"],
        ["--event", "window-moved"],
    ],
)
def test_a_wait_that_could_never_end_is_refused(desk, flags):
    desk.fails("INVALID_ARGS", "wait", *flags)


def test_the_batch_deadline_cuts_a_wait_short_and_stops_what_follows(desk, app):
    wait = entry("wait", element="button:Never", app=app.name)
    click = entry("click", ref_id="button:Count", app=app.name)
    data = desk.ok("batch", json.dumps([wait, click]), "--timeout-ms", 1500)
    assert data["results"][0]["error"]["details"]["timeout_ms"] <= 1500
    assert data["stopped"] == {"reason": "deadline", "index": 1}
    assert app.settled("clicked") == []
