"""The identity of a running program."""

from typing import NamedTuple


class Process(NamedTuple):
    """One run of a program. `instance` tells it from a later one with the same pid."""

    pid: int
    instance: str
