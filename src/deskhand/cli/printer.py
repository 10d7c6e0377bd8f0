"""Terminal printer: lines, tables and a progress bar. All text is escaped, and none is markup."""

import contextlib
import io
import sys
import time
from collections.abc import Callable, Iterator, Sequence

from rich import box, progress
from rich.console import Console
from rich.table import Table
from rich.text import Text

from deskhand.cli.text import visible

_LINE_CHARACTERS = 2000
_FRAMES_PER_SECOND = 8


class Printer:
    def __init__(self) -> None:
        if isinstance(sys.stdout, io.TextIOWrapper):
            sys.stdout.reconfigure(errors="backslashreplace")
        self._console = Console(markup=False, emoji=False, highlight=False)

    def line(self, text: str = "", style: str = "", end: str = "\n") -> None:
        """The terminal wraps it, so that a copied path or command has no break in it."""
        self._console.print(Text(visible(text, _LINE_CHARACTERS), style), soft_wrap=True, end=end)

    def command(self, text: str) -> None:
        self._console.print(Text(f"  {visible(text, len(text))}", "bold"), soft_wrap=True)

    def table(self, headings: Sequence[str], rows: Sequence[Sequence[object]]) -> None:
        """A cell is a value, or a `styled` one. A column with nothing in it is left out."""
        cells = [[each if isinstance(each, Text) else styled(each) for each in r] for r in rows]
        used = [index for index in range(len(headings)) if any(row[index] for row in cells)]
        if not used:
            return
        table = Table(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
        for index in used:
            table.add_column(headings[index], overflow="fold")
        for row in cells:
            table.add_row(*(row[index] for index in used))
        self._console.print()
        self._console.print(table)

    @contextlib.contextmanager
    def bar(self, label: str) -> Iterator[Callable[[int, int], None]]:
        """It pulses until it is told the steps done and in all, and goes when the block ends."""
        bar = progress.Progress(
            progress.TextColumn(label),
            progress.BarColumn(),
            progress.TextColumn("{task.fields[count]}"),
            console=self._console,
            transient=True,
            refresh_per_second=_FRAMES_PER_SECOND,
            redirect_stdout=False,
            redirect_stderr=False,
            disable=not self._console.is_interactive,
        )
        task, due = bar.add_task(label, total=None, count=""), 0.0

        def advance(done: int, total: int) -> None:
            nonlocal due
            if done == total or time.monotonic() >= due:
                due = time.monotonic() + 1 / _FRAMES_PER_SECOND
                bar.update(task, completed=done, total=total, count=f"{done:,}/{total:,}")

        with bar:
            # A kill would leave it hidden.
            self._console.show_cursor()
            yield advance


def styled(value: object, style: str = "") -> Text:
    return Text(visible(value), style)
