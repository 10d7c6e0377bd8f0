"""Dates and times: from ISO 8601 into the layout that a field shows."""

import datetime

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.core.dates import Layout, parse_iso


def written(shown, text):
    layout = Layout.of(shown)
    return {layout.write(order, parse_iso(text)) for order in layout.orders}


@pytest.mark.parametrize(
    ("shown", "text", "texts"),
    [
        ("2020-01-15", "2024-03-09", {"2024-03-09"}),
        ("31.01.2020 09:05", "2024-03-09T18:00", {"09.03.2024 18:00"}),
        ("31.01.2020 09:05", "2024-03-09", {"09.03.2024 09:05"}),
        ("12/25/26", "2025-03-04", {"03/04/25"}),
        ("1/2/00", "2025-03-04", {"3/4/25", "4/3/25"}),
        ("5 Dec 2026 23:03:29", "2031-03-04 12:00", {"4 Mar 2031 12:00:00"}),
        ("Friday, December 25, 2026", "2027-03-15", {"Monday, March 15, 2027"}),
        ("2020年1月15日", "2024-11-09", {"2024年11月09日"}),
        ("9:05 am", "12:30", {"12:30 pm"}),
        ("9:05 PM", "00:30", {"12:30 AM"}),
        # What the field has no place for, and a month in another language.
        ("09:05", "10:00:30", {None}),
        ("09:05", "2024-03-09", {None}),
        ("31 janv. 2020", "2024-03-09", {None}),
    ],
)
def test_a_moment_is_written_in_every_order_that_the_field_may_have(shown, text, texts):
    assert written(shown, text) == texts


@given(
    st.datetimes(datetime.datetime(1900, 1, 1), datetime.datetime(2200, 1, 1)),
    st.sampled_from(["%d/%m/%Y %H:%M", "%m/%d/%Y %I:%M %p", "%Y-%m-%d %H:%M", "%d %b %Y, %H:%M"]),
)
def test_the_layout_agrees_with_strftime(moment, layout):
    shown = datetime.datetime(2020, 1, 31, 9, 5).strftime(layout)
    assert written(shown, moment.isoformat(timespec="minutes")) == {moment.strftime(layout)}


@pytest.mark.parametrize("text", ["", "15 min", "Order 17 of 20", "1.2.3.4", "40/40/2020"])
def test_other_text_has_no_layout(text):
    assert Layout.of(text) is None


@pytest.mark.parametrize("text", ["2023-02-29", "2024-13-01", "24:00"])
def test_a_moment_that_never_comes_is_refused(text):
    with pytest.raises(ValueError, match=r"must be in|out of range"):
        parse_iso(text)
