"""A list of orders that logs all that is done to it: shop.py 3|4 NAME LOG

No name is used twice. Shipping an order moves the names below it up, as a recycling list does.
SIGUSR1 destroys the rows and builds new ones, for the same orders in another sequence.
"""

import json
import random
import secrets
import signal
import sys

import gi

GTK4 = sys.argv[1] == "4"
gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import GLib  # noqa: E402

GLib.set_prgname(sys.argv[2])
from gi.repository import Gtk  # noqa: E402

ROWS = 8


def new_name():
    return "Order " + "".join(secrets.choice("bcdfghjklmnpqrstvwxz") for _ in range(10))


def log(*event):
    with open(sys.argv[3], "a") as file:
        print(json.dumps(event), file=file)


def filled(parent, children):
    for child in children:
        (parent.append if GTK4 else parent.add)(child)
    return parent


class Row:
    def __init__(self, name):
        self.label, self.note = Gtk.Label(label=name), Gtk.Entry()
        self.note.connect("changed", lambda _: self.tell("note", self.note.get_text()))
        buttons = [Gtk.Button(label=label) for label in ("Remind", "Ship")]
        buttons[0].connect("clicked", lambda _: self.tell("Remind"))
        buttons[1].connect("clicked", self.ship)
        self.box = filled(Gtk.Box(), [self.label, self.note, *buttons])

    def tell(self, *event):
        log(self.label.get_text(), *event)

    def ship(self, _button):
        self.tell("Ship")
        names = [row.label.get_text() for row in rows if row is not self] + [new_name()]
        for row, name in zip(rows, names, strict=False):
            row.label.set_text(name)


def build(names):
    rows[:] = map(Row, names)
    content = filled(Gtk.ListBox(), [row.box for row in rows])
    if GTK4:
        window.set_child(content)
        window.set_visible(True)
        return
    if old := window.get_child():
        old.destroy()
    window.add(content)
    window.show_all()


def rebuild():
    build(random.sample([row.label.get_text() for row in rows], ROWS))
    return True


rows, window = [], Gtk.Window(title=sys.argv[2])
GLib.unix_signal_add(GLib.PRIORITY_DEFAULT, signal.SIGUSR1, rebuild)
build([new_name() for _ in range(ROWS)])
GLib.MainLoop().run()
