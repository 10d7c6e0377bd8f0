"""A GTK4 window whose menu opens over a button, which prints its name when it is clicked."""

import gi

gi.require_version("Gtk", "4.0")
from gi.repository import Gio, GLib, Gtk  # noqa: E402

Gtk.init()
items, actions = Gio.Menu(), Gio.SimpleActionGroup()
actions.add_action(Gio.SimpleAction(name="item"))
for number in range(8):
    items.append(f"Item {number}, with a name that is as wide as the window", "own.item")
button = Gtk.Button(label="Beneath", height_request=200)
button.connect("clicked", lambda _: print("Beneath", flush=True))
# A hit test gives the last widget that is at the point, and a closed menu lies at its button.
grid = Gtk.Grid(column_homogeneous=True)
grid.attach(button, 0, 1, 1, 1)
grid.attach(Gtk.MenuButton(label="More", menu_model=items), 0, 0, 1, 1)
window = Gtk.Window(title="Popover", child=grid, default_width=300)
window.insert_action_group("own", actions)
window.present()
GLib.MainLoop().run()
