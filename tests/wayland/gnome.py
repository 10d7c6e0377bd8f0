"""A headless GNOME Shell session, which deskhand takes for a person's own desktop."""

import contextlib

from tests.wayland.session import said, session_user, start

SHELL = "gnome-shell --headless --wayland --virtual-monitor 1280x800 --wayland-display wayland-9"


@contextlib.contextmanager
def gnome_user():
    with session_user({"XDG_CURRENT_DESKTOP": "GNOME"}) as user:
        _start_shell(user)
        yield user


def _start_shell(user):
    for setting in (
        "org.gnome.desktop.interface enable-animations false",
        "org.gnome.desktop.interface toolkit-accessibility true",
        "org.gnome.desktop.session idle-delay 0",
        "org.gnome.shell welcome-dialog-last-shown-version '999'",
        "org.xfce.mousepad.preferences.file session-restore never",
    ):
        schema, key, value = setting.split()
        assert user.run("set", schema, key, value, program="gsettings").returncode == 0
    start(user, "pipewire", "pipewire-0")
    start(user, "wireplumber")
    start(user, SHELL)
    user.env["DISPLAY"] = said(user, r"Using public X11 display (:\d+)")[1]
    said(user, "GNOME Shell started")
    user.env["XAUTHORITY"] = str(next(user.runtime.glob(".mutter-Xwaylandauth.*")))
    # A session begins in the overview, where no window has the focus.
    shell = ("--session", "--print-reply", "--dest=org.gnome.Shell", "/org/gnome/Shell")
    overview = ("string:org.gnome.Shell", "string:OverviewActive", "variant:boolean:false")
    done = user.run(*shell, "org.freedesktop.DBus.Properties.Set", *overview, program="dbus-send")
    assert done.returncode == 0, done.stderr
