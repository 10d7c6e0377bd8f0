"""Table cells and ranges, in the A1 notation of spreadsheets."""

import re

from deskhand.core.anchors import row_texts
from deskhand.core.errors import invalid
from deskhand.core.tree import Node
from deskhand.core.vocabulary import ROWS


def parse_cell(text: str) -> tuple[int, int] | None:
    """`D7` as (6, 3): the row and the column, counted from 0."""
    found = re.fullmatch(r"([A-Za-z]{1,3})([1-9][0-9]{0,8})", text.strip())
    if not found:
        return None
    column = 0
    for letter in found[1].upper():
        column = column * 26 + ord(letter) - ord("A") + 1
    return int(found[2]) - 1, column - 1


def parse_range(text: str) -> tuple[range, range | None]:
    """`B2:D9`, `B2`, or whole rows as `20:29`. Columns are None for whole rows."""
    first, _, last = text.partition(":")
    ends = (first.strip(), last.strip() or first.strip())
    if all(re.fullmatch(r"[1-9][0-9]{0,8}", end) for end in ends):
        top, bottom = sorted(map(int, ends))
        return range(top - 1, bottom), None
    start, stop = map(parse_cell, ends)
    if start is None or stop is None:
        raise invalid(f"Invalid range {text!r}", "Write cells as B2:D9, or rows as 20:29.")
    rows, columns = (range(min(pair), max(pair) + 1) for pair in zip(start, stop, strict=True))
    return rows, columns


def cell_name(row: int, column: int) -> str:
    letters = ""
    column += 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return f"{letters}{row + 1}"


def rows_of(table: Node) -> list[Node]:
    """Its rows, through any groups between, and without those of tables inside it."""
    rows = []
    for child in table.children:
        if child.role in ROWS:
            rows.append(child)
        elif child.role == "group":
            rows += rows_of(child)
    return rows


def cells_of(row: Node) -> list[Node]:
    """A row with no cells, as in a list, is its own only cell."""
    return [child for child in row.children if child.role == "cell"] or [row]


def cell_text(cell: Node) -> str:
    # A spreadsheet's or word processor's cell is named by its position.
    if cell.value is not None:
        return cell.value
    paragraphs = [child.value or "" for child in cell.children if child.role == "paragraph"]
    return "\n".join(paragraphs) if any(paragraphs) else cell.name or " ".join(row_texts(cell))
