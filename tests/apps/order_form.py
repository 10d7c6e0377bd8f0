"""One order form in GTK or Qt, to be recorded. It reports what it holds when it is sent.

Usage: order_form.py gtk3|gtk4|qt5|qt6 NAME. It runs on the system's Python.
"""

import importlib
import itertools
import json
import sys

TOOLKIT, NAME = sys.argv[1:]
SIZES = ["Small", "Medium", "Large"]
beats = itertools.count()


def report(event, value=None):
    print(json.dumps([event, value]), flush=True)


def in_gtk():
    import gi

    gi.require_version("Gtk", f"{TOOLKIT[-1]}.0")
    from gi.repository import GLib

    GLib.set_prgname(NAME)
    from gi.repository import Gtk

    modern = TOOLKIT == "gtk4"

    def box(*children, **properties):
        parent = Gtk.Box(**properties)
        for child in children:
            (parent.append if modern else parent.add)(child)
        return parent

    def labelled(text, widget):
        return box(Gtk.Label(label=text, mnemonic_widget=widget), widget)

    def button(label, action):
        widget = Gtk.Button(label=label)
        widget.connect("clicked", lambda _: action())
        return widget

    def person(who):
        label = Gtk.Label(label=who)
        return box(label, button("Invite", lambda: invite(who)))

    def invite(who):
        invited.append(who)
        status.set_text(f"Invited {who}")

    def send():
        dialog = Gtk.MessageDialog(
            transient_for=window, modal=True, title="Confirm", buttons=Gtk.ButtonsType.YES_NO
        )
        dialog.connect("response", answered)
        dialog.present()

    def answered(dialog, response):
        dialog.destroy()
        if response == Gtk.ResponseType.YES:
            chosen = size.get_selected() if modern else size.get_active()
            texts = [each.get_text() for each in (name, login, city)]
            report(
                "sent", [*texts, gift.get_active(), express.get_active(), SIZES[chosen], invited]
            )

    invited = []
    name, login, city, pin = Gtk.Entry(), Gtk.Entry(), Gtk.Entry(), Gtk.Entry(visibility=False)
    name.connect("changed", lambda _: login.set_text(name.get_text().lower()))
    gift, status, pulse = Gtk.CheckButton(label="Gift"), Gtk.Label(label="Ready"), Gtk.Label()
    radio = Gtk.CheckButton if modern else Gtk.RadioButton
    post = radio(label="Post", active=True)
    express = radio(label="Express", group=post)
    if modern:
        size = Gtk.DropDown.new_from_strings(SIZES)
    else:
        size = Gtk.ComboBoxText()
        for each in SIZES:
            size.append_text(each)
        size.set_active(0)
    fields = {"Name": name, "Login": login, "City": city, "PIN": pin, "Size": size}
    content = box(
        pulse,
        *itertools.starmap(labelled, fields.items()),
        *(gift, post, express, person("Ann"), person("Bob"), button("Send", send), status),
        orientation=Gtk.Orientation.VERTICAL,
    )
    window, loop = Gtk.Window(title=NAME), GLib.MainLoop()
    (window.set_child if modern else window.add)(content)
    window.connect("close-request" if modern else "destroy", lambda _: loop.quit())
    (window.present if modern else window.show_all)()
    GLib.timeout_add(200, lambda: pulse.set_text(f"Beat {next(beats)}") or True)
    loop.run()


def in_qt():
    core, qt = (importlib.import_module(f"PyQt{TOOLKIT[-1]}.Qt{m}") for m in ("Core", "Widgets"))
    application = qt.QApplication([NAME])
    application.setApplicationName(NAME)

    def button(label, action):
        widget = qt.QPushButton(label)
        widget.clicked.connect(lambda: action())
        return widget

    def person(who):
        row = qt.QWidget()
        layout = qt.QHBoxLayout(row)
        layout.addWidget(qt.QLabel(who))
        layout.addWidget(button("Invite", lambda: invite(who)))
        return row

    def invite(who):
        invited.append(who)
        status.setText(f"Invited {who}")

    def send():
        if qt.QMessageBox.question(window, "Confirm", "Send?") == qt.QMessageBox.StandardButton.Yes:
            texts = [each.text() for each in (name, login, city)]
            ticks = [gift.isChecked(), express.isChecked()]
            report("sent", [*texts, *ticks, size.currentText(), invited])

    invited = []
    name, login, city, pin = (qt.QLineEdit() for _ in range(4))
    name.textChanged.connect(lambda text: login.setText(text.lower()))
    pin.setEchoMode(qt.QLineEdit.EchoMode.Password)
    gift, status, pulse = qt.QCheckBox("Gift"), qt.QLabel("Ready"), qt.QLabel()
    post, express, size = qt.QRadioButton("Post"), qt.QRadioButton("Express"), qt.QComboBox()
    post.setChecked(True)
    size.addItems(SIZES)
    window = qt.QWidget(windowTitle=NAME)
    form = qt.QFormLayout(window)
    form.addRow(pulse)
    fields = {"Name": name, "Login": login, "City": city, "PIN": pin, "Size": size}
    for label, field in fields.items():
        form.addRow(label, field)
    for row in (gift, post, express, person("Ann"), person("Bob"), button("Send", send), status):
        form.addRow(row)
    window.show()
    timer = core.QTimer(interval=200, timeout=lambda: pulse.setText(f"Beat {next(beats)}"))
    timer.start()
    application.exec()


(in_gtk if TOOLKIT.startswith("gtk") else in_qt)()
