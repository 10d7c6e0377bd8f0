"""launch --cdp."""

import contextlib
import json
import socket
from http.client import HTTPConnection
from pathlib import Path

import pytest

from deskhand.cli.parser import CommandLine
from tests.harness import APPS, CHROMIUM_OFFLINE, arguments, eventually


def listeners(port):
    """The local addresses, as the kernel prints them."""
    tables = filter(Path.exists, [Path("/proc/net/tcp"), Path("/proc/net/tcp6")])
    rows = (line.split() for table in tables for line in table.read_text().splitlines())
    return {row[1][:-5] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A"}


def pages(port):
    with contextlib.closing(HTTPConnection("127.0.0.1", port)) as connection:
        connection.request("GET", "/json/list")
        return [each["url"] for each in json.load(connection.getresponse())]


@pytest.mark.parametrize(
    ("argv", "port"),
    [
        (["code", "--cdp"], 0),
        (["--cdp", "code"], 0),
        (["code", "--cdp", "--no-attach"], 0),
        (["--cdp", "9333", "code"], 9333),
        (["code", "--cdp=9333"], 9333),
    ],
)
def test_the_port_is_optional(argv, port):
    line = CommandLine()
    line.parse(["launch", *argv])
    assert (line.args["app"], line.args["cdp"]) == ("code", port)


def test_chromium_opens_devtools_on_loopback_and_only_at_its_start(desk):
    url = (APPS / "page.html").as_uri()
    words = arguments(*CHROMIUM_OFFLINE, f"--user-data-dir={desk.folder}/profile", f"--app={url}")
    launched = desk.ok("launch", "chromium", *words, "--cdp", "--timeout", 60_000)
    cdp, port = launched["cdp"], launched["cdp"]["port"]
    assert cdp["http_endpoint"] == f"http://127.0.0.1:{port}"
    assert cdp["websocket_url"].startswith(f"ws://127.0.0.1:{port}/devtools/browser/")
    assert cdp["product"].startswith("Chrome/")
    assert listeners(port) == {"0100007F"}
    eventually(lambda: url in pages(port))
    again = desk.fails("ACTION_FAILED", "launch", "chromium", *words, "--cdp")
    assert again["details"]["kind"] == "cdp_requires_fresh_launch"
    desk.ok("close-app", launched["pid"], "--force")


def test_a_taken_port_or_a_conflicting_switch_starts_nothing(desk):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        error = desk.fails("INVALID_ARGS", "launch", "zenity", "--cdp", taken.getsockname()[1])
    assert error["details"]["kind"] == "cdp_port_in_use"
    error = desk.fails("INVALID_ARGS", "launch", "zenity", "--cdp", "--arg=--remote-debugging-pipe")
    assert error["details"]["kind"] == "cdp_switch_conflict"
    assert desk.ok("list-windows", "--app", "zenity") == []


def test_an_app_without_devtools_is_reported_and_left_running(desk):
    script = desk.home / "plain"
    script.write_text("#!/bin/sh\nexec zenity --info --text=Hello\n")
    script.chmod(0o755)
    error = desk.fails("ACTION_FAILED", "launch", script, "--cdp")
    assert error["details"]["kind"] == "cdp_endpoint_unavailable"
    assert error["disposition"]["retry"] == "unsafe"
    desk.ok("close-app", error["details"]["pid"], "--force")
