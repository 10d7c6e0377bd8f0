"""Duplicate files, found by content. A difference may show early; sameness takes every byte."""

import hashlib
import os
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator

from deskhand.tasks.recipes.builtin.files import File

_BLOCK = 64 * 1024
# Since it was listed, a file may have become a link or a named pipe.
_FLAGS = sum(getattr(os, name, 0) for name in ("O_RDONLY", "O_NOFOLLOW", "O_NONBLOCK", "O_BINARY"))


def duplicates(root: str, files: Iterable[File]) -> Iterator[list[File]]:
    """Each group of two or more equal files. One that cannot be read equals no other."""

    def start_of(file: File) -> Hashable:
        return _digest(f"{root}/{file.path}", whole=False)

    def all_of(file: File) -> Hashable:
        return _digest(f"{root}/{file.path}", whole=True)

    for same_size in _groups(files, lambda file: file.size):
        for same_start in _groups(same_size, start_of):
            yield from _groups(same_start, all_of)


def same_content(one: str, other: str) -> bool:
    if os.lstat(one).st_size != os.lstat(other).st_size:
        return False
    with open(os.open(one, _FLAGS), "rb") as first, open(os.open(other, _FLAGS), "rb") as second:
        while (block := first.read(_BLOCK)) == second.read(_BLOCK):
            if not block:
                return True
    return False


def _groups(files: Iterable[File], key: Callable[[File], Hashable]) -> list[list[File]]:
    groups = defaultdict(list)
    for file in files:
        try:
            groups[key(file)].append(file)
        except (PermissionError, FileNotFoundError):
            continue
    return [group for group in groups.values() if len(group) > 1]


def _digest(path: str, *, whole: bool) -> bytes:
    descriptor = os.open(path, _FLAGS)
    try:
        digest = hashlib.sha256(os.read(descriptor, _BLOCK))
        while whole and (block := os.read(descriptor, _BLOCK)):
            digest.update(block)
        return digest.digest()
    finally:
        os.close(descriptor)
