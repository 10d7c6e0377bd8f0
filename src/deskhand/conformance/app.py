"""The Qt test app of the checks. It takes orders on stdin and reports events on stdout.

Both are JSON lists, one a line, and it ends when stdin does. With a number as its argument it
takes no orders, and ends after that many seconds.

It runs as a script on any Python that has Qt, so it imports nothing from deskhand.
"""

from __future__ import annotations

import importlib
import importlib.util
import json
import os
import queue
import sys
import threading
from collections.abc import Callable
from functools import partial
from typing import TYPE_CHECKING, Any

TITLE = "deskhand verify"

if TYPE_CHECKING:
    from PySide6 import QtCore, QtGui, QtWidgets
else:
    BINDING = next(filter(importlib.util.find_spec, ("PySide6", "PyQt6", "PyQt5")), None)
    if BINDING is None:
        sys.exit("it has neither PySide6 nor PyQt")
    QtCore, QtGui, QtWidgets = (
        importlib.import_module(f"{BINDING}.Qt{part}") for part in ("Core", "Gui", "Widgets")
    )

Qt = QtCore.Qt
# Qt calls the Command key of a Mac "control", and its Control key "meta".
_CONTROL, _META = ("meta", "ctrl") if sys.platform == "darwin" else ("ctrl", "meta")
_MODIFIERS = {
    _CONTROL: Qt.KeyboardModifier.ControlModifier,
    _META: Qt.KeyboardModifier.MetaModifier,
    "alt": Qt.KeyboardModifier.AltModifier,
    "shift": Qt.KeyboardModifier.ShiftModifier,
}
_BUTTONS = {
    Qt.MouseButton.LeftButton: "left",
    Qt.MouseButton.RightButton: "right",
    Qt.MouseButton.MiddleButton: "middle",
}


def report(event: str, value: object = None) -> None:
    print(json.dumps([event, value]), flush=True)


def button(label: str, action: Callable[[], object] | None = None) -> QtWidgets.QPushButton:
    widget = QtWidgets.QPushButton(label)
    widget.clicked.connect(lambda: action() if action else report("clicked", label))
    return widget


def box(*widgets: QtWidgets.QWidget, across: bool = False) -> QtWidgets.QWidget:
    holder = QtWidgets.QWidget()
    layout = QtWidgets.QHBoxLayout(holder) if across else QtWidgets.QVBoxLayout(holder)
    for widget in widgets:
        layout.addWidget(widget)
    return holder


class Pad(QtWidgets.QLabel):
    """A patch of one colour that offers no action, and reports the real input that reaches it."""

    def __init__(self, colour: str) -> None:
        super().__init__()
        self.setAccessibleName("Pad")
        self.setStyleSheet(f"background: {colour}")
        self.setFixedSize(240, 160)
        self.setMouseTracking(True)
        self.setFocusPolicy(Qt.FocusPolicy.StrongFocus)

    def event(self, event: QtCore.QEvent) -> bool:
        kinds = QtCore.QEvent.Type
        if isinstance(event, QtGui.QKeyEvent) and event.type() != kinds.ShortcutOverride:
            held = [name for name, flag in _MODIFIERS.items() if event.modifiers() & flag]
            key = QtGui.QKeySequence(event.key()).toString().lower()
            if not event.isAutoRepeat():
                name = "key down" if event.type() == kinds.KeyPress else "key up"
                report(name, "+".join([*sorted(held), key]))
        elif isinstance(event, QtGui.QWheelEvent):
            report("wheel", event.angleDelta().y())
        elif isinstance(event, QtGui.QMouseEvent):
            names = {
                kinds.MouseButtonPress: "press",
                kinds.MouseButtonDblClick: "double press",
                kinds.MouseButtonRelease: "release",
            }
            at = event.position() if hasattr(event, "position") else event.localPos()
            report(names.get(event.type(), "move"), [_BUTTONS.get(event.button()), at.x(), at.y()])
        else:
            return super().event(event)
        return True


class AppWindow(QtWidgets.QMainWindow):
    """Each public method is an order."""

    def __init__(self) -> None:
        super().__init__()
        self.setWindowTitle(TITLE)
        self._others: list[QtWidgets.QWidget] = []
        self._labels: list[QtWidgets.QLabel] = []
        self._timers: list[QtCore.QTimer] = []

    def about(self) -> dict[str, object]:
        platform = QtGui.QGuiApplication.platformName()
        return {"pid": os.getpid(), "title": TITLE, "qt": QtCore.qVersion(), "platform": platform}

    def reset(self) -> None:
        while self._timers:
            self._timers.pop().stop()
        while self._others:
            self._others.pop().hide()
        if popup := QtWidgets.QApplication.activePopupWidget():
            popup.close()
        if self.isMinimized() or self.isMaximized():
            self.showNormal()
        self.setCentralWidget(QtWidgets.QWidget())

    def form(self, password: str) -> None:
        name, code, secret = (QtWidgets.QLineEdit(text) for text in ("Ada", "", password))
        code.setMaxLength(3)
        secret.setEchoMode(QtWidgets.QLineEdit.EchoMode.Password)
        for label, field in {"Name": name, "Code": code, "Password": secret}.items():
            field.setAccessibleName(label)
            field.textChanged.connect(partial(report, label))
        volume = QtWidgets.QSlider(Qt.Orientation.Horizontal)
        volume.setAccessibleName("Volume")
        volume.valueChanged.connect(partial(report, "Volume"))
        agree = QtWidgets.QCheckBox("Agree")
        agree.toggled.connect(partial(report, "Agree"))
        self._late = button("Late")
        self._late.setEnabled(False)
        self._status = QtWidgets.QLabel("Working")
        play: QtWidgets.QPushButton = button("Play", lambda: play.setText("Pause"))
        buttons = box(button("Count"), play, self._late, across=True)
        self.setCentralWidget(box(name, code, secret, volume, agree, buttons, self._status))

    def finish(self, after_ms: int) -> None:
        def now() -> None:
            self._late.setEnabled(True)
            self._status.setText("Finished")
            report("finished")

        self._later(after_ms, now)

    def choices(self) -> None:
        tabs = QtWidgets.QTabBar()
        tabs.setAccessibleName("Pages")
        for name in ("First", "Second"):
            tabs.addTab(name)
        tabs.currentChanged.connect(lambda index: report("tab", tabs.tabText(index)))
        pets = QtWidgets.QListWidget()
        pets.setAccessibleName("Pets")
        pets.addItems(["Cat", "Dog", "Eel"])
        pets.itemSelectionChanged.connect(
            lambda: report("pets", [item.text() for item in pets.selectedItems()])
        )
        pets.currentTextChanged.connect(lambda name: report("current_pet", name))
        self.setCentralWidget(box(tabs, pets))

    def rows(self, names: list[str]) -> None:
        def row(label: QtWidgets.QLabel) -> QtWidgets.QWidget:
            delete = button("Delete", lambda: report("clicked", label.text()))
            return box(label, delete, across=True)

        self._labels = [QtWidgets.QLabel(name) for name in names]
        self.setCentralWidget(box(box(*map(row, self._labels)), button("Count")))

    def recycle(self, names: list[str]) -> None:
        """The same widgets show other records, as in a list that is scrolled or sorted."""
        for index, name in enumerate(names):
            self._labels[index].setText(name)

    def twins(self, count: int) -> None:
        twins = (button("Twin", partial(report, "clicked", index)) for index in range(count))
        self.setCentralWidget(box(*twins, button("Count")))

    def pad(self, colour: str) -> None:
        pad = Pad(colour)
        self.setCentralWidget(box(pad))
        pad.setFocus()

    def second(self, title: str, modal: bool, after_ms: int = 0) -> None:
        dialog = QtWidgets.QDialog(self)
        dialog.setWindowTitle(title)
        dialog.setModal(modal)
        QtWidgets.QVBoxLayout(dialog).addWidget(button("Yes", dialog.accept))
        dialog.finished.connect(lambda accepted: report("dialog", "yes" if accepted else "closed"))
        self._others.append(dialog)
        self._later(after_ms, dialog.show)

    def measure(self) -> dict[str, object]:
        return {
            "x": self.x(),
            "y": self.y(),
            "width": self.width(),
            "height": self.height(),
            "scale": self.devicePixelRatioF(),
            "active": self.isActiveWindow(),
            "minimized": self.isMinimized(),
            "maximized": self.isMaximized(),
        }

    def pasted(self) -> dict[str, object]:
        clipboard = QtGui.QGuiApplication.clipboard()
        data, image = clipboard.mimeData(), clipboard.image()
        return {
            "text": clipboard.text(),
            "files": [url.toLocalFile() for url in data.urls()] if data else [],
            "image": None if image.isNull() else image.pixelColor(0, 0).name(),
        }

    def formats(self) -> list[str]:
        """What is on the clipboard, without reading it."""
        data = QtGui.QGuiApplication.clipboard().mimeData()
        return [name for name in data.formats() if "/" in name] if data else []

    def _later(self, after_ms: int, action: Callable[[], None]) -> None:
        timer = QtCore.QTimer(self)
        timer.setSingleShot(True)
        timer.timeout.connect(action)
        timer.start(after_ms)
        self._timers.append(timer)


def take_orders(window: AppWindow) -> None:
    # A thread, because Qt cannot watch a pipe on Windows.
    orders: queue.SimpleQueue[list[Any]] = queue.SimpleQueue()

    def listen() -> None:
        for line in sys.stdin:
            orders.put(json.loads(line))
        os._exit(0)

    def obey() -> None:
        if not orders.empty():
            order, *arguments = orders.get()
            answer = getattr(window, order)(*arguments)
            # After the events that the order itself has caused.
            QtCore.QTimer.singleShot(0, lambda: report("done", answer))

    threading.Thread(target=listen, daemon=True).start()
    timer = QtCore.QTimer(window)
    timer.timeout.connect(obey)
    timer.start(5)


def main() -> None:
    application = QtWidgets.QApplication([TITLE])
    window = AppWindow()
    window.resize(420, 320)
    window.setAttribute(Qt.WidgetAttribute.WA_ShowWithoutActivating)
    window.show()
    if sys.argv[1:]:
        QtCore.QTimer.singleShot(int(sys.argv[1]) * 1000, application.quit)
    else:
        take_orders(window)
    application.exec()


if __name__ == "__main__":
    main()
