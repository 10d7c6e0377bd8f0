"""The diff of two views of one window: what appeared, changed and vanished."""

from collections import Counter
from typing import NamedTuple

from msgspec.structs import replace

from deskhand.core.views.outline import Shown
from deskhand.core.views.text_view import describe

_WHOLE = 1_000_000


class NodeChanges(NamedTuple):
    # Each with whatever appeared inside it.
    appeared: list[Shown]
    # What each was, and what it is.
    changed: list[tuple[Shown, Shown]]
    # Only the outermost.
    vanished: list[Shown]


def compare(before: Shown, after: Shown) -> NodeChanges:
    old, new = ({each.place.node.address: each for each in root.walk()} for root in (before, after))
    gone = [each for address, each in old.items() if address not in new]
    come = [each for address, each in new.items() if address not in old]
    # An element that was rebuilt just as it was is no change to a person.
    rebuilt = Counter(map(wording, gone)) & Counter(map(wording, come))
    changed = [
        (old[address], Shown(each.place, [], each.has_ref))
        for address, each in new.items()
        if address in old and wording(old[address]) != wording(each)
    ]
    return NodeChanges(
        _among(after.children, _except(come, rebuilt)),
        changed,
        _among(before.children, _except(gone, rebuilt)),
    )


def wording(shown: Shown) -> str:
    """The focus moves with nearly every action, and saying so would be noise."""
    node = shown.place.node
    return describe(replace(node, states=node.states - {"focused"}), _WHOLE)


def _except(items: list[Shown], rebuilt: Counter[str]) -> set[Shown]:
    left = Counter(rebuilt)
    kept = set()
    for item in items:
        left[wording(item)] -= 1
        if left[wording(item)] < 0:
            kept.add(item)
    return kept


def _among(items: list[Shown], chosen: set[Shown]) -> list[Shown]:
    found = []
    for item in items:
        inner = _among(item.children, chosen)
        found += [Shown(item.place, inner, item.has_ref, item.folded)] if item in chosen else inner
    return found
