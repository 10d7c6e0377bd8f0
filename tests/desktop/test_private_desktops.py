"""Private desktops keep to themselves, and leave nothing behind."""

import os
import signal
import subprocess
from pathlib import Path

import pytest

from deskhand.host import processes
from tests.harness import eventually

STATUS = ("--session", "--print-reply=literal", "--dest=org.a11y.Bus", "/org/a11y/bus")


def living_in(user):
    """Every process that has one of the user's folders in its environment."""
    marker = str(user.folder / "run" / "desktops")
    pids = (each.process.pid for each in processes.everyone())
    return [pid for pid in pids if any(marker in entry for entry in processes.environment(pid))]


def inside(user, name, *command, **options):
    return user.run("desktop", "exec", name, "--", *command, **options)


def test_two_desktops_have_their_own_instances_and_stop_without_a_trace(user):
    first, second = (user.ok("desktop", "start", name) for name in ("one", "two"))
    assert user.ok("desktop", "start", "one") | {"started": True} == first
    pids = [user.ok("--desktop", name, "launch", "mousepad")["pid"] for name in ("one", "two")]
    assert pids[0] != pids[1]
    assert [each["pid"] for each in user.ok("list-windows", "--desktop", "two")] == pids[1:]
    daemon = inside(user, "one", "sh", "-c", "setsid sleep 600 >/dev/null 2>&1 & echo $!")
    # A process shows no environment while it is in exec.
    eventually(lambda: int(daemon.stdout) in living_in(user))

    assert user.ok("desktop", "stop", "one")["stopped"] is True
    assert [each["name"] for each in user.ok("desktop", "list")["desktops"]] == ["two"]
    assert user.ok("--desktop", "two", "snapshot", "--app", "mousepad")["complete"]
    user.ok("desktop", "stop", "two")
    assert user.ok("desktop", "stop", "two")["stopped"] is False
    assert living_in(user) == []
    assert [path.name for path in (user.folder / "run").rglob("*")] == ["desktops"]
    for desktop in (first, second):
        assert not Path(f"/tmp/.X11-unix/X{desktop['display'][1:]}").exists()


def test_stop_spares_a_process_that_deskhand_did_not_start(user):
    user.ok("desktop", "start")
    env = user.env | user.ok("desktop", "env")["env"]
    with subprocess.Popen(["cat"], env=env, stdin=subprocess.PIPE) as bystander:
        user.ok("desktop", "stop")
        assert bystander.poll() is None


def test_the_display_needs_its_cookie_has_no_tcp_and_publishes_the_bus(user):
    pids = user.ok("desktop", "start")["pids"]
    assert b"unix:" in inside(user, "default", "xprop", "-root", "AT_SPI_BUS").stdout
    assert inside(user, "default", "env", "XAUTHORITY=/dev/null", "xprop", "-root").returncode == 1
    tables = "".join(path.read_text() for path in Path("/proc/net").glob("tcp*"))
    listening = {f"socket:[{row.split()[9]}]" for row in tables.splitlines()}
    for pid in pids.values():
        assert not listening & {os.readlink(fd) for fd in Path(f"/proc/{pid}/fd").iterdir()}


def test_exec_passes_streams_and_exit_code_and_env_is_fit_for_eval(user):
    display = user.ok("desktop", "start")["display"]
    done = inside(user, "default", "sh", "-c", "cat; exit 7", stdin=b"hello")
    assert (done.stdout, done.returncode) == (b"hello", 7)
    script = 'eval "$(deskhand desktop env --shell)"; echo "$DISPLAY${WAYLAND_DISPLAY-}"'
    done = user.run("-c", script, program="sh", env={"WAYLAND_DISPLAY": "wayland-0"})
    assert done.stdout.decode() == f"{display}\n"
    user.fails("APP_NOT_FOUND", "desktop", "exec", "default", "--", "no-such-program")


def test_the_screen_reader_flag_is_never_turned_on(user):
    user.ok("desktop", "start")
    user.ok("--desktop", "default", "launch", "mousepad")
    user.ok("--desktop", "default", "snapshot")
    ask = ("org.freedesktop.DBus.Properties.Get", "string:org.a11y.Status")
    done = inside(user, "default", "dbus-send", *STATUS, *ask, "string:ScreenReaderEnabled")
    assert done.stdout.split()[-1] == b"false"


def test_a_crashed_desktop_ends_its_engine_and_is_cleared_away(user):
    desktop = user.ok("desktop", "start")
    user.ok("--desktop", "default", "list-apps")
    engine = user.ok("--desktop", "default", "status")["engine"]["pid"]
    os.kill(desktop["pids"]["display"], signal.SIGKILL)
    eventually(lambda: processes.status(engine) is None)
    error = user.fails("PLATFORM_NOT_SUPPORTED", "--desktop", "default", "list-apps")
    assert error["suggestion"] == "Run: deskhand desktop start default"
    assert user.ok("desktop", "list") == {"desktops": []}
    assert living_in(user) == []
    assert not Path(desktop["folder"]).exists()
    assert not Path(f"/tmp/.X11-unix/X{desktop['display'][1:]}").exists()


def test_apps_outlive_a_crash_of_the_window_manager(user):
    desktop = user.ok("desktop", "start")
    user.env["DESKHAND_DESKTOP"] = "default"
    app = user.start("zenity", "--entry")
    os.kill(manager := desktop["pids"]["window_manager"], signal.SIGKILL)
    eventually(lambda: not user.call("list-apps")["ok"])
    assert user.ok("desktop", "start")["pids"]["window_manager"] != manager
    eventually(lambda: user.call("focus-window", "--app", app.pid)["ok"])
    user.ok("type-text", "kept\n", "--app", app.pid)
    assert app.stdout.read() == b"kept\n"


def test_start_names_the_packages_that_are_missing(user):
    error = user.fails("PLATFORM_NOT_SUPPORTED", "desktop", "start", env={"PATH": "/nonexistent"})
    assert error["suggestion"] == "Run: sudo apt-get install dbus openbox x11-utils xvfb"
    user.fails("INVALID_ARGS", "desktop", "start", "../escape")


@pytest.mark.parametrize("layer", ["display", "session bus", "AT-SPI", "window manager"])
def test_doctor_and_status_name_the_first_missing_layer(user, layer):
    desktop = user.ok("desktop", "start")
    env = user.ok("desktop", "env")["env"] | {"DESKHAND_DESKTOP": None}
    assert all(each["ok"] for each in user.ok("doctor", env=env)["layers"])
    assert user.ok("status", env=env)["missing"] is None
    if layer == "window manager":
        processes.end([processes.identify(desktop["pids"]["window_manager"])])
    env |= {
        "display": {"DISPLAY": None},
        "session bus": {"DBUS_SESSION_BUS_ADDRESS": None, "XDG_RUNTIME_DIR": None},
        "AT-SPI": {"AT_SPI_BUS_ADDRESS": f"unix:path={user.folder}/nothing"},
    }.get(layer, {})
    error = user.fails("PLATFORM_NOT_SUPPORTED", "doctor", env=env)
    assert error["details"]["missing"] == layer
    assert "`" in error["suggestion"]
    assert user.ok("status", env=env)["missing"]["fix"] == error["suggestion"]


def test_with_no_desktop_at_all_nothing_is_an_empty_success(user):
    user.fails("PLATFORM_NOT_SUPPORTED", "list-apps")
    user.fails("PERM_DENIED", "list-windows")
    user.fails("PLATFORM_NOT_SUPPORTED", "screenshot")
    assert user.ok("status")["permissions"]["accessibility"]["state"] == "denied"


def test_the_trash_works_for_a_user_who_has_none_yet_and_outlives_the_desktop(user):
    (letter := user.home / "letter.txt").write_text("Dear all")
    user.ok("desktop", "start")
    script = f"from gi.repository import Gio; Gio.File.new_for_path({str(letter)!r}).trash()"
    assert inside(user, "default", "/usr/bin/python3", "-c", script).returncode == 0
    user.ok("desktop", "stop")
    assert [each.read_text() for each in user.home.glob("**/Trash/files/*")] == ["Dear all"]
