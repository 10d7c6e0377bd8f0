"""Move steps that put files into folders, under names that nothing else has."""

import os
import stat
import sys
import unicodedata
from itertools import count

from deskhand.tasks.plan import ROOT
from deskhand.tasks.recipes.builtin.files import joined
from deskhand.tasks.shapes import StepFields

TRASH = ".trash"
_NAME_BYTES = 255
_EXTENSION_CHARACTERS = 16


class MovePlanner:
    def __init__(self, root: str) -> None:
        self._root = root
        self._mkdirs: list[StepFields] = []
        self._moves: list[StepFields] = []
        # Each folder that was asked for, and the one that stands for it.
        self._folders = {"": ""}
        self._taken: dict[str, set[str]] = {}
        # Where the search for a free number goes on, which keeps many clashes linear.
        self._numbers: dict[tuple[str, str], int] = {}

    @property
    def steps(self) -> list[StepFields]:
        return self._mkdirs + self._moves

    def move(self, path: str, folder: str, name: str) -> None:
        self._moves.append(move_step(path, self.claim(folder, name)))

    def discard(self, path: str) -> None:
        self.move(path, TRASH, path.replace("/", "__"))

    def claim(self, folder: str, name: str) -> str:
        """A free path in the folder: the name itself, or else one such as `name (2).txt`."""
        folder = self._folder(folder)
        if folder not in self._taken:
            self._taken[folder] = set(map(_folded, os.listdir(os.path.join(self._root, folder))))
        taken, free = self._taken[folder], numbered(name, 1)
        while _folded(free) in taken:
            number = self._numbers[folder, name] = self._numbers.get((folder, name), 1) + 1
            free = numbered(name, number)
        taken.add(_folded(free))
        return joined(folder, free)

    def _folder(self, wanted: str) -> str:
        if wanted not in self._folders:
            parent, _, name = wanted.rpartition("/")
            parent = self._folder(parent)
            # A file or a link may have the folder's name.
            paths = (joined(parent, numbered(name, number)) for number in count(1))
            self._folders[wanted] = next(filter(self._secure, paths))
        return self._folders[wanted]

    def _secure(self, folder: str) -> bool:
        """Whether this is a folder, or will now be made one."""
        try:
            return stat.S_ISDIR(os.lstat(os.path.join(self._root, folder)).st_mode)
        except FileNotFoundError:
            self._mkdirs.append({"kind": "fs.mkdir", "path": folder})
            self._taken[folder] = set()
            return True


def move_step(source: str, target: str) -> StepFields:
    # A file or a folder may really have the name that stands for the root.
    literal = f"./{source}" if source.startswith(ROOT) else source
    return {"kind": "fs.move", "from": literal, "to": target}


def numbered(name: str, number: int) -> str:
    """The name, with its number unless that is 1, and cut to what a file system takes."""
    if number == 1 and len(os.fsencode(name)) <= _NAME_BYTES:
        return name
    stem, extension = split_extension(name)
    ending = extension if number == 1 else f" ({number}){extension}"
    stem = stem[:_NAME_BYTES]
    while len(os.fsencode(stem + ending)) > _NAME_BYTES:
        stem = stem[:-1]
    return stem + ending


def split_extension(name: str) -> tuple[str, str]:
    stem, extension = os.path.splitext(name)
    if len(extension) > _EXTENSION_CHARACTERS:
        return name, ""
    return (stem[:-4], stem[-4:] + extension) if stem.endswith(".tar") else (stem, extension)


def _folded(name: str) -> str:
    # Elsewhere the usual file systems take names that differ only in case for one.
    return name if sys.platform == "linux" else unicodedata.normalize("NFD", name).casefold()
