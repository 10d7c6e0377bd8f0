"""Places in a table, in the notation of spreadsheets."""

import re


def parse_cell(text: str) -> tuple[int, int] | None:
    """`D7` as (6, 3): the row and the column, counted from 0."""
    found = re.fullmatch(r"([A-Za-z]{1,3})([1-9][0-9]{0,8})", text.strip())
    if not found:
        return None
    column = 0
    for letter in found[1].upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(found[2]) - 1, column - 1
