"""A sheet and a terminal's scrollback, in real apps."""

import json
import re
from pathlib import Path

import pytest

from benchmarks.tasks.office_files import saved, texts_of, write_sheet
from benchmarks.tasks.suite import QUIET_OFFICE
from tests.harness import arguments, open_app


def open_calc(desk):
    """The file, the pid, and the options that aim a command at it."""
    config = Path(desk.ok("desktop", "env")["env"]["XDG_CONFIG_HOME"], "libreoffice/4/user")
    config.mkdir(parents=True, exist_ok=True)
    (config / "registrymodifications.xcu").write_text(QUIET_OFFICE)
    path = write_sheet(desk.home / "orders.fods", [("Pens", 4), ("Ink", 2)])
    words = arguments("--norestore", "--nologo", path)
    pid = desk.ok("launch", "soffice", *words, "--timeout", 120_000)["pid"]
    return path, pid, ("--app", pid, "--timeout-ms", 60_000)


def lists_its_name_box(desk):
    """LibreOffice 25.2 leaves all of its toolbars' fields out of the tree."""
    version = desk.run("--version", program="soffice").stdout.split()[1]
    return int(version.split(b".")[0]) < 25


def test_calc_takes_cells_by_the_block_and_through_its_name_box(desk):
    path, pid, scope = open_calc(desk)
    sheet = ('table="Sheet Data"', *scope)

    desk.ok("set-cells", *sheet, "Sum\t=SUM(B1:B2)\nTax\t20%", "--cell", "A3")
    read = desk.ok("table", *sheet, "--range", "B3:B4")
    if lists_its_name_box(desk):
        assert read["formulas"] == {"B3": "=SUM(B1:B2)"}
        assert read["displayed"] == [["6"], ["20.00%"]]
        assert desk.ok("table", *sheet)["used_range"] == "A1:B4"
        name_box = ("textfield:A3", "--within", "toolbar:Formula", *scope)
        desk.fails("INVALID_ARGS", "type", *name_box, "C1\n")
        desk.ok("set-value", *name_box, "C1")
        desk.ok("press", "return", *scope)
    else:
        assert read["formulas"] == {"B3": "=SUM(B1…"}
        assert "without their formats and formulas that end in … are cut" in read["suggestion"]
        desk.ok("select", *sheet, "--range", "C1")
    desk.ok("type-text", "here\n", *scope)

    assert desk.ok("find", "--role", "menubar", "--count", *scope)["count"] == 1
    desk.ok("menu", "File > Save", *scope)
    rows = [["Pens", "4", "here"], ["Ink", "2"], ["Sum", "6"], ["Tax", "20.00%"]]
    assert texts_of(saved(path).find(".//{*}table")) == rows
    desk.ok("close-app", pid, "--force")


def test_calc_is_aimed_at_truly_before_the_pointer_has_moved_over_its_window(desk):
    def places():
        parts = ('cell="A2"', 'switch="Bold"', 'menuitem="Window"')
        return [desk.ok("get", each, "--property", "bounds", *scope)["value"] for each in parts]

    def move_window(x):
        desk.ok("mouse-move", "--xy", "1,1")
        desk.ok("move-window", "--x", x, "--y", x, "--app", pid)

    path, pid, scope = open_calc(desk)
    desk.ok("wait", "--element", 'table="Sheet Data"', "--app", pid)
    desk.ok("restore", "--app", pid)
    move_window(20)
    before = places()
    desk.ok("mouse-move", "--xy", "400,400")
    assert places() == before

    move_window(30)
    desk.ok("hover", 'button="Print"', *scope)
    move_window(40)
    desk.ok("click", 'table="Sheet Data"', "--cell", "A2", *scope)
    desk.ok("type-text", "Glue\n", *scope)
    desk.ok("menu", "File > Save", *scope)
    assert texts_of(saved(path).find(".//{*}table")) == [["Pens", "4"], ["Glue", "2"]]
    desk.ok("close-app", pid, "--force")


def test_calc_scrolls_by_notches_and_to_a_cell_far_past_its_content(desk):
    path, pid, scope = open_calc(desk)
    sheet = ('table="Sheet Data"', *scope)

    def top_row():
        return int(re.search(r'"A(\d+)"', json.dumps(desk.ok("snapshot", *scope)))[1])

    desk.ok("scroll-to", *sheet, "--cell", "A100")
    for direction, rows in (("down", 3), ("up", -3)):
        before = top_row()
        desk.ok("scroll", *sheet, "--direction", direction, "--amount", 1)
        assert top_row() == before + rows
    assert "too far" in desk.fails("ACTION_FAILED", "click", *sheet, "--cell", "A9000")["message"]
    for cell in ("A300", "AN2", "C1"):
        desk.ok("click", *sheet, "--cell", cell)
        desk.ok("type-text", "=ADDRESS(ROW();COLUMN();4)\n", *scope)
    desk.ok("menu", "File > Save", *scope)
    rows = texts_of(saved(path).find(".//{*}table"))
    assert rows == [["Pens", "4", "C1"], ["Ink", "2", "AN2"], ["A300"]]
    desk.ok("close-app", pid, "--force")


@pytest.mark.extended
def test_calc_outlives_a_chart_wizard_that_is_cancelled(desk):
    path, pid, scope = open_calc(desk)
    sheet = ('table="Sheet Data"', *scope)
    desk.ok("select", *sheet, "--range", "A1:B2")
    # The diff gives out refs, whose surroundings are read again around each later action.
    desk.ok("menu", "Insert > Chart", "--diff", *scope)
    desk.ok("click", 'button="Cancel"', "--diff", *scope)
    desk.ok("snapshot", *scope)
    desk.ok("set-cells", *sheet, "alive", "--cell", "C1")
    desk.ok("menu", "File > Save", *scope)
    assert texts_of(saved(path).find(".//{*}table")) == [["Pens", "4", "alive"], ["Ink", "2"]]
    desk.ok("close-app", pid, "--force")


def test_a_terminal_is_read_with_its_scrollback_and_left_where_it_was(desk):
    with open_app(desk, "gtk3") as app:
        app.tell("scrollback", 200)
        scope = ("--app", app.name)
        desk.ok("wait", "--text", "line 200", *scope)
        read = desk.ok("read", "textfield", *scope)
        assert read["text"].strip().splitlines() == [f"line {n}" for n in range(1, 201)]
        assert read["complete"]
        assert not desk.ok("read", "textfield", "--headless", *scope)["complete"]
        app.tell("rows_below")
        assert app.events("rows_below") == [0]
