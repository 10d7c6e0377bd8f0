"""File dialogs, modifier keys, a drag along a path and a selection's formatting, in real apps."""

import contextlib

import pytest

from tests.harness import APPS, SYSTEM_PYTHON, NativeApp, arguments, eventually


@pytest.fixture(scope="module")
def app(desk):
    with contextlib.closing(NativeApp(desk, "gtk3", "gestures.py")) as started:
        yield started


def test_a_click_with_ctrl_adds_to_the_selection(desk, app):
    desk.ok("click", 'row="Ana"', "--app", app.name)
    words = ("click", 'row="Cy"', "--modifiers", "ctrl", "--app", app.name)
    desk.fails("POLICY_DENIED", *words, "--headless")
    desk.ok(*words)
    app.saw("chosen", ["Ana", "Cy"])


def test_a_drag_passes_each_point_in_turn(desk, app):
    [window] = desk.ok("list-windows", "--app", app.name)
    way = ("--from-xy", "50,250", "--via", "250,250", "--via", "250,380", "--to-xy", "50,380")
    desk.ok("drag", *way, "--modifiers", "shift", "--app", app.name)
    x, y = window["bounds"]["x"], window["bounds"]["y"]
    corners = [[x + 250, y + 250, True], [x + 250, y + 380, True], [x + 50, y + 380, True]]
    app.saw("drawn", corners[-1])
    assert [each for each in app.events("drawn") if each in corners] == corners


@pytest.mark.parametrize(
    ("text", "start", "bold"), [("strong", 8, True), ("plain", 2, False), ("n st", 6, "mixed")]
)
def test_a_selection_is_read_with_its_formatting(desk, app, text, start, bold):
    desk.ok("select-text", "textfield", text, "--app", app.name)
    read = desk.ok("get", "textfield", "--property", "selection", "--app", app.name)["value"]
    assert (read["text"], read["start"], read["formatting"]["bold"]) == (text, start, bold)


@pytest.mark.parametrize(
    ("toolkit", "variable"),
    [("gtk3", "NO_AT_BRIDGE=1"), ("gtk4", "GTK_A11Y=atspi"), ("qt6", "QT_ACCESSIBILITY=1")],
    ids=["no tree", "gtk4", "qt6"],
)
def test_a_file_is_opened_and_saved(desk, tmp_path, toolkit, variable):
    log, old, new = (tmp_path / name for name in ("log", "my é.txt", "new"))
    # The last two are what a dialog would complete the names to.
    for each in (log, old, tmp_path / "my é.txt.bak", tmp_path / "new.old"):
        each.touch()
    words = arguments(APPS / "file_dialogs.py", toolkit, log)
    pid = desk.ok("launch", SYSTEM_PYTHON, *words, "--env", variable, "--timeout", 30_000)["pid"]
    for count, (key, path) in enumerate([("f1", old.name), ("f2", new)], 1):
        desk.ok("press", key, "--app", pid)
        desk.ok("choose-file", path, "--app", pid, "--timeout-ms", 30_000, cwd=tmp_path)
        eventually(lambda count=count: len(log.read_text().splitlines()) == count)
    assert log.read_text().splitlines() == [f"open {old}", f"save {new}"]
    desk.ok("close-app", pid, "--force")
