"""The shop's window in Qt 6. Its rows are plain boxes, which nothing marks as rows."""

import signal

from PyQt6 import QtCore, QtWidgets


def box(layout, widgets):
    holder = QtWidgets.QWidget()
    holder.setLayout(layout)
    for widget in widgets:
        layout.addWidget(widget)
    return holder


class Window:
    def __init__(self, title, happened):
        self._application = QtWidgets.QApplication([title])
        self._window, self._happened = QtWidgets.QMainWindow(), happened
        self._window.setWindowTitle(title)

    def build(self, names):
        self._labels = [QtWidgets.QLabel(name) for name in names]
        self._window.setCentralWidget(box(QtWidgets.QVBoxLayout(), map(self._row, self._labels)))
        self._window.show()

    def relabel(self, names):
        for label, name in zip(self._labels, names, strict=True):
            label.setText(name)

    def run(self, on_signal):
        signal.signal(signal.SIGUSR1, lambda *_: QtCore.QTimer.singleShot(0, on_signal))
        # Python handles a signal only when some Python code runs.
        timer = QtCore.QTimer(interval=100, timeout=lambda: None)
        timer.start()
        self._application.exec()

    def _row(self, label):
        def tell(*event):
            self._happened(label.text(), *event)

        note = QtWidgets.QLineEdit()
        note.textChanged.connect(lambda text: tell("note", text))
        buttons = [QtWidgets.QPushButton(verb) for verb in ("Remind", "Ship")]
        for button in buttons:
            button.clicked.connect(lambda _, pressed=button: tell(pressed.text()))
        return box(QtWidgets.QHBoxLayout(), [label, note, *buttons])
