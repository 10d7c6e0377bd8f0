"""A GTK3 app whose dialogs run in nested main loops. It prints each dialog's text as it closes.

Its buttons also end it in various ways, and SIGUSR1 keeps it busy until a line comes on stdin.
"""

import os
import signal
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402


def button(parent, label, handler):
    widget = Gtk.Button(label=label)
    widget.connect("clicked", lambda _: handler())
    parent.add(widget)


def ask(parent, depth=1):
    dialog = Gtk.Dialog(title=f"Ask {depth}", transient_for=parent)
    entry = Gtk.Entry()
    dialog.get_content_area().add(entry)
    button(dialog.get_content_area(), "Deeper", lambda: ask(dialog, depth + 1))
    dialog.add_button(f"Accept {depth}", 1)
    dialog.show_all()
    dialog.run()
    print(entry.get_text(), flush=True)
    dialog.destroy()


def stall():
    print("busy", flush=True)
    sys.stdin.readline()
    return True


window = Gtk.Window(title="Dialogs")
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
bar, top, item = Gtk.MenuBar(), Gtk.MenuItem(label="File"), Gtk.MenuItem(label="Open")
top.set_submenu(Gtk.Menu())
top.get_submenu().add(item)
item.connect("activate", lambda _: ask(window))
bar.add(top)
box.add(bar)
button(box, "Ask", lambda: ask(window))
button(box, "Nothing", lambda: None)
button(box, "Crash", lambda: os.kill(os.getpid(), signal.SIGSEGV))
button(box, "Fail", lambda: os._exit(3))
button(box, "Quit", Gtk.main_quit)
window.add(box)
window.connect("destroy", Gtk.main_quit)
window.show_all()
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR1, stall)
Gtk.main()
