"""Qt's less plain controls, each reporting what its model took. Usage: controls_qt.py 5|6 NAME."""

import sys

from qt_orders import Qt, QtCore, QtGui, report, run

FRUIT = ["Apple", "Apricot", "Banana"]
CHECKED = QtCore.Qt.CheckState.Checked


def dated(editor, name, layout):
    editor.setDisplayFormat(layout)
    editor.setDateTime(QtCore.QDateTime(2020, 1, 31, 9, 5))
    editor.dateTimeChanged.connect(lambda now: report(name, now.toString("yyyy-MM-dd HH:mm")))
    return editor


def number(name, suffix, locale):
    box = Qt.QDoubleSpinBox(suffix=suffix, minimum=-5, maximum=5000)
    box.setLocale(QtCore.QLocale(locale))
    box.valueChanged.connect(lambda value: report(name, value))
    return box


def combo(name, choices, **properties):
    box = Qt.QComboBox(**properties)
    box.addItems(choices)
    box.currentTextChanged.connect(lambda text: report(name, text))
    box.activated.connect(lambda index: report("activated", box.itemText(index)))
    return box


def tree():
    view = Qt.QTreeWidget(columnCount=2)
    for path in (["Car", "Engine", "Piston"], ["Boat", "Engine", "Screw"]):
        item = view
        for name in path:
            item = Qt.QTreeWidgetItem(item, [name, name.lower() + "s"])
            item.setCheckState(0, QtCore.Qt.CheckState.Unchecked)
    view.itemExpanded.connect(lambda item: report("open", [item.text(0), True]))
    view.itemCollapsed.connect(lambda item: report("open", [item.text(0), False]))
    view.currentItemChanged.connect(lambda item, _: report("Parts", item.text(0)))
    view.itemChanged.connect(lambda i, _: report("tick", [i.text(0), i.checkState(0) == CHECKED]))
    return view


def toppings():
    view = Qt.QListWidget(maximumHeight=70)
    for name in ("Ham", "Olives"):
        Qt.QListWidgetItem(name, view).setCheckState(QtCore.Qt.CheckState.Unchecked)
    view.itemChanged.connect(lambda i: report("tick", [i.text(), i.checkState() == CHECKED]))
    return view


def icons():
    view = Qt.QListWidget(viewMode=Qt.QListView.ViewMode.IconMode, maximumHeight=70)
    icon = view.style().standardIcon(Qt.QStyle.StandardPixmap.SP_FileIcon)
    for index in range(60):
        Qt.QListWidgetItem(icon, f"Icon {index}", view)
    view.currentTextChanged.connect(lambda text: report("Icons", text))
    return view


def colour():
    button = Qt.QPushButton()
    dialog = Qt.QColorDialog(QtGui.QColor("red"), button)
    dialog.colorSelected.connect(lambda chosen: report("Ink", chosen.name()))
    button.clicked.connect(dialog.open)
    return button


class App:
    def __init__(self):
        self.window = Qt.QWidget(windowTitle=sys.argv[2])
        form = Qt.QFormLayout(self.window)
        volume = Qt.QSlider(QtCore.Qt.Orientation.Horizontal, maximum=11)
        volume.valueChanged.connect(lambda value: report("Volume", value))
        for name, widget in {
            "Due": dated(Qt.QDateEdit(), "Due", "d/M/yy"),
            "Born": dated(Qt.QDateEdit(calendarPopup=True), "Born", "MM/dd/yyyy"),
            "Paid": dated(Qt.QDateEdit(), "Paid", "d MMM yyyy"),
            "Alarm": dated(Qt.QTimeEdit(), "Alarm", "h:mm AP"),
            "Start": dated(Qt.QDateTimeEdit(), "Start", "dd.MM.yyyy HH:mm"),
            "Weight": number("Weight", " kg", "de_DE"),
            "Volume": volume,
            "Fruit": combo("Fruit", FRUIT, editable=True),
            "Size": combo("Size", [f"Size {n}" for n in range(500)]),
            "Parts": tree(),
            "Toppings": toppings(),
            "Icons": icons(),
            "Ink": colour(),
        }.items():
            widget.setAccessibleName(name)
            form.addRow(name, widget)
        self.window.show()

    def ping(self):
        """Answered once everything before it has been dealt with."""


run(App)
