"""GTK's less plain controls, each reporting what it took. Usage: controls_gtk.py 3|4 NAME."""

import json
import sys

import gi

gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import Gio, GLib, Gtk  # noqa: E402

GTK4 = sys.argv[1] == "4"
FRUIT = ["Apple", "Apricot", "Banana"]
PATHS = (["Car", "Engine", "Piston"], ["Boat", "Engine", "Screw"])


def report(event, value=None):
    print(json.dumps([event, value]), flush=True)


def scrolled(child, height):
    return Gtk.ScrolledWindow(child=child, min_content_height=height, hexpand=True)


def parts():
    store = Gtk.TreeStore(str, bool)
    for path in PATHS:
        parent = None
        for name in path:
            parent = store.append(parent, [name, False])
    return store


def weight():
    spin = Gtk.SpinButton.new_with_range(-5, 5000, 0.01)
    spin.set_numeric(False)
    spin.connect("output", lambda _: spin.set_text(f"{spin.get_value():.2f} kg") or True)
    spin.connect("value-changed", lambda _: report("Weight", spin.get_value()))
    return spin


def blank():
    """It shows nothing until it has been given a number."""
    spin = Gtk.SpinButton.new_with_range(0, 20, 1)
    spin.connect("output", lambda _: not spin.get_value() and not spin.get_text())
    spin.connect("changed", lambda _: report("Digits", spin.get_text()))
    spin.set_text("")
    return spin


def old_tree_view():
    rows = Gtk.ListStore(str)
    rows.append(["report.txt"])
    view = Gtk.TreeView(model=rows)
    view.append_column(Gtk.TreeViewColumn("File", Gtk.CellRendererText(), text=0))
    return Gtk.ScrolledWindow(child=view, height_request=60)


def volume():
    scale = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 11, 1)
    scale.connect("value-changed", lambda _: report("Volume", scale.get_value()))
    return scale


def fruit():
    combo = Gtk.ComboBoxText.new_with_entry()
    for name in FRUIT:
        combo.append_text(name)
    completion = Gtk.EntryCompletion(model=combo.get_model(), inline_completion=True)
    completion.set_text_column(0)
    combo.get_child().set_completion(completion)
    combo.connect("changed", lambda _: report("Fruit", combo.get_active_text()))
    return combo


def nested():
    combo, cell = Gtk.ComboBox(model=parts()), Gtk.CellRendererText()
    combo.pack_start(cell, True)
    combo.add_attribute(cell, "text", 0)
    combo.set_active(0)
    combo.connect(
        "changed", lambda _: report("Part", combo.get_model()[combo.get_active_iter()][0])
    )
    return combo


def tree():
    store, box = parts(), Gtk.CellRendererToggle()
    view = Gtk.TreeView(model=store)
    view.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
    view.append_column(Gtk.TreeViewColumn("On", box, active=1))

    def flip(_, path):
        store[path][1] = not store[path][1]
        report("tick", list(store[path]))

    box.connect("toggled", flip)
    view.connect("row-expanded", lambda _, row, path: report("open", [store[row][0], True]))
    view.connect("row-collapsed", lambda _, row, path: report("open", [store[row][0], False]))
    view.connect("cursor-changed", lambda _: report("Parts", store[view.get_cursor()[0]][0]))
    return scrolled(view, 150)


def factory(make, fill):
    made = Gtk.SignalListItemFactory()
    made.connect("setup", lambda _, item: item.set_child(make()))
    made.connect("bind", lambda _, item: fill(item.get_child(), item.get_item()))
    return made


def tree_of_widgets():
    below = {"Car": ["Engine"], "Boat": ["Engine"], "Engine": ["Piston"]}

    def children(item):
        return Gtk.StringList.new(names) if (names := below.get(item.get_string())) else None

    def fill(expander, row):
        name, box = row.get_item().get_string(), Gtk.Box()
        tick = Gtk.CheckButton()
        tick.connect("toggled", lambda _: report("tick", [name, tick.get_active()]))
        row.connect("notify::expanded", lambda *_: report("open", [name, row.get_expanded()]))
        box.append(tick)
        box.append(Gtk.Label(label=name))
        expander.set_list_row(row)
        expander.set_child(box)

    model = Gtk.TreeListModel.new(Gtk.StringList.new(["Car", "Boat"]), False, False, children)
    chosen = Gtk.SingleSelection(model=model)
    chosen.connect(
        "selection-changed",
        lambda *_: report("Parts", chosen.get_selected_item().get_item().get_string()),
    )
    return scrolled(Gtk.ListView(model=chosen, factory=factory(Gtk.TreeExpander, fill)), 150)


def icons():
    names = [f"Icon {index}" for index in range(60)]
    if GTK4:
        chosen = Gtk.SingleSelection(model=Gtk.StringList.new(names))
        chosen.connect(
            "selection-changed", lambda *_: report("Icons", names[chosen.get_selected()])
        )
        labels = factory(Gtk.Label, lambda label, item: label.set_label(item.get_string()))
        view = Gtk.GridView(model=chosen, factory=labels)
    else:
        store = Gtk.ListStore(str)
        for name in names:
            store.append([name])
        view = Gtk.IconView(model=store, text_column=0)
        view.connect(
            "selection-changed",
            lambda _: [report("Icons", store[path][0]) for path in view.get_selected_items()],
        )
    return scrolled(view, 70)


def size():
    names = [f"Size {n}" for n in range(500)]
    menu = Gtk.DropDown.new_from_strings(names)
    menu.connect("notify::selected", lambda *_: report("Size", names[menu.get_selected()]))
    return menu


def ink():
    button = Gtk.ColorButton()
    button.connect("color-set", lambda _: report("Ink", button.get_rgba().to_string()))
    return button


def calendar():
    days = Gtk.Calendar(year=2020, month=0, day=31)
    days.connect("day-selected", lambda _: report("Day", days.props.day))
    return days


def popover_menu():
    actions, model, more = Gio.SimpleActionGroup(), Gio.Menu(), Gio.Menu()
    action = Gio.SimpleAction(name="spell")
    action.connect("activate", lambda *_: report("menu", "Spelling"))
    actions.add_action(action)
    more.append("Spelling…", "own.spell")
    model.append_submenu("Tools", more)
    button = Gtk.MenuButton(menu_model=model)
    button.insert_action_group("own", actions)
    return button


def obey(channel, _condition):
    if not channel.readline():
        loop.quit()
        return False
    GLib.idle_add(report, "done", priority=GLib.PRIORITY_LOW)
    return True


grid = Gtk.Grid()
controls = {"Weight": weight, "Volume": volume, "Fruit": fruit, "Part": nested, "Icons": icons}
controls |= {"Ink": ink, "Day": calendar} | (
    {"Parts": tree_of_widgets, "Size": size} if GTK4 else {"Parts": tree, "More": popover_menu}
)
controls |= {"Digits": blank} | ({"Files": old_tree_view} if GTK4 else {})
for top, (title, make) in enumerate(controls.items()):
    widget = make()
    inner = widget.get_child() if isinstance(widget, Gtk.ScrolledWindow) else widget
    grid.attach(Gtk.Label(label=title, mnemonic_widget=inner), 0, top, 1, 1)
    grid.attach(widget, 1, top, 1, 1)
    if not GTK4 and inner is not widget:
        inner.get_accessible().set_name(title)
window = Gtk.Window(title=sys.argv[2], child=grid, default_width=460)
window.present() if GTK4 else window.show_all()
loop = GLib.MainLoop()
GLib.io_add_watch(GLib.IOChannel.unix_new(0), 0, GLib.IOCondition.IN | GLib.IOCondition.HUP, obey)
loop.run()
