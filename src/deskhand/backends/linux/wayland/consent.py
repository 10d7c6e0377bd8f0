"""The consent token, with which the RemoteDesktop portal remembers that the person agreed."""

import os
from collections.abc import Mapping
from typing import Literal

import msgspec

from deskhand.host.folders import private_folder, remove_file, replace_file


class _Stored(msgspec.Struct):
    version: Literal[1]
    restore_token: str


def load(env: Mapping[str, str]) -> str | None:
    """A file that is damaged, or of another version, only means that the person is asked again."""
    try:
        with open(_path(env), "rb") as file:
            return msgspec.json.decode(file.read(), type=_Stored).restore_token
    except (OSError, ValueError, msgspec.DecodeError):
        return None


def store(env: Mapping[str, str], token: str | None) -> None:
    if token:
        private_folder(os.path.dirname(_path(env)))
        replace_file(_path(env), msgspec.json.encode(_Stored(1, token)))
    else:
        remove_file(_path(env))


def _path(env: Mapping[str, str]) -> str:
    """Consent belongs to the person's desktop, whichever state folder a caller uses."""
    home = env.get("HOME") or os.path.expanduser("~")
    state = env.get("XDG_STATE_HOME") or os.path.join(home, ".local", "state")
    return os.path.join(state, "deskhand", "remote-desktop.json")
