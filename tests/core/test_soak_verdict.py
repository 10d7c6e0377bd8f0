"""The soak's judge can find each fault that it looks for."""

import pytest

from benchmarks.soak.clients import Call
from benchmarks.soak.verdict import faults

SHIP = Call("Ship", 1, "ok", order="A", delivery="delivered_unverified")
NOTE = Call("set-value", 1, "ok", order="A", text="abc", delivery="delivered_verified")
SHIPPED, NOTED = ["A", "Ship"], ["A", "note", "abc"]


@pytest.mark.parametrize(
    ("calls", "events", "expected"),
    [
        ([SHIP, NOTE], [SHIPPED, ["A", "note", ""], ["A", "note", "a"], NOTED], []),
        ([SHIP], [["B", "Ship"]], ["wrong targets"]),
        ([NOTE], [NOTED, ["B", "note", "ab"]], ["wrong targets"]),
        ([SHIP], [SHIPPED, SHIPPED], ["doubled actions"]),
        ([NOTE], [NOTED, NOTED], ["doubled actions"]),
        ([NOTE], [], ["false `delivered_verified`"]),
        ([NOTE._replace(delivery="not_delivered")], [NOTED], ["false `not_delivered`"]),
    ],
)
def test_a_fault_is_found(calls, events, expected):
    assert [name for name, found in faults(calls, events).items() if found] == expected
