"""No speed from stale data: while an app changes at random, each snapshot equals a plain walk."""

import asyncio
import contextlib
import json
import operator
import random
import re
from functools import partial

import pytest

from deskhand import Desktop
from deskhand.backends.linux.atspi.hints import Hints
from deskhand.backends.linux.atspi.walk import Walk
from deskhand.backends.protocol import Detail
from deskhand.core.deadline import Deadline
from deskhand.core.tree import are_equal, descend
from deskhand.core.views import text_view
from tests.harness import CHANGES, NativeApp, eventually, nodes, open_app
from tests.services import job_of

TURNS = 20
FLAGS = ("busy", "checked", "disabled", "expanded", "haspopup", "invalid", "required", "selected")
MARKS = [(f"aria-{flag}", "true") for flag in FLAGS] + [("tabindex", "0"), ("hidden", "")]
MARKS += [("role", role) for role in ("button", "checkbox", "gridcell", "heading", "row")]


def look(desktop, app):
    tree = desktop.run("snapshot", app=app.name, max_depth=50, timeout_ms=30_000)["tree"]
    # A browser's own interface changes by itself.
    tree = next((each for each in nodes(tree) if each["role"] == "webarea"), tree)
    return json.loads(re.sub(r'"@\w+:e\d+"', '"ref"', json.dumps(tree)))


def no_outline(*_):
    yield from ()


@contextlib.asynccontextmanager
async def reading(desk, app):
    """Gives a function that reads the app's window, with one reader for all its calls."""
    async with job_of(desk, desk.ok("desktop", "env")["env"]) as job:
        directory, deadline = job.backend.directory, Deadline(60_000)
        windows = await directory.windows(await directory.apps(deadline, app.name), deadline)
        [window] = [each for each in windows if each.kind != "menu"]
        yield partial(job.backend.reader.read, window, deadline)


@pytest.fixture
def compared(desk, monkeypatch):
    """Waits for the app to show a text, holds its snapshot to a plain walk, and returns it."""
    quick = Desktop(env=desk.env)
    # This one runs here, starts with no memory each time, and makes no use of bulk reads.
    plain = Desktop(env=desk.env | {"DESKHAND_ENGINE": "inline"})
    monkeypatch.setattr(Hints, "learn", lambda *_: None)
    monkeypatch.setattr(Hints, "outline_page", no_outline)

    def pair_at_rest(app, text):
        """The plain walk comes second, since it fills the app's own cache."""
        first = look(quick, app)
        if f'"{text}"' in json.dumps(first):
            walked = look(plain, app)
            return first == look(quick, app) and (first, walked)
        return None

    def compare(app, text):
        snapshot, walked = eventually(lambda: pair_at_rest(app, text))
        assert snapshot == walked, text
        return list(nodes(snapshot))

    return compare


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6", "chromium"])
def test_each_snapshot_equals_a_plain_walk(desk, toolkit, compared):
    chance, sizes = random.Random(toolkit), set()
    with open_app(desk, toolkit) as app:
        app.tell("jumble")
        for turn in range(TURNS):
            # The turn's own text is in no bulk read, so with no other change only a detail differs.
            kinds = (
                chance.choices(("grow", *CHANGES), k=chance.choice((0, 1, 6, 6)))
                if turn
                else ["grow"] * 24
            )
            changes = [(kind, chance.randrange(999), chance.randrange(999)) for kind in kinds]
            app.tell("stir", f"Turn {turn}", changes)
            sizes.add(len(compared(app, f"Turn {turn}")))
    assert len(sizes) > 2


def test_so_does_a_page_that_is_long_enough_to_be_searched(desk, compared):
    chance = random.Random(0)
    with open_app(desk, "chromium") as app:
        app.tell("table", 100)
        compared(app, "Rows")
        for turn in range(3):
            # A row and a cell for each mark. They are out of view, and so were plain.
            changes = [
                (3 * chance.randrange(50, 100) + cell, *mark) for mark in MARKS for cell in (0, 1)
            ]
            app.tell("mark", f"Turn {turn}", changes)
            found = compared(app, f"Turn {turn}")
    assert {"busy", "disabled", "invalid"} <= {s for each in found for s in each.get("states", ())}


@pytest.mark.parametrize("toolkit", ["gtk3", "qt6"])
def test_what_changed_while_it_was_concealed_is_shown_as_it_is(desk, toolkit):
    chance, run = random.Random(toolkit), Desktop(env=desk.env, headed=True).run

    def parts_in(view):
        return sorted(re.findall(r"Part \d of turn \d+", view))

    with open_app(desk, toolkit) as app:
        app.tell("conceal")
        for turn in range(TURNS):
            texts = [f"Part {part} of turn {turn}" for part in range(4)]
            page, pane = chance.randrange(2), chance.random() < 0.5
            app.tell("reveal", texts, page, pane)
            view = run("snapshot", app=app.name, format="text")
            assert parts_in(view) == [texts[page], *texts[2 : 2 + pane]]
        # By ref, since a locator for a menu would read the whole window.
        diff = run("click", ref_id=re.search(r'"File" (@\S+)', view)[1], diff=True)
        assert set(parts_in(json.dumps(diff))) == {texts[3]}


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_so_is_a_docked_panel_that_comes_to_the_front_with_no_change_of_state(desk, toolkit):
    run = Desktop(env=desk.env).run
    with open_app(desk, toolkit) as app:
        app.tell("conceal")
        app.tell("docks", "Plot", "Log")
        for turn, front in enumerate(("Plot", "Plot", "Log", "Log", "Log", "Plot", "Log")):
            app.tell("raise_dock", front, turn)
            view = run("snapshot", app=app.name, format="text")
            assert re.findall(r'"In (\w+ \d)"', view) == [f"{front} {turn}"]


def test_a_locator_finds_what_a_hidden_page_holds_now(desk):
    with open_app(desk, "qt6") as app:
        app.tell("conceal")
        for hidden in ("Hidden once", "Hidden twice"):
            app.tell("reveal", ["Shown", hidden, "", ""], 0, False)
            desk.ok("get", "statictext:Shown", "--app", app.name)
            assert desk.ok("get", "statictext:Hidden", "--app", app.name)["value"] == hidden


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6"])
def test_a_window_that_has_not_changed_is_not_walked_again(desk, toolkit):
    async def last_two_reads():
        async with reading(desk, app) as read:
            return [await read() for _ in range(4)][-2:]

    with open_app(desk, toolkit) as app:
        app.tell("form")
        assert eventually(lambda: operator.is_(*asyncio.run(last_two_reads())))


@pytest.mark.parametrize("toolkit", ["qt5", "qt6"])
def test_nor_is_a_tree_whose_cells_are_new_each_time_until_its_rows_change(
    desk, toolkit, monkeypatch
):
    async def turns():
        names = ["Ann", "Bob", "Cy"]
        async with reading(desk, app) as read:
            for new in (["Dee"], ["Eve", "Flo"], [], []):
                app.tell("refill", new)
                names[:1] = new
                for _ in range(4):
                    rows = [each for each in descend((await read()).root) if each.role == "row"]
                    assert [row.children[0].name for row in rows] == names
                with monkeypatch.context() as patch:
                    patch.delattr(Walk, "window")
                    await read()

    with contextlib.closing(NativeApp(desk, toolkit, "choosing_qt.py")) as app:
        app.tell("rows", "tree")
        asyncio.run(turns())


@pytest.mark.parametrize("toolkit", ["gtk3", "qt6"])
def test_only_a_read_for_a_view_spares_what_is_concealed(desk, toolkit):
    async def names_after_a_change():
        async with reading(desk, app) as read:
            await read()
            app.tell("reveal", ["new 0", "new 1", "new 2", "new 3"], 0, False)
            for detail in (Detail(concealed=False), Detail()):
                tree = await read(detail)
                found.append(sorted(n.name for n in descend(tree.root) if n.name[:4] == "new "))

    with open_app(desk, toolkit) as app:
        app.tell("conceal")
        app.tell("reveal", ["old"] * 4, 0, False)
        found = []
        asyncio.run(names_after_a_change())
    assert found == [["new 0"], ["new 0", "new 1", "new 2", "new 3"]]


@pytest.mark.parametrize("toolkit", ["gtk3", "qt6"])
def test_a_view_asks_less_of_a_closed_menu_and_is_the_same_for_it(desk, toolkit):
    async def reads():
        async with reading(desk, app) as read:
            details = (Detail(concealed=False), Detail())
            return [(await read(d)).root for d in details]

    def can_be_clicked():
        roots = asyncio.run(reads())
        brief, whole = (list(text_view.render(text_view.window_view(r), {})) for r in roots)
        assert brief == whole
        listed = [any(node.name == "Notes" for node in descend(root)) for root in roots]
        found = [any(n.name == "Open" and "Click" in n.actions for n in descend(r)) for r in roots]
        assert listed == found
        return found

    with open_app(desk, toolkit) as app:
        app.tell("conceal")
        app.tell("reveal", ["", "", "", "Open"], 0, False)
        assert can_be_clicked() == [False, True]
        desk.ok("click", "menuitem:File", "--app", app.name, "--headed", "--wait-for", ":Open")
        assert can_be_clicked() == [True, True]


@pytest.mark.parametrize("toolkit", ["gtk3", "qt5", "qt6"])
def test_a_view_is_that_of_a_whole_read_whatever_is_hidden_and_shown(desk, toolkit):
    async def turns():
        async with reading(desk, app) as read:
            for turn in range(3 * TURNS):
                kinds = chance.choices(("hide", *CHANGES), k=6) if turn else ["grow"] * 24
                changes = [(kind, chance.randrange(999), chance.randrange(999)) for kind in kinds]
                app.tell("stir", f"Turn {turn}", changes)
                # Until the app has laid itself out, two whole reads differ too.
                while True:
                    before, brief, whole = [
                        await read(Detail(concealed=c)) for c in (True, False, True)
                    ]
                    if are_equal(before.root, whole.root):
                        break
                assert shown_in(brief) == shown_in(whole)
                spared.append(actions_in(brief) < actions_in(whole))

    def shown_in(tree):
        shown = text_view.window_view(tree.root).walk()
        return [(text_view.line(e, None), e.has_ref, e.place.node.actions) for e in shown]

    def actions_in(tree):
        return sum(len(node.actions) for node in descend(tree.root))

    chance, spared = random.Random(toolkit), []
    with open_app(desk, toolkit) as app:
        app.tell("jumble")
        asyncio.run(turns())
    assert any(spared)
