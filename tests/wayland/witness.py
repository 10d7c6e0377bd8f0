"""A GTK3 window with a header bar and a shadow, which reports the raw input that reaches it.

It takes orders and reports as the apps in tests/apps do. Its canvas is one colour, so that a
picture of the screen shows where it is.
"""

import json
import sys

import gi

gi.require_version("Gdk", "3.0")
gi.require_version("Gtk", "3.0")
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

DOWN = {Gdk.EventType.KEY_PRESS: "+", Gdk.EventType.BUTTON_PRESS: "+"}
UP = {Gdk.EventType.KEY_RELEASE: "-", Gdk.EventType.BUTTON_RELEASE: "-"}
SIGNS = DOWN | UP
down = set()


def report(event, value=None):
    print(json.dumps([event, value]), flush=True)


def key(_, event):
    # On Wayland the app itself repeats a key that stays down.
    if event.type in UP or event.hardware_keycode not in down:
        report("key", SIGNS[event.type] + Gdk.keyval_name(event.keyval))
    (down.add if event.type in DOWN else down.discard)(event.hardware_keycode)
    return True


def button(_, event):
    if event.type in SIGNS:
        ctrl = ["ctrl"] if event.state & Gdk.ModifierType.CONTROL_MASK else []
        report("button", [f"{SIGNS[event.type]}{event.button}", int(event.x), int(event.y), *ctrl])


def wheel(_, event):
    # By the deltas: on Wayland, GTK 3 swaps left and right in an event's direction.
    dx, dy = event.delta_x, event.delta_y
    if dx or dy:
        report("wheel", ("right" if dx > 0 else "left") if dx else "down" if dy > 0 else "up")


def obey(channel, _condition):
    if not channel.readline():
        Gtk.main_quit()
        return False
    GLib.idle_add(report, "done", priority=GLib.PRIORITY_LOW)
    return True


canvas = Gtk.EventBox(width_request=300, height_request=200)
canvas.get_accessible().set_name("Canvas")
canvas.override_background_color(Gtk.StateFlags.NORMAL, Gdk.RGBA(1, 0, 1, 1))
canvas.add_events(Gdk.EventMask.SMOOTH_SCROLL_MASK)
canvas.connect("scroll-event", wheel)
window = Gtk.Window(title=sys.argv[1])
window.set_titlebar(Gtk.HeaderBar(title=sys.argv[1]))
window.add(canvas)
for half in ("press", "release"):
    window.connect(f"key-{half}-event", key)
    canvas.connect(f"button-{half}-event", button)
window.show_all()
GLib.io_add_watch(GLib.IOChannel.unix_new(0), 0, GLib.IOCondition.IN | GLib.IOCondition.HUP, obey)
Gtk.main()
