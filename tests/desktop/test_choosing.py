"""Rows, menus, popups and mouse buttons: the app is left as a person's gesture would leave it."""

import contextlib
import re

import pytest

from tests.harness import NativeApp, eventually, open_app


@pytest.fixture(scope="module", params=["gtk3", "qt6"])
def opened(request, desk):
    script = f"choosing_{request.param[:-1]}.py"
    with contextlib.closing(NativeApp(desk, request.param, script)) as app:
        yield app


@pytest.fixture
def app(opened):
    opened.forget()
    yield opened
    assert opened.settled("harm") == []


def asked(app, question):
    app.tell(question)
    return app.events(question)[-1]


def rows(app, kind):
    app.tell("rows", kind)
    is_list = app.toolkit != "gtk3" and kind in ("list", "multiple")
    return "listbox" if is_list else "table"


@pytest.mark.parametrize("kind", ["table", "multiple"])
def test_select_moves_the_current_row(desk, app, kind):
    reply = desk.ok("select", rows(app, kind), "Cy", "--app", app.name)
    assert reply["disposition"]["delivery"] == "delivered_verified"
    assert asked(app, "state") == ["Cy", ["Cy"]]


def test_a_row_that_only_looks_selected_is_made_current_and_undo_moves_it_back(desk, app):
    locator = rows(app, "list")
    app.tell("highlight", 1)
    desk.ok("select", locator, "Bob", "--app", app.name)
    assert asked(app, "state") == ["Bob", ["Bob"]]
    desk.ok("select", locator, "Cy", "--app", app.name)
    desk.ok("undo", "--last")
    assert asked(app, "state") == ["Bob", ["Bob"]]


def test_without_real_input_a_highlight_is_not_passed_off_as_a_choice(desk, app):
    select = ("select", rows(app, "list"), "Cy", "--app", app.name, "--headless")
    if app.toolkit == "gtk3":
        reply = desk.ok(*select)
        assert reply["disposition"]["delivery"] == "delivered_unverified"
        assert "current row" in reply["details"]["caveat"]
        assert asked(app, "state") == ["Ann", ["Cy"]]
    else:
        assert "'Ann'" in desk.fails("POLICY_DENIED", *select)["message"]
        desk.fails("POLICY_DENIED", "click", "option:Cy", *select[3:])
        assert asked(app, "state") == ["Ann", ["Ann"]]


def test_a_menu_is_taken_as_it_is_once_it_is_open(desk, app):
    scope = ("--app", app.name, "--headless")
    desk.ok("focus-window", "--app", app.name)
    for command in (("menu", "Edit > Recent > New"), ("click", "menuitem:Paste")):
        app.tell("menus")
        desk.ok(*command, *scope)
        assert not asked(app, "popup")
    app.saw("menu", "Paste")
    for code, command in (
        ("ACTION_FAILED", ("menu", "Edit > Cut")),
        ("TIMEOUT", ("click", "menuitem:Wipe")),
        ("ELEMENT_NOT_FOUND", ("click", "menuitem:Old")),
    ):
        app.tell("menus")
        error = desk.fails(code, *command, *scope, "--timeout-ms", 1000)
        assert error["disposition"]["delivery"] == "not_delivered"
        assert not asked(app, "popup")
    assert app.events("menu") == ["New", "Paste"]


@pytest.mark.parametrize("name", ["Near", "Far"])
def test_a_click_reaches_its_button_past_a_completion_list(desk, app, name):
    app.tell("completion")
    desk.ok("click", "textfield", "--app", app.name, "--headed")
    desk.ok("press", "shift+m", "--app", app.name)
    eventually(lambda: asked(app, "popup"))
    reply = desk.ok("click", f"button:{name}", "--app", app.name, "--headed")
    assert [step["label"] for step in reply["steps"]] == ["dismiss_popup", "pointer_click"]
    app.saw("clicked", name)


def test_a_click_reaches_its_button_past_a_popover(desk):
    with contextlib.closing(NativeApp(desk, "gtk3", "choosing_gtk.py")) as app:
        app.tell("popover")
        for name in ("Inside", "Far"):
            desk.ok("click", f"button:{name}", "--app", app.name, "--headed")
            assert app.settled("clicked")[-1:] == [name]


def test_buttons_and_wheel_keep_their_meaning_when_the_mapping_changes(desk):
    def remap(order):
        desk.run("desktop", "exec", "test", "--", "xmodmap", "-e", f"pointer = {order}")

    with open_app(desk, "gtk3") as app:
        app.tell("controls")
        scope = ("--app", app.name)
        desk.ok("right-click", "statictext:Pad", *scope)
        remap("3 2 1 5 4")
        try:
            at = desk.ok("hover", "statictext:Pad", *scope)
            xy = f"{at['x']},{at['y']}"
            desk.ok("mouse-click", "--xy", xy)
            desk.ok("right-click", "statictext:Pad", *scope)
            desk.ok("mouse-down", "--xy", xy)
            desk.ok("mouse-up", "--xy", xy)
            assert [button for button, _ in app.settled("pad")] == [3, 1, 3, 1]
            at = desk.ok("hover", "button:Item 0", *scope)
            desk.ok("mouse-wheel", "--x", at["x"], "--y", at["y"], "--dy", -3)
            eventually(lambda: any(app.events("scrolled")))
            remap("0 2 3")
            error = desk.fails("ACTION_NOT_SUPPORTED", "mouse-click", "--xy", xy)
            assert error["disposition"]["delivery"] == "not_delivered"
        finally:
            remap("default")


def test_a_cell_that_only_a_click_in_its_selected_row_opens_is_written(desk):
    with contextlib.closing(NativeApp(desk, "gtk3", "choosing_gtk.py")) as app:
        app.tell("tasks")
        # The second time, its row is selected already.
        for task in ("design", "build"):
            desk.ok("set-value", "table", task, "--cell", "B2", "--app", app.name)
        assert app.settled("edited") == [["Bob", "design"], ["Bob", "build"]]


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_a_cell_whose_editor_suggests_words_takes_its_text(desk, toolkit):
    with contextlib.closing(NativeApp(desk, toolkit, "choosing_qt.py")) as app:
        app.tell("completing_table")
        desk.ok("set-cells", "table", "call\ncal", "--cell", "A1", "--app", app.name)
        assert app.settled("edited") == ["call", "cal"]
        assert app.events("opened") == []


def test_a_cell_that_shows_more_than_its_text_is_no_failure(desk):
    with contextlib.closing(NativeApp(desk, "gtk3", "choosing_gtk.py")) as app:
        app.tell("counted")
        reply = desk.ok("set-value", "table", "World", "--cell", "A1", "--app", app.name)
        assert reply["details"]["verification_reason"] == "reformatted"
        assert app.settled("edited") == ["World"]


def test_a_tick_that_its_app_does_not_report_is_neither_claimed_nor_denied(desk):
    with contextlib.closing(NativeApp(desk, "gtk3", "choosing_gtk.py")) as app:
        app.tell("ticks")
        scope = ("--app", app.name)
        for verb, name, delivery in (
            ("check", "Wrap", "delivered_verified"),
            ("uncheck", "Bold", "delivered_unverified"),
            ("check", "Bold", "delivered_unverified"),
        ):
            assert desk.ok(verb, f"checkbox:{name}", *scope)["disposition"]["delivery"] == delivery
        assert app.settled("clicked") == ["Wrap", "Bold"]
        assert b'"Bold" tick-unknown' in desk.run("snapshot", *scope, "--format", "text").stdout


@pytest.fixture(scope="module", params=["qt5", "qt6"])
def qt(request, desk):
    with contextlib.closing(NativeApp(desk, request.param, "choosing_qt.py")) as app:
        yield app


@pytest.mark.parametrize("kind", ["table", "tree"])
def test_a_row_whose_first_column_is_hidden_takes_a_click(desk, qt, kind):
    qt.tell("hidden_first_column", kind)
    desk.ok("click", "row:cy@example.org", "--app", qt.name)
    eventually(lambda: asked(qt, "state")[0] == "Cy")


@pytest.mark.parametrize("kind", ["table", "tree", "list"])
def test_the_rows_of_a_closed_page_are_hidden(desk, qt, kind):
    qt.tell("rows_put_away", kind)
    desk.ok("wait", "--text", "Editing", "--app", qt.name)
    desk.fails("TIMEOUT", "wait", "--text", "Cy", "--timeout", 300, "--app", qt.name)


@pytest.mark.parametrize(("folders", "late"), [(4, 3), (400, 393)])
def test_a_ref_is_held_to_its_rows_parent_wherever_the_tree_is_scrolled(desk, app, folders, late):
    def view():
        return desk.run("snapshot", "--app", app.name, "--format", "text").stdout.decode()

    app.tell("folders", folders)
    eventually(lambda: '"Folder 2"' in view())
    assert "hidden-columns" not in view()
    ref = re.search(r'"Folder 1".*\n +row "notes".* (@\S+)', view())[1]
    app.tell("scroll_to_end")
    eventually(lambda: f'"Folder {late}"' in view())
    desk.ok("click", ref, "--headed")
    app.saw("chosen", "Folder 1")
    app.tell("drop_folder")
    app.forget()
    error = desk.fails("STALE_REF", "click", ref, "--headed")
    assert "was 'Folder 1' and is now 'Folder 2'" in error["message"]
    assert app.settled("chosen") == []


def test_select_leaves_no_other_nested_row_selected_or_says_so(desk, qt):
    qt.tell("two_files_selected")
    choose = ("select", "outline", "--row", 4, "--app", qt.name)
    reply = desk.ok(*choose, "--headless")
    assert reply["disposition"]["delivery"] == "delivered_unverified"
    assert reply["details"]["verification_reason"] == "other_rows_selected"
    assert sorted(asked(qt, "selected_files")) == ["Folder 1", "Folder 300"]
    assert desk.ok(*choose)["disposition"]["delivery"] == "delivered_verified"
    assert asked(qt, "selected_files") == ["Folder 1"]
    assert qt.settled("harm") == []


def test_a_row_is_selected_though_one_of_its_cells_cannot_be(desk, qt):
    qt.tell("column_of_bars")
    desk.ok("select", "outline", "Bob", "--app", qt.name)
    assert asked(qt, "state") == ["Bob", ["Bob"]]
    rows = desk.ok("table", "outline", "--app", qt.name)
    assert rows["selected_rows"] == [2]


def test_a_row_is_found_within_the_row_that_it_is_under(desk, app):
    app.tell("folders", 4)
    desk.ok("click", "row:notes", "--within", 'row="Folder 2"', "--app", app.name, "--headed")
    app.saw("chosen", "Folder 2")


@pytest.mark.parametrize("folders", [4, 400])
def test_a_path_that_is_not_found_leaves_the_selection_below_an_open_row(desk, app, folders):
    def selected():
        view = desk.run("snapshot", "--app", app.name, "--format", "text").stdout.decode()
        return re.findall(r'"(Folder \d+)".*\n +row "notes" selected', view)

    app.tell("folders", folders)
    desk.ok("select", "outline", "Folder 2 > notes", "--app", app.name)
    eventually(lambda: "Folder 2" in app.events("chosen"))
    app.forget()
    desk.fails("ELEMENT_NOT_FOUND", "select", "outline", "Folder 2 > nope", "--app", app.name)
    assert (app.settled("chosen"), selected()) == ([], ["Folder 2"])


def test_a_path_means_a_child_before_a_deeper_row_of_its_name(desk, qt):
    qt.tell("deeper_notes")
    desk.ok("select", "outline", "Folder 0 > notes", "--app", qt.name)
    assert asked(qt, "selected_files") == ["Folder 0"]
    desk.ok("select", "outline", "Folder 0 > Old > notes", "--app", qt.name)
    assert asked(qt, "selected_files") == ["Old"]
