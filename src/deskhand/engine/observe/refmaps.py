"""Ref maps: the saved refs of each snapshot, kept on disk so that they outlive the engine."""

import os
import secrets
from collections import OrderedDict
from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from pathlib import Path

import msgspec
from msgspec import Struct, field

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.identity import Fingerprint, Fingerprinter, fingerprinter_of
from deskhand.core.selector import Ref
from deskhand.core.tree import NodePath, Tree
from deskhand.core.windows import Window
from deskhand.host import paths
from deskhand.host.folders import overwrite, private_folder, remove_tree, replace_file
from deskhand.host.locks import locked

FORMAT_VERSION = 1
KEPT = 128
_DIGITS = "0123456789abcdefghijklmnopqrstuvwxyz"
_CACHED_MAPS = 8
# From the address of each folded run's first element to that of its last.
Runs = Mapping[str, str] | None


class SavedRef(Struct, frozen=True):
    """An element as it was seen, and where."""

    window: Window
    fingerprint: Fingerprint = field(name="evidence")
    path: list[str]
    # The ref stands for a folded run of neighbours, which ends at this address.
    run_end: str | None = None


class RefMap(Struct):
    version: int
    window: Window
    issued: int = 0
    refs: dict[int, Fingerprint] = {}
    # From each address that a ref needs, to its parent's.
    parents: dict[str, str] = {}
    run_ends: dict[int, str] = {}

    def add(
        self, places: Sequence[NodePath], fingerprinter: Fingerprinter, runs: Runs
    ) -> dict[str, int]:
        numbers = {}
        linked = set()
        for place in places:
            self.issued += 1
            self.refs[self.issued] = fingerprinter.fingerprint(place)
            numbers[place.node.address] = self.issued
            if runs and place.node.address in runs:
                self.run_ends[self.issued] = runs[place.node.address]
            while place.parent and place.node not in linked:
                linked.add(place.node)
                self.parents[place.node.address] = place.parent.node.address
                place = place.parent
        return numbers

    def path_to(self, address: str) -> list[str]:
        path = [address]
        # After a drill, links from two reads could form a loop.
        while (parent := self.parents.get(path[-1])) and parent not in path:
            path.append(parent)
        return path[::-1]


class IssuedRefs(Struct, frozen=True):
    snapshot_id: str
    ref_count: int
    # By address.
    refs: dict[str, str]


class RefMapCache:
    """Spares an action the cost of decoding a large window's map."""

    def __init__(self) -> None:
        self._maps: OrderedDict[tuple[str, int, int], RefMap] = OrderedDict()

    def load(self, path: str) -> RefMap:
        found = os.stat(path)
        key = (path, found.st_ino, found.st_mtime_ns)
        if key not in self._maps:
            self._maps[key] = _decode(path)
            if len(self._maps) > _CACHED_MAPS:
                self._maps.popitem(last=False)
        self._maps.move_to_end(key)
        return self._maps[key]


class RefStore:
    def __init__(self, home: str, session: str | None, cache: RefMapCache) -> None:
        self._home = home
        self._folder = paths.namespace(home, session)
        self._cache = cache

    def save(
        self, window: Window, tree: Tree, places: Sequence[NodePath], runs: Runs = None
    ) -> IssuedRefs:
        refmap = RefMap(FORMAT_VERSION, window)
        numbers = refmap.add(places, fingerprinter_of(tree), runs) if places else {}
        with self._locked():
            snapshot_id = self._next_id()
            self._write(snapshot_id, refmap)
            self._prune(snapshot_id)
        return _issued(snapshot_id, refmap, numbers)

    def drill(
        self, root: Ref, tree: Tree, at: NodePath, places: Sequence[NodePath], runs: Runs
    ) -> IssuedRefs:
        """Replace the refs below a root. Their numbers are not used again."""
        with self._locked():
            self.load(root)
            refmap = _decode(paths.refmap_path(self._folder, root.snapshot_id))
            old_root = refmap.refs[root.number].address
            refmap.refs = {
                number: fingerprint
                for number, fingerprint in refmap.refs.items()
                if old_root not in refmap.path_to(fingerprint.address)[:-1]
            }
            below = [place for place in places if place.node is not at.node]
            numbers = refmap.add(below, Fingerprinter(tree), runs) | {at.node.address: root.number}
            self._write(root.snapshot_id, refmap)
        return _issued(root.snapshot_id, refmap, numbers)

    def load(self, ref: Ref) -> SavedRef:
        try:
            refmap = self._cache.load(paths.refmap_path(self._folder, ref.snapshot_id))
        except (FileNotFoundError, msgspec.DecodeError):
            raise DeskhandError(
                Code.SNAPSHOT_NOT_FOUND,
                f"There is no readable snapshot {ref.snapshot_id}",
                f"Only the newest {KEPT} are kept, each in its own session. Take a new one.",
            ) from None
        fingerprint = refmap.refs.get(ref.number)
        if fingerprint is None:
            raise DeskhandError(
                Code.STALE_REF,
                f"Snapshot {ref.snapshot_id} has no ref e{ref.number}",
                "A drill may have replaced it. Take a new snapshot.",
                kind=Kind.SAVED_REF_ABSENT,
            )
        path = refmap.path_to(fingerprint.address)
        return SavedRef(refmap.window, fingerprint, path, refmap.run_ends.get(ref.number))

    def _locked(self) -> AbstractContextManager[None]:
        path = os.path.join(private_folder(self._home), "snapshots.lock")
        return locked(path, Deadline(2000), "the state folder")

    def _next_id(self) -> str:
        """A counter keeps ids short and never repeats one.

        It starts at random, so that a ref from another state folder is unlikely to fit.
        """
        path = Path(self._home, "snapshot_counter")
        try:
            number = int(path.read_bytes()) + 1
        except (FileNotFoundError, ValueError):
            number = 36**3 + secrets.randbelow(30 * 36**3)
        overwrite(str(path), str(number).encode())
        digits = ""
        while number:
            number, digit = divmod(number, 36)
            digits = _DIGITS[digit] + digits
        return f"s{digits}"

    def _write(self, snapshot_id: str, refmap: RefMap) -> None:
        path = paths.refmap_path(self._folder, snapshot_id)
        os.makedirs(os.path.dirname(path), mode=0o700, exist_ok=True)
        replace_file(path, msgspec.json.encode(refmap))
        overwrite(os.path.join(self._folder, paths.LATEST_SNAPSHOT), snapshot_id.encode())

    def _prune(self, newest: str) -> None:
        folder = os.path.join(self._folder, "snapshots")
        # Ids count up. The new one is spared in case the counter was lost and began again.
        older = sorted(sorted(set(os.listdir(folder)) - {newest}), key=len)
        for name in older[: max(0, len(older) + 1 - KEPT)]:
            remove_tree(os.path.join(folder, name))


def _decode(path: str) -> RefMap:
    refmap = msgspec.json.decode(Path(path).read_bytes(), type=RefMap)
    if refmap.version > FORMAT_VERSION:
        raise msgspec.DecodeError(f"format {refmap.version} is newer than this deskhand")
    return refmap


def _issued(snapshot_id: str, refmap: RefMap, numbers: dict[str, int]) -> IssuedRefs:
    start = str(Ref(snapshot_id, 0)).removesuffix("0")
    refs = {address: f"{start}{number}" for address, number in numbers.items()}
    return IssuedRefs(snapshot_id, len(refmap.refs), refs)
