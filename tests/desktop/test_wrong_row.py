"""Bob's Delete deletes Bob, or nobody."""

import pytest

from tests.harness import eventually, nodes, open_app

PEOPLE = ["Ann", "Bob", "Cy"]
REFUSALS = ("STALE_REF", "AMBIGUOUS_TARGET")


@pytest.fixture(scope="module", params=["gtk3", "gtk4", "chromium"])
def app(request, desk):
    with open_app(desk, request.param) as opened:
        yield opened


@pytest.fixture(params=["list", "boxes", "flat"])
def layout(request):
    return request.param


def delete_refs(desk, app, layout, names):
    """Each person's Delete button, told by the height at which it is drawn."""
    app.tell("people", layout, ["Nobody"])
    desk.ok("wait", "--app", app.name, "--text", "Nobody")
    app.tell("people", layout, names)
    app.forget()

    def drawn():
        tree = desk.ok("snapshot", "--app", app.name, "--include-bounds")["tree"]
        found = [n for n in nodes(tree) if (n["role"], n.get("name")) == ("button", "Delete")]
        heights = {node.get("bounds", {}).get("y") for node in found} - {None}
        shown = {node.get("name") for node in nodes(tree)}
        return len(heights) == len(names) and set(names) <= shown and found

    buttons = sorted(eventually(drawn), key=lambda node: node["bounds"]["y"])
    return {name: button["ref_id"] for name, button in zip(names, buttons, strict=True)}


def assert_deletes_or_refuses(desk, app, ref, name):
    before = app.settled("deleted")
    reply = desk.call("click", ref)
    if reply["ok"]:
        app.saw("deleted", name)
        assert app.settled("deleted") == [*before, name]
    else:
        assert reply["error"]["code"] in REFUSALS, reply
        assert reply["error"]["disposition"] == {"delivery": "not_delivered", "retry": "safe"}
        assert app.settled("deleted") == before
    return reply["ok"]


def test_with_nothing_changed_bob_is_deleted(desk, app, layout):
    refs = delete_refs(desk, app, layout, PEOPLE)
    assert assert_deletes_or_refuses(desk, app, refs["Bob"], "Bob")


@pytest.mark.parametrize(
    "change", [("keep", ["Bob", "Cy", "Ann"]), ("keep", ["Bob", "Cy"]), ("rebuild", ["Cy", "Bob"])]
)
def test_bob_is_followed_when_rows_move(desk, app, layout, change):
    refs = delete_refs(desk, app, layout, PEOPLE)
    app.tell(*change)
    deleted = assert_deletes_or_refuses(desk, app, refs["Bob"], "Bob")
    # Without rows, only his neighbours said which label was his.
    assert deleted or layout == "flat"


@pytest.mark.parametrize(
    ("names", "change"),
    [
        (PEOPLE, ("keep", ["Ann", "Cy"])),
        (PEOPLE, ("relabel", ["Ann", "Cy", "Bob"])),
        (PEOPLE, ("rebuild", ["Ann", "Cy", "Di"])),
        (["Bob"], ("relabel", ["Cy"])),
        (["Bob"], ("rebuild", ["Cy"])),
    ],
    ids=["removed", "reused", "replaced", "only row reused", "only row replaced"],
)
def test_bobs_ref_is_refused_once_its_row_is_not_his(desk, app, layout, names, change):
    refs = delete_refs(desk, app, layout, names)
    app.tell(*change)
    assert not assert_deletes_or_refuses(desk, app, refs["Bob"], "Bob")


def test_a_click_that_recycles_the_rows_spoils_the_refs_behind_it(desk, app):
    refs = delete_refs(desk, app, "list", PEOPLE)
    clicks = [desk.background("click", refs["Ann"]) for _ in range(2)]
    assert sorted(click.wait() for click in clicks) == [0, 1]
    assert app.settled("deleted") == ["Ann"]
    assert_deletes_or_refuses(desk, app, refs["Bob"], "Bob")


@pytest.mark.parametrize("layout", ["list", "boxes"])
def test_a_locator_finds_acts_and_checks_in_one_call(desk, app, layout):
    delete_refs(desk, app, layout, ["Order 170", "Order 17", "Order 18"])
    error = desk.fails("AMBIGUOUS_TARGET", "click", "button:Delete", "--app", app.name)
    assert len(error["details"]["candidates"]) == 3
    desk.ok("click", "button:Delete", "--app", app.name, "--within", "row:Order 17")
    gone = desk.ok(
        *("click", "button:Delete", "--app", app.name),
        *("--within", "row:Order 18", "--wait-for-gone", "row:Order 18"),
    )
    assert gone["gone"]
    assert gone["after_action"]["action"] == "click"
    assert app.settled("deleted") == ["Order 17", "Order 18"]
