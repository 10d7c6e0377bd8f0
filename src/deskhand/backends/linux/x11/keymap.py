"""The X11 keymap: which keys give which symbols, read afresh for each command."""

import ctypes
import functools
from collections.abc import Iterable

from deskhand.backends.linux.input import CONTROL_KEYS, MODIFIER_KEYS, Stroke, no_such_key
from deskhand.backends.linux.x11.connection import XConnection
from deskhand.core.errors import Code, DeskhandError

_UNICODE = 0x01000000
_CAPS_LOCK = 2
_GROUP_SHIFT = 13


def keysym(key: str) -> int:
    """Of a character, or of an X keysym name."""
    key = CONTROL_KEYS.get(key, key)
    if len(key) == 1:
        return ord(key) if ord(key) <= 0xFF else _UNICODE + ord(key)
    for spelling in (key, key.lower(), key.title()):
        if found := _names().XStringToKeysym(spelling.encode()):
            return int(found)
    raise no_such_key(key)


class Keymap:
    def __init__(self, x: XConnection) -> None:
        self._x = x
        first = x.setup.min_keycode
        reply = x.core.GetKeyboardMapping(first, x.setup.max_keycode - first + 1).reply()
        self._width = width = reply.keysyms_per_keycode
        symbols = list(reply.keysyms)
        rows = {first + i // width: symbols[i : i + width] for i in range(0, len(symbols), width)}
        state = x.core.QueryPointer(x.root).reply().mask
        self.caps_lock = bool(state & _CAPS_LOCK)
        # Code 8 is not a key to apps that count from the kernel's codes.
        self.spare = [code for code, row in rows.items() if not any(row) and code > first]
        self._borrowed: list[int] = []
        self._strokes: dict[int, Stroke] = {}
        group = state >> _GROUP_SHIFT & 3
        for level in (1, 0):
            for code, row in sorted(rows.items(), reverse=True):
                # The core map shows two layouts in place. In any other, letters are borrowed.
                own = row[2 * group : 2 * group + 2] if group < 2 else []
                pair = own if any(own) else row[:2] if _is_function_key(row[0]) else []
                if level < len(pair) and pair[level]:
                    self._strokes[pair[level]] = Stroke(code, shifted=level == 1)

    def lacks(self, symbol: int) -> bool:
        return symbol not in self._strokes

    def stroke(self, symbol: int) -> Stroke:
        """A symbol that no key gives is put on an unused key, until `restore`."""
        if self.lacks(symbol):
            if not self.spare:
                raise DeskhandError(
                    Code.ACTION_NOT_SUPPORTED,
                    "The keyboard layout lacks a character, and has no unused key to put it on",
                    "Use `clipboard-set` and press ctrl+v.",
                )
            code = self.spare.pop()
            self._x.core.ChangeKeyboardMapping(1, code, self._width, [symbol] * self._width)
            self._borrowed.append(code)
            self._strokes[symbol] = Stroke(code, shifted=False)
        return self._strokes[symbol]

    def codes(self, modifiers: Iterable[str], key: str | None = None) -> list[int]:
        """In the order to press them."""
        last = self.stroke(keysym(key)) if key else None
        names = dict.fromkeys([*modifiers, *(["shift"] if last and last.shifted else [])])
        held = [self.stroke(keysym(MODIFIER_KEYS[name])).code for name in names]
        return [*held, last.code] if last else held

    @property
    def has_borrowed(self) -> bool:
        return bool(self._borrowed)

    def restore(self) -> None:
        for code in self._borrowed:
            self._x.core.ChangeKeyboardMapping(1, code, self._width, [0] * self._width)
        self._x.sync()


def _is_function_key(symbol: int) -> bool:
    return symbol >> 8 in (0xFE, 0xFF) or symbol == ord(" ")


@functools.cache
def _names() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libX11.so.6")
    except OSError:
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            "Named keys need libX11",
            "Run: sudo apt-get install libx11-6",
        ) from None
    library.XStringToKeysym.restype = ctypes.c_ulong
    return library
