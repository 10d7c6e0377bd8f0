"""The tray, with Qt's QSystemTrayIcon in it."""

import signal

import pytest

from tests.harness import eventually, new_user, open_app
from tests.services import bare_bus


def items(user):
    return user.ok("list-tray")["items"]


@pytest.fixture(params=["services5", "services6"])
def app(desk, request):
    with open_app(desk, request.param) as running:
        running.tell("show_tray")
        eventually(lambda: items(desk))
        yield running
    eventually(lambda: not items(desk))


@pytest.mark.parametrize("toolkit", ["services5", "services6"])
def test_an_app_that_starts_before_anyone_looks_finds_a_tray(toolkit):
    with new_user(desktop=True) as user, open_app(user, toolkit) as app:
        app.tell("show_tray")
        assert eventually(lambda: items(user), 5)[0]["name"] == app.title


def test_an_item_is_listed_with_its_menu_until_it_is_hidden(desk, app):
    [item] = items(desk)
    assert (item["name"], item["tooltip"], item["status"]) == (app.title, "Up to date", "active")
    assert item["menu"] == [
        {"path": "Open my_file", "enabled": True},
        {"path": "Status > Away", "enabled": True, "checked": False},
        {"path": "Sync", "enabled": False},
        {"path": "Quit", "enabled": True},
    ]
    opened = desk.ok("open-system-surface", "--surface", "system-tray")
    assert (opened["surface"], opened["items"]) == ("system-tray", [item])
    app.tell("hide_tray")
    eventually(lambda: not items(desk))


def test_the_app_sees_activation_and_menu_choices(desk, app):
    desk.ok("tray-action", items(desk)[0]["id"])
    app.saw("activated", None)
    desk.ok("tray-action", app.title, "status > away")
    app.saw("chosen", "Away")
    assert items(desk)[0]["menu"][1]["checked"] is True
    desk.fails("ACTION_FAILED", "tray-action", app.title, "Sync")
    desk.fails("ELEMENT_NOT_FOUND", "tray-action", app.title, "Hidden")
    desk.fails("ELEMENT_NOT_FOUND", "tray-action", "absent")
    assert app.settled("chosen") == ["Away"]
    desk.ok("tray-action", app.title, "Quit")
    eventually(lambda: app.process.poll() is not None)


def test_a_hung_app_is_marked_and_sent_nothing(desk, app):
    app.process.send_signal(signal.SIGSTOP)
    [item] = items(desk)
    assert item["unresponsive"] is True
    desk.fails("APP_UNRESPONSIVE", "tray-action", item["id"])
    app.process.send_signal(signal.SIGCONT)
    assert app.settled("activated") == []


def test_other_surfaces_and_headless_callers_are_refused(desk):
    error = desk.fails("INVALID_ARGS", "open-system-surface", "--surface", "dock")
    assert error["details"] == {"supported_surfaces": ["system-tray"], "requested_surface": "dock"}
    desk.fails("POLICY_DENIED", "--headless", "open-system-surface", "--surface", "system-tray")


def test_without_a_watcher_the_error_names_it(user):
    with bare_bus(user) as env:
        opening = ("--headed", "open-system-surface", "--surface", "system-tray")
        error = user.fails("PLATFORM_NOT_SUPPORTED", *opening, env=env)
    assert error["details"] == {"service": "org.kde.StatusNotifierWatcher"}
