"""Folders that only this user may enter, and safe ways to write and remove in them."""

import contextlib
import os
import stat
from collections.abc import Mapping

from deskhand.core.errors import Code, DeskhandError, invalid

# Paths are strings here: every CLI call loads this module, and pathlib is slow to import.


def private_folder(path: str) -> str:
    """Create the folder if need be, and refuse one that another user could read or redirect."""
    with contextlib.suppress(FileExistsError):
        os.makedirs(path, mode=0o700)
    found = os.lstat(path)
    if not stat.S_ISDIR(found.st_mode) or found.st_uid != os.geteuid():
        raise DeskhandError(
            Code.PERM_DENIED,
            f"{path} is a link, a file or another user's folder",
            "Remove it, or choose another place with DESKHAND_HOME or DESKHAND_RUNTIME_DIR.",
        )
    if found.st_mode & 0o077:
        raise DeskhandError(
            Code.PERM_DENIED, f"Other users have access to {path}", f"Run: chmod 700 {path}"
        )
    return path


def runtime_folder(env: Mapping[str, str]) -> str:
    """Where sockets, locks and private desktops live.

    It ignores XDG_RUNTIME_DIR and TMPDIR: those differ inside a private desktop and under MCP
    clients, and all callers must agree on one lock per desktop.
    """
    path = env.get("DESKHAND_RUNTIME_DIR") or f"/tmp/deskhand-{os.geteuid()}"
    if not os.path.isabs(path):
        raise invalid(f"DESKHAND_RUNTIME_DIR is not an absolute path: {path!r}")
    return private_folder(path)


def replace_file(path: str, content: bytes, mode: int = 0o600) -> None:
    """Write so that a reader sees the old content or the new, never a part."""
    draft = os.path.join(os.path.dirname(path), f".draft-{os.urandom(6).hex()}")
    try:
        with open(os.open(draft, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode), "wb") as file:
            file.write(content)
        os.replace(draft, path)
    except BaseException:
        remove_file(draft)
        raise


def overwrite(path: str, content: bytes) -> None:
    """For a few bytes written under a lock. Renaming over a file makes ext4 wait for the disk."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT, 0o600)
    try:
        os.ftruncate(descriptor, os.write(descriptor, content))
    finally:
        os.close(descriptor)


def remove_file(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.unlink(path)


def remove_tree(path: str) -> None:
    """Remove a folder of ours without following links or entering mounts.

    Desktop portals and GVfs mount the user's own documents inside a runtime folder.
    """
    with contextlib.suppress(FileNotFoundError):
        _empty(path, os.lstat(path).st_dev)


def _empty(folder: str, device: int) -> None:
    os.chmod(folder, 0o700)
    for name in os.listdir(folder):
        path = os.path.join(folder, name)
        with contextlib.suppress(OSError):
            found = os.lstat(path)
            if not stat.S_ISDIR(found.st_mode):
                os.unlink(path)
            elif found.st_dev == device:
                _empty(path, device)
    with contextlib.suppress(OSError):
        os.rmdir(folder)
