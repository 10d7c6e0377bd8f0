"""Run by scripts/test-gnome. The tests share one session, and play its person at the dialogs."""

import contextlib
import json
import re
import stat

import pytest

from tests.harness import eventually, open_app
from tests.wayland.gnome import gnome_user
from tests.wayland.session import TOKEN, answering, run_task
from tests.wayland.shared import SUITE_TASKS, Witness, kill_engine, verdicts

DIALOG = ("--app", "xdg-desktop-portal-gnome")


@pytest.fixture(scope="module")
def session():
    with gnome_user() as user:
        yield user


@pytest.fixture
def desk(session):
    """The session, once the person has agreed to real input."""
    answering(session, DIALOG, agree, "press", "ctrl")
    return session


@pytest.fixture
def witness(desk):
    with contextlib.closing(Witness(desk)) as app:
        eventually(lambda: desk.ok("list-windows", "--app", app.name)[0]["is_focused"])
        yield app


def agree(user):
    user.ok("check", "switch:Allow remote interaction", *DIALOG)
    user.ok("click", "button:Share", *DIALOG)


def decline(user):
    user.ok("click", "button:Cancel", *DIALOG)


def portal_remembers(user):
    portal = ("--dest=org.freedesktop.portal.Desktop", "/org/freedesktop/portal/desktop")
    version = ("string:org.freedesktop.portal.RemoteDesktop", "string:version")
    get = ("--session", "--print-reply=literal", *portal, "org.freedesktop.DBus.Properties.Get")
    return int(user.run(*get, *version, program="dbus-send").stdout.split()[-1]) >= 2


def test_consent_is_asked_once_and_a_refusal_is_named(session):
    reply, asked = answering(session, DIALOG, decline, "press", "ctrl")
    assert asked
    assert (reply["error"]["code"], reply["error"]["details"]["kind"]) == (
        "PERM_DENIED",
        "consent_refused",
    )
    assert session.fails("PERM_DENIED", "press", "ctrl")["details"]["kind"] == "consent_pending"
    assert answering(session, DIALOG, agree, "press", "ctrl")[1]
    session.ok("press", "ctrl")

    remembers, token = portal_remembers(session), session.home / TOKEN
    assert token.exists() == remembers
    if remembers:
        assert stat.S_IMODE(token.stat().st_mode) == 0o600
        assert json.loads(token.read_text())["version"] == 1
    for _ in range(2):
        session.ok("engine", "stop")
        assert answering(session, DIALOG, agree, "press", "ctrl")[1] != remembers


def test_a_picture_of_the_screen_guides_the_pointer(desk, witness):
    def shell_asks():
        return desk.ok("find", "--app", "gnome-shell", "--name", "Allow", "--exact")["matches"]

    first = desk.background("screenshot", "first.png")
    eventually(lambda: first.poll() is not None or shell_asks())
    # The shell's own buttons offer no action.
    while first.poll() is None and shell_asks():
        allow = ("is", "button:Allow", "--property", "focused", "--app", "gnome-shell")
        desk.ok("press", "return" if desk.ok(*allow)["result"] else "tab")
    assert json.loads(first.stdout.read())["data"]["width"] == 1280
    x, y, right, bottom = eventually(witness.canvas_in)
    assert (right - x, bottom - y) == (300, 200)
    assert list((desk.home / "Pictures").rglob("*.png")) == []

    witness.forget()
    desk.ok("mouse-click", "--xy", f"{x + 20},{y + 30}", "--modifiers", "ctrl", "--headed")
    desk.ok("mouse-wheel", "--x", x + 9, "--y", y + 9, "--dy", 2, "--dx", 1, "--headed")
    desk.ok("drag", "--from-xy", f"{x + 5},{y + 6}", "--to-xy", f"{x + 90},{y + 80}", "--headed")
    clicks = [["+1", 20, 30, "ctrl"], ["-1", 20, 30, "ctrl"], ["+1", 5, 6], ["-1", 90, 80]]
    witness.got("button", clicks)
    witness.got("wheel", ["up", "up", "right"])


def test_what_gnome_withholds_is_named_and_nothing_is_sent(desk, witness):
    scope = ("--app", witness.name)
    [window] = desk.ok("list-windows", *scope)
    assert (window["bounds_withheld"], "bounds" in window) == (True, False)
    assert desk.ok("get", ":Canvas", "--property", "bounds", *scope)["relative_to"] == "window"
    for withheld, *argv in (
        ("window positions", "double-click", ":Canvas", *scope),
        ("window positions", "mouse-click", "--xy", "5,5", *scope),
        ("window positions", "screenshot", *scope),
        ("window control", "move-window", "--x", 5, "--y", 5, *scope),
        ("window control", "minimize", *scope),
        ("window control", "close-window", *scope),
        ("window control", "close-app", witness.name),
        ("keys that the keyboard layout lacks", "press", "é"),
    ):
        error = desk.fails("PLATFORM_NOT_SUPPORTED", *argv, "--headed")
        assert error["message"].startswith(f"GNOME withholds {withheld}"), argv
        assert error["disposition"]["delivery"] == "not_delivered", argv
    desk.fails("POLICY_DENIED", "mouse-click", "--xy", "640,400")
    assert (witness.settled("key"), witness.events("button")) == ([], [])


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt6"])
def test_keys_go_only_to_the_window_with_the_focus_and_no_text_loses_characters(
    desk, witness, toolkit
):
    with open_app(desk, toolkit) as app:
        app.tell("form")
        eventually(lambda: desk.ok("list-windows", "--app", app.name)[0]["is_focused"])
        desk.fails("PLATFORM_NOT_SUPPORTED", "press", "x", "--app", witness.name, "--headed")
        field = ("textfield:Name", "--app", app.name, "--headed")
        # Only a click gives a GTK4 field the focus, and no click can be aimed here.
        plain = "InsertText" if toolkit == "gtk4" else "RemoteDesktop.type_text"
        for text, label in (("Ada, 1815! ", plain), ("é漢", "InsertText")):
            assert desk.ok("type", *field, text)["steps"][-1]["label"].endswith(label)
        app.saw("name", "Ada, 1815! é漢")
    assert witness.settled("key") == []


def test_a_window_keeps_the_keyboard_while_its_menu_is_open(desk, witness):
    def open_menus():
        return [e for e in desk.ok("list-surfaces", *scope)["surfaces"] if e["type"] == "menu"]

    pid = desk.ok("launch", "mousepad")["pid"]
    scope = ("--app", pid, "--headed")
    try:
        eventually(lambda: desk.ok("list-windows", *scope)[0]["is_focused"])
        desk.fails("ACTION_FAILED", "menu", "Edit > Undo", *scope)
        assert open_menus() == []
        desk.ok("press", "alt+e", *scope)
        eventually(open_menus)
        desk.fails("PLATFORM_NOT_SUPPORTED", "press", "x", "--app", witness.name, "--headed")
        desk.ok("press", "escape", *scope)
        eventually(lambda: not open_menus())
    finally:
        desk.ok("close-app", pid, "--force")
    assert witness.settled("key") == []


@pytest.fixture
def behind(desk):
    """Mousepad's pid, and a form in front of it that has had the latest input."""
    pid = desk.ok("launch", "mousepad")["pid"]
    eventually(lambda: desk.ok("list-windows", "--app", pid)[0]["is_focused"])
    desk.ok("press", "x")
    with open_app(desk, "gtk3") as form:
        form.tell("form")
        eventually(lambda: desk.ok("list-windows", "--app", form.name)[0]["is_focused"])
        desk.ok("type", "textfield:Name", "a", "--app", form.name, "--headed")
        yield pid, form
    desk.ok("close-app", pid, "--force")


def test_a_menu_path_in_a_window_behind_leaves_the_keyboard_where_it_is(desk, behind):
    pid, form = behind
    reply = desk.ok("menu", "File > New", "--app", pid, "--headed")
    assert reply["details"]["caveat"].startswith("Its menu was not opened")
    eventually(lambda: "Untitled 2" in desk.ok("list-windows", "--app", pid)[0]["title"])
    desk.ok("press", "b", "--app", form.name, "--headed")
    form.saw("name", "ab")


def test_a_window_that_only_claims_the_keyboard_is_sent_no_key(desk, behind):
    """Mutter refuses the popup, and GTK3 goes on as if it had the keyboard."""
    pid, form = behind
    desk.ok("click", "menuitem:Edit", "--app", pid, "--headed")
    eventually(lambda: len(desk.ok("list-surfaces", "--app", pid)["surfaces"]) == 2)
    desk.fails("PLATFORM_NOT_SUPPORTED", "press", "x", "--app", pid, "--headed")
    desk.ok("press", "b", "--app", form.name, "--headed")
    form.saw("name", "ab")


def test_a_held_key_is_let_go_when_the_engine_dies(desk, witness):
    desk.ok("key-down", "ctrl", "--hold-ms", 600_000, "--headed")
    kill_engine(desk)
    witness.got("key", ["+Control_L", "-Control_L"])


def test_conformance_fails_nowhere_and_refuses_only_what_is_withheld(desk):
    for check, reason in verdicts(desk, "--headed").items():
        assert re.match("windows|pointer|screenshots|actions.choose_row", check), reason
        assert "withholds" in reason


@pytest.mark.parametrize("name", SUITE_TASKS)
def test_task(desk, name):
    run_task(desk, name)
