"""Taking orders on stdin and reporting on stdout, for apps run as: SCRIPT 5|6 NAME."""

import importlib
import json
import sys

QtCore, QtGui, Qt = (
    importlib.import_module(f"PyQt{sys.argv[1]}.{part}")
    for part in ("QtCore", "QtGui", "QtWidgets")
)


def report(event, value=None):
    print(json.dumps([event, value]), flush=True)


def run(make_app):
    def obey():
        line = sys.stdin.readline()
        if not line:
            sys.exit()
        order, *arguments = json.loads(line)
        getattr(app, order)(*arguments)
        QtCore.QTimer.singleShot(0, lambda: report("done"))

    application = Qt.QApplication([sys.argv[2]])
    application.setApplicationName(sys.argv[2])
    app = make_app()
    orders = QtCore.QSocketNotifier(0, QtCore.QSocketNotifier.Type.Read)
    orders.activated.connect(obey)
    application.exec()
