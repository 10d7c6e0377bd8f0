"""select-text: finding the range, its routes and read-back, and what `type` then does."""

import pytest

from deskhand import Tasks
from tests.engine.memory.widgets import Button, Fault, Field, Widget

TEXT = "a cat, 🙂 a Cat, a cat."


def delivery(reply):
    return reply["disposition"]["delivery"]


@pytest.mark.parametrize(
    ("args", "selection"),
    [
        ({"text": "Cat"}, (11, 14)),
        ({"text": "cat", "nth": 0}, (2, 5)),
        ({"text": "cat", "nth": 1}, (18, 21)),
        ({"text": "t."}, (20, 22)),
        ({"text": "Cat", "caret": "before"}, (11, 11)),
        ({"text": "Cat", "caret": "after"}, (14, 14)),
    ],
    ids=str,
)
def test_it_selects_once_and_is_then_skipped(desktop, args, selection):
    app = desktop.launch(field := Field("Note", TEXT))
    assert delivery(desktop.run("select-text", "textfield", **args)) == "delivered_verified"
    again = desktop.run("select-text", "textfield", **args)
    assert (again["steps"][0]["outcome"], delivery(again)) == ("skipped", "not_delivered")
    assert (field.selection, app.received) == (selection, ["select_text"])


@pytest.mark.parametrize(
    ("target", "args", "code"),
    [
        ("textfield:Note", {"text": "cat"}, "AMBIGUOUS_TARGET"),
        ("textfield:Note", {"text": "CAT"}, "ELEMENT_NOT_FOUND"),
        ("textfield:Note", {"text": "cat", "nth": 2}, "ELEMENT_NOT_FOUND"),
        ("textfield:Note", {"text": "cat", "nth": -1}, "INVALID_ARGS"),
        ("textfield:Note", {"text": ""}, "INVALID_ARGS"),
        ("textfield:PIN", {"text": "12"}, "INVALID_ARGS"),
        ("button", {"text": "Save"}, "ACTION_NOT_SUPPORTED"),
    ],
    ids=str,
)
def test_a_refusal_does_not_even_move_the_focus(desktop, target, args, code):
    app = desktop.launch(Field("Note", TEXT), Field("PIN", "1234", states="secure"), Button("Save"))
    error = desktop.fail("select-text", target, real_input="allowed", **args)
    assert (error.code, app.received) == (code, [])


@pytest.mark.parametrize(("caret", "shown"), [(None, "cat, «cat»."), ("after", "cat, cat«».")])
def test_the_reply_shows_where_the_selection_is(desktop, caret, shown):
    desktop.launch(Field("Note", "cat, cat."))
    line = desktop.run("select-text", "textfield", text="cat", nth=1, caret=caret, format="text")
    assert line.endswith(f', at "{shown}"')


def test_each_occurrence_is_shown_in_its_context(desktop):
    desktop.launch(Field("Note", f"one cat{'.' * 50}two cat"))
    assert desktop.fail("select-text", "textfield", text="cat").details["occurrences"] == [
        {"nth": 0, "context": f"one «cat»{'.' * 20}"},
        {"nth": 1, "context": f"{'.' * 16}two «cat»"},
    ]


def test_in_a_document_the_paragraph_is_found_and_focused(desktop):
    first, second = (Field("", text, role="paragraph") for text in ("One cat.", "Two cats."))
    desktop.launch(Widget("Letter", first, second, role="document"))
    assert "across" in desktop.fail("select-text", "document", text="cat.\nTwo").message
    assert "not in" in desktop.fail("select-text", "document", text="dog").message
    desktop.run("select-text", "document", text="cat", nth=1, real_input="allowed")
    assert (second.window.focus, second.selection) == (second, (4, 7))


def test_a_selection_that_did_not_take_is_a_failure(desktop):
    desktop.launch(Field("Note", TEXT, faults={"select_text": Fault.LIES}))
    error = desktop.fail("select-text", "textfield", text="Cat")
    assert error.details["kind"] == "post_action_verification"


def test_a_selection_that_cannot_be_read_is_not_verified(desktop):
    desktop.launch(field := Field("Note", "a cat.", faults={"selection": Fault.ABSENT}))
    assert delivery(desktop.run("select-text", "textfield", text="cat")) == "delivered_unverified"
    desktop.run("type", "textfield", text="dog", real_input="preferred")
    assert field.value == "a dog."


@pytest.mark.parametrize("fault", [Fault.ABSENT, Fault.REFUSES])
def test_arrow_keys_stand_in_where_they_are_allowed_and_sure(desktop, fault):
    desktop.launch(field := Field("Note", TEXT, faults={"select_text": fault}))
    assert desktop.fail("select-text", "textfield", text="cat", nth=0).code == "POLICY_DENIED"
    with_an_emoji = desktop.fail("select-text", "textfield", text="🙂 a", real_input="allowed")
    assert with_an_emoji.code == "ACTION_NOT_SUPPORTED"
    reply = desktop.run("select-text", "textfield", text="Cat", real_input="allowed")
    assert (field.selection, delivery(reply)) == ((11, 14), "delivered_verified")
    reply = desktop.run("select-text", "textfield", text="cat", nth=0, real_input="allowed")
    assert (field.selection, delivery(reply)) == ((2, 5), "delivered_verified")


@pytest.mark.parametrize("selecting", ["forbidden", "allowed"])
@pytest.mark.parametrize("typing", ["forbidden", "preferred"])
@pytest.mark.parametrize(
    ("args", "value"),
    [
        ({"text": "cat"}, "a X."),
        ({"text": "a cat."}, "X"),
        ({"text": "a cat", "caret": "before"}, "Xa cat."),
        ({"text": "cat", "caret": "after"}, "a catX."),
    ],
    ids=str,
)
def test_typing_goes_there_whatever_the_focus_does(desktop, selecting, typing, args, value):
    desktop.launch(field := Field("Note", "a cat.", selects_on_focus=True))
    desktop.run("select-text", "textfield", real_input=selecting, **args)
    reply = desktop.run("type", "textfield", text="X", real_input=typing)
    assert (field.value, delivery(reply)) == (value, "delivered_verified")


def test_it_is_a_step_of_a_plan(desktop, tmp_path):
    desktop.launch(field := Field("Note", "cat, cat"))
    where = {"app": "shop", "target": "textfield"}
    plan = {
        "name": "edit",
        "capabilities": [{"id": "ui.input", "reason": "Edit the note", "scope": "shop"}],
        "steps": [
            {"kind": "ui.select-text", "text": "cat", "nth": 1, **where},
            {"kind": "ui.type", "text": "dog", **where},
        ],
    }
    (tmp_path / "root").mkdir()
    Tasks(desktop.api()).apply(plan, root=tmp_path / "root")
    assert field.value == "cat, dog"
    assert Tasks(desktop.api()).undo()["complete"]
    assert field.value == "cat, cat"


def test_typing_still_adds_to_a_field_that_selected_all_by_itself(desktop):
    desktop.launch(field := Field("Note", "a cat", selects_on_focus=True))
    field.select_all()
    desktop.run("type", "textfield", text="s", real_input="preferred")
    assert field.value == "a cats"


def test_the_selection_is_read_with_its_place(desktop):
    app = desktop.launch(Field("Note", "one two"), Field("PIN", "1234", states="secure"))
    app["Note"].select(4, 7)
    read = desktop.run("get", 'textfield="Note"', property="selection", app="shop")["value"]
    assert read == {"text": "two", "start": 4, "end": 7, "context": "one «two»", "formatting": {}}
    refusal = desktop.fail("get", 'textfield="PIN"', property="selection", app="shop")
    assert refusal.code == "INVALID_ARGS"
