"""Notifications from notify-send, to our own server and to dunst."""

import asyncio
import signal
import socket

import pytest

from deskhand.core.errors import Code, DeskhandError
from deskhand.engine import server
from deskhand.engine.commands.waits import wait
from deskhand.spec.waits import Wait
from tests.harness import SYSTEM_PYTHON, eventually, new_user
from tests.services import VERIFIED, bare_bus, helpers, job_of, on_desktop, output_of

NAME = "org.freedesktop.Notifications"
FLOOD = f"""
from gi.repository import Gio
server = Gio.DBusProxy.new_for_bus_sync(
    Gio.BusType.SESSION, 0, None, "{NAME}", "/org/freedesktop/Notifications", "{NAME}"
)
for number in range(205):
    server.Notify("(susssasa{{sv}}i)", "flood", 0, "", str(number), "x" * 5000, [], {{}}, 0)
"""


def start_dunst(user):
    dunst = user.background(*on_desktop(user, "dunst"))
    ask = ("--print-reply", "--dest=org.freedesktop.DBus", "/", "org.freedesktop.DBus.NameHasOwner")
    eventually(lambda: b"true" in output_of(user, "dbus-send", *ask, f"string:{NAME}"))
    return dunst


@pytest.fixture(scope="module")
def with_dunst():
    with new_user(desktop=True) as user:
        start_dunst(user)
        yield user


@pytest.fixture
def own(desk):
    desk.ok("dismiss-all-notifications")
    return desk


@pytest.fixture
def foreign(with_dunst):
    with_dunst.ok("dismiss-all-notifications")
    return with_dunst


@pytest.fixture(params=["own", "foreign"])
def either(request):
    return request.getfixturevalue(request.param)


def notify(user, app, *words):
    return output_of(user, "notify-send", "-p", "-t", "0", "-a", app, *words).decode().strip()


def ask(user):
    """A sender that waits for the fate of its notification, and prints the button's key."""
    buttons = ("-A", "yes=Install", "-A", "no=Later")
    sender = user.background(*on_desktop(user, "notify-send", "-a", "Updater", *buttons, "Update?"))
    eventually(lambda: titles(user))
    return sender


def titles(user, *filters):
    return [each["title"] for each in user.ok("list-notifications", *filters)["notifications"]]


def test_a_private_desktop_keeps_them_with_no_engine_and_no_process_until_then():
    with new_user(desktop=True) as user:
        assert helpers(user, "notifications.server") == []
        output_of(user, "notify-send", "-t", "1", "-a", "Mail", "héllo 世界", "From Ada")
        assert user.ok("status")["engine"] is None
        note = {"index": 1, "app_name": "Mail", "title": "héllo 世界", "body": "From Ada"}
        assert user.ok("list-notifications") == {"count": 1, "notifications": [note]}
        user.ok("desktop", "stop")
        assert helpers(user, "notifications.server") == []


def test_filters_keep_the_indexes_of_the_whole_list(either):
    first = notify(either, "Mail", "Draft")
    notify(either, "Chat", "Ping", "lunch?")
    notify(either, "Mail", "Invoice")
    assert titles(either) == ["Invoice", "Ping", "Draft"]
    listed = either.ok("list-notifications", "--app", "mail")["notifications"]
    assert [each["index"] for each in listed] == [1, 3]
    assert titles(either, "--text", "LUNCH") == ["Ping"]
    assert titles(either, "--limit", 1) == ["Invoice"]
    notify(either, "Mail", "-r", first, "Sent")
    assert titles(either) == ["Sent", "Invoice", "Ping"]


def test_dismissing_needs_the_right_identity_and_tells_the_sender(either):
    sender = ask(either)
    assert either.run("dismiss-notification", "1").returncode == 2
    for wrong in (
        (2, "--expected-app", "Updater"),
        (1, "--expected-app", "Updater", "--expected-title", "Other"),
        (1, "--expected-title", "Update?", "--app", "Mail"),
    ):
        either.fails("NOTIFICATION_NOT_FOUND", "dismiss-notification", *wrong)
    assert sender.poll() is None
    result = either.ok("dismiss-notification", 1, "--expected-app", "Updater")
    assert result["dismissed"]["actions"] == ["Install", "Later"]
    assert result["disposition"] == VERIFIED
    assert sender.communicate(timeout=30)[0] == b""


def test_dismissing_all_of_one_app_spares_the_others(either):
    for app, title in (("Mail", "One"), ("Chat", "Two"), ("Mail", "Three")):
        notify(either, app, title)
    assert either.ok("dismiss-all-notifications", "--app", "Mail")["dismissed_count"] == 2
    assert titles(either) == ["Two"]


def test_a_button_reaches_the_sender(own):
    sender = ask(own)
    own.fails("ACTION_NOT_SUPPORTED", "notification-action", 1, "Nope", "--expected-app=Updater")
    result = own.ok("notification-action", 1, "Later", "--expected-title", "Update?")
    assert result["action"] == "notification-action"
    assert sender.communicate(timeout=30)[0] == b"no\n"
    assert titles(own) == []


def test_headless_callers_may_look_but_change_nothing(own):
    ask(own)
    for change in (
        ("dismiss-notification", 1, "--expected-app=Updater"),
        ("notification-action", 1, "Later", "--expected-app=Updater"),
        ("dismiss-all-notifications",),
    ):
        own.fails("POLICY_DENIED", "--headless", *change)
    assert titles(own, "--headless") == ["Update?"]


def test_what_is_stored_is_bounded(own):
    output_of(own, SYSTEM_PYTHON, "-c", FLOOD)
    notes = own.ok("list-notifications")["notifications"]
    assert [each["title"] for each in notes] == [str(number) for number in range(204, 4, -1)]
    assert (len(notes[0]["body"]), notes[0]["truncated"]) == (4096, True)
    assert own.ok("dismiss-all-notifications")["dismissed_count"] == 200


def test_a_wait_is_ended_only_by_a_new_match(either):
    env = either.ok("desktop", "env")["env"]

    async def scenario():
        async with job_of(either, env, Wait(notification=True, app="mail", text="done")) as job:
            await job.backend.services.notifications.current(job.deadline)
            await asyncio.to_thread(notify, either, "Mail", "Done before")
            waiting = asyncio.create_task(wait(job, job.command))
            for app, title in (("Chat", "Done"), ("Mail", "Busy"), ("Mail", "Done now")):
                await asyncio.to_thread(notify, either, app, title)
            found = await waiting
        async with job_of(either, env, Wait(notification=True, timeout_ms=50)) as job:
            with pytest.raises(DeskhandError) as expiry:
                await wait(job, job.command)
        return found, expiry.value

    found, expiry = asyncio.run(scenario())
    assert found.keys() == {"condition", "matched", "notification", "elapsed_ms"}
    assert found["notification"] == {"index": 1, "app_name": "Mail", "title": "Done now"}
    assert (expiry.code, expiry.details["predicate"]) == (Code.TIMEOUT, "notification")


def test_with_dunst_the_list_admits_its_gap_and_follows_the_screen(foreign):
    foreign.ok("engine", "stop")
    notify(foreign, "Mail", "Unseen")
    listing = foreign.ok("list-notifications")
    assert (listing["count"], listing["complete"]) == (0, False)
    notify(foreign, "Mail", "Seen")
    assert foreign.ok("dismiss-all-notifications")["dismissed_count"] == 1
    eventually(lambda: output_of(foreign, "dunstctl", "count", "displayed") == b"1\n")
    notify(foreign, "Mail", "Closed by hand")
    assert titles(foreign) == ["Closed by hand"]
    output_of(foreign, "dunstctl", "close-all")
    eventually(lambda: titles(foreign) == [])


def test_an_engine_that_monitors_does_not_idle_out(foreign, monkeypatch):
    env = foreign.ok("desktop", "env")["env"]
    monkeypatch.setattr(server, "IDLE_SECONDS", 0)

    async def scenario(listener):
        async with job_of(foreign, env) as job:
            await job.backend.services.notifications.current(job.deadline)
            engine = server.Engine(job.backend, str(foreign.folder / "lease"))
            serving = asyncio.create_task(server._Server(engine, listener, relay=None).run())
            ended, _ = await asyncio.wait([serving], timeout=0.2)
            job.backend.services.close()
            await asyncio.wait_for(serving, 30)
            return ended

    with socket.socket(socket.AF_UNIX) as listener:
        listener.bind(str(foreign.folder / "engine"))
        assert not asyncio.run(scenario(server.Listener(listener.detach())))


def test_dunst_cannot_be_made_to_press_a_button(foreign):
    sender = ask(foreign)
    press = ("notification-action", 1, "Install", "--expected-app=Updater")
    assert foreign.fails("ACTION_NOT_SUPPORTED", *press)["details"] == {"server": "dunst"}
    assert sender.poll() is None


def test_a_hung_server_times_out_and_a_dead_one_leaves_nothing_listed():
    with new_user(desktop=True) as user:
        dunst = start_dunst(user)
        assert titles(user) == []
        notify(user, "Mail", "Doomed")
        dunst.send_signal(signal.SIGSTOP)
        user.fails("TIMEOUT", "list-notifications", "--timeout-ms", 100)
        dunst.kill()
        dunst.wait()
        start_dunst(user)
        assert titles(user) == []


def test_without_a_server_the_error_names_it(user):
    with bare_bus(user) as env:
        error = user.fails("PLATFORM_NOT_SUPPORTED", "list-notifications", env=env)
    assert error["details"] == {"service": NAME}
