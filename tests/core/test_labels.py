"""Adjacent labels, and the visual order of a view."""

import pytest

from deskhand.core import labels
from deskhand.core.geometry import Rect
from deskhand.core.matching import locate
from deskhand.core.selector import parse_selector
from deskhand.core.tree import Node, NodePath
from deskhand.core.views import text_view
from deskhand.core.views.visual_order import in_visual_order, to_measure


def text(name):
    return Node(name, "statictext", name)


def field(address, name=""):
    return Node(address, "textfield", name)


def button(name):
    return Node(name, "button", name)


def box(address, *children, role="group"):
    return Node(address, role, children=children)


TICK = Node("a", "checkbox")


def laid_out(*parts):
    """A window of these nodes, each with its left, top and width, and their bounds."""
    root = box("window", *(node for node, *_ in parts), role="window")
    return root, {node.address: Rect(x, y, width, 20) for node, x, y, width in parts}


@pytest.mark.parametrize(
    ("parts", "expected"),
    [
        ([(field("a"), 60, 0, 50), (text("Width"), 0, 0, 50)], {"a": "Width"}),
        ([(text("Notes"), 0, 0, 50), (field("a"), 0, 25, 200)], {"a": "Notes"}),
        ([(text("Title"), 0, 0, 50), (field("a"), 0, 90, 200)], {}),
        ([(text("Find"), 0, 0, 50), (button("Go"), 55, 0, 20), (field("a"), 80, 0, 50)], {}),
        ([(text("Day"), 0, 0, 50), (field("a"), 55, 0, 20), (field("b"), 80, 0, 20)], {"a": "Day"}),
        ([(field("a"), 0, 0, 50), (text("px"), 52, 0, 20), (field("b"), 90, 0, 50)], {}),
        ([(field("a"), 0, 0, 50), (text("Y:"), 52, 0, 20), (field("b"), 90, 0, 50)], {"b": "Y:"}),
        ([(field("a"), 0, 0, 50), (text("שם:"), 55, 0, 20), (field("b"), 78, 0, 50)], {}),
        ([(text("12"), 0, 0, 50), (field("a"), 60, 0, 50)], {}),
        ([(text("Size"), 0, 0, 50), (field("a", "Size"), 60, 0, 50), (field("b"), 0, 25, 50)], {}),
        ([(text("Path:"), 0, 0, 50), (field("p", "/"), 55, 0, 50), (field("a"), 0, 25, 50)], {}),
        ([(field("p", "Every"), 0, 0, 50), (text("days"), 55, 0, 50), (field("a"), 55, 25, 9)], {}),
        ([(text("View"), 0, 0, 50), (TICK, 0, 25, 20), (text("Ruler"), 25, 25, 50)], {}),
        ([(text("Add a note"), 0, 0, 50), (Node("a", "textfield", multiline=True), 60, 0, 50)], {}),
        ([(text("Y:"), 0, 0, 20), (text("12"), 25, 0, 20), (field("a"), 50, 0, 50)], {}),
    ],
    ids="left above far between once unit colon rtl number taken busy under box tall y".split(),
)
def test_which_label_names_a_field(parts, expected):
    root, bounds = laid_out(*parts)
    found = labels.by_position(labels.neighbourhoods(root), bounds)
    assert {node.address: name for node, name in found.items()} == expected


@pytest.mark.parametrize(
    ("name", "expected"),
    [("Size:", {"a": "Mode:", "b": "Size:"}), ("Mode: Options", {"b": "Size:"})],
)
def test_a_prompt_beside_a_field_outweighs_a_label_that_is_tied_to_it_from_afar(name, expected):
    tied = Node("a", "textfield", name, borrows_name=True)
    rows = (text("Mode:"), 0, 0, 50), (tied, 60, 0, 50), (text("Size:"), 0, 40, 50)
    root, bounds = laid_out(*rows, (field("b"), 60, 40, 50))
    found = labels.by_position(labels.neighbourhoods(root), bounds)
    assert {node.address: name for node, name in found.items()} == expected
    window = NodePath(labels.labelled(root, found))
    for locator, address in (('textfield="Size:"', "b"), ("textfield:Mode", "a")):
        [match] = locate(parse_selector(locator), [window], None)
        assert match.node.address == address


def test_a_field_in_a_grid_is_named_by_its_row_and_its_column():
    columns, rows = {"Width": 90, "Height": 150}, {"Old": 25, "New": 50}
    root, bounds = laid_out(
        *((text(column), x, 0, 60) for column, x in columns.items()),
        *((text(row), 0, y, 80) for row, y in rows.items()),
        *((field(f"{r} {c}"), x, y, 60) for r, y in rows.items() for c, x in columns.items()),
    )
    found = labels.by_position(labels.neighbourhoods(root), bounds)
    assert sorted(found.values()) == ["New Height", "New Width", "Old Height", "Old Width"]
    assert all(node.address == name for node, name in found.items())


def test_a_cell_with_an_icon_is_one_cell_and_shows_its_check_box():
    tick = Node("tick", "cell", actions=("Click", "Toggle"))
    parts = tick, Node("icon", "cell"), Node("text", "cell", "a.txt")
    root = NodePath(box("w", Node("whole", "cell", "a.txt", actions=("Click",), children=parts)))
    lines = list(text_view.render(text_view.view(root), {}))
    assert lines[1:] == [' cell "a.txt"', "  cell unchecked"]
    assert [p.node.address for p in locate(parse_selector("cell=a.txt"), [root], None)] == ["whole"]


def test_on_a_page_it_is_the_text_just_before():
    cells = box("c1", text("Street"), role="cell"), box("c2", field("a"), field("b"), role="cell")
    page = box("page", text("Total"), box("row", *cells, role="row"), role="webarea")
    assert {n.address: name for n, name in labels.by_order(page).items()} == {"a": "Street"}


def test_a_label_is_shown_once_and_matched_only_with_a_role():
    unnamed = field("a")
    root = NodePath(labels.labelled(box("w", unnamed, text("Width:")), {unnamed: "Width:"}))
    assert list(text_view.render(text_view.view(root), {}))[1:] == [' textfield "Width:"']
    locators = ['textfield="Width:"', "textfield:width", 'textfield=""', ":Width", "textfield:idth"]
    found = [[p.node.address for p in locate(parse_selector(s), [root], None)] for s in locators]
    assert found == [["a"], ["a"], ["a"], ["Width:"], []]


def order_of(root, bounds):
    shown = text_view.view(NodePath(root))
    measured = {place.node.address for place in to_measure([shown])}
    ordered = in_visual_order(shown, {at: rect for at, rect in bounds.items() if at in measured})
    return " ".join(each.place.node.name for each in ordered.walk() if each.place.node.name)


def test_a_grid_is_read_by_rows_though_a_key_spans_two():
    root, bounds = laid_out(
        *((button(k), x, y, 20) for k, x, y in [("c", 0, 20), ("=", 40, 0), ("d", 20, 20)]),
        *((button(k), x, y, 20) for k, x, y in [("b", 20, 2), ("a", 0, 1)]),
    )
    assert order_of(root, bounds | {"=": Rect(40, 0, 20, 40)}) == "a b = c d"


def test_a_pane_stays_together_and_a_page_keeps_its_order():
    right = box("right", button("r1"), button("r2"), role="webarea")
    left = box("left", button("l2"), button("unplaced"), button("l1"))
    bounds = {"left": Rect(0, 0, 100, 300), "right": Rect(100, 0, 100, 300)}
    for name, x, y in (("l1", 0, 100), ("l2", 0, 200), ("r1", 100, 150), ("r2", 100, 0)):
        bounds[name] = Rect(x, y, 50, 20)
    assert order_of(box("w", right, left, role="window"), bounds) == "l1 l2 unplaced r1 r2"


def test_the_entry_of_a_combo_box_does_not_keep_another_prompt():
    combo = box("combo", field("entry", "Size:"), role="combobox")
    [named] = labels.labelled(box("w", combo), {combo: "Font:"}).children
    assert (named.known_as, named.children[0].known_as) == ("Font:", "Font:")


def test_a_group_s_title_gives_way_to_any_label_and_a_guess_is_marked():
    own = Node("a", "textfield", "Behavior", borrows_name=True)
    root = Node(
        "w", "window", children=(Node("g", "group", "Behavior", children=(text("Shell"), own)),)
    )
    bounds = {"Shell": Rect(0, 0, 50, 20), "a": Rect(60, 0, 50, 20)}
    named = labels.labelled(root, labels.by_position(labels.neighbourhoods(root), bounds))
    assert text_view.describe(named.children[0].children[1]) == 'textfield "Shell" name-guessed'


def test_a_group_s_title_is_no_name_for_several_of_its_fields():
    fields = [Node(each, "combobox", "Behavior", borrows_name=True) for each in "ab"]
    group = Node("g", "group", "Behavior", children=(text("Shell"), *fields))
    root = Node("w", "window", children=(group,))
    named = labels.labelled(root, labels.by_position(labels.neighbourhoods(root), {}))
    assert list(map(text_view.describe, named.children[0].children[1:])) == ["combobox"] * 2


def test_the_title_in_a_window_s_bar_names_no_field():
    root = Node("w", "window", "Diary", children=(text("Diary"), field("a")))
    assert labels.neighbourhoods(root) == []
