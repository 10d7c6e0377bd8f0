"""The names of keys, which X11 and Wayland share."""

from typing import NamedTuple

from deskhand.core.errors import DeskhandError, invalid

MODIFIER_KEYS = {"ctrl": "Control_L", "alt": "Alt_L", "shift": "Shift_L", "meta": "Super_L"}
CONTROL_KEYS = {"\n": "Return", "\t": "Tab"}


class Stroke(NamedTuple):
    code: int
    shifted: bool


def no_such_key(key: str) -> DeskhandError:
    return invalid(
        f"There is no key called {key!r}",
        "Use a character, a name such as return, tab, pagedown or f5, or an X keysym name. "
        "For text, use `type`.",
    )
