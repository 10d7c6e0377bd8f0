"""A measured ratio beside its target, as a row of the tables in docs/performance.md."""

import math
import operator
import time
from pathlib import Path
from typing import NamedTuple

import psutil


class Figure(NamedTuple):
    name: str
    ratio: float
    # What it is the ratio of.
    detail: str
    least: float = 0
    most: float = math.inf

    @property
    def holds(self):
        return self.least <= self.ratio <= self.most

    def _rounded(self):
        return f"{self.ratio:,.0f}" if self.ratio >= 100 else f"{self.ratio:.3g}"

    def __str__(self):
        target = f"≥ {self.least}" if self.least else f"≤ {self.most}" * (self.most < math.inf)
        missed = "" if self.holds else ", **missed**"
        return f"| {self.name} | {self._rounded()} | {target}{missed} | {self.detail} |"


def timed(call, *args, **options):
    """The milliseconds, and the result."""
    began = time.perf_counter()
    result = call(*args, **options)
    return (time.perf_counter() - began) * 1000, result


def answering_ms(user, pid, call):
    """The CPU time of the busiest thread that answers for an app, during a call.

    That is its main thread; or the accessibility bus, for an app with no socket of its own.
    """
    buses = [
        each.pid
        for each in psutil.process_iter(["name", "environ"])
        if each.info["name"] == "dbus-daemon"
        and (each.info["environ"] or {}).get("HOME") == str(user.home)
    ]

    def spent():
        return [int(Path(f"/proc/{p}/schedstat").read_text().split()[0]) for p in (pid, *buses)]

    before = spent()
    call()
    return max(map(operator.sub, spent(), before)) / 1e6


def report(figures):
    """Prints each as it is measured. Returns the exit code."""
    print("| figure | value | target | measured |\n|---|---|---|---|", flush=True)
    missed = False
    for figure in figures:
        print(figure, flush=True)
        missed |= not figure.holds
    return int(missed)
