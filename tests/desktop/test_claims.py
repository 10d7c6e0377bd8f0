"""Claims need evidence, on real apps: pixels, rebuilt rows, unread pages and other workspaces."""

from tests.harness import SYSTEM_PYTHON, eventually, open_app

_GTK = """import gi; gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk
window, box = Gtk.Window(title="Claims"), Gtk.Box(orientation=1); window.add(box)
def button(label, then=lambda: None):
    made = Gtk.Button(label=label); made.connect("clicked", lambda _: then()); box.add(made)
{}
window.show_all(); Gtk.main()"""
_SWATCH = """box.add(Gtk.Entry()); swatch = Gtk.EventBox(height_request=40); button("Idle")
from gi.repository import Gdk
button("Paint", lambda: swatch.override_background_color(0, Gdk.RGBA(1, 0, 0))); box.add(swatch)"""
_REBUILT = """button("Steady", Gtk.main_quit); rows = Gtk.Box(orientation=1); box.add(rows)
def rebuild():
    for child in rows.get_children(): child.destroy()
    for number in range(3): rows.add(Gtk.Button(label=f"Row {number}"))
    rows.show_all(); GLib.usleep(10_000); return True
GLib.timeout_add(1, rebuild)"""


def start(desk, code):
    return desk.start(SYSTEM_PYTHON, "-W", "ignore", "-c", _GTK.format(code))


def test_no_change_needs_the_pixels_to_agree(desk):
    scope = ("--app", start(desk, _SWATCH).pid)
    desk.ok("--headed", "click", "textfield", "--diff", *scope)
    idle = desk.ok("--headed", "click", "button:Idle", "--diff", *scope)["diff"]
    assert idle == {"appeared": [], "changed": [], "vanished": [], "settled": True}
    [redrawn] = desk.ok("--headless", "click", "button:Paint", "--diff", *scope)["diff"]["redrawn"]
    assert redrawn["bounds"]["height"] == 40


def test_a_window_on_another_workspace_has_no_picture(desk):
    pid = str(start(desk, 'button("Idle")').pid)
    scope, search = ("--app", pid), ("search", "--onlyvisible", "--pid", pid)
    desk.x("set_num_desktops", "2")
    eventually(lambda: desk.x("get_num_desktops") == "2")
    desk.x("set_desktop_for_window", desk.x(*search), "1")
    eventually(lambda: not desk.x(*search))
    desk.fails("ACTION_FAILED", "screenshot", *scope)
    assert desk.ok("--headless", "click", "button", "--diff", *scope)["diff"]["complete"] is False


def test_a_window_whose_rows_are_rebuilt_gives_its_steady_part(desk):
    app = start(desk, _REBUILT)
    patience = ("--app", app.pid, "--timeout-ms", 30_000)
    assert desk.ok("find", "--name", "Steady", "--count", *patience)["count"] == 1
    assert desk.ok("snapshot", *patience)["complete"] is False


def test_a_page_that_declares_more_rows_is_not_complete(desk):
    with open_app(desk, "chromium") as app:
        table = "<table role=grid aria-label={} aria-rowcount={}><tr><td>a<tr><td>b</table>"
        app.tell("html", table.format("Long", 500) + table.format("Short", 2))
        scope = ("--app", app.name, "--timeout-ms", 30_000)
        assert desk.ok("read", "table:Long", *scope)["complete"] is False
        assert desk.ok("read", "table:Short", *scope)["complete"] is True
