"""Concealed parts of a window: hidden panes, closed tabs and closed menus.

In a large app they are most of the tree, and no view shows them. So a read for a view takes them
from the last read, once it has seen that they are still concealed.
"""

from collections.abc import Container, Iterator, Mapping, Sequence
from typing import NamedTuple

from deskhand.backends.linux.atspi.hints import is_worth_a_bulk_read
from deskhand.backends.linux.atspi.objects import Accessible, remember_interfaces
from deskhand.backends.linux.atspi.peer import Peer
from deskhand.core.tree import Node, descend
from deskhand.core.vocabulary import CONTROLS, OUT_OF_SIGHT, ROWS

# These are named after what is in them, hidden or not. A page has nothing hidden in its tree.
_READ_WHOLE = (CONTROLS - {"tab", "menuitem"}) | ROWS | {"cell", "table", "webarea"}


class Concealed(NamedTuple):
    # By path, the outermost objects of which a view shows no child.
    holders: Mapping[str, Accessible] = {}
    # Whether enough of the window is left for a bulk read to pay.
    wants_bulk_read: bool = True

    @classmethod
    def within(cls, peer: Peer, root: Accessible, node: Node, *, was_bulk: bool) -> "Concealed":
        if not (addresses := set(_concealing(node))):
            return cls()
        holders = {each.path: each for each in _among(root, addresses)}
        rest = list(outside(root, holders))
        if peer.toolkit.lazy_cache or is_worth_a_bulk_read(peer, (each.path for each in rest)):
            return cls(holders)
        for item in rest if was_bulk else ():
            remember_interfaces(item, peer)
        return cls(holders, wants_bulk_read=False)


def outside(item: Accessible, holders: Container[str]) -> Iterator[Accessible]:
    """It and all below it, but for what these conceal."""
    pending = [item]
    while pending:
        yield (item := pending.pop())
        if item.path not in holders:
            pending += item.children


def is_as_it_was(item: Accessible, states: Sequence[int], earlier: Accessible) -> bool:
    """`states` are those of its children now. A menu or tab that opens changes theirs."""
    return (item.role, item.states) == (earlier.role, earlier.states) and all(
        child.states == now for child, now in zip(earlier.children, states, strict=True)
    )


def _concealing(node: Node) -> Iterator[str]:
    if not node.children or node.role in _READ_WHOLE or node.grid:
        return
    if _is_closed(node):
        yield node.address
    else:
        for child in node.children:
            yield from _concealing(child)


def _is_closed(node: Node) -> bool:
    if node.role == "tab" or "hidden" in node.states:
        return all("hidden" in child.states for child in node.children)
    below = (each for child in node.children for each in descend(child))
    return node.role == "menuitem" and all(each.states & OUT_OF_SIGHT for each in below)


def _among(item: Accessible, addresses: set[str]) -> Iterator[Accessible]:
    if item.address not in addresses:
        for child in item.children:
            yield from _among(child, addresses)
    # What is parked comes back with no change of state. Only its own extents are asked for again.
    elif item.displaced or not (item.parked or any(child.parked for child in item.children)):
        yield item
