"""Plans with steps on real apps."""

import contextlib
import json
import tempfile
from pathlib import Path

import pytest

from benchmarks import r0_desktop
from benchmarks.r0.trees import picture
from deskhand import Desktop, Tasks
from tests.harness import open_app
from tests.settings_form import IMPOSSIBLE, PATIENT, Settings
from tests.tasks.workshop import refusal


@pytest.fixture(scope="module")
def app(desk):
    with open_app(desk, "gtk3") as opened:
        yield opened


@pytest.fixture
def form(desk, app):
    return Settings(desk, app).reset()


@pytest.fixture
def root(desk):
    return Path(tempfile.mkdtemp(dir=desk.folder))


@pytest.fixture
def tasks(desk, root):
    return Tasks(Desktop(env=desk.env), roots=[root])


def test_a_seeded_part_of_r0(form):
    outcomes = list(r0_desktop.injections(form, seed=0, points=1, every=13))
    controls = [residue for fault, _, residue, _ in outcomes if fault == r0_desktop.CONTROL]
    others = [each for each in outcomes if each[0] != r0_desktop.CONTROL]
    assert [(fault, at) for fault, at, residue, told in others if residue or not told] == []
    assert len(others) >= 2
    assert all(controls)


def test_a_preview_changes_nothing_and_undo_takes_back_all_that_apply_did(form, tasks):
    form.run("clipboard-set", text="from a person")
    start = form.everything()
    plan = form.plan(
        form.step("ui.set-value", "textfield:Name", value="Grace"),
        form.step("ui.check", "checkbox:Agree"),
        form.adding(1),
        form.step("window.move", x=90, y=70),
        {"kind": "clipboard.set", "text": "from the task"},
        post=[
            form.step("ui.state", "checkbox:Agree", state="checked"),
            form.step("ui.absent", "button:Launch"),
            form.step("window.exists", window=form.app.title),
            form.step("window.rect", x=90, y=70),
        ],
    )
    preview = tasks.preview(plan)
    assert [step["risk"] for step in preview["steps"]] == ["low", "low", "medium", "low", "low"]
    assert form.everything() == start
    task = tasks.apply(plan, digest=preview["digest"])["task_id"]
    changed = {key: now for key, now in form.everything().items() if now != start[key]}
    assert changed.pop("position")
    assert changed == {"name": "Grace", "agree": True, "total": 1, "clipboard": "from the task"}
    assert tasks.undo(task)["complete"]
    assert form.everything() == start


@pytest.mark.parametrize(
    ("kind", "target", "fields"),
    [
        ("ui.value", "textfield:Name", {"equals": "Ada"}),
        ("ui.state", "checkbox:Agree", {"state": "checked"}),
        ("ui.exists", "button:Launch", {}),
        ("ui.absent", "button:Add", {}),
        ("window.exists", None, {"window": "No such title"}),
        ("window.absent", None, {}),
        ("window.rect", None, {"width": 5}),
    ],
)
def test_each_assertion_can_fail(form, tasks, kind, target, fields):
    check = form.step(kind, target, **fields) | {"timeout_ms": 0}
    step = form.step("ui.set-value", "textfield:Name", value="Grace", post=[check])
    error = refusal("TASK_FAILED", tasks.apply, form.plan(step))
    assert error.details["cause"]["details"]["assertion"] == kind
    assert (error.details["remains"], form.controls()["name"]) == ([], "Ada")


def test_an_irreversible_step_refuses_the_whole_task_unless_it_is_allowed(form, tasks, root):
    start = form.controls()
    steps = [
        {"kind": "fs.mkdir", "path": "made"},
        form.step("ui.click", "button:Add", post=form.total_is(1)),
    ]
    error = refusal("POLICY_DENIED", tasks.apply, form.plan(*steps))
    assert [each["step"] for each in error.details["irreversible"]] == ["2"]
    assert (form.controls(), list(root.iterdir())) == (start, [])

    failing = form.plan(*steps, post=[IMPOSSIBLE])
    error = refusal("TASK_FAILED", tasks.apply, failing, allow_irreversible=True)
    assert [each["step"] for each in error.details["remains"]] == ["2"]
    assert (form.controls()["total"], list(root.iterdir())) == (1, [])


def test_a_click_needs_an_assertion_and_an_app_needs_a_capability(form, tasks):
    click = form.step("ui.click", "button:Add")
    assert "`post`" in refusal("INVALID_ARGS", tasks.apply, form.plan(click)).suggestion
    elsewhere = form.step("ui.check", "checkbox:Agree") | {"app": "another"}
    error = refusal("POLICY_DENIED", tasks.apply, form.plan(form.adding(1), elsewhere))
    assert error.details["capability"] == "ui.input"
    assert form.controls()["total"] == 0


def test_a_password_in_a_plan_reaches_no_preview_and_no_journal(desk, form, tasks):
    plan = form.plan(form.step("ui.set-value", "textfield:Password", value="hunter2"))
    preview = tasks.preview(plan)
    assert preview["irreversible"][0]["reason"] == "a secure field is never read"
    applied = tasks.apply(plan, allow_irreversible=True)
    assert form.controls()["password"] == "hunter2"
    stored = [path.read_bytes() for path in (desk.home / ".deskhand").rglob("*") if path.is_file()]
    assert b"hunter2" not in b"".join([json.dumps([preview, applied]).encode(), *stored])


@contextlib.contextmanager
def mousepad_with(desktop, path):
    # With no stored settings, it has no earlier session to offer.
    editor = desktop.launch("mousepad", args=[path], env={"GSETTINGS_BACKEND": "memory"})
    try:
        yield editor
    finally:
        desktop.run("close-app", app=editor.name, force=True)


@pytest.mark.parametrize("way_back", ["rollback", "undo"])
def test_a_file_that_mousepad_saves_over_comes_back(desk, tasks, root, way_back):
    letter = root / "letter.txt"
    letter.write_text("Dear Ada\n")
    letter.chmod(0o640)
    before = picture(root)
    text = {"app": "mousepad", "target": "textfield", **PATIENT}
    saved = {"kind": "file.content", "path": "letter.txt", "contains": "Bob", **PATIENT}
    plan = {
        "name": "letter",
        "capabilities": [
            {"id": "fs.write", "reason": "Save the letter"},
            {"id": "ui.input", "scope": "mousepad", "reason": "Write it"},
        ],
        "guard": ["."],
        "steps": [
            {"kind": "ui.set-value", "value": "Dear Bob\n", **text},
            {"kind": "ui.menu", "app": "mousepad", "path": "File > Save", "post": [saved]},
            {"kind": "fs.mkdir", "path": "sent", "post": [IMPOSSIBLE] * (way_back == "rollback")},
        ],
    }
    with mousepad_with(Desktop(env=desk.env), letter):
        assert tasks.preview(plan)["guard"] == {"folders": ["."], "entries": 1, "bytes": 9}
        if way_back == "rollback":
            error = refusal("TASK_FAILED", tasks.apply, plan, allow_irreversible=True)
            assert error.details["step"] == "3"
        else:
            task = tasks.apply(plan, allow_irreversible=True)["task_id"]
            assert letter.read_text() == "Dear Bob\n"
            tasks.undo(task)
    assert picture(root) == before


@pytest.mark.parametrize(("flags", "way_back"), [((), "undo"), (("--fail",), "rollback")])
def test_the_story(user, flags, way_back):
    told = user.ok("story", *flags)
    assert told["restored_by"] == way_back
    assert [each["holds"] for each in told["claims"]] == [True] * 9
    assert user.ok("desktop", "list")["desktops"] == user.ok("journal")["entries"] == []
