"""Element identity: fingerprints, and whether a ref is stale. Position is never evidence."""

import functools
from collections import Counter
from collections.abc import Callable
from itertools import takewhile

from msgspec import Struct

from deskhand.core.anchors import ROW_NODES, Anchor, AnchorFinder, Rule
from deskhand.core.context_text import contrast, excerpt
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.records import Record, RecordFinder
from deskhand.core.tree import FROM_PIXELS, Node, NodePath, Tree, descend
from deskhand.core.vocabulary import CONTROLS
from deskhand.core.windows import MAX_CANDIDATES

# An address that starts so says only where the element stood. The platform has no other kind.
POSITIONAL = "~"

_NEARBY = (Rule.BEFORE, Rule.AROUND, Rule.LIST)

_Likeness = tuple[str, tuple[tuple[Rule, str], ...]]
# Whether an anchor came to read as the second does by the caller's own doing.
IsOwn = Callable[[Anchor, Anchor], bool]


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
        self._records: dict[Node, tuple[Record, ...]] = {}
        self._singular: dict[tuple[str, str], set[Node]] = {}
        self._partial: dict[Node, bool] = {}

    def fingerprint(self, place: NodePath) -> Fingerprint:
        node = place.node
        if (found := self._fingerprints.get(node)) is None:
            unique = self._is_singular(place) and self.saw_all_beside(place)
            facts = (node.address, node.role, node.name, _native_id(place), self._anchors_of(place))
            found = self._fingerprints[node] = Fingerprint(*facts, unique)
        return found

    @functools.cached_property
    def records(self) -> RecordFinder:
        return RecordFinder(self.finder)

    def records_of(self, place: NodePath) -> tuple[Record, ...]:
        if (found := self._records.get(place.node)) is None:
            found = self._records[place.node] = self.records.records(place, self._anchors_of(place))
        return found

    def likeness(self, place: NodePath) -> _Likeness:
        return _likeness(_native_id(place), self._anchors_of(place))

    def saw_all_beside(self, place: NodePath) -> bool:
        return self._complete and not (place.parent and self._is_in_partial_table(place.parent))

    def _is_in_partial_table(self, place: NodePath) -> bool:
        node, parent = place.node, place.parent
        if node not in self._partial:
            self._partial[node] = node.partial or bool(parent and self._is_in_partial_table(parent))
        return self._partial[node]

    def _is_singular(self, place: NodePath) -> bool:
        kind = (place.node.role, place.node.name)
        twins = self.finder.twins(*kind)
        if len(twins) == 1:
            return True
        if kind not in self._singular:
            if len(twins) > ROW_NODES and self._has_look_alike_nearby(place):
                return False
            alike = {twin.node: self.likeness(twin) for twin in twins}
            counts = Counter(alike.values())
            self._singular[kind] = {node for node, each in alike.items() if counts[each] == 1}
        return place.node in self._singular[kind]

    def _has_look_alike_nearby(self, place: NodePath) -> bool:
        """A window may have a thousand unnamed boxes, of which one that is alike is enough."""
        node, own = place.node, self.likeness(place)
        *_, outermost = place, *takewhile(lambda e: self.finder.is_small(e.node), place.ancestors())
        return any(
            each.node is not node and self.likeness(each) == own
            for each in outermost.walk()
            if (each.node.role, each.node.name) == (node.role, node.name)
        )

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


def confirmed(
    seen: Fingerprint, place: NodePath, finder: AnchorFinder, is_own: IsOwn | None = None
) -> Fingerprint | None:
    """Its fingerprint now, if this is the very element that was seen and it means the same."""
    node = place.node
    facts = (node.address, node.role, node.name, _native_id(place))
    if not is_stable(seen.address) or facts != (seen.address, seen.role, seen.name, seen.native_id):
        return None
    anchors = []
    for anchor in seen.anchors:
        now = finder.again(anchor, place)
        if now is None or not _holds(anchor, now, is_own):
            return None
        anchors.append(anchor if anchor.matches(now) else now)
    return Fingerprint(*facts, tuple(anchors), seen.unique)


def identify(seen: Fingerprint, tree: Tree, is_own: IsOwn | None = None) -> NodePath:
    """The element to act on, or the reason why there is none."""
    fingerprinter = Fingerprinter(tree)
    twins = fingerprinter.finder.twins(seen.role, seen.name)
    alive = NodePath(tree.root).find(seen.address) if is_stable(seen.address) else None
    if alive and tree.complete and confirmed(seen, alive, fingerprinter.finder, is_own):
        return alive
    if not tree.complete:
        raise DeskhandError(
            Code.TIMEOUT,
            "The window could not be read in time to prove which element the ref means",
            "Try again with a longer --timeout-ms.",
            kind=Kind.RESOLUTION_IDENTITY_UNKNOWN,
        )
    alike = [place for place in twins if _is_like(seen, fingerprinter.fingerprint(place), is_own)]
    if alive:
        # Moved to another parent, but with the same text around it.
        if any(place.node is alive.node for place in alike):
            return alive
        raise _changed(seen, alive, fingerprinter, is_own)
    if seen.address.startswith(FROM_PIXELS):
        raise stale(f"the pixels under {_named(seen)} have changed, or are out of sight")
    alike = [place for place in alike if not place.node.from_pixels]
    if not alike:
        is_in_row = any(each.rule is Rule.ROW for each in seen.anchors)
        may_be_unread = is_in_row and any(node.partial for node in descend(tree.root))
        fate = "is gone, or has moved out of view" if may_be_unread else "is gone"
        raise stale(f"{describe(seen)} {fate}", Kind.RESOLVE_NO_CANDIDATE)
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
    context = (
        f" {'near' if each.rule in _NEARBY else 'in'} {text!r}"
        for each in fingerprint.anchors
        if each.rule not in (Rule.PAGE, Rule.ALIKE)
        and (text := excerpt(each.words)) not in ("", fingerprint.name)
    )
    return _named(fingerprint) + "".join(context)


def _named(fingerprint: Fingerprint) -> str:
    return f"{fingerprint.role} {fingerprint.name!r}" if fingerprint.name else fingerprint.role


def _changed(
    seen: Fingerprint, alive: NodePath, fingerprinter: Fingerprinter, is_own: IsOwn | None
) -> DeskhandError:
    now = fingerprinter.fingerprint(alive)
    if _named(seen) == _named(now):
        if seen.native_id != now.native_id:
            return stale(f"the id of {describe(seen)} {contrast(seen.native_id, now.native_id)}")
        for anchor in seen.anchors:
            again = fingerprinter.finder.again(anchor, alive)
            if again and not _holds(anchor, again, is_own):
                change = f"the text around {_named(seen)} {contrast(anchor.words, again.words)}"
                return stale(change, was=excerpt(anchor.words))
    if describe(seen) == describe(now):
        return stale(f"{describe(seen)} has moved to another part of its window")
    return stale(f"{describe(seen)} is now {describe(now)}")


def _holds(seen: Anchor, now: Anchor, is_own: IsOwn | None) -> bool:
    return seen.matches(now) or bool(seen.leeway and is_own and is_own(seen, now))


def _is_like(seen: Fingerprint, now: Fingerprint, is_own: IsOwn | None) -> bool:
    return (seen.native_id, len(seen.anchors)) == (now.native_id, len(now.anchors)) and all(
        old.rule is new.rule and _holds(old, new, is_own)
        for old, new in zip(seen.anchors, now.anchors, strict=True)
    )


def _native_id(place: NodePath) -> str:
    # Only controls have theirs read every time.
    return place.node.native_id if place.node.role in CONTROLS else ""


def _likeness(native_id: str, anchors: tuple[Anchor, ...]) -> _Likeness:
    return native_id, tuple([(anchor.rule, anchor.text) for anchor in anchors])


def stale(
    change: str, kind: Kind = Kind.RETAINED_OBJECT_STALE, was: str | None = None
) -> DeskhandError:
    """`was` is the context that no longer holds."""
    return DeskhandError(
        Code.STALE_REF,
        f"The ref is stale: {change}",
        "Take a new snapshot and use its refs, or name the element with a locator.",
        kind=kind,
        context=was or None,
    )
