"""The vault: the folder where a task prepares new files, and keeps those that it removes.

Things get there by a rename, so a task has a vault on each volume that it needs one on.
"""

import contextlib
import errno
import os
from collections.abc import Callable, Container, Iterable, Sequence
from itertools import takewhile

from deskhand.fs.disk import Disk, Volume
from deskhand.fs.tree import join, lineage, split, walk
from deskhand.host.folders import remove_file, remove_tree

FOLDER = "vault"
# How a vault outside the state folder is named.
PREFIX = ".deskhand-vault-"
# So that a vault of empty files does not count as empty.
_ENTRY_BYTES = 256
_DOOMED = ".gone"


def home_vault(home: str, task_id: str) -> str:
    return os.path.join(home, FOLDER, task_id)


class Vault:
    def __init__(
        self, disk: Disk, home: str, task_id: str, announce: Callable[[str], None]
    ) -> None:
        """`announce` journals a vault outside the state folder, before it is made."""
        self._disk = disk
        self._home = home
        self._task_id = task_id
        self._announce = announce
        self._folders: dict[Volume, str] = {}
        self._by_neighbour: dict[str, str] = {}
        self._inherited: dict[str, str] = {}

    def slot(self, neighbour: str) -> str:
        """A free path on the volume of this folder."""
        return join(self._folder(neighbour), os.urandom(6).hex())

    def slot_like(self, neighbour: str) -> str:
        """The same, where a new file gets the group and the ACL that it would get in the folder."""
        folder = self._folder(neighbour)
        if self._inherited.get(folder) != neighbour:
            self._disk.inherit(neighbour, folder)
            self._inherited[folder] = neighbour
        return self.slot(neighbour)

    def _folder(self, neighbour: str) -> str:
        if neighbour not in self._by_neighbour:
            volume = self._disk.volume(neighbour)
            if volume not in self._folders:
                self._folders[volume] = self._open(volume, neighbour)
            self._by_neighbour[neighbour] = self._folders[volume]
        return self._by_neighbour[neighbour]

    def _open(self, volume: Volume, neighbour: str) -> str:
        disk = self._disk
        if volume == disk.volume(self._home):
            path = home_vault(self._home, self._task_id)
            if not disk.stamp(split(path)[0]):
                with contextlib.suppress(FileExistsError):
                    disk.make_folder(split(path)[0], 0o700)
        else:
            # As high as possible, so that it is out of the way and no step moves it.
            same = takewhile(lambda folder: disk.volume(folder) == volume, lineage(neighbour))
            writable = [folder for folder in same if os.access(folder, os.W_OK | os.R_OK)]
            path = join(writable[-1] if writable else neighbour, PREFIX + self._task_id)
            self._announce(path)
        if not disk.stamp(path):
            disk.make_folder(path, 0o700)
        return path


def clear_out(disk: Disk, vaults: Iterable[str], keep: Container[str] = ()) -> int:
    """Remove all but some slots, and return the bytes that are left."""
    size = 0
    for vault in vaults:
        if not (stamp := disk.stamp(vault)) or stamp.kind != "folder":
            continue
        slots = [join(vault, name) for name in disk.names(vault)]
        kept = [slot for slot in slots if slot in keep]
        size += sum(_size(disk, slot) for slot in kept)
        _remove(disk, [slot for slot in slots if slot not in keep])
        if len(disk.names(vault)) > len(kept):
            raise OSError(errno.ENOTEMPTY, "Not all could be removed", vault)
        if not kept:
            os.rmdir(vault)
    return size


def _remove(disk: Disk, slots: Sequence[str]) -> None:
    folders = []
    for slot in slots:
        if not (stamp := disk.stamp(slot)) or stamp.kind != "folder":
            remove_file(slot)
        elif slot.endswith(_DOOMED) or not disk.names(slot):
            folders.append(slot)
        else:
            # Half removed under its own name, what a task made would pass for somebody's work.
            disk.rename(slot, slot + _DOOMED)
            folders.append(slot + _DOOMED)
    disk.sync()
    disk.forget()
    for folder in folders:
        remove_tree(folder)


def _size(disk: Disk, slot: str) -> int:
    size = 0
    # A folder that cannot be listed can still be kept.
    with contextlib.suppress(PermissionError):
        for _, stamp in walk(disk, slot):
            size += _ENTRY_BYTES + (stamp.size if stamp.kind == "file" else 0)
    return size
