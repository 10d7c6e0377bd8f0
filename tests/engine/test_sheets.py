"""set-cells, select --range and the formula bar, on a sheet whose cells are only drawn."""

import pytest

from tests.engine.memory.sheet import Sheet

TYPING = {"real_input": "allowed"}


def delivery(reply):
    return reply["disposition"]["delivery"]


def test_a_block_is_written_and_undone(desktop):
    desktop.launch(sheet := Sheet(B2="old", C2="=B1", C3="kept"))
    api = desktop.api(headed=True)
    reply = api.app("shop").locator("table").set_cells("new\t\r\n4\r\n", cell="B2")
    assert (delivery(reply), reply["details"]["range"]) == ("delivered_verified", "B2:C3")
    assert sheet.cells == {"B2": "new", "B3": "4", "C3": "kept"}
    assert api.run("undo", last=1)["complete"]
    assert sheet.cells == {"B2": "old", "C2": "=B1", "C3": "kept"}


def test_what_the_app_corrects_is_named_and_not_verified(desktop):
    desktop.launch(Sheet(accept=str.capitalize))
    reply = desktop.run("set-cells", "table", value="Pens\tTWo", cell="A1", **TYPING)
    assert delivery(reply) == "delivered_unverified"
    assert reply["details"]["caveat"] == 'B1 holds "Two".'


def test_what_the_app_drops_is_a_failure(desktop):
    desktop.launch(Sheet(accept=lambda text: text if text.isdigit() else ""))
    error = desktop.fail("set-cells", "table", value="1\tx", cell="A1", **TYPING)
    assert (error.code, error.retry) == ("ACTION_FAILED", "unsafe")
    assert 'B1 holds ""' in error.message


def test_a_dialog_stops_the_block_and_gets_no_key(desktop):
    app = desktop.launch(sheet := Sheet(locked=["B1"]))
    error = desktop.fail("set-cells", "table", value="a\tb\tc", cell="A1", **TYPING)
    assert "has opened a dialog. 1 of 3 cells were set before B1" in error.message
    assert (sheet.cells, app.log) == ({"A1": "a"}, [])


@pytest.mark.parametrize(
    ("args", "code"),
    [
        ({"value": "a", "cell": "A1"}, "POLICY_DENIED"),
        ({"value": "a\tb", "cell": "Z1", **TYPING}, "INVALID_ARGS"),
        ({"value": 'a\t"b\tc"', "cell": "A1", **TYPING}, "INVALID_ARGS"),
        ({"value": "a", "cell": "1A", **TYPING}, "INVALID_ARGS"),
    ],
    ids=str,
)
def test_a_refusal_writes_nothing(desktop, args, code):
    desktop.launch(sheet := Sheet())
    error = desktop.fail("set-cells", "table", **args)
    assert (error.code, error.retry, sheet.cells) == (code, "safe", {})


def test_an_edit_in_progress_is_left_alone(desktop):
    desktop.launch(sheet := Sheet())
    sheet.edit = "=SUM("
    assert "being edited" in desktop.fail("select", "table", range="B2:C3").message
    assert (sheet.selection, sheet.edit) == ("A1", "=SUM(")


def test_a_range_is_selected_without_real_input(desktop):
    desktop.launch(sheet := Sheet())
    assert delivery(desktop.run("select", "table", range="c3:b2")) == "delivered_verified"
    assert sheet.selection == "B2:C3"


def test_the_formula_bar_is_verified_only_once_the_cell_has_its_text(desktop):
    desktop.launch(sheet := Sheet())
    assert desktop.fail("set-value", "textfield", value="a").code == "POLICY_DENIED"
    assert (
        delivery(desktop.run("set-value", "textfield", value="a", **TYPING)) == "delivered_verified"
    )
    assert sheet.cells == {"A1": "a"}
    typed = desktop.run("type", "textfield", text="b", **TYPING)
    assert delivery(typed) == "delivered_unverified"
    assert "press return" in typed["details"]["verification_note"]
