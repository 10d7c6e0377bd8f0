"""A GTK3 app with a list, a text that is partly bold, and a canvas. It prints what they get."""

import json
import sys

import gi

gi.require_versions({"Gdk": "3.0", "Gtk": "3.0"})
from gi.repository import Gdk, Gtk  # noqa: E402


def report(event, value):
    print(json.dumps([event, value]), flush=True)


def drawn(_, event):
    x, y = event.x_root, event.y_root
    report("drawn", [round(x), round(y), bool(event.state & Gdk.ModifierType.SHIFT_MASK)])


window, box = Gtk.Window(title=sys.argv[2]), Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
store = Gtk.ListStore(str)
for name in ("Ana", "Bo", "Cy"):
    store.append([name])
people = Gtk.TreeView(model=store)
people.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
people.get_selection().set_mode(Gtk.SelectionMode.MULTIPLE)
people.get_selection().connect(
    "changed", lambda it: report("chosen", [store[row][0] for row in it.get_selected_rows()[1]])
)
text = Gtk.TextView()
buffer = text.get_buffer()
buffer.set_text("🙂 plain ")
buffer.insert_with_tags(buffer.get_end_iter(), "strong", buffer.create_tag(weight=700))
canvas = Gtk.DrawingArea(width_request=300, height_request=300)
canvas.add_events(Gdk.EventMask.BUTTON_PRESS_MASK | Gdk.EventMask.BUTTON1_MOTION_MASK)
canvas.connect("motion-notify-event", drawn)
canvas.connect("realize", lambda _: canvas.get_window().set_event_compression(False))
for widget in (people, text, canvas):
    box.add(widget)
window.add(box)
window.show_all()
Gtk.main()
