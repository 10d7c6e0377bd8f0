"""Dates, combo boxes, trees, rows and icon views on real apps, judged by what the app took."""

import contextlib
import re

import pytest

from tests.harness import APPS, NativeApp, open_app


def gallery(desk, toolkit):
    return contextlib.closing(NativeApp(desk, toolkit, f"controls_{toolkit[:-1]}.py"))


def indent(desk, app, text):
    view = desk.run("snapshot", "--app", app.name, "--format", "text").stdout.decode()
    return len(re.search(rf'^( *)(row|cell) "{text}"', view, re.MULTILINE)[1])


def test_qt_takes_dates_and_paths_and_ticks(desk):
    with gallery(desk, "qt6") as app:
        scope = ("--app", app.name)
        # The second finds a text that fits either order.
        for date in ("2024-03-09", "2024-05-06"):
            desk.ok("set-value", ":Born", date, *scope)
            app.saw("Born", f"{date} 09:05")
        desk.ok("select", "outline", "Boat > Engine", *scope)
        app.saw("Parts", "Engine")
        assert app.events("open") == [["Boat", True]]
        assert indent(desk, app, "Engine") == indent(desk, app, "Boat") + 1
        desk.ok("check", "option:Olives", *scope)
        app.saw("tick", ["Olives", True])


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4"])
def test_an_empty_spin_button_is_empty_until_it_is_given_the_number_that_it_holds(desk, toolkit):
    with gallery(desk, toolkit) as app:
        field = ("incrementor:Digits", "--app", app.name)
        assert not desk.ok("get", *field, "--property", "value")["value"]
        desk.ok("set-value", *field, "0")
        app.saw("Digits", "0")


def test_a_gtk4_tree_view_whose_rows_are_only_drawn_is_marked(desk):
    with gallery(desk, "gtk4") as app:
        view = desk.run("snapshot", "--app", app.name, "--format", "text").stdout.decode()
        assert re.search(r'scrollarea.* partly-read .*\n(.*group.*\n)? +button "File"', view), view


def test_gtk_takes_nested_choices_and_ticks_and_icons_and_a_popover(desk):
    with gallery(desk, "gtk3") as app:
        scope = ("--app", app.name)
        assert desk.ok("select", "combobox=Part", "Screw", *scope)["post_state"]["value"] == "Screw"
        app.saw("Part", "Screw")
        desk.ok("check", "row:Boat", *scope)
        app.saw("tick", ["Boat", True])
        desk.ok("expand", "row:Boat", *scope)
        assert indent(desk, app, "Engine") == indent(desk, app, "Boat") + 1
        desk.ok("select", "listbox:Icons", "Icon 50", *scope)
        app.saw("Icons", "Icon 50")
        desk.ok("menu", "Tools > Spelling", *scope)
        app.saw("menu", "Spelling")


def test_a_page_takes_dates_and_choices_from_lists_that_come_and_go(desk):
    with open_app(desk, "chromium") as app:
        app.tell("html", (APPS / "controls.html").read_text())
        scope = ("--app", app.name)
        desk.ok("set-value", "datefield:Due", "2027-03-04", *scope)
        app.saw("Due", "2027-03-04")
        desk.ok("select", "combobox=Part", "Boat > Engine", *scope)
        app.saw("Part", "boat")
        desk.ok("select", "combobox:City", "Parma", *scope)
        app.saw("City", "Parma")
        desk.ok("select", "listbox:Orders", "Order 8", *scope)
        app.saw("Orders", "Order 8")
        assert desk.ok("read", "textfield:Body", *scope)["text"] == "One two.\nThree."
