"""Private folders, atomic file writes and safe removal."""

import contextlib
import os
import stat
import sys
from collections.abc import Iterator, Mapping
from io import BufferedWriter

from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.host.paths import runtime_path

if sys.platform == "win32":
    from deskhand.host.windows import files as windows

# Paths are strings here: every CLI call loads this module, and pathlib is slow to import.


def private_folder(path: str) -> str:
    """Create the folder if need be, and refuse one that another user could read or redirect."""
    with contextlib.suppress(FileExistsError):
        if sys.platform == "win32":
            windows.make_private(path)
        else:
            os.makedirs(path, mode=0o700)
    found = os.lstat(path)
    if sys.platform == "win32":
        ours, closed = windows.privacy(path) if _is_real_folder(found) else (False, False)
        fix = f'Remove all but yourself from its Security tab; `icacls "{path}"` lists them.'
    else:
        ours, closed = found.st_uid == os.geteuid(), not found.st_mode & 0o077
        fix = f"Run: chmod 700 {path}"
    if not (ours and _is_real_folder(found)):
        raise DeskhandError(
            Code.PERM_DENIED,
            f"{path} is a link, a file or another user's folder",
            "Remove it, or choose another place with DESKHAND_HOME or DESKHAND_RUNTIME_DIR.",
        )
    if not closed:
        raise DeskhandError(Code.PERM_DENIED, f"Other users have access to {path}", fix)
    return path


def is_real_folder(path: str) -> bool:
    """False for a link to one, which on Windows may be a junction that `islink` does not see."""
    try:
        return _is_real_folder(os.lstat(path))
    except OSError:
        return False


def user_home(env: Mapping[str, str]) -> str:
    return env.get("USERPROFILE" if sys.platform == "win32" else "HOME") or os.path.expanduser("~")


def data_folders(env: Mapping[str, str]) -> list[str]:
    """Where a Linux desktop looks for apps, fonts and icons: the user's own folder first."""
    own = env.get("XDG_DATA_HOME") or os.path.join(user_home(env), ".local", "share")
    shared = env.get("XDG_DATA_DIRS") or "/usr/local/share:/usr/share"
    return [own, *filter(None, shared.split(":"))]


def runtime_folder(env: Mapping[str, str]) -> str:
    path = runtime_path(env)
    if not os.path.isabs(path):
        raise invalid(f"DESKHAND_RUNTIME_DIR is not an absolute path: {path!r}")
    return private_folder(path)


@contextlib.contextmanager
def new_file(path: str, mode: int = 0o600) -> Iterator[BufferedWriter]:
    """It overwrites nothing, and goes again if the block fails: a part may pass for the whole."""
    descriptor = os.open(path, os.O_WRONLY | os.O_CREAT | os.O_EXCL, mode)
    try:
        with open(descriptor, "wb") as file:
            yield file
    except BaseException:
        remove_file(path)
        raise


def replace_file(path: str, content: bytes, mode: int = 0o600) -> None:
    """Write so that a reader sees the old content or the new, never a part."""
    draft = os.path.join(os.path.dirname(path), f".draft-{os.urandom(6).hex()}")
    try:
        with new_file(draft, mode) as file:
            file.write(content)
        if sys.platform == "win32":
            windows.patiently(lambda: os.replace(draft, path))
        else:
            os.replace(draft, path)
    except BaseException:
        remove_file(draft)
        raise


def overwrite(path: str, content: bytes) -> None:
    """For a few bytes written under a lock. Renaming over a file makes ext4 wait for the disk."""
    with open(os.open(path, os.O_WRONLY | os.O_CREAT, 0o600), "wb") as file:
        file.write(content)
        file.truncate()


def open_for_appending(path: str) -> int:
    """A descriptor whose every write lands at the end, whoever else is writing."""
    if sys.platform == "win32":
        return windows.open_for_appending(path)
    # Without O_NONBLOCK, opening a named pipe would wait for a reader.
    return os.open(path, os.O_WRONLY | os.O_APPEND | os.O_CREAT | os.O_NONBLOCK, 0o600)


def remove_file(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        if sys.platform == "win32":
            windows.patiently(lambda: os.unlink(path))
        else:
            os.unlink(path)


def remove_tree(path: str) -> None:
    """Remove a folder of ours without following links or entering mounts.

    Desktop portals and GVfs mount the user's own documents inside a runtime folder.
    """
    with contextlib.suppress(FileNotFoundError):
        _remove(path, os.lstat(path).st_dev)


def _remove(path: str, device: int) -> None:
    found = os.lstat(path)
    if not _is_real_folder(found):
        if sys.platform == "win32" and stat.S_ISREG(found.st_mode):
            # Windows keeps a file that is marked read-only.
            os.chmod(path, stat.S_IWRITE)
        os.unlink(path)
    elif found.st_dev == device:
        os.chmod(path, 0o700)
        for name in os.listdir(path):
            with contextlib.suppress(OSError):
                _remove(os.path.join(path, name), device)
        with contextlib.suppress(OSError):
            os.rmdir(path)


def _is_real_folder(found: os.stat_result) -> bool:
    if sys.platform == "win32" and found.st_reparse_tag == stat.IO_REPARSE_TAG_MOUNT_POINT:
        return False
    return stat.S_ISDIR(found.st_mode)
