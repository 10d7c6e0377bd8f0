"""The built-in recipes for windows, on real apps."""

import re
from pathlib import Path

import pytest

from tests.harness import CHROMIUM_OFFLINE, arguments, eventually, open_app
from tests.recipes.test_own_recipes import SEES_EDITORS
from tests.services import output_of


def applied(desk, *words):
    command = ("run", *words, "--root", desk.folder / "root")
    (desk.folder / "root").mkdir(exist_ok=True)
    task = desk.ok(*command, "--mode", "apply", "--digest", desk.ok(*command)["digest"])
    assert desk.ok(*command)["steps"] == []
    return task["task_id"]


def geometry(desk, app):
    """The client area, as the X server has it."""
    report = desk.x("search", "--onlyvisible", "--name", f"^{app.title}$", "getwindowgeometry")
    return [int(each) for each in re.search(r"(\d+),(\d+).*\n.* (\d+)x(\d+)", report).groups()]


def test_windows_are_tiled_and_put_back(desk):
    with open_app(desk, "gtk3") as one, open_app(desk, "gtk3") as other:
        desk.ok("maximize", "--app", other.name)
        before = [geometry(desk, app) for app in (one, other)]
        task = applied(desk, "tile-windows")
        left, right = sorted(geometry(desk, app) for app in (one, other))
        assert (left[0], right[0], left[2], right[2]) == pytest.approx((0, 640, 640, 640), abs=8)
        desk.ok("undo", "--task", task)
        assert [geometry(desk, app) for app in (one, other)] == before

        only = ("--input", "include=GTK3", "--input", f"exclude=^{other.title}$")
        applied(desk, "tile-windows", *only, "--input", "area=900x780+100+0")
        assert geometry(desk, one)[::2] == pytest.approx([100, 900], abs=8)
        assert geometry(desk, other) == before[1]


def test_tiles_leave_room_for_a_panel(desk):
    with open_app(desk, "gtk3") as panel, open_app(desk, "gtk3") as app:
        window = desk.x("search", "--onlyvisible", "--name", f"^{panel.title}$").strip()
        strut = ("-f", "_NET_WM_STRUT", "32c", "-set", "_NET_WM_STRUT", "200,0,0,0")
        output_of(desk, "xprop", "-id", window, *strut)
        eventually(lambda: desk.ok("list-displays")[0]["work_area"]["x"] == 200)
        applied(desk, "tile-windows", "--input", f"include=^{app.title}$")
        assert geometry(desk, app)[::2] == pytest.approx([200, 1080], abs=8)


def test_a_recipe_lists_only_the_apps_in_its_scope(desk):
    code = """def plan(context):
    for app in context.look("list-apps")["apps"]:
        yield {"kind": "fs.mkdir", "path": app["name"]}
"""
    folder, root = Path(desk.ok("recipes", "new", "mine")["path"]), desk.folder / "apps"
    (folder / "recipe.py").write_text(code)
    (folder / "recipe.toml").write_text(SEES_EDITORS.replace("Edit*", "*calculator"))
    root.mkdir()
    calculator = desk.ok("launch", "gnome-calculator")["pid"]
    with open_app(desk, "gtk3"):
        assert len(desk.ok("list-apps")["apps"]) > 1
        desk.ok("run", "mine", "--root", root, "--mode", "apply")
    desk.ok("close-app", calculator)
    assert [each.name for each in root.iterdir()] == ["gnome-calculator"]


def test_tabs_are_listed_once_each_and_as_text(desk):
    desk.fails("WINDOW_NOT_FOUND", "run", "browser-tabs", "--root", desk.home)
    pages = [desk.folder / f"{number}.html" for number in range(3)]
    for page, title in zip(pages, ["![a](b)", "Twin", "Twin"], strict=True):
        page.write_text(f"<title>{title}</title><p role=tablist><b role=tab>In the page</b>")
    words = (*CHROMIUM_OFFLINE, f"--user-data-dir={desk.folder}/profile", *pages)
    app = desk.ok("launch", "chromium", *arguments(*words), "--timeout", 90_000)["pid"]

    def tabs(name):
        return desk.ok("find", "--app", app, "--role", "tab", "--name", name, "--count")["count"]

    eventually(lambda: (tabs("Twin"), tabs("In the page")) == (2, 1))
    task = applied(desk, "browser-tabs")
    [written] = (desk.folder / "root").glob("tabs-????-??-??.md")
    assert written.read_text() == "# Open tabs\n\n- !\\[a\\](b)\n- Twin\n"
    desk.ok("undo", "--task", task)
    assert not written.exists()
