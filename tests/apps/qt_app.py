"""A Qt5 or Qt6 app that takes orders on stdin and reports what happens to it on stdout.

Usage: qt_app.py 5|6 NAME. It runs on the system's Python, which has PyQt.
"""

import importlib
import json
import sys
import time

QtCore = importlib.import_module(f"PyQt{sys.argv[1]}.QtCore")
Qt = importlib.import_module(f"PyQt{sys.argv[1]}.QtWidgets")


def report(event, value=None):
    print(json.dumps([event, value]), flush=True)


def button(label, action=None):
    widget = Qt.QPushButton(label)
    widget.clicked.connect(lambda: action() if action else report("clicked", label))
    return widget


def watched(name, widget, signal):
    getattr(widget, signal).connect(lambda value: report(name, value))
    return widget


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

    def ping(self):
        """Answered once everything before it has been dealt with."""

    def enable_late(self):
        self.late.setEnabled(True)

    def freeze(self):
        report("freezing")
        time.sleep(3)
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


def obey():
    line = sys.stdin.readline()
    if not line:
        sys.exit()
    order, *arguments = json.loads(line)
    getattr(app, order)(*arguments)
    QtCore.QTimer.singleShot(0, lambda: report("done"))


application = Qt.QApplication([sys.argv[2]])
application.setApplicationName(sys.argv[2])
app = App()
orders = QtCore.QSocketNotifier(0, QtCore.QSocketNotifier.Type.Read)
orders.activated.connect(obey)
application.exec()
