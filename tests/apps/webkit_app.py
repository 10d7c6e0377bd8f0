"""A page in WebKitGTK, which serves it from another process, below a button of the window's own.

Usage: webkit_app.py 3|4 URL. It runs on the system's Python, which has PyGObject.
"""

import importlib
import os
import sys

import gi

GTK4 = sys.argv[1] == "4"
LIBRARY, VERSION = ("WebKit", "6.0") if GTK4 else ("WebKit2", "4.1")
# There is no GPU.
os.environ["WEBKIT_DISABLE_COMPOSITING_MODE"] = "1"
gi.require_version("Gtk", f"{sys.argv[1]}.0")
gi.require_version(LIBRARY, VERSION)
from gi.repository import GLib, Gtk  # noqa: E402

view = importlib.import_module(f"gi.repository.{LIBRARY}").WebView(vexpand=True)
view.load_uri(sys.argv[2])
box = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
for part in (Gtk.Button(label="Outside"), view):
    (box.append if GTK4 else box.add)(part)
window = Gtk.Window(title="WebKit", default_width=900, default_height=700, child=box)
window.present() if GTK4 else window.show_all()
GLib.MainLoop().run()
