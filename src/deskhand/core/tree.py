"""The accessibility tree as one read saw it: nodes, and paths from the root."""

from collections.abc import Iterable, Iterator, Mapping
from enum import Enum, auto
from itertools import islice

from msgspec import Struct
from msgspec.structs import astuple, replace

from deskhand.core.vocabulary import COLONS, FIELDS, INTERACTIVE, PASSIVE_ACTIONS, VALUE_FIRST

# The start of the address of what was read from pixels, and is no object of its app.
FROM_PIXELS = "ocr:"
# A window with fewer nodes is always read afresh and whole, since there is little to gain.
LARGE_NODES = 400


class Gap(Enum):
    """Why a read does not hold all of a node's content."""

    TIME = auto()
    # Its children went away while they were being read, or it did not answer for them.
    REBUILT = auto()
    # The app gives only the rows, or the pages, that are near the view.
    ROWS = auto()
    PAGES = auto()
    # Its content is only drawn; or is another program's or another page's.
    DRAWN = auto()
    EMBEDDED = auto()
    TEXT = auto()
    # A sheet whose cells are only drawn.
    CELLS = auto()
    # What a document has outside its body, on the pages that are out of view.
    NOTES = auto()
    SCROLLBACK = auto()
    # It was read from pixels, so only as text; and then perhaps not all of it was in sight.
    OCR = auto()
    COVERED = auto()


class Grid(Struct, frozen=True):
    """A table's whole size, and the part of it that was read."""

    rows: int
    columns: int
    rows_read: range
    columns_read: range

    @property
    def partial(self) -> bool:
        return (len(self.rows_read), len(self.columns_read)) != (self.rows, self.columns)


class Node(Struct, frozen=True, eq=False):
    address: str
    role: str
    name: str = ""
    value: str | None = None
    description: str = ""
    native_id: str = ""
    states: frozenset[str] = frozenset()
    actions: tuple[str, ...] = ()
    children: tuple["Node", ...] = ()
    grid: Grid | None = None
    # The lowest and the highest number of a slider or a spin button.
    limits: tuple[float, float] | None = None
    # The addresses of what it opens, where that is not below it.
    controls: tuple[str, ...] = ()
    # A list whose rows exist only near where it is scrolled to.
    virtual: bool = False
    multiline: bool = False
    terminal: bool = False
    # An editor whose content has formatting, which `value` leaves out.
    rich: bool = False
    # `value` holds only the start of a long text.
    clipped: bool = False
    # The read ended before it was done with this node.
    cut: bool = False
    # A gap that the fields above do not tell of.
    missing: Gap | None = None
    # Of a field with no name, or a stray one: the text beside it. Only a whole read has it.
    label: str = ""
    # Its name is only its group's, and no text beside it stands in for that.
    misnamed: bool = False
    # A large area with nothing in its tree. Without a gap, it may just be empty.
    blank: bool = False
    # Its name is that of a label that is tied to it, or merely that of its group.
    borrows_name: bool = False
    # A menu item that has a submenu, even if that lists nothing while it is closed.
    has_submenu: bool = False
    # Of a popover that is listed under the window: the address of what it belongs to.
    popup_for: str = ""
    # It is not reported as checked, and may be drawn so.
    tick_unknown: bool = False
    # Nor will it be after a click, since it is an item of a kind that never reports one.
    hides_tick: bool = False
    # Of a row in a tree that lists its rows flat: the steps from the outermost row that was read.
    depth: int = 0
    # The order of its children says nothing of their places.
    unordered: bool = False

    @property
    def gap(self) -> Gap | None:
        if self.cut:
            return Gap.TIME
        if self.virtual or (self.grid and self.grid.partial):
            return self.missing or Gap.ROWS
        return self.missing or (Gap.TEXT if self.clipped else None)

    @property
    def from_pixels(self) -> bool:
        return self.address.startswith(FROM_PIXELS)

    @property
    def known_as(self) -> str:
        return "" if self.misnamed else self.label or self.name

    @property
    def name_is_guessed(self) -> bool:
        """It is named by a text nearby that is not written as a prompt."""
        return bool(self.label) and self.role in FIELDS and not self.label.endswith(COLONS)

    @property
    def interactive(self) -> bool:
        return self.role in INTERACTIVE or not PASSIVE_ACTIONS.issuperset(self.actions)

    @property
    def partial(self) -> bool:
        """It has rows that this read does not hold."""
        return self.virtual or (self.grid is not None and self.grid.partial)

    @property
    def text(self) -> str | None:
        if self.role in VALUE_FIRST and (self.value is not None or "secure" in self.states):
            return self.value
        return self.name or self.value


class Tree(Struct, frozen=True):
    root: Node
    # The read neither ran out of time nor was disturbed. Its nodes may have gaps even so.
    complete: bool = True

    @property
    def timed_out(self) -> bool:
        return not self.complete and any(node.cut for node in descend(self.root))

    @property
    def is_large(self) -> bool:
        return any(islice(descend(self.root), LARGE_NODES, None))


class NodePath(Struct, frozen=True, eq=False):
    """A node with the way back to its root."""

    node: Node
    parent: "NodePath | None" = None

    def ancestors(self) -> Iterator["NodePath"]:
        """Nearest first."""
        place = self.parent
        while place:
            yield place
            place = place.parent

    def lineage(self) -> list["NodePath"]:
        """From the root down to this place."""
        return [self, *self.ancestors()][::-1]

    def path(self) -> list[str]:
        return [place.node.address for place in self.lineage()]

    def walk(self) -> Iterator["NodePath"]:
        """This place and all below it, in reading order."""
        pending = [self]
        while pending:
            place = pending.pop()
            yield place
            if children := place.node.children:
                pending += [NodePath(child, place) for child in reversed(children)]

    def find(self, address: str) -> "NodePath | None":
        return next((place for place in self.walk() if place.node.address == address), None)


def descend(node: Node) -> Iterator[Node]:
    """The node and all below it, in reading order."""
    pending = [node]
    while pending:
        node = pending.pop()
        yield node
        pending += node.children[::-1]


def parent_rows(rows: Iterable[Node]) -> dict[Node, tuple[Node, ...]]:
    """For each row of a tree that lists them flat, those that it is under, outermost first."""
    found: dict[Node, tuple[Node, ...]] = {}
    above: tuple[Node, ...] = ()
    for row in rows:
        found[row] = tuple(each for each in above if each.depth < row.depth)
        above = (*found[row], row)
    return found


def are_equal(one: Node, other: Node) -> bool:
    """In every field, at every depth."""
    return one is other or (
        astuple(one) == astuple(replace(other, children=one.children))
        and len(one.children) == len(other.children)
        and all(map(are_equal, one.children, other.children))
    )


def revised(node: Node, revisions: Mapping[Node, Node]) -> Node:
    """With each of these nodes replaced, at any depth. What has no change in it is shared."""
    node = revisions.get(node, node)
    if not (revisions and node.children):
        return node
    children = tuple([revised(child, revisions) for child in node.children])
    return node if children == node.children else replace(node, children=children)
