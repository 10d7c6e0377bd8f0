"""The app's window in GTK: gtk_window.py 2|3|4"""

import sys
import warnings

import gi
from model import CITIES, DIALOG, LAYOUT, MENUS, PAGES, PARTS, PLANS
from native import NativeWindow

GTK2, GTK4 = sys.argv[1] == "2", sys.argv[1] == "4"
# PyGObject warns that it was not made for GTK2. What is used here works.
warnings.simplefilter("ignore", RuntimeWarning)
gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import Gio, GLib  # noqa: E402

GLib.set_prgname("address-book")
from gi.repository import Gtk  # noqa: E402


def filled(box, children):
    for child in children:
        (box.append if GTK4 else box.add)(child)
    return box


def column(children):
    box = Gtk.VBox if GTK2 else Gtk.Box
    return filled(box(orientation=Gtk.Orientation.VERTICAL, spacing=4), children)


def store(texts):
    rows = Gtk.ListStore(str)
    refill(rows, texts)
    return rows


def refill(rows, texts):
    rows.clear()
    for at, text in enumerate(texts):
        rows.insert_with_valuesv(at, [0], [text]) if GTK2 else rows.append([text])


class Window(NativeWindow):
    """What is the same in all versions."""

    def __init__(self):
        super().__init__()
        self._dialog = None
        self._window = Gtk.Window(title="Address book")
        self._content = column([self.menu_bar(), self.build(LAYOUT)])
        self.put(self._window, self._content)
        GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT, GLib.IO_IN | GLib.IO_HUP, self._obey)
        self.signal("start")
        self._window.present()

    def _obey(self, *_):
        for order in self.orders():
            # After input, but before drawing, which on a busy machine may never pause.
            GLib.idle_add(self.signal, *order, priority=GLib.PRIORITY_HIGH_IDLE)
        return True

    def _children(self, part):
        return map(self.build, part["children"])

    def make_column(self, part):
        return column(self._children(part))

    def make_row(self, part):
        return filled((Gtk.HBox if GTK2 else Gtk.Box)(spacing=12), self._children(part))

    def make_group(self, part):
        return self.put(Gtk.Frame(label=part["name"]), self.make_column(part))

    def make_form(self, part):
        grid = (Gtk.Table if GTK2 else Gtk.Grid)(row_spacing=2, column_spacing=6)
        for at, child in enumerate(part["children"]):
            widget = self.build(child)
            if child["kind"] not in ("label", "checkbox", "button"):
                self.attach(grid, Gtk.Label(label=child["name"], mnemonic_widget=widget), 0, at)
            self.attach(grid, widget, 1, at)
        return grid

    def attach(self, grid, widget, x, y):
        if GTK2:
            grid.attach_defaults(widget, x, x + 1, y, y + 1)
        else:
            grid.attach(widget, x, y, 1, 1)

    def make_tabs(self, part):
        tabs = Gtk.Notebook()
        for page in part["children"]:
            tabs.append_page(self.build(page), Gtk.Label(label=page["name"]))
        tabs.connect("switch-page", lambda _, __, at: self.signal("chosen", part["id"], PAGES[at]))
        return tabs

    def make_label(self, part):
        return Gtk.Label(label=part["name"])

    make_status = make_label

    def make_button(self, part):
        button = Gtk.Button(label=part["name"])
        button.connect("clicked", lambda _: self.signal("clicked", part["id"]))
        return button

    def make_checkbox(self, part):
        box = Gtk.CheckButton(label=part["name"])
        box.connect("toggled", lambda _: self.signal("chosen", part["id"], box.get_active()))
        return box

    def make_field(self, part):
        field, key = Gtk.Entry(), part["id"]
        field.connect("changed", lambda _: self.signal("typed", key, field.get_text()))
        field.connect("activate", lambda _: self.signal("activated", key))
        self.when_left(field, lambda *_: self.signal("left", key))
        return field

    def make_editor(self, part):
        editor = Gtk.TextView(accepts_tab=False, height_request=50)
        editor.get_buffer().connect(
            "changed", lambda buffer: self.signal("changed", part["id"], buffer.props.text)
        )
        return editor

    def make_integer(self, part):
        def only_digits(editable, text, *_):
            if not text.isdecimal():
                editable.stop_emission_by_name("insert-text")

        field = self.make_field(part)
        (field.get_delegate() if GTK4 else field).connect("insert-text", only_digits)
        return field

    def make_completion(self, part):
        field, completion = self.make_field(part), Gtk.EntryCompletion(model=store(CITIES))
        completion.set_text_column(0)
        field.set_completion(completion)
        return field

    def make_spin(self, part):
        spin, key = Gtk.SpinButton.new_with_range(0, 1e10, 1), part["id"]
        spin.set_digits(2)
        spin.connect("changed", lambda _: self.signal("changed", key, spin.get_text()))
        spin.connect("value-changed", lambda _: self.signal("spun", key, spin.get_value()))
        return spin

    def show(self, key, value):
        widget, kind = self.widgets[key], PARTS[key]["kind"]
        if kind == "list":
            self.show_row(widget, self._rows.index(value))
        elif kind == "column":
            for child in value:
                widget.remove(self.widgets[child])
            filled(widget, (self.widgets[child] for child in value))
        elif kind == "editor":
            widget.get_buffer().set_text(value)
        elif kind == "spin":
            widget.set_value(float(value))
        elif kind == "combo":
            widget.set_property("selected" if GTK4 else "active", PLANS.index(value))
        elif kind == "checkbox":
            widget.set_active(value)
        elif kind in ("button", "item"):
            widget.set_label(value)
        else:
            widget.set_text(value)

    def later(self, ms, *signal):
        GLib.timeout_add(ms, self.signal, *signal)

    def grow(self, nodes):
        blanks = ((Gtk.HBox if GTK2 else Gtk.Box)() for _ in range(nodes))
        filled(self._content, [filled((Gtk.HBox if GTK2 else Gtk.Box)(), blanks)])

    def ask(self):
        self._dialog = Gtk.Dialog(title=DIALOG["name"], transient_for=self._window, modal=True)
        filled(self._dialog.get_content_area(), [self.build(DIALOG)])
        self.run(self._dialog)
        self._dialog.destroy()
        self._dialog = None
        self.signal("closed")

    def tidy(self):
        self.close_menus()
        if self._dialog:
            self._dialog.response(Gtk.ResponseType.CLOSE)


class Gtk3Window(Window):
    """GTK2 takes the same calls."""

    def put(self, parent, child):
        parent.add(child)
        child.show_all()
        return parent

    def when_left(self, field, call):
        field.connect("focus-out-event", call)

    def menu_bar(self):
        self._bar = filled(Gtk.MenuBar(), map(self.build, MENUS))
        return self._bar

    def make_menu(self, part):
        menu = filled(Gtk.Menu(), self._children(part))
        menu.connect("show", lambda _: self.signal("opening", part["id"]))
        return Gtk.MenuItem(label=part["name"], submenu=menu)

    def make_item(self, part):
        item = Gtk.MenuItem(label=part["name"])
        item.connect("activate", lambda _: self.signal("clicked", part["id"]))
        return item

    def make_toolbar(self, part):
        bar = Gtk.Toolbar(show_arrow=False)
        for child in part["children"]:
            button = Gtk.ToolButton(label=child["name"])
            button.connect("clicked", lambda _, key=child["id"]: self.signal("clicked", key))
            bar.add(button)
        return bar

    def make_combo(self, part):
        combo = Gtk.ComboBoxText.new()
        for plan in PLANS:
            combo.append_text(plan)
        combo.connect("changed", lambda _: self.signal("chosen", "plan", combo.get_active_text()))
        return combo

    def make_list(self, part):
        def moved(selection):
            rows, at = selection.get_selected()
            if at:
                self.signal("chosen", part["id"], rows[at][0])

        view = Gtk.TreeView(model=store([]), headers_visible=False, enable_search=False)
        view.append_column(Gtk.TreeViewColumn("", Gtk.CellRendererText(), text=0))
        view.get_accessible().set_name(part["name"])
        view.get_selection().set_mode(Gtk.SelectionMode.BROWSE)
        view.get_selection().connect("changed", moved)
        return view

    def fill(self, key, texts):
        self._rows = texts
        refill(self.widgets[key].get_model(), texts)

    def show_row(self, view, at):
        view.set_cursor(Gtk.TreePath(at))

    def enable(self, key, enabled):
        self.widgets[key].set_sensitive(enabled)

    def run(self, dialog):
        dialog.show_all()
        dialog.run()

    def close_menus(self):
        self._bar.cancel()


class Gtk4Window(Window):
    def put(self, parent, child):
        parent.set_child(child)
        return parent

    def when_left(self, field, call):
        focus = Gtk.EventControllerFocus()
        focus.connect("leave", call)
        field.add_controller(focus)

    def menu_bar(self):
        self._actions, self._menus, bar = Gio.SimpleActionGroup(), {}, Gio.Menu()
        self._window.insert_action_group("win", self._actions)
        for menu in MENUS:
            self._add_menu(bar, menu)
        self._bar = Gtk.PopoverMenuBar(menu_model=bar)
        for menu, popover in zip(MENUS, self._popovers(), strict=True):
            popover.connect("show", lambda _, key=menu["id"]: self.signal("opening", key))
        return self._bar

    def _popovers(self):
        return [child for item in self._bar for child in item if isinstance(child, Gtk.Popover)]

    def _add_menu(self, parent, part):
        key = part["id"]
        if part["kind"] == "item":
            action = Gio.SimpleAction(name=key.replace("_", "-"))
            action.connect("activate", lambda *_: self.signal("clicked", key))
            self._actions.add_action(action)
            parent.append(part["name"], f"win.{action.get_name()}")
            return
        self._menus[key] = Gio.Menu()
        for child in part["children"]:
            self._add_menu(self._menus[key], child)
        parent.append_submenu(part["name"], self._menus[key])

    def make_toolbar(self, part):
        return filled(Gtk.Box(accessible_role=Gtk.AccessibleRole.TOOLBAR), self._children(part))

    def make_combo(self, part):
        combo = Gtk.DropDown.new_from_strings(PLANS)
        combo.connect(
            "notify::selected",
            lambda *_: self.signal("chosen", part["id"], PLANS[combo.get_selected()]),
        )
        return combo

    def make_list(self, part):
        def moved(_, row):
            if row:
                self.signal("chosen", part["id"], row.get_child().get_text())

        rows = Gtk.ListBox(selection_mode=Gtk.SelectionMode.BROWSE)
        rows.update_property([Gtk.AccessibleProperty.LABEL], [part["name"]])
        rows.connect("row-selected", moved)
        return rows

    def show(self, key, value):
        if key != "pin":
            super().show(key, value)
        elif self._menus["person"].get_item_attribute_value(0, "label").get_string() != value:
            self._menus["person"].remove(0)
            self._menus["person"].prepend(value, "win.pin")

    def fill(self, key, texts):
        self._rows, rows = texts, self.widgets[key]
        for at, text in enumerate(texts):
            if not rows.get_row_at_index(at):
                rows.append(Gtk.Label())
            rows.get_row_at_index(at).get_child().set_text(text)

    def show_row(self, rows, at):
        rows.select_row(rows.get_row_at_index(at))

    def enable(self, key, enabled):
        if PARTS[key]["kind"] == "button":
            self.widgets[key].set_sensitive(enabled)
            return
        # A menu model cannot disable a submenu, so its items are.
        for item in PARTS[key]["children"] or [PARTS[key]]:
            self._actions.lookup_action(item["id"]).set_enabled(enabled)

    def run(self, dialog):
        loop = GLib.MainLoop()
        dialog.connect("response", lambda *_: loop.quit())
        dialog.present()
        loop.run()

    def close_menus(self):
        for popover in self._popovers():
            popover.popdown()


window = (Gtk4Window if GTK4 else Gtk3Window)()
GLib.MainLoop().run()
