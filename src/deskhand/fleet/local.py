"""Worker processes on this machine.

The standard library's pools do not fit: they fork the caller or run its main script again, and
one worker's death ends or hangs the rest.
"""

import contextlib
import os
import signal
import subprocess
import sys
from multiprocessing.connection import Connection, Pipe, wait
from pathlib import Path

from deskhand.core.deadline import Deadline
from deskhand.fleet.outcome import describe
from deskhand.fleet.worker import TaskReport, TaskSetup, run_task

# For a worker that is cancelled to stop its desktop. After that its watcher does.
_PARTING_MS = 10_000
# A container's share of the processors, and its period, in each version of cgroups.
_QUOTAS = (("cpu.max",), ("cpu/cpu.cfs_quota_us", "cpu/cpu.cfs_period_us"))


def cpus(cgroup: Path = Path("/sys/fs/cgroup")) -> int:
    count = len(os.sched_getaffinity(0))
    for files in _QUOTAS:
        with contextlib.suppress(OSError, ValueError):
            quota, period = map(int, " ".join((cgroup / f).read_text() for f in files).split())
            if quota > 0:
                return max(1, min(count, quota // period))
    return count


class LocalWorkers:
    """Each runs one task at a time. One is started whenever none is idle."""

    def __init__(self, setup: TaskSetup) -> None:
        self._setup = setup
        self._children: dict[Connection, subprocess.Popen[bytes]] = {}
        self._busy: dict[Connection, int] = {}
        self._unstarted: list[tuple[int, TaskReport]] = []

    def submit(self, index: int, task: bytes) -> None:
        # An idle worker's pipe has something to read only if it has died.
        idle = (each for each in self._children if each not in self._busy and not each.poll())
        try:
            pipe = next(idle, None) or self._start()
        except OSError as fault:
            error = f"No worker could be started: {describe(fault)}"
            self._unstarted.append((index, TaskReport("failed", error)))
            return
        self._busy[pipe] = index
        # `next_report` tells of its death.
        with contextlib.suppress(OSError):
            pipe.send((self._setup, task))

    def next_report(self) -> tuple[int, TaskReport]:
        if self._unstarted:
            return self._unstarted.pop()
        pipe = wait(list(self._busy))[0]
        assert isinstance(pipe, Connection)
        index = self._busy.pop(pipe)
        try:
            return index, pipe.recv()
        except (EOFError, OSError):
            pipe.close()
            code = self._children.pop(pipe).wait()
        ending = f"by signal {-code}" if code < 0 else f"with status {code}"
        return index, TaskReport("lost", f"The worker was lost: it ended {ending}")

    def close(self) -> None:
        """Cancel the tasks that are running."""
        for pipe, child in self._children.items():
            pipe.close()
            child.terminate()
        deadline = Deadline(_PARTING_MS)
        for child in self._children.values():
            with contextlib.suppress(subprocess.TimeoutExpired):
                child.wait(deadline.remaining)
            child.kill()
            child.wait()

    def _start(self) -> Connection:
        ours, theirs = Pipe()
        call = f"from {__name__} import serve; serve({theirs.fileno()}, {os.getpid()})"
        with theirs:
            self._children[ours] = subprocess.Popen(
                [sys.executable, "-P", "-c", call],
                stdin=subprocess.DEVNULL,
                stdout=subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                # Ctrl-C is for the caller, who cancels.
                start_new_session=True,
            )
        return ours


def serve(descriptor: int, caller: int) -> None:
    """A worker's main loop."""
    os.set_inheritable(descriptor, False)
    signal.signal(signal.SIGTERM, lambda number, _: sys.exit(128 + number))
    try:
        with Connection(descriptor) as pipe, contextlib.suppress(EOFError, OSError):
            # A caller that died as this process started has left a task in the pipe.
            while os.getppid() == caller:
                pipe.send(_report_of(*pipe.recv()))
    finally:
        # Raised while Python shuts down, the exit would be printed as an error.
        # So would a signal that came just as SIG_DFL was being set.
        signal.signal(signal.SIGTERM, lambda number, _: os._exit(128 + number))


def _report_of(setup: TaskSetup, task: bytes) -> TaskReport:
    try:
        return run_task(setup, task)
    except Exception as fault:
        return TaskReport("failed", f"The worker cannot run the task: {describe(fault)}")
