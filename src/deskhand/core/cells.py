"""Table cells and ranges, in the A1 notation of spreadsheets, and blocks of them as TSV."""

import re
from typing import NamedTuple

from deskhand.core.anchors import row_texts
from deskhand.core.edits import shows_number
from deskhand.core.errors import invalid
from deskhand.core.tree import Node, NodePath
from deskhand.core.vocabulary import ROWS

_MAX_WRITTEN = 2000
# A field is quoted only if the quotes enclose all of it: `"Best" pens` and `5" nails` are plain.
_FIELD = re.compile(r'(?:"((?:[^"]|"")*+)"(?=[\t\n])|([^\t\n]*))([\t\n])')


class Block(NamedTuple):
    """A rectangle of cells, counted from 0."""

    rows: range
    columns: range

    @classmethod
    def at(cls, row: int, column: int, height: int = 1, width: int = 1) -> "Block":
        return cls(range(row, row + height), range(column, column + width))

    @property
    def corner(self) -> "Block":
        return Block(self.rows[:1], self.columns[:1])

    @property
    def area(self) -> int:
        return len(self.rows) * len(self.columns)

    def __str__(self) -> str:
        if not self.area:
            return "empty"
        first, last = (cell_name(self.rows[end], self.columns[end]) for end in (0, -1))
        return first if first == last else f"{first}:{last}"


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


def parse_block(text: str, whole: Block) -> Block:
    """As `parse_range`, and also whole columns, as `B:D`."""
    text = text.replace("$", "")
    if found := re.fullmatch(r"\s*([A-Za-z]{1,3}):([A-Za-z]{1,3})\s*", text):
        text = f"{found[1]}1:{found[2]}{max(whole.rows.stop, 1)}"
    rows, columns = parse_range(text)
    return Block(rows, columns or whole.columns)


def parse_tsv(text: str) -> list[list[str]]:
    """As spreadsheets copy and save it: with any line ending, and quotes where they are needed."""
    text = re.sub(r"\r\n?", "\n", text.removeprefix("\ufeff"))
    rows: list[list[str]] = [[]]
    for found in _FIELD.finditer(text.removesuffix("\n") + "\n"):
        quoted, plain, end = found.groups()
        rows[-1].append(plain if quoted is None else quoted.replace('""', '"'))
        if end == "\n":
            rows.append([])
    return rows[:-1]


def placed_tsv(text: str, corner: str) -> tuple[Block, list[list[str]]]:
    """The rows of a text, and the block that they cover from this top left cell."""
    start, rows = parse_cell(corner), parse_tsv(text)
    if start is None:
        raise invalid(f"Invalid cell {corner!r}", "Write a column's letter and a row, as in D7.")
    block = Block.at(*start, len(rows), max(map(len, rows)))
    if block.area > _MAX_WRITTEN:
        raise invalid(f"The block has more than {_MAX_WRITTEN} cells", "Write it in parts.")
    return block, rows


def tsv_line(cells: list[str]) -> str:
    """What `parse_tsv` reads back as these cells."""
    return "\t".join(
        '"{}"'.format(each.replace('"', '""')) if re.search(r'^"|[\t\r\n]', each) else each
        for each in cells
    )


def compact_formula(formula: str) -> str:
    """Without what an app may change as it takes one."""
    return "".join(formula.split()).upper().replace(";", ",")


def holds_entry(typed: str, entry: str) -> bool:
    """Whether a formula bar shows what was typed. It leaves out a number's currency and groups."""
    if typed.startswith("="):
        return compact_formula(typed) == compact_formula(entry)
    is_number = not any(map(str.isalpha, typed + entry)) and ("%" in typed) == ("%" in entry)
    return entry in (typed, typed.removeprefix("'")) or (is_number and shows_number(entry, typed))


def cell_name(row: int, column: int) -> str:
    return f"{column_name(column)}{row + 1}"


def column_name(column: int) -> str:
    letters = ""
    column += 1
    while column:
        column, letter = divmod(column - 1, 26)
        letters = chr(ord("A") + letter) + letters
    return letters


def headers_of(table: Node) -> dict[int, Node]:
    """By column."""
    first = table.grid.columns_read.start if table.grid else 0
    return dict(enumerate((each for each in table.children if each.role == "cell"), first))


def hidden_headers(table: Node) -> dict[int, Node]:
    """Those of hidden columns. If all are hidden, the table only has no row of headers."""
    headers = headers_of(table).items()
    hidden = {column: each for column, each in headers if "hidden" in each.states - table.states}
    return hidden if len(hidden) < len(headers) else {}


def is_header(place: NodePath) -> bool:
    return place.node.role == "cell" and bool(place.parent and place.parent.node.grid)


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


def drawn_cells(row: Node) -> list[Node]:
    """Without those of hidden columns."""
    return [each for each in cells_of(row) if "hidden" not in each.states - row.states]


def cell_text(cell: Node) -> str:
    # A spreadsheet's or word processor's cell is named by its position.
    if cell.value is not None:
        return cell.value
    paragraphs = [child for child in cell.children if child.role == "paragraph"]
    if any(each.value or "SetValue" in each.actions for each in paragraphs):
        return "\n".join(each.value or "" for each in paragraphs)
    return cell.name or " ".join(row_texts(cell))
