"""A measured ratio beside its target, as a row of the tables in docs/performance.md."""

import contextlib
import math
import os
import time
from collections import Counter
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
    """The least time in which an app and the accessibility bus could do what they do in a call.

    That is the CPU time of their busiest thread, or of them all shared among the cores.
    """
    buses = [
        each.pid
        for each in psutil.process_iter(["name", "environ"])
        if each.info["name"] == "dbus-daemon"
        and (each.info["environ"] or {}).get("HOME") == str(user.home)
    ]

    def spent():
        times = Counter()
        for thread in (t for each in (pid, *buses) for t in Path(f"/proc/{each}/task").iterdir()):
            with contextlib.suppress(FileNotFoundError, ProcessLookupError):
                times[thread] = int((thread / "schedstat").read_text().split()[0]) / 1e6
        return times

    before = spent()
    call()
    times = spent() - before
    return max([*times.values(), times.total() / len(os.sched_getaffinity(0))])


def report(figures):
    """Prints each as it is measured. Returns the exit code."""
    print("| figure | value | target | measured |\n|---|---|---|---|", flush=True)
    missed = False
    for figure in figures:
        print(figure, flush=True)
        missed |= not figure.holds
    return int(missed)
