"""DevTools for launch --cdp: the endpoint of a Chromium or Electron app, on loopback only."""

import json
import socket
import time
from collections.abc import Sequence

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind, invalid
from deskhand.spec.apps import DevToolsJson

_LOOPBACK = "127.0.0.1"
# Chromium reads a switch after one dash or two.
_CONFLICTS = ("remote-debugging-", "remote-allow-origins")
# The endpoint opens before the first window, so one that is this late will not come.
_PATIENCE_MS = 5000
_PROBE_SECONDS = 1
_POLL_SECONDS = 0.05
_MAX_REPLY_BYTES = 64 * 1024


def already_running(name: str, pid: int) -> DeskhandError:
    return DeskhandError(
        Code.ACTION_FAILED,
        f"{name} is already running (pid {pid}), and DevTools can only be opened at its start",
        "Close it with `close-app`, then launch it again.",
        kind=Kind.CDP_REQUIRES_FRESH_LAUNCH,
        pid=pid,
    )


def free_port(wanted: int) -> int:
    """The wanted port, or any for 0, once it has proved to be free."""
    try:
        with socket.create_server((_LOOPBACK, wanted)) as probe:
            return int(probe.getsockname()[1])
    except OSError:
        raise invalid(
            f"Port {wanted} is in use, or reserved for the system",
            "Give --cdp no port, and a free one is chosen.",
            kind=Kind.CDP_PORT_IN_USE,
            port=wanted,
        ) from None


def with_switches(arguments: Sequence[str], port: int) -> list[str]:
    for argument in arguments:
        if argument.startswith("-") and argument.lstrip("-").startswith(_CONFLICTS):
            raise invalid(
                f"--cdp cannot be used with --arg {argument.partition('=')[0]}",
                "Leave that argument out: --cdp sets the port and keeps it to this machine.",
                kind=Kind.CDP_SWITCH_CONFLICT,
            )
    own = [f"--remote-debugging-port={port}", f"--remote-debugging-address={_LOOPBACK}"]
    return [*own, *arguments]


def await_endpoint(port: int, pid: int, deadline: Deadline) -> DevToolsJson:
    patience = deadline.at_most(_PATIENCE_MS)
    while not (endpoint := _endpoint(port)):
        if patience.expired:
            raise DeskhandError(
                Code.ACTION_FAILED,
                f"The app is running (pid {pid}), but DevTools does not answer on port {port}",
                "Only Chromium and Electron apps have it, and Chrome only with a profile other "
                "than its default: add --arg=--user-data-dir=FOLDER.",
                kind=Kind.CDP_ENDPOINT_UNAVAILABLE,
                pid=pid,
                port=port,
            )
        time.sleep(_POLL_SECONDS)
    return endpoint


def _endpoint(port: int) -> DevToolsJson | None:
    # Slow to import, and most launches do without. Unlike urllib, it never goes through a proxy.
    from http.client import HTTPConnection, HTTPException

    connection = HTTPConnection(_LOOPBACK, port, timeout=_PROBE_SECONDS)
    try:
        connection.request("GET", "/json/version")
        about = json.loads(connection.getresponse().read(_MAX_REPLY_BYTES))
        return {
            "port": port,
            "http_endpoint": f"http://{_LOOPBACK}:{port}",
            "websocket_url": about["webSocketDebuggerUrl"],
            "product": about["Browser"],
        }
    except (OSError, HTTPException, ValueError, KeyError, TypeError):
        return None
    finally:
        connection.close()
