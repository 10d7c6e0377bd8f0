"""Limits: --read-only, and the apps that --allow-app and --deny-app keep out of reach."""

import pytest

from deskhand import DeskhandError
from deskhand.core.notifications import Notification
from deskhand.core.tray import TrayItem
from tests.engine.memory.widgets import Button, CheckBox, Field, Label

each_limit = pytest.mark.parametrize(
    "limit",
    [
        {"allow_app": ["shop"]},
        {"deny_app": ["bank"]},
        {"allow_app": ["shop", "bank"], "deny_app": ["bank"]},
    ],
    ids=["allowed", "denied", "both"],
)


def each_command(*commands):
    return pytest.mark.parametrize(("command", "args"), commands, ids=[c[0] for c in commands])


@pytest.fixture
def shop(desktop):
    return desktop.launch(Button("Save"), Field("Name", "Ada"), CheckBox("Gift"))


@pytest.fixture
def bank(desktop, shop):
    """In front of the shop, and covering it."""
    return desktop.launch(Button("Pay"), Field("Amount"), Label("Balance"), name="bank")


def refusal(api, command, **args):
    """The limit that refused it."""
    with pytest.raises(DeskhandError) as caught:
        api.run(command, **args)
    error = caught.value
    assert (error.code, error.details.get("kind"), error.retry) == (
        "POLICY_DENIED",
        "limit",
        "safe",
    )
    return error.details["limit"]


@each_command(
    *((name, {"ref_id": "button"}) for name in ("click", "double-click", "right-click", "hover")),
    *((name, {"ref_id": "checkbox"}) for name in ("check", "uncheck", "toggle")),
    *((name, {"ref_id": "textfield"}) for name in ("clear", "focus", "scroll", "scroll-to")),
    *((name, {"app": "shop"}) for name in ("minimize", "maximize", "close-window", "close-app")),
    ("type", {"ref_id": "textfield", "text": "m"}),
    ("set-value", {"ref_id": "textfield", "value": "Eve"}),
    ("select-text", {"ref_id": "textfield", "text": "A"}),
    ("menu", {"path": "File > Quit"}),
    ("press", {"combo": "ctrl+s"}),
    ("key-down", {"combo": "shift"}),
    ("mouse-click", {"xy": "200,140"}),
    ("move-window", {"x": 5, "y": 7}),
    ("clipboard-set", {"text": "Ada"}),
    ("clipboard-clear", {}),
    ("undo", {"last": 1}),
)
def test_read_only_refuses_a_change(desktop, shop, command, args):
    assert refusal(desktop.api(read_only=True, headed=True), command, **args) == "read_only"
    assert shop.received == []


def test_read_only_admits_reading(desktop, shop):
    desktop.backend.services.clipboard.copy("copied")
    api = desktop.api(read_only=True)
    assert 'button "Save"' in api.run("snapshot", format="text")
    assert api.run("get", ref_id="textfield")["value"] == "Ada"
    assert api.run("is", ref_id="checkbox", property="checked")["result"] is False
    assert api.run("wait", element="button:Save")["found"] is True
    assert api.run("clipboard-get")["text"] == "copied"


def test_installed_only_leaves_actions_alone(desktop, shop):
    desktop.api(installed_only=True).run("click", ref_id="button:Save")
    assert shop.log == [("click", "Save")]


@each_limit
def test_a_permitted_app_can_be_used_and_undone(desktop, shop, bank, limit):
    api = desktop.api(**limit)
    api.run("set-value", ref_id="textfield", app="shop", value="Eve")
    api.run("undo", last=1)
    assert shop.log == [("edit", "Name", "Eve"), ("edit", "Name", "Ada")]


@each_limit
def test_other_apps_are_left_out_of_lists_waits_and_errors(desktop, bank, limit):
    assert [each["name"] for each in desktop.run("list-apps", **limit)["apps"]] == ["shop"]
    assert [each["title"] for each in desktop.run("list-windows", **limit)] == ["Shop"]
    assert desktop.fail("wait", window="Bank", timeout=1000, **limit).code == "TIMEOUT"
    assert desktop.fail("snapshot", app="absent", **limit).details["running"] == ["shop"]


@each_limit
@pytest.mark.parametrize("way", ["name", "pid", "window", "focus", "ref"])
def test_another_app_cannot_be_reached(desktop, bank, limit, way):
    args = {
        "name": {"app": "bank"},
        "pid": {"app": str(bank.process.pid)},
        "window": {"window_id": desktop.run("list-windows", app="bank")[0]["id"]},
        "focus": {},
        "ref": {"ref_id": desktop.ref("button")},
    }[way]
    api, args = desktop.api(**limit), {"ref_id": "button:Pay"} | args
    assert refusal(api, "get", **args) == "apps"
    assert refusal(api, "click", **args) == "apps"
    assert refusal(api, "click", diff=True, **args) == "apps"
    assert bank.received == []


def test_what_was_read_without_a_limit_is_not_served_under_one(desktop, bank):
    assert "Balance" in desktop.run("snapshot", format="text")
    assert refusal(desktop.api(deny_app=["bank"]), "snapshot") == "apps"


def test_an_app_that_starts_during_a_wait_is_limited_too(desktop, clock, shop):
    clock.after(1, lambda: desktop.launch(name="bank"))
    assert desktop.fail("wait", window="Bank", deny_app=["bank"]).code == "TIMEOUT"


@each_command(
    ("press", {"combo": "return"}),
    ("press", {"combo": "alt+tab", "force": True, "app": "shop"}),
    ("key-down", {"combo": "shift"}),
    ("mouse-down", {"xy": "5,40", "app": "shop"}),
    ("mouse-click", {"xy": "200,140"}),
    ("mouse-wheel", {"x": 200, "y": 140}),
    ("hover", {"xy": "200,140"}),
    ("drag", {"from_xy": "200,140", "to_xy": "200,170"}),
    ("clipboard-get", {}),
    ("clipboard-set", {"text": "Ada"}),
    ("clipboard-clear", {}),
    ("screenshot", {"screen": 0}),
    ("journal", {}),
)
def test_what_could_reach_any_app_is_refused(desktop, shop, bank, command, args):
    desktop.backend.services.clipboard.copy("copied")
    assert refusal(desktop.api(allow_app=["shop"], headed=True), command, **args) == "apps"
    assert (shop.received, bank.received, desktop.backend.input.held) == ([], [], [])
    assert desktop.backend.services.clipboard.text == "copied"


def test_input_for_a_named_window_goes_to_that_window(desktop, shop, bank):
    api = desktop.api(allow_app=["shop"], headed=True)
    api.run("mouse-click", xy="5,40", app="shop")
    bank.window.raise_()
    api.run("press", combo="return", app="shop")
    assert (shop.log, bank.received) == ([("click", "Save"), ("press", "Return")], [])


def test_no_picture_is_taken_while_another_app_covers_the_window(desktop, shop, bank):
    api = desktop.api(allow_app=["shop"])
    assert refusal(api, "screenshot", app="shop") == "apps"
    shop.window.raise_()
    assert api.run("screenshot", app="shop")["width"] == shop.window.bounds.width


@each_limit
def test_notifications_and_tray_items_of_other_apps_are_left_out(desktop, bank, limit):
    services = desktop.backend.services
    for number, name in enumerate(["shop", "bank"]):
        services.notifications.showing.append(Notification(number, number, name, "News", "", ()))
        services.tray.showing.append(TrayItem(f"item-{number}", name))
    notifications = desktop.run("list-notifications", **limit)["notifications"]
    assert [each["app_name"] for each in notifications] == ["shop"]
    assert [each["name"] for each in desktop.run("list-tray", **limit)["items"]] == ["shop"]


def test_undo_does_not_reach_another_app(desktop, bank):
    desktop.run("set-value", "textfield", value="100")
    [task] = desktop.api().run("journal", tasks=True)["tasks"]
    api = desktop.api(deny_app=["bank"])
    assert refusal(api, "undo", task=task["task_id"]) == "apps"
    assert api.run("undo", task=task["task_id"], force=True)["complete"] is False
    assert bank["Amount"].value == "100"
