"""What writing a file would change in it."""

from difflib import unified_diff
from itertools import islice

from deskhand.fs.tree import FileTree

# Comparing takes time that grows with the square of the lines.
_MAX_BYTES, _MAX_LINES = 256 * 1024, 2000
_SHOWN_LINES = 200


def diff_of(tree: FileTree, path: str, name: str, content: str) -> str | None:
    """None if either side is too large, or is not text."""
    stamp = tree.stamp(path)
    if len(content) > _MAX_BYTES or (stamp and (stamp.kind != "file" or stamp.size > _MAX_BYTES)):
        return None
    try:
        before = b"".join(tree.chunks(path)).decode() if stamp else ""
    except UnicodeDecodeError:
        return None
    old, new = _lines(before), _lines(content)
    if "\0" in before or min(len(old), len(new)) > _MAX_LINES:
        return None
    lines = unified_diff(old, new, name if stamp else "/dev/null", name)
    shown = "".join(islice(lines, _SHOWN_LINES))
    left = sum(1 for _ in lines)
    return f"{shown}… {left} more lines\n" if left else shown


def _lines(text: str) -> list[str]:
    *whole, rest = text.split("\n")
    ending = [f"{rest}\n\\ No newline at end of file\n"] if rest else []
    return [f"{line}\n" for line in whole] + ending
