"""Blocks of cells: their names, and TSV as people paste and save it."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.core.cells import Block, holds_entry, parse_block, parse_tsv, tsv_line


@pytest.mark.parametrize(
    ("text", "rows"),
    [
        ("a\tb\nc\td", [["a", "b"], ["c", "d"]]),
        ("\ufeffa\tb\r\nc\td\r\n", [["a", "b"], ["c", "d"]]),
        ("a\rb\r", [["a"], ["b"]]),
        ("a\t\tc\n\nd", [["a", "", "c"], [""], ["d"]]),
        ('"two\r\nlines"\t"say ""hi"""', [["two\nlines", 'say "hi"']]),
        ('5" nails\t"Best" pens\t"open', [['5" nails', '"Best" pens', '"open']]),
        ('=IF(A1="";"x";"y")\t""', [['=IF(A1="";"x";"y")', ""]]),
        ("", [[""]]),
    ],
)
def test_tsv(text, rows):
    assert parse_tsv(text) == rows


@given(st.lists(st.lists(st.text('a"\t\n '), min_size=1), min_size=1))
def test_what_is_written_as_tsv_is_read_back(rows):
    assert parse_tsv("".join(f"{tsv_line(row)}\n" for row in rows)) == rows


@pytest.mark.parametrize(
    ("text", "block"),
    [("d9:B2", "B2:D9"), ("$B$2", "B2"), ("2:3", "A2:E3"), ("B:C", "B1:C10"), ("4", "A4:E4")],
)
def test_ranges(text, block):
    assert str(parse_block(text, Block.at(0, 0, 10, 5))) == block


@pytest.mark.parametrize(
    ("typed", "entry", "holds"),
    [
        ("$1,306.00", "1306", True),
        ("=sum(a1; b1)", "=SUM(A1,B1)", True),
        ("'007", "'007", True),
        ("5", "5%", False),
        ("Item 2", "Thing 2", False),
        ("TWo", "Two", False),
        ("3.14159", "3.14", False),
    ],
)
def test_what_a_formula_bar_must_show(typed, entry, holds):
    assert holds_entry(typed, entry) is holds
