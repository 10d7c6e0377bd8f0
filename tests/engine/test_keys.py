"""type-text, and several keys in one press."""

import pytest

from deskhand.cli.parser import CommandLine
from deskhand.core.keys import parse_keys
from tests.engine.memory.widgets import Button, Field, Label, Widget

REAL = {"real_input": "allowed", "app": "shop"}


def focused_field(desktop, **options):
    app = desktop.launch(Field("Name", "A", **options), Field("Note"))
    app["Name"].take_focus()
    return app


def stored(desktop):
    return b"".join(each.read_bytes() for each in desktop.home.rglob("*") if each.is_file())


@pytest.mark.parametrize(
    ("text", "keys"),
    [
        ("down down return", ["Down", "Down", "Return"]),
        ("ctrl + s", ["ctrl+s"]),
        ("ctrl+ shift +page up end", ["ctrl+shift+Prior", "End"]),
        ("1 + 2", ["1", "+", "2"]),
        ("ctrl + + a", ["ctrl++", "a"]),
        ("alt f", ["alt", "f"]),
    ],
)
def test_spaces_part_keys_but_not_a_combination(text, keys):
    assert [str(each) for each in parse_keys(text)] == keys


def test_the_command_line_takes_keys_as_words():
    line = CommandLine()
    line.parse(["press", "tab", "--app", "shop", "shift+tab", "-"])
    assert line.args == {"combo": "tab shift+tab -", "app": "shop"}


def test_keys_go_in_turn_and_a_bad_one_stops_them_all(desktop):
    app = desktop.launch()
    assert desktop.fail("press", combo="f5 alt+f4", app="shop").code == "POLICY_DENIED"
    desktop.run("press", combo="f5 ctrl+s", app="shop")
    assert app.log == [("press", "F5"), ("press", "ctrl+s")]


def test_keys_do_not_go_on_into_another_app(desktop):
    other = desktop.launch(name="other")
    app = focused_field(desktop, then=lambda: other.window.raise_())
    error = desktop.fail("press", combo="backspace return", app="shop")
    assert "after 1 of 2 keys" in error.message
    assert (app["Name"].value, other.log) == ("", [])


def test_text_goes_to_the_focus_and_can_be_undone(desktop):
    app = focused_field(desktop)
    desktop.launch(name="other")
    reply = desktop.run("type-text", text="da", **REAL)
    assert (app["Name"].value, reply["element"]["name"]) == ("Ada", "Name")
    desktop.api(headed=True).run("undo", last=1)
    assert app["Name"].value == "A"


def test_esc_is_a_key_and_other_controls_are_refused(desktop):
    app = desktop.launch()
    app.window.has_tree = False
    assert desktop.fail("type-text", text="a\x03", **REAL).code == "INVALID_ARGS"
    assert desktop.fail("type-text", text="a", app="shop").code == "POLICY_DENIED"
    desktop.run("type-text", text="a\x1b:wq\r\n", **REAL)
    assert app.log == [("stray keys", "a"), ("press", "Escape"), ("stray keys", ":wq\n")]


def test_a_dialog_does_not_get_the_rest(desktop):
    app = focused_field(desktop, then=lambda: app.open("Delete all?", modal=True))
    error = desktop.fail("type-text", text="x\nyes", **REAL)
    assert "after 2 of 5 characters" in error.message
    assert app.log == [("edit", "Name", "Ax\n")]


def test_a_password_fields_text_is_stored_nowhere(desktop):
    focused_field(desktop, states="secure")
    reply = desktop.run("type-text", text="hunter2", diff=True, **REAL)
    assert "hunter2" not in str(reply)
    assert b"hunter2" not in stored(desktop)


@pytest.mark.parametrize("text", ["hunter2", "hunter2\tx"])
def test_text_by_stdin_stays_out_of_the_journal_when_it_is_written_over(desktop, text):
    focused_field(desktop)
    desktop.run("type-text", text=text, secret=True, **REAL)
    desktop.restart_engine()
    desktop.run("set-value", 'textfield="Name"', value="other", **REAL)
    assert b"hunter2" not in stored(desktop)


class Address(Field):
    def leave(self):
        self.parent.children[1].rename(f"To {self.value}")


def test_a_write_outlasts_what_its_own_focus_does_to_the_form(desktop):
    form = Widget("", Label("From"), Label("To"), Address("To"), Label("About"), Field("Subject"))
    app = desktop.launch(Widget("", form, Button("Send")))
    form.children[2].role = "combobox"
    subject = desktop.ref("textfield", "Subject", app="shop")
    desktop.run("set-value", 'combobox="To"', value="bo", **REAL)
    desktop.run("set-value", subject, value="Hi", **REAL)
    assert (app["Subject"].value, form.children[1].name) == ("Hi", "To bo")
