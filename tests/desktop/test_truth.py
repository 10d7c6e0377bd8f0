"""A seeded part of the truth benchmark, in each toolkit."""

import pytest

from benchmarks.truth.apps import TOOLKITS
from benchmarks.truth.rounds import Round, play
from benchmarks.truth.verdict import REF_REFUSED, REFUSED

ACTIONS = 20


@pytest.mark.parametrize("toolkit", TOOLKITS)
def test_no_reply_is_false_and_few_requests_are_refused(toolkit):
    faults = [fault.name for fault in play(Round(toolkit, 0, ACTIONS)).faults]
    assert [each for each in faults if each not in (REF_REFUSED, REFUSED)] == []
    assert len(faults) <= ACTIONS // 5
