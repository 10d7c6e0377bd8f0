"""An app whose rows keep old texts is reloaded when they may have moved, and no more often."""

import pytest

from deskhand.backends.quirks import Quirks
from deskhand.core.tree import Grid
from tests.engine.memory.widgets import Button, Label, Widget

RELOAD = ("click", "Reload")


@pytest.fixture
def app(desktop):
    reload = Button("Reload", then=lambda: app["Old"].rename("New") if is_sorted() else None)
    widgets = Widget("", reload, role="toolbar"), Button("Sort"), Label("Old")
    app = desktop.launch(*widgets, quirks=Quirks(reload_button=("Reload",)))

    def is_sorted():
        return app.log[-2:] == [("click", "Sort"), RELOAD]

    return app


def test_looks_with_no_action_between_them_reload_once(desktop, app):
    for _ in range(3):
        desktop.run("snapshot")
    assert app.log == [RELOAD]


def test_a_diff_has_what_the_reload_brought(desktop, app):
    diff = desktop.run("click", "button:Sort", diff=True, format="text")
    assert diff.splitlines()[1:] == ['~ text "New" (was "Old")']


def test_an_app_that_does_not_rest_can_be_worked_but_for_its_rows(desktop, app):
    table = Widget("Files", Button("Open"), role="table")
    table.grid = Grid(1, 1, range(1), range(1))
    app.window.add(table)
    app.working = True
    desktop.run("click", "button:Sort")
    assert "still working" in desktop.fail("click", "button:Open").message
    assert app.log == [("click", "Sort")]
