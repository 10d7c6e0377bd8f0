"""A repeat read asks for nothing that the app's present answers would not have led to."""

import asyncio

import pytest

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, TABLE
from deskhand.backends.linux.atspi.transcript import Transcript
from deskhand.backends.linux.dbus.connection import Call, get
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
