"""The real keyboard and pointer on sway, with an app as the witness."""

import contextlib
import math

import pytest

from tests.harness import eventually, open_app
from tests.wayland.shared import Witness, inside, kill_engine, sway_user


@pytest.fixture(scope="module")
def desk():
    with sway_user() as user:
        yield user


@pytest.fixture(scope="module")
def shared_witness(desk):
    with contextlib.closing(Witness(desk)) as app:
        yield app


@pytest.fixture
def witness(desk, shared_witness):
    desk.ok("focus-window", "--app", shared_witness.name)
    shared_witness.settled("key")
    shared_witness.forget()
    return shared_witness


def test_keys_arrive_exactly_and_those_that_should_not_go_out_do_not(desk, witness):
    desk.fails("INVALID_ARGS", "press", "ctrl+nosuchkey")
    desk.fails("POLICY_DENIED", "press", "alt+f4")
    desk.fails("POLICY_DENIED", "mouse-move", "--xy", "9,9", "--headless")
    desk.fails("ACTION_NOT_SUPPORTED", "key-down", "世")
    desk.fails("PLATFORM_NOT_SUPPORTED", "key-down", "a", env={"DESKHAND_ENGINE": "inline"})
    for combo in ("ctrl++", "世", "KP_Enter"):
        assert desk.ok("press", combo)["steps"][0]["label"] == "virtual_input.press_key"
    desk.ok("press", "1", env={"DESKHAND_ENGINE": "inline"})
    keys = "+Control_L +Shift_L +plus -plus -Shift_L -Control_L +U+4E16 -U+4E16 +KP_Enter -KP_Enter"
    witness.got("key", [*keys.split(), "+1", "-1"])


@pytest.mark.parametrize("ending", ["limit", "engine stop", "crash"])
def test_what_is_held_is_always_let_go(desk, witness, ending):
    x, y, _, _ = witness.canvas_in()
    limit = 200 if ending == "limit" else 600_000
    desk.ok("mouse-down", "--xy", f"{x + 5},{y + 6}", "--modifiers", "ctrl", "--hold-ms", limit)
    if ending == "crash":
        kill_engine(desk)
    elif ending == "engine stop":
        desk.ok("engine", "stop")
    witness.got("button", [["+1", 5, 6, "ctrl"], ["-1", 5, 6, "ctrl"]])
    witness.got("key", ["+Control_L", "-Control_L"])


def test_the_wheel_turns_each_way(desk, witness):
    where = ("--x", 100, "--y", 100, "--app", witness.name)
    desk.ok("mouse-wheel", *where, "--dy", 2, "--dx", -1)
    desk.ok("mouse-wheel", *where, "--dy", -1, "--dx", 1)
    witness.got("wheel", ["up", "up", "left", "down", "right"])


@pytest.mark.parametrize(
    ("change", "undo"),
    [
        ("nop", "nop"),
        ("floating disable", "floating enable"),
        (
            "output HEADLESS-1 position 0 0; create_output; "
            "output HEADLESS-2 position 1280 100 resolution 1600x1200 scale 2; "
            "move absolute position 1400 200",
            "move absolute position 100 100",
        ),
    ],
    ids=["floating with a shadow", "tiled", "on a second, scaled display"],
)
def test_bounds_pictures_and_clicks_agree(desk, witness, change, undo):
    def agreed():
        [window] = desk.ok("list-windows", *scope)
        box = desk.ok("get", ":Canvas", "--property", "bounds", *scope)["value"]
        seen = witness.canvas_in(*scope)
        corner = box and tuple(box[axis] - window["bounds"][axis] for axis in "xy")
        # Scaling blurs the edge by a pixel.
        return seen and corner and math.dist(seen[:2], corner) <= 1 and box

    scope = ("--app", witness.name)
    inside(desk, "swaymsg", change)
    box = eventually(agreed)
    result = desk.ok("right-click", ":Canvas", *scope)
    inside(desk, "swaymsg", undo)
    assert result["details"]["cover_unchecked"] == ["layer_surfaces", "popups"]
    centre = [box["width"] // 2, box["height"] // 2]
    witness.got("button", [["+3", *centre], ["-3", *centre]])


def test_a_window_that_is_not_in_front_gets_neither_keys_nor_clicks(desk, witness):
    scope = ("--app", witness.name)
    # A floating window stays above a tile, even when the tile has the focus.
    inside(desk, "swaymsg", "floating disable")
    with open_app(desk, "gtk3") as cover:
        cover.tell("form")
        desk.ok("move-window", "--x", 430, "--y", 250, "--app", cover.name)
        error = desk.fails("ACTION_FAILED", "press", "x", *scope, "--headless")
        assert error["details"]["cause"] == "frame_not_active"

        text = "zY@ß🙂 " + "".join(map(chr, range(0x4E00, 0x4E30)))
        desk.ok("type", "textfield:Name", text, "--app", cover.name, "--headed")
        cover.saw("name", text)

        error = desk.fails("ACTION_FAILED", "double-click", ":Canvas", *scope)
        assert error["details"]["kind"] == "pointer_hit_unproven"
        assert desk.ok("screenshot", "covered.png", *scope)["occluded"] is True
    inside(desk, "swaymsg", f"[pid={witness.name}] floating enable")
    assert (witness.settled("key"), witness.events("button")) == ([], [])


def test_a_menu_that_sway_has_moved_is_clicked_on_the_right_item(desk):
    with open_app(desk, "gtk3") as app:
        app.tell("controls")
        scope = ("--app", app.name, "--headed")
        desk.ok("move-window", "--x", 20, "--y", 715, "--app", app.name)
        desk.ok("click", "menuitem:File", *scope)
        assert desk.ok("click", "menuitem:Open", *scope)["steps"][-1]["label"] == "pointer_click"
        app.saw("menu", "Open")


def test_a_gtk4_popover_has_no_known_place_and_is_worked_without_the_pointer(desk):
    with open_app(desk, "gtk4") as app:
        app.tell("controls")
        scope = ("--app", app.name)
        desk.ok("expand", "menubutton:File", *scope)
        error = desk.fails("ACTION_FAILED", "hover", "menuitem:Open", *scope)
        assert error["details"]["kind"] == "pointer_hit_unproven"
        steps = desk.ok("click", "menuitem:Open", "--headed", *scope)["steps"]
        assert [step["label"] for step in steps] == ["Action.DoAction"]
        app.saw("menu", "Open")
