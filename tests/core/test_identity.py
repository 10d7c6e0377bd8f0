import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from deskhand.core.errors import DeskhandError
from deskhand.core.identity import Fingerprinter, identify
from deskhand.core.tree import Grid, Tree
from tests.core.trees import flat_tree, n, place, text, window

NAMES = ["Ann", "Bob", "Cy", "Order 17", "Order 18", "17", "18"]
LAYOUTS = [
    "rows",
    "boxes",
    "cards",
    "button first",
    "flat",
    "flat button first",
    "columns",
    "entry",
]
UNLABELLED = ["named buttons", "flat entries"]


def verdict(before, after, address="/it"):
    """The address that would be acted on, or the error's code."""
    seen = Fingerprinter(before).fingerprint(place(before, address))
    try:
        return identify(seen, after).node.address
    except DeskhandError as error:
        return error.code


def people(layout, rows):
    """`rows` pairs each widget's number with the name that it shows."""
    labels = [text(name, at=f"/label{key}") for key, name in rows]
    buttons = [n("button", "Delete", at=f"/delete{key}") for key, _ in rows]
    parts = list(zip([f"/row{key}" for key, _ in rows], labels, buttons, strict=True))
    children = {
        "rows": [n("row", "", label, button, at=at) for at, label, button in parts],
        "boxes": [n("group", "", label, button, at=at) for at, label, button in parts],
        "cards": [
            n("group", "", label, n("group", "", n("button", "Edit"), button), at=at)
            for at, label, button in parts
        ],
        "button first": [n("group", "", button, label, at=at) for at, label, button in parts],
        "flat": [each for _, label, button in parts for each in (label, button)],
        "flat button first": [each for _, label, button in parts for each in (button, label)],
        "columns": labels + buttons,
        "named buttons": [
            n("group", "", n("button", label.name), button, at=at) for at, label, button in parts
        ],
        "flat entries": [
            each
            for _, label, button in parts
            for each in (n("textfield", value=label.name), button)
        ],
        "entry": [
            n("row", "", text("Name"), n("textfield", value=label.name), button, at=at)
            for at, label, button in parts
        ],
    }[layout]
    return window(n("group", "", text("People"), n("group", "", *children, at="/list"), at="/page"))


def lists(**sizes):
    row = st.tuples(st.integers(0, 7), st.sampled_from(NAMES))
    return st.lists(row, unique_by=(lambda row: row[0], lambda row: row[1]), **sizes)


@settings(max_examples=1500)
@given(st.sampled_from(LAYOUTS + UNLABELLED), lists(min_size=1), lists(), st.data())
def test_a_ref_acts_on_its_own_person_or_on_nobody(layout, before, after, data):
    # Alone, a field and a button are a search box; only repetition shows them to be a row.
    assume(layout not in UNLABELLED or len(before) > 1)
    key, name = data.draw(st.sampled_from(before))
    outcome = verdict(people(layout, before), people(layout, after), f"/delete{key}")
    owners = {f"/delete{key}": name for key, name in after}
    assert outcome in ("STALE_REF", "AMBIGUOUS_TARGET") or owners[outcome] == name


@given(st.sampled_from(LAYOUTS + UNLABELLED), lists(min_size=1))
def test_an_unchanged_list_refuses_nobody(layout, rows):
    for key, _ in rows:
        assert (
            verdict(people(layout, rows), people(layout, rows), f"/delete{key}") == f"/delete{key}"
        )


@given(st.sampled_from(["rows", "boxes", "cards"]), lists(min_size=2), st.data())
def test_a_row_is_followed_wherever_it_moves(layout, rows, data):
    address = f"/delete{rows[0][0]}"
    others = data.draw(st.lists(st.sampled_from(rows[1:]), unique=True))
    after = data.draw(st.permutations([rows[0], *others]))
    assert verdict(people(layout, rows), people(layout, after), address) == address


def test_an_address_that_lives_is_enough_among_identical_twins():
    twins = [n("button", "Delete") for _ in range(499)]
    before = window(*twins, n("button", "Delete", at="/it"))
    assert verdict(before, before) == "/it"
    assert verdict(before, window(twins[0])) == "AMBIGUOUS_TARGET"


def test_a_replacement_is_accepted_only_when_it_is_provably_the_one():
    before = window(n("button", "Save", at="/it"))
    new = n("button", "Save", at="/new")
    assert verdict(before, window(new)) == "/new"
    assert verdict(before, window(n("button", "Save as"))) == "STALE_REF"
    assert verdict(before, window(new, n("button", "Save"))) == "AMBIGUOUS_TARGET"
    assert verdict(Tree(before.root, complete=False), window(new)) == "AMBIGUOUS_TARGET"
    assert verdict(before, window(new, complete=False)) == "TIMEOUT"


def test_a_row_of_a_partly_read_table_is_never_known_to_be_unique():
    def table(at):
        row = n("row", "", n("cell", "Bob", at=at))
        return window(n("table", "", row, grid=Grid(900, 1, range(1), range(1))))

    assert verdict(table("/it"), table("/new")) == "AMBIGUOUS_TARGET"


@pytest.mark.parametrize(
    ("old", "new", "outcome"),
    [
        ("10:41:07", "10:41:08", "/it"),
        ("5 minutes ago", "6 minutes ago", "/it"),
        ("41%", "42%", "/it"),
        ("10:41", "10:42", "/it"),
        ("10:00", "16:30", "STALE_REF"),
        ("10:00:00", "16:30:00", "STALE_REF"),
        ("10%", "90%", "STALE_REF"),
        ("10,5 %", "9,5 %", "STALE_REF"),
        ("30 minutes", "60 minutes", "STALE_REF"),
        ("draft", "*draft", "/it"),
        ("Count: 3", "Count: 4", "/it"),
        ("Invoice 3", "Invoice 4", "STALE_REF"),
        ("3", "4", "STALE_REF"),
    ],
)
def test_clocks_and_counters_are_not_keys_but_other_numbers_are(old, new, outcome):
    def rows(note):
        bob = n("row", "", text("Bob"), text(note), n("button", "Delete", at="/it"), at="/bob")
        return window(n("list", "", bob, n("row", "", text("Cy"), n("button", "Delete"))))

    assert verdict(rows(old), rows(new)) == outcome


def test_a_time_is_the_key_when_nothing_else_tells_rows_apart():
    def slots(time):
        first = n("row", "", text("Bob"), text(time), n("button", "Cancel", at="/it"), at="/row")
        second = n("row", "", text("Bob"), text("12:00"), n("button", "Cancel"))
        return window(n("list", "", first, second))

    assert verdict(slots("10:30"), slots("11:00")) == "STALE_REF"


def test_a_percentage_beside_a_progress_bar_is_no_key():
    def download(done):
        parts = (text("a.iso"), n("progressbar"), text(done), n("button", "Stop", at="/it"))
        return window(n("list", "", n("row", "", *parts, at="/row")))

    assert verdict(download("10%"), download("90%")) == "/it"


def test_filling_in_a_form_and_its_status_line_spoil_no_ref():
    def form(value, status):
        fields = (n("textfield", value=value, at="/field"), n("button", "Go", at="/it"))
        return window(n("group", "", text("Name"), *fields, text(status), at="/page"))

    for address in ("/it", "/field"):
        assert verdict(form("", "Ready"), form("Bob", "Saved"), address) == address


def test_a_reused_dialog_or_tab_is_stale():
    def dialog(message):
        return window(text(message), n("button", "Yes", at="/it"), role="dialog")

    def tab(title):
        return window(n("tab", title, n("textfield", "Body", at="/it"), at="/tab"))

    assert verdict(dialog("Delete 3 files?"), dialog("Delete 30 files?")) == "STALE_REF"
    assert verdict(dialog("Closing in 9 seconds"), dialog("Closing in 8 seconds")) == "/it"
    assert verdict(tab("a.txt"), tab("b.txt")) == "STALE_REF"
    assert verdict(tab("a.txt"), tab("*a.txt")) == "/it"


def test_a_look_alike_on_another_page_is_no_replacement():
    def page(document, at):
        return window(n("webarea", "Profile", n("button", "Delete", at=at), at=document))

    assert verdict(page("/one", "/it"), page("/one", "/new")) == "/new"
    assert verdict(page("/one", "/it"), page("/two", "/new")) == "STALE_REF"


def test_cards_that_are_titled_by_their_position_are_rows():
    def cards(*names):
        def card(number, name):
            field = n("textfield", "Note", at=f"/note{number}")
            return n("group", f"Guest {number}", text("Seat"), field, text(name), at=f"/{number}")

        return window(*(card(*each) for each in enumerate(names, 1)))

    assert verdict(cards("Ann", "Bob", "Cy"), cards("Ann", "Bob", "Cy"), "/note1") == "/note1"
    assert verdict(cards("Ann", "Bob", "Cy"), cards("Bob", "Cy"), "/note1") == "STALE_REF"


@pytest.mark.parametrize(("beside", "far", "unique"), [(0, 0, True), (1, 0, False), (0, 1, False)])
def test_among_hundreds_of_twins_a_look_alike_is_found_near_or_far(beside, far, unique):
    def row(name, *addresses):
        return n("row", "", text(name), *(n("button", "Delete", at=each) for each in addresses))

    ours = row("Ann", "/it", *[None] * beside)
    others = [row(f"Guest {number}", None) for number in range(300)]
    copies = [row("Ann", None) for _ in range(far)]
    tree = window(n("list", "", ours, *others, *copies))
    assert Fingerprinter(tree).fingerprint(place(tree, "/it")).unique is unique


@pytest.mark.parametrize(
    ("before", "after"),
    [
        (["a", " x", " id"], ["b", " x", " id"]),
        (["a", " x", " id"], ["a", "b", " id"]),
        (["a", " x", "id"], ["a", " x", " id"]),
        (["a", " x", "  id"], ["b", " x", "  id"]),
        (["a", " x", "  id"], ["a", "x", " id"]),
    ],
)
@pytest.mark.parametrize("address", ["/tree#r2", "/tree#c2"])
def test_a_row_that_reads_the_same_under_other_parents_is_another(before, after, address):
    assert verdict(window(flat_tree(before)), window(flat_tree(after)), address) == "STALE_REF"


def test_a_row_is_held_only_to_the_parents_that_both_reads_know():
    lines = ["a", " x", "  y", "  id"]
    reads = [window(flat_tree(lines, first)) for first in range(4)]
    reads.append(window(flat_tree([each.strip() for each in lines], states=["hidden"])))
    assert {verdict(one, other, "/tree#r3") for one in reads for other in reads} == {"/tree#r3"}
    other = window(flat_tree(["a", " z", "  y", "  id"], 1))
    assert verdict(reads[1], other, "/tree#r3") == "STALE_REF"


def test_a_row_that_was_not_read_is_not_said_to_be_gone():
    lines = ["a", "b", "c"]
    before = window(flat_tree(lines))
    seen = Fingerprinter(before).fingerprint(place(before, "/tree#r0"))
    with pytest.raises(DeskhandError, match="is gone, or has moved out of view"):
        identify(seen, window(flat_tree(lines, 1)))


@pytest.mark.parametrize(
    ("after", "expected"),
    [
        (["note", "note", "note", "todo"], "/tree#r1"),
        (["note", "note", "note*"], "STALE_REF"),
        (["note", "note"], "STALE_REF"),
        (["todo", "note"], "STALE_REF"),
    ],
)
def test_a_place_among_rows_that_read_the_same_holds_while_there_are_as_many(after, expected):
    assert (
        verdict(window(flat_tree(["note"] * 3)), window(flat_tree(after)), "/tree#r1") == expected
    )
