"""The diff of two views claims only what both reads can vouch for."""

import random

import pytest

from deskhand.core.geometry import Rect
from deskhand.core.ocr.elements import DrawnNode
from deskhand.core.tree import FROM_PIXELS, Gap, Grid, NodePath
from deskhand.core.views.diff import compare
from deskhand.core.views.text_view import view
from tests.core.trees import flat_tree, n, text, window


def diff(before, after):
    """Each kind of change that there is, with the first text of each of its elements."""
    changes = compare(*(view(NodePath(window(*each).root)) for each in (before, after)))
    found = {
        "+": changes.appeared,
        "-": changes.vanished,
        "=": changes.in_view,
        "~": [each.now for each in changes.changed if not each.moved],
        "moved": [each.now for each in changes.changed if each.moved],
    }
    return {kind: list(map(label, items)) for kind, items in found.items() if items}


def label(item):
    return next(filter(None, (each.node.name for each in item.place.walk())))


def table(names, first=0, count=10):
    """Its rows go by position, and only so many are read."""
    read = range(first, min(first + count, len(names)))
    rows = [n("row", "", n("cell", names[i], at=f"/t#c{i}"), at=f"/t#r{i}") for i in read]
    grid = Grid(len(names), 1, read, range(1))
    return [n("table", "People", *rows, at="/t", grid=grid, actions=("Select",))]


def recycled(names):
    rows = [
        n("row", "", text(name, at=f"/{i}/t"), n("button", "Delete", at=f"/{i}/b"), at=f"/{i}/")
        for i, name in enumerate(names)
    ]
    return [n("listbox", "People", *rows, at="/l", virtual=True, actions=("Select",))]


PEOPLE = [f"Person {number}" for number in range(100)]


def without(index, names=PEOPLE):
    return names[:index] + names[index + 1 :]


def test_rows_that_scroll_neither_appear_nor_vanish():
    assert diff(table(PEOPLE), table(PEOPLE, first=2)) == {"=": PEOPLE[10:12]}
    assert diff(table(PEOPLE), table(PEOPLE, first=50)) == {"=": PEOPLE[50:60]}
    assert diff(recycled(PEOPLE[:5]), recycled(PEOPLE[2:7])) == {"=": PEOPLE[5:7]}


@pytest.mark.parametrize("index", [0, 4])
def test_the_row_that_was_deleted_is_the_one_that_vanished(index):
    few = PEOPLE[:6]
    assert diff(table(few), table(without(index, few))) == {"~": ["People"], "-": [PEOPLE[index]]}
    assert diff(table(PEOPLE), table(without(index))) == {
        "~": ["People"],
        "-": [PEOPLE[index]],
        "=": [PEOPLE[10]],
    }


def test_a_row_deleted_amid_reused_rows_vanishes():
    changes = diff(recycled(PEOPLE[:5]), recycled(without(2)[:5]))
    assert changes == {"-": [PEOPLE[2]], "=": [PEOPLE[5]]}


def test_a_row_pushed_past_the_listed_ones_has_not_vanished():
    changes = diff(table(PEOPLE[:25], count=99), table(["New", *PEOPLE[:25]], count=99))
    assert changes == {"+": ["New"], "~": ["People"]}


def test_a_change_past_the_listed_rows_is_seen():
    renamed = [*PEOPLE[:24], "Other"]
    assert diff(table(PEOPLE[:25], count=99), table(renamed, count=99)) == {"~": ["Other"]}


def test_a_new_order_names_the_fewest_rows():
    assert diff(table(list("ABCD")), table(list("DABC"))) == {"moved": ["D"]}
    assert diff(map(text, "ABCD"), map(text, "BCDA")) == {"moved": ["A"]}


def test_rebuilt_look_alikes_stay_with_their_neighbours():
    def boxes(*names):
        return [n("group", "", text(name), n("button", "Delete")) for name in names]

    assert diff(boxes("Ann", "Bob", "Cy"), boxes("Bob", "Cy")) == {"-": ["Ann", "Delete"]}


def test_an_element_that_went_to_another_list_has_moved():
    def lists(todo, done):
        return [n("list", "To do", *todo, at="/todo"), n("list", "Done", *done, at="/done")]

    wash = text("Wash")
    assert diff(lists([wash], []), lists([], [wash])) == {"moved": ["Wash"]}


def test_a_look_alike_on_another_page_is_another_element():
    def pages(shown):
        return [n("button", "Reset", at=at, states=["hidden"] * (at != shown)) for at in "ab"]

    assert diff(pages("a"), pages("b")) == {"+": ["Reset"], "-": ["Reset"]}


def test_paragraphs_of_pages_out_of_view_have_not_vanished():
    def document(*names):
        paragraphs = [n("paragraph", name, at=name) for name in names]
        return [n("document", "Letter", *paragraphs, at="/d", missing=Gap.PAGES)]

    assert diff(document(*"ABC"), document(*"CDE")) == {"=": ["D", "E"]}
    assert diff(document(*"ABC"), document(*"AC")) == {"-": ["B"]}


def test_the_paragraphs_of_another_page_are_no_change_to_those_of_the_last():
    def page(text):
        paragraph = n("paragraph", "", value=text, at=text)
        return [n("document", "Letter", paragraph, at="/d", missing=Gap.PAGES)]

    assert list(diff(page("Chapter 1"), page("Chapter 7"))) == ["="]


@pytest.mark.parametrize("seed", range(40))
def test_a_read_that_is_cut_anywhere_invents_nothing(seed):
    rng = random.Random(seed)

    def form(status, chance):
        def part(role, name, *children, at):
            read = [each for each in children if rng.random() >= chance]
            return n(role, name, *read, at=at, cut=len(read) < len(children))

        def line(key):
            field = n("textfield", key, value="", at=f"{key}/f")
            return part("group", "", text(key, at=f"{key}/l"), field, at=key)

        boxes = [part("group", "", *(line(a + b) for b in "xyz"), at=a) for a in "abcd"]
        return [text(status, at="/status"), part("group", "", *boxes, at="/all")]

    chances = rng.choice([(0.3, 0), (0, 0.3), (0.3, 0.3)])
    assert diff(form("idle", chances[0]), form("done", chances[1])) == {"~": ["done"]}


def test_a_row_with_another_title_in_a_list_of_another_length_is_another_row():
    assert diff(table(["notes.txt", "b"]), table(["Photos"])) == {
        "+": ["Photos"],
        "-": ["notes.txt", "b"],
        "~": ["People"],
    }


def test_a_label_that_is_scrolled_away_from_its_field_has_not_appeared():
    in_view = [text("Hint:", at="/t"), n("textfield", at="/f", label="Hint:")]
    away = [text("Hint:", at="/t", states=frozenset({"offscreen"})), n("textfield", at="/f")]
    assert diff(in_view, away) == diff(away, in_view) == {}


def test_a_guessed_label_that_is_lost_is_no_change():
    before, after = ([n("textfield", at="/f", label=each)] for each in ("Width:", ""))
    assert compare(*(view(NodePath(window(*each).root)) for each in (before, after))).changed == []


def test_drawn_text_vanishes_only_if_it_was_sure_and_its_pane_was_read_again():
    def pane(*texts):
        return [n("group", "Files", n("group", "", *texts, at=f"{FROM_PIXELS}area"), at="/pane")]

    faint, sure = (
        text(name, at=f"{FROM_PIXELS}{name}", states=["ocr", *more])
        for name, more in (("L", ["doubtful"]), ("Ready", []))
    )
    assert diff(pane(faint, sure), pane()) == {"-": ["Ready"]}
    editing = [n("group", "Files", n("textfield", "Name"), at="/pane")]
    assert diff(pane(faint, sure), editing) == {"+": ["Name"]}


def test_drawn_text_has_not_vanished_where_its_place_is_read_doubtfully():
    def pane(name, y, *states):
        facts = {"states": frozenset(["ocr", *states]), "bounds": Rect(0, y, 40, 10)}
        drawn = DrawnNode(FROM_PIXELS + name, "statictext", name, **facts)
        return [n("group", "Files", drawn, at="/pane")]

    assert "-" not in diff(pane("bread", 0), pane("rod", 0, "doubtful"))
    assert diff(pane("bread", 0), pane("rod", 20, "doubtful"))["-"] == ["bread"]


def test_a_label_that_another_page_has_elsewhere_has_not_moved():
    def page(key, *names):
        return [n("statictext", name, at=f"/{key}/{name}") for name in names]

    before, after = (
        page("a", "Type:", "Size:", "Items:"),
        page("b", "Size:", "Items:", "Type:", "x"),
    )
    assert diff(before, after) == {"+": ["x"]}


def test_the_rows_that_came_into_view_past_a_listing_are_counted():
    names = [f"Guest {number}" for number in range(200)]
    reads = (window(*table(names, first, count=30)) for first in (0, 100))
    changes = compare(*(view(NodePath(each.root)) for each in reads))
    assert (len(changes.in_view), changes.more_in_view) == (20, 10)


def test_a_new_row_is_not_taken_for_one_that_reads_the_same_under_another_parent():
    trees = (flat_tree(["a", "b", " id"]), flat_tree(["a", " id", "b", " id"]))
    closed, opened = (view(NodePath(window(each).root)) for each in trees)
    opening, closing = compare(closed, opened), compare(opened, closed)
    for rows in (opening.appeared, closing.vanished):
        assert [each.place.node.address for each in rows] == ["/tree#r1"]
    assert not any(each.moved for each in (*opening.changed, *closing.changed))


def test_nor_is_a_row_that_takes_the_place_of_such_a_one():
    before, after = flat_tree(["a", " id", "b"]), flat_tree(["a", "b", " id"])
    assert diff([before], [after]) == {"+": ["id"], "-": ["id"]}
