"""Earlier reads: what a new one takes from the last, once the app has given the same answers.

That is the whole tree, or else each subtree for which no answer differs, in it or above it.
"""

from collections.abc import Container, Hashable
from typing import NamedTuple

from deskhand.backends.linux.atspi.hints import GET_ITEMS, changed_paths
from deskhand.backends.linux.atspi.objects import Accessible
from deskhand.backends.linux.atspi.transcript import Transcript
from deskhand.core.deadline import Deadline
from deskhand.core.tree import Tree, are_equal

_KEPT_READS, _KEPT_NODES = 32, 10_000


class Walked(NamedTuple):
    transcript: Transcript
    root: Accessible
    # The paths of the objects whose concealed children were not read.
    concealing: set[str]
    # Those of the objects that list a child which was placed under another.
    sharing: set[str]

    def unchanged(self, repeat: Transcript, concealing: Container[str]) -> dict[str, Accessible]:
        """By address, the outermost objects whose children are as they were, and all below them.

        `concealing` are those whose children need not be read now.
        """
        bulk_reads = (each for each in repeat.changes if each.call == GET_ITEMS)
        relisted = {path for each in bulk_reads for path in changed_paths(each.before, each.now)}
        found = {}

        def offer(item: Accessible) -> None:
            if item.grid:
                # A table makes its rows itself.
                for child in item.children:
                    offer(child)
            elif item.children and item.path not in self.concealing:
                found[item.address] = item

        def is_same(item: Accessible) -> bool:
            # How the objects below it are read may follow from any of its answers.
            if item in repeat.in_doubt or item.path in relisted:
                return False
            if item.path in self.concealing:
                return item.path in concealing
            same = list(filter(is_same, item.children))
            if len(same) == len(item.children) and item.path not in self.sharing:
                return True
            for child in same:
                offer(child)
            return False

        if is_same(self.root):
            offer(self.root)
        return found


class _Read(NamedTuple):
    # None if the next walk will not ask the same.
    walked: Walked | None
    tree: Tree
    nodes: int


class EarlierReads:
    """The latest reads of windows and branches, by what was asked for."""

    def __init__(self) -> None:
        self._reads: dict[Hashable, _Read] = {}

    def walked(self, subject: Hashable) -> Walked | None:
        read = self._reads.get(subject)
        return read.walked if read else None

    async def if_unchanged(
        self, subject: Hashable, transcript: Transcript, deadline: Deadline
    ) -> Tree | None:
        """If it has changed, the transcript is left with fresh answers for the walk."""
        read = self._reads.pop(subject, None)
        if read is None:
            return None
        is_same = read.walked and await transcript.repeats(read.walked.transcript, deadline)
        self._reads[subject] = read if is_same else read._replace(walked=None)
        return read.tree if is_same else None

    def shared(self, subject: Hashable, tree: Tree) -> Tree:
        """The last one if it is equal, since views and evidence are cached by identity."""
        read = self._reads.get(subject)
        return read.tree if read and are_equal(read.tree.root, tree.root) else tree

    def keep(self, subject: Hashable, walked: Walked | None, tree: Tree, nodes: int) -> None:
        self._reads.pop(subject, None)
        if nodes <= _KEPT_NODES:
            self._reads[subject] = _Read(walked, tree, nodes)
        reads = self._reads
        while len(reads) > _KEPT_READS or sum(each.nodes for each in reads.values()) > _KEPT_NODES:
            del reads[next(iter(reads))]
