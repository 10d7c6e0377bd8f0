"""Claims need evidence: no change, complete and no match, and what a diff lists."""

import pytest

from deskhand.core.geometry import Rect
from deskhand.core.tree import Gap
from tests.engine.memory.widgets import Button, CheckBox, Field, Label, List, Row, Widget
from tests.engine.test_diffs import lines

WHITE, TINT = (255, 255, 255), (30, 30, 30)


def click(desktop, **args):
    return lines(desktop.run("click", "button:Go", diff=True, format="text", **args))


def draws(desktop, *rects, colour=WHITE):
    """An app whose button Go, at 100,130 and 600 by 30, only draws."""
    app = desktop.launch(Button("Go"), Field("Name"))
    app["Go"].then = lambda: app.window.drawn.extend((Rect(*each), colour) for each in rects)
    return app


def slow_form(desktop, seconds):
    app = desktop.launch(Button("Go"), Label("idle"), *(CheckBox(f"c{n}") for n in range(10)))

    def go():
        app["idle"].rename("done")
        app.read_takes = seconds

    app["Go"].then = go
    return app


def test_a_partial_diff_has_what_it_saw_and_says_that_it_is_partial(desktop):
    slow_form(desktop, 60)
    seen, note = click(desktop)
    assert (seen, note[:23]) == ('~ text "done" (was "idle")', "# This diff is partial.")


def test_an_app_that_computes_in_the_background_has_yet_to_react(desktop):
    app = desktop.launch(Button("Go"), Label("idle"))
    app.working = True
    [note] = click(desktop)
    assert note.startswith("# The app is still working.")
    app["Go"].then = lambda: app.after(2, app["idle"].rename, "done")
    assert click(desktop) == ['~ text "done" (was "idle")']


def test_a_slow_window_gets_the_commands_timeout(desktop):
    slow_form(desktop, 8)
    assert click(desktop, timeout_ms=30_000) == ['~ text "done" (was "idle")']


def test_what_the_baseline_did_not_read_has_not_appeared(desktop):
    app = slow_form(desktop, 0.01)
    go, app.read_takes = desktop.ref("button"), 60
    diff = desktop.run("click", go, diff=True)["diff"]
    assert (diff["appeared"], len(diff["changed"]), diff["complete"]) == ([], 1, False)


def test_a_baseline_that_failed_makes_nothing_new(desktop):
    app = desktop.launch(Field("Name"))
    app.hang()
    app.after(5.5, app.resume)
    [note] = lines(desktop.run("press", combo="f5", diff=True, format="text"))
    assert note.startswith("# The app could not be read beforehand")


def test_a_new_order_is_a_change(desktop):
    rows = List("Steps", Row("Wash"), Row("Rinse"), Row("Dry"))
    desktop.launch(Button("Go", then=lambda: rows.show("Dry", "Wash", "Rinse")), rows)
    assert click(desktop) == ['~ row "Dry" moved to the top']


def test_the_change_of_a_long_text_is_shown(desktop):
    body = Field("Body", "word " * 2000 + "old end")
    desktop.launch(Button("Go", then=lambda: body.enter("word " * 2000 + "odd end")), body)
    [line] = click(desktop)
    assert line.endswith('@ at 10000: "old" became "odd"')


def test_a_plain_rows_change_has_its_cells_in_json(desktop):
    row = Row("Ann")
    desktop.launch(Button("Go", then=lambda: row.show("Anne")), List("People", row))
    [change] = desktop.run("click", "button", diff=True)["diff"]["changed"]
    assert (change["was"]["cells"], change["cells"]) == (["Ann"], ["Anne"])


def test_a_window_without_a_tree_opens_and_closes(desktop):
    app = desktop.launch(Button("Go"))
    app["Go"].then = lambda: setattr(app.open("Open File"), "has_tree", False)
    opened, note = click(desktop)
    assert opened == '+ window "Open File" app="shop"'
    assert f"screenshot --window-id w-{app.process.pid}-{app.windows[1].handle}" in note
    app["Go"].then = app.windows[1].close
    assert click(desktop, app="shop") == ['- window "Open File" app="shop"']


def test_a_dialog_of_another_process_is_a_change_unless_it_is_off_limits(desktop):
    portal = desktop.launch(Label("Idle"), name="portal")
    desktop.launch(Button("Go", then=lambda: portal.open("Choose", Button("Open"))))
    assert click(desktop) == ['+ window "Choose" app="portal"', '+  button "Open" @']
    [note] = click(desktop, app="shop", deny_app=["portal"])
    assert note.startswith('# The window "Shop" cannot be pictured within the limits')


def test_what_only_the_pixels_show_is_a_change(desktop):
    draws(desktop, (300, 400, 50, 20))
    assert click(desktop)[0] == '~ pixels at 200,300 50x20 in "Shop"'


def test_a_window_without_a_tree_has_a_diff_by_pixels(desktop):
    app = desktop.launch()
    app.window.has_tree = False
    app.after(0.2, app.window.drawn.append, (Rect(300, 400, 50, 20), WHITE))
    [redrawn] = desktop.run("press", combo="f5", diff=True)["diff"]["redrawn"]
    assert redrawn["bounds"] == {"x": 300, "y": 400, "width": 50, "height": 20}


RING = [(100, 130, 600, 2), (100, 158, 600, 2), (100, 130, 2, 30), (698, 130, 2, 30)]


@pytest.mark.parametrize(
    ("rects", "colour", "is_change"),
    [
        (RING, WHITE, False),
        ([*RING, *((x, y + 30, width, height) for x, y, width, height in RING)], WHITE, False),
        ([(100, 130, 600, 30)], TINT, False),
        ([(200, 165, 1, 18)], WHITE, False),
        # An icon on the button, a tint elsewhere, and a thin bar far from the focus.
        ([(300, 138, 14, 14)], WHITE, True),
        ([(100, 400, 600, 30)], TINT, True),
        ([(200, 400, 1, 18)], WHITE, True),
    ],
)
def test_a_ring_a_highlight_and_a_caret_are_no_change(desktop, rects, colour, is_change):
    app = draws(desktop, *rects, colour=colour)
    app.window.focus = app["Name"]
    assert click(desktop)[0].startswith("~ pixels" if is_change else "no change")


def test_a_covered_window_is_not_said_to_be_unchanged(desktop):
    draws(desktop, (300, 400, 50, 20))
    desktop.launch(name="mail")
    [note] = click(desktop, app="shop")
    assert note.startswith('# The window "Shop" is covered')


def test_nor_is_one_that_the_action_uncovers(desktop):
    desktop.launch(Button("Go"))
    desktop.launch(name="mail")
    diff = desktop.run(
        "double-click", "button:Go", app="shop", diff=True, format="text", real_input="allowed"
    )
    assert '# The window "Shop" was covered before' in diff


def test_a_picture_that_is_not_all_of_the_window_is_flagged(desktop):
    app = desktop.launch()
    assert "occluded" not in desktop.run("screenshot", app="shop")
    app.window.bounds = Rect(1000, 100, 600, 600)
    assert "off the screen" in desktop.run("screenshot", app="shop")["suggestion"]


@pytest.mark.parametrize("gap", [Gap.ROWS, Gap.PAGES, Gap.DRAWN, Gap.EMBEDDED])
def test_nothing_is_complete_or_absent_where_there_is_a_gap(desktop, gap):
    app = desktop.launch(Button("Go"), Widget("Book", Label("Page one"), role="document"))
    app["Book"].missing = gap
    replies = [
        desktop.run("snapshot"),
        desktop.run("read", "document"),
        desktop.run("find", text="Page five"),
        desktop.run("wait", text="Page five", count=0),
        desktop.run("click", "button", wait_for_gone="statictext:Page five"),
        desktop.fail("get", "statictext:Page five", timeout_ms=0).details,
    ]
    assert [reply["complete"] for reply in replies] == [False] * 6
    assert "no match" not in desktop.run("find", text="Page five", format="text")


def test_a_gap_that_cannot_hold_the_role_leaves_its_absence_certain(desktop):
    app = desktop.launch(List("People", Row("Ann")))
    app["People"].missing = Gap.ROWS
    assert desktop.run("find", role="button", format="text") == "no match"
    assert desktop.run("table", "listbox")["complete"] is False


def test_a_long_text_is_searched_to_its_end(desktop):
    desktop.launch(Field("Body", "word " * 2000 + "end"))
    [match] = desktop.run("find", role="textfield", value="end")["matches"]
    assert match["value"].endswith("word end")


def test_a_tick_that_is_never_reported_is_unknown_and_is_not_set_blindly(desktop):
    bold = CheckBox("Bold")
    bold.hides_tick = True
    app = desktop.launch(bold)
    reply = desktop.run("is", "checkbox:Bold", property="checked")
    assert (reply["tick_unknown"], reply["applicable"]) == (True, False)
    assert desktop.run("find", role="checkbox")["matches"][0]["tick_unknown"]
    for verb in ("check", "uncheck"):
        assert "`click` it" in desktop.fail(verb, "checkbox:Bold").suggestion
    assert app.received == []


def test_a_canvas_that_is_redrawn_is_told_of_beside_a_change_in_the_tree(desktop):
    canvas = Widget()
    canvas.missing = Gap.DRAWN
    app = desktop.launch(Button("Go"), Label("idle"), canvas)

    def go():
        app["idle"].rename("done")
        app.window.drawn.append((Rect(300, 195, 50, 20), WHITE))

    app["Go"].then = go
    assert click(desktop)[:2] == [
        '~ text "done" (was "idle")',
        '~ pixels at 200,95 50x20 in "Shop"',
    ]


def test_a_change_on_a_canvas_may_go_on_under_what_covers_it(desktop):
    canvas = Widget()
    canvas.missing = Gap.DRAWN
    app = desktop.launch(Button("Go"), Label("idle"), canvas)
    desktop.launch(name="other").window.bounds = Rect(350, 180, 100, 100)

    def go():
        app["idle"].rename("done")
        app.window.drawn.append((Rect(300, 195, 80, 20), WHITE))

    app["Go"].then = go
    assert '~ pixels at 200,90 150x30 in "Shop"' in click(desktop, app="shop")


def test_a_tick_that_draws_elsewhere_is_told_of_with_that_place(desktop):
    app = desktop.launch(CheckBox("Go"), Field("Name"))
    tick = '~ checkbox "Go" checked @ (was unchecked)'
    assert lines(desktop.run("toggle", "checkbox", diff=True, format="text")) == [tick]
    app["Go"].then = lambda: app.window.drawn.append((Rect(300, 400, 80, 20), WHITE))
    diff = lines(desktop.run("toggle", "checkbox", diff=True, format="text"))
    assert diff[1] == '~ pixels at 200,300 80x20 in "Shop"'
