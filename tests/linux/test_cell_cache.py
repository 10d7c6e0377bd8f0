"""The cache of cells, before a sheet that makes and forgets objects as LibreOffice 7.4 does."""

import asyncio

import pytest

from deskhand.backends.linux.atspi.cell_cache import CellCache
from deskhand.backends.linux.atspi.constants import ACCESSIBLE, COMPONENT, NULL, TEXT
from deskhand.backends.linux.atspi.objects import Cells, path_of
from deskhand.backends.linux.dbus.connection import Call, ErrorReply, get
from deskhand.core.deadline import Deadline

UNKNOWN_OBJECT = ErrorReply("org.freedesktop.DBus.Error.UnknownObject", "")
ROW = Cells("/sheet", 0, range(3), whole_row=True)
HIT_TEST = Call(ROW.table, COMPONENT, "GetAccessibleAtPoint", "iiu", (2, 2, 0))


class Sheet:
    def __init__(self):
        self.texts = ["", "", ""]
        self.made = self.leftmost = 0
        self.active, self.asked, self.names = None, [], ["A1", "B1", "C1"]
        # By path: the object's column, and the last text that it had.
        self.objects = {}

    async def gather(self, calls, deadline):
        self.asked += calls
        replies = [self.answer(call) for call in calls]
        if calls:
            await asyncio.sleep(0)
        return replies

    def answer(self, call):
        if call == HIT_TEST:
            call = ROW.lookup(self.leftmost)
        if call.member == "GetAccessibleAt":
            if call.body[1] == self.active:
                self.objects["/active"] = (self.active, "")
                return (":1.1", "/active")
            if call.body[1] >= len(self.texts):
                return (":1.1", NULL)
            self.made += 1
            self.objects[f"/cell/{self.made}"] = (call.body[1], "")
            return (":1.1", f"/cell/{self.made}")
        if call.path not in self.objects:
            return UNKNOWN_OBJECT
        column, last = self.objects[call.path]
        if call.body == (ACCESSIBLE, "Name"):
            return self.names[column]
        text = self.texts[column] or last
        self.objects[call.path] = (column, text)
        return text if call.member == "GetText" else len(text)


@pytest.fixture
def sheet():
    return Sheet()


@pytest.fixture
def cache(sheet):
    cache = CellCache(sheet)
    cache.admit(ROW.table, is_sheet=True)
    return cache


def read(cache, midway=lambda: None):
    def ask(calls):
        return asyncio.run(cache.gather(calls, Deadline(1000)))

    paths = list(filter(None, map(path_of, ask([ROW.lookup(each) for each in ROW.columns]))))
    ask([get(path, TEXT, "CharacterCount") for path in paths])
    midway()
    return ask([Call(path, TEXT, "GetText") for path in paths])


def test_empty_cells_are_looked_up_once(sheet, cache):
    assert [read(cache) for _ in range(3)] == [["", "", ""]] * 3
    assert sheet.made == 3


@pytest.mark.parametrize(
    ("names", "asked"),
    [(["A1", "B1", "C1"], ["GetState"]), (["Ada", "Bob", "Cy"], ["Get", "GetState"])],
)
def test_what_one_cell_tells_of_all_is_not_asked_of_the_next(sheet, cache, names, asked):
    def about(path):
        calls = [Call(path, ACCESSIBLE, member) for member in ("GetRole", "GetState")]
        return asyncio.run(cache.gather([get(path, ACCESSIBLE, "Name"), *calls], Deadline(1000)))

    sheet.names = names
    read(cache)
    assert about("/cell/1") == [names[0], 0, 0]
    # This sheet answers other questions with the text's length.
    sheet.texts[2], sheet.asked = "x", []
    assert about("/cell/3") == [names[2], 0, 1]
    assert [call.member for call in sheet.asked] == asked


def test_a_table_that_was_not_admitted_is_looked_up_each_time(sheet):
    cache = CellCache(sheet)
    assert read(cache) == read(cache)
    assert sheet.made == 6


def test_a_trees_cells_keep_their_paths_and_are_looked_up_each_time(sheet):
    def lookups():
        calls = [ROW.lookup(each) for each in ROW.columns]
        return asyncio.run(cache.gather(calls, Deadline(1000)))

    cache = CellCache(sheet)
    cache.admit(ROW.table, is_sheet=False)
    sheet.texts = ["a", "b", "c"]
    first = lookups()
    assert read(cache) == ["a", "b", "c"]
    # The old objects would go on giving their texts.
    sheet.texts = ["", "a", ""]
    assert read(cache) == ["", "a", ""]
    assert lookups() == first
    assert sheet.made == 12


def test_a_cell_that_was_emptied_does_not_keep_its_text(sheet, cache):
    read(cache)
    sheet.texts[1] = "x"
    assert read(cache) == ["", "x", ""]
    sheet.texts[1] = ""
    assert read(cache) == ["", "", ""]
    assert sheet.made == 5


def test_objects_that_the_bus_forgets_during_a_read_are_looked_up_again(sheet, cache):
    sheet.texts[2] = "x"
    read(cache)
    assert read(cache, midway=sheet.objects.clear) == ["", "", "x"]


def test_a_position_that_has_gone_is_refused_and_then_no_longer_offered(sheet, cache):
    read(cache)
    sheet.objects.clear()
    sheet.texts.pop()
    assert read(cache) == ["", "", UNKNOWN_OBJECT]
    assert read(cache) == ["", ""]


@pytest.mark.parametrize("active", [None, 0])
def test_a_hit_test_keeps_its_answer_and_leads_to_the_cell_that_is_there_now(sheet, cache, active):
    def ask(*calls):
        return asyncio.run(cache.gather(calls, Deadline(1000)))

    sheet.texts, sheet.active = ["a", "b", "c"], active
    cell, hit = ask(ROW.lookup(0), HIT_TEST)
    own_text, text_there = (Call(path_of(each), TEXT, "GetText") for each in (cell, hit))
    assert ask(text_there) == ["a"]
    sheet.leftmost = 2
    assert ask(HIT_TEST, text_there, own_text) == [hit, "c", "a"]


def test_a_call_that_follows_a_hit_test_without_waiting_goes_to_the_new_cell(sheet, cache):
    async def scroll_and_ask():
        [hit] = await cache.gather([HIT_TEST], deadline)
        sheet.leftmost = 2
        calls = (HIT_TEST, get(path_of(hit), ACCESSIBLE, "Name"))
        return await asyncio.gather(*(cache.gather([call], deadline) for call in calls))

    deadline = Deadline(1000)
    assert asyncio.run(scroll_and_ask())[1] == ["C1"]
