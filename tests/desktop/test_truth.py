"""A seeded part of the truth benchmark, in each toolkit."""

import contextlib

import pytest

from benchmarks.truth.apps import TOOLKITS, WebApp
from benchmarks.truth.rounds import Round, play
from benchmarks.truth.verdict import REF_REFUSED, REFUSED
from tests.harness import eventually

ACTIONS = 20


SLOW = {name: pytest.param(name, marks=pytest.mark.extended) for name in ("swing", "webkit")}


@pytest.mark.parametrize("toolkit", [SLOW.get(name, name) for name in TOOLKITS])
def test_no_reply_is_false_and_few_requests_are_refused(toolkit):
    faults = [fault.name for fault in play(Round(toolkit, 0, ACTIONS)).faults]
    assert [each for each in faults if each not in (REF_REFUSED, REFUSED)] == []
    assert len(faults) <= ACTIONS // 5


@pytest.mark.parametrize("toolkit", ["gtk3", pytest.param("qt6", marks=pytest.mark.extended)])
def test_nor_is_a_diff_in_a_large_window(toolkit):
    faults = [fault.name for fault in play(Round(toolkit, 0, ACTIONS, large=True)).faults]
    assert [each for each in faults if each not in (REF_REFUSED, REFUSED)] == []


def test_a_choice_that_a_page_made_by_script_is_read_and_kept(desk):
    with contextlib.closing(TOOLKITS["chromium"](desk)) as app:
        scope, first = ("--app", app.name), app.state["current"]
        desk.ok("select", "combobox:Plan", "Pro", *scope)
        app.tell("go_to", next(name for name in app.state["people"] if name != first))
        desk.ok("set-value", "textfield:Note", "away", *scope)
        app.tell("go_to", first)
        desk.ok(
            "wait", "--element", "combobox:Plan", "--predicate", "value", "--value", "Pro", *scope
        )
        desk.ok("select", "combobox:Plan", "Pro", *scope)
        app.settle()
        assert app.state["people"][first]["plan"] == "Pro"


@pytest.mark.extended
def test_a_list_whose_options_webkit_has_lost_is_not_called_empty(desk):
    with contextlib.closing(WebApp(desk, "webkit")) as app:
        scope = ("--app", app.name)
        desk.ok("wait", "--element", "option:Cy Novak", *scope)
        app.tell("sort")
        eventually(lambda: desk.ok("find", "--role", "option", *scope).get("complete") is False)
        desk.fails("ACTION_NOT_SUPPORTED", "select", "listbox:People", "Cy Novak", *scope)
        desk.ok("focus", "listbox:People", *scope)
        desk.ok("type-text", "Cy", *scope)
        eventually(lambda: app.state["current"] == "Cy Novak")


@pytest.mark.extended
@pytest.mark.parametrize("toolkit", ["swing", "webkit"])
def test_a_choice_reaches_each_record_and_no_other_control(desk, toolkit):
    with contextlib.closing(TOOLKITS[toolkit](desk)) as app:
        scope = ("--app", app.name)
        desk.ok("set-value", f"{app.roles['spin']}:Price", "42", *scope)
        for name in [*app.state["people"]][:3]:
            app.tell("go_to", name)
            desk.ok("select", "combobox:Plan", "Not Pro", *scope)
            desk.ok("click", "button:Explain", *scope)
            desk.ok("click", "button:Accept", *scope)
            eventually(lambda: not app.state["asking"])
        people = [*app.state["people"].values()]
        assert [each["plan"] for each in people] == ["Not Pro"] * 3 + ["Free"]
        assert [each["price"] for each in people[1:]] == ["3.0"] * 3


@pytest.mark.extended
def test_nothing_is_pressed_behind_a_modal_dialog_in_swing(desk):
    with contextlib.closing(TOOLKITS["swing"](desk)) as app:
        call = desk.ref(app.name, "button", "Call")
        desk.ok("click", "button:Explain", "--app", app.name)
        desk.ok("wait", "--element", "button:Accept", "--app", app.name)
        app.forget()
        assert "Question" in desk.call("click", call, "--headless")["error"]["message"]
        app.settle()
        assert [event for state in app.reports[1:] for event in state["log"]] == []
