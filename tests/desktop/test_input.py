"""The real keyboard and pointer, with xev as the witness."""

import contextlib
import os
import re
import signal
import threading

import pytest

from tests.harness import APPS, SYSTEM_PYTHON, eventually, open_app

EVENT = re.compile(
    r"(\w+) event,.*?root:\((-?\d+),(-?\d+)\),\s+state (0x\w+), "
    r"(?:button (\d+)|keycode \d+ \(keysym \w+, (\w+)\))?",
    re.DOTALL,
)


class Xev:
    """A window with no accessibility tree, which prints all the input that it gets."""

    def __init__(self, desk):
        command = ("xev", "-geometry", "400x300+100+100", "-event", "keyboard", "-event", "mouse")
        self.process = desk.background("desktop", "exec", "test", "--", "stdbuf", "-oL", *command)
        self.name = str(self.process.pid)
        self._lines = []
        self._reader = threading.Thread(target=lambda: self._lines.extend(self.process.stdout))
        self._reader.start()
        self.window = desk.ok("wait", "--window", "Event Tester")["window"]
        desk.ok("focus-window", "--app", self.name)

    def events(self, *kinds):
        found = (EVENT.match(block) for block in b"".join(self._lines).decode().split("\n\n"))
        return [
            (each[1], each[6] or int(each[5] or 0), int(each[2]), int(each[3]), int(each[4], 16))
            for each in found
            if each and each[1] in kinds
        ]

    def keys(self, count):
        def enough():
            found = self.events("KeyPress", "KeyRelease")
            return len(found) >= count and [
                ("+" if e[0] == "KeyPress" else "-") + e[1] for e in found
            ]

        return eventually(enough)

    def buttons(self, count):
        kinds = ("ButtonPress", "ButtonRelease")
        return eventually(lambda: len(self.events(*kinds)) >= count and self.events(*kinds))


@pytest.fixture
def xev(desk):
    witness = Xev(desk)
    yield witness
    desk.ok("release-input")
    witness.process.kill()
    witness._reader.join()
    eventually(lambda: not desk.ok("list-windows", "--app", witness.name))


def keymap(desk):
    script = "from deskhand.backends.linux.x11 import connection, keymap; import os; "
    script += "print(keymap.Keymap(connection.XConnection(os.environ)).spare)"
    return desk.run("desktop", "exec", "test", "--", "python", "-c", script).stdout


@pytest.mark.parametrize(
    ("combo", "keys"),
    [
        ("Ctrl + S", ["+Control_L", "+s", "-s", "-Control_L"]),
        ("A", ["+Shift_L", "+A", "-A", "-Shift_L"]),
        ("delete", ["+BackSpace", "-BackSpace"]),
        ("forwarddelete", ["+Delete", "-Delete"]),
        ("KP_Enter", ["+KP_Enter", "-KP_Enter"]),
        ("ctrl++", ["+Control_L", "+Shift_L", "+plus", "-plus", "-Shift_L", "-Control_L"]),
        ("世", ["+U4E16", "-U4E16"]),
    ],
)
def test_press_sends_exactly_the_combination_and_leaves_the_keymap_alone(desk, xev, combo, keys):
    before = keymap(desk)
    result = desk.ok("press", combo, "--app", xev.name, "--headless")
    assert result["steps"][0]["label"] == "XTEST.press_key"
    assert xev.keys(len(keys)) == keys
    assert keymap(desk) == before != b""


def test_keys_that_should_not_go_out_do_not(desk, xev):
    desk.fails("POLICY_DENIED", "press", "alt+f4")
    desk.fails("INVALID_ARGS", "press", "ctrl+nosuchkey")
    desk.fails("POLICY_DENIED", "key-down", "shift", "--headless")
    desk.ok("key-down", "alt")
    desk.fails("POLICY_DENIED", "press", "f4")
    desk.ok("key-up", "alt")
    with open_app(desk, "gtk3") as other:
        desk.ok("focus-window", "--app", other.name)
        error = desk.fails("ACTION_FAILED", "press", "x", "--app", xev.name, "--headless")
        assert error["details"]["cause"] == "frame_not_active"
        desk.ok("press", "y", "--app", xev.name)
    assert xev.keys(4) == ["+Alt_L", "-Alt_L", "+y", "-y"]


@pytest.mark.parametrize("ending", ["key-up", "limit", "session end", "crash", "inline"])
def test_a_held_key_is_always_let_go(desk, xev, ending):
    session = desk.ok("session", "start")["session_id"]
    limit = 300 if ending in ("limit", "inline") else 600_000
    env = {"DESKHAND_ENGINE": "inline"} if ending == "inline" else {}
    desk.ok("key-down", "shift", "--hold-ms", limit, "--session", session, env=env)
    if limit > 300:
        desk.ok("release-input")
        desk.ok("press", "a")
        assert xev.keys(3) == ["+Shift_L", "+A", "-A"]
    if ending == "key-up":
        desk.ok("key-up", "shift")
    elif ending == "session end":
        desk.ok("session", "end", session)
    elif ending == "crash":
        os.kill(desk.ok("status")["engine"]["pid"], signal.SIGKILL)
    eventually(lambda: xev.keys(1)[-1] == "-Shift_L")
    assert desk.ok("key-up", "shift")["steps"][0]["outcome"] == "skipped"


def test_clicks_and_the_wheel_arrive_where_and_as_they_were_asked(desk, xev):
    click = ("mouse-click", "--xy", "200,220", "--button", "right", "--modifiers", "ctrl")
    result = desk.ok(*click, "--count", 2)
    assert result["target"] == {"kind": "pointer", "point": {"x": 200.0, "y": 220.0}}
    desk.ok("mouse-wheel", "--x", 210, "--y", 230, "--dy", 1, "--dx", -1)
    presses = [event[1:] for event in xev.buttons(8) if event[0] == "ButtonPress"]
    assert presses == [(3, 200, 220, 4), (3, 200, 220, 4), (4, 210, 230, 0), (6, 210, 230, 0)]
    assert desk.ok("hover", "--xy", "5,6")["action"] == "mouse-move"
    assert desk.x("getmouselocation").startswith("x:5 y:6 ")
    desk.fails("INVALID_ARGS", "mouse-move", "--xy", "5000,5")
    desk.fails("POLICY_DENIED", "mouse-move", "--xy", "9,9", "--headless")


def test_a_drag_and_a_held_button_move_while_down(desk, xev):
    desk.ok("drag", "--from-xy", "150,200", "--to-xy", "300,250", "--duration", 100)
    desk.ok("mouse-down", "--xy", "160,210", "--button", "middle")
    desk.ok("mouse-up", "--xy", "170,215", "--button", "middle")
    assert [event[:4] for event in xev.buttons(4)] == [
        ("ButtonPress", 1, 150, 200),
        ("ButtonRelease", 1, 300, 250),
        ("ButtonPress", 2, 160, 210),
        ("ButtonRelease", 2, 170, 215),
    ]
    assert len([event for event in xev.events("MotionNotify") if event[4] & 0x100]) >= 5


def test_an_app_with_no_tree_is_worked_through_its_picture(desk, xev):
    error = desk.fails("ACTION_NOT_SUPPORTED", "find", "--role", "button", "--app", xev.name)
    assert f"screenshot --window-id {xev.window['id']}" in error["suggestion"]
    desk.ok("move-window", "--x", 500, "--y", 300, "--app", xev.name)
    picture = desk.ok("screenshot", "--window-id", xev.window["id"])
    desk.ok("mouse-click", "--xy", "120,150", "--window-id", picture["window_id"])
    assert xev.buttons(1)[0][2:4] == (picture["bounds"]["x"] + 120, picture["bounds"]["y"] + 150)
    desk.fails("INVALID_ARGS", "mouse-click", "--xy", "450,5", "--window-id", picture["window_id"])


def test_typing_follows_the_live_layout_and_caps_lock(desk):
    def layout(name):
        command = ("desktop", "exec", "test", "--", "setxkbmap", name)
        assert desk.run(*command).returncode == 0

    text = "zY@ß; " + "".join(map(chr, range(0x4E00, 0x4E30)))
    with open_app(desk, "gtk3") as app:
        app.tell("form")
        layout("de")
        desk.ok("press", "capslock")
        try:
            result = desk.ok("type", "textfield:Name", text, "--app", app.name, "--headed")
        finally:
            desk.ok("press", "capslock")
            layout("us")
        assert result["steps"][-1]["mechanism"] == "physical_synthetic"
        app.saw("name", text)


def test_slow_typing_and_text_that_would_act_as_commands(desk):
    with open_app(desk, "gtk3") as app:
        app.tell("form")
        app.forget()
        field = ("textfield:Name", "--app", app.name)
        assert desk.ok("type", *field, "abc", "--interval-ms", 5, "--headless")["keystrokes"] == 3
        assert app.settled("name") == ["a", "ab", "abc"]
        desk.fails("INVALID_ARGS", "type", *field, "x\ty", "--headed")
        assert app.settled("name")[-1] == "abc"


def test_a_covered_element_is_not_clicked(desk):
    with open_app(desk, "chromium") as app:
        veil = "<div role=alert aria-label=Veil style='position: fixed; inset: 0'>Wait</div>"
        app.tell("html", f"<button onmousedown='report(`pad`)'>Under</button>{veil}")
        desk.ok("wait", "--app", app.name, "--text", "Wait")
        error = desk.fails("ACTION_FAILED", "double-click", "button:Under", "--app", app.name)
        assert error["details"]["kind"] == "pointer_hit_unproven"
        assert error["disposition"]["delivery"] == "not_delivered"
        assert app.settled("pad") == []


def test_an_element_beyond_the_screens_edge_is_not_clicked(desk):
    with open_app(desk, "gtk4") as app:
        app.tell("form")
        desk.ok("move-window", "--x", 1230, "--y", 50, "--app", app.name)
        error = desk.fails("ACTION_FAILED", "double-click", "button:Play", "--app", app.name)
        assert error["details"]["kind"] == "pointer_hit_unproven"
        assert app.settled("clicked") == []


def test_the_right_box_is_checked_although_gtk4_may_misplace_it(desk):
    with open_app(desk, "gtk4") as app:
        app.tell("padded")
        desk.ok("check", "checkbox:D", "--app", app.name, "--timeout-ms", 20_000)
        assert [app.settled(name) for name in "ABCDE"] == [[], [], [], [True], []]
        assert desk.ok("get", "textfield", "--app", app.name)["value"] == ""


def test_a_click_on_the_field_of_a_combo_box_chooses_nothing(desk):
    with open_app(desk, "gtk3") as app:
        app.tell("editable_combo")
        assert (
            desk.ok("click", "textfield", "--app", app.name)["steps"][-1]["label"]
            == "pointer_click"
        )
        assert app.settled("fruit") == []


def test_a_real_click_on_a_row_misses_the_buttons_in_it(desk):
    with open_app(desk, "gtk4") as app:
        app.tell("people", "list", ["A name that pushes on to the middle", "Bob"])
        desk.ok("click", "row:middle", "--app", app.name)
        assert desk.ok("is", "row:middle", "--property", "selected", "--app", app.name)["result"]
        assert app.settled("deleted") == []


def test_a_real_click_in_a_gtk4_popover_lands_on_its_item(desk):
    with open_app(desk, "gtk4") as app:
        app.tell("controls")
        for item in ("Export", "Open"):
            assert desk.ok("expand", "menubutton:File", "--app", app.name)["surfaces"]
            argv = ("click", f"menuitem:{item}", "--app", app.name, "--headed")
            assert desk.ok(*argv, "--wait-for-gone", "menuitem")["after_action"]["steps"] == [
                {
                    "label": "pointer_click",
                    "mechanism": "physical_synthetic",
                    "outcome": "succeeded",
                }
            ]
            app.saw("menu", item)


def test_a_gtk4_popover_that_has_closed_covers_nothing(desk):
    with desk.start(SYSTEM_PYTHON, APPS / "popover_app.py") as app, contextlib.ExitStack() as stack:
        stack.callback(app.kill)
        scope = ("--app", app.pid)
        # GTK 4.8 may lose the next click, if a menu has opened and closed under a resting pointer.
        desk.ok("mouse-move", "--xy", "1,1")
        desk.ok("click", "menubutton:More", *scope, "--wait-for", "menuitem")
        desk.ok("click", "menuitem:Item 0", *scope, "--wait-for-gone", "menuitem")
        reply = desk.ok("click", "button:Beneath", *scope, "--headed")
        assert [step["label"] for step in reply["steps"]] == ["pointer_click"]
        assert app.stdout.readline() == b"Beneath\n"


def test_a_slider_is_dragged_by_its_locator(desk):
    with open_app(desk, "gtk3") as app:
        app.tell("form")
        desk.ok("drag", "--from", "slider:Volume", "--to", "button:Count", "--app", app.name)
        eventually(lambda: len(app.events("volume")) > 3)
        assert app.settled("clicked") == []


@pytest.mark.parametrize("words", [("press", "a"), ("type-text", "secret")])
def test_keys_are_held_back_from_a_window_that_has_just_taken_the_focus(desk, xev, words):
    with open_app(desk, "gtk3") as app:
        desk.ok("focus-window", "--app", app.name)
        meant = desk.x("getactivewindow")
        desk.ok("focus-window", "--app", xev.name)
        # As in the moment before the window manager has told of the change.
        naming = ("-f", "_NET_ACTIVE_WINDOW", "32c", "-set", "_NET_ACTIVE_WINDOW", meant)
        assert desk.run("desktop", "exec", "test", "--", "xprop", "-root", *naming).returncode == 0
        error = desk.fails("ACTION_FAILED", *words, "--app", app.name)
        assert "took the focus" in error["message"]
        desk.x("key", "z")
        assert xev.keys(2) == ["+z", "-z"]
