"""A repeat read asks for nothing that the app's present answers would not have led to."""

import asyncio

import pytest

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, TABLE
from deskhand.backends.linux.atspi.transcript import Transcript
from deskhand.backends.linux.dbus.connection import Call, ReplyTimeout, get
from deskhand.core.deadline import Deadline


class App:
    def __init__(self):
        self.count, self.asked = 2, []

    async def gather(self, calls, deadline):
        self.asked += calls
        return [self.count if call.member == "Get" else "part" for call in calls]


@pytest.mark.parametrize(
    ("count", "part"),
    [
        (get("/a", ACCESSIBLE, "ChildCount"), Call("/a", ACCESSIBLE, "GetChildAtIndex", "i", (1,))),
        (get("/a", TABLE, "NRows"), Call("/a", TABLE, "GetAccessibleAt", "ii", (1, 0))),
    ],
)
def test_a_part_is_asked_for_only_while_the_count_is_as_it_was(count, part):
    async def read_again():
        first, deadline = Transcript(app), Deadline(1000)
        for call in (count, part):
            await first.gather([call], deadline)
        assert await Transcript(app).repeats(first, deadline)
        app.count, app.asked = 0, []
        assert not await Transcript(app).repeats(first, deadline)

    app = App()
    asyncio.run(read_again())
    assert app.asked == [count]


def test_nor_is_a_column_of_a_table_that_has_as_many_rows_and_fewer_columns():
    class Table(App):
        async def gather(self, calls, deadline):
            replies = await super().gather(calls, deadline)
            return [9 if call == size[0] else e for call, e in zip(calls, replies, strict=True)]

    async def read_again():
        first, deadline = Transcript(app), Deadline(1000)
        await first.gather(size, deadline)
        await first.gather([Call("/a", TABLE, "GetColumnHeader", "i", (1,))], deadline)
        app.count, app.asked = 1, []
        assert not await Transcript(app).repeats(first, deadline)

    app, size = Table(), [get("/a", TABLE, name) for name in ("NRows", "NColumns")]
    asyncio.run(read_again())
    assert app.asked == size


class Labels:
    """Answers each call with its object's text, a moment later."""

    def __init__(self, count):
        self.texts, self.asked = {f"/{n}": "old" for n in range(count)}, []

    async def gather(self, calls, deadline):
        self.asked += calls
        await asyncio.sleep(0)
        if deadline.expired:
            raise ReplyTimeout([None] * len(calls))
        return [self.texts[call.path] for call in calls]

    async def walk(self, transcript, without=None):
        calls = [get(path, ACCESSIBLE, "Name") for path in self.texts if path != without]
        batches = (calls[at : at + 90] for at in range(0, len(calls), 90))
        return [e for batch in batches for e in await transcript.gather(batch, Deadline(60_000))]

    async def changed(self, path, deadline):
        """A transcript that has found the change."""
        await self.walk(first := Transcript(self))
        self.texts[path], self.asked = "new", []
        second = Transcript(self)
        assert not await second.repeats(first, deadline)
        return second


@pytest.mark.parametrize("changed", [0, 1500, 2999])
def test_a_walk_after_a_change_has_the_new_answers_and_asks_nothing_twice(changed):
    async def read_again():
        return await app.walk(await app.changed(f"/{changed}", Deadline(60_000)))

    app = Labels(3000)
    assert asyncio.run(read_again()) == [*app.texts.values()]
    assert sorted(call.path for call in app.asked) == sorted(app.texts)


@pytest.mark.parametrize(("budget_ms", "without"), [(60_000, "/100"), (0, None)])
def test_a_walk_asks_for_itself_where_it_goes_another_way_or_the_repeat_ran_out_of_time(
    budget_ms, without
):
    async def read_again():
        return await app.walk(await app.changed("/200", Deadline(budget_ms)), without)

    app = Labels(3000)
    assert asyncio.run(read_again()) == [v for k, v in app.texts.items() if k != without]


def test_a_repeat_stops_where_most_has_changed():
    async def read_again():
        await app.walk(first := Transcript(app))
        app.texts, app.asked = dict.fromkeys(app.texts, "new"), []
        assert not await Transcript(app).repeats(first, Deadline(60_000))

    app = Labels(3000)
    asyncio.run(read_again())
    assert 0 < len(app.asked) < 1500
