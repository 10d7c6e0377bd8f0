"""Holds each cell of the table in docs/support.md to a real app."""

import pytest

from tests.harness import ROOT, eventually, open_app

UNICODE = "Héllo 世界 🙂 <b>"
PAD = "statictext:Pad"
ROWS = {"gtk4": "listbox"}
# For each action: the scene, the command, and the event with which the app confirms it.
ACTIONS = {
    "click a button": ("controls", ("click", "button:Item 0"), "clicked", "Item 0"),
    "double-click": ("controls", ("double-click", PAD), "pad", [1, 2]),
    "triple-click": ("controls", ("triple-click", PAD), "pad", [1, 3]),
    "right-click": ("controls", ("right-click", PAD), "pad", [3, 1]),
    "type": ("form", ("type", "textfield:Name", UNICODE), "name", UNICODE),
    "set a text": ("form", ("set-value", "textfield:Notes", "a\nB é"), "notes", "a\nB é"),
    "select text": ("form", ("select-text", "textfield:Name", "世界"), "name", "Héllo k 🙂 <b>"),
    "set a slider": ("form", ("set-value", "slider:Volume", "37"), "volume", 37),
    "check": ("form", ("check", "checkbox:Agree"), "agree", True),
    "focus a field": ("form", ("focus", "textfield:Notes"), "notes", "k"),
    "choose in a combo box": (
        "controls",
        ("select", "combobox:Apple", "Cherry"),
        "fruit",
        "Cherry",
    ),
    "choose a tab": ("controls", ("select", "tablist", "Second"), "tab", 1),
    "choose in a list": ("controls", ("select", "listbox:Dog", "Dog"), "pet", "Dog"),
    "choose by position": (700, ("select", "ROWS", "--row", 600), "row", "Row 600"),
    "choose a row by text": (700, ("select", "ROWS", "Row 650"), "row", "Row 650"),
    "write a cell": (700, ("set-value", "ROWS", "né", "--cell", "B400"), "cell", "né"),
    "expand": ("controls", ("expand", "button:More"), "more", True),
    "choose a menu item": ("controls", ("menu", "File > Export"), "menu", "Export"),
    "scroll": ("controls", ("scroll", "button:Item 0"), "scrolled", None),
    "scroll to an element": ("controls", ("scroll-to", "button:Item 50"), "scrolled", None),
    "real click out of view": (
        "controls",
        ("double-click", "button:Item 40"),
        "clicked",
        "Item 40",
    ),
}


def plain(word):
    return word.replace("🙂", "") if isinstance(word, str) else word


def documented():
    lines = (ROOT / "docs" / "support.md").read_text().splitlines()
    rows = [[cell.strip() for cell in line.split("|")[1:-1]] for line in lines if line[:2] == "| "]
    (_, *toolkits), *body = rows
    assert [row[0] for row in body] == list(ACTIONS)
    return {kit: {row[0]: row[1 + i] for row in body} for i, kit in enumerate(toolkits)}


SUPPORT = documented()
# Of these toolkits CI has time only for these actions.
SAMPLED = ("gtk2", "swing", "webkit")
SAMPLE = ("set a text", "choose in a combo box", "choose a menu item")
CELLS = [
    pytest.param(
        kit, action, marks=pytest.mark.extended if kit in SAMPLED and action not in SAMPLE else ()
    )
    for kit, row in SUPPORT.items()
    for action in row
    if row[action] != "–"
]


@pytest.fixture(scope="module")
def apps(desk):
    """One app at a time, kept while consecutive tests want the same toolkit."""
    current = []

    def get(toolkit):
        if current and current[0].toolkit != toolkit:
            current.pop().close()
        if not current:
            current.append(open_app(desk, toolkit).thing)
        return current[0]

    bystander = desk.start("zenity", "--info", "--title=Bystander")
    yield get
    current.pop().close()
    bystander.kill()


@pytest.mark.parametrize(("toolkit", "action"), CELLS)
def test_the_table_is_true(desk, apps, toolkit, action):
    app = apps(toolkit)
    scene, command, event, value = ACTIONS[action]
    app.tell(*(("table", scene) if isinstance(scene, int) else (scene,)))
    text = UNICODE
    if toolkit == "swing":
        # It takes no emoji, by any route.
        text, value, *command = (plain(each) for each in (text, value, *command))
    words = [ROWS.get(toolkit, "table") if word == "ROWS" else word for word in command]
    argv = (*words, "--app", app.name, "--timeout-ms", 30_000)
    if command[0] == "select-text":
        desk.ok("set-value", command[1], text, "--app", app.name)
        app.saw(event, text)
    desk.ok("focus-window", "--title", "Bystander")
    before = (desk.x("getmouselocation").split()[:2], desk.x("getactivewindow"))
    app.forget()

    route = SUPPORT[toolkit][action]
    if route == "either":
        route = "api" if app.version() < [4, 10] else "input"
    if route == "api":
        result = desk.ok(*argv, "--headless")
        assert all(step["mechanism"] == "semantic_api" for step in result["steps"])
    else:
        error = desk.fails("POLICY_DENIED", *argv, "--headless")
        assert error["disposition"]["delivery"] == "not_delivered"
        assert app.settled(event) == []
    assert (desk.x("getmouselocation").split()[:2], desk.x("getactivewindow")) == before
    if route == "input":
        desk.ok(*argv)
    if command[0] == "focus":
        desk.x("key", "k")
    if command[0] == "select-text":
        desk.ok("type", command[1], "k", "--app", app.name, "--headed")
    eventually(lambda: app.events(event) and value in (None, app.events(event)[-1]), seconds=10)
