"""A window's id as its native window and its tree come and go."""

import pytest
from msgspec.structs import replace

from deskhand.backends.linux.frames import WindowIds
from deskhand.core.anchors import Leeway, Rule
from deskhand.core.process import Process
from deskhand.core.windows import Window, id_by_address, id_by_handle
from deskhand.engine.observe.own_changes import OwnChanges, Watch


def window(address=None, handle=None, title="Notes"):
    fresh = id_by_handle(7, handle) if handle else id_by_address(7, address)
    return Window(fresh, title, "editor", Process(7, "b:1"), address, handle)


def ids_over(*listings):
    ids = WindowIds()
    return [[each.id for each in ids.keep(listing)] for listing in listings]


@pytest.mark.parametrize(
    ("first", "expected"), [(window(handle=50), "w-7-x50"), (window("/a/1"), "w-7-1")]
)
def test_the_first_id_lasts(first, expected):
    later = [window("/a/1", 50), window(handle=50), window("/a/1"), window("/a/1", 51)]
    assert ids_over([first], *([each] for each in later)) == [[expected]] * 5


def test_a_root_that_was_paired_with_a_closing_window_does_not_inherit_its_id():
    listings = [window("/a/2", 50, "Closing")], [window("/a/2", 51, "New")]
    assert ids_over(*listings) == [["w-7-x50"], ["w-7-x51"]]


def test_two_windows_never_share_an_id():
    listings = [window("/a/1", 50)], [window("/a/1"), window("/a/2", 50)]
    assert ids_over(*listings)[1] == ["w-7-1", "w-7-x50"]


def test_a_window_answers_to_both_forms_and_no_other():
    names = ["w-7-x50", "w-7-1", "w-7-50", "w-8-1", "w-7-x1"]
    assert list(filter(window("/a/1", 50).answers_to, names)) == names[:2]


def test_a_window_that_a_new_engine_names_anew_is_watched_once():
    seen, changes = window("/a/1", 50), OwnChanges()
    watches = [Watch(Rule.BEFORE, Leeway.EDITS, box, ("/a/1", box)) for box in ("/a/2", "/a/3")]
    for window_id, watch in zip(("w-7-x50", "w-7-1"), watches, strict=True):
        changes.watch(replace(seen, id=window_id), [watch], [], None)
    assert [each.watches for each in changes.windows.values()] == [watches]
