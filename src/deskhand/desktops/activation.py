"""The services that deskhand itself provides, which the session bus starts when asked."""

import os
import shlex
import sys

from deskhand.host.folders import replace_file

TRAY = "org.kde.StatusNotifierWatcher"
_MODULES = {
    "org.freedesktop.Notifications": "deskhand.backends.linux.notifications.server",
    TRAY: "deskhand.backends.linux.tray.watcher",
}


def register(data_home: str) -> None:
    """The bus looks here before the system's folders, so these win over an installed server."""
    folder = f"{data_home}/dbus-1/services"
    os.makedirs(folder, exist_ok=True)
    for name, module in _MODULES.items():
        command = shlex.join([sys.executable, "-P", "-m", module])
        entry = f"[D-BUS Service]\nName={name}\nExec={command}\n"
        replace_file(f"{folder}/{name}.service", os.fsencode(entry))
