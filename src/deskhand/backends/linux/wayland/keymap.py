"""The Wayland keymap: which keys give which symbols, as libxkbcommon reads it."""

import ctypes
import functools
from ctypes import POINTER, byref, c_char_p, c_uint32, c_void_p

from deskhand.backends.linux.input import CONTROL_KEYS, Stroke, no_such_key
from deskhand.core.errors import Code, DeskhandError

_TEXT_FORMAT = 1
_ANY_CASE = 1
# XKB counts keys from 8, and the kernel from 0.
KERNEL_OFFSET = 8


def keysym(key: str) -> int:
    """Of a character, or of an X keysym name."""
    key, xkb = CONTROL_KEYS.get(key, key), _library()
    if len(key) == 1:
        found = xkb.xkb_utf32_to_keysym(ord(key))
    else:
        name = key.encode()
        found = xkb.xkb_keysym_from_name(name, 0) or xkb.xkb_keysym_from_name(name, _ANY_CASE)
    if not found:
        raise no_such_key(key)
    return int(found)


def strokes(keymap: bytes, levels: int) -> dict[int, Stroke]:
    """The symbols on the first levels of any of its layouts, with the kernel's key codes."""
    xkb = _library()
    context = c_void_p(xkb.xkb_context_new(0))
    if not context:
        raise _missing("xkb-data")
    compiled = c_void_p(xkb.xkb_keymap_new_from_string(context, keymap, _TEXT_FORMAT, 0))
    xkb.xkb_context_unref(context)
    if not compiled:
        raise _missing("xkb-data")
    found: dict[int, Stroke] = {}
    symbols = POINTER(c_uint32)()
    for level in range(levels):
        for code in range(KERNEL_OFFSET + 1, xkb.xkb_keymap_max_keycode(compiled) + 1):
            for layout in range(xkb.xkb_keymap_num_layouts_for_key(compiled, code)):
                place = (compiled, code, layout, level)
                if xkb.xkb_keymap_key_get_syms_by_level(*place, byref(symbols)) == 1:
                    found.setdefault(symbols[0], Stroke(code - KERNEL_OFFSET, shifted=level == 1))
    xkb.xkb_keymap_unref(compiled)
    return found


@functools.cache
def _library() -> ctypes.CDLL:
    try:
        library = ctypes.CDLL("libxkbcommon.so.0")
    except OSError:
        raise _missing("libxkbcommon0") from None
    library.xkb_context_new.restype = library.xkb_keymap_new_from_string.restype = c_void_p
    library.xkb_keysym_from_name.argtypes = (c_char_p, c_uint32)
    return library


def _missing(package: str) -> DeskhandError:
    return DeskhandError(
        Code.PLATFORM_NOT_SUPPORTED,
        f"Keys on Wayland need {package}",
        f"Run: sudo apt-get install {package}",
    )
