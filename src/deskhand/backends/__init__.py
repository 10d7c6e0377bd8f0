"""One package per platform. Platform types and errors stop here."""

import sys
from collections.abc import Mapping
from typing import TYPE_CHECKING

from deskhand.core.errors import Code, DeskhandError

if TYPE_CHECKING:
    from deskhand.backends.protocol import Backend


def chosen(env: Mapping[str, str]) -> str:
    """The name of the back end that serves this environment."""
    return "linux" if sys.platform == "linux" else "portable"


def connect(env: Mapping[str, str]) -> "Backend":
    """The back end for the desktop that `env` describes. It connects on first use."""
    if sys.platform != "linux":
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"deskhand has no back end for {sys.platform}",
            "It runs on Linux.",
        )
    from deskhand.backends.linux.backend import LinuxBackend

    return LinuxBackend(env)
