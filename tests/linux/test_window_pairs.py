"""Which accessible frame is which native window, and which dialog has the input."""

from deskhand.backends.linux.atspi.constants import State
from deskhand.backends.linux.frames import AccessibleFrame, join
from deskhand.backends.linux.window_system import Toplevel, ToplevelList
from deskhand.core.geometry import Rect
from deskhand.core.process import Process
from deskhand.core.windows import App

MAIN, WIZARD, ALERT = Rect(239, 68, 801, 664), Rect(385, 234, 509, 331), Rect(403, 359, 474, 102)


def frame(path, role, title, extents, states=0):
    return AccessibleFrame(path, role, title, State.SHOWING | states, extents, maybe_modal=False)


def native(handle, title, bounds, *, parent=None, focused=False):
    flags = {"minimized": False, "maximized": False, "modal": parent is not None}
    return Toplevel(handle, 7, title, bounds, focused, **flags, parent=parent, opened=handle)


def joined(frames, natives):
    app = App("editor", Process(7, "b:1"), accessible=True, foreground=True)
    return join(app, frames, ToplevelList(natives, managed=True))


def test_a_missing_title_is_no_likeness():
    frames = [
        frame("/main", "window", "", MAIN),
        frame("/first", "alert", "Warning", ALERT),
        frame("/second", "alert", "Warning", ALERT, State.ACTIVE),
    ]
    natives = [
        native(1, "Editor", MAIN),
        native(2, "", ALERT, parent=1),
        native(3, "", ALERT, parent=1, focused=True),
    ]
    pairs = {each.address: each.handle for each in joined(frames, natives)}
    assert pairs == {"/main": 1, "/first": 2, "/second": 3}


def test_the_later_of_two_modal_dialogs_blocks_the_other_even_from_below_it():
    natives = [
        native(1, "Editor", MAIN),
        native(3, "Warning", ALERT, parent=1),
        native(2, "Wizard", WIZARD, parent=1),
    ]
    blockers = {each.title: each.blocked_by for each in joined([], natives)}
    assert blockers == {"Editor": "Warning", "Wizard": "Warning", "Warning": None}


def test_a_window_is_said_to_wait_for_the_dialog_that_can_be_answered():
    natives = [
        native(1, "Editor", MAIN),
        native(2, "Wizard", WIZARD, parent=1),
        native(3, "Warning", ALERT, parent=2),
    ]
    assert joined([], natives)[0].blocked_by == "Warning"


def test_untitled_qt_windows_pair_by_their_content():
    frames = [frame("/main", "window", "", MAIN), frame("/tool", "window", "", WIZARD)]
    natives = [
        native(handle, "Editor", Rect(x, y - 20, width, height + 20))._replace(content=area)
        for handle, area in enumerate((WIZARD, MAIN), 1)
        for x, y, width, height in [area]
    ]
    pairs = {each.address: each.handle for each in joined(frames, natives)}
    assert pairs == {"/main": 2, "/tool": 1}
