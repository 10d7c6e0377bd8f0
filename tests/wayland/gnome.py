"""A headless GNOME Shell session, which deskhand takes for a person's own desktop."""

import contextlib
import re
import subprocess
from functools import partial

from deskhand.host import processes
from tests.harness import eventually, new_user

SHELL = "gnome-shell --headless --wayland --virtual-monitor 1280x800 --wayland-display wayland-9"
START_SECONDS = 120


@contextlib.contextmanager
def gnome_user():
    with new_user(desktop=False) as user, contextlib.ExitStack() as cleanup:
        runtime = user.folder / "xdg"
        runtime.mkdir(mode=0o700)
        (user.home / "Pictures").mkdir()
        user.env |= {
            "XDG_RUNTIME_DIR": str(runtime),
            "XDG_CURRENT_DESKTOP": "GNOME",
            "XDG_SESSION_TYPE": "wayland",
            "DBUS_SESSION_BUS_ADDRESS": f"unix:path={runtime}/bus",
            # The shell needs a system bus, and must not have the machine's.
            "DBUS_SYSTEM_BUS_ADDRESS": f"unix:path={runtime}/system",
            "WAYLAND_DISPLAY": "wayland-9",
            "LIBGL_ALWAYS_SOFTWARE": "1",
            "GSK_RENDERER": "cairo",
            "GIO_USE_VFS": "local",
            "QT_QPA_PLATFORM": "wayland",
            "QT_LINUX_ACCESSIBILITY_ALWAYS_ON": "1",
        }
        cleanup.callback(_end_session, runtime)
        _start_session(user, runtime)
        user.start = partial(_start_app, user, cleanup)
        yield user


def _start_app(user, cleanup, *command, **options):
    """In place of `User.start`, which needs a private desktop."""
    output = {"stdout": subprocess.PIPE, "stderr": subprocess.DEVNULL}
    child = cleanup.enter_context(subprocess.Popen(command, env=user.env, **output, **options))
    cleanup.callback(child.kill)
    eventually(lambda: user.ok("list-windows", "--app", child.pid))
    return child


def _start_session(user, runtime):
    log = user.folder / "session.log"

    def start(command, socket=None):
        # Through a shell that returns at once, so that nothing here has to reap it.
        script = f"{command} </dev/null >>{log} 2>&1 &"
        subprocess.run(script, shell=True, env=user.env, cwd="/", check=True)
        eventually(lambda: not socket or (runtime / socket).exists())

    def said(pattern):
        return eventually(lambda: re.search(pattern, log.read_text()), START_SECONDS)

    for bus in ("system", "bus"):
        start(f"dbus-daemon --session --address=unix:path={runtime}/{bus}", bus)
    for setting in (
        "org.gnome.desktop.interface enable-animations false",
        "org.gnome.desktop.interface toolkit-accessibility true",
        "org.gnome.desktop.session idle-delay 0",
        "org.gnome.shell welcome-dialog-last-shown-version '999'",
    ):
        schema, key, value = setting.split()
        assert user.run("set", schema, key, value, program="gsettings").returncode == 0
    start("pipewire", "pipewire-0")
    start("wireplumber")
    start(SHELL)
    user.env["DISPLAY"] = said(r"Using public X11 display (:\d+)")[1]
    said("GNOME Shell started")
    user.env["XAUTHORITY"] = str(next(runtime.glob(".mutter-Xwaylandauth.*")))
    # A session begins in the overview, where no window has the focus.
    shell = ("--session", "--print-reply", "--dest=org.gnome.Shell", "/org/gnome/Shell")
    overview = ("string:org.gnome.Shell", "string:OverviewActive", "variant:boolean:false")
    done = user.run(*shell, "org.freedesktop.DBus.Properties.Set", *overview, program="dbus-send")
    assert done.returncode == 0, done.stderr


def _end_session(runtime):
    """All that was started here has inherited the runtime folder, which is this session's alone."""

    def members():
        mark = f"XDG_RUNTIME_DIR={runtime}"
        everyone = (each.process for each in processes.everyone())
        return [each for each in everyone if mark in processes.environment(each.pid)]

    eventually(lambda: not processes.end(members()) and not members())
