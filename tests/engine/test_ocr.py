"""Drawn text as elements, with a stand-in for the recogniser. The pointer's place is the judge."""

import re

import pytest

from deskhand.core.geometry import Rect
from deskhand.core.tree import Gap
from deskhand.spec import COMMANDS
from deskhand.spec.actions import ElementAction
from tests.engine.memory.ocr import FAINT, LIT, Drawn
from tests.engine.memory.widgets import Button, Field, Label, Widget

REAL = {"real_input": "allowed"}


def drawn_app(desktop, *lines, name="shop"):
    """An app with no tree, and its texts. A line's texts are parted by |."""
    desktop.ocr.available = True
    app = desktop.launch(name=name)
    app.window.has_tree = False
    texts = [
        Drawn(app.window, text, 120 + 150 * column, 130 + 30 * row)
        for row, line in enumerate(lines)
        for column, text in enumerate(line.split("|"))
    ]
    return app, texts


def view(desktop, command="snapshot", target=None, **args):
    text = desktop.run(command, target, format="text", **args)
    return re.sub(r" @\w+:e\d+", " @", text).splitlines()


def names(desktop, **args):
    return [each["name"] for each in desktop.run("find", role="text", **args)["matches"]]


def clicks(desktop, target, text, **args):
    desktop.backend.input.pointer = None
    desktop.run("click", target, **REAL, **args)
    return text.bounds.contains(desktop.backend.input.pointer)


def refused(desktop, app, target, **args):
    before = len(app.received)
    error = desktop.fail("click", target, **REAL, **args)
    assert len(app.received) == before
    return error.code.value


def cover(desktop, *area):
    other = desktop.launch(name="bank")
    other.window.bounds = Rect(*area)
    return other


def test_drawn_text_is_listed_in_reading_order_and_marked(desktop):
    app, _ = drawn_app(desktop, "Orders", "Order 17|Delete")
    Drawn(app.window, "Help", 400, 128, FAINT)
    *lines, note = view(desktop)
    assert lines[1:] == [
        " group partly-read ocr @",
        "  row",
        '   text "Orders" ocr @',
        '   text "Help" ocr doubtful @',
        "  row",
        '   text "Order 17" ocr @',
        '   text "Delete" ocr @',
    ]
    assert "read from pixels" in note
    assert desktop.run("read", "window")["text"] == "Orders\tHelp\nOrder 17\tDelete"
    assert desktop.run("find", name="Basket")["complete"] is False


@pytest.mark.parametrize(("command", "args"), [("snapshot", {}), ("click", {"ref_id": ":Save"})])
def test_without_the_extra_the_refusal_names_it(desktop, command, args):
    drawn_app(desktop, "Save")
    desktop.ocr.available = False
    assert "[ocr]" in desktop.fail(command, **args).suggestion
    desktop.launch(Button("Save"))
    assert "[ocr]" in desktop.fail(command, ocr=True, **args).suggestion


def test_so_does_a_diff_that_was_to_read_drawn_text(desktop):
    desktop.launch(Button("Save"))
    assert "[ocr]" in desktop.run("press", combo="f5", ocr=True, diff=True)["diff"]["suggestion"]


def test_a_locator_with_a_controls_role_is_told_the_way(desktop):
    drawn_app(desktop, "Save")
    assert 'text="Save"' in desktop.fail("click", 'button="Save"').suggestion
    assert desktop.ocr.asked == []


def test_a_click_needs_real_input(desktop):
    app, _ = drawn_app(desktop, "Save")
    assert desktop.fail("click", ":Save").code.value == "POLICY_DENIED"
    assert app.received == []


@pytest.mark.parametrize(
    "change", [lambda t: t.show("Delete"), lambda t: t.show(""), lambda t: t.show("Submit all")]
)
def test_a_ref_is_stale_once_its_pixels_show_something_else(desktop, change):
    app, [text] = drawn_app(desktop, "Submit")
    ref = desktop.ref("text", "Submit")
    change(text)
    Drawn(app.window, "Submit", 120, 300)
    assert refused(desktop, app, ref) == "STALE_REF"


def test_a_ref_outlasts_a_highlight_a_move_of_its_window_and_the_engine(desktop):
    app, [text] = drawn_app(desktop, "Submit")
    ref = desktop.ref("text", "Submit")
    text.show("Submit", LIT)
    assert clicks(desktop, ref, text)
    app.window.bounds, text.x = app.window.bounds.moved(200, 0), text.x + 200
    text.show("Submit")
    desktop.restart_engine()
    assert clicks(desktop, ref, text)


@pytest.mark.parametrize("moment", [0.3, 1.1, 1.3])
def test_a_change_while_the_pixels_are_being_read_is_seen(desktop, moment):
    app, [text] = drawn_app(desktop, "Submit")
    ref = desktop.ref("text", "Submit")
    desktop.ocr.takes = 1
    text.show("Submit", LIT)
    app.after(0.9, Drawn, app.window, "Tip", 120, 400)
    app.after(moment, text.show, "Delete")
    assert refused(desktop, app, ref) == "STALE_REF"


@pytest.mark.parametrize(
    "lines",
    [
        ("Order 17|Delete", "Order 20|Delete"),
        ("Order 17", "Delete", "Order 20", "Delete"),
        ("Order 17", "Edit|Delete"),
    ],
)
def test_a_ref_is_stale_once_it_stands_by_another_record(desktop, lines):
    app, [record, *_] = drawn_app(desktop, *lines)
    ref = desktop.refs("text", "Delete")[0]
    record.show("Order 28")
    assert refused(desktop, app, ref) == "STALE_REF"


def test_a_ref_outlasts_its_callers_typing_and_a_status_line(desktop):
    app, [name, save, status] = drawn_app(desktop, "Ad", "Save", "Ready")
    ref = desktop.ref("text", "Save")
    typing = desktop.start("type-text", text="a" * 20, **REAL)
    app.after(0.1, name.show, "Ada")
    typing.result()
    status.show("Syncing")
    assert clicks(desktop, ref, save)


def test_twins_are_ambiguous_until_their_row_is_named(desktop):
    app, texts = drawn_app(desktop, "Order 17|Delete", "Order 28|Delete")
    error = desktop.fail("click", ":Delete", **REAL)
    assert (error.code.value, app.received) == ("AMBIGUOUS_TARGET", [])
    assert clicks(desktop, error.details["candidates"][0]["ref_id"], texts[1])
    assert clicks(desktop, ":Delete", texts[3], within='row="Order 28"')


def test_a_doubtful_reading_is_clicked_only_by_its_ref(desktop):
    app, [text] = drawn_app(desktop, "Invoice 2041")
    text.show(text.text, FAINT)
    [candidate] = desktop.fail("click", ":Invoice 2041", **REAL).details["candidates"]
    assert app.received == []
    assert desktop.run("click", candidate["ref_id"], **REAL)["element"]["doubtful"]


@pytest.mark.parametrize("locator", [":open", "text~/O.e/", 'text >> has-text~"Open"'])
def test_a_part_of_a_line_is_clicked_where_it_stands(desktop, locator):
    app, _ = drawn_app(desktop, "Open Delete Close Op")
    desktop.run("click", locator, **REAL)
    assert Rect(120, 130, 32, 12).contains(desktop.backend.input.pointer)
    assert refused(desktop, app, ":Op") == "ACTION_FAILED"


def test_only_what_changed_is_read_again(desktop):
    _, [status, *_] = drawn_app(desktop, "Waiting", "Submit", "Cancel")
    desktop.run("snapshot"), desktop.run("snapshot")
    status.show("Order 4471 saved")
    assert names(desktop) == ["Order 4471 saved", "Submit", "Cancel"]
    whole, (width, height) = desktop.ocr.asked
    assert (whole, width < 200, height < 30) == ((600, 600), True, True)


def test_a_blinking_caret_is_not_read(desktop):
    app, [count] = drawn_app(desktop, "3")
    desktop.run("snapshot")
    app.window.drawn.append((Rect(count.x + 8, count.y - 2, 1, 16), (255, 255, 255)))
    assert (names(desktop), len(desktop.ocr.asked)) == (["3"], 1)


def test_a_locator_works_below_a_text_that_keeps_changing(desktop):
    app, [score, stop] = drawn_app(desktop, "Score 0", "Stop")
    for tick in range(1, 300):
        app.after(tick / 50, score.show, f"Score {tick}")
    assert clicks(desktop, ":Stop", stop)


def test_a_diff_has_the_texts_that_came_and_went(desktop):
    app, [status, *_] = drawn_app(desktop, "Waiting", "Name", "Submit")
    desktop.run("snapshot")
    app.after(0.3, lambda: (status.show("Saved"), Drawn(app.window, "Ada", 300, 160)))
    assert view(desktop, "click", ":Submit", diff=True, **REAL)[1:] == [
        '+ text "Saved" ocr @',
        '+ text "Ada" ocr @',
        '- text "Waiting" ocr',
    ]
    assert view(desktop, "click", ":Submit", diff=True, **REAL)[1:] == ["no change"]


def test_waits_see_drawn_text_come_and_go(desktop):
    app, [status, _] = drawn_app(desktop, "Waiting", "Go")
    app.after(2, status.show, "Saved")
    assert desktop.run("wait", text="Saved")["element"]["ocr"]
    app.after(2, status.show, "Done")
    assert desktop.run("click", ":Go", wait_for=":Done", **REAL)["element"]["name"] == "Done"
    app.after(2, status.show, "")
    assert desktop.run("snapshot", wait_for_gone=":Done")["elapsed_ms"] >= 2000


def test_the_first_look_takes_nothing_from_the_timeout(desktop):
    _, [text] = drawn_app(desktop, "Save")
    desktop.ocr.takes = 12
    assert clicks(desktop, ":Save", text, timeout_ms=1000)


def test_a_reading_that_is_given_up_serves_the_next_command(desktop):
    drawn_app(desktop, "Save")
    desktop.ocr.takes = 40
    assert desktop.fail("snapshot").code.value == "TIMEOUT"
    assert (names(desktop), len(desktop.ocr.asked)) == (["Save"], 1)


def test_what_is_covered_is_not_read_nor_said_to_be_gone(desktop):
    app, _ = drawn_app(desktop, "Top", "Don't Save", "Balance", "End")
    app.after(0.3, cover, desktop, 100, 155, 66, 50)
    lines = view(desktop, "press", combo="f5", app="shop", diff=True)
    assert not [line for line in lines if line.startswith("- ")]
    found = desktop.run("find", role="text", app="shop")
    assert [each["name"] for each in found["matches"]] == ["Top", "End"]
    assert "covered" in found["suggestion"]
    gone = desktop.fail("snapshot", app="shop", wait_for_gone=":Balance", wait_timeout=500)
    assert gone.code.value == "TIMEOUT"


def test_the_pixels_that_a_cover_left_behind_are_not_read(desktop):
    app, _ = drawn_app(desktop, "Top")
    other, theirs = cover(desktop, 100, 300, 300, 100), Drawn(app.window, "Balance", 150, 340)
    assert names(desktop, app="shop") == ["Top"]
    other.end()
    assert names(desktop) == ["Top"]
    theirs.show("Mine")
    assert names(desktop) == ["Top", "Mine"]


@pytest.mark.parametrize("by_ref", [True, False])
def test_a_click_raises_a_covered_window_before_it_looks(desktop, by_ref):
    _, [save, _] = drawn_app(desktop, "Save", "Save all")
    target = desktop.ref("text", "Save", exact=True) if by_ref else ":Save"
    other = cover(desktop, 100, 100, 300, 45)
    assert clicks(desktop, target, save, app="shop")
    assert other.received == []


def test_limits_on_apps_hold(desktop):
    drawn_app(desktop, "Save")
    ref = desktop.ref("text", "Save")
    assert desktop.fail("get", ref, deny_app=["shop"]).code.value == "POLICY_DENIED"
    cover(desktop, 100, 300, 300, 100)
    assert desktop.fail("snapshot", app="shop", deny_app=["bank"]).code.value == "POLICY_DENIED"


def test_a_masked_password_is_left_out(desktop):
    drawn_app(desktop, "Password|*******")
    assert names(desktop) == ["Password"]


def with_canvas(desktop):
    """The canvas lies from 160 to 250, and holds a password field at 190."""
    desktop.ocr.available = True
    canvas = Widget("", Field("PIN", states="secure"), Widget())
    canvas.missing = Gap.DRAWN
    app = desktop.launch(Label("Map"), canvas, Button("Save"))
    places = {"Map": 135, "Save": 165, "1234": 195, "Harbour": 225}
    return app, {text: Drawn(app.window, text, 120, y) for text, y in places.items()}


def test_ocr_reads_only_blind_spots_and_no_secure_field(desktop):
    _, texts = with_canvas(desktop)
    assert (names(desktop, states=["ocr"]), desktop.ocr.asked) == ([], [])
    assert names(desktop, states=["ocr"], ocr=True) == ["Save", "Harbour"]
    assert clicks(desktop, ":Harbour", texts["Harbour"], ocr=True)


@pytest.mark.parametrize("ocr", [True, False])
def test_drawn_text_makes_no_other_ref_stale(desktop, ocr):
    app, texts = with_canvas(desktop)
    ref = re.search(r'button "Save" (\S+)', desktop.run("snapshot", ocr=ocr, format="text"))[1]
    texts["Harbour"].show("Airport")
    desktop.run("click", ref, ocr=not ocr)
    assert app.log == [("click", "Save")]


def test_a_ref_to_drawn_text_needs_no_flag(desktop):
    app, texts = with_canvas(desktop)
    ref = desktop.ref("text", "Harbour", ocr=True)
    app.after(0.4, texts["Harbour"].show, "Chosen")
    assert '+ text "Chosen" ocr @' in view(desktop, "click", ref, diff=True, **REAL)
    assert refused(desktop, app, ref) == "STALE_REF"


def test_a_write_to_drawn_text_is_told_why_it_cannot_be(desktop):
    drawn_app(desktop, "Name")
    assert "read from pixels" in desktop.fail("type", ":Name", text="Ada", **REAL).message


ACTIONS = [spec for spec in COMMANDS.values() if issubclass(spec.type, ElementAction)]


@pytest.mark.parametrize("spec", ACTIONS, ids=lambda spec: spec.name)
def test_only_the_pointer_works_on_drawn_text(desktop, spec):
    app, _ = drawn_app(desktop, "Save")
    texts = {arg.name: "A1" for arg in spec.args if arg.required or arg.name in ("text", "value")}
    reply = desktop.start(spec.name, ":Save", **texts, **REAL).reply()
    assert ("pointer" in app.received) == spec.name.endswith("click")
    assert "keys" not in app.received
    assert ("data" in reply) == (spec.name.endswith("click") or "scroll" in spec.name), reply


def test_with_no_blind_spot_ocr_reads_what_lies_between_the_elements(desktop):
    desktop.ocr.available = True
    app = desktop.launch(Button("Save"))
    Drawn(app.window, "Save", 120, 135)
    Drawn(app.window, "30 seconds", 120, 225)
    assert names(desktop, states=["ocr"], ocr=True) == ["30 seconds"]
