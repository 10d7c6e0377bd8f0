"""A form built out of order, with bare labels and a canvas: layout_app.py gtk3|gtk4|qt5|qt6."""

import importlib
import sys

# Column and row, in the order in which they are made.
BUTTONS = {"Three": (0, 4), "Two": (1, 3), "Four": (1, 4), "One": (0, 3)}
FIELDS = {"Height:": 1, "Width:": 0}


def report(label, text):
    print(label, text, flush=True)


def gtk(version):
    import gi

    gi.require_version("Gtk", f"{version}.0")
    from gi.repository import GLib, Gtk

    Gtk.init() if version == "4" else Gtk.init([])
    window, grid = Gtk.Window(title="Layout"), Gtk.Grid(row_spacing=4, column_spacing=4)
    for name, place in BUTTONS.items():
        grid.attach(Gtk.Button(label=name), *place, 1, 1)
    for name, row in FIELDS.items():
        entry = Gtk.Entry()
        entry.connect("changed", lambda entry, name=name: report(name, entry.get_text()))
        grid.attach(entry, 1, row, 1, 1)
    for name, row in FIELDS.items():
        grid.attach(Gtk.Label(label=name), 0, row, 1, 1)
    grid.attach(Gtk.DrawingArea(width_request=300, height_request=200), 0, 5, 2, 1)
    grid.attach(Gtk.Box(width_request=300, height_request=100), 0, 6, 2, 1)
    stack = Gtk.Stack(width_request=300, height_request=100)
    for page in ("Open", "Closed"):
        stack.add_named(Gtk.Label(label=page), page)
    grid.attach(stack, 0, 7, 2, 1)
    if version == "4":
        window.set_child(grid)
        window.present()
    else:
        window.add(grid)
        window.show_all()
    GLib.MainLoop().run()


def qt(version):
    widgets = importlib.import_module(f"PyQt{version}.QtWidgets")
    app, window = widgets.QApplication([]), widgets.QMainWindow()
    window.setCentralWidget(widgets.QWidget())
    grid = widgets.QGridLayout(window.centralWidget())
    for name, (column, row) in BUTTONS.items():
        grid.addWidget(widgets.QPushButton(name), row, column)
    for name, row in FIELDS.items():
        entry = widgets.QLineEdit()
        entry.textChanged.connect(lambda text, name=name: report(name, text))
        grid.addWidget(entry, row, 1)
    for name, row in FIELDS.items():
        grid.addWidget(widgets.QLabel(name), row, 0)
    canvas, combo = widgets.QWidget(), widgets.QComboBox()
    canvas.setFixedSize(300, 200)
    grid.addWidget(canvas, 5, 0, 1, 2)
    combo.addItems(["Apple", "Banana"])
    grid.addWidget(combo, 6, 0)
    # Qt 5 mixes up x and y in extents that count from a main window.
    window.move(500, 30)
    window.show()
    app.exec()


{"gtk": gtk, "qt": qt}[sys.argv[1][:-1]](sys.argv[1][-1])
