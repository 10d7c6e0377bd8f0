"""A page that is not the open one is hidden, in each toolkit, and meets no wait or assertion."""

import contextlib
import re
from functools import partial

import pytest

from deskhand import DeskhandError, Desktop, Tasks
from tests.harness import APPS, SYSTEM_PYTHON, NativeApp, eventually, open_app
from tests.settings_form import Settings

KINDS = ("Notebook", "Stack", "Views", "Leaflet", "Bar", "Revealer")


def test_gtk4_pages_that_were_open_are_hidden_again(desk):
    with desk.start(SYSTEM_PYTHON, APPS / "pages_app.py") as app:
        try:
            scope = ("--app", app.pid)
            desk.ok("wait", "--window", "Pages", *scope)
            desk.ok("click", 'button="Turn"', *scope)
            for kind in KINDS:
                desk.ok("snapshot", *scope, "--wait-for-gone", f'button="{kind} first"')
                desk.ok("click", f"button:{kind}", *scope)
                assert app.stdout.readline().decode() == f"{kind} second\n"
            desk.ok("click", 'button="Scrolled away"', *scope)
            assert app.stdout.readline() == b"Scrolled away\n"
        finally:
            app.kill()


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6"])
def test_an_assertion_sees_only_the_open_page(desk, toolkit, tmp_path):
    with open_app(desk, toolkit) as app:
        app.tell("controls")
        form, tasks = Settings(desk, app), Tasks(Desktop(env=desk.env), roots=[tmp_path])
        shown, hidden = 'statictext="On page First"', 'statictext="On page Second"'

        def apply(*checks):
            return tasks.apply(form.plan({"kind": "clipboard.set", "text": "a", "post": checks}))

        apply(form.step("ui.exists", shown), form.step("ui.absent", hidden))
        is_unlisted = toolkit == "gtk4" and app.version() >= [4, 10]
        cause = "Nothing matches" if is_unlisted else "it is hidden"
        for check in (
            form.step("ui.exists", hidden),
            form.step("ui.value", hidden, equals="On page Second"),
            form.step("ui.state", hidden, state="enabled"),
        ):
            with pytest.raises(DeskhandError, match=cause):
                apply(check | {"timeout_ms": 0})


@pytest.mark.parametrize(
    ("toolkit", "scene", "turn", "first", "second"),
    [
        ("gtk3", "wizard", "button:Next", "first page", "second page"),
        ("gtk3", "search_bar", "button:Next", "Not searching", "Search for"),
        ("gtk3", "saving_wizard", "button:Next", "first page", "Places"),
        ("gtk3", "revealers", "button:Next", "Remove", "Information"),
        ("qt5", "table_as_page", "tab:Second", "In the label", "In the table"),
    ],
)
def test_a_page_that_its_toolkit_calls_visible_is_shown_only_while_it_is_open(
    desk, toolkit, scene, turn, first, second
):
    run = Desktop(env=desk.env).run
    with contextlib.closing(NativeApp(desk, toolkit, f"choosing_{toolkit[:-1]}.py")) as app:
        app.tell(scene)
        run("wait", text=first, app=app.name)
        assert second not in run("snapshot", app=app.name, format="text")
        diff = run("click", ref_id=turn, app=app.name, diff=True, format="text")
        assert re.search(rf"^\+.*{second}", diff, re.M), diff
        assert re.search(rf"^-.*{first}", diff, re.M), diff
        # The wizard's second page has a canvas.
        assert ("+ group partly-read" in diff) == (scene == "wizard"), diff


def test_a_file_is_chosen_on_a_page_of_a_wizard(desk, tmp_path):
    with contextlib.closing(NativeApp(desk, "gtk3", "choosing_gtk.py")) as app:
        app.tell("saving_wizard")
        desk.ok("click", "button:Next", "--app", app.name)
        desk.ok("choose-file", tmp_path / "tree.ged", "--app", app.name)
        app.saw("path", str(tmp_path / "tree.ged"))


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_a_bar_of_no_height_is_hidden(desk, toolkit):
    run = Desktop(env=desk.env).run
    with open_app(desk, toolkit) as app:
        app.tell("collapsed")
        run("wait", element="button:Next", app=app.name)
        assert "modified" not in run("snapshot", app=app.name, format="text")
        diff = run("click", ref_id="button:Next", app=app.name, diff=True, format="text")
        assert '+ text "2 images modified"' in diff


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_what_qt_lists_and_does_not_draw_is_not_in_the_view(desk, toolkit):
    run = Desktop(env=desk.env).run
    with contextlib.closing(NativeApp(desk, toolkit, "choosing_qt.py")) as app:

        def shows_only(shown, hidden):
            view = run("snapshot", app=app.name, format="text")
            return shown in view and not re.search(hidden, view)

        for scene, shown, hidden in (
            (("hidden_column", "table"), "Bob", "bob@|Mail"),
            (("subwindows",), "Letter to Cy", "Letter to (Ann|Bob)"),
            (("menu_button",), "Pen", "Yellow"),
            (("left_out",), "File", "Debug"),
            (("one_column",), "listbox 3x1", "bob@"),
            (("hidden_column", "tree"), "Bob", "bob@|Mail"),
        ):
            app.tell(*scene)
            eventually(partial(shows_only, shown, hidden))
        table = run("table", ref_id="outline", app=app.name)
        assert table["cells"][1] == ["Bob", "bob@example.org"]
        assert '"Mail"' in table["suggestion"]


def test_rows_that_are_an_entry_or_a_combo_box_are_worked_as_those(desk):
    with desk.start(SYSTEM_PYTHON, APPS / "pages_app.py") as app:
        try:
            scope = ("--app", app.pid)
            assert desk.ok("get", "combobox:Kind", *scope)["value"] == "Home"
            desk.ok("set-value", "textfield:Mail", "ann@example.org", *scope)
            desk.ok("select", "combobox:Kind", "Work", *scope)
            assert app.stdout.readline() == b"ann@example.org 1\n"
        finally:
            app.kill()


def test_a_list_of_completions_is_gone_once_it_has_closed(desk):
    with contextlib.closing(NativeApp(desk, "qt5", "choosing_qt.py")) as app:
        run = partial(Desktop(env=desk.env).run, app=app.name, format="text")
        app.tell("suggest", True)
        eventually(lambda: "Bob" in run("snapshot"))
        app.tell("suggest", False)
        eventually(lambda: "Bob" not in run("snapshot"))


def test_a_field_in_a_titled_group_has_its_own_label_and_outlasts_a_total(desk):
    with contextlib.closing(NativeApp(desk, "qt5", "choosing_qt.py")) as app:
        app.tell("sizes")
        view = Desktop(env=desk.env).run("snapshot", app=app.name, format="text")
        assert 'textfield "Note:"' in view
        width, height, *_ = re.findall(r"incrementor .* (@\S+)", view)
        desk.ok("set-value", width, 12)
        desk.ok("set-value", height, 8)
        app.saw("size", ["Map", 12, 8])


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_an_item_that_its_menu_leaves_out_is_no_twin(desk, toolkit):
    with contextlib.closing(NativeApp(desk, toolkit, "choosing_qt.py")) as app:
        run = partial(Desktop(env=desk.env).run, app=app.name, format="text")
        app.tell("left_out")
        run("menu", path="File > Save")
        app.saw("clicked", "Save")
        assert run("click", ref_id="menuitem:File", diff=True).count('"Save"') == 1


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_a_diff_tells_of_an_editor_that_may_have_opened_in_a_cell(desk, toolkit):
    with contextlib.closing(NativeApp(desk, toolkit, "choosing_qt.py")) as app:
        run = partial(Desktop(env=desk.env).run, app=app.name, format="text", diff=True)
        app.tell("rows", "table")
        app.tell("edit_by_key")
        assert "editor" not in run("click", ref_id='cell="bob@example.org"')
        assert "One may be open" in run("press", combo="f2")


def test_panes_side_by_side_are_all_shown(desk):
    with contextlib.closing(NativeApp(desk, "gtk3", "choosing_gtk.py")) as app:
        app.tell("panes")
        view = partial(Desktop(env=desk.env).run, "snapshot", app=app.name, format="text")
        eventually(lambda: re.findall(r'text "(\w+)"', view()) == ["Ann", "Bob", "Cy"])


def test_a_widget_that_was_only_raised_has_not_moved(desk):
    with contextlib.closing(NativeApp(desk, "qt5", "choosing_qt.py")) as app:
        app.tell("raising")
        diff = desk.ok("click", "button:Raise", "--app", app.name, "--diff")["diff"]
        assert diff["changed"] == []


def test_the_page_of_a_browsers_other_tab_is_hidden(desk):
    with open_app(desk, "firefox") as app:
        run = partial(Desktop(env=desk.env).run, app=app.name, format="text")
        app.tell("settings")
        run("snapshot", wait_for="checkbox:Agree")
        run("press", combo="ctrl+t", wait_for_gone="checkbox:Agree")
        assert "Agree" not in run("snapshot")
        run("press", combo="ctrl+w", wait_for="checkbox:Agree")
        assert re.findall(r'webarea "(.*?)"', run("snapshot")) == ["Page"]
