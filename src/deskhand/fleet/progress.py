"""The progress bar."""

import contextlib
import sys
from collections import Counter
from collections.abc import Callable, Iterator

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from deskhand.fleet.outcome import Status


@contextlib.contextmanager
def progress_bar(total: int) -> Iterator[Callable[[Status], None]]:
    """A function that counts one finished task. It draws on stderr, if that is a terminal."""
    if not sys.stderr.isatty():
        yield lambda status: None
        return
    counts: Counter[Status] = Counter()
    columns = (BarColumn(), MofNCompleteColumn(), TimeElapsedColumn(), "{task.description}")
    # Redirected, what the caller prints would leave a piped stdout for the terminal.
    with Progress(
        *columns, console=Console(stderr=True), redirect_stdout=sys.stdout.isatty()
    ) as bar:
        row = bar.add_task("", total=total)

        def count(status: Status) -> None:
            counts[status] += 1
            tally = ", ".join(f"{number} {each}" for each, number in counts.items())
            bar.update(row, advance=1, description=tally)

        yield count
