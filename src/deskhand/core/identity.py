"""Element identity: fingerprints, and whether a ref is stale. Position is never evidence."""

import functools
from collections import Counter

from msgspec import Struct

from deskhand.core.anchors import Anchor, AnchorFinder, Rule
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.tree import Node, NodePath, Tree, descend
from deskhand.core.vocabulary import CONTROLS
from deskhand.core.windows import MAX_CANDIDATES

# An address that starts so says only where the element stood. The platform has no other kind.
POSITIONAL = "~"

_Likeness = tuple[str, tuple[tuple[Rule, str], ...]]


class Fingerprint(Struct, frozen=True, array_like=True, gc=False):
    address: str
    role: str
    name: str
    native_id: str
    anchors: tuple[Anchor, ...]
    # No other element of the window had the same fingerprint when this one was seen.
    unique: bool


class Fingerprinter:
    """Takes fingerprints from one read of a window."""

    def __init__(self, tree: Tree) -> None:
        self._complete = tree.complete
        self.finder = AnchorFinder(tree.root)
        self._anchors: dict[str, tuple[Anchor, ...]] = {}
        self._fingerprints: dict[Node, Fingerprint] = {}
        self._singular: dict[tuple[str, str], set[Node]] = {}
        tables = (node for node in descend(tree.root) if node.partial)
        self._in_partial_tables = {
            node for table in tables for child in table.children for node in descend(child)
        }

    def fingerprint(self, place: NodePath) -> Fingerprint:
        node = place.node
        if (found := self._fingerprints.get(node)) is None:
            unique = self._is_singular(place) and self.saw_all_beside(place)
            facts = (node.address, node.role, node.name, _native_id(place), self._anchors_of(place))
            found = self._fingerprints[node] = Fingerprint(*facts, unique)
        return found

    def likeness(self, place: NodePath) -> _Likeness:
        return _likeness(_native_id(place), self._anchors_of(place))

    def saw_all_beside(self, place: NodePath) -> bool:
        return self._complete and place.node not in self._in_partial_tables

    def _is_singular(self, place: NodePath) -> bool:
        kind = (place.node.role, place.node.name)
        twins = self.finder.twins(*kind)
        if len(twins) == 1:
            return True
        if kind not in self._singular:
            alike = {twin.node: self.likeness(twin) for twin in twins}
            counts = Counter(alike.values())
            self._singular[kind] = {node for node, each in alike.items() if counts[each] == 1}
        return place.node in self._singular[kind]

    def _anchors_of(self, place: NodePath) -> tuple[Anchor, ...]:
        address = place.node.address
        if address not in self._anchors:
            anchors = self.finder.anchors(place)
            if place.node.role == "tab" and place.parent and not is_stable(address):
                # Which of its neighbours is open says nothing of a tab, and choosing changes it.
                row = {tab.name for tab in place.parent.node.children}
                anchors = tuple(c for c in anchors if not (c.rule is Rule.PAGE and c.text in row))
            self._anchors[address] = anchors
        return self._anchors[address]


@functools.lru_cache(maxsize=1)
def fingerprinter_of(tree: Tree) -> Fingerprinter:
    """A reader gives the very same tree for a window that has not changed."""
    return Fingerprinter(tree)


def is_stable(address: str) -> bool:
    """Whether the address stays with its element, and so can prove which one that is."""
    return not address.startswith(POSITIONAL)


def confirms(seen: Fingerprint, place: NodePath, finder: AnchorFinder) -> bool:
    """Whether this is the very element that was seen, with its fingerprint unchanged."""
    node = place.node
    now = (node.address, node.role, node.name, _native_id(place))
    return (
        is_stable(seen.address)
        and now == (seen.address, seen.role, seen.name, seen.native_id)
        and all(finder.holds(anchor, place) for anchor in seen.anchors)
    )


def identify(seen: Fingerprint, tree: Tree) -> NodePath:
    """The element to act on, or the reason why there is none."""
    fingerprinter = Fingerprinter(tree)
    wanted = _likeness(seen.native_id, seen.anchors)
    twins = fingerprinter.finder.twins(seen.role, seen.name)
    alive = NodePath(tree.root).find(seen.address) if is_stable(seen.address) else None
    if alive and tree.complete and confirms(seen, alive, fingerprinter.finder):
        return alive
    if not tree.complete:
        raise DeskhandError(
            Code.TIMEOUT,
            "The window could not be read in time to prove which element the ref means",
            "Try again with a longer --timeout-ms.",
            kind=Kind.RESOLUTION_IDENTITY_UNKNOWN,
        )
    alike = [place for place in twins if fingerprinter.likeness(place) == wanted]
    if alive:
        # Moved to another parent, but with the same text around it.
        if any(place.node is alive.node for place in alike):
            return alive
        now = fingerprinter.fingerprint(alive)
        raise _stale(f"{describe(seen)} is now {describe(now)}", Kind.RETAINED_OBJECT_STALE)
    if not alike:
        raise _stale(f"{describe(seen)} is gone", Kind.RESOLVE_NO_CANDIDATE)
    if len(alike) == 1 and seen.unique and fingerprinter.saw_all_beside(alike[0]):
        return alike[0]
    if is_stable(seen.address):
        doubt = "is gone, and nothing proves that a look-alike replaces it"
        advice = "Take a new snapshot and use its refs."
    else:
        doubt = "has had a look-alike, and this platform gives nothing to tell them apart"
        advice = "Take a new snapshot. If they are still alike, use `screenshot` and `mouse-click`."
    raise DeskhandError(
        Code.AMBIGUOUS_TARGET,
        f"{describe(seen)} {doubt}",
        advice,
        kind=Kind.SAVED_REF_AMBIGUOUS if seen.unique else Kind.IDENTITY_NOT_UNIQUE,
        retryable=False,
        candidates=[describe(fingerprinter.fingerprint(place)) for place in alike[:MAX_CANDIDATES]],
    )


def describe(fingerprint: Fingerprint) -> str:
    beside = (
        anchor.text
        for anchor in fingerprint.anchors
        if anchor.text and anchor.rule is not Rule.PAGE
    )
    name = f" {fingerprint.name!r}" if fingerprint.name else ""
    return f"{fingerprint.role}{name}" + "".join(f" in {text!r}" for text in beside)


def _native_id(place: NodePath) -> str:
    # Only controls have theirs read every time.
    return place.node.native_id if place.node.role in CONTROLS else ""


def _likeness(native_id: str, anchors: tuple[Anchor, ...]) -> _Likeness:
    return native_id, tuple([(anchor.rule, anchor.text) for anchor in anchors])


def _stale(change: str, kind: Kind) -> DeskhandError:
    return DeskhandError(
        Code.STALE_REF,
        f"The ref is stale: {change}",
        "Take a new snapshot and use its refs, or name the element with a locator.",
        kind=kind,
    )
