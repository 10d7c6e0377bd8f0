"""Qt lists, menus and popups, written as real apps write them. Usage: choosing_qt.py 5|6 NAME."""

import sys

from qt_orders import Qt, QtCore, QtGui, report, run

PEOPLE = ["Ann", "Bob", "Cy"]
View = Qt.QAbstractItemView


class App:
    def __init__(self):
        self.window = Qt.QMainWindow()
        self.window.setWindowTitle(sys.argv[2])
        self.window.resize(420, 400)
        self.window.show()

    def table_as_page(self):
        tabs, table = Qt.QTabWidget(), Qt.QTableWidget(1, 1)
        table.setItem(0, 0, Qt.QTableWidgetItem("In the table"))
        tabs.addTab(Qt.QLabel("In the label"), "First")
        tabs.addTab(table, "Second")
        self.window.setCentralWidget(tabs)

    def folders(self, count):
        """Each holds one file, and all of those have one name."""
        self.view = Qt.QTreeWidget(headerHidden=True)
        for number in range(count):
            Qt.QTreeWidgetItem(Qt.QTreeWidgetItem(self.view, [f"Folder {number}"]), ["notes"])
        self.view.expandAll()
        self.view.itemClicked.connect(lambda item: report("chosen", item.parent().text(0)))
        self.window.setCentralWidget(self.view)

    def deeper_notes(self):
        self.folders(2)
        Qt.QTreeWidgetItem(Qt.QTreeWidgetItem(self.view.topLevelItem(0), ["Old"]), ["notes"])
        self.view.expandAll()

    def two_files_selected(self):
        """The second is current."""
        self.folders(400)
        self.view.setSelectionMode(View.SelectionMode.ExtendedSelection)
        self.view.setEditTriggers(View.EditTrigger.SelectedClicked)
        files = [self.view.topLevelItem(number).child(0) for number in (300, 1)]
        files[1].setFlags(files[1].flags() | QtCore.Qt.ItemFlag.ItemIsEditable)
        self.view.setCurrentItem(files[1])
        files[0].setSelected(True)

    def selected_files(self):
        self.await_editor()
        report("selected_files", [each.parent().text(0) for each in self.view.selectedItems()])

    def scroll_to_end(self):
        self.view.scrollToBottom()

    def drop_folder(self):
        self.view.takeTopLevelItem(0)

    def hidden_column(self, kind):
        self.rows(kind)
        self.model.setHorizontalHeaderLabels(["Name", "Mail"])
        self.view.setColumnHidden(1, True)

    def column_of_bars(self):
        self.rows("tree")
        self.model.itemChanged.disconnect()
        for row in range(len(PEOPLE)):
            self.model.item(row, 1).setSelectable(False)

    def hidden_first_column(self, kind):
        self.rows(kind)
        self.view.setColumnHidden(0, True)
        self.view.setCurrentIndex(self.model.index(0, 1))

    def rows_put_away(self, kind):
        """Once they have been drawn, another page takes their place."""
        self.rows(kind)
        pages = Qt.QStackedWidget()
        pages.addWidget(self.window.takeCentralWidget())
        pages.addWidget(Qt.QLabel("Editing"))
        self.window.setCentralWidget(pages)
        Qt.QApplication.processEvents()
        pages.setCurrentIndex(1)

    def one_column(self):
        self.rows("table")
        self.view = Qt.QListView()
        self.view.setModel(self.model)
        self.window.setCentralWidget(self.view)

    def raising(self):
        box, labels = Qt.QWidget(), [Qt.QLabel(name) for name in PEOPLE]
        column = Qt.QVBoxLayout(box)
        for widget in (*labels, Qt.QPushButton("Raise", clicked=labels[0].raise_)):
            column.addWidget(widget)
        self.window.setCentralWidget(box)

    def subwindows(self):
        area = Qt.QMdiArea()
        area.setViewMode(Qt.QMdiArea.ViewMode.TabbedView)
        self.window.setCentralWidget(area)
        for name in PEOPLE:
            subwindow = area.addSubWindow(Qt.QLabel(f"Letter to {name}"))
            subwindow.setWindowTitle(name)
            subwindow.show()

    def suggest(self, shown):
        """As KDE's completion box, which is a list that is a window of its own."""
        if shown:
            self.suggestions = Qt.QListWidget()
            self.suggestions.setWindowFlags(QtCore.Qt.WindowType.ToolTip)
            self.suggestions.addItems(PEOPLE)
        self.suggestions.setVisible(shown)

    def sizes(self):
        content = Qt.QWidget()
        row = Qt.QHBoxLayout(content)
        for title in ("Map", "Tile"):
            row.addWidget(self._size_box(title))
        self.window.setCentralWidget(content)

    def _size_box(self, title):
        box, total, spins = Qt.QGroupBox(title), Qt.QLabel("0 pixels"), []
        form = Qt.QFormLayout(box)

        def changed():
            width, height = (each.value() for each in spins)
            total.setText(f"{width} x {height} pixels")
            report("size", [title, width, height])

        for name in ("Width:", "Height:"):
            spins.append(Qt.QSpinBox(valueChanged=changed))
            form.addRow(name, spins[-1])
        form.addRow(total)
        # With no buddy.
        form.setWidget(3, form.ItemRole.LabelRole, Qt.QLabel("Note:"))
        form.setWidget(3, form.ItemRole.FieldRole, Qt.QLineEdit())
        return box

    def edit_by_key(self):
        self.view.setEditTriggers(View.EditTrigger.EditKeyPressed)

    def completing_table(self):
        class Delegate(Qt.QStyledItemDelegate):
            def createEditor(self, parent, *_):  # noqa: N802
                editor = Qt.QLineEdit(parent)
                editor.setCompleter(Qt.QCompleter(["call", "called"], editor))
                return editor

        table = Qt.QTableWidget(2, 1)
        table.setItemDelegate(Delegate(table))
        table.itemChanged.connect(lambda item: report("edited", item.text()))
        table.activated.connect(lambda index: report("opened", index.row()))
        self.window.setCentralWidget(table)

    def strict_model(self, rows):
        class Strict(QtGui.QStandardItemModel):
            def index(self, row, column, _=None):
                if row >= self.rowCount():
                    report("asked", row)
                return super().index(row, column)

        self.view, self.model = Qt.QTableView(), Strict(rows, 2)
        self.view.setModel(self.model)
        self.window.setCentralWidget(self.view)

    def empty_model(self):
        self.model.setRowCount(0)

    def left_out(self):
        menu = self.window.menuBar().addMenu("File")
        self.window.menuBar().addMenu("Debug").menuAction().setVisible(False)
        menu.addAction("Save").setVisible(False)
        menu.addAction("Save").triggered.connect(lambda: report("clicked", "Save"))

    def menu_button(self):
        button = Qt.QToolButton(text="Pen", popupMode=Qt.QToolButton.ToolButtonPopupMode(1))
        button.setMenu(Qt.QMenu(button))
        button.menu().addAction("Yellow")
        self.window.setCentralWidget(button)

    def ping(self):
        """Answered once everything before it has been dealt with."""

    def rows(self, kind):
        """Rows that can be ticked, edited and opened. Ann's is current."""
        self.view = {"table": Qt.QTableView, "tree": Qt.QTreeView}.get(kind, Qt.QListView)()
        self.model = QtGui.QStandardItemModel()
        for name in PEOPLE:
            cells = [QtGui.QStandardItem(text) for text in (name, name.lower() + "@example.org")]
            cells[0].setCheckable(True)
            self.model.appendRow(cells if kind in ("table", "tree") else cells[:1])
        self.view.setModel(self.model)
        self.view.setEditTriggers(View.EditTrigger.SelectedClicked)
        if kind == "multiple":
            self.view.setSelectionMode(View.SelectionMode.MultiSelection)
        self.view.setCurrentIndex(self.model.index(0, 0))
        self.view.activated.connect(lambda _: report("harm", "activated"))
        self.model.itemChanged.connect(lambda _: report("harm", "changed"))
        self.window.setCentralWidget(self.view)

    def refill(self, names):
        """The first row goes, and these are put before the rest."""
        self.model.removeRow(0)
        for row, name in enumerate(names):
            self.model.insertRow(row, [QtGui.QStandardItem(name), QtGui.QStandardItem("")])

    def highlight(self, row):
        flags = QtCore.QItemSelectionModel.SelectionFlag
        self.view.selectionModel().select(
            self.model.index(row, 0), flags.ClearAndSelect | flags.Rows
        )

    def await_editor(self):
        # An editor opens only once it is too late for a double click.
        loop = QtCore.QEventLoop()
        QtCore.QTimer.singleShot(Qt.QApplication.doubleClickInterval() + 50, loop.quit)
        loop.exec()
        if self.view.findChild(Qt.QLineEdit):
            report("harm", "editing")

    def state(self):
        self.await_editor()
        selected = {PEOPLE[each.row()] for each in self.view.selectionModel().selectedIndexes()}
        report("state", [PEOPLE[self.view.currentIndex().row()], sorted(selected)])

    def menus(self):
        def item(menu, name):
            action = menu.addAction(name)
            action.triggered.connect(lambda: report("menu", name))
            return action

        def opening():
            cut.setEnabled(False)
            paste.setEnabled(True)
            recent.clear()
            item(recent, "New")

        self.window.menuBar().clear()
        edit = self.window.menuBar().addMenu("Edit")
        cut, paste = item(edit, "Cut"), item(edit, "Paste")
        recent, admin = edit.addMenu("Recent"), edit.addMenu("Admin")
        item(recent, "Old")
        item(admin, "Wipe")
        paste.setEnabled(False)
        admin.setEnabled(False)
        edit.aboutToShow.connect(opening)

    def completion(self):
        """Its list covers the first button, and not the second."""
        content, street = Qt.QWidget(), Qt.QLineEdit()
        street.setCompleter(Qt.QCompleter([f"Main Street {n}" for n in range(5)], street))
        street.completer().activated.connect(lambda _: report("harm", "completed"))
        layout = Qt.QVBoxLayout(content)
        layout.addWidget(street)
        for name in ("Near", "Far"):
            button = Qt.QPushButton(name)
            button.clicked.connect(lambda _, name=name: report("clicked", name))
            layout.addWidget(button)
            layout.addStretch()
        self.window.setCentralWidget(content)

    def popup(self):
        report("popup", Qt.QApplication.activePopupWidget() is not None)


run(App)
