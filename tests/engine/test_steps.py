"""Several steps in one call: a line for each, a stop at the first failure, and one diff."""

import json
import re

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.mcp import catalog
from tests.engine.memory.widgets import Button, CheckBox, Field, Label

[STEPS] = (tool for tool in catalog.default_tools(any_program=False) if tool.name == "steps")


def step(action, ref_id=None, **arguments):
    return {"action": action, "ref_id": ref_id, **arguments}


def run(desktop, *steps, **arguments):
    spec, given = STEPS.bind({"steps": list(steps), **arguments})
    return desktop.api().run(spec.name, **given)


def lines(text):
    """Without notes and routes, and with each ref as "@"."""
    text = re.sub(r" by memory\.\w+", "", re.sub(r"@\w+:e\d+", "@", text))
    return [line for line in text.splitlines() if not line.startswith("  # Written")]


@pytest.fixture
def form(desktop):
    def send():
        app.window.add(Label("Thank you"))

    app = desktop.launch(Field("Name"), CheckBox("Gift"), Button("Send", then=send))
    return app


def test_a_form_is_one_call_with_one_diff(desktop, form):
    text = run(
        desktop,
        step("set-value", "textfield", value="Ada"),
        step("check", "checkbox"),
        step("click", "button"),
    )
    assert form.log == [("edit", "Name", "Ada"), ("check", "Gift", True), ("click", "Send")]
    assert lines(text) == [
        '1. set-value: delivered_verified on textfield "Name", now "Ada"',
        '2. check: delivered_verified on checkbox "Gift"',
        '3. click: delivered_unverified on button "Send"',
        '+ text "Thank you"',
        '~ textfield "Name" ="Ada" @ (was ="")',
        '~ checkbox "Gift" checked @ (was unchecked)',
    ]
    desktop.run("uncheck", re.findall(r"@\w+:e\d+", text)[-1])
    assert form.log[-1] == ("check", "Gift", False)


def test_it_stops_at_the_first_failure_and_still_says_what_changed(desktop, form):
    steps = step("check", "checkbox"), step("click", "button:Nowhere"), step("click", "button")
    done, failed, *_, unrun, change = lines(run(desktop, *steps))
    assert form.log == [("check", "Gift", True)]
    assert done.startswith("1. check: delivered_verified")
    assert failed.startswith("2. click: failed with ELEMENT_NOT_FOUND, not_delivered: ")
    assert (unrun, change) == (
        "# The last one did not run.",
        '~ checkbox "Gift" checked @ (was unchecked)',
    )


def test_a_step_waits_for_what_the_click_before_it_brings(desktop):
    def turn_page():
        app["Street"].remove()
        app.window.add(Field("Card"))

    app = desktop.launch(Field("Street"), Button("Next", then=lambda: app.after(0.3, turn_page)))
    run(desktop, step("click", "button"), step("set-value", "textfield", value="4242"))
    assert app.log == [("click", "Next"), ("edit", "Card", "4242")]


def test_the_diff_covers_each_app_that_was_acted_on(desktop, form):
    other = desktop.launch(CheckBox("Paid"), name="till")
    steps = step("check", "checkbox"), step("check", "checkbox", app="till")
    text = run(desktop, *steps, app="shop")
    assert (form.log, other.log) == ([("check", "Gift", True)], [("check", "Paid", True)])
    assert lines(text)[2:] == [
        '~ checkbox "Gift" checked @ (was unchecked)',
        '~ checkbox "Paid" checked @ (was unchecked)',
    ]


def test_a_step_that_reads_gives_its_text_and_no_diff(desktop, form):
    text = run(desktop, step("find", role="button", ref_id=None), {"tool": "wait", "ms": 5})
    assert lines(text) == ['1. find: button "Send" @', "2. wait: waited 5 ms"]


def test_a_batch_has_the_same_text_and_the_diff_as_json(desktop, form):
    entries = json.dumps([{"command": "toggle", "args": {"ref_id": "checkbox"}}])
    text = desktop.api().run("batch", commands_json=entries, format="text")
    assert lines(text)[1:] == ['~ checkbox "Gift" checked @ (was unchecked)']
    reply = desktop.api().run("batch", commands_json=entries, diff=True)
    [change] = reply["diff"]["changed"]
    assert (change["was"]["states"], change.get("states")) == (["checked"], None)
    assert "diff" not in desktop.api().run("batch", commands_json=entries)


@pytest.mark.parametrize(
    ("bad", "cause"),
    [
        ("click", "not an object"),
        ({"ref_id": "button"}, "no action"),
        ({"action": "screenshot"}, "is no action"),
        ({"action": "desktop stop"}, "is no action"),
        ({"action": "click"}, "needs the argument 'ref_id'"),
        ({"action": "launch", "app": "xterm", "args": ["-e"]}, "no argument 'args'"),
        ({"command": "clipboard-set", "args": {"image": "a.png"}}, "no argument 'image'"),
    ],
)
def test_a_step_can_do_only_what_another_tool_can(desktop, form, bad, cause):
    with pytest.raises(DeskhandError, match=f"Step 2: .*{cause}"):
        run(desktop, step("click", "button"), bad)
    assert form.log == []
