"""The shop's window in GTK 3 or 4. Its rows are a list's."""

import signal
import sys

import gi

GTK4 = sys.argv[1] == "gtk4"
gi.require_version("Gtk", "4.0" if GTK4 else "3.0")
from gi.repository import GLib  # noqa: E402

GLib.set_prgname(sys.argv[2])
from gi.repository import Gtk  # noqa: E402


def filled(parent, children):
    for child in children:
        (parent.append if GTK4 else parent.add)(child)
    return parent


class Window:
    def __init__(self, title, happened):
        self._window, self._happened = Gtk.Window(title=title), happened

    def build(self, names):
        self._labels = [Gtk.Label(label=name) for name in names]
        content = filled(Gtk.ListBox(), map(self._row, self._labels))
        if GTK4:
            self._window.set_child(content)
            self._window.set_visible(True)
            return
        if old := self._window.get_child():
            old.destroy()
        self._window.add(content)
        self._window.show_all()

    def relabel(self, names):
        for label, name in zip(self._labels, names, strict=True):
            label.set_text(name)

    def run(self, on_signal):
        GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR1, lambda: on_signal() or True)
        GLib.MainLoop().run()

    def _row(self, label):
        note = Gtk.Entry()

        def tell(*event):
            self._happened(label.get_text(), *event)

        note.connect("changed", lambda _: tell("note", note.get_text()))
        buttons = [Gtk.Button(label=verb) for verb in ("Remind", "Ship")]
        for button in buttons:
            button.connect("clicked", lambda each: tell(each.get_label()))
        return filled(Gtk.Box(), [label, note, *buttons])
