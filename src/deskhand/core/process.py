"""The identity of a running program."""

from typing import NamedTuple

from deskhand.core.replies import ProcessJson


class Process(NamedTuple):
    """One run of a program. `instance` tells it from a later one with the same pid."""

    pid: int
    instance: str

    def to_json(self) -> ProcessJson:
        return {"pid": self.pid, "instance": self.instance}


class ProcessStatus(NamedTuple):
    process: Process
    # The program's name, which Linux cuts short.
    comm: str
    stopped: bool
    parent: int
    # The pid of its session's leader. Windows has no such sessions, and gives 0.
    session: int
