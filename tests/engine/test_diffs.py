"""--diff: what an action changed, as text and as JSON."""

import re

import pytest

from tests.engine.memory.widgets import Button, CheckBox, Field, Label, List, Row, Widget


def lines(text):
    """Those after the action's own, with each ref as "@"."""
    return re.sub(r"@\w+:e\d+", "@", text).splitlines()[1:]


def names(diff):
    return {kind: [each["name"] for each in diff[kind]] for kind in diff if kind != "settled"}


@pytest.fixture
def app(desktop):
    """Its button Go adds a button, checks a box and removes a label."""

    def go():
        app.window.add(Button("Back"))
        app["Sent"].set_state("checked")
        app["Draft"].remove()

    app = desktop.launch(Button("Go", then=go), CheckBox("Sent"), Label("Draft"), Field("Name"))
    return app


def test_a_diff_as_text(desktop, app):
    text = desktop.run("click", "button:Go", diff=True, format="text")
    assert text.splitlines()[0] == 'click: delivered_unverified by memory.Click on button "Go"'
    assert lines(text) == [
        '+ button "Back" @',
        '~ checkbox "Sent" checked @ (was unchecked)',
        '- text "Draft"',
    ]


def test_a_diff_as_json(desktop, app):
    reply = desktop.run("click", "button:Go", diff=True)
    diff = reply["diff"]
    assert names(diff) == {"appeared": ["Back"], "changed": ["Sent"], "vanished": ["Draft"]}
    [changed] = diff["changed"]
    assert (changed["states"], changed["was"].get("states")) == (["checked"], None)
    assert (reply["action"], diff["settled"]) == ("click", True)


def test_the_refs_of_a_diff_work(desktop, app):
    diff = desktop.run("click", "button:Go", diff=True)["diff"]
    desktop.run("click", diff["appeared"][0]["ref_id"])
    desktop.run("uncheck", diff["changed"][0]["ref_id"])
    assert app.log[1:] == [("click", "Back"), ("check", "Sent", False)]


def test_text_gives_the_value_that_was_read_back(desktop, app):
    text = desktop.run("set-value", "textfield", value="Ada", diff=True, format="text")
    assert (
        text.splitlines()[0]
        == 'set-value: delivered_verified by memory.set_text on textfield "Name", now "Ada"'
    )
    caveat, *changes = lines(text)
    assert caveat.startswith("# Written without focus or keys")
    assert changes == ['~ textfield "Name" ="Ada" @ (was ="")']


def test_an_action_that_was_not_needed_says_so(desktop, app):
    text = desktop.run("uncheck", "checkbox", diff=True, format="text")
    assert text.splitlines() == [
        'uncheck: not_delivered on checkbox "Sent", as it already was',
        "no change",
    ]


def test_no_change_is_said_only_after_time_to_react(desktop, clock):
    desktop.launch(Button("Go"))
    assert lines(desktop.run("click", "button", diff=True, format="text")) == ["no change"]
    assert 0.6 < clock.now < 0.9


def test_a_move_of_the_focus_is_no_change(desktop, app):
    text = desktop.run("focus", "textfield", diff=True, format="text", real_input="allowed")
    assert (app.window.focus, lines(text)) == (app["Name"], ["no change"])


@pytest.mark.parametrize("start", [0.02, 0.05, 0.5])
def test_a_diff_waits_for_a_reaction_to_end(desktop, start):
    def go():
        for step in range(11):
            app.after(start + step * 0.09, status.rename, f"Step {step}")

    app = desktop.launch(Button("Go", then=go), status := Label("Idle"))
    diff = desktop.run("click", "button", diff=True)["diff"]
    assert (names(diff)["changed"], diff["settled"]) == (["Step 10"], True)


@pytest.mark.parametrize("read_takes", [0.004, 0.012, 0.03, 0.045])
def test_its_last_read_begins_as_the_time_of_stillness_ends(desktop, clock, read_takes):
    clicked = []
    go = Button("Go", then=lambda: (clicked.append(clock.now), status.rename("Done")))
    desktop.launch(go, status := Label("Idle")).read_takes = read_takes
    assert names(desktop.run("click", "button", diff=True)["diff"])["changed"] == ["Done"]
    assert clock.now - clicked[0] == pytest.approx(0.1 + 2 * read_takes, abs=0.005)


def test_an_app_that_keeps_changing_is_not_called_settled(desktop, clock):
    def tick():
        status.rename(status.name + ".")
        app.after(0.05, tick)

    app = desktop.launch(Button("Go", then=tick), status := Label("Working"))
    assert desktop.run("click", "button", diff=True)["diff"]["settled"] is False
    assert 3 < clock.now < 3.3
    assert lines(desktop.run("click", "button", diff=True, format="text"))[-1].startswith(
        "# It was"
    )


def test_wait_for_puts_the_diff_off(desktop, app):
    app["Go"].delay = 10
    reply = desktop.run("click", "button:Go", diff=True, wait_for="button:Back")
    assert names(reply["diff"])["appeared"] == ["Back"]
    assert reply["after_action"]["action"] == "click"
    assert "tree" not in reply


def test_a_diff_has_the_windows_that_opened_and_closed(desktop):
    def ask():
        dialog = app.open("Sure?", Button("Yes", then=lambda: dialog.close()), modal=True)

    app = desktop.launch(Button("Quit", then=ask))
    opened = lines(desktop.run("click", "button:Quit", diff=True, format="text"))
    assert opened == ['+ dialog "Sure?" app="shop"', '+  button "Yes" @']
    closed = lines(desktop.run("click", "button:Yes", diff=True, format="text"))
    assert closed == ['- dialog "Sure?" app="shop"']


def test_a_diff_is_of_the_app_that_was_acted_on(desktop, app):
    ref = desktop.ref("button")
    other = desktop.launch(Label("No mail"), name="mail")
    other.after(0.05, other["No mail"].rename, "New mail")
    diff = desktop.run("click", ref, diff=True)["diff"]
    assert names(diff) == {"appeared": ["Back"], "changed": ["Sent"], "vanished": ["Draft"]}


def test_a_key_press_has_a_diff(desktop, app):
    app["Name"].value, app.window.focus = "Adam", app["Name"]
    text = desktop.run("press", combo="backspace", diff=True, format="text")
    assert lines(text) == ['~ textfield "Name" ="Ada" focused @ (was ="Adam")']


def test_a_long_list_of_changes_is_counted(desktop):
    boxes = [CheckBox(f"Box {n}") for n in range(25)]
    desktop.launch(Button("All", then=lambda: [box.set_state("checked") for box in boxes]), *boxes)
    changed = desktop.run("click", "button", diff=True)["diff"]["changed"]
    assert (len(changed), changed[-1]) == (21, {"omitted": 5})


def test_an_app_that_hangs_afterwards_does_not_fail_the_action(desktop):
    app = desktop.launch(Button("Go", then=lambda: app.hang()))
    reply = desktop.run("click", "button", diff=True)
    assert reply["disposition"]["delivery"] == "delivered_unverified"
    assert reply["diff"]["settled"] is False
    assert "APP_UNRESPONSIVE" in reply["diff"]["suggestion"]


def test_a_diff_starts_when_the_wait_for_the_element_is_over(desktop):
    app = desktop.launch(status := Label("Empty"), discard := Button("Discard", states="disabled"))
    discard.then = lambda: (status.rename("Empty"), discard.disable())
    app.after(1.5, lambda: (status.rename("3 records"), discard.enable()))
    diff = desktop.run("click", "button:Discard", diff=True)["diff"]
    assert app.log == [("click", "Discard")]
    changes = [(each["was"]["name"], each["name"]) for each in diff["changed"]]
    assert changes == [("3 records", "Empty"), ("Discard", "Discard")]


@pytest.mark.parametrize(
    ("command", "args"), [("click", {"ref_id": "button:Save"}), ("press", {"combo": "f5"})]
)
def test_a_diff_leaves_out_what_the_command_before_it_changed(desktop, clock, app, command, args):
    app.window.add(Button("Save"))
    app["Go"].takes, app["Go"].delay = 2, 1
    desktop.start("click", "button:Go")
    clock.advance(0.1)
    assert lines(desktop.run(command, diff=True, format="text", **args)) == ["no change"]


@pytest.mark.parametrize(
    "disabled_for",
    [0, 1],
)
def test_a_row_reused_while_the_baseline_is_read_gets_no_action(desktop, clock, disabled_for):
    rows = List("People", Row("Alice", delete := Button("Delete")), Row("Bob", Button("Delete")))
    app = desktop.launch(rows)
    alice = desktop.refs("button")[0]
    if disabled_for:
        delete.disable()
        app.after(disabled_for, delete.enable)

    def scroll():
        if "disabled" not in delete.states:
            app.after(0.25, rows.show, "Bob", "Carol")

    # A ref is checked by its row alone, so the baseline is the first read of the whole window.
    app.read_takes, app.during_read = 0.5, scroll
    error = desktop.fail("click", alice, diff=True)
    assert (error.code, error.retry) == ("STALE_REF", "safe")
    assert app.received == []


def test_a_long_text_shows_each_part_that_changed_and_no_other(desktop):
    old = [f"line number {n}" for n in range(60)]
    new = [*old[2:30], "line changed 30", *old[31:], "$ ls", "notes.txt"]

    def run():
        app["Log"].value = "\n".join(new) + "\n"

    app = desktop.launch(Field("Log", "\n".join(old) + "\n"), Button("Run", then=run))
    [line] = lines(desktop.run("click", "button", diff=True, format="text"))
    assert re.findall(r'at \d+: (".*?") became (".*?")', line) == [
        (r'"line number 0\nline number 1\n"', '""'),
        ('"number"', '"changed"'),
        ('""', r'"$ ls\nnotes.txt\n"'),
    ]


def test_a_toolbar_that_is_disabled_is_one_line_and_hides_no_other_change(desktop):
    tools = [Button(f"Tool {n}") for n in range(30)]

    def edit():
        for each in (*tools, app["Apply"]):
            each.disable()
        app["Bold"].set_state("checked")

    toolbar = Widget("", *tools, CheckBox("Bold"), role="toolbar")
    app = desktop.launch(toolbar, Button("Apply"), Button("Edit", then=edit))
    assert lines(desktop.run("click", "button:Edit", diff=True, format="text")) == [
        '~ checkbox "Bold" checked @ (was unchecked)',
        '~ button "Apply" disabled @ (was enabled)',
        "~ … 30 in toolbars now disabled",
    ]


def test_an_empty_field_does_not_change_from_its_name(desktop):
    desktop.launch(Field("Enter the offset to jump to, in decimal or in hexadecimal. " * 9))
    line = lines(desktop.run("set-value", "textfield", value="16", diff=True, format="text"))[-1]
    assert '="16"' in line
    assert "became" not in line


def test_a_row_that_moved_down_and_changed_is_not_taken_for_the_new_one(desktop):
    def add():
        first.show("c.txt")
        app["4 B"].rename("2 B")
        rows.add(Row("d.txt", Label("8 B")))

    rows = List("Files", first := Row("d.txt", Label("4 B")))
    app = desktop.launch(rows, Button("Add", then=add))
    found = lines(desktop.run("click", "button", diff=True, format="text"))
    assert [line[0] for line in found if "c.txt" in line] == ["+"]
    assert [line[0] for line in found if "8 B" in line] == ["~"]


@pytest.mark.parametrize(("names", "signs"), [("ac", ["~"]), ("cd", ["+", "+", "-", "-"])])
def test_rows_that_all_show_other_texts_were_replaced_and_not_renamed(desktop, names, signs):
    rows = List("Files", Row("a"), Row("b"))
    desktop.launch(rows, Button("Open", then=lambda: rows.show(*names)))
    found = lines(desktop.run("click", "button", diff=True, format="text"))
    assert [line[0] for line in found] == signs


def test_find_tells_twins_apart_by_their_places(desktop):
    desktop.launch(Button("Open"), Button("Open"), Button("Open all"))
    found = desktop.run("find", name="Open", format="text")
    assert lines(f"\n{found}") == [
        'button "Open" @ at 0,30',
        'button "Open" @ at 0,60',
        'button "Open all" @',
    ]


def test_a_reply_names_a_field_by_the_label_that_its_ref_was_shown_with(desktop):
    app = desktop.launch(field := Field(""))
    field.label = "Width:"
    ref = desktop.ref("textfield")
    # As in a real app, where a read of one element has no neighbours to go by.
    field.label = ""
    assert 'on textfield "Width:"' in desktop.run("set-value", ref, value="7", format="text")
    assert app.log == [("edit", "", "7")]


def test_a_row_whose_empty_cell_was_filled_is_not_said_to_have_been_empty(desktop):
    cell = Widget("", role="cell")
    table = Widget("People", Widget("", Widget("Ann", role="cell"), cell, role="row"), role="table")
    desktop.launch(table, Button("Go", then=lambda: setattr(cell, "name", "7")))
    [line] = lines(desktop.run("click", "button", diff=True, format="text"))
    assert line.endswith('(was "" in cell 2)')


def test_a_row_with_many_changed_cells_says_that_some_are_left_out(desktop):
    cells = [Widget(f"old {n}", role="cell") for n in range(7)]
    table = Widget(
        "People", Widget("", Widget("Ann", role="cell"), *cells, role="row"), role="table"
    )
    go = Button("Go", then=lambda: [setattr(c, "name", f"new {n}") for n, c in enumerate(cells)])
    desktop.launch(table, go)
    [line] = lines(desktop.run("click", "button", diff=True, format="text"))
    assert line.endswith('"old 3", "old 4", …)')


def test_a_row_whose_cell_changed_state_says_which(desktop):
    cell = Widget("Ann", role="cell")
    table = Widget("People", Widget("", cell, Widget("7", role="cell"), role="row"), role="table")
    desktop.launch(table, Button("Go", then=lambda: cell.set_state("selected")))
    [line] = lines(desktop.run("click", "button", diff=True, format="text"))
    assert line.endswith("(was not selected in cell 1, which now is)")


def test_a_reply_names_a_row_without_its_hidden_parts(desktop):
    row = Row("Home")
    row.add(Label("Spinner", states="hidden"))
    desktop.launch(List("Places", row))
    assert "Spinner" not in desktop.run("click", "row:Home")["element"]["name"]


def test_the_rows_that_came_into_view_past_a_listing_are_counted(desktop):
    def scroll():
        for row in rows[:60]:
            row.states ^= {"offscreen"}

    rows = [Row(f"Guest {number}") for number in range(90)]
    for row in rows[30:]:
        row.states |= {"offscreen"}
    desktop.launch(Button("Next", then=scroll), List("Guests", *rows))
    found = lines(desktop.run("click", "button:Next", diff=True, format="text"))
    assert found[-1] == "= … 10 more; take a snapshot"
