"""Accessible objects as an app reports them, and the addresses that name them."""

import re
from typing import NamedTuple

from msgspec import Struct, field

from deskhand.backends.linux.atspi.constants import (
    ACCESSIBLE,
    NULL,
    ROLE_NAMES,
    TABLE,
    Role,
    State,
    state_bits,
)
from deskhand.backends.linux.atspi.peer import Peer, expect
from deskhand.backends.linux.atspi.quirks import Toolkit
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.dbus.connection import Call, ErrorReply, get, get_all
from deskhand.core.tree import Gap, Grid, Node

_PROPERTIES = ("Name", "Description", "ChildCount")
_PLAIN_ITEMS = (Role.MENU_ITEM, Role.CHECK_MENU_ITEM, Role.RADIO_MENU_ITEM, Role.SEPARATOR)


class Accessible(Struct, eq=False):
    """Filled in as a read goes on."""

    address: str
    path: str
    # None until the object has answered.
    role: int | None = None
    name: str = ""
    description: str = ""
    # If it came with the name, and so need not be asked for.
    native_id: str | None = None
    states: int = 0
    interfaces: list[str] = field(default_factory=list)
    child_count: int = -1
    children: list["Accessible"] = field(default_factory=list)
    verbs: tuple[str, ...] = ()
    text: str | None = None
    clipped: bool = False
    secure: bool = False
    number: float | None = None
    maximum: float = 0
    limits: tuple[float, float] | None = None
    label: str = ""
    attributes: dict[str, str] = field(default_factory=dict)
    grid: Grid | None = None
    missing: Gap | None = None
    # The paths of the paragraphs before and after it.
    flows: tuple[str, ...] = ()
    controls: tuple[str, ...] = ()
    popup_for: str = ""
    # It counts as shown, and has been moved or put out of sight.
    parked: bool = False
    # That shows in its own extents.
    displaced: bool = False
    # It is large, and has nothing in its tree.
    blank: bool = False
    # Its own, if another process than its app's serves it.
    toolkit: Toolkit | None = None
    finished: bool = False
    vanished: bool = False
    # Its node, and what that was built under, for when it is taken into a later read.
    built: tuple[object, Node] | None = None


def load(item: Accessible, peer: Peer) -> Routine[None]:
    """Ask for what the bulk read would have given. An object keeps its interfaces with its role."""
    path, known = item.path, peer.memo.get(("interfaces", item.path))
    calls = [Call(path, ACCESSIBLE, "GetRole"), Call(path, ACCESSIBLE, "GetState")]
    if at_once := peer.serving(path).toolkit.gives_all_properties:
        calls.append(get_all(path, ACCESSIBLE))
    else:
        calls += [get(path, ACCESSIBLE, name) for name in _PROPERTIES]
    asking = [Call(path, ACCESSIBLE, "GetInterfaces")]
    role, states, *rest = yield calls if known else calls + asking
    if isinstance(role, ErrorReply) or isinstance(states, ErrorReply):
        item.vanished = True
        return
    item.role = role
    if known and known[0] == role:
        item.interfaces = known[1]
    else:
        [interfaces] = (yield asking) if known else [rest.pop()]
        item.interfaces = expect(interfaces, [])
        remember_interfaces(item, peer)
    if at_once:
        found = expect(rest[0], {})
        rest = [found[name].value if name in found else None for name in _PROPERTIES]
        item.native_id = found["AccessibleId"].value if "AccessibleId" in found else None
    item.states, item.child_count = state_bits(states), expect(rest[2], 0)
    item.name, item.description = expect(rest[0], ""), expect(rest[1], "")


def load_closed_item(item: Accessible) -> Routine[bool]:
    """Only what it takes to count it. False if it is no plain item of a closed menu."""
    role, states = yield [Call(item.path, ACCESSIBLE, each) for each in ("GetRole", "GetState")]
    if role not in _PLAIN_ITEMS or isinstance(states, ErrorReply):
        return False
    if not (bits := state_bits(states)) & State.SHOWING:
        item.role, item.states, item.finished = role, bits, True
    return item.finished


def remember_interfaces(item: Accessible, peer: Peer) -> None:
    # A table's parts may be new objects at each lookup.
    if item.interfaces and is_real(item.address) and ROLE_NAMES.get(item.role or 0) != "cell":
        peer.remember(("interfaces", item.path), (item.role, item.interfaces))


def path_of(reference: object) -> str | None:
    """The path in a reply that names an object, unless it names none."""
    if isinstance(reference, ErrorReply) or not isinstance(reference, tuple):
        return None
    return None if reference[1] == NULL else str(reference[1])


class Cells(NamedTuple):
    """A row or a cell of a flat table. Their objects come and go, so they go by position."""

    table: str
    row: int
    columns: range
    whole_row: bool

    def __str__(self) -> str:
        if self.whole_row:
            return f"{self.table}#r{self.row}:{self.columns.start}-{self.columns.stop}"
        return f"{self.table}#c{self.row}:{self.columns.start}"

    @classmethod
    def parse(cls, address: str) -> "Cells | None":
        found = re.fullmatch(r"(.+)#([rc])(\d+):(\d+)(?:-(\d+))?", address)
        if not found:
            return None
        first = int(found[4])
        columns = range(first, int(found[5] or first + 1))
        return cls(found[1], int(found[3]), columns, found[2] == "r")

    def cell(self, column: int) -> "Cells":
        return Cells(self.table, self.row, range(column, column + 1), whole_row=False)

    def lookup(self, column: int) -> Call:
        return Call(self.table, TABLE, "GetAccessibleAt", "ii", (self.row, column))


def is_real(address: str) -> bool:
    """Whether the address is an object path, not a place in a table or in a run of text."""
    return "#" not in address


def resolve(address: str) -> Routine[str | None]:
    """The object behind an address. For a row it is the first cell."""
    if cells := Cells.parse(address):
        [reference] = yield [cells.lookup(cells.columns.start)]
        return path_of(reference)
    return address.partition("#")[0]
