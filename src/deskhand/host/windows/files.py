"""Private folders and exclusive files, where modes and flock mean nothing."""

import contextlib
import ctypes
import msvcrt
import os
import sys
import time
from collections.abc import Callable
from typing import TypeVar

from deskhand.core.deadline import Deadline
from deskhand.host.windows import api, security

assert sys.platform == "win32"

T = TypeVar("T")

_SYSTEM, _ADMINISTRATORS = "S-1-5-18", "S-1-5-32-544"
# The last two stand for whoever owns the object.
_TRUSTED = frozenset({_SYSTEM, _ADMINISTRATORS, "S-1-3-0", "S-1-3-4"})
_LOCAL_APP_DATA, _MAX_PATH = 28, 260
_APPEND, _READ_ATTRIBUTES, _READ_CONTROL = 0x4, 0x80, 0x20000
_DELETE, _SYNCHRONIZE = 0x10000, 0x100000
_SHARE_ALL = 7
_OPEN_EXISTING, _OPEN_ALWAYS = 3, 4
_ALLOW_FOLDER, _DELETE_ON_CLOSE = 0x02000000, 0x04000000
_SHARING_VIOLATION = 32
_PATIENCE_MS = 2000


def local_data_folder() -> str:
    """Asked of the system, since callers need not agree on their variables."""
    path = ctypes.create_unicode_buffer(_MAX_PATH)
    api.known_folder(None, _LOCAL_APP_DATA, None, 0, path)
    return path.value


def make_private(path: str) -> None:
    """Create the folder with access rules of its own, which all that is put in it inherits."""
    if os.path.lexists(path):
        return
    os.makedirs(os.path.dirname(path), exist_ok=True)
    accounts = (security.own_account().user, _SYSTEM, _ADMINISTRATORS)
    entries = "".join(f"(A;OICI;FA;;;{account})" for account in accounts)
    with security.attributes(entries) as attributes:
        _on(path, api.create_directory, attributes)


def privacy(path: str) -> tuple[bool, bool]:
    """Whether the folder is this user's, and whether it is closed to other users."""
    with api.closing(_open(path, _READ_CONTROL, _SHARE_ALL, _OPEN_EXISTING, _ALLOW_FOLDER)) as held:
        access = security.access_to(held)
    trusted = _TRUSTED | {security.own_account().user}
    return access.owner in trusted, access.allowed <= trusted


def open_exclusively(path: str) -> int | None:
    """The descriptor of a file that vanishes with it, or None while another has it open."""

    def attempt() -> int | None:
        try:
            handle = _open(path, _DELETE, 0, _OPEN_ALWAYS, _DELETE_ON_CLOSE)
        except PermissionError as failure:
            if failure.winerror == _SHARING_VIOLATION:
                return None
            raise
        return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)

    return patiently(attempt)


def open_for_appending(path: str) -> int:
    """The C runtime seeks and then writes, so two writers could take the same place."""
    handle = _open(path, _APPEND | _READ_ATTRIBUTES | _SYNCHRONIZE, _SHARE_ALL, _OPEN_ALWAYS, 0)
    return msvcrt.open_osfhandle(handle, os.O_NOINHERIT)


def patiently(operation: Callable[[], T]) -> T:
    """Access is also denied, for a moment, to a file that is being read, scanned or deleted."""
    deadline = Deadline(_PATIENCE_MS)
    while not deadline.expired:
        with contextlib.suppress(PermissionError):
            return operation()
        time.sleep(0.005)
    return operation()


def _open(path: str, access: int, share: int, creation: int, flags: int) -> int:
    return _on(path, api.create_file, access, share, None, creation, flags, None)


def _on(path: str, function: api.Function, *arguments: object) -> int:
    try:
        return int(function(path, *arguments))
    except OSError as failure:
        failure.filename = path
        raise
