"""choose-file: which windows it answers, and what it says of the result."""

import pytest

from deskhand.backends.protocol import FileDialog
from deskhand.core.geometry import Rect
from deskhand.spec.actions import ChooseFile
from tests.engine.memory.widgets import Button, Field, List

REAL = {"real_input": "allowed", "app": "shop"}


@pytest.fixture
def path(tmp_path):
    return str(tmp_path / "a.txt")


def ask(app, title, *more, proven=False):
    dialog = app.open(title, Field("Name", "untitled"), *more, modal=True)
    dialog.file_dialog = FileDialog(proven)
    dialog["Name"].take_focus()
    return dialog


def on_return(desktop, monkeypatch, then):
    press = desktop.backend.input.press

    async def pressed(combo, deadline, to):
        await press(combo, deadline)
        if combo.key == "Return":
            then()

    monkeypatch.setattr(desktop.backend.input, "press", pressed)


@pytest.mark.parametrize(("title", "proven"), [("Anything", True), ("Speichern unter", False)])
def test_it_waits_for_the_dialog_and_answers_it(desktop, monkeypatch, path, title, proven):
    app = desktop.launch(Field("Title"))
    app.after(1, lambda: ask(app, title, List("Files"), proven=proven))
    on_return(desktop, monkeypatch, lambda: app.windows[-1].close())
    reply = desktop.run("choose-file", path=path, **REAL)
    assert app.log == [("edit", "Name", path), ("press", "Return")]
    assert reply["details"]["evidence"] == "dialog_closed"


@pytest.mark.parametrize(
    ("title", "has_list", "has_tree", "width"),
    [
        ("Rename", True, True, 600),
        ("Save a comment", False, True, 600),
        ("Save changes?", False, False, 300),
        ("Settings", False, False, 600),
    ],
)
def test_another_dialog_gets_nothing(desktop, path, title, has_list, has_tree, width):
    app = desktop.launch()
    dialog = ask(app, title, *[List("Things")] * has_list)
    dialog.has_tree, dialog.bounds = has_tree, Rect(0, 0, width, 600)
    assert desktop.fail("choose-file", path=path, **REAL).code == "WINDOW_NOT_FOUND"
    assert app.received == []


def test_a_caller_who_named_the_window_is_not_told_to_name_it(desktop, path):
    ask(desktop.launch(), "Path")
    unnamed = desktop.fail("choose-file", path=path, **REAL)
    [window] = [each["id"] for each in unnamed.details["candidates"] if each["title"] == "Path"]
    named = desktop.fail("choose-file", path=path, window_id=window, real_input="allowed")
    assert "--window-id" in unnamed.suggestion
    assert "`type-text`" in named.suggestion
    assert "--window-id" not in named.suggestion


def test_a_question_is_left_to_the_caller(desktop, monkeypatch, path):
    app = desktop.launch()
    ask(app, "Save", proven=True)
    on_return(desktop, monkeypatch, lambda: app.open("Replace?", modal=True))
    reply = desktop.run("choose-file", path=path, **REAL)
    assert [each["title"] for each in reply["surfaces"]] == ["Replace?"]
    assert "not chosen yet" in reply["details"]["caveat"]
    assert app.log.count(("press", "Return")) == 1


def test_a_dialog_that_stays_is_a_failure(desktop, path):
    ask(desktop.launch(), "Open", proven=True)
    error = desktop.fail("choose-file", path=path, **REAL)
    assert (error.code, "does not exist" in error.suggestion) == ("ACTION_FAILED", True)


@pytest.mark.parametrize("bad", ["a.txt", "/no/such/folder/a.txt", "/a\nb"])
def test_a_bad_path_is_refused_first(desktop, bad):
    app = desktop.launch()
    ask(app, "Open", proven=True)
    assert desktop.fail("choose-file", path=bad, **REAL).code == "INVALID_ARGS"
    assert app.received == []


def test_a_relative_path_counts_from_the_callers_folder(tmp_path, monkeypatch, path):
    monkeypatch.chdir(tmp_path)
    assert ChooseFile(path="a.txt").from_caller().path == path


def test_the_next_question_may_come_from_a_plug_in(desktop, monkeypatch, path):
    app = desktop.launch(Field("Title"))
    ask(app, "Export", proven=True)
    plug_ins = []

    def ask_for_quality():
        plug_ins.append(desktop.launch(Field("Quality"), name="jpeg"))
        plug_ins[0].windows[0].host = app

    on_return(desktop, monkeypatch, ask_for_quality)
    reply = desktop.run("choose-file", path=path, **REAL)
    assert [each["title"] for each in reply["surfaces"]] == ["Jpeg"]
    desktop.run("set-value", "textfield:Quality", value="70", app="shop")
    assert plug_ins[0].log == [("edit", "Quality", "70")]
    error = desktop.fail("set-value", "textfield:Quality", value="9", app="shop", deny_app=["jpeg"])
    assert error.code == "ELEMENT_NOT_FOUND"


def test_a_dialog_with_no_title_is_known_by_its_field_and_its_button(desktop, monkeypatch, path):
    app = desktop.launch()
    dialog = ask(app, "shop", List("Files"), Button("Save"))
    dialog["Name"].rename("File name:")
    on_return(desktop, monkeypatch, dialog.close)
    desktop.run("choose-file", path=path, **REAL)
    assert dialog["File name:"].value == path


def test_the_path_goes_into_no_other_field_that_has_the_focus(desktop, monkeypatch, path):
    dialog = ask(desktop.launch(), "Save", List("Files"), Field("Comment", "draft"))
    dialog["Comment"].take_focus()
    on_return(desktop, monkeypatch, dialog.close)
    desktop.run("choose-file", path=path, **REAL)
    assert (dialog["Name"].value, dialog["Comment"].value) == (path, "draft")


def test_a_button_that_stays_disabled_is_woken_by_a_key(desktop, monkeypatch, path):
    app = desktop.launch()
    dialog = ask(app, "Save", List("Files"), Button("Save", states="disabled"))
    name, save = dialog["Name"], dialog["Save"]

    async def press(combo, deadline, to):
        if combo.key in (" ", "BackSpace"):
            name.value = f"{name.value} " if combo.key == " " else name.value[:-1]
            save.enable()
        elif combo.key == "Return" and "disabled" not in save.states:
            dialog.close()

    monkeypatch.setattr(desktop.backend.input, "press", press)
    assert desktop.run("choose-file", path=path, **REAL)["details"]["evidence"] == "dialog_closed"
    assert name.value == path


def test_a_field_for_the_folder_gets_the_folder(desktop, monkeypatch, tmp_path, path):
    dialog = ask(desktop.launch(), "Save", List("Files"), Field("Folder", str(tmp_path.parent)))
    entered = []

    def enter():
        entered.append((dialog["Folder"].value, dialog["Name"].value))
        if dialog["Name"].value:
            dialog.close()

    on_return(desktop, monkeypatch, enter)
    desktop.run("choose-file", path=path, **REAL)
    assert entered == [(str(tmp_path), ""), (str(tmp_path), "a.txt")]


def test_the_text_form_says_that_the_dialog_closed(desktop, monkeypatch, path):
    app = desktop.launch(Field("Title"))
    ask(app, "Save", List("Files"), proven=True)
    on_return(desktop, monkeypatch, lambda: app.windows[-1].close())
    reply = desktop.run("choose-file", path=path, format="text", **REAL)
    assert reply.endswith('on window "Save", which closed')
