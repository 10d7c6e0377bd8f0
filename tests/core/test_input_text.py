"""Key combinations, cell addresses and counting the rows of a scrolling list."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.core.cells import cell_name, parse_cell, parse_range
from deskhand.core.choices import Tally
from deskhand.core.errors import DeskhandError
from deskhand.core.keys import parse_combo, refuse_session_keys


@pytest.mark.parametrize(
    ("text", "combo"),
    [
        ("Control + Shift + S", (("ctrl", "shift"), "s")),
        ("cmd+option+f12", (("meta", "alt"), "F12")),
        ("S", ((), "S")),
        ("+", ((), "+")),
        ("ctrl+plus", (("ctrl",), "+")),
        ("shift", (("shift",), None)),
    ],
)
def test_combinations(text, combo):
    assert parse_combo(text) == combo


@pytest.mark.parametrize("text", ["", "ctrl+", "hyper+a", "a+b"])
def test_bad_combinations(text):
    with pytest.raises(DeskhandError, match=r"no key|not a modifier"):
        parse_combo(text)


@pytest.mark.parametrize(
    "text", ["alt+F4", "shift+alt+tab", "super", "win+L", "alt+ctrl+delete", "ctrl+alt+f3"]
)
def test_keys_that_act_on_the_session_are_refused(text):
    with pytest.raises(DeskhandError, match="whole session"):
        refuse_session_keys(parse_combo(text))


@given(st.integers(0, 2_000_000), st.integers(0, 16_383))
def test_cell_names_round_trip(row, column):
    assert parse_cell(cell_name(row, column)) == (row, column)


def test_ranges_may_be_given_from_either_corner():
    assert parse_range("d9:B2") == (range(1, 9), range(1, 4))
    assert parse_range("29:20") == (range(19, 29), None)


@given(st.integers(1, 90), st.integers(0, 999))
def test_rows_are_numbered_right_although_a_selected_row_stays_loaded(stride, selected):
    tally = Tally()
    for top in range(0, 800 + stride, stride):
        page = sorted({*range(top, min(top + 200, 1000)), selected})
        known = tally.count
        first = tally.add(page, is_last=top >= 800)
        assert [page[row - first] for row in range(known, tally.count)] == [
            *range(known, tally.count)
        ]
    assert tally.count == 1000


def test_rows_that_repeat_cannot_be_counted():
    assert Tally().add(["a", "same", "same"], is_last=False) is None
