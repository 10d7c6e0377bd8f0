"""File listings: the files that a recipe may tidy away."""

import contextlib
import os
import time
from typing import NamedTuple

from deskhand.tasks.recipes.context import Context

IMAGES = ("jpg", "jpeg", "png", "gif", "webp", "heic")
_UNFINISHED = (".crdownload", ".part", ".partial", ".download", ".opdownload", ".aria2", ".tmp")


class File(NamedTuple):
    # From the root.
    path: str
    name: str
    size: int
    modified_ns: int

    @property
    def extension(self) -> str:
        _, dot, extension = self.name.rpartition(".")
        return extension.lower() if dot else ""

    def dated(self, pattern: str) -> str:
        return time.strftime(pattern, time.localtime(self.modified_ns // 10**9))


def files_in(context: Context, folder: str = "") -> list[File]:
    """Its regular files, but for the hidden ones and those that are still being downloaded."""
    return _files_among(context.entries(folder), folder)


def files_below(context: Context) -> list[File]:
    """The same for the whole root, but for the folders that are hidden or cannot be read."""
    files: list[File] = []
    folders = [("", context.entries())]
    while folders:
        folder, entries = folders.pop()
        files += _files_among(entries, folder)
        for entry in entries:
            if entry.is_dir(follow_symlinks=False) and not _is_off_limits(entry.name):
                path = joined(folder, entry.name)
                with contextlib.suppress(PermissionError, FileNotFoundError):
                    folders.append((path, context.entries(path)))
    return files


def joined(folder: str, name: str) -> str:
    return f"{folder}/{name}" if folder else name


def _is_off_limits(name: str) -> bool:
    return name.startswith(".") or name.lower().endswith(_UNFINISHED)


def _files_among(entries: list[os.DirEntry[str]], folder: str) -> list[File]:
    # The data of `a.iso.aria2` goes to `a.iso`; Firefox holds the final name with an empty file.
    awaited = {e.name.rpartition(".")[0] for e in entries if e.name.lower().endswith(_UNFINISHED)}
    files = []
    for entry in entries:
        name = entry.name
        if _is_off_limits(name) or name in awaited or not entry.is_file(follow_symlinks=False):
            continue
        try:
            # Not entry.stat(), which would keep every result for as long as the entries live.
            found = os.lstat(entry.path)
        except FileNotFoundError:
            continue
        if found.st_size or not awaited:
            files.append(File(joined(folder, name), name, found.st_size, found.st_mtime_ns))
    return files
