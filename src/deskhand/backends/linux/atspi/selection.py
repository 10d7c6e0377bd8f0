"""Selection: the calls that choose one item of a list, table, menu or tab list."""

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import Role
from deskhand.backends.linux.atspi.details import verbs_of
from deskhand.backends.linux.atspi.objects import Cells, is_real
from deskhand.backends.linux.atspi.peer import expect
from deskhand.backends.linux.atspi.quirks import Toolkit
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.atspi.tables import SHEET_COLUMNS, size_of
from deskhand.backends.linux.dbus.connection import Call
from deskhand.core.tree import NodePath
from deskhand.core.vocabulary import ROWS

_MAX_CLEARED = 1000
_SELECTABLE = ROWS | {"cell", "menuitem", "tab"}


def plan(item: NodePath, toolkit: Toolkit) -> Routine[list[Call]]:
    """Any calls that clear the old choice, then the one that makes the new. None if unsure."""
    if item.node.role not in _SELECTABLE:
        # Its parent may well have a selection, but this is not one of the things selected.
        return []
    combo = next((each for each in item.ancestors() if each.node.role == "combobox"), None)
    if toolkit.web or item.parent is None or (combo and not toolkit.combo_box_has_selection):
        return []
    if cells := Cells.parse(item.node.address):
        return (yield from _row(cells, toolkit))
    container = (combo or item.parent).node
    if not is_real(container.address):
        return []
    if not toolkit.selects_by_index and item.node.role != "tab":
        is_virtual = at.VIRTUAL_LIST_VERB in (yield from verbs_of(container.address))
        if not (is_virtual and toolkit.lists_loaded_rows):
            return []
    role, interfaces, index = yield [
        Call(item.node.address, at.ACCESSIBLE, "GetRole"),
        Call(container.address, at.ACCESSIBLE, "GetInterfaces"),
        Call(item.node.address, at.ACCESSIBLE, "GetIndexInParent"),
    ]
    # A submenu's items count from its own start, but a combo box has one numbering.
    nested = combo is not None and item.parent.parent is not combo and not toolkit.swing_controls
    if at.SELECTION not in expect(interfaces, []) or expect(index, -1) < 0 or nested:
        return []
    choose = Call(container.address, at.SELECTION, "SelectChild", "i", (index,))
    clear = Call(container.address, at.SELECTION, "ClearSelection")
    if toolkit.swing_controls and item.node.role == "treeitem":
        return [*(clear._replace(path=each) for each in _holders_of_selection(item)), choose]
    # An icon view does not say whether it takes several.
    adds = "multiselectable" in container.states or item.node.role == "cell" or role == Role.ICON
    return [clear, choose] if adds else [choose]


def _holders_of_selection(item: NodePath) -> list[str]:
    """Each item of the tree clears only its own children, and selecting one adds it."""
    tree = next((each for each in item.ancestors() if each.node.role == "outline"), item)
    return [
        each.node.address
        for each in tree.walk()
        if any("selected" in child.states for child in each.node.children)
    ]


def _row(cells: Cells, toolkit: Toolkit) -> Routine[list[Call]]:
    _, columns = yield from size_of(cells.table)
    if columns > SHEET_COLUMNS:
        return []
    if not toolkit.selects_rows:
        index = cells.row * columns + cells.columns[0]
        return [
            Call(cells.table, at.SELECTION, "ClearSelection"),
            Call(cells.table, at.SELECTION, "SelectChild", "i", (index,)),
        ]
    selected, is_own = yield [
        Call(cells.table, at.TABLE, "GetSelectedRows"),
        Call(cells.table, at.TABLE, "IsRowSelected", "i", (cells.row,)),
    ]
    # A Qt tree numbers these, and one to remove, among their siblings. Only their count is sure.
    others = expect(selected, [])
    if expect(is_own, cells.row in others) and len(others) == 1:
        others = []
    if len(others) > _MAX_CLEARED:
        return []
    return [
        *(Call(cells.table, at.TABLE, "RemoveRowSelection", "i", (row,)) for row in others),
        Call(cells.table, at.TABLE, "AddRowSelection", "i", (cells.row,)),
    ]
