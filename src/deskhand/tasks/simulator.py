"""The simulator: each file step's effects, worked out on a simulated tree."""

import os
from typing import Literal, NamedTuple

from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.fs import vault
from deskhand.fs.simulated_tree import SimulatedTree
from deskhand.fs.tree import Stamp, is_within, lineage, split, walk
from deskhand.tasks import plan
from deskhand.tasks.scopes import Scopes, denied, through_link


class NewFile(NamedTuple):
    """Something to prepare in the vault."""

    kind: Literal["folder", "text", "copy"]
    # What a copy is of, or the file that a text replaces.
    original: str | None = None
    content: bytes = b""


class Effect(NamedTuple):
    source: str | NewFile
    # None is the vault.
    target: str | None
    # Of the source, or the original, when it was simulated.
    stamp: Stamp | None = None
    # The bytes in the whole tree, for one that is copied or removed.
    size: int = 0


class Absent(DeskhandError):
    """A step needs what is not there. After a step on the desktop, it may be by then."""

    path: str


def paths_of(step: plan.FileStep, scopes: Scopes) -> tuple[str, ...]:
    """Raises unless the plan's capabilities cover them."""
    if isinstance(step, plan.TransferStep):
        source = scopes.path(
            step.source, "fs.read" if isinstance(step, plan.CopyStep) else "fs.write"
        )
        return source, scopes.path(step.target, "fs.write")
    return (
        scopes.path(step.path, "fs.delete" if isinstance(step, plan.DeleteStep) else "fs.write"),
    )


class Simulator:
    def __init__(self, tree: SimulatedTree, scopes: Scopes) -> None:
        self.tree = tree
        self._scopes = scopes

    def effects(self, step: plan.FileStep, paths: tuple[str, ...]) -> list[Effect]:
        """They are also made on the simulated tree."""
        if isinstance(step, plan.TransferStep):
            return self._transfer(step, *paths)
        [path] = paths
        if isinstance(step, plan.MkdirStep):
            return self._folders(path)
        if isinstance(step, plan.DeleteStep):
            return [self._remove(path, self._need(path))]
        return self._write(path, step.content)

    def _write(self, path: str, text: str) -> list[Effect]:
        try:
            content = text.encode()
        except UnicodeEncodeError:
            raise invalid("The content is not valid Unicode", "Copy a file instead.") from None
        old = self.tree.stamp(path)
        if old and old.kind == "link":
            raise through_link(self._scopes.relative(path))
        if old and old.kind != "file":
            raise invalid(f"{self._name(path)} is not a file", "Choose another path.")
        way = [self._remove(path, old)] if old else self._folders(split(path)[0])
        self.tree.write(path, content)
        return [
            *way,
            Effect(NewFile("text", path if old else None, content), path, size=len(content)),
        ]

    def _transfer(self, step: plan.TransferStep, source: str, target: str) -> list[Effect]:
        tree, stamp = self.tree, self._need(source)
        if stamp.kind == "folder":
            self._scopes.require_movable(source)
        if is_within(target, source):
            raise invalid(f"{self._name(source)} cannot go onto or into itself", "Correct `to`.")
        old, folder = tree.stamp(target), split(target)[0]
        if old and (old.kind == "folder" or not step.overwrite):
            raise invalid(
                f"{self._name(target)} already exists",
                "`to` is the whole new path, name included. `overwrite: true` replaces a file.",
            )
        way = [self._remove(target, old)] if old else self._folders(folder)
        if isinstance(step, plan.MoveStep) and tree.volume(folder) == tree.volume(split(source)[0]):
            if stamp.kind == "folder" and tree.volume(source) != tree.volume(folder):
                raise invalid(f"{self._name(source)} is a mount point", "Move its entries.")
            tree.rename(source, target)
            return [*way, Effect(source, target, stamp)]
        size = self._measure(source, copying=True)
        tree.copy(source, target)
        copy = Effect(NewFile("copy", source), target, stamp, size)
        return [
            *way,
            copy,
            *([self._remove(source, stamp)] if isinstance(step, plan.MoveStep) else []),
        ]

    def _folders(self, path: str) -> list[Effect]:
        missing = []
        for folder in lineage(path):
            if stamp := self.tree.stamp(folder):
                break
            missing.append(folder)
        if stamp and stamp.kind == "link":
            raise through_link(self._scopes.relative(folder))
        if not stamp or stamp.kind != "folder":
            raise invalid(f"{self._name(folder)} is not a folder", "Choose another path.")
        for folder in reversed(missing):
            self.tree.make_folder(folder)
        return [Effect(NewFile("folder"), folder) for folder in reversed(missing)]

    def _remove(self, path: str, stamp: Stamp) -> Effect:
        self._scopes.require_movable(path)
        size = self._measure(path, copying=False)
        self.tree.remove(path)
        return Effect(path, None, stamp, size)

    def _measure(self, top: str, *, copying: bool) -> int:
        size, volume = 0, self.tree.volume(split(top)[0])
        for path, stamp in walk(self.tree, top):
            if stamp.kind == "file":
                size += stamp.size
            elif stamp.kind == "special" and copying:
                raise invalid(f"{self._name(path)} is a pipe, socket or device", "Leave it out.")
            elif os.path.basename(path).startswith(vault.PREFIX):
                raise denied(f"{self._name(top)} holds a vault of deskhand's", "Name its entries.")
            elif stamp.kind == "folder" and not copying and self.tree.volume(path) != volume:
                raise invalid(f"{self._name(path)} is a mount point", "Unmount it first.")
        return size

    def _need(self, path: str) -> Stamp:
        if stamp := self.tree.stamp(path):
            return stamp
        advice = "Check the path. If an app makes it during the task, put its folder under `guard`."
        error = Absent(Code.INVALID_ARGS, f"{self._name(path)} does not exist", advice)
        error.path = path
        raise error

    def _name(self, path: str) -> str:
        return repr(self._scopes.relative(path))
