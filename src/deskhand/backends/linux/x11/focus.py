"""The keyboard focus on X11: keeping it with one window while keys are sent."""

import contextlib
from collections.abc import Iterator

import xcffib
import xcffib.xproto as xproto

from deskhand.backends.linux.x11 import toplevels
from deskhand.backends.linux.x11.connection import XConnection
from deskhand.backends.protocol import Recipient
from deskhand.core.deadline import Deadline, polls
from deskhand.core.process import Process
from deskhand.core.windows import Window, lost_keyboard

# An app takes the focus a moment after the window manager has named its window as active.
_HANDOVER_MS = 500
_PAUSE_MS = 10


@contextlib.contextmanager
def keyboard_kept_by(x: XConnection, recipient: Recipient) -> Iterator[None]:
    """The server attends to no other client meanwhile, so no window can open, close or rise."""
    if recipient is None:
        yield
        return
    for _ in polls(Deadline(_HANDOVER_MS), _PAUSE_MS):
        x.core.GrabServer()
        try:
            if _has_keyboard(x, recipient):
                yield
                return
        finally:
            x.core.UngrabServer()
            x.connection.flush()
    raise lost_keyboard()


def _has_keyboard(x: XConnection, recipient: Window | Process) -> bool:
    pid = (recipient.process if isinstance(recipient, Window) else recipient).pid
    with contextlib.suppress(xcffib.Error):
        windows = _from_focus_upwards(x)
        if isinstance(recipient, Window) and recipient.handle and recipient.kind != "menu":
            if recipient.handle in windows:
                return True
            # Of the app's other windows, only a popup stands for this one.
            windows = [each for each in windows[-1:] if _is_popup(x, each)]
        return any(toplevels.pid_of(x, each) == pid for each in windows)
    return False


def _from_focus_upwards(x: XConnection) -> list[int]:
    """Without the root."""
    window = x.core.GetInputFocus().reply().focus
    if window == xproto.InputFocus.PointerRoot:
        window = x.root
        while child := x.core.QueryPointer(window).reply().child:
            window = child
    found = []
    while window not in (x.root, 0):
        found.append(window)
        window = x.core.QueryTree(window).reply().parent
    return found


def _is_popup(x: XConnection, window: int) -> bool:
    return bool(x.core.GetWindowAttributes(window).reply().override_redirect)
