"""Desktop services on Windows and macOS, of which there is only the clipboard."""

import asyncio
import sys
from collections.abc import Callable, Mapping, Sequence
from functools import cached_property
from typing import Protocol, TypeVar

from deskhand.backends.protocol import (
    Clip,
    Clipboard,
    ClipKind,
    NoMarker,
    Notifications,
    Reply,
    Route,
    Tray,
)
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind

T = TypeVar("T")


class NativeClipboard(Protocol):
    """A system's own clipboard. Its calls may block."""

    def read(self, kinds: Sequence[ClipKind], deadline: Deadline) -> Clip | None: ...

    def is_empty(self) -> bool: ...

    def replace(self, clip: Clip | None, deadline: Deadline) -> None: ...


class ThreadedClipboard:
    def __init__(self, native: NativeClipboard) -> None:
        self._native = native

    async def read(self, kinds: Sequence[ClipKind], deadline: Deadline) -> Clip | None:
        return await _within(deadline, lambda: self._native.read(kinds, deadline))

    async def primary(self, deadline: Deadline) -> None:
        return None

    async def is_empty(self, deadline: Deadline) -> bool:
        return await _within(deadline, self._native.is_empty)

    async def write(self, clip: Clip, deadline: Deadline) -> Route:
        return self._replacing("clipboard_write", clip, deadline)

    async def clear(self, deadline: Deadline) -> Route:
        return self._replacing("clipboard_clear", None, deadline)

    def _replacing(self, label: str, clip: Clip | None, deadline: Deadline) -> Route:
        async def send() -> Reply:
            await _within(deadline, lambda: self._native.replace(clip, deadline))
            return Reply.ACCEPTED

        return Route(label, send)


class PortableServices:
    monitoring = False
    marker = NoMarker()

    def __init__(self, env: Mapping[str, str]) -> None:
        self._env = env
        self._closers: list[Callable[[], None]] = []

    @cached_property
    def clipboard(self) -> Clipboard:
        if sys.platform == "win32":
            from deskhand.backends.portable.systems.windows_clipboard import WindowsClipboard

            return ThreadedClipboard(WindowsClipboard())
        elif sys.platform == "darwin":  # noqa: RET505
            from deskhand.backends.portable.systems.macos_clipboard import MacClipboard

            return ThreadedClipboard(MacClipboard())
        else:
            from deskhand.backends.linux.clipboard.client import X11Clipboard
            from deskhand.backends.linux.x11.server import XServer

            server = XServer(self._env, asyncio.Event())
            self._closers.append(server.close)
            return X11Clipboard(self._env, server)

    @property
    def notifications(self) -> Notifications:
        raise _unsupported("notifications")

    @property
    def tray(self) -> Tray:
        raise _unsupported("tray")

    def close(self) -> None:
        for close in self._closers:
            close()


def _unsupported(feature: str) -> DeskhandError:
    return DeskhandError(
        Code.PLATFORM_NOT_SUPPORTED,
        f"The back end for Windows and macOS has no {feature}",
        "`deskhand verify` shows what works here.",
    )


async def _within(deadline: Deadline, call: Callable[[], T]) -> T:
    try:
        return await asyncio.wait_for(asyncio.to_thread(call), deadline.remaining + 1)
    except TimeoutError:
        raise DeskhandError(
            Code.TIMEOUT,
            "The program that owns the clipboard does not answer",
            "Copy something else, or raise --timeout-ms.",
            kind=Kind.DEADLINE,
        ) from None
