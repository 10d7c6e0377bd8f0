"""The text view and diffs on real apps: small, and with refs that work."""

import re

import pytest

from benchmarks.tokens import TEXT, samples, text_of
from tests.harness import nodes, open_app


def ref_on(text, part):
    [line] = [line for line in text.splitlines() if part in line]
    return re.search(r"@\S+", line)[0]


def test_views_are_within_their_sizes():
    sizes = {name: (len(text.encode()), limit) for name, limit, text in samples() if limit}
    assert len(sizes) == 4
    assert all(50 < size <= limit for size, limit in sizes.values()), sizes


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6"])
def test_a_diff_shows_a_change_a_new_window_and_its_closing(desk, toolkit):
    with open_app(desk, toolkit) as app:
        app.tell("form")
        view = text_of(desk, "snapshot", "--app", app.name, *TEXT)
        assert "hunter2" not in view
        played = text_of(desk, "click", ref_on(view, '"Play"'), "--diff", *TEXT).splitlines()
        assert played[0] == 'click: delivered_unverified by Action.DoAction on button "Play"'
        assert re.fullmatch(
            r'~ button "Pause"( focused)? @\S+ \(was "Play"\)', "\n".join(played[1:])
        )
        opened = text_of(desk, "click", ref_on(view, '"Ask"'), "--diff", *TEXT)
        assert 'text "Delete Bob?"' in opened
        closed = desk.ok("click", ref_on(opened, 'button "No"'), "--diff")["diff"]
        assert (len(closed["vanished"]), closed["appeared"], closed["settled"]) == (1, [], True)
        assert app.settled("answer") == ["no"]
        assert text_of(desk, "click", ref_on(view, '"Count"'), "--diff", *TEXT).endswith(
            "no change\n"
        )


def test_a_closed_menu_is_folded_and_can_be_opened_by_its_ref(desk):
    with open_app(desk, "gtk3") as app:
        app.tell("controls")
        view = text_of(desk, "snapshot", "--app", app.name, *TEXT)
        assert "Export" not in view
        menu = text_of(desk, "snapshot", "--root", ref_on(view, '"File"'), *TEXT)
        desk.ok("click", ref_on(menu, "Export"))
        app.saw("menu", "Export")
        found = text_of(desk, "find", "--app", app.name, "--name", "Item", "--limit", 2, *TEXT)
        assert re.fullmatch(r'(button "Item \d".* @\S+\n){2}… 58 more.*\n', found)


def test_an_open_context_menu_is_part_of_the_view(desk):
    with open_app(desk, "gtk3") as app:
        app.tell("form")
        desk.ok("set-value", "textfield:Name", "abc", "--app", app.name)
        desk.ok("right-click", "textfield:Name", "--app", app.name)
        desk.ok("wait", "--menu", "--app", app.name)
        view = text_of(desk, "snapshot", "--app", app.name, *TEXT)
        desk.ok("click", ref_on(view, '"Select All"'))
        desk.ok("press", "escape")
        assert 'button "Count"' in view


@pytest.mark.extended
def test_any_of_5000_links_is_three_calls_away(desk):
    with open_app(desk, "chromium") as app:
        link = "<p><a href=# onclick='report(`clicked`, {0})'>Link {0}</a>"
        app.tell("html", "".join(map(link.format, range(1, 5001))))
        patience = ("--timeout-ms", 60_000)
        desk.ok("wait", "--app", app.name, "--text", "Link 5000")
        view = text_of(desk, "snapshot", "--app", app.name, *TEXT, *patience)
        runs = re.findall(r'"Link (\d+)" to link "Link (\d+)" (@\S+)', view)
        [run] = [ref for first, last, ref in runs if int(first) <= 3777 <= int(last)]
        desk.fails("INVALID_ARGS", "click", run)
        part = text_of(desk, "snapshot", "--root", run, *TEXT, *patience)
        desk.ok("click", ref_on(part, '"Link 3777"'), *patience)
        app.saw("clicked", 3777)

        folded = desk.ok("snapshot", "--app", app.name, "--max-tokens", 2000, *patience)
        assert folded["truncated"]
        assert sum(node.get("children_count", 0) for node in nodes(folded["tree"])) > 9000
