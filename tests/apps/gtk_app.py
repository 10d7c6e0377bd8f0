"""A GTK3 or GTK4 app that takes orders on stdin and reports what happens to it on stdout.

Usage: gtk_app.py 3|4 NAME. It runs on the system's Python, which has PyGObject.
"""

import json
import sys
import time

import gi

GTK4 = sys.argv[1] == "4"
gi.require_version("Gtk", f"{sys.argv[1]}.0")
from gi.repository import Gio, GLib  # noqa: E402

GLib.set_prgname(sys.argv[2])
from gi.repository import Gtk  # noqa: E402

FRUIT = ["Apple", "Banana", "Cherry"]


def report(event, value=None):
    print(json.dumps([event, value]), flush=True)


def add(parent, *children):
    for child in children:
        (parent.append if GTK4 else parent.add)(child)
    return parent


def wrap(parent, child):
    (parent.set_child if GTK4 else parent.add)(child)
    return parent


def column(*children):
    return add(Gtk.Box(orientation=Gtk.Orientation.VERTICAL), *children)


def button(label, action=None, **properties):
    widget = Gtk.Button(label=label, **properties)
    widget.connect("clicked", lambda _: action() if action else report("clicked", label))
    return widget


def terminal(lines):
    gi.require_version("Vte", "2.91")
    from gi.repository import Vte

    widget = Vte.Terminal()
    widget.feed("".join(f"line {number}\r\n" for number in range(1, lines + 1)).encode())
    widget.connect("commit", lambda _, text, __: report("typed", text))
    return widget


def labelled(text, widget, scrolls=False):
    label = Gtk.Label(label=text)
    label.set_mnemonic_widget(widget)
    widget.set_hexpand(True)
    return add(Gtk.Box(), label, wrap(Gtk.ScrolledWindow(), widget) if scrolls else widget)


def watched(name, widget, field):
    widget.connect(f"notify::{field}", lambda *_: report(name, widget.get_property(field)))
    return widget


class Row:
    def __init__(self, name, on_delete):
        self.label = Gtk.Label(label=name)
        self.button = button("Delete", lambda: on_delete(self))


class App:
    def __init__(self):
        self.window = Gtk.Window(title=sys.argv[2], default_width=420, default_height=300)
        self.window.connect("destroy", lambda _: loop.quit())
        self.content = None
        self.show(Gtk.Label(label="Ready"))

    def show(self, content):
        if self.content and not GTK4:
            self.content.destroy()
        self.content = content
        wrap(self.window, content)
        self.refresh()

    def refresh(self):
        if not GTK4:
            self.window.show_all()
        elif not self.window.get_visible():
            self.window.present()

    def form(self):
        secret = Gtk.PasswordEntry() if GTK4 else Gtk.Entry(visibility=False)
        masked = Gtk.Entry(visibility=False, text="hunter2-masked")
        secret.set_text("hunter2-secret")
        notes = Gtk.TextView()
        watched("notes", notes.get_buffer(), "text")
        notes.get_buffer().connect("end-user-action", lambda b: report("edited", b.props.text))
        volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
        watched("volume", volume.get_adjustment(), "value")
        self.late = button("Late", sensitive=False)
        play = button("Play", lambda: play.set_label("Pause"))
        self.show(
            column(
                labelled("Name", watched("name", Gtk.Entry(), "text")),
                labelled("Code", Gtk.Entry(max_length=3)),
                labelled("Password", watched("password", secret, "text")),
                labelled("PIN", masked),
                labelled("Notes", notes, scrolls=True),
                labelled("Volume", volume),
                labelled("Power", watched("power", Gtk.Switch(), "active")),
                watched("agree", Gtk.CheckButton(label="Agree"), "active"),
                add(Gtk.Box(), button("Count"), play, self.late),
                add(Gtk.Box(), button("Ask", self.ask), button("Freeze", self.freeze)),
            )
        )

    def editing(self):
        """Fields that the app reads as real ones do. Save reports what it has taken."""
        age, due, taken = Gtk.Entry(text="30"), Gtk.Entry(), {}

        def check(editable, text, *_):
            if not text.isdigit():
                editable.stop_emission_by_name("insert-text")

        def left(*_):
            taken.update(due=due.get_text())

        (age.get_delegate() if GTK4 else age).connect("insert-text", check)
        age.connect("changed", lambda _: taken.update(age=age.get_text()))
        if GTK4:
            focus = Gtk.EventControllerFocus()
            focus.connect("leave", left)
            due.add_controller(focus)
        else:
            due.connect("focus-out-event", left)
        save = button("Save", lambda: report("taken", taken))
        self.show(column(labelled("Age", age), labelled("Due", due), save))

    def shortcut(self):
        """The window takes ctrl+a for itself."""

        def add_row(*_):
            report("added")
            return True

        if GTK4:
            keys = Gtk.ShortcutController(propagation_phase=Gtk.PropagationPhase.CAPTURE)
            trigger = Gtk.ShortcutTrigger.parse_string("<Control>a")
            keys.add_shortcut(Gtk.Shortcut.new(trigger, Gtk.CallbackAction.new(add_row)))
            self.window.add_controller(keys)
        else:
            keys = Gtk.AccelGroup()
            keys.connect(*Gtk.accelerator_parse("<Control>a"), 0, add_row)
            self.window.add_accel_group(keys)
        self.show(labelled("Name", watched("name", Gtk.Entry(text="Ada Lovelace"), "text")))

    def settings(self):
        """One of each control that can be put back, and buttons that undo each other."""
        name, secret, notes = Gtk.Entry(text="Ada"), Gtk.Entry(visibility=False), Gtk.TextView()
        notes.get_buffer().set_text("one\ntwo")
        volume = Gtk.Scale.new_with_range(Gtk.Orientation.HORIZONTAL, 0, 100, 1)
        volume.set_draw_value(False)
        agree, fruit = Gtk.CheckButton(label="Agree"), self.fruit()
        sizes = []
        for label in ("Small", "Medium", "Large"):
            radio = Gtk.CheckButton if GTK4 else Gtk.RadioButton
            sizes.append(radio(label=label, group=sizes[0] if sizes else None, active=not sizes))
        inner = Gtk.Entry()
        tabs = Gtk.Notebook()
        tabs.append_page(labelled("Town", inner), Gtk.Label(label="First"))
        tabs.append_page(Gtk.Label(label="Nothing"), Gtk.Label(label="Second"))
        more = wrap(Gtk.Expander(label="More"), Gtk.Label(label="Details"))
        total = Gtk.Entry(text="0")

        def step(by):
            return lambda: total.set_text(str(int(total.get_text()) + by))

        self.fields = {"name": name, "town": inner}
        self.read = lambda: {
            "name": name.get_text(),
            "password": secret.get_text(),
            "notes": notes.get_buffer().props.text,
            "volume": volume.get_value(),
            "agree": agree.get_active(),
            "size": next(each.get_label() for each in sizes if each.get_active()),
            "fruit": FRUIT[fruit.get_selected() if GTK4 else fruit.get_active()],
            "tab": tabs.get_current_page(),
            "town": inner.get_text(),
            "more": more.get_expanded(),
            "total": int(total.get_text()),
        }
        self.show(
            column(
                labelled("Name", name),
                labelled("Password", secret),
                labelled("Notes", notes, scrolls=True),
                labelled("Volume", volume),
                add(Gtk.Box(), agree, add(Gtk.Box(), *sizes)),
                *(labelled("Fruit", fruit), tabs, more),
                add(labelled("Total", total), button("Add", step(1)), button("Remove", step(-1))),
            )
        )

    def state(self):
        report("state", self.read())

    def enter(self, field, text):
        self.fields[field].set_text(text)

    def ping(self):
        """Answered once everything before it has been dealt with."""

    def version(self):
        report("version", [Gtk.get_major_version(), Gtk.get_minor_version()])

    def enable_late(self):
        self.late.set_sensitive(True)

    def freeze(self):
        report("freezing")
        time.sleep(5)
        report("thawed")

    def ask(self):
        self.dialog = Gtk.MessageDialog(
            transient_for=self.window,
            modal=True,
            title="Confirm",
            text="Delete Bob?",
            buttons=Gtk.ButtonsType.YES_NO,
        )

        def answered(response):
            report("answer", "yes" if response == Gtk.ResponseType.YES else "no")
            self.dialog.destroy()

        if GTK4:
            self.dialog.connect("response", lambda _, response: answered(response))
            self.dialog.present()
        else:
            answered(self.dialog.run())

    def reword(self, text):
        self.dialog.props.text = text

    def people(self, layout, names):
        self.layout = layout
        self.list = {"list": Gtk.ListBox, "boxes": column, "flat": Gtk.Grid}[layout]()
        self.rows, self.placed = [], []
        self.show(column(Gtk.Label(label="People"), self.list))
        self.rebuild(names)

    def rebuild(self, names):
        self.arrange([Row(name, self.deleted) for name in names])

    def keep(self, names):
        """The same widgets, in this order."""
        self.arrange([row for name in names for row in self.rows if row.label.get_text() == name])

    def relabel(self, names):
        for row, name in zip(self.rows, names, strict=False):
            row.label.set_text(name)
        if len(names) < len(self.rows):
            self.arrange(self.rows[: len(names)])

    def deleted(self, row):
        """As a recycling list does: the rows stay, and the names move up."""
        report("deleted", row.label.get_text())
        self.relabel([each.label.get_text() for each in self.rows if each is not row])

    def arrange(self, rows):
        for widget in [part for row in self.rows for part in (row.label, row.button)] + self.placed:
            widget.get_parent().remove(widget)
        self.rows, self.placed = rows, []
        for index, row in enumerate(rows):
            if self.layout == "flat":
                self.list.attach(row.label, 0, index, 1, 1)
                self.list.attach(row.button, 1, index, 1, 1)
                continue
            line = add(Gtk.Box(), row.label, row.button)
            self.placed.append(wrap(Gtk.ListBoxRow(), line) if self.layout == "list" else line)
            add(self.list, self.placed[-1])
        self.refresh()

    def fruit(self):
        if GTK4:
            combo = Gtk.DropDown.new_from_strings(FRUIT)
            combo.connect(
                "notify::selected", lambda *_: report("fruit", FRUIT[combo.get_selected()])
            )
        else:
            combo = Gtk.ComboBoxText()
            for name in FRUIT:
                combo.append_text(name)
            combo.set_active(0)
            combo.connect("changed", lambda _: report("fruit", combo.get_active_text()))
        return combo

    def controls(self):
        tabs = Gtk.Notebook()
        for name in ("First", "Second"):
            tabs.append_page(Gtk.Label(label=f"On page {name}"), Gtk.Label(label=name))
        pets = add(Gtk.ListBox(), *(Gtk.Label(label=name) for name in ("Cat", "Dog", "Eel")))
        pets.connect(
            "row-selected", lambda _, row: row and report("pet", row.get_child().get_text())
        )
        more = wrap(Gtk.Expander(label="More"), Gtk.Label(label="Details"))
        items = column(*(button(f"Item {index}") for index in range(60)))
        pane = wrap(Gtk.ScrolledWindow(min_content_height=120), items)
        watched("scrolled", pane.get_vadjustment(), "value")
        self.show(
            column(
                self.menus(),
                labelled("Fruit", self.fruit()),
                watched("tab", tabs, "page"),
                pets,
                watched("more", more, "expanded"),
                self.pad(),
                pane,
            )
        )

    def menus(self):
        actions, items, model = Gio.SimpleActionGroup(), Gio.Menu(), Gio.Menu()
        for name in ("Open", "Export"):
            action = Gio.SimpleAction.new(name.lower())
            action.connect("activate", lambda *_, name=name: report("menu", name))
            actions.add_action(action)
            items.append(f"{name}…", f"test.{name.lower()}")
        self.window.insert_action_group("test", actions)
        if GTK4:
            return Gtk.MenuButton(label="File", menu_model=items)
        model.append_submenu("File", items)
        return Gtk.MenuBar.new_from_model(model)

    def pad(self):
        """Reports each press of a mouse button, as [button, count]."""
        label = Gtk.Label(label="Pad", height_request=40)
        if GTK4:
            pad, self.gesture = label, Gtk.GestureClick()
            pad.add_controller(self.gesture)
        else:
            pad = wrap(Gtk.EventBox(), label)
            self.gesture = Gtk.GestureMultiPress.new(pad)
        self.gesture.set_button(0)
        self.gesture.connect(
            "pressed", lambda own, count, *_: report("pad", [own.get_current_button(), count])
        )
        return pad

    def table(self, count):
        names = [f"Row {number}" for number in range(1, count + 1)]
        if GTK4:
            factory = Gtk.SignalListItemFactory()
            factory.connect("setup", lambda _, item: item.set_child(Gtk.Label()))
            factory.connect(
                "bind", lambda _, item: item.get_child().set_text(item.get_item().get_string())
            )
            choice = Gtk.SingleSelection(model=Gtk.StringList.new(names))
            choice.connect(
                "notify::selected", lambda *_: report("row", names[choice.get_selected()])
            )
            view = Gtk.ListView(model=choice, factory=factory)
        else:
            store = Gtk.ListStore(str, str)
            for name in names:
                store.append([name, name.lower()[::-1]])
            view = Gtk.TreeView(model=store)
            for index, title in enumerate(("Name", "Code")):
                view.append_column(Gtk.TreeViewColumn(title, Gtk.CellRendererText(), text=index))
            choice = view.get_selection()
            choice.connect(
                "changed",
                lambda _: (at := choice.get_selected()[1]) and report("row", store[at][0]),
            )
        self.show(wrap(Gtk.ScrolledWindow(), view))
        return view

    def framed_table(self, count, first):
        """GTK3 only. Scrolled so that all but a sliver of the row before lies under the header."""
        view = self.table(count)
        while Gtk.events_pending() or not view.get_vadjustment().get_upper() > count:
            Gtk.main_iteration()
        view.get_selection().unselect_all()
        view.get_vadjustment().set_value(
            view.get_background_area(Gtk.TreePath(first - 1), None).y - 2
        )

    def editable_combo(self):
        combo = Gtk.ComboBoxText.new_with_entry()
        for name in ("Apple", "Banana"):
            combo.append_text(name)
        self.show(watched("fruit", combo, "active"))

    def padded(self):
        style = Gtk.CssProvider()
        style.load_from_data(
            *(
                (".padded { padding: 40px; }", -1)
                if Gtk.get_minor_version() > 8
                else (b".padded { padding: 40px; }",)
            )
        )
        Gtk.StyleContext.add_provider_for_display(self.window.get_display(), style, 800)
        boxes = (watched(name, Gtk.CheckButton(label=name), "active") for name in "ABCDE")
        content = column(Gtk.TextView(), *boxes)
        content.add_css_class("padded")
        self.show(content)

    def terminal(self):
        self.show(terminal(10))

    def scrollback(self, lines):
        self.show(wrap(Gtk.ScrolledWindow(), terminal(lines)))

    def rows_below(self):
        bar = self.content.get_vadjustment()
        report("rows_below", bar.get_upper() - bar.get_page_size() - bar.get_value())

    def crowd(self, count):
        buttons = column(*(button(f"Item {index}") for index in range(count)))
        self.show(wrap(Gtk.ScrolledWindow(), buttons))

    def panels(self, nodes, counts=False):
        """About so many nodes, in boxes of nine buttons, which are ten to a column."""
        items = [button(f"Item {index}") for index in range(nodes * 9 // 10)]
        size = 9
        while len(items) > 1:
            items = [column(*items[at : at + size]) for at in range(0, len(items), size)]
            size = 10
        if counts:
            count = Gtk.Label(label="0")
            up = button("Count", lambda: count.set_label(str(int(count.get_label()) + 1)))
            items[0] = column(column(count), column(up), items[0])
        self.show(wrap(Gtk.ScrolledWindow(), items[0]))

    def retitle(self, title):
        self.window.set_title(title)

    def jumble(self):
        self.turn, self.boxes, self.parts = Gtk.Entry(), [column(), column(), column()], []
        self.show(column(self.turn, add(Gtk.Box(), *self.boxes)))

    def stir(self, turn, changes):
        """Each change is a kind, and two numbers that choose."""
        for kind, one, other in changes:
            text, box = f"Part {one} {other}", self.boxes[other % 3]
            if kind == "grow":
                make = (Gtk.Button, Gtk.CheckButton, Gtk.Label, Gtk.Entry)[one % 4]
                self.parts.append(make(visible=True))
                add(box, self.parts[-1])
            part = self.parts[-1 if kind == "grow" else one % len(self.parts)]
            if kind in ("grow", "rename"):
                part.set_property("text" if isinstance(part, Gtk.Entry) else "label", text)
            elif kind in ("drop", "move"):
                part.get_parent().remove(part)
                add(box, part) if kind == "move" else self.parts.remove(part)
            elif kind == "reorder" and hasattr(box, "reorder_child"):
                part.get_parent().reorder_child(part, 0)
            elif kind == "reorder":
                part.get_parent().reorder_child_after(part, None)
            elif kind != "flip" or isinstance(part, Gtk.CheckButton):
                name = {"flip": "active", "disable": "sensitive", "hide": "visible"}[kind]
                part.set_property(name, not part.get_property(name))
        self.turn.set_text(turn)

    def conceal(self):
        """GTK3 only. Parts 0 and 1 are pages, 2 is a pane, and 3 is a menu; 4 makes it large."""
        self.parts = [Gtk.Label(label="") for _ in range(3)] + [Gtk.MenuItem(label="")]
        self.book, self.pane, self.bar = Gtk.Notebook(), column(self.parts[2]), Gtk.MenuBar()
        for page in (*self.parts[:2], column(*(Gtk.Box() for _ in range(400)))):
            self.book.append_page(column(column(page)))
        recent = Gtk.MenuItem(label="Recent", submenu=add(Gtk.Menu(), Gtk.MenuItem(label="Notes")))
        self.opener = Gtk.MenuItem(
            label="File", submenu=add(add(Gtk.Menu(), self.parts[3]), recent)
        )
        self.show(column(add(self.bar, self.opener), self.book, self.pane))

    def reveal(self, texts, page, pane):
        for part, text in zip(self.parts, texts, strict=True):
            part.set_label(text)
        self.book.set_current_page(page)
        self.pane.set_visible(pane)


def obey(channel, _condition):
    line = channel.readline()
    if not line:
        loop.quit()
        return False
    order, *arguments = json.loads(line)
    getattr(app, order)(*arguments)
    GLib.idle_add(report, "done", priority=GLib.PRIORITY_LOW)
    return True


loop = GLib.MainLoop()
app = App()
GLib.io_add_watch(GLib.IOChannel.unix_new(0), 0, GLib.IOCondition.IN | GLib.IOCondition.HUP, obey)
loop.run()
