"""A write is what a person's would be: focus, keys, leaving the field, and what is said if not."""

import json

import pytest

from deskhand.backends.quirks import Quirks
from tests.engine.memory.widgets import Button, Fault, Field, List, Row

REAL = {"real_input": "allowed"}


class Editor(Field):
    multiline = True


class Terminal(Editor):
    terminal = True


class Date(Field):
    """Its app reads it when it is left."""

    stored = None

    def leave(self):
        self.stored = self.value


class City(Field):
    """It suggests an ending, which it selects."""

    def insert(self, text):
        super().insert(text)
        if text and "Madrid".startswith(typed := self.value):
            self.value = "Madrid"
            self.select(len(typed), len(self.value))


@pytest.mark.parametrize("kind", [Field, Editor])
@pytest.mark.parametrize(("command", "argument"), [("set-value", "value"), ("type", "text")])
def test_a_key_after_a_write_goes_to_its_field(desktop, kind, command, argument):
    app = desktop.launch(Field("City", "Oslo"), kind("Name"))
    app["City"].take_focus()
    desktop.launch(name="mail")
    reply = desktop.run(command, "textfield:Name", app="shop", **{argument: "Adam"}, **REAL)
    assert ("keys" in app.received) is (kind is Field)
    assert "caveat" not in reply["details"]
    desktop.run("press", combo="backspace")
    assert (app["Name"].value, app["City"].value) == ("Ada", "Oslo")


def test_of_a_long_line_only_the_end_is_typed(desktop):
    app = desktop.launch(Field("Link", "old"))
    desktop.run("set-value", "textfield", value="x" * 5000 + "y", **REAL)
    edits = [value for event, *_, value in app.log if event == "edit"]
    assert edits == ["x" * 5000, "x" * 5000 + "y"]
    assert app.received[-1] == "keys"


@pytest.mark.parametrize(
    ("command", "args"), [("click", {"ref_id": "button:Save"}), ("press", {"combo": "ctrl+s"})]
)
def test_a_field_is_left_before_its_value_is_used(desktop, command, args):
    app = desktop.launch(Field("Payee"), Date("Due", selects_on_focus=True), Button("Save"))
    desktop.run("set-value", "textfield:Due", value="May", **REAL)
    desktop.run("press", combo="ctrl+b", **REAL)
    assert app["Due"].stored is None
    reply = desktop.run(command, **args, **REAL)
    assert (app["Due"].stored, reply["steps"][0]["label"]) == ("May", "leave_field")
    assert (app.window.focus, app["Due"].selection) == (app["Due"], (3, 3))


def test_undo_leaves_the_field_that_it_wrote(desktop):
    app = desktop.launch(Field("Payee"), Date("Due", "April"))
    api = desktop.api(headed=True)
    api.run("set-value", ref_id="textfield:Due", value="May")
    api.run("undo", last=1)
    assert app["Due"].stored == "April"


@pytest.mark.parametrize(("command", "argument"), [("set-value", "value"), ("type", "text")])
def test_a_suggested_ending_is_dropped(desktop, command, argument):
    app = desktop.launch(City("City"))
    reply = desktop.run(command, "textfield", **{argument: "Mad"}, **REAL)
    assert (app["City"].value, reply["steps"][-1]["verified"]) == ("Mad", True)


def test_without_real_input_the_reply_says_what_may_be_lacking(desktop):
    desktop.launch(Field("Age"), quirks=Quirks(api_skips_validators=True))
    reply = desktop.run("set-value", "textfield", value="abc")
    assert reply["disposition"]["delivery"] == "delivered_unverified"
    assert "may not have checked" in reply["details"]["caveat"]
    assert "may not have checked" in desktop.run("clear", "textfield", format="text")


def test_a_field_that_takes_no_focus_is_written_all_the_same(desktop):
    app = desktop.launch(Field("Name", faults={"focus": Fault.LIES}), Field("To"))
    app["Name"].click = app["To"].take_focus
    reply = desktop.run("set-value", "textfield:Name", value="Ada", **REAL)
    assert (app["Name"].value, app["To"].value) == ("Ada", "")
    assert "without focus or keys" in reply["details"]["caveat"]


def test_a_reformatted_value_is_no_failure(desktop):
    desktop.launch(Field("Code", accept=str.upper))
    reply = desktop.run("set-value", "textfield", value="ab12")
    assert reply["disposition"]["delivery"] == "delivered_unverified"
    assert reply["details"]["verification_reason"] == "reformatted"
    assert reply["post_state"]["value"] == "AB12"


@pytest.mark.parametrize("real_input", ["forbidden", "allowed"])
def test_a_line_break_for_one_line_is_refused(desktop, real_input):
    app = desktop.launch(Field("Cell"))
    error = desktop.fail("type", "textfield", text="B5\n", real_input=real_input)
    assert (error.code, app.received) == ("INVALID_ARGS", [])
    assert "press return" in error.suggestion


def test_a_terminal_gets_control_characters_as_keys_or_nothing(desktop):
    app = desktop.launch(Terminal("Shell"))
    assert desktop.fail("type", "textfield", text="a\x9bb", **REAL).code == "INVALID_ARGS"
    assert app.log == []
    desktop.run("type", "textfield", text="i\x1b:q\x03", **REAL)
    assert [event[-1] for event in app.log] == ["i", "Escape", "i:q", "ctrl+c"]


def test_an_input_method_is_avoided_or_named(desktop):
    keys_only = Field("Town", accept=lambda _: "ад", faults={"set_text": Fault.ABSENT})
    app = desktop.launch(Field("Name"), keys_only)
    app.input_method = "translit"
    desktop.run("set-value", "textfield:Name", value="Ada", **REAL)
    assert (app.received, app["Name"].value) == (["focus", "set_text", "keys"], "Ada")
    assert app.log[-1] == ("press", "ctrl+End")
    error = desktop.fail("set-value", "textfield:Town", value="ad", **REAL)
    assert "input method translit" in error.suggestion


@pytest.mark.parametrize("real_input", ["forbidden", "allowed"])
def test_slow_typing_stops_when_its_row_is_reused(desktop, real_input):
    row = Row("Alice", Field("Note"))
    app = desktop.launch(List("People", row, Row("Bob", Field("Note"))))
    app.after(0.55, row.show, "Cy")
    aim = {"within": "row:Alice", "interval_ms": 200, "real_input": real_input}
    error = desktop.fail("type", "textfield", text="abcdef", **aim)
    assert (error.details["cause"], error.retry) == ("record_changed", "unsafe")
    assert {title for event, title, *_ in app.log if event == "edit"} == {"Note of Alice"}


def test_a_failed_write_does_not_show_a_secret(desktop):
    desktop.launch(Field("Key", accept=lambda text: text[:7]))
    reply = desktop.start("set-value", "textfield", value="hunter2-long", secret=True).reply()
    assert reply["error"]["code"] == "ACTION_FAILED"
    assert "hunter2" not in json.dumps(reply)
