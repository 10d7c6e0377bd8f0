"""Locators, pruning and read-back, on trees in memory."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand.core.edits import is_insertion
from deskhand.core.errors import DeskhandError
from deskhand.core.matching import Query, locate
from deskhand.core.selector import parse_selector, parse_target
from deskhand.core.tree import NodePath, descend
from deskhand.core.views.outline import Shape, outline
from tests.core.trees import n, text, window

trees = st.recursive(
    st.builds(n, st.sampled_from(["button", "statictext", "group"]), st.sampled_from(["", "a"])),
    lambda inner: st.builds(
        lambda role, name, children: n(role, name, *children),
        st.sampled_from(["group", "list", "row"]),
        st.sampled_from(["", "b"]),
        st.lists(inner, max_size=4),
    ),
)
shapes = st.builds(Shape, st.integers(0, 6), st.booleans(), st.booleans(), st.booleans())


def located(tree, locator, within=None):
    found = locate(
        parse_selector(locator), [NodePath(tree.root)], within and parse_selector(within)
    )
    return [place.node.address for place in found]


def test_an_exact_name_beats_a_substring_even_while_it_is_hidden():
    everything = n("button", "Delete all", at="/all")
    assert located(window(everything, n("button", "Delete", at="/it")), "button:delete") == ["/it"]
    hidden = n("button", "Delete", at="/it", states=["hidden"])
    assert located(window(everything, hidden), "button:Delete") == ["/it"]
    assert located(window(everything), "button:Delete") == ["/all"]


def test_a_role_alone_prefers_no_name():
    assert len(located(window(n("button", "."), n("button", "7"), n("button")), "button")) == 3


def test_a_buttons_own_label_is_no_second_match():
    assert located(window(n("button", "OK", text("OK"), at="/it")), ":OK") == ["/it"]


def test_an_open_modal_dialog_limits_the_search():
    dialog = n("dialog", "", n("button", "Save", at="/it"), states=["modal"])
    assert located(window(n("button", "Save"), dialog), "button:Save") == ["/it"]


def test_within_a_flat_list_there_is_no_row_to_narrow_to():
    flat = n("group", "", text("Ann"), n("button", "Go"), text("Bob"), n("button", "Go"))
    assert len(located(window(flat), "button:Go", "row:Bob")) == 2


def test_text_also_finds_the_ancestors_of_the_text():
    tree = window(n("row", "", text("Bob  Smith"), at="/it"), n("row", "", text("Ann")))
    found = Query(role="row", text="bob smith").search(NodePath(tree.root))
    by_name = Query(role="row", name="bob smith").search(NodePath(tree.root))
    assert [each.node for each in by_name] == [each.node for each in found]
    assert [place.node.address for place in found] == ["/it"]


@given(trees, shapes)
def test_every_control_is_shown_or_lies_below_a_ref_to_drill_into(content, shape):
    root = window(content).root
    reachable = set()
    for shown in outline(NodePath(root), shape).walk():
        node = shown.place.node
        if shown.folded and (shown.has_ref or node is root):
            reachable.update(descend(node))
        elif shown.has_ref:
            reachable.add(node)
    assert {node for node in descend(root) if node.interactive} <= reachable


def test_anonymous_wrappers_cost_no_depth():
    content = n("button", "Deep")
    for _ in range(30):
        content = n("group", "", content)
    shown = outline(NodePath(window(content).root), Shape(max_depth=1, compact=True))
    assert [each.place.node.name for each in shown.walk()] == ["App", "Deep"]


@given(st.text("ab", max_size=6), st.text("ab", min_size=1, max_size=3), st.integers(0, 6))
def test_an_insertion_is_recognised_wherever_it_lands(before, typed, caret):
    after = before[:caret] + typed + before[caret:]
    assert is_insertion(before, typed, after)
    assert not is_insertion(before, typed, before)
    assert not is_insertion(before, typed, after + "\0")
    assert not is_insertion(before, typed + "c", after)


@given(st.text("@se1:b \n-", max_size=10))
def test_any_target_parses_or_is_invalid(source):
    try:
        assert parse_target(str(parse_target(source))) == parse_target(source)
    except DeskhandError as error:
        assert error.code == "INVALID_ARGS"  # noqa: PT017


@pytest.mark.parametrize("source", ["@e1", "e1", "@s1:e1", "@../x:e1", "@sabc:e0", ":", "buton:OK"])
def test_near_misses_are_refused(source):
    with pytest.raises(DeskhandError):
        parse_target(source)


def test_a_row_without_cells_is_found_by_the_text_that_a_view_gives_it():
    row = n("row", "", text("Scale"), text("S"), at="/it")
    assert located(window(n("listbox", "", row)), 'row="Scale S"') == ["/it"]
