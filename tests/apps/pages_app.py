"""A GTK4 app with each kind of container that shows one page. It prints each button's label."""

import gi

gi.require_version("Gtk", "4.0")
gi.require_version("Adw", "1")
from gi.repository import Adw, GLib, Gtk  # noqa: E402


def button(label):
    widget = Gtk.Button(label=label)
    widget.connect("clicked", lambda _: print(label, flush=True))
    return widget


def page(label):
    box = Gtk.Box()
    box.append(button(label))
    return box


def turn(_):
    notebook.next_page()
    for each in bars:
        each.set_revealed(not each.get_revealed())
    for each in revealers:
        each.set_reveal_child(not each.get_reveal_child())
    for each in (stack, views, leaflet):
        each.set_visible_child_name("second")


Adw.init()
notebook, stack, views = Gtk.Notebook(), Gtk.Stack(), Adw.ViewStack()
leaflet = Adw.Leaflet(can_unfold=False)
bars, revealers = [], []
for name in ("first", "second"):
    bars.append(Gtk.InfoBar(revealed=name == "first"))
    bars[-1].add_child(page(f"Bar {name}"))
    revealers.append(Gtk.Revealer(child=page(f"Revealer {name}"), reveal_child=name == "first"))
    notebook.append_page(page(f"Notebook {name}"))
    stack.add_named(page(f"Stack {name}"), name)
    views.add_titled(page(f"Views {name}"), name, name)
    leaflet.append(page(f"Leaflet {name}")).set_name(name)
far = Gtk.Stack(margin_top=2000)
far.add_child(page("Scrolled away"))
turner = Gtk.Button(label="Turn")
turner.connect("clicked", turn)
column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
switcher, pane = Adw.ViewSwitcher(stack=views), Gtk.ScrolledWindow(child=far)
for part in (turner, notebook, stack, switcher, views, leaflet, *bars, *revealers, pane):
    column.append(part)
form = Gtk.ListBox()
form.append(mail := Adw.EntryRow(title="Mail"))
form.append(kind := Adw.ComboRow(title="Kind", model=Gtk.StringList.new(["Home", "Work"])))
kind.connect("notify::selected", lambda *_: print(mail.get_text(), kind.get_selected(), flush=True))
column.prepend(form)
Gtk.Window(title="Pages", child=column).present()
GLib.MainLoop().run()
