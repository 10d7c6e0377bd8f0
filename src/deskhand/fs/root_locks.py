"""Locks on roots, so that no two tasks work in one folder. They end when their holder dies."""

import contextlib
import json
import os
import time
from collections.abc import Iterator, Sequence

from deskhand.core.deadline import Deadline
from deskhand.fs.tree import is_within
from deskhand.host.folders import private_folder, remove_file
from deskhand.host.locks import FileLock, busy, locked

_RETRY_SECONDS = 0.02
_REGISTER_MS = 10_000


@contextlib.contextmanager
def locked_roots(
    registers: Sequence[str], roots: Sequence[str], deadline: Deadline
) -> Iterator[None]:
    """Wait until no live lock in any of the registers overlaps these roots."""
    with contextlib.ExitStack() as held:
        for register in dict.fromkeys(registers):
            folder = private_folder(os.path.join(register, "claims"))
            while not (lock := _try_lock(folder, roots)):
                if deadline.expired:
                    raise busy(" or ".join(roots[:3]))
                time.sleep(_RETRY_SECONDS)
            held.callback(lock.release)
        yield


def overlap(one: str, other: str) -> bool:
    # Some volumes ignore case. On the others, waiting without need does no harm.
    one, other = one.casefold(), other.casefold()
    return is_within(one, other) or is_within(other, one)


class _RootLock:
    """The roots are beside the lock and not in it, since Windows lets nobody read a locked file."""

    def __init__(self, folder: str, name: str) -> None:
        self.lock = FileLock(os.path.join(folder, f"{name}.lock"))
        self.roots_path = os.path.join(folder, f"{name}.json")

    def roots(self) -> list[str]:
        try:
            with open(self.roots_path) as file:
                roots: list[str] = json.load(file)
        except FileNotFoundError:
            return []
        return roots

    def release(self) -> None:
        with contextlib.suppress(OSError):
            remove_file(self.roots_path)
        self.lock.release()


def _try_lock(folder: str, roots: Sequence[str]) -> _RootLock | None:
    with locked(os.path.join(folder, "register"), Deadline(_REGISTER_MS), "the list of tasks"):
        for name in {each.partition(".")[0] for each in os.listdir(folder) if "." in each}:
            other = _RootLock(folder, name)
            if other.lock.try_acquire():
                other.release()
            elif any(overlap(ours, theirs) for theirs in other.roots() for ours in roots):
                return None
        own = _RootLock(folder, os.urandom(8).hex())
        own.lock.try_acquire()
        try:
            with open(own.roots_path, "w") as file:
                json.dump(list(roots), file)
        except BaseException:
            own.release()
            raise
        return own
