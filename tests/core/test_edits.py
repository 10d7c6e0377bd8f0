"""What a field may show of a number or a text that was written to it."""

import pytest

from deskhand.core.edits import is_reformatted, parse_any_number, shows_number


@pytest.mark.parametrize(
    ("shown", "text", "held", "is_right"),
    [
        ("19.99", "19.99", None, True),
        ("7.00", "7", 7.0, True),
        ("15 min", "15", 15.0, True),
        ("12,50", "12.5", 12.5, True),
        ("$1,234.50", "1234.5", None, True),
        ("1.234", "1234", 1234.0, True),
        ("50%", "0.5", 0.5, True),
        ("123456792", "123456789", 123456792.0, False),
        ("16777216", "16777217", None, False),
        ("9007199254740992", "9007199254740993", 9007199254740992.0, False),
        ("19.989999771118164", "19.99", 19.99, False),
        ("0", "0.0000000001", 0.0, False),
        ("1.24 cm", "1.239", 1.239, False),
        ("1,234", "1.234", 1234.0, False),
        ("5 °C", "-5", 5.0, False),
    ],
)
def test_a_number_is_exact_in_any_style(shown, text, held, is_right):
    assert shows_number(shown, text, held) is is_right


@pytest.mark.parametrize(
    ("text", "shown", "is_all_there"),
    [
        ("ab12", "AB12", True),
        ("5551234567", "(555) 123-4567", True),
        ("4111 1111 1111 1111", "4111111111111111", True),
        ("1234.5", "$1,234.50", True),
        ("2026-3-9", "03/09/2026", True),
        (" it's\r\n", "It\u2019s", True),
        ("1.5", "15", False),
        ("15", "0.15", False),
        ("-5", "5", False),
        ("12abc", "12", False),
        ("a@b.org", "aborg", False),
        ("a\x1bb", "ab", False),
        ("abcdef", "abc", False),
    ],
)
def test_reformatting_loses_nothing(text, shown, is_all_there):
    assert is_reformatted(text, shown) is is_all_there


def test_a_number_is_taken_only_if_it_has_one_meaning():
    texts = ("13,25", "1,234.5", "1.234", "1,234", "15 min", "nan")
    assert list(map(parse_any_number, texts)) == [13.25, 1234.5, 1.234, None, None, None]
