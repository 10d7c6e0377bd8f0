"""One package per platform. Platform types and errors stop here."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from deskhand.core.errors import Code, DeskhandError, invalid

if TYPE_CHECKING:
    from deskhand.backends.protocol import Backend
    from deskhand.core.recording import Watch

_NATIVE = {"linux": "linux", "win32": "portable", "darwin": "portable"}


def chosen(env: Mapping[str, str]) -> str:
    """The name of the back end that serves this environment."""
    if sys.platform not in _NATIVE:
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"deskhand has no back end for {sys.platform}",
            "It runs on Linux, Windows and macOS.",
        )
    name = env.get("DESKHAND_BACKEND") or _NATIVE[sys.platform]
    if name not in (_NATIVE[sys.platform], "portable"):
        raise invalid(f"DESKHAND_BACKEND may be `portable` or unset, not {name!r}")
    return name


def connect(env: Mapping[str, str]) -> "Backend":
    """The back end for the desktop that `env` describes. It connects on first use."""
    if chosen(env) == "linux":
        from deskhand.backends.linux.backend import LinuxBackend

        return LinuxBackend(env)
    from deskhand.backends.portable.backend import PortableBackend

    return PortableBackend(env)


def watcher(env: Mapping[str, str]) -> "Watch":
    """Only `record` needs to be told what a person does, so this is no part of Backend."""
    if sys.platform != "linux":
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"deskhand cannot see a person's clicks and typing on {sys.platform}",
            "Record on Linux, or write the plan with locators from `snapshot`.",
        )
    from deskhand.backends.linux.watcher import watching

    return lambda window, report: watching(env, window, report)
