"""Key combinations, as people write them."""

import re
import sys
from collections.abc import Sequence
from typing import NamedTuple

from deskhand.core.errors import Code, DeskhandError, invalid

MODIFIERS = {
    **dict.fromkeys(("ctrl", "control"), "ctrl"),
    **dict.fromkeys(("alt", "option"), "alt"),
    "shift": "shift",
    **dict.fromkeys(("meta", "cmd", "command", "super", "win"), "meta"),
}
# To the names that X11 uses. `delete` is the key so marked on a Mac, as in agent-desktop.
_NAMED = {
    **dict.fromkeys(("return", "enter"), "Return"),
    **dict.fromkeys(("escape", "esc"), "Escape"),
    **dict.fromkeys(("delete", "backspace"), "BackSpace"),
    **{name: name.title() for name in "tab up down left right home end insert menu".split()},
    **{f"f{number}": f"F{number}" for number in range(1, 25)},
    "forwarddelete": "Delete",
    "pageup": "Prior",
    "pagedown": "Next",
    "capslock": "Caps_Lock",
    "printscreen": "Print",
    "space": " ",
    **dict(zip("plus minus equal comma period slash backslash".split(), "+-=,./\\", strict=True)),
    **dict(zip("semicolon quote backtick leftbracket rightbracket".split(), ";'`[]", strict=True)),
    **dict.fromkeys(("super_l", "super_r"), "Super_L"),
}
# These act on the session, not on an app: they close, switch, lock, log out or open a shell.
_SESSION_KEYS: dict[frozenset[str], set[str | None]] = {
    frozenset({"alt"}): {"F2", "F4", "Tab"},
    frozenset({"meta"}): {"l", "d", "Tab", None},
    frozenset({"ctrl", "alt"}): {"t", "l", "BackSpace", "Delete", *(f"F{n}" for n in range(1, 13))},
    frozenset(): {"Super_L"},
}
SELECT_ALL, TO_THE_END = "ctrl+a", "ctrl+end"
if sys.platform == "darwin":
    SELECT_ALL, TO_THE_END = "meta+a", "meta+down"
    _SESSION_KEYS = {
        frozenset({"meta"}): {"q", "Tab", " "},
        frozenset({"meta", "ctrl"}): {"q"},
        frozenset({"meta", "alt"}): {"q", "Escape"},
    }


class Combo(NamedTuple):
    modifiers: tuple[str, ...]
    # One character, or an X keysym name. None for modifiers alone.
    key: str | None

    def __str__(self) -> str:
        return "+".join([*self.modifiers, *filter(None, [self.key])])


def parse_combo(text: str) -> Combo:
    compact = re.sub(r"\s+", "", text)
    # A trailing "+" after a separator, or alone, is the key itself.
    head, key = (compact[:-2], "+") if re.search(r"(^|\+)\+$", compact) else _split_last(compact)
    modifiers = parse_modifiers(head.split("+") if head else [])
    if key.lower() in MODIFIERS:
        return Combo(parse_modifiers([*modifiers, key]), None)
    if not key or not key.isprintable():
        raise invalid(f"The combination {text!r} has no key", "Write it like ctrl+shift+s.")
    if len(key) == 1:
        # Alone, a capital is a capital. After a modifier it is only how the key is marked.
        return Combo(modifiers, key.lower() if modifiers and key.isascii() else key)
    return Combo(modifiers, _NAMED.get(key.lower(), key))


def parse_keys(text: str) -> list[Combo]:
    """Combinations with spaces between them. One may have spaces too, as "ctrl + page up" has."""
    found: list[str] = []
    for word in text.split():
        if found and _continues(found[-1], word):
            found[-1] += word
        else:
            found.append(word)
    return [parse_combo(each) for each in found or [text]]


def _continues(start: str, word: str) -> bool:
    head, key = _split_last(start.lower())
    if not key:
        return head.rpartition("+")[2] in MODIFIERS
    if key in MODIFIERS:
        return word.startswith("+")
    return key not in _NAMED and key + word.lower() in _NAMED


def parse_modifiers(names: Sequence[str]) -> tuple[str, ...]:
    for name in names:
        if name.lower() not in MODIFIERS:
            raise invalid(f"{name!r} is not a modifier", "Use ctrl, alt, shift or meta.")
    return tuple(dict.fromkeys(MODIFIERS[name.lower()] for name in names))


def refuse_session_keys(combo: Combo, held: tuple[str, ...] = ()) -> None:
    modifiers = frozenset((*combo.modifiers, *held))
    if combo.key in _SESSION_KEYS.get(modifiers - {"shift"}, ()):
        raise DeskhandError(
            Code.POLICY_DENIED,
            f"{combo} acts on the whole session, not on an app",
            "Add --force if that is meant. `close-window` and `focus-window` are safer.",
        )


def _split_last(text: str) -> tuple[str, str]:
    head, _, key = text.rpartition("+")
    return head, key
