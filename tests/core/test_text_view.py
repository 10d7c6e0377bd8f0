"""The text view, its budget and its diffs, on trees in memory."""

import json
import re

from hypothesis import given
from hypothesis import strategies as st

from deskhand.core.tree import Grid, NodePath
from deskhand.core.views import text_view
from deskhand.core.views.budget import estimate_tokens, fit
from deskhand.core.views.diff import compare
from deskhand.core.views.outline import run_of
from tests.core.trees import n, text, window


def viewed(*children):
    return text_view.view(NodePath(window(*children).root))


def lines(shown):
    return list(text_view.render(shown, {each: "@ref" for each in shown.walk() if each.has_ref}))


def cost(shown):
    return estimate_tokens(text_view.line(shown, "@s00000:e0000" if shown.has_ref else None)) + 1


def test_wrappers_and_repeated_labels_go_and_what_a_person_reads_stays():
    closed = n("menuitem", "File", n("menuitem", "Open", states=["offscreen"]))
    shown = viewed(
        n("menubar", "", closed),
        n("group", "", n("group", "", text("Name"), n("textfield", "Name", value="Zoë"))),
        text("All fields are required."),
        n("scrollarea", "", n("button", "Save", text("Save"), states=["disabled"]), n("scrollbar")),
        n("button", "Secret", states=["hidden"]),
        n("list", "", n("row", "", n("cell", "Ann", text("Ann")), n("cell", "3"))),
    )
    assert lines(shown)[1:] == [
        ' menuitem "File" @ref … 1 folded',
        ' textfield "Name" ="Zoë" @ref',
        ' text "All fields are required."',
        ' button "Save" disabled @ref',
        ' row "Ann" "3"',
    ]


@given(st.text(min_size=1, max_size=50))
def test_app_text_cannot_pose_as_structure(name):
    [_, line] = "\n".join(lines(viewed(n("button", name)))).splitlines()
    assert json.loads(re.fullmatch(r' button (".*") @ref', line)[1]) == name


@given(st.integers(1, 12), st.integers(1, 150), st.integers(200, 3000))
def test_a_budget_is_kept_and_nothing_is_lost_without_a_ref(regions, links, budget):
    whole = viewed(
        *(n("region", f"R{r}", *(n("link", f"L{i}") for i in range(links))) for r in range(regions))
    )
    shown = [each for item in fit(whole.children, budget, cost) for each in item.walk()]
    assert sum(map(cost, shown)) <= budget
    assert all(each.has_ref for each in shown if each.folded)
    assert sum(each.folded + (not each.span) for each in shown) == regions * (links + 1)
    for each in filter(lambda each: each.span, shown):
        run = run_of(whole, each.place.node.address, each.span.node.address)
        assert sum(1 for item in run for _ in item.walk()) == each.folded


def test_a_dialog_and_the_focus_are_the_last_to_be_folded():
    links = [n("link", f"Link {index}") for index in range(3000)]
    links[2000] = n("link", "Here", states=["focused"])
    whole = viewed(*links, n("dialog", "Cookies", n("button", "Refuse")))
    names = [
        each.place.node.name for item in fit(whole.children, 500, cost) for each in item.walk()
    ]
    assert {"Here", "Refuse"} <= set(names)


def test_a_diff_ignores_the_focus_and_what_was_rebuilt_unchanged():
    before = viewed(
        n("textfield", value="", at="/a"), text("Same"), text("Old"), n("button", "Go", at="/b")
    )
    after = viewed(
        n("textfield", value="7", at="/a"),
        *(text("Same"), text("New"), n("button", "Go", at="/b", states=["focused"])),
    )
    changes = compare(before, after)
    assert [each.place.node.name for each in changes.appeared] == ["New"]
    assert [each.place.node.name for each in changes.vanished] == ["Old"]
    assert [(old.place.node.value, new.place.node.value) for old, new, *_ in changes.changed] == [
        ("", "7")
    ]


def test_the_chosen_row_of_a_long_tree_comes_with_its_parents():
    def row(name, depth, *states):
        return n("row", "", n("cell", name), depth=depth, states=states)

    rows = [row(f"top {i}", 0) for i in range(30)]
    rows += [row("tmp", 0), row("a", 1), row("b", 1), row("home", 2, "selected"), row("c", 1)]
    shown = lines(viewed(n("outline", "", *rows, actions=("Select",))))
    assert shown[-4:] == ['  row "top 19"', '  row "tmp"', '   row "b"', '    row "home" selected']


def test_a_closed_expander_says_so():
    expander = n("button", "More", actions=("Click", "Expand", "Collapse"))
    assert lines(viewed(expander))[1] == ' button "More" collapsed @ref'


def test_a_wide_table_lists_as_many_rows_as_a_narrow_one():
    headers = [n("cell", f"Column {number}") for number in range(25)]
    rows = [n("row", "", n("cell", f"Guest {number}")) for number in range(22)]
    grid = Grid(22, 25, range(22), range(25))
    found = lines(viewed(n("table", "Guests", *headers, *rows, grid=grid, actions=("Select",))))
    assert [sum(word in line for line in found) for word in ('"Column ', '"Guest ')] == [25, 20]
