"""Windows, surfaces, tables and long texts."""

import pytest
from PIL import Image

from tests.harness import eventually, nodes, open_app


@pytest.fixture(scope="module", params=["gtk3", "gtk4", "qt6"])
def app(request, desk):
    with open_app(desk, request.param) as opened:
        yield opened


def x_state(desk, app):
    window = desk.x("search", "--name", f"^{app.title}$").split()[-1]
    command = ("desktop", "exec", "test", "--", "xprop", "-id", window, "_NET_WM_STATE")
    return desk.run(*command).stdout.decode()


def test_a_window_is_moved_and_sized_and_real_clicks_still_find_their_mark(desk, app):
    app.tell("form")
    scope = ("--app", app.name)
    moved = desk.ok("move-window", "--x", 400, "--y", 200, *scope)
    assert moved["details"]["verification_scope"] == "window_position"
    assert moved["target"]["process"]["pid"] == app.process.pid
    desk.ok("resize-window", "--width", 600, "--height", 560, *scope)
    [window] = desk.ok("list-windows", *scope)
    assert window["bounds"] == {"x": 400, "y": 200, "width": 600, "height": 560}
    assert (
        desk.ok("move-window", "--x", 400, "--y", 200, *scope)["steps"][0]["outcome"] == "skipped"
    )
    small = desk.fails("ACTION_FAILED", "resize-window", "--width", 5, "--height", 5, *scope)
    assert small["details"]["observed"]["width"] > 5

    result = desk.ok("click", "button:Count", "--headed", *scope)
    assert result["steps"][-1]["label"] == "pointer_click"
    app.saw("clicked", "Count")
    desk.ok("move-window", "--x", 20, "--y", 20, *scope)


def test_minimize_maximize_and_restore(desk, app):
    scope = ("--app", app.name)
    for command, token in (("minimize", "HIDDEN"), ("maximize", "MAXIMIZED_VERT")):
        assert desk.ok(command, *scope)["disposition"]["delivery"] == "delivered_verified"
        assert token in x_state(desk, app)
        desk.ok("restore", *scope)
        assert token not in x_state(desk, app)


def test_a_dialog_is_a_sheet_and_closes_on_its_own(desk, app):
    app.tell("form")
    scope = ("--app", app.name)
    [main] = desk.ok("list-windows", *scope)
    desk.fails("ELEMENT_NOT_FOUND", "snapshot", "--surface", "sheet", *scope)
    desk.ok("click", "button:Ask", *scope)
    eventually(lambda: desk.call("snapshot", "--surface", "sheet", *scope)["ok"])
    eventually(lambda: all("bounds" in each for each in desk.ok("list-windows", *scope)))
    [sheet] = [s for s in desk.ok("list-surfaces", *scope)["surfaces"] if s["type"] == "sheet"]
    assert sheet["title"] == "Confirm"
    desk.fails("ACTION_FAILED", "close-window", "--window-id", main["id"])
    desk.ok("close-window", "--window-id", sheet["id"])
    app.saw("answer", "no")
    assert [each["id"] for each in desk.ok("list-windows", *scope)] == [main["id"]]


def test_an_open_menu_is_a_surface(desk, app):
    app.tell("controls")
    scope = ("--app", app.name)
    desk.ok("focus-window", *scope)
    desk.ok("click", "menubutton:File" if app.toolkit == "gtk4" else "menuitem:File", *scope)
    desk.ok("wait", "--menu", *scope, "--timeout", 5000)
    [menu] = [s for s in desk.ok("list-surfaces", *scope)["surfaces"] if s["type"] == "menu"]
    assert menu["item_count"] == 2
    tree = desk.ok("snapshot", "--surface", "menu", *scope)["tree"]
    assert [node["name"] for node in nodes(tree) if node["role"] == "menuitem"][-2:] == [
        "Open…",
        "Export…",
    ]
    desk.ok("press", "escape")
    desk.ok("wait", "--menu-closed", *scope, "--timeout", 5000)


def test_a_wrong_menu_path_or_choice_names_the_right_ones_and_leaves_nothing_open(desk, app):
    app.tell("controls")
    app.forget()
    scope = ("--app", app.name)
    desk.ok("focus-window", *scope)
    error = desk.fails("ELEMENT_NOT_FOUND", "menu", "File > Print", *scope)
    assert error["details"]["items"] == ["Open…", "Export…"]
    desk.ok("wait", "--menu-closed", *scope, "--timeout", 5000)
    error = desk.fails("ELEMENT_NOT_FOUND", "select", "combobox", "herry", *scope)
    assert error["details"]["choices"] == ["Cherry"]
    assert error["disposition"]["retry"] == "safe"
    desk.ok("select", "combobox", "--row", 2, *scope)
    assert (app.settled("menu"), app.events("fruit")) == ([], ["Banana"])


def test_a_large_table_gives_its_size_and_never_claims_absence(desk, app):
    app.tell("table", 30_000)
    scope = ("--app", app.name)
    found = eventually(
        lambda: (r := desk.ok("find", "--name", "Row 9000", *scope)).get("suggestion") and r
    )
    assert (found["matches"], found["complete"]) == ([], False)
    if app.toolkit == "gtk4":
        assert desk.ok("table", "listbox", "--range", "2:2", *scope)["cells"] == [["Row 2"]]
        return
    part = desk.ok("table", "table", "--range", "9000:9001", *scope)
    assert (part["rows"], part["columns"], part["range"]) == (30_000, 2, "A9000:B9001")
    assert part["cells"] == [["Row 9000", "0009 wor"], ["Row 9001", "1009 wor"]]
    desk.fails("INVALID_ARGS", "table", "table", "--range", "A30001", *scope)
    desk.fails("INVALID_ARGS", "table", "table", "--range", "1:30000", *scope)


def test_a_long_text_is_read_by_range(desk, app):
    app.tell("form")
    text = "".join(f"{number:04} é\n" for number in range(3000))
    field = ("textfield:Notes", "--app", app.name)
    desk.ok("set-value", *field, "--stdin", stdin=text.encode())
    part = desk.ok("read", *field, "--start", 14_000, "--length", 14)
    assert (part["text"], part["total_chars"]) == (text[14_000:14_014], len(text))
    assert desk.ok("read", *field, "--start", -7)["text"] == "2999 é\n"
    desk.fails("INVALID_ARGS", "read", "textfield:Password", "--app", app.name)


def test_a_click_on_a_text_field_neither_edits_nor_submits(desk, app):
    app.tell("form")
    field = ("textfield:Notes", "--app", app.name)
    desk.ok("set-value", *field, "one\ntwo")
    for policy in ("--headless", "--headed"):
        desk.ok("click", *field, policy)
    assert desk.ok("get", *field)["value"] == "one\ntwo"


def test_annotate_draws_refs_that_work(desk, app):
    app.tell("form")
    app.forget()
    desk.ok("focus-window", "--app", app.name)
    shot = desk.ok("screenshot", "marked.png", "--annotate", "--app", app.name)
    [ref] = [each["ref_id"] for each in shot["refs"] if each["name"] == "Count"]
    box = desk.ok("get", ref, "--property", "bounds")["value"]
    edge = (box["x"] + box["width"] - 1, box["y"] + box["height"] // 2)
    with Image.open(shot["path"]) as picture:
        at = (edge[0] - shot["bounds"]["x"], edge[1] - shot["bounds"]["y"])
        assert picture.getpixel(at) == (0xD6, 0x00, 0x6C)
    desk.ok("click", ref)
    assert app.settled("clicked") == ["Count"]


def test_one_screenshot_leaves_no_mark_on_the_next(desk, app):
    app.tell("form")
    for options in (["--annotate"], ["--max-size", 100]) * 3:
        desk.ok("screenshot", "changed.png", "--app", app.name, *options)
        shot = desk.ok("screenshot", "plain.png", "--app", app.name)
        with Image.open(shot["path"]) as picture:
            assert picture.width == shot["bounds"]["width"]
            assert (0xD6, 0x00, 0x6C) not in {colour for _, colour in picture.getcolors(1 << 24)}


def test_a_terminal_is_read_by_range_and_typed_into_with_real_keys(desk):
    with open_app(desk, "gtk3") as app:
        app.tell("terminal")
        terminal = ("textfield", "--app", app.name)
        assert eventually(lambda: "line 10" in desk.ok("read", *terminal)["text"])
        assert desk.ok("read", *terminal, "--start", 7, "--length", 6)["text"] == "line 2"
        desk.fails("POLICY_DENIED", "type", *terminal, "ls\n", "--headless")
        desk.ok("type", *terminal, "ls\n")
        assert "".join(app.settled("typed")) == "ls\r"


def test_a_pages_table_and_text_are_read_by_address(desk):
    with open_app(desk, "chromium") as app:
        app.tell("table", 300)
        part = desk.ok("table", "table", "--range", "B299:B300", "--app", app.name)
        assert (part["rows"], part["cells"]) == (300, [["992 wor"], ["003 wor"]])
        text = desk.ok("read", "webarea", "--app", app.name, "--start", -15)["text"]
        assert text == "Row 300\t003 wor"


def test_displays(desk):
    [display] = desk.ok("list-displays")
    assert display["bounds"] == {"x": 0, "y": 0, "width": 1280, "height": 800}
    assert display["is_primary"] is True
