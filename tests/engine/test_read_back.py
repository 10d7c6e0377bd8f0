"""Read-back: `delivered_verified` is said only of what the app shows afterwards."""

import json

import pytest

from deskhand.backends.protocol import Reply, Route, Scroller
from deskhand.backends.quirks import Quirks
from tests.engine.memory.backend import MemoryActor
from tests.engine.memory.widgets import (
    Button,
    CheckBox,
    ComboBox,
    Expander,
    Fault,
    Field,
    List,
    Radio,
    Row,
    Slider,
    Widget,
)

# A command, its locator and arguments, and what the form logs for it.
CHANGES = [
    ("set-value", "textfield", {"value": "Eve"}, ("edit", "Name", "Eve")),
    ("type", "textfield", {"text": "m"}, ("edit", "Name", "Adam")),
    ("clear", "textfield", {}, ("edit", "Name", "")),
    ("set-value", "slider", {"value": "7.0"}, ("edit", "Volume", "7")),
    ("check", "checkbox:Gift", {}, ("check", "Gift", True)),
    ("uncheck", "checkbox:News", {}, ("check", "News", False)),
    ("toggle", "checkbox:News", {}, ("check", "News", False)),
    ("check", "radiobutton:Air", {}, ("check", "Air", True)),
    ("expand", "disclosure:More", {}, ("expand", "More", True)),
    ("collapse", "disclosure:Less", {}, ("expand", "Less", False)),
    ("select", "listbox", {"value": "Bob"}, ("select", "People", "Bob")),
    ("select", "listbox", {"row": 2}, ("select", "People", "Bob")),
    ("select", "combobox", {"value": "Large"}, ("select", "Size", "Large")),
]
each_change = pytest.mark.parametrize(
    ("command", "target", "args", "logged"), CHANGES, ids=[" ".join(c[:2]) for c in CHANGES]
)
ROUTES = ("Toggle", "Expand", "set_text", "insert_text", "set_number", "select")


@pytest.fixture
def form(desktop):
    return desktop.launch(
        Field("Name", "Ada"),
        Slider("Volume"),
        CheckBox("Gift"),
        CheckBox("News", states="checked"),
        Widget("Post", Radio("Sea", states="checked"), Radio("Air")),
        Expander("More"),
        Expander("Less", states="expanded"),
        List("People", Row("Alice", states="selected"), Row("Bob")),
        ComboBox("Size", "Small", "Large"),
    )


@each_change
@pytest.mark.parametrize("delay", [0, 1.5])
def test_a_change_is_verified_once_it_shows(desktop, form, command, target, args, logged, delay):
    for widget in form.window.walk():
        widget.delay = delay
    reply = desktop.run(command, target, **args)
    assert form.log == [logged]
    assert reply["disposition"] == {"delivery": "delivered_verified", "retry": "unsafe"}
    assert reply["steps"][-1]["verified"] is True


@each_change
def test_a_change_that_never_shows_is_contradicted(desktop, form, command, target, args, logged):
    for widget in form.window.walk():
        widget.faults = dict.fromkeys(ROUTES, Fault.LIES)
    error = desktop.fail(command, target, **args)
    assert (error.code, error.details["kind"]) == ("ACTION_FAILED", "post_action_verification")
    assert (error.delivery, error.retry) == ("delivered_unverified", "unsafe")
    assert error.details["after_action"]["steps"][-1]["verified"] is False
    assert (len(form.received), form.log) == (1, [])


@pytest.mark.parametrize(
    ("command", "target", "args"),
    [
        ("check", "checkbox:News", {}),
        ("uncheck", "checkbox:Gift", {}),
        ("expand", "disclosure:Less", {}),
        ("collapse", "disclosure:More", {}),
        ("select", "listbox", {"value": "Alice"}),
        ("select", "combobox", {"value": "Small"}),
        ("type", "textfield", {"text": ""}),
    ],
)
def test_nothing_is_sent_for_a_state_that_holds(desktop, form, command, target, args):
    reply = desktop.run(command, target, **args)
    assert reply["disposition"] == {"delivery": "not_delivered", "retry": "safe"}
    assert [step["outcome"] for step in reply["steps"]] == ["skipped"]
    assert form.received == []


def test_a_field_that_shows_its_value_is_no_proof_that_the_app_took_it(desktop, form):
    reply = desktop.run("set-value", "textfield", value="Eve")
    assert reply["post_state"]["value"] == "Eve"
    assert reply["details"]["verification_scope"] == "element_value"
    assert reply["details"]["application_commit"] == "not_verified"


@pytest.mark.parametrize(
    ("target", "value", "kept"), [("textfield", "ab12", "12"), ("slider", "150", "100")]
)
def test_a_value_that_the_app_altered_is_reported(desktop, target, value, kept):
    desktop.launch(Field("Code", accept=lambda text: text[2:]), Slider("Volume", highest=100))
    error = desktop.fail("set-value", target, value=value)
    assert error.details["kind"] == "post_action_verification"
    assert error.details["post_state"]["value"] == kept


def test_a_long_value_is_compared_to_its_end(desktop):
    app = desktop.launch(Field("Essay", accept=lambda text: text[:5000]))
    assert desktop.run("set-value", "textfield", value="x" * 5000)["steps"][-1]["verified"]
    error = desktop.fail("set-value", "textfield", value="y" * 5001)
    assert error.details["kind"] == "post_action_verification"
    assert app["Essay"].value == "y" * 5000


def test_a_mixed_check_box_is_not_taken_for_a_checked_one(desktop):
    app = desktop.launch(CheckBox("All", states="checked indeterminate"))
    app["All"].faults = {"Toggle": Fault.LIES}
    assert desktop.fail("check", "checkbox").details["kind"] == "post_action_verification"
    assert app.received == ["Toggle"]


def test_a_control_that_renames_itself_is_read_back(desktop):
    app = desktop.launch(CheckBox("Off", then=lambda: app["Off"].rename("On")))
    assert desktop.run("check", "checkbox")["disposition"]["delivery"] == "delivered_verified"


@pytest.mark.parametrize(("command", "argument"), [("set-value", "value"), ("type", "text")])
def test_a_secure_field_is_written_and_never_read(desktop, command, argument):
    app = desktop.launch(Field("Password", states="secure"))
    reply = desktop.start(command, "textfield", **{argument: "hunter2"}).reply()
    assert app["Password"].value == "hunter2"
    assert reply["data"]["disposition"]["delivery"] == "delivered_unverified"
    assert reply["data"]["details"]["verification_reason"] == "secure_field"
    assert "hunter2" not in json.dumps(reply)


@pytest.mark.parametrize(
    "fate",
    [lambda app: app["Agree"].remove(), lambda app: app.end(), lambda app: app.hang()],
    ids=["element goes", "app ends", "app hangs"],
)
def test_what_cannot_be_read_back_is_unverified_and_no_failure(desktop, fate):
    app = desktop.launch(CheckBox("Agree", then=lambda: fate(app)))
    reply = desktop.run("check", "checkbox")
    assert reply["disposition"] == {"delivery": "delivered_unverified", "retry": "unsafe"}
    assert reply["details"]["verification_reason"] == "insufficient_evidence"
    assert app.log == [("check", "Agree", True)]


def test_a_window_that_stays_open_contradicts_close_window(desktop):
    app = desktop.launch()
    app.hang()
    error = desktop.fail("close-window", app="shop")
    assert (error.details["kind"], error.retry) == ("post_action_verification", "unsafe")
    app.resume()
    reply = desktop.run("close-window", app="shop")
    assert (reply["disposition"]["delivery"], app.windows) == ("delivered_verified", [])


@pytest.mark.parametrize("seconds", [0.03, 0.15, 0.4])
@pytest.mark.parametrize("lag_ms", [0, 250])
def test_a_value_that_the_app_puts_back_is_a_failure(desktop, seconds, lag_ms):
    app = desktop.launch(Field("Code", "old"), quirks=Quirks(lag_ms=lag_ms))
    app["Code"].then = lambda: app.after(seconds, setattr, app["Code"], "value", "old")
    error = desktop.fail("set-value", "textfield", value="new")
    assert (error.code, error.delivery) == ("ACTION_FAILED", "delivered_unverified")
    assert error.details["post_state"]["value"] == app["Code"].value == "old"


def test_a_tick_that_the_app_takes_back_is_a_failure(desktop):
    app = desktop.launch(CheckBox("Sync"))
    app["Sync"].then = lambda: app.after(0.3, app["Sync"].set_state, "checked", False)
    assert "was put back" in desktop.fail("check", "checkbox").message


def test_other_commands_run_while_a_value_is_watched(desktop):
    app = desktop.launch(Field("Name", "Ada"))
    first = desktop.start("set-value", "textfield", value="Eve")
    second = desktop.start("set-value", "textfield", value="Ada")
    assert first.result()["details"]["verification_reason"] == "changed_afterwards"
    assert second.result()["disposition"]["delivery"] == "delivered_verified"
    assert second.ended - first.ended < 0.2
    assert app.log == [("edit", "Name", "Eve"), ("edit", "Name", "Ada")]


def test_another_records_tick_does_not_verify_an_ignored_check(desktop):
    row = Row("Alice", CheckBox("VIP", faults={"Toggle": Fault.LIES}))
    app = desktop.launch(List("People", row, Row("Bob", CheckBox("VIP"))))
    app.after(0.5, lambda: (row.show("Cy"), row["VIP"].set_state("checked")))
    reply = desktop.run("check", "checkbox", within="row:Alice")
    assert reply["disposition"]["delivery"] == "delivered_unverified"
    assert (reply["details"]["verification_reason"], app.log) == ("record_changed", [])


def test_a_question_that_keeps_a_window_open_has_its_answers_listed(desktop):
    app = desktop.launch()
    app.window.close = lambda: app.open("Save?", Button("Discard"), Button("Save"), modal=True)
    error = desktop.fail("close-window", app="shop")
    assert error.details["buttons"] == ['button="Discard"', 'button="Save"']


@pytest.mark.parametrize(("lands_at", "is_verified"), [(53, True), (0, False), (50, False)])
def test_a_scroll_is_verified_only_in_its_direction(desktop, monkeypatch, lands_at, is_verified):
    positions = [50]

    async def jump():
        positions.append(lands_at)
        return Reply.ACCEPTED

    async def scroller(self, element, deadline, *, vertical):
        return Scroller(element.place, positions[-1], 0, 100, 3, lambda _: Route("bar", jump))

    monkeypatch.setattr(MemoryActor, "scroller", scroller)
    desktop.launch(Field("Code", "old"))
    if is_verified:
        reply = desktop.run("scroll", "textfield", direction="down")
        assert reply["disposition"]["delivery"] == "delivered_verified"
    else:
        assert desktop.fail("scroll", "textfield", direction="down").code == "ACTION_FAILED"
