"""A Qt app with a tray icon and a clipboard, which takes orders as qt_app.py does.

Usage: services_app.py 5|6 NAME.
"""

import sys

from qt_orders import Qt, QtCore, QtGui, report, run


class App:
    def __init__(self):
        self.window = Qt.QPushButton("Press")
        self.window.clicked.connect(lambda: report("clicked"))
        self.window.setWindowTitle(sys.argv[2])
        self.window.resize(300, 200)
        self.window.show()

    def ping(self):
        pass

    def copy(self, forms):
        data = QtCore.QMimeData()
        for kind, content in forms.items():
            data.setData(kind, content.encode())
        Qt.QApplication.clipboard().setMimeData(data)

    def copy_image(self, path):
        Qt.QApplication.clipboard().setImage(QtGui.QImage(path))

    def paste(self):
        clipboard = Qt.QApplication.clipboard()
        image = clipboard.image()
        report("text", clipboard.text())
        report("files", [url.toLocalFile() for url in clipboard.mimeData().urls()])
        report("image", [image.width(), image.height()])

    def show_tray(self):
        self.menu = Qt.QMenu()
        self.menu.triggered.connect(lambda action: report("chosen", action.text()))
        self.menu.addAction("&Open my_file")
        self.menu.addSeparator()
        self.menu.addMenu("Status").addAction("Away").setCheckable(True)
        self.menu.addAction("Sync").setEnabled(False)
        self.menu.addAction("Hidden").setVisible(False)
        self.menu.addAction("Quit").triggered.connect(Qt.QApplication.quit)
        icon = self.window.style().standardIcon(Qt.QStyle.StandardPixmap.SP_DirIcon)
        self.tray = Qt.QSystemTrayIcon(icon)
        self.tray.setToolTip("Up to date")
        self.tray.setContextMenu(self.menu)
        self.tray.activated.connect(lambda: report("activated"))
        self.tray.show()

    def hide_tray(self):
        self.tray.hide()


run(App)
