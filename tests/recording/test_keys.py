"""What is kept of the X events that an app gets."""

import struct

from deskhand.backends.linux.x11.xrecord import Decoder
from deskhand.core.recording import Key

KEYSYMS = {10: ord("s"), 11: ord("v"), 12: 0xFF0D, 13: 0xFFE3, 14: 0xFFE9}
S, V, RETURN, CONTROL, ALT = KEYSYMS
DOWN, UP, FOCUS_OUT, XINPUT = 2, 3, 10, 131


def keys(*events):
    data = b"".join(struct.pack("=BB6xH6xI12x", 35, XINPUT, *event) for event in events)
    signals = Decoder(KEYSYMS, XINPUT, close_request=1).signals(data, delivered=True)
    return [signal.key for signal in signals if signal]


def test_a_key_is_only_its_purpose():
    assert keys((DOWN, S), (DOWN, V), (DOWN, RETURN)) == [Key.EDIT, Key.EDIT, Key.ENTER]


def test_pasting_is_editing_and_saving_is_not():
    held = [(DOWN, CONTROL), (DOWN, V), (DOWN, S), (UP, CONTROL), (DOWN, S)]
    assert keys(*held) == [Key.EDIT, Key.SHORTCUT, Key.EDIT]


def test_a_modifier_let_go_in_another_app_is_not_held_for_ever():
    assert keys((DOWN, ALT), (FOCUS_OUT, 0), (DOWN, S)) == [Key.EDIT]
