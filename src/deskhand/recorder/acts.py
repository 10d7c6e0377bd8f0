"""Acts, which join recorded gestures: a click, a stretch of typing, a key that commands."""

import math
from collections.abc import Sequence
from itertools import pairwise

from msgspec import Struct

from deskhand.core.geometry import Point
from deskhand.core.recording import Dismissed, Gesture, Key, Keyed, Pressed, Released
from deskhand.core.vocabulary import BUTTONS, ROWS
from deskhand.recorder.history import History

# A control that changes later than this after the last gesture was changed by its app.
PAUSE = 1.0
_DOUBLE_CLICK = 0.4
_STILL_PIXELS = 8


class Act(Struct):
    start: float
    end: float
    # When the next one starts.
    until: float = math.inf


class TypingAct(Act, kw_only=True):
    keys: list[Keyed]

    @property
    def writes(self) -> list[float]:
        """The times of the keys that may have changed something."""
        return [each.at for each in self.keys if each.key is not Key.TAB]


class KeyAct(Act, kw_only=True):
    """Enter, a shortcut, or the space bar on a button."""

    key: Key


class ClickAct(Act, kw_only=True):
    press: Pressed
    count: int = 1
    dragged_to: Point | None = None


class CloseAct(Act, kw_only=True):
    handle: int


def acts_of(gestures: Sequence[Gesture], history: History) -> list[Act]:
    acts: list[Act] = []
    for gesture in gestures:
        last, at = acts[-1] if acts else None, gesture.at
        match gesture, last:
            case Keyed(), _ if _commands(gesture, history):
                acts.append(KeyAct(at, at, key=gesture.key))
            case Keyed(), TypingAct() if at - last.end < PAUSE:
                last.keys.append(gesture)
                last.end = at
            case Keyed(), _:
                acts.append(TypingAct(at, at, keys=[gesture]))
            case Pressed(), ClickAct() if _continues(last, gesture, history):
                last.count += 1
                last.end = at
            case Pressed(), _:
                acts.append(ClickAct(at, at, press=gesture))
            case Released(), ClickAct():
                last.end = at
                if last.press.button != "wheel" and not _is_still(last.press.point, gesture.point):
                    last.dragged_to = gesture.point
            case Dismissed(), _:
                acts.append(CloseAct(at, at, handle=gesture.handle))
    for act, following in pairwise(acts):
        act.until = following.start
    return acts


def _commands(keyed: Keyed, history: History) -> bool:
    if keyed.key not in (Key.ENTER, Key.SPACE):
        return keyed.key is Key.SHORTCUT
    focus = history.focus_at(keyed.at)
    if keyed.key is Key.SPACE:
        return focus is not None and focus.node.role in BUTTONS
    if focus is None or not focus.node.multiline:
        return True
    # A calculator's display, or a chat's box, could hold lines and takes Enter as a command.
    later = history.since(keyed.at).elements.get(focus.node.address)
    return not later or not (later.node.clipped or "\n" in (later.node.value or ""))


def _continues(click: ClickAct, press: Pressed, history: History) -> bool:
    """Two quick clicks open a row. On a button they are two clicks."""
    first = click.press
    if press.button != first.button or press.at - click.end > _DOUBLE_CLICK:
        return False
    if not _is_still(first.point, press.point):
        return False
    hit = history.before(click.start).hit(first.point, first.handle)
    return press.button == "wheel" or not hit or hit.element.node.role in ROWS | {"cell"}


def _is_still(one: Point, other: Point) -> bool:
    return math.dist(one, other) <= _STILL_PIXELS
