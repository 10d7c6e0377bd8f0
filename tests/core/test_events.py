"""What counts as a change between two looks at a desktop."""

from typing import get_args

import pytest
from msgspec.structs import replace

from deskhand.core.events import DesktopState, OpenSurface, changes
from deskhand.core.process import Process
from deskhand.core.windows import App, Window
from deskhand.spec.waits import Event

EDITOR = App("editor", Process(7, "boot:1"), accessible=True, foreground=True)
MAIN = Window("w-7-1", "Notes", "editor", EDITOR.process, handle=100, focused=True)
DIALOG = Window("w-7-2", "Save", "editor", EDITOR.process, handle=200, focused=True)
MENU = OpenSurface(EDITOR, "w-7-3", "menu")
QUIET = DesktopState([EDITOR], [MAIN])
BUSY = DesktopState([EDITOR], [replace(MAIN, focused=False), DIALOG], [MENU])
ABOUT_DIALOG = {"app": "editor", "pid": 7, "title": "Save", "window_id": "w-7-2"}
ABOUT_MENU = {"app": "editor", "pid": 7, "surface": "menu"}


@pytest.mark.parametrize(
    ("kind", "before", "after", "event"),
    [
        ("window-opened", QUIET, BUSY, {"kind": "window_opened", **ABOUT_DIALOG}),
        ("window-closed", BUSY, QUIET, {"kind": "window_closed", **ABOUT_DIALOG}),
        ("focus-changed", QUIET, BUSY, {"kind": "focus_changed_window", **ABOUT_DIALOG}),
        ("surface-appeared", QUIET, BUSY, {"kind": "surface_appeared", **ABOUT_MENU}),
        ("surface-dismissed", BUSY, QUIET, {"kind": "surface_dismissed", **ABOUT_MENU}),
        (
            "app-launched",
            DesktopState(),
            QUIET,
            {"kind": "app_launched", "app": "editor", "pid": 7},
        ),
        (
            "app-terminated",
            QUIET,
            DesktopState(),
            {"kind": "app_terminated", "app": "editor", "pid": 7},
        ),
    ],
)
def test_each_kind_reports_its_change(kind, before, after, event):
    assert changes(kind, before, after) == [event]


@pytest.mark.parametrize("kind", get_args(Event))
def test_a_new_title_is_no_event(kind):
    assert changes(kind, QUIET, DesktopState([EDITOR], [replace(MAIN, title="Notes *")])) == []


@pytest.mark.parametrize("kind", get_args(Event))
def test_an_app_that_hangs_or_recovers_causes_no_event(kind):
    unmapped = replace(DIALOG, handle=None, focused=False)
    awake = DesktopState([EDITOR], [MAIN, unmapped], [MENU])
    hung = DesktopState([EDITOR], [replace(MAIN, id="w-7-x100", unresponsive=True)])
    assert changes(kind, awake, hung) == changes(kind, hung, awake) == []


def test_a_reused_pid_is_another_app():
    reborn = DesktopState([replace(EDITOR, process=Process(7, "boot:2"))])
    assert changes("app-terminated", QUIET, reborn)
    assert changes("app-launched", QUIET, reborn)
