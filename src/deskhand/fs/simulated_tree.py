"""A simulated file tree: the real one, read as needed, with changes that stay in memory."""

import errno
import os
from collections.abc import Iterator

from deskhand.fs.disk import Disk, Volume
from deskhand.fs.tree import LinkInPath, Stamp, join, lineage, split


class _Entry:
    __slots__ = ("children", "content", "real", "stamp", "volume")

    def __init__(self, stamp: Stamp, real: str | None, content: bytes = b"") -> None:
        self.stamp = stamp
        # Where its bytes, or the entries not yet in `children`, are on disk.
        self.real = real
        self.content = content
        # None stands for a name that is known to be free.
        self.children: dict[str, _Entry | None] = {}
        self.volume: Volume | None = None


class SimulatedTree:
    """What is made in it has the inode 0."""

    def __init__(self, disk: Disk) -> None:
        self._disk = disk
        self._tops: dict[str, _Entry | None] = {}
        self._folders: dict[str, _Entry] = {}

    def stamp(self, path: str) -> Stamp | None:
        entry = self._find(path)
        return entry.stamp if entry else None

    def names(self, folder: str) -> list[str]:
        entry = self._need(folder)
        known = dict.fromkeys(self._disk.names(entry.real) if entry.real else (), True)
        known |= {name: child is not None for name, child in entry.children.items()}
        return [name for name, present in known.items() if present]

    def chunks(self, path: str) -> Iterator[bytes]:
        entry = self._need(path)
        return self._disk.chunks(entry.real) if entry.real else iter([entry.content])

    def volume(self, folder: str) -> Volume:
        entry = self._need(folder)
        if entry.volume is None:
            real = entry.real if entry.stamp.inode else None
            entry.volume = self._disk.volume(real) if real else self.volume(split(folder)[0])
        return entry.volume

    def rename(self, source: str, target: str, *, made: bool = False) -> None:
        self._put(target, self._need(source))
        self.remove(source)

    def remove(self, path: str) -> None:
        if self._need(path).stamp.kind == "folder":
            self._folders.clear()
        folder, name = split(path)
        self._need(folder).children[name] = None

    def make_folder(self, path: str, mode: int = 0o777) -> None:
        self._put(path, _Entry(Stamp("folder", 0, 0, 0, mode), None))

    def write(self, path: str, content: bytes) -> None:
        self._put(path, _Entry(Stamp("file", 0, len(content), 0), None, content))

    def copy(self, source: str, target: str) -> None:
        top = _twin(self._need(source))
        pending = [top]
        while pending:
            children = pending.pop().children
            children.update({name: _twin(child) for name, child in children.items() if child})
            pending += filter(None, children.values())
        self._put(target, top)

    def _put(self, path: str, entry: _Entry) -> None:
        if self._find(path):
            raise OSError(errno.EEXIST, os.strerror(errno.EEXIST), path)
        folder, name = split(path)
        parent = self._need(folder)
        if parent.stamp.kind != "folder":
            raise OSError(errno.ENOTDIR, os.strerror(errno.ENOTDIR), folder)
        parent.children[name] = entry

    def _need(self, path: str) -> _Entry:
        if entry := self._find(path):
            return entry
        raise OSError(errno.ENOENT, os.strerror(errno.ENOENT), path)

    def _find(self, path: str) -> _Entry | None:
        folder, name = split(path)
        if not name:
            if path not in self._tops:
                self._tops[path] = self._load(path)
            return self._tops[path]
        parent = self._folders.get(folder) or self._descend(folder)
        return parent and self._child(parent, name)

    def _descend(self, folder: str) -> _Entry | None:
        top, *below = reversed(list(lineage(folder)))
        entry = self._find(top)
        for path in below:
            entry = entry and self._child(entry, split(path)[1])
            if entry and entry.stamp.kind == "link":
                raise LinkInPath(errno.ELOOP, "A link is in the way", path)
            if not entry or entry.stamp.kind != "folder":
                return None
        if entry:
            self._folders[folder] = entry
        return entry

    def _child(self, parent: _Entry, name: str) -> _Entry | None:
        if name not in parent.children:
            child = self._load(join(parent.real, name)) if parent.real else None
            parent.children[name] = _twin(child) if child and not parent.stamp.inode else child
        return parent.children[name]

    def _load(self, path: str) -> _Entry | None:
        stamp = self._disk.stamp(path)
        return _Entry(stamp, path) if stamp else None


def _twin(entry: _Entry) -> _Entry:
    twin = _Entry(entry.stamp._replace(inode=0), entry.real, entry.content)
    twin.children = dict(entry.children)
    return twin
