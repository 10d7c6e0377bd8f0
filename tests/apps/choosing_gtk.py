"""GTK3 lists, menus and popups, written as real apps write them. Usage: choosing_gtk.py 3 NAME."""

import json
import sys

import gi

gi.require_version("Gtk", "3.0")
from gi.repository import GLib, Gtk  # noqa: E402

PEOPLE = ["Ann", "Bob", "Cy"]


def report(event, value=None):
    print(json.dumps([event, value]), flush=True)


class App:
    def __init__(self):
        self.window = Gtk.Window(title=sys.argv[2], default_width=420, default_height=400)
        self.show()

    def show(self, *widgets):
        for child in self.window.get_children():
            child.destroy()
        box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
        for widget in widgets:
            box.add(widget)
        self.window.add(box)
        self.window.show_all()

    def folders(self, count):
        """Each holds one file, and all of those have one name."""

        def moved(view):
            if path := view.get_cursor().path:
                report("chosen", self.store[path[0]][0])

        self.store = Gtk.TreeStore(str)
        for number in range(count):
            self.store.append(self.store.append(None, [f"Folder {number}"]), ["notes"])
        self.view = Gtk.TreeView(model=self.store, headers_visible=False)
        self.view.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
        self.view.expand_all()
        self.view.connect("cursor-changed", moved)
        self.show(Gtk.ScrolledWindow(child=self.view, vexpand=True))

    def scroll_to_end(self):
        self.view.scroll_to_cell(Gtk.TreePath(len(self.store) - 1))

    def drop_folder(self):
        del self.store[0]

    def ticks(self):
        # Of the two, only the check button reports its tick.
        item, real = Gtk.ModelButton(text="Bold", role="check"), Gtk.CheckButton(label="Wrap")
        item.connect("clicked", lambda _: report("clicked", "Bold"))
        real.connect("toggled", lambda _: report("clicked", "Wrap"))
        box = Gtk.Box()
        for widget in (item, real):
            box.add(widget)
        box.show_all()
        self.show(opener := Gtk.MenuButton(label="Style", popover=Gtk.Popover(child=box)))
        opener.set_active(True)

    def wizard(self):
        wizard = Gtk.Assistant(transient_for=self.window, modal=True)
        for name in ("first", "second"):
            page = Gtk.Box()
            page.add(Gtk.Label(label=f"On the {name} page"))
            if name == "second":
                page.add(Gtk.DrawingArea(width_request=100, height_request=100))
            wizard.append_page(page)
            wizard.set_page_complete(page, True)
        wizard.show_all()

    def saving_wizard(self):
        wizard = Gtk.Assistant(transient_for=self.window, modal=True)
        chooser = Gtk.FileChooserWidget(action=Gtk.FileChooserAction.SAVE)
        first = Gtk.Box(child=Gtk.Label(label="On the first page"))
        for title, page in (("Start", first), ("Save", chooser), ("End", Gtk.Box())):
            wizard.append_page(page)
            wizard.set_page_title(page, title)
            wizard.set_page_complete(page, True)
        wizard.connect("prepare", lambda *_: report("path", chooser.get_filename()))
        wizard.show_all()

    def revealers(self):
        bar = Gtk.InfoBar(revealed=False)
        box = Gtk.Revealer(child=Gtk.CheckButton(label="Remove"), reveal_child=True)
        box.set_transition_duration(0)
        opener = Gtk.Button(label="Next")
        opener.connect("clicked", lambda _: (box.set_reveal_child(False), bar.set_revealed(True)))
        self.show(bar, box, opener)

    def panes(self):
        box = Gtk.Box(homogeneous=True)
        for name in PEOPLE:
            box.add(Gtk.Viewport(child=Gtk.Label(label=name)))
        self.show(box)

    def search_bar(self):
        bar, first = Gtk.SearchBar(), Gtk.Label(label="Not searching")
        bar.add(Gtk.Label(label="Search for"))
        opener = Gtk.Button(label="Next")
        opener.connect("clicked", lambda _: (first.hide(), bar.set_search_mode(True)))
        self.show(bar, first, opener)

    def counted(self):
        # The cell shows its text's length too.
        store, text = Gtk.ListStore(str), Gtk.CellRendererText(editable=True)
        store.append(["Wrold"])

        def draw(_column, cell, rows, at, _data):
            cell.props.text = f"{rows[at][0]} [{len(rows[at][0])}]"

        def edited(_cell, path, value):
            store[path][0] = value
            report("edited", value)

        column, view = Gtk.TreeViewColumn("Text", text), Gtk.TreeView(model=store, vexpand=True)
        column.set_cell_data_func(text, draw)
        text.connect("edited", edited)
        view.append_column(column)
        self.show(view)

    def ping(self):
        """Answered once everything before it has been dealt with."""

    def rows(self, kind):
        """Rows that can be ticked, edited and opened. Ann's has the cursor."""
        store = Gtk.ListStore(bool, str)
        for name in PEOPLE:
            store.append([False, name])
        self.view = Gtk.TreeView(model=store, activate_on_single_click=True)
        tick, text = Gtk.CellRendererToggle(), Gtk.CellRendererText(editable=True)
        self.view.append_column(Gtk.TreeViewColumn("VIP", tick, active=0))
        self.view.append_column(Gtk.TreeViewColumn("Name", text, text=1))
        if kind == "multiple":
            self.view.get_selection().set_mode(Gtk.SelectionMode.MULTIPLE)
        tick.connect("toggled", lambda *_: report("harm", "changed"))
        text.connect("editing-started", lambda *_: report("harm", "editing"))
        self.view.connect("row-activated", lambda *_: report("harm", "activated"))
        self.show(Gtk.Entry(), self.view)
        self.view.set_cursor(0)

    def tasks(self):
        """As in Planner, a cell can be edited only while its row is selected."""
        store = Gtk.ListStore(str, str)
        for name in PEOPLE:
            store.append([name, "idle"])
        view, text = Gtk.TreeView(model=store), Gtk.CellRendererText()

        def allow(column, cell, model, row, _):
            cell.props.editable = view.get_selection().iter_is_selected(row)

        def edited(_, path, value):
            store[path][1] = value
            report("edited", list(store[path]))

        column = Gtk.TreeViewColumn("Task", text, text=1)
        column.set_cell_data_func(text, allow)
        view.append_column(Gtk.TreeViewColumn("Name", Gtk.CellRendererText(), text=0))
        view.append_column(column)
        text.connect("edited", edited)
        self.show(Gtk.Entry(), view)

    def highlight(self, row):
        self.view.get_selection().unselect_all()
        self.view.get_selection().select_path(row)

    def state(self):
        selected = self.view.get_selection().get_selected_rows()[1]
        report("state", [PEOPLE[self.view.get_cursor()[0][0]], [PEOPLE[p[0]] for p in selected]])

    def menus(self):
        def item(menu, name, submenu=None):
            entry = Gtk.MenuItem(label=name, submenu=submenu, visible=True)
            if submenu is None:
                entry.connect("activate", lambda _: report("menu", name))
            menu.append(entry)
            return entry

        def opening(_):
            cut.set_sensitive(False)
            paste.set_sensitive(True)
            recent.foreach(Gtk.Widget.destroy)
            item(recent, "New")

        bar, edit, recent, admin = Gtk.MenuBar(), Gtk.Menu(), Gtk.Menu(), Gtk.Menu()
        item(bar, "Edit", edit)
        cut, paste = item(edit, "Cut"), item(edit, "Paste")
        item(edit, "Recent", recent)
        item(edit, "Admin", admin).set_sensitive(False)
        item(recent, "Old")
        item(admin, "Wipe")
        paste.set_sensitive(False)
        edit.connect("show", opening)
        self.show(bar)

    def completion(self):
        """Its list covers the first button, and not the second."""
        store = Gtk.ListStore(str)
        for number in range(5):
            store.append([f"Main Street {number}"])
        completion = Gtk.EntryCompletion(model=store)
        completion.set_text_column(0)
        completion.connect("match-selected", lambda *_: report("harm", "completed"))
        self.show(Gtk.Entry(completion=completion), button("Near"), button("Far", margin_top=250))

    def popover(self):
        near = button("Near")
        self.show(near, button("Far", margin_top=250))
        self.bubble = Gtk.Popover(relative_to=near, child=button("Inside", visible=True))
        self.bubble.show()

    def popup(self):
        report("popup", Gtk.grab_get_current() is not None)


def button(name, **properties):
    widget = Gtk.Button(label=name, **properties)
    widget.connect("clicked", lambda _: report("clicked", name))
    return widget


def obey(channel, _condition):
    line = channel.readline()
    if not line:
        Gtk.main_quit()
        return False
    order, *arguments = json.loads(line)
    getattr(app, order)(*arguments)
    GLib.idle_add(report, "done", priority=GLib.PRIORITY_LOW)
    return True


app = App()
GLib.io_add_watch(GLib.IOChannel.unix_new(0), 0, GLib.IOCondition.IN | GLib.IOCondition.HUP, obey)
Gtk.main()
