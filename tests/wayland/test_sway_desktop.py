"""A private desktop on sway: its life, its windows and its clipboard."""

import contextlib
import os
import signal
from pathlib import Path

import pytest

from deskhand import Desktop
from deskhand.host import processes
from tests.desktop.test_private_desktops import living_in
from tests.harness import eventually, open_app
from tests.wayland.shared import Witness, inside, sway_user, sway_view


@pytest.fixture(scope="module")
def desk():
    with sway_user() as user:
        yield user


def test_sway_is_not_root_gets_no_secrets_and_stops_without_a_trace(user):
    outer = {"DISPLAY": ":7", "TOKEN": "secret"}
    pids = user.ok("desktop", "start", "--wayland", env=outer)["pids"]
    status = Path(f"/proc/{pids['display']}/status").read_text()
    assert "0" not in status.partition("Uid:")[2].split()[:4]
    assert "TOKEN=secret" not in processes.environment(pids["display"])
    script = (
        'eval "$(deskhand desktop env --shell)"; echo "${DISPLAY-none}"; swaymsg -t get_version'
    )
    done = user.run("-c", script, program="sh", env=outer)
    assert (done.returncode, done.stdout.split()[0]) == (0, b"none")
    assert [each["wayland"] for each in user.ok("desktop", "list")["desktops"]] == [True]
    user.fails("ACTION_NOT_SUPPORTED", "desktop", "view")
    user.ok("--desktop", "default", "clipboard-set", "kept by a process")

    user.ok("desktop", "stop")
    assert living_in(user) == []
    assert not any(map(processes.identify, pids.values()))
    assert [path.name for path in (user.folder / "run").rglob("*")] == ["desktops"]


def test_a_crashed_sway_ends_its_engine_and_is_cleared_away(user):
    with Desktop.private(wayland=True, size="900x700", env=user.env) as desktop:
        [display] = desktop.run("list-displays")
        assert display["bounds"] == {"x": 0, "y": 0, "width": 900, "height": 700}
        engine = desktop.run("status")["engine"]["pid"]
        os.kill(desktop.run("desktop list")["desktops"][0]["pids"]["display"], signal.SIGKILL)
        eventually(lambda: not processes.identify(engine))
        assert user.ok("desktop", "list")["desktops"] == []
        assert living_in(user) == []


def test_what_cannot_be_had_is_named(user):
    error = user.fails("PLATFORM_NOT_SUPPORTED", "desktop", "start", "--wayland", env={"PATH": ""})
    assert error["suggestion"].endswith("install dbus sway")
    absent = {"WAYLAND_DISPLAY": str(user.folder / "nothing")}
    assert (
        "nothing cannot be reached"
        in user.fails("PLATFORM_NOT_SUPPORTED", "press", "a", env=absent)["message"]
    )
    user.ok("desktop", "start")
    user.fails("INVALID_ARGS", "desktop", "start", "--wayland")


def test_a_program_that_names_another_compositor_has_left_the_private_desktop(desk):
    elsewhere = desk.ok("desktop", "env")["env"] | {"WAYLAND_DISPLAY": str(desk.folder / "other")}
    desk.fails("POLICY_DENIED", "mouse-move", "--xy", "1,1", env=elsewhere)


def test_windows_go_where_they_are_told_as_far_as_their_app_lets_them(desk):
    with contextlib.closing(Witness(desk)) as app:
        scope = ("--app", app.name)
        desk.ok("move-window", "--x", 40, "--y", 50, *scope)
        desk.ok("resize-window", "--width", 500, "--height", 400, *scope)
        placed = {"x": 40, "y": 50, "width": 500, "height": 400}
        assert sway_view(desk, app.name)["rect"] == placed

        desk.ok("maximize", *scope)
        assert sway_view(desk, app.name)["rect"]["width"] == 1280
        desk.ok("restore", *scope)
        view = sway_view(desk, app.name)
        assert (view["rect"], view["marks"]) == (placed, [])

        desk.ok("minimize", *scope)
        assert sway_view(desk, app.name)["workspace"] == "__i3_scratch"
        desk.fails("ACTION_FAILED", "screenshot", *scope)
        desk.ok("restore", *scope)

        inside(desk, "swaymsg", "floating disable")
        desk.ok("maximize", *scope)
        desk.ok("restore", *scope)
        view = sway_view(desk, app.name)
        assert (view["type"], view["fullscreen_mode"]) == ("con", 0)

        error = desk.fails("PLATFORM_NOT_SUPPORTED", "screenshot", *scope, "--deny-app", "other")
        assert error["details"]["cause"] == "withheld_by_compositor"


@pytest.mark.parametrize("toolkit", ["gtk4", "qt6"])
def test_a_least_size_and_a_modal_dialog_hold_although_sway_knows_neither(desk, toolkit):
    with open_app(desk, toolkit) as app:
        app.tell("form")
        scope = ("--app", app.name)
        # Qt 6.8 takes any size that it is given.
        if toolkit == "gtk4":
            error = desk.fails("ACTION_FAILED", "resize-window", "--width=5", "--height=5", *scope)
            assert error["details"]["observed"]["width"] > 100
        count = desk.ref(app.name, "button", "Count")
        desk.ok("click", "button:Ask", *scope, "--wait-for", "button:Yes")
        error = desk.fails("ACTION_FAILED", "click", count)
        assert error["details"]["cause"] == "blocked_by_modal_dialog"
        assert app.events("clicked") == []


def test_the_clipboard_is_shared_with_other_programs(desk):
    def copy(content, mime_type):
        # It goes on in the background, and would keep our pipes open.
        inside(desk, "sh", "-c", f"wl-copy --type {mime_type} >/dev/null 2>&1", stdin=content)

    text = "é漢🙂\n" * 13_000
    desk.ok("clipboard-set", "--stdin", stdin=text.encode())
    desk.ok("engine", "stop")
    assert inside(desk, "wl-paste", "--no-newline").decode() == text
    desk.ok("clipboard-set", "--file-url", desk.home)
    files = inside(desk, "wl-paste", "--no-newline", "--type", "x-special/gnome-copied-files")
    assert files.decode() == f"copy\n{desk.home.as_uri()}"

    copy(text.encode(), "text/plain")
    eventually(lambda: desk.ok("clipboard-get").get("text") == text)
    copy(b"secret", "x-kde-passwordManagerHint")
    eventually(lambda: desk.ok("clipboard-get").get("withheld"))
    owners = [pid for pid in living_in(desk) if "owner" in processes.command_line(pid)[-2:][0]]
    assert owners == []
