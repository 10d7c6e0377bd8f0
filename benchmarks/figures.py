"""A measured ratio beside its target, as a row of the tables in docs/performance.md."""

import time
from typing import NamedTuple


class Figure(NamedTuple):
    name: str
    ratio: float
    # What it is the ratio of.
    detail: str
    least: float | None = None
    most: float | None = None

    @property
    def holds(self):
        return (self.least or 0) <= self.ratio <= (self.most or self.ratio)

    def __str__(self):
        target = f"≥ {self.least}" if self.least else f"≤ {self.most}"
        missed = "" if self.holds else ", **missed**"
        return f"| {self.name} | {self.ratio:.3g} | {target}{missed} | {self.detail} |"


def timed(call, *args, **options):
    """The milliseconds, and the result."""
    began = time.perf_counter()
    result = call(*args, **options)
    return (time.perf_counter() - began) * 1000, result


def report(figures):
    """Prints each as it is measured. Returns the exit code."""
    print("| figure | ratio | target | measured |\n|---|---|---|---|", flush=True)
    missed = False
    for figure in figures:
        print(figure, flush=True)
        missed |= not figure.holds
    return int(missed)
