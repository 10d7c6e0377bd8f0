"""Making something go wrong at the Nth boundary between a process and the disk.

The work runs in a forked child, in which each call that changes the disk is wrapped. The product
has no hook for this.
"""

import contextlib
import errno
import json
import os
import random
import shutil
import signal
import sqlite3
import traceback
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from deskhand.core.errors import DeskhandError
from deskhand.fs import native
from deskhand.journal.store import Journal

KINDS = ("kill", "power", "full")
_NEED_ROOM = ("write", "mkdir", "symlink", "link", "setxattr", "ftruncate", "sendfile")
_OTHERS = ("fsync", "rename", "unlink", "rmdir", "fchmod", "fchown", "chmod", "utime")
_REAL = {name: getattr(os, name) for name in ("open", *_NEED_ROOM, *_OTHERS)}


class Report(NamedTuple):
    # How many it came to, and whether the fault struck at one of them.
    boundaries: int
    struck: bool
    # The boundary at which the task was committed, or else the last.
    commit: int
    renames: list[list[str]]


def run_with(work, log: Path, kind=None, at=0, *, honest_sync=True) -> Report:
    log.write_bytes(b"")
    if (child := os.fork()) == 0:
        try:
            _Saboteur(log, kind, at, honest_sync).install()
            with contextlib.suppress(DeskhandError, OSError):
                work()
        except BaseException:
            traceback.print_exc()
            os._exit(1)
        os._exit(0)
    code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    lines = [json.loads(line) for line in log.read_text().splitlines()]
    names = [line for line in lines if isinstance(line, str)]
    struck = 0 < at <= len(names)
    assert code == (-signal.SIGKILL if struck and kind != "full" else 0), (code, kind, at)
    commit = names.index("commit") + 1 if "commit" in names else len(names)
    renames = [line for line in lines if isinstance(line, list)]
    return Report(len(names), struck, commit, renames)


@contextlib.contextmanager
def untouched():
    """For what an app does, which is not the task's I/O."""
    wrapped = {name: getattr(os, name) for name in _REAL}
    vars(os).update(_REAL)
    try:
        yield
    finally:
        vars(os).update(wrapped)


class _Saboteur:
    def __init__(self, log, kind, at, honest_sync):
        self._log = os.open(log, os.O_WRONLY | os.O_APPEND)
        self._kind, self._at, self._count = kind, at, 0
        self._cache = _Cache(log, at, honest_sync) if kind == "power" else None

    def install(self):
        for name in _REAL:
            self._wrap(os, name)
        self._wrap(native, "rename_new")
        self._wrap(Journal, "append")
        self._wrap(Journal, "set_vault_bytes")

    def _wrap(self, owner, name):
        real = getattr(owner, name)

        def wrapped(*args, **options):
            if name == "open" and not args[1] & os.O_CREAT:
                return real(*args, **options)
            self._boundary(name, args)
            result = real(*args, **options)
            if name == "rename_new":
                ends = (args[:2], args[2:])
                self._tell([os.path.join(os.readlink(f"/proc/self/fd/{a}"), n) for a, n in ends])
            if self._cache:
                with untouched():
                    self._cache.saw(name, args, options, result)
            return result

        setattr(owner, name, wrapped)

    def _boundary(self, name, args):
        self._count += 1
        commits = name == "append" and any(event.name == "committed" for event in args[2])
        self._tell("commit" if commits else name)
        if self._kind == "full" and self._count >= self._at:
            # From here on nothing finds room. The first call fails whatever it is.
            if name in ("append", "set_vault_bytes"):
                with args[0]._explained():
                    raise sqlite3.OperationalError("database or disk is full")
            if name in ("open", *_NEED_ROOM) or self._count == self._at:
                raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))
        elif self._count == self._at:
            if self._cache:
                with untouched():
                    self._cache.lose()
            os.kill(os.getpid(), signal.SIGKILL)

    def _tell(self, what):
        _REAL["write"](self._log, json.dumps(what).encode() + b"\n")


@dataclass
class _Change:
    """To one folder's entries, or for a rename to two: the source first."""

    places: list[tuple[int, str]]
    entries: set[tuple[int, str]]
    unsynced: set[int]


class _Cache:
    """What a volume may forget in a power cut, promising no more than POSIX does.

    A new entry lasts once its folder is synced, a rename once both are, and a file's bytes once it
    is. Of the rest, any part may last, except that changes to one entry keep their order.
    """

    def __init__(self, log, seed, honest_sync):
        self._chance = random.Random(seed)
        self._honest = honest_sync
        self._changes = []
        self._files = {}
        self._durable_journal = log.with_suffix(".db")
        self._journal = None

    def saw(self, name, args, options, result):
        at = options.get("dir_fd", options.get("dst_dir_fd"))
        if name == "rename_new":
            self._add(args[:2], args[2:])
        elif name in ("open", "mkdir", "symlink", "link") and at is not None:
            self._add((at, args[0 if name in ("open", "mkdir") else 1]))
            if name == "open":
                self._files[os.fstat(result).st_ino] = os.dup(result)
        elif name == "fsync" and self._honest:
            inode = os.fstat(args[0]).st_ino
            self._files.pop(inode, None)
            for change in self._changes:
                change.unsynced.discard(inode)
        elif name == "append" and options.get("durable", True):
            self._journal = args[0].path
            with contextlib.closing(sqlite3.connect(self._durable_journal)) as copy:
                args[0]._db.backup(copy)

    def lose(self):
        odds = self._chance.choice((0.3, 0.6, 1))
        kept = set()
        for change in reversed(self._changes):
            if not change.unsynced or change.entries & kept or self._chance.random() >= odds:
                kept |= change.entries
            else:
                # What it made may have been removed since, and removals are not taken back.
                with contextlib.suppress(FileNotFoundError):
                    _take_back(*change.places)
        for descriptor in self._files.values():
            if self._chance.random() < odds:
                os.ftruncate(descriptor, 0)
        if self._journal:
            for suffix in ("-wal", "-shm"):
                Path(self._journal + suffix).unlink(missing_ok=True)
            os.replace(self._durable_journal, self._journal)

    def _add(self, *places):
        entries = {(os.fstat(at).st_ino, name) for at, name in places}
        held = [(os.dup(at), name) for at, name in places]
        self._changes.append(_Change(held, entries, {inode for inode, _ in entries}))


def _take_back(first, second=None):
    at, name = first
    if second:
        os.rename(second[1], name, src_dir_fd=second[0], dst_dir_fd=at)
        return
    try:
        os.unlink(name, dir_fd=at)
    except IsADirectoryError:
        shutil.rmtree(name, dir_fd=at)
