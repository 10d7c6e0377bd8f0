"""Held input on X11: keys and buttons that stay down between commands.

XTEST leaves them down when its client dies. So each hold is written on the root window, where
any engine finds it, and has a watchdog: a process that lets go at the limit or on a crash.
"""

import contextlib
import json
from collections.abc import Callable, Iterator
from typing import NamedTuple

import xcffib.xproto as xproto

from deskhand.backends.linux.x11 import xtest
from deskhand.backends.linux.x11.connection import XConnection
from deskhand.backends.linux.x11.xtest import Switch
from deskhand.backends.protocol import Hold
from deskhand.core.process import Process

_PROPERTY = "_DESKHAND_HELD"


class HeldInput(NamedTuple):
    hold: Hold
    switches: list[Switch]
    watchdog: Process


def records(x: XConnection) -> list[HeldInput]:
    with contextlib.suppress(ValueError, TypeError):
        return [
            HeldInput(Hold(*hold), [Switch(*each) for each in switches], Process(*watchdog))
            for hold, switches, watchdog in json.loads(x.raw(x.root, _PROPERTY))
        ]
    return []


def hold(x: XConnection, record: HeldInput) -> None:
    with _editing(x) as held:
        held.append(record)
    xtest.down(x, record.switches)
    x.sync()


def release(x: XConnection, chosen: Callable[[HeldInput], bool]) -> list[HeldInput]:
    with _editing(x) as held:
        ended = [record for record in held if chosen(record)]
        held[:] = [record for record in held if record not in ended]
        needed = {switch for record in held for switch in record.switches}
        for record in reversed(ended):
            xtest.up(x, [switch for switch in record.switches if switch not in needed])
    return ended


def release_unless_held(x: XConnection, switches: list[Switch]) -> None:
    """The server ignores the release of what is not down."""
    with _editing(x) as held:
        needed = {switch for record in held for switch in record.switches}
        xtest.up(x, [switch for switch in switches if switch not in needed])


@contextlib.contextmanager
def _editing(x: XConnection) -> Iterator[list[HeldInput]]:
    """Under a server grab, since watchdogs and engines all write the one property."""
    x.core.GrabServer()
    try:
        held = records(x)
        yield held
        data = json.dumps(held).encode()
        atom = x.atom(_PROPERTY)
        if held:
            replace, string = xproto.PropMode.Replace, xproto.Atom.STRING
            x.core.ChangeProperty(replace, x.root, atom, string, 8, len(data), data)
        else:
            x.core.DeleteProperty(x.root, atom)
    finally:
        x.core.UngrabServer()
        x.sync()
