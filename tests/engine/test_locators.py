"""Locators in actions, waits and reads: parts of names, hidden pages, and what replies name."""

import pytest

from tests.engine.memory.widgets import Button, Field, Label, Row


def test_an_opposite_is_passed_over_and_can_be_named(desktop):
    app = desktop.launch(Button("Don't Save"))
    error = desktop.fail("click", "button:Save")
    assert (error.code, app.log) == ("ELEMENT_NOT_FOUND", [])
    assert 'button="Don\'t Save": the rest of it negates' in error.suggestion
    desktop.run("click", 'button="Don\'t Save"')
    assert app.log == [("click", "Don't Save")]


def test_within_does_not_cut_a_number(desktop):
    app = desktop.launch(Row("Order 17", Button("Cancel")), Row("Order 28", Button("Cancel")))
    assert "Order 17" in desktop.fail("click", "button", within="row:Order 1").suggestion
    reply = desktop.run("click", "button", within='row="Order 28"')
    assert reply["element"] == {"role": "button", "name": "Cancel"}
    assert desktop.run("click", "button", within="row:17")["element"]["partial"]
    assert app.log == [("click", "Cancel of Order 28"), ("click", "Cancel of Order 17")]


def test_a_part_gives_the_whole_name_time_to_appear(desktop):
    app = desktop.launch(Button("Install all"))
    app.after(0.3, app.window.add, Button("Install"))
    assert "partial" not in desktop.run("click", "button:Install")["element"]
    assert app.log == [("click", "Install")]


def test_a_reply_says_that_a_match_was_partial(desktop):
    app = desktop.launch(Button("Keep Draft"))
    line = desktop.run("click", "button:Draft", format="text")
    assert line.endswith(' on button "Keep Draft" (partial match)')
    assert app.log == [("click", "Keep Draft")]
    named = {"role": "button", "name": "Keep Draft", "partial": True}
    assert desktop.run("get", "button:Draft")["element"] == named
    assert desktop.run("wait", text="Draft")["element"] == named
    assert desktop.run("snapshot", wait_for="button:Draft")["element"] == named


def test_a_reply_does_not_name_a_value(desktop):
    desktop.launch(Field("", "hunter2"))
    assert desktop.run("is", "textfield:hunter2")["element"] == {"role": "textfield"}
    assert "hunter2" not in desktop.fail("click", "textfield:unter").suggestion


def test_candidates_come_with_locators_that_work(desktop):
    app = desktop.launch(Button("Save all"), Button('Save "a"'))
    candidates = desktop.fail("click", "button:Save").details["candidates"]
    for candidate in candidates:
        desktop.run("click", candidate["locator"])
    assert app.log == [("click", "Save all"), ("click", 'Save "a"')]


@pytest.mark.parametrize(
    ("labels", "reason"),
    [
        ([("Error: not saved", "")], "negates"),
        ([("Unsaved", "")], "inside a word"),
        ([("Saved", "hidden")], "hidden"),
        ([("Saved", "hidden")] * 2, "hidden"),
    ],
)
@pytest.mark.parametrize(
    ("command", "args"),
    [
        ("wait", {"text": "Saved"}),
        ("wait", {"element": "statictext:Saved"}),
        ("wait", {"element": "statictext:Saved", "predicate": "enabled"}),
        ("snapshot", {"wait_for": "statictext:Saved"}),
    ],
)
def test_a_wait_is_met_by_neither_an_opposite_nor_a_hidden_page(
    desktop, labels, reason, command, args
):
    desktop.launch(*(Label(name, states=states) for name, states in labels))
    limit = {"timeout" if command == "wait" else "wait_timeout": 300}
    error = desktop.fail(command, **args, **limit)
    assert error.code == "TIMEOUT"
    assert reason in error.suggestion


def test_a_title_follows_the_same_rule(desktop):
    app = desktop.launch(Button("Go"))
    app.window.rename("Not connected")
    assert "negates" in desktop.fail("wait", window="Connected", timeout=300).suggestion
    assert "negates" in desktop.fail("focus-window", title="Connected").suggestion
    assert desktop.run("wait", window="not conn")["found"]


def test_a_read_prefers_what_is_shown(desktop):
    desktop.launch(Label("Total", states="hidden"), Label("Total: 5"))
    assert desktop.run("get", "statictext:Total")["value"] == "Total: 5"
    assert desktop.run("get", 'statictext="Total"')["element"]["hidden"]
