"""Reading, writing and clicking in each toolkit, which is where their quirks show."""

import json

import pytest

from tests.harness import eventually, nodes, open_app

UNICODE = "héllo 世界 🙂"


@pytest.fixture(scope="module", params=["gtk3", "gtk4", "qt5", "qt6"])
def opened(request, desk):
    with open_app(desk, request.param) as app:
        yield app


@pytest.fixture
def app(opened):
    opened.tell("form")
    opened.forget()
    return opened


@pytest.mark.parametrize("field", ["Name", "Notes"])
def test_unicode_is_written_and_read_back_exactly(desk, app, field):
    ref = desk.ref(app.name, "textfield", field)
    result = desk.ok("set-value", ref, UNICODE)
    assert result["disposition"] == {"delivery": "delivered_verified", "retry": "unsafe"}
    assert result["post_state"]["value"] == UNICODE
    assert result["details"]["application_commit"] == "not_verified"
    app.saw(field.lower(), UNICODE)

    desk.ok("clear", ref)
    app.saw(field.lower(), "")
    for part in (UNICODE, "-🙂-", "end"):
        assert desk.ok("type", ref, part)["disposition"]["delivery"] == "delivered_verified"
    app.saw(field.lower(), f"{UNICODE}-🙂-end")
    assert desk.ok("get", ref, "--property", "value")["value"] == f"{UNICODE}-🙂-end"


def test_a_long_text_is_marked_in_a_snapshot_and_whole_in_get(desk, app):
    text = "".join(f"line {number} é\n" for number in range(2000))
    ref = desk.ref(app.name, "textfield", "Notes")
    result = desk.ok("set-value", ref, "--stdin", stdin=text.encode())
    assert result["disposition"]["delivery"] == "delivered_verified"
    assert "line 1" not in json.dumps(result)
    assert desk.ok("get", ref)["value"] == text
    tree = desk.ok("snapshot", "--app", app.name)["tree"]
    assert [node["name"] for node in nodes(tree) if node.get("value_truncated")] == ["Notes"]


def test_a_write_that_the_app_cuts_short_is_a_failure(desk, app):
    error = desk.fails("ACTION_FAILED", "set-value", "textfield:Code", "abcdef", "--app", app.name)
    assert error["details"]["kind"] == "post_action_verification"
    assert error["details"]["post_state"]["value"] == "abc"
    assert error["disposition"]["retry"] == "unsafe"


def test_no_output_and_no_stored_file_holds_a_password(desk, app):
    scope = ("--app", app.name)
    ref = desk.ref(app.name, "textfield", "Password")
    commands = [
        ("snapshot", *scope, "--include-bounds"),
        ("find", *scope, "--role", "textfield"),
        ("get", ref),
        ("get", ref, "--property", "value"),
        ("click", "textfield", *scope),
        ("wait", "--element", ref, "--predicate", "value", "--value", "x", "--timeout", "0"),
        ("type", ref, "hunter2-typed"),
        ("set-value", ref, "hunter2-new", "--wait-for", "button"),
    ]
    for command in commands:
        done = desk.run(*command, "--verbose")
        assert b"hunter2" not in done.stdout + done.stderr, command
    app.saw("password", "hunter2-new")
    assert desk.ok("find", *scope, "--text", "hunter2", "--count") == {"count": 0}
    assert desk.ok("get", ref, "--property", "states")["value"].count("secure") == 1
    assert desk.ok("clear", ref)["details"]["verification_reason"] == "secure_field"
    stored = [path for path in (desk.home / ".deskhand").rglob("*") if path.is_file()]
    assert stored
    assert not [path for path in stored if b"hunter2" in path.read_bytes()]


def test_a_slider_takes_a_number_and_reports_clamping(desk, app):
    ref = desk.ref(app.name, "slider")
    assert desk.ok("set-value", ref, "37")["post_state"]["value"] == "37"
    app.saw("volume", 37)
    desk.fails("ACTION_FAILED", "set-value", ref, "500")
    assert desk.fails("INVALID_ARGS", "set-value", ref, "loud")["disposition"]["retry"] == "safe"


def test_check_acts_only_when_the_state_differs(desk, app):
    ref = desk.ref(app.name, "switch" if app.toolkit.startswith("gtk") else "checkbox", "Power")
    assert desk.ok("check", ref)["disposition"]["delivery"] == "delivered_verified"
    again = desk.ok("check", ref)
    assert again["disposition"] == {"delivery": "not_delivered", "retry": "safe"}
    assert again["steps"][0]["outcome"] == "skipped"
    assert desk.ok("is", ref, "--property", "checked")["result"] is True
    desk.ok("toggle", ref)
    desk.ok("uncheck", ref)
    assert app.settled("power") == [True, False]


def test_what_an_element_cannot_do_is_refused_before_anything_is_sent(desk, app):
    for command in (("check",), ("type", "x"), ("clear",)):
        argv = (command[0], "button:Count", *command[1:], "--app", app.name)
        assert desk.fails("ACTION_NOT_SUPPORTED", *argv)["disposition"]["retry"] == "safe"
    assert app.settled("clicked") == []


def test_quick_clicks_on_one_button_all_land(desk, app):
    ref = desk.ref(app.name, "button", "Count")
    clicks = [desk.background("click", ref, "--timeout-ms", 20_000) for _ in range(4)]
    assert [click.wait() for click in clicks] == [0] * 4
    assert app.settled("clicked") == ["Count"] * 4


def test_a_disabled_button_is_waited_for_and_never_pressed_early(desk, app):
    ref = desk.ref(app.name, "button", "Late")
    assert desk.ok("is", ref, "--property", "enabled")["result"] is False
    error = desk.fails("TIMEOUT", "click", ref, "--timeout-ms", 200)
    assert error["details"]["kind"] == "actionability_timeout"
    desk.fails("ACTION_FAILED", "click", ref, "--timeout-ms", 0)
    waiting = desk.background("click", ref, "--timeout-ms", 20_000)
    app.tell("enable_late")
    assert waiting.wait() == 0
    assert app.settled("clicked") == ["Late"]


def test_play_may_become_pause_for_reads_but_not_for_clicks(desk, app):
    ref = desk.ref(app.name, "button", "Play")
    assert desk.ok("click", ref, "--wait-for", "button:Pause")["after_action"]["action"] == "click"
    assert desk.ok("get", ref)["value"] == "Pause"
    assert "'Pause'" in desk.fails("STALE_REF", "click", ref)["message"]


def test_a_dialog_that_a_click_opens_can_be_read_and_answered(desk, app):
    count = desk.ref(app.name, "button", "Count")
    opened = desk.ok("click", "button:Ask", "--app", app.name, "--wait-for", "button:Yes")
    assert opened["window"]["title"] == "Confirm"
    eventually(lambda: all("bounds" in each for each in desk.ok("list-windows", "--app", app.name)))
    yes = desk.ref(app.name, "button", "Yes")
    blocked = desk.fails("ACTION_FAILED", "click", count)
    assert blocked["details"]["cause"] == "blocked_by_modal_dialog"

    app.tell("reword", "Delete everyone?")
    desk.fails("STALE_REF", "click", yes)
    desk.ok("click", "button:No", "--app", app.name, "--wait-for-gone", "button:No")
    assert app.settled("answer") == ["no"]
    assert app.events("clicked") == []


def test_a_click_whose_handler_hangs_returns_before_the_handler_does(desk, app):
    result = desk.ok("click", "button:Freeze", "--app", app.name)
    assert result["disposition"] == {"delivery": "delivered_unverified", "retry": "unsafe"}
    assert app.events("thawed") == []
    app.saw("thawed", None)
    assert app.settled("freezing") == [None]


def test_names_are_what_a_person_reads_and_bounds_are_inside_the_window(desk, app):
    [window] = desk.ok("list-windows", "--app", app.name)
    frame = window["bounds"]

    def laid_out():
        tree = desk.ok("snapshot", "--app", app.name, "--include-bounds")["tree"]
        return all("bounds" in node for node in nodes(tree) if node["role"] == "button") and tree

    tree = eventually(laid_out)
    assert not [node for node in nodes(tree) if node.get("name", "").startswith("Gtk")]
    buttons = [node for node in nodes(tree) if node["role"] == "button"]
    assert [node["name"] for node in buttons] == ["Count", "Play", "Late", "Ask", "Freeze"]
    for bounds in (node["bounds"] for node in buttons):
        assert 0 <= bounds["x"] - frame["x"] < frame["width"]
        assert bounds["y"] > frame["y"]


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_the_rows_in_view_are_found_behind_large_headers(desk, toolkit):
    def rows():
        tree = desk.ok("snapshot", "--app", app.name, "--max-depth", 50)["tree"]
        return [each["name"] for each in nodes(tree) if each.get("name", "").startswith("Row ")]

    with open_app(desk, toolkit) as app:
        for first in (1, 500):
            app.tell("framed_table", 1000, first)
            in_view = {f"Row {first}", f"Row {first + 5}"}
            eventually(lambda wanted=in_view: wanted <= set(rows()))
            assert len(rows()) < 15
            assert rows()[0] == f"Row {first}"


@pytest.mark.parametrize("toolkit", ["gtk3", "qt5", "qt6"])
def test_a_row_that_has_scrolled_under_the_header_gets_the_click(desk, toolkit):
    with open_app(desk, toolkit) as app:
        app.tell("framed_table", 100, 50)
        desk.ok("click", "table", "--cell", "A49", "--app", app.name, "--headed")
        app.saw("row", "Row 49")
        assert app.events("row") == ["Row 49"]


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_a_cell_that_has_scrolled_under_its_row_header_gets_the_click(desk, toolkit):
    with open_app(desk, toolkit) as app:
        app.tell("wide_table")
        desk.ok("click", "table", "--cell", "A3", "--app", app.name, "--headed")
        app.saw("cell", [2, 0])


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_a_header_of_a_long_table_takes_a_click(desk, toolkit):
    with open_app(desk, toolkit) as app:
        app.tell("table", 1000)
        desk.ok("click", 'cell="2"', "--app", app.name, "--headed")
        app.saw("header", 1)


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_a_click_on_a_header_hits_its_title_however_the_table_is_scrolled(desk, toolkit):
    with open_app(desk, toolkit) as app:
        app.tell("filtered_table", False)
        for column in (4, 2, 11, 1):
            desk.ok("click", f'cell="Column {column}"', "--app", app.name, "--headed")
            app.saw("header", column)
        assert app.events("header") == [4, 2, 11, 1]
        view = desk.run("snapshot", "--app", app.name, "--format", "text").stdout.decode()
        assert "table 100x12 hidden-columns=A " in view


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_what_lies_under_a_scroll_bar_gets_the_click(desk, toolkit):
    with open_app(desk, toolkit) as app:
        for size, target, event, value in (
            ((20, 8), ("table", "--cell", "A6"), "cell", [5, 0]),
            ((20, 8), ("table", "--cell", "C2"), "cell", [1, 2]),
            ((6, 3), ("table", "--cell", "C6"), "cell", [5, 2]),
            ((20, 8), ('cell="Column 2"',), "header", 2),
        ):
            app.tell("cramped_table", *size)
            desk.ok("click", *target, "--app", app.name, "--headed")
            app.saw(event, value)


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_from_right_to_left_the_rows_headers_are_not_clicked_for_what_is_under_them(desk, toolkit):
    with open_app(desk, toolkit) as app:
        app.tell("filtered_table", True)
        desk.ok("click", 'cell="Column 4"', "--app", app.name, "--headed")
        app.saw("header", 4)
        desk.fails("ACTION_FAILED", "click", 'cell="Column 2"', "--app", app.name, "--headed")


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_a_docked_panel_behind_another_is_hidden(desk, toolkit):
    def shown():
        view = desk.run("snapshot", "--app", app.name, "--format", "text").stdout.decode()
        return [name for name in ("Log", "Plot") if f'"In {name}"' in view]

    with open_app(desk, toolkit) as app:
        app.tell("docks", "Plot", "Log")
        eventually(lambda: shown() == ["Plot"])
        desk.fails("ACTION_FAILED", "click", "button:In Log", "--app", app.name, "--timeout-ms", 0)
        desk.ok("click", "tab:Log", "--app", app.name)
        eventually(lambda: shown() == ["Log"])
        desk.ok("click", "button:In Log", "--app", app.name)
        app.saw("clicked", "In Log")
        assert app.events("clicked") == ["In Log"]

        app.tell("float_dock", "Plot")
        eventually(lambda: desk.call("click", "button:In Plot", "--app", app.name)["ok"])
        app.saw("clicked", "In Plot")
