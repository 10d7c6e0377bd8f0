"""Identity: an action reaches the element that was meant, or none."""

import random
import re

import pytest

from deskhand import DeskhandError
from deskhand.backends.quirks import Quirks
from tests.engine.memory.widgets import Button, Field, Label, List, Radio, Row

PEOPLE = ("Alice", "Bob", "Carol")


def people(**options):
    return List("People", *(Row(name, Button("Delete", **options)) for name in PEOPLE))


def test_a_ref_reaches_its_own_twin(desktop):
    app = desktop.launch(people())
    for ref in reversed(desktop.refs("button")):
        desktop.run("click", ref)
    assert app.log == [("click", f"Delete of {name}") for name in reversed(PEOPLE)]


def test_a_ref_follows_its_row_to_another_position(desktop):
    app = desktop.launch(people())
    alice = desktop.refs("button")[0]
    app["People"].children.reverse()
    desktop.run("click", alice)
    assert app.log == [("click", "Delete of Alice")]


def test_a_ref_into_a_reused_row_is_stale_at_once(desktop, clock):
    app = desktop.launch(people())
    alice = desktop.refs("button")[0]
    app["People"].show("Bob", "Carol", "Dave")
    error = desktop.fail("click", alice)
    assert (error.code, error.retry) == ("STALE_REF", "safe")
    assert re.search("Alice.* is now .*Bob", error.message)
    assert clock.now < 0.1
    assert app.received == []


def test_a_ref_to_a_removed_row_is_stale(desktop):
    app = desktop.launch(people())
    alice = desktop.refs("button")[0]
    app["People"].children[0].remove()
    assert desktop.fail("click", alice).code == "STALE_REF"
    assert app.received == []


def test_a_ref_to_a_renamed_button_can_be_read_but_not_clicked(desktop):
    app = desktop.launch(Button("Play"))
    ref = desktop.ref("button")
    app["Play"].rename("Pause")
    assert desktop.run("get", ref)["value"] == "Pause"
    assert desktop.fail("click", ref).code == "STALE_REF"
    assert app.received == []


def test_a_ref_survives_the_rebuilding_of_its_row(desktop):
    app = desktop.launch(people())
    bob = desktop.refs("button")[1]
    app["People"].remove()
    app.window.add(people())
    desktop.run("click", bob)
    assert app.log == [("click", "Delete of Bob")]


def test_no_look_alike_stands_in_for_a_twin(desktop):
    app = desktop.launch(List("People", *(Row("Bob", Button("Delete")) for _ in range(2))))
    first = desktop.refs("button")[0]
    app["People"].children[0].remove()
    assert desktop.fail("click", first).code == "AMBIGUOUS_TARGET"
    assert app.received == []


def test_a_ref_into_a_dialog_that_asks_something_else_is_stale(desktop):
    app = desktop.launch()
    app.open("Confirm", Label("Delete the draft?"), Button("Yes"), modal=True)
    yes = desktop.ref("button")
    app["Delete the draft?"].rename("Delete everything?")
    assert desktop.fail("click", yes).code == "STALE_REF"
    assert app.received == []


def test_a_ref_does_not_pass_to_a_restarted_app(desktop):
    old = desktop.launch(Button("Save"))
    ref = desktop.ref("button")
    old.end()
    new = desktop.launch(Button("Save"))
    assert desktop.fail("click", ref).code == "WINDOW_NOT_FOUND"
    assert new.received == []


def test_a_ref_outlives_its_engine(desktop):
    app = desktop.launch(people())
    carol = desktop.refs("button")[2]
    desktop.restart_engine()
    desktop.run("click", carol)
    assert app.log == [("click", "Delete of Carol")]


def test_a_ref_needs_no_read_of_its_whole_window(desktop, clock):
    app = desktop.launch(people())
    bob = desktop.refs("button")[1]
    app.read_takes = 60
    desktop.run("click", bob)
    assert app.log == [("click", "Delete of Bob")]
    assert clock.now < 0.1


def test_an_ambiguous_locator_offers_refs_that_work(desktop):
    app = desktop.launch(people())
    error = desktop.fail("click", "button:Delete")
    assert (error.code, app.received) == ("AMBIGUOUS_TARGET", [])
    [bob] = (each for each in error.details["candidates"] if "Bob" in each["element"])
    desktop.run("click", bob["ref_id"])
    assert app.log == [("click", "Delete of Bob")]


def test_within_narrows_a_locator(desktop):
    app = desktop.launch(people())
    desktop.run("click", "button:Delete", within="row:Carol")
    assert app.log == [("click", "Delete of Carol")]


def test_a_modal_dialog_limits_a_locator_to_itself(desktop):
    app = desktop.launch(Field("Name"))
    dialog = app.open("Rename", Field("Name"), modal=True)
    desktop.run("set-value", "textfield:Name", value="Ada")
    assert (dialog["Name"].value, app.window["Name"].value) == ("Ada", "")


def test_a_partly_read_window_proves_no_locator(desktop):
    app = desktop.launch(Button("Delete"), Button("Delete"))
    app.read_takes = 60
    error = desktop.fail("click", "button:Delete")
    assert (error.code, error.details["kind"]) == ("TIMEOUT", "locator_incomplete")
    assert app.received == []


def test_a_row_reused_while_its_button_is_disabled_gets_no_click(desktop):
    app = desktop.launch(people(states="disabled"))
    alice, row = desktop.refs("button")[0], app["People"].children[0]
    app.after(1, row.show, "Dave")
    app.after(1, row["Delete"].enable)
    assert desktop.fail("click", alice).code == "STALE_REF"
    assert app.received == []


@pytest.mark.parametrize("lag_ms", [0, 250])
def test_a_ref_is_checked_again_under_the_lease(desktop, clock, lag_ms):
    # The rows change just before the lease is given up, so a tree that lags is still behind.
    sort = Button("Sort", takes=2, delay=1.99)
    app = desktop.launch(people(), sort, quirks=Quirks(lag_ms=lag_ms))
    app["Sort"].then = lambda: app["People"].show("Carol", "Bob", "Alice")
    alice = desktop.refs("button", "Delete")[0]
    desktop.start("click", "button:Sort")
    clock.advance(0.5)
    assert desktop.fail("click", alice).code == "STALE_REF"
    assert app.log == [("click", "Sort")]


def test_a_locator_is_resolved_again_if_its_row_was_reused_before_the_lease(desktop, clock):
    app = desktop.launch(people(), Button("Sort", takes=2, delay=1))
    app["Sort"].then = lambda: app["People"].show("Carol", "Bob", "Alice")
    desktop.start("click", "button:Sort")
    clock.advance(0.5)
    desktop.run("click", "button:Delete", within="row:Alice")
    assert app.log == [("click", "Sort"), ("click", "Delete of Alice")]


def test_the_last_check_waits_for_a_tree_that_lags(desktop):
    app = desktop.launch(people(), quirks=Quirks(lag_ms=250))
    alice = desktop.refs("button")[0]
    with app.changing():
        app["People"].show("Bob", "Carol", "Dave")
    assert desktop.fail("click", alice).code == "STALE_REF"
    assert app.received == []


def test_a_row_reused_while_the_pointer_is_aimed_gets_no_click(desktop):
    app = desktop.launch(people())
    alice = desktop.refs("button")[0]
    # The pointer waits 40 ms for its target to come to rest.
    app.after(0.03, app["People"].show, "Bob", "Carol", "Dave")
    assert desktop.fail("click", alice, real_input="preferred").code == "STALE_REF"
    assert app.received == []


def test_a_row_reused_during_the_undo_capture_gets_no_action(desktop):
    rows = (Row(name, Radio("Yes"), Radio("No", states="checked")) for name in PEOPLE)
    app = desktop.launch(List("People", *rows))
    alice = desktop.refs("radiobutton")[0]
    # To learn which radio button was checked before, the whole window is read.
    app.read_takes = 0.5
    app.during_read = lambda: app.after(0.25, app["People"].show, "Bob", "Carol", "Dave")
    assert desktop.fail("check", alice).code == "STALE_REF"
    assert app.received == []


@pytest.mark.parametrize("seed", range(8))
def test_racing_callers_never_act_on_another_record(desktop, clock, seed):
    """Each click reuses, moves or rebuilds the rows, while other callers wait with older refs."""
    chance = random.Random(seed)
    lag_ms = chance.choice([0, 100, 250])
    app = desktop.launch(List("People"), quirks=Quirks(lag_ms=lag_ms))
    rows, names = app["People"], [*PEOPLE, "Dave", "Erin"]

    def rebuild():
        for row in list(rows.children):
            row.remove()
        for name in chance.sample(names, 4):
            rows.add(Row(name, Field("Note", takes=chance.uniform(0.01, 0.3), then=upset)))

    def upset():
        chance.choice([rebuild, reuse, lambda: chance.shuffle(rows.children)])()

    def reuse():
        rows.show(*chance.sample(names, 4))

    rebuild()
    calls = {}
    for round_ in range(5):
        clock.advance(1)
        seen = zip(desktop.refs("textfield"), [row.record for row in rows.children], strict=True)
        for ref, record in chance.sample(list(seen), 4):
            text = f"{record} {round_}"
            calls[text] = desktop.start("set-value", ref, value=text, timeout_ms=30_000)
            clock.advance(chance.uniform(0, 0.2))
        for call in calls.values():
            call.reply()

    assert [title for _, title, _ in app.log] == [f"Note of {t.split()[0]}" for *_, t in app.log]
    assert sorted(text for *_, text in app.log) == sorted(filter(lambda t: sent(calls[t]), calls))
    assert 5 <= len(app.log) < len(calls)


def sent(call):
    try:
        call.result()
    except DeskhandError as error:
        return error.retry != "safe"
    return True
