"""Ray cluster: join one, or start a local one that reaches nothing beyond loopback."""

import contextlib
import logging
import os
import signal
import socket
import threading
from collections.abc import Iterator
from typing import Any
from unittest.mock import patch
from urllib.parse import urlsplit

import ray
from ray._private import ray_constants
from ray._private.node import Node

from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.fleet import ray_agents
from deskhand.fleet.outcome import describe
from deskhand.fleet.scratch import scratch_folder

_LOCAL_VARIABLES = {
    # Despite its name, this works on Linux too. Without it Ray swaps 127.0.0.1 for the address
    # that routes to a public resolver, and listens on every interface.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    "RAY_USAGE_STATS_ENABLED": "0",
    # Apps would inherit Ray's low priority, and miss their timeouts on a busy machine.
    "RAY_worker_niceness": "0",
}
# Ray asks a cloud's metadata server about accelerators unless it is told how many there are.
LOCAL_NODE: dict[str, Any] = {
    "num_gpus": 0,
    "resources": {"TPU": 0},
    "include_dashboard": False,
    "object_store_memory": 256 * 2**20,
}
_CONNECT_SECONDS = 10
_in_use = threading.Lock()


@contextlib.contextmanager
def connected(address: str | None, local_cpus: int | None) -> Iterator[None]:
    """Ray, for the length of the block. A connection that the caller made is left as it is."""
    with contextlib.ExitStack() as stack:
        if not _in_use.acquire(blocking=False):
            raise invalid(
                "Another fleet.map is running in this process",
                "Give all the tasks to one call, or call it from another process.",
            )
        stack.callback(_in_use.release)
        if not ray.is_initialized():
            stack.enter_context(_join(address) if address else _start(local_cpus))
        elif address:
            raise invalid(
                "This process is already connected to Ray",
                "Leave out `address` to use that connection, or call ray.shutdown() first.",
            )
        yield


@contextlib.contextmanager
def loopback_only() -> Iterator[None]:
    """A node that starts in this block listens on loopback, and calls nobody."""
    with (
        patch.dict(os.environ, _LOCAL_VARIABLES),
        patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Under `uv run`, Ray would copy the project and install it again for the workers.
        patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False),
        # Even with the dashboard and usage statistics off, this server starts and probes the
        # metadata addresses of three clouds. Ray has no setting for that.
        patch.object(Node, "start_api_server"),
    ):
        yield


@contextlib.contextmanager
def _start(cpus: int | None) -> Iterator[None]:
    with (
        scratch_folder(if_abandoned=ray_agents.END_COMMAND) as folder,
        # Ray would warn on stdout of more workers than CPUs. Outcomes tell of real losses.
        patch("ray._private.worker._worker_logs_enabled", False),
    ):
        try:
            with _connection_to(None, True, num_cpus=cpus, _temp_dir=str(folder), **LOCAL_NODE):
                ray_agents.record(folder)
                yield
        finally:
            ray_agents.end(folder)


def _join(address: str) -> contextlib.AbstractContextManager[None]:
    return _connection_to(address, _answering_host(address) in ("127.0.0.1", "localhost", "::1"))


@contextlib.contextmanager
def _connection_to(address: str | None, loopback: bool, **options: Any) -> Iterator[None]:
    handler = signal.getsignal(signal.SIGTERM)
    try:
        try:
            with loopback_only() if loopback else contextlib.nullcontext():
                ray.init(address or "local", logging_level=logging.ERROR, **options)
        except Exception as fault:
            raise _unusable(address, fault) from fault
        yield
    finally:
        ray.shutdown(wait_for_processes=True)
        # Ray replaces this handler, and never puts it back.
        if handler is not None and threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, handler)


def _answering_host(address: str) -> str | None:
    """Ray itself would try a dead address for many minutes. None if Ray is to find the host."""
    if address == "auto":
        return None
    try:
        parts = urlsplit(address if "://" in address else f"//{address}")
        host, port = parts.hostname, parts.port
    except ValueError:
        host = port = None
    if not host or not port:
        raise invalid(f"Invalid address {address!r}", 'Give "HOST:PORT" or "auto".')
    try:
        socket.create_connection((host, port), _CONNECT_SECONDS).close()
    except (OSError, UnicodeError) as fault:
        raise _unusable(address, fault) from fault
    return host


def _unusable(address: str | None, fault: Exception) -> DeskhandError:
    if address is None:
        return DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"Ray did not start: {describe(fault)}",
            "Fix the cause that it names, or give the `address` of a running cluster.",
        )
    return DeskhandError(
        Code.PLATFORM_NOT_SUPPORTED,
        f"Cannot join the Ray cluster at {address}: {describe(fault.__cause__ or fault)}",
        "Check it with `ray status`, and run this on one of its nodes.",
    )
