"""A Qt5 or Qt6 app that takes orders on stdin and reports what happens to it on stdout.

Usage: qt_app.py 5|6 NAME. It runs on the system's Python, which has PyQt.
"""

import sys
import time

from qt_orders import Qt, QtCore, QtGui, report, run


def button(label, action=None):
    widget = Qt.QPushButton(label)
    widget.clicked.connect(lambda: action() if action else report("clicked", label))
    return widget


def watched(name, widget, signal):
    getattr(widget, signal).connect(lambda value: report(name, value))
    return widget


class Pad(Qt.QLabel):
    """Reports each press of a mouse button, as [button, count]."""

    def mousePressEvent(self, event, count=1):  # noqa: N802
        report("pad", [1 if event.button() == QtCore.Qt.MouseButton.LeftButton else 3, count])

    def mouseDoubleClickEvent(self, event):  # noqa: N802
        self.mousePressEvent(event, 2)


class App:
    def __init__(self):
        self.window = Qt.QMainWindow()
        self.window.setWindowTitle(sys.argv[2])
        self.window.resize(420, 300)
        self.window.show()

    def show(self, *widgets):
        content = Qt.QWidget()
        layout = Qt.QVBoxLayout(content)
        for widget in widgets:
            layout.addWidget(widget)
        self.window.setCentralWidget(content)

    def form(self):
        secret = watched("password", Qt.QLineEdit("hunter2-secret"), "textChanged")
        secret.setEchoMode(Qt.QLineEdit.EchoMode.Password)
        notes = Qt.QPlainTextEdit()
        notes.textChanged.connect(lambda: report("notes", notes.toPlainText()))
        code = Qt.QLineEdit()
        code.setMaxLength(3)
        fields = {
            "Name": watched("name", Qt.QLineEdit(), "textChanged"),
            "Code": code,
            "Password": secret,
            "Notes": notes,
            "Volume": watched("volume", Qt.QSlider(), "valueChanged"),
        }
        for name, field in fields.items():
            field.setAccessibleName(name)
        self.late = button("Late")
        self.late.setEnabled(False)
        play = button("Play", lambda: play.setText("Pause"))
        self.show(
            *fields.values(),
            watched("power", Qt.QCheckBox("Power"), "toggled"),
            watched("agree", Qt.QCheckBox("Agree"), "toggled"),
            *(button("Count"), play, self.late),
            *(button("Ask", self.ask), button("Freeze", self.freeze)),
        )

    def editing(self):
        """Fields that the app reads as real ones do. Save reports what it has taken."""
        age, due, taken = Qt.QLineEdit("30"), Qt.QLineEdit(), {}
        age.setValidator(QtGui.QIntValidator(0, 999, age))
        age.textEdited.connect(lambda text: taken.update(age=text))
        due.editingFinished.connect(lambda: taken.update(due=due.text()))
        age.setAccessibleName("Age")
        due.setAccessibleName("Due")
        self.show(age, due, button("Save", lambda: report("taken", taken)))

    def commands(self):
        """Ticks that the app hears of only as clicks. The box is stretched far past its label."""
        action = self.window.addToolBar("Tools").addAction("Bold")
        action.setCheckable(True)
        watched("bold", action, "triggered")
        self.show(watched("wrap", Qt.QCheckBox("Wrap"), "clicked"))

    def collapsed(self):
        bar = Qt.QWidget()
        Qt.QVBoxLayout(bar).addWidget(Qt.QLabel("2 images modified"))
        bar.setFixedHeight(0)
        self.show(bar, button("Next", lambda: bar.setFixedHeight(60)))

    def repeats(self):
        """An editor that drops the keys of one that is held, as LyX does."""

        class Editor(Qt.QLineEdit):
            def keyPressEvent(self, event):  # noqa: N802
                if not event.isAutoRepeat():
                    super().keyPressEvent(event)

        self.show(editor := watched("typed", Editor(), "textChanged"))
        editor.setFocus()

    def settings(self):
        """One of each control that can be put back, and buttons that undo each other."""
        name, secret, town, total = (Qt.QLineEdit(text) for text in ("Ada", "", "", "0"))
        secret.setEchoMode(Qt.QLineEdit.EchoMode.Password)
        total.setReadOnly(True)
        notes, volume = Qt.QPlainTextEdit("one\ntwo"), Qt.QSlider(QtCore.Qt.Orientation.Horizontal)
        self.fields = {"name": name, "password": secret, "notes": notes, "volume": volume}
        self.fields |= {"town": town, "total": total}
        for label, field in self.fields.items():
            field.setAccessibleName(label.title())
        agree, fruit, tabs = Qt.QCheckBox("Agree"), Qt.QComboBox(), Qt.QTabWidget()
        fruit.addItems(["Apple", "Banana", "Cherry"])
        tabs.addTab(town, "First")
        tabs.addTab(Qt.QLabel("Nothing"), "Second")
        sizes = [Qt.QRadioButton(label) for label in ("Small", "Medium", "Large")]
        sizes[0].setChecked(True)

        def step(by):
            return lambda: total.setText(str(int(total.text()) + by))

        self.read = lambda: {
            "name": name.text(),
            "password": secret.text(),
            "notes": notes.toPlainText(),
            "volume": volume.value(),
            "agree": agree.isChecked(),
            "size": next(each.text() for each in sizes if each.isChecked()),
            "fruit": fruit.currentText(),
            "tab": tabs.currentIndex(),
            "town": town.text(),
            "total": int(total.text()),
        }
        self.show(
            *(name, secret, notes, volume, agree, *sizes, fruit, tabs, total),
            *(button("Add", step(1)), button("Remove", step(-1))),
        )

    def state(self):
        report("state", self.read())

    def enter(self, field, text):
        self.fields[field].setText(text)

    def ping(self):
        """Answered once everything before it has been dealt with."""

    def controls(self):
        self.window.menuBar().clear()
        menu = self.window.menuBar().addMenu("File")
        for name in ("Open", "Export"):
            menu.addAction(f"{name}…").triggered.connect(lambda _, name=name: report("menu", name))
        combo = Qt.QComboBox()
        combo.addItems(["Apple", "Banana", "Cherry"])
        tabs = Qt.QTabWidget()
        for name in ("First", "Second"):
            tabs.addTab(Qt.QLabel(f"On page {name}"), name)
        pets = Qt.QListWidget()
        pets.addItems(["Cat", "Dog", "Eel"])
        pets.itemSelectionChanged.connect(
            lambda: [report("pet", item.text()) for item in pets.selectedItems()]
        )
        items, pane = Qt.QWidget(), Qt.QScrollArea()
        layout = Qt.QVBoxLayout(items)
        for index in range(60):
            layout.addWidget(button(f"Item {index}"))
        pane.setWidget(items)
        watched("scrolled", pane.verticalScrollBar(), "valueChanged")
        self.show(
            watched("fruit", combo, "textActivated"),
            watched("tab", tabs, "currentChanged"),
            *(pets, Pad("Pad"), pane),
        )

    def table(self, count):
        table = Qt.QTableWidget(count, 2)
        for row in range(count):
            table.setItem(row, 0, Qt.QTableWidgetItem(f"Row {row + 1}"))
            table.setItem(row, 1, Qt.QTableWidgetItem(f"row {row + 1}"[::-1]))
        table.itemSelectionChanged.connect(
            lambda: [report("row", i.text()) for i in table.selectedItems() if i.column() == 0]
        )
        table.itemChanged.connect(lambda item: report("cell", item.text()))
        table.horizontalHeader().sectionClicked.connect(lambda column: report("header", column))
        self.show(table)

    def framed_table(self, count, first):
        """Behind headers that are taller and wider than usual, scrolled to a row."""
        self.table(count)
        table = self.window.centralWidget().findChild(Qt.QTableWidget)
        table.horizontalHeader().setFixedHeight(70)
        table.verticalHeader().setFixedWidth(100)
        Qt.QApplication.processEvents()
        table.verticalScrollBar().setValue(first - 1)

    def wide_table(self):
        """Scrolled so that its first column lies under the rows' headers."""
        table = Qt.QTableWidget(5, 30)
        table.verticalHeader().setFixedWidth(110)
        table.cellClicked.connect(lambda row, column: report("cell", [row, column]))
        self.show(table)
        Qt.QApplication.processEvents()
        table.horizontalScrollBar().setValue(1)

    def filtered_table(self, backwards):
        """With a field in the lower half of each header, and scrolled both ways."""
        table = Qt.QTableWidget(100, 12)
        table.setHorizontalHeaderLabels([f"Column {n}" for n in range(12)])
        if backwards:
            table.setLayoutDirection(QtCore.Qt.LayoutDirection.RightToLeft)
        table.setColumnHidden(0, True)
        header = table.horizontalHeader()
        header.setFixedHeight(50)
        header.sectionClicked.connect(lambda column: report("header", column))
        Qt.QLineEdit(header).setGeometry(0, 24, 4000, 26)
        self.show(table)
        Qt.QApplication.processEvents()
        table.horizontalScrollBar().setValue(2)
        table.verticalScrollBar().setValue(40)

    def cramped_table(self, rows, columns):
        """The sixth row and the third column begin just where the scroll bars do."""
        table = Qt.QTableWidget(rows, columns)
        table.setHorizontalHeaderLabels([f"Column {n}" for n in range(columns)])
        table.cellClicked.connect(lambda row, column: report("cell", [row, column]))
        table.horizontalHeader().sectionClicked.connect(lambda column: report("header", column))
        table.setStyleSheet(
            "QScrollBar:vertical {width: 20px} QScrollBar:horizontal {height: 20px}"
        )
        table.verticalHeader().setFixedWidth(30)
        table.horizontalHeader().setFixedHeight(30)
        table.verticalHeader().setDefaultSectionSize(30)
        table.horizontalHeader().setDefaultSectionSize(100)
        frame = 2 * table.frameWidth()
        table.setFixedSize(30 + 200 + 20 + frame, 30 + 150 + 20 + frame)
        self.show(table)

    def docks(self, *titles):
        """As tabs of one place, with the first in front."""
        docks = [Qt.QDockWidget(title) for title in titles]
        for dock in docks:
            outer, inner = Qt.QSplitter(), Qt.QSplitter()
            inner.addWidget(button(f"In {dock.windowTitle()}"))
            outer.addWidget(inner)
            dock.setWidget(outer)
            self.window.addDockWidget(QtCore.Qt.DockWidgetArea.RightDockWidgetArea, dock)
        for dock in docks[1:]:
            self.window.tabifyDockWidget(docks[0], dock)

    def raise_dock(self, title, turn):
        """And number the button in each."""
        for dock in self.window.findChildren(Qt.QDockWidget):
            dock.findChild(Qt.QPushButton).setText(f"In {dock.windowTitle()} {turn}")
            if dock.windowTitle() == title:
                dock.raise_()
        Qt.QApplication.processEvents()

    def float_dock(self, title):
        """Above and left of the window, where a docked one would count as put away."""
        dock = next(d for d in self.window.findChildren(Qt.QDockWidget) if d.windowTitle() == title)
        self.window.move(600, 400)
        dock.setFloating(True)
        dock.setGeometry(40, 40, 150, 100)

    def enable_late(self):
        self.late.setEnabled(True)

    def freeze(self):
        report("freezing")
        time.sleep(5)
        report("thawed")

    def ask(self):
        choices = Qt.QMessageBox.StandardButton
        self.dialog = Qt.QMessageBox(self.window)
        self.dialog.setWindowTitle("Confirm")
        self.dialog.setText("Delete Bob?")
        self.dialog.setStandardButtons(choices.Yes | choices.No)
        report("answer", "yes" if self.dialog.exec() == choices.Yes else "no")

    def reword(self, text):
        self.dialog.setText(text)

    def jumble(self):
        self.turn, self.parts, row = Qt.QLineEdit(), [], Qt.QWidget()
        self.boxes = [Qt.QVBoxLayout(Qt.QWidget(row)) for _ in range(3)]
        side_by_side = Qt.QHBoxLayout(row)
        for box in self.boxes:
            side_by_side.addWidget(box.parentWidget())
        self.show(self.turn, row)

    def stir(self, turn, changes):
        """Each change is a kind, and two numbers that choose."""
        for kind, one, other in changes:
            if kind == "grow":
                self.parts.append(
                    (Qt.QPushButton, Qt.QCheckBox, Qt.QLabel, Qt.QLineEdit)[one % 4]()
                )
            part = self.parts[-1 if kind == "grow" else one % len(self.parts)]
            if kind in ("grow", "move"):
                self.boxes[other % 3].addWidget(part)
            if kind in ("grow", "rename"):
                part.setText(f"Part {one} {other}")
            elif kind == "drop":
                self.parts.remove(part)
                part.deleteLater()
            elif kind == "flip" and isinstance(part, Qt.QCheckBox):
                part.toggle()
            elif kind == "reorder":
                part.parentWidget().layout().insertWidget(0, part)
            elif kind == "disable":
                part.setEnabled(not part.isEnabled())
            elif kind == "hide":
                part.setHidden(not part.isHidden())
        self.turn.setText(turn)

    def conceal(self):
        """Parts 0 and 1 are pages, 2 is a pane, and 3 is a menu; 4 makes it large."""

        def pane(*widgets):
            layout = Qt.QVBoxLayout(box := Qt.QWidget())
            for widget in widgets:
                layout.addWidget(widget)
            return box

        self.parts = [Qt.QLabel() for _ in range(3)]
        self.book, self.pane = Qt.QTabWidget(), pane(self.parts[2])
        ballast = Qt.QScrollArea()
        ballast.setWidget(pane(*(Qt.QLabel() for _ in range(400))))
        for page in (*self.parts[:2], ballast):
            self.book.addTab(pane(pane(page)), "Page")
        menu = self.window.menuBar().addMenu("File")
        self.parts.append(menu.addAction(""))
        menu.addMenu("Recent").addAction("Notes")
        self.show(self.book, self.pane)

    def reveal(self, texts, page, pane):
        for part, text in zip(self.parts, texts, strict=True):
            part.setText(text)
        self.book.setCurrentIndex(page)
        self.pane.setVisible(pane)


run(App)
