"""A browser that fetches a page's facts on demand is waited for, once."""

import asyncio

from deskhand.backends.linux.atspi.constants import Role
from deskhand.backends.linux.atspi.objects import Accessible
from deskhand.backends.linux.atspi.web_pages import fetch_pages
from deskhand.core.deadline import Deadline

WINDOW = Accessible("/w", "/w", Role.FRAME, children=[Accessible("/p", "/p", Role.DOCUMENT_WEB)])


class Browser:
    """Its page has a size only after so many questions."""

    def __init__(self, delay):
        self.memo, self.asked, self._delay = {}, [], delay

    def remember(self, key, fact):
        self.memo[key] = fact

    async def ask(self, calls, deadline):
        self.asked += [call.member for call in calls]
        return [(0, 0, 80, 60) if len(self.asked) > self._delay else (-1, -1, -1, -1)]

    def was_read_early(self, window=WINDOW, budget_ms=60_000):
        return asyncio.run(fetch_pages(self, window, Deadline(budget_ms)))


def test_the_first_read_of_a_page_waits_for_its_facts():
    browser = Browser(delay=3)
    assert [browser.was_read_early() for _ in range(2)] == [True, False]
    assert browser.asked == ["GetAttributes", *["GetExtents"] * 3]


def test_a_read_with_no_page_or_no_time_leaves_that_to_the_next():
    browser = Browser(delay=3)
    assert not browser.was_read_early(Accessible("/w", "/w", Role.FRAME))
    assert browser.was_read_early(budget_ms=0)
    assert [browser.was_read_early() for _ in range(2)] == [True, False]
