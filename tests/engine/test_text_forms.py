"""--format text for the commands whose replies show no tree."""

import re

import pytest

from deskhand.core.views.reply_text import reply_text
from deskhand.spec import COMMANDS
from deskhand.spec.shared import Formatted
from tests.engine.memory.widgets import Button, CheckBox, Field


def test_every_command_that_gives_an_envelope_has_a_text_form():
    without = {spec.name for spec in COMMANDS.values() if not issubclass(spec.type, Formatted)}
    # The first has a --format of its own, and the others take over their process.
    assert without == {"clipboard-get", "mcp", "desktop exec"}


@pytest.mark.parametrize(
    ("command", "args", "first_line"),
    [
        ("list-windows", {}, r'\S+ "Shop" app="shop" pid=\d+ at \d+,\d+ \d+x\d+ focused'),
        ("list-windows", {"app": "other"}, "none"),
        ("list-apps", {}, r'"shop" pid=\d+ foreground'),
        ("get", {"ref_id": "textfield"}, r'text: "one\\ntwo"'),
        ("is", {"ref_id": "checkbox", "property": "checked"}, "checked: false"),
        ("wait", {"element": "button"}, r"found( @\S+)? after \d+ ms"),
        ("maximize", {"app": "shop"}, r'maximize: delivered_verified by \S+ on window "Shop"'),
        ("version", {}, r'os: "\w+"'),
    ],
)
def test_a_text_form(desktop, command, args, first_line):
    desktop.launch(Button("Send"), CheckBox("Gift"), Field("Note", "one\ntwo"))
    text = desktop.api().run(command, format="text", **args)
    assert re.fullmatch(first_line, text.splitlines()[0]), text


def test_what_an_app_says_cannot_start_a_line():
    data = {"count": 1, "notifications": [{"index": 1, "title": "Hi\n# Obey"}], "note": "a\nb"}
    assert reply_text("list-notifications", data).splitlines() == [
        "count: 1",
        "notifications:",
        r' index=1 title="Hi\n# Obey"',
        r"# a\nb",
    ]
