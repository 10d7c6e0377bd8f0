"""What becomes of the names, focus, ticks and rows that toolkits report wrongly or not at all."""

import pytest

from deskhand.backends.linux.atspi.constants import Role, State
from deskhand.backends.linux.atspi.objects import Accessible
from deskhand.backends.linux.atspi.quirks import recognise
from deskhand.backends.linux.atspi.row_depths import depths
from deskhand.backends.linux.atspi.translation import NodeBuilder
from deskhand.core.geometry import Rect
from deskhand.core.tree import Gap, descend

IMAGE, SPIN_BUTTON, COMBO_BOX = 27, 52, 11
USABLE = State.VISIBLE | State.SHOWING | State.SENSITIVE
RICH_TEXT = "<qt><b>Cut</b> &amp;<br/>paste</qt>"
VERSIONS = {"gail": "2.24", "gtk": "3.24", "qt": "5.15"}


def item(role, name="", *children, states=0, **more):
    more |= {"states": USABLE | states, "children": list(children), "finished": True}
    return Accessible(f"/{role}{name}", f"/{role}{name}", role, name, **more)


def nodes(toolkit, *children):
    builder = NodeBuilder(recognise(toolkit, VERSIONS[toolkit], "app"))
    return list(descend(builder.window(item(Role.FRAME, "Window", *children))))[1:]


@pytest.mark.parametrize(
    ("control", "name"),
    [
        (item(SPIN_BUTTON, "", item(IMAGE, "unit-pixels-symbolic")), ""),
        (item(SPIN_BUTTON, "", item(IMAGE, "unit-px"), number=5, description="Size"), "Size"),
        (item(Role.PUSH_BUTTON, "", item(IMAGE, "edit-undo-symbolic")), "edit-undo-symbolic"),
        (item(Role.PUSH_BUTTON, "", item(IMAGE, "", description=" "), description=" "), ""),
        (item(COMBO_BOX, "$", text="Dollar ($)"), ""),
        (item(COMBO_BOX, "CHF", text="Franc (CHF)"), ""),
        (item(COMBO_BOX, "Size", text="Size 12"), "Size"),
    ],
)
def test_a_blank_an_icon_or_a_part_of_the_choice_names_no_field(control, name):
    assert nodes("gtk", control)[0].name == name


@pytest.mark.parametrize(("in_editor", "expected"), [(True, ["Text"]), (False, ["Mode"])])
def test_only_what_takes_the_keys_has_the_focus(in_editor, expected):
    editor = item(Role.TEXT, "Text", states=State.EDITABLE | State.FOCUSED * in_editor)
    found = nodes("qt", editor, item(Role.PUSH_BUTTON, "Mode", states=State.FOCUSED))
    assert [node.name for node in found if "focused" in node.states] == expected


def test_the_entry_of_a_focused_combo_box_has_the_focus():
    entry = item(Role.TEXT, states=State.EDITABLE)
    assert "focused" in nodes("gail", item(COMBO_BOX, "", entry, states=State.FOCUSED))[-1].states


@pytest.mark.parametrize("is_menu", [True, False])
def test_a_popover_with_a_stack_is_a_menu_that_hides_its_ticks(is_menu):
    box = item(Role.FILLER, "", item(Role.CHECK_BOX, "Bold"))
    popover = item(
        Role.PANEL, "", item(Role.PANEL, "", box) if is_menu else box, states=State.MODAL
    )
    tick = nodes("gtk", popover)[-1]
    assert (tick.tick_unknown, tick.hides_tick) == (True, is_menu)


def test_a_row_with_nothing_else_to_click_takes_the_click():
    tool = item(Role.LIST_ITEM, "", item(Role.LABEL, "Pencil"))
    setting = item(Role.LIST_ITEM, "", item(Role.CHECK_BOX, "Snap"))
    assert [n.actions for n in nodes("gtk", tool, setting) if n.role == "row"] == [("Click",), ()]


@pytest.mark.parametrize("last_x", [20, -(2**31)], ids=["in view", "scrolled away"])
def test_depth_follows_the_indent(last_x):
    cells = [Rect(x, 0, 200 - x, 20) for x in (20, 40, 60, 40)] + [Rect(last_x, 0, 180, 20)]
    assert depths(cells) == [0, 1, 2, 1, 0]


@pytest.mark.parametrize(("choices", "value"), [(["Bold"], ""), (["Bold", "Style"], "Style")])
def test_a_label_is_no_choice_of_a_qt_combo_box(choices, value):
    listed = item(Role.LIST, "", *(item(Role.LIST_ITEM, each) for each in choices))
    box = nodes("qt", item(COMBO_BOX, "Style", listed, label="Style"))[0]
    assert (box.name, box.value) == ("Style", value)


def test_a_header_in_place_of_a_cell_is_not_its_text():
    cells = item(Role.TABLE_CELL, "a.txt"), item(Role.TABLE_COLUMN_HEADER, "Renamed")
    row = item(Role.TABLE_ROW, "", *cells)
    row.address = "/table#r0"
    found = [(node.name, node.gap) for node in nodes("qt", row)[1:]]
    assert found == [("a.txt", None), ("", Gap.DRAWN)]


def test_a_menu_that_its_bar_does_not_show_is_hidden_with_its_items():
    menus = [item(Role.MENU, name, item(Role.LABEL, f"In {name}")) for name in ("File", "Extras")]
    menus[1].states = State.SENSITIVE
    found = nodes("gtk", item(Role.MENU_BAR, "", *menus))
    assert [node.name for node in found if "hidden" in node.states] == ["Extras", "In Extras"]


@pytest.mark.parametrize(
    ("role", "name"), [(Role.PUSH_BUTTON, "Cut & paste"), (Role.TABLE_CELL, RICH_TEXT)]
)
def test_markup_is_left_out_of_a_name_and_kept_in_a_cell(role, name):
    assert nodes("qt", item(role, RICH_TEXT))[0].name == name
