"""Ordinary commands are journaled, and `undo` takes them back."""

import contextlib
import json
import sqlite3
import time

import pytest

from deskhand import Desktop
from deskhand.core.errors import DeskhandError
from tests.harness import eventually, open_app
from tests.settings_form import PATIENT, Settings

# The command, its target, its arguments, and what the app then reports.
CHANGES = [
    ("set-value", "textfield:Name", {"value": "Grace 世界"}, {"name": "Grace 世界"}),
    ("clear", "textfield:Name", {}, {"name": ""}),
    ("type", "textfield:Name", {"text": "Bob"}, {"name": "Bob"}),
    ("set-value", "textfield:Notes", {"value": "three"}, {"notes": "three"}),
    ("set-value", "slider", {"value": "37"}, {"volume": 37}),
    ("check", "checkbox:Agree", {}, {"agree": True}),
    ("toggle", "checkbox:Agree", {}, {"agree": False}),
    ("check", "radiobutton:Medium", {}, {"size": "Medium"}),
    ("check", "radiobutton:Large", {}, {"size": "Large"}),
    ("select", "combobox", {"value": "Cherry"}, {"fruit": "Cherry"}),
    ("set-value", "textfield:Town", {"value": "Oslo"}, {"town": "Oslo"}),
    ("select", "tablist", {"value": "Second"}, {"tab": 1}),
    ("expand", ":More", {}, {"more": True}),
]
SECRET = "tr0ub4dor-and-3"


@pytest.fixture(scope="module")
def forms(desk):
    """Each toolkit's app, started when it is first needed."""
    with contextlib.ExitStack() as apps:
        opened = {}

        def form_of(toolkit):
            if toolkit not in opened:
                opened[toolkit] = Settings(desk, apps.enter_context(open_app(desk, toolkit)))
            return opened[toolkit].reset()

        yield form_of


@pytest.fixture
def form(forms):
    return forms("gtk3")


def refused(run, command="undo", code="UNDO_CONFLICT", **args):
    with pytest.raises(DeskhandError) as caught:
        run(command, **args)
    assert caught.value.code == code, caught.value.to_json()
    return caught.value


def journal_bytes(user):
    return b"".join(path.read_bytes() for path in (user.home / ".deskhand").glob("journal*"))


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6", "chromium"])
def test_each_change_to_a_control_is_taken_back(forms, toolkit):
    form = forms(toolkit)
    states = [form.controls()]
    shown = states[0].keys() - ([] if form.has_radio_buttons() else ["size"])
    changes = [each for each in CHANGES if each[3].keys() <= shown]
    for command, target, args, effect in changes:
        form.do(command, target, **args)
        states.append(form.controls())
        assert states[-1] == states[-2] | effect, command
    assert form.run("undo", last=len(changes))["complete"]
    assert form.controls() == states[0]

    for command, target, args, _ in changes:
        form.run(command, ref_id=form.ref(target), **args, **PATIENT)
    assert form.controls() == states.pop()
    while states:
        assert form.run("undo", last=1)["complete"]
        assert form.controls() == states.pop()


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6"])
def test_a_window_is_put_back(forms, toolkit):
    form = forms(toolkit)
    start = form.geometry()
    form.do("move-window", x=90, y=70)
    form.do("resize-window", width=700, height=650)
    moved = form.geometry()
    assert moved["position"] != start["position"]
    assert moved["extent"] != start["extent"]
    form.do("maximize")
    form.do("minimize")
    assert form.geometry()["minimized"]
    form.run("undo", last=1)
    assert (form.geometry()["minimized"], form.geometry()["maximized"]) == (False, True)
    assert form.run("undo", last=3)["complete"]
    assert form.geometry() == start


def test_a_cell_and_a_chosen_row_are_put_back(forms):
    form = forms("qt6")
    form.app.tell("table", 5)
    # With refs out, the action reads the whole window, where the row has all its columns.
    form.do("snapshot")
    form.do("set-value", "table", cell="B2", value="changed")
    form.do("set-value", "cell:Row 4", value="renamed")
    assert form.run("undo", last=2)["complete"]
    assert form.app.settled("cell") == ["changed", "renamed", "Row 4", "2 wor"]

    form = forms("gtk3")
    form.app.tell("table", 5)
    form.do("select", "table", value="Row 2")
    form.do("select", "table", value="Row 4")
    form.run("undo", last=1)
    assert form.app.settled("row")[-2:] == ["Row 4", "Row 2"]
    form.app.tell("table", 500)
    form.do("select", "table", value="Row 2")
    assert "not all of its rows" in refused(form.run, last=1).message


def test_the_clipboard_and_a_batch_are_taken_back_since_a_time(desk, form):
    form.run("clipboard-set", text="first")
    start = form.everything()
    own = ("--agent-id", "batcher")
    name = {"ref_id": "textfield:Name", "app": form.app.name, **PATIENT}
    entries = [
        {"command": "set-value", "args": name | {"value": "Grace"}},
        {"command": "clipboard-set", "args": {"text": "second"}},
        {"command": "clipboard-clear", "args": {}},
    ]
    assert all(row["ok"] for row in desk.ok("batch", json.dumps(entries), *own)["results"])
    assert form.everything() == start | {"name": "Grace", "clipboard": ""}
    assert len(desk.ok("undo", "--since", "5m", *own)["tasks"]) == 3
    assert form.everything() == start
    assert (
        desk.fails("UNDO_CONFLICT", "undo", "--last", *own)["details"]["kind"] == "nothing_to_undo"
    )


def test_what_cannot_be_reversed_is_named_and_nothing_before_it_is_undone(form):
    form.do("set-value", "textfield:Name", value="Grace")
    form.do("click", "button:Add")
    form.do("press", combo="shift")
    pid = form.run("launch", app="mousepad")["pid"]
    try:
        assert "launch on 'mousepad': it has no inverse" in refused(form.run, last=1).message
        conflicts = refused(form.run, last=4).details["conflicts"]
        assert [each["name"] for each in conflicts] == ["launch", "press", "click"]
        assert form.controls()["name"] == "Grace"
        forced = form.run("undo", last=4, force=True)
        assert [len(task["remains"]) for task in forced["tasks"]] == [1, 1, 1, 0]
        assert not forced["complete"]
        assert (form.controls()["name"], form.controls()["total"]) == ("Ada", 1)
    finally:
        form.run("close-app", app=str(pid), force=True)


def test_a_command_that_changed_nothing_is_passed_over(form):
    form.do("set-value", "textfield:Name", value="Grace")
    form.do("uncheck", "checkbox:Agree")
    refused(form.do, "check", "ACTION_NOT_SUPPORTED", target="button:Add")
    assert [task["name"] for task in form.run("undo", last=1)["tasks"]] == ["set-value"]
    assert form.controls()["name"] == "Ada"


def test_a_later_change_is_a_conflict_and_force_reports_it(form):
    form.do("set-value", "textfield:Name", value="Grace")
    form.do("check", "checkbox:Agree")
    form.app.tell("enter", "name", "By hand")
    changed = form.controls()
    assert "changed since" in refused(form.run, last=2).message
    assert form.controls() == changed
    [remains] = form.run("undo", last=2, force=True)["tasks"][1]["remains"]
    assert remains["replaced"] == "By hand"
    assert form.controls() == changed | {"name": "Ada", "agree": False}
    assert b"By hand" not in journal_bytes(form.user)


def test_another_radio_button_checked_since_is_a_conflict(form):
    own = Desktop(env=form.user.env, agent_id="radio").run
    own("check", ref_id="radiobutton:Medium", app=form.app.name, **PATIENT)
    form.do("check", "radiobutton:Large")
    refused(own, last=1)
    assert form.controls()["size"] == "Large"


def test_a_hidden_control_waits_and_a_replaced_one_is_left_alone(forms):
    form = forms("qt6")
    own = Desktop(env=form.user.env, agent_id="hidden").run
    own("set-value", ref_id="textfield:Town", value="Oslo", app=form.app.name, **PATIENT)
    form.do("select", "tablist", value="Second")
    refused(own, last=1)
    form.run("undo", last=1)
    assert own("undo", last=1)["complete"]
    assert form.controls()["town"] == ""

    form = forms("chromium")
    form.app.tell("html", "<ul><li><span id=who>Ann</span> <input type=checkbox id=box></ul>")
    form.do("check", "checkbox", within="listitem:Ann")
    form.app.tell("rename", "who", "Bob")
    form.do("wait", text="Bob")
    assert "no longer the same control" in refused(form.run, last=1).message
    assert form.do("is", "checkbox", property="checked")["result"]


def test_limits_hold_for_undo_and_the_journal(form):
    form.do("set-value", "textfield:Name", value="Grace")
    [task] = form.run("journal", tasks=True, limit=1)["tasks"]
    denying = Desktop(env=form.user.env, deny_app=[form.app.name]).run
    assert refused(denying, last=1).details["kind"] == "nothing_to_undo"
    refused(denying, code="POLICY_DENIED", task=task["task_id"])
    assert not denying("undo", task=task["task_id"], force=True)["complete"]
    refused(denying, "journal", "POLICY_DENIED")
    refused(Desktop(env=form.user.env, read_only=True).run, code="POLICY_DENIED", last=1)
    assert form.controls()["name"] == "Grace"
    assert form.run("undo", task=task["task_id"])["complete"]
    assert form.controls()["name"] == "Ada"


def test_secrets_reach_no_journal_export_trace_or_reply(desk, forms):
    form, page, outputs = forms("gtk3"), forms("chromium"), []

    def say(*argv, stdin=False, ok=True):
        words = (*argv, "--trace", "trace.jsonl", *(["--stdin"] if stdin else []))
        done = desk.run(*words, stdin=SECRET.encode())
        assert (done.returncode == 0) == ok, done.stdout
        outputs.append(done.stdout + done.stderr)

    scope = ("--app", form.app.name, "--timeout-ms", "30000")
    say("set-value", "textfield:Password", "hunter2-old", *scope)
    say("set-value", "textfield:Password", "hunter2-new", *scope)
    assert "secure field" in refused(form.run, last=1).message
    form.do("set-value", "textfield:Name", value="Grace")
    [task] = form.run("journal", tasks=True, limit=1)["tasks"]
    say("set-value", "textfield:Name", *scope, stdin=True)
    assert form.controls()["name"] == SECRET
    say("clipboard-set", stdin=True)
    # As after a paste.
    form.app.tell("enter", "town", f"in {SECRET}")
    say("clear", "textfield:Town", *scope)
    assert "--stdin" in refused(form.run, last=1).message

    row = "<li><input aria-label=Key value={}><input aria-label=Note><button>Go</button>"
    page.app.tell("html", f"<ul>{row.format('a')}{row.format('b')}</ul>")
    query = {"app": page.app.name, "role": "textfield", "name": "Key", "first": True}
    key = eventually(lambda: page.run("find", **query)["match"])["ref_id"]
    say("set-value", key, stdin=True)
    # The next engine has only the marks to go by.
    desk.ok("engine", "stop")
    note = page.run("find", **query | {"name": "Note"})["match"]["ref_id"]
    say("set-value", note, "beside it")
    say("click", page.ref("button:Go"))
    say("clipboard-set", "plain")
    say("undo", "--task", task["task_id"], "--force")
    assert form.controls()["name"] == "Ada"
    key = page.run("find", **query)["match"]["ref_id"]
    say("set-value", key, "plain")
    say("journal", "--export", "export.jsonl")
    outputs += [(desk.home / name).read_bytes() for name in ("trace.jsonl", "export.jsonl")]
    encoded = "dHIwdWI0ZG9yLWFuZC0z"
    for content in [*outputs, journal_bytes(desk)]:
        assert not [word for word in (SECRET, encoded, "hunter2") if word.encode() in content]

    page.run("set-value", ref_id=key, value="kept again")
    assert page.run("undo", last=1)["complete"]


def test_values_are_wiped_after_a_day(desk, form):
    form.app.tell("enter", "name", "old-value-to-wipe")
    form.do("set-value", "textfield:Name", value="new-value-to-wipe")
    [task] = form.run("journal", tasks=True, limit=1)["tasks"]
    assert b"old-value-to-wipe" in journal_bytes(desk)
    with contextlib.closing(sqlite3.connect(desk.home / ".deskhand/journal.sqlite3")) as db, db:
        own = (f"{task['task_id']}/1",)
        [(until_ms,)] = db.execute("SELECT until_ms FROM held WHERE key = ?", own)
        assert until_ms / 1000 - time.time() == pytest.approx(24 * 3600, abs=60)
        db.execute("UPDATE held SET until_ms = until_ms - 86400001 WHERE key = ?", own)
    form.do("check", "checkbox:Agree")
    assert b"value-to-wipe" not in journal_bytes(desk)
    assert "no longer kept" in refused(form.run, task=task["task_id"]).message


@pytest.mark.parametrize("fault", ["damaged", "unwritable", "locked"])
def test_a_broken_journal_stops_no_command_and_the_reply_says_so(desk, form, fault):
    home = desk.folder / fault
    home.mkdir(mode=0o700)
    path = home / "journal.sqlite3"
    run = Desktop(env=desk.env | {"DESKHAND_HOME": str(home)}).run
    aim = {"app": form.app.name, "ref_id": "textfield:Name"}
    with contextlib.ExitStack() as held:
        if fault == "damaged":
            path.write_bytes(b"not a database" * 100)
        elif fault == "unwritable":
            path.mkdir()
        else:
            run("journal")
            held.enter_context(contextlib.closing(sqlite3.connect(path))).execute("BEGIN IMMEDIATE")
        assert "journal" in run("set-value", value="Grace", **aim)["journal_error"]
    assert form.controls()["name"] == "Grace"
    if fault == "damaged":
        assert "# Not journaled" in run("clear", format="text", **aim)
        assert "journal_error" in refused(run, "check", "ACTION_NOT_SUPPORTED", **aim).details
        assert "journal_error" in run("launch", app=form.app.name)
