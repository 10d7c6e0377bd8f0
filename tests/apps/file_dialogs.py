"""An app in the toolkit that is named first, whose keys F1 to F3 open its file dialogs.

It appends what each dialog returned to the file that is named second.
"""

import sys

TOOLKIT, LOG = sys.argv[1:3]
KEYS = {"F1": "open", "F2": "save", "F3": "folder"}


def log(kind, path):
    with open(LOG, "a", encoding="utf-8") as file:
        print(kind, path or None, file=file)


def gtk():
    import gi

    gi.require_version("Gtk", f"{TOOLKIT[-1]}.0")
    from gi.repository import GLib, Gtk

    actions = Gtk.FileChooserAction
    actions = {"open": actions.OPEN, "save": actions.SAVE, "folder": actions.SELECT_FOLDER}

    def answered(dialog, response, kind):
        log(kind, response == Gtk.ResponseType.ACCEPT and dialog.get_file().get_path())
        dialog.destroy()

    def ask(key):
        if kind := KEYS.get(f"F{key - 0xFFBD}"):
            dialog = Gtk.FileChooserDialog(
                title="Datei", transient_for=window, modal=True, action=actions[kind]
            )
            dialog.add_buttons("Nein", Gtk.ResponseType.CANCEL, "Ja", Gtk.ResponseType.ACCEPT)
            dialog.set_default_response(Gtk.ResponseType.ACCEPT)
            if kind == "save":
                dialog.set_current_name("untitled.txt")
            if TOOLKIT == "gtk3":
                dialog.set_do_overwrite_confirmation(True)
            dialog.connect("response", answered, kind)
            dialog.show()

    window = Gtk.Window(title="Files")
    if TOOLKIT == "gtk3":
        window.connect("key-press-event", lambda _, event: ask(event.keyval))
    else:
        keys = Gtk.EventControllerKey()
        keys.connect("key-pressed", lambda _, key, *__: ask(key))
        window.add_controller(keys)
    window.present()
    GLib.MainLoop().run()


def qt():
    from importlib import import_module

    widgets = import_module(f"PyQt{TOOLKIT[-1]}.QtWidgets")
    dialogs = {
        "open": lambda: widgets.QFileDialog.getOpenFileName(window, "Datei")[0],
        "save": lambda: widgets.QFileDialog.getSaveFileName(window, "Datei", "untitled.txt")[0],
        "folder": lambda: widgets.QFileDialog.getExistingDirectory(window, "Datei"),
    }

    class Window(widgets.QWidget):
        def keyPressEvent(self, event):  # noqa: N802
            if kind := KEYS.get(f"F{event.key() - 0x100002F}"):
                log(kind, dialogs[kind]())

    app, window = widgets.QApplication(["files"]), None
    window = Window(windowTitle="Files")
    window.show()
    app.exec()


def tk():
    import tkinter
    from tkinter import filedialog

    dialogs = {
        "open": filedialog.askopenfilename,
        "save": filedialog.asksaveasfilename,
        "folder": filedialog.askdirectory,
    }
    window = tkinter.Tk()
    window.title("Files")
    for key, kind in KEYS.items():
        window.bind(f"<{key}>", lambda _, kind=kind: log(kind, dialogs[kind](title="Datei")))
    window.mainloop()


{"gtk": gtk, "qt": qt, "tk": tk}[TOOLKIT.rstrip("3456")]()
