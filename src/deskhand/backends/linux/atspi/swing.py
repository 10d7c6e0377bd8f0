"""Swing's controls, which Java's bridge reports unlike any other toolkit's."""

import asyncio
import math
import re
from typing import NamedTuple

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import Role, State, state_bits
from deskhand.backends.linux.atspi.objects import Accessible, path_of
from deskhand.backends.linux.atspi.peer import ACKNOWLEDGE_MS, Peer, expect
from deskhand.backends.linux.atspi.scheduler import Routine, run_routine
from deskhand.backends.linux.dbus.connection import Call, get
from deskhand.backends.protocol import Element, Reply
from deskhand.core.deadline import Deadline

_ROW_ROLES = {Role.LIST: Role.LIST_ITEM, Role.TREE: Role.TREE_ITEM, Role.TREE_ITEM: Role.TREE_ITEM}
_ITEM_ROLES = {Role.CHECK_BOX: Role.CHECK_MENU_ITEM, Role.RADIO_BUTTON: Role.RADIO_MENU_ITEM}
_COMMIT = "notify-field-accept"
_POLL_SECONDS = 0.02
_MAX_TEXT_VERBS = 100


def mend(item: Accessible) -> None:
    """Give it and its children the roles and states that other toolkits would."""
    # A row or a cell has the role of the label that draws it.
    if item.role == Role.LABEL and item.address != item.path:
        item.role = Role.TABLE_CELL
    for child in item.children:
        if child.role == Role.LABEL and child.address == child.path:
            child.role = _ROW_ROLES.get(item.role or 0, child.role)
        if child.role == Role.TREE_ITEM:
            child.states |= State.SELECTABLE
        elif item.role in (Role.MENU, Role.POPUP_MENU):
            child.role = _ITEM_ROLES.get(child.role or 0, child.role)
    if item.role == Role.MENU:
        # It is a button, which is down while the menu is open.
        item.states &= ~State.CHECKED
    elif item.role == Role.SCROLL_BAR:
        # Its arrows are nameless buttons.
        item.children = []
    elif item.role == Role.TEXT and all(each.role == Role.TEXT for each in item.children):
        # The elements of an HTML text repeat it, from wrong offsets.
        item.children = []
    elif item.role == Role.SPIN_BUTTON and re.fullmatch(r"-?[\d.,\s]+", item.text or ""):
        # Its editor would show a text that the spinner has not taken.
        item.children = []
    elif item.role == Role.COMBO_BOX:
        for part in item.children:
            _unhide(part)


def _unhide(item: Accessible) -> None:
    """A closed list is out of view, and can still be chosen from."""
    item.states |= State.VISIBLE
    for child in item.children:
        _unhide(child)


async def set_number(peer: Peer, element: Element, number: float, deadline: Deadline) -> Reply:
    """Not by the Value interface: the bridge passes Java a number where it expects an object."""
    path = element.node.address
    states = await peer.one(
        Call(element.window.address or path, at.ACCESSIBLE, "GetState"), deadline
    )
    # Asking for the focus in any other window would raise that window.
    if element.node.role == "incrementor" and state_bits(expect(states, [0, 0])) & State.ACTIVE:
        editor = await run_routine(peer, _editor(path), deadline)
        if editor and await _focus(peer, editor.path, deadline):
            text = f"{number:.15g}".replace(".", _decimal_mark(element.node.value or ""))
            await peer.send(Call(editor.path, at.EDITABLE_TEXT, "SetTextContents", "s", (text,)))
            return await peer.send(Call(editor.path, at.ACTION, "DoAction", "i", (editor.commit,)))
    return await _step_to(peer, path, number, deadline)


class _Editor(NamedTuple):
    """A spinner's text field. The spinner takes its text only when it commits."""

    path: str
    # The index of the action that commits: whichever field has the focus, not this one.
    commit: int


def _editor(spinner: str) -> Routine[_Editor | None]:
    path = spinner
    for _ in ("panel", "field"):
        [reference] = yield [Call(path, at.ACCESSIBLE, "GetChildAtIndex", "i", (0,))]
        path = path_of(reference) or at.NULL
    [count] = yield [get(path, at.ACTION, "NActions")]
    indices = range(min(expect(count, 0), _MAX_TEXT_VERBS))
    names = yield [Call(path, at.ACTION, "GetName", "i", (index,)) for index in indices]
    return _Editor(path, names.index(_COMMIT)) if _COMMIT in names else None


async def _focus(peer: Peer, path: str, deadline: Deadline) -> bool:
    await peer.send(Call(path, at.COMPONENT, "GrabFocus"))
    patience = Deadline(ACKNOWLEDGE_MS)
    while not patience.expired:
        states = await peer.one(Call(path, at.ACCESSIBLE, "GetState"), deadline)
        if state_bits(expect(states, [0, 0])) & State.FOCUSED:
            return True
        await asyncio.sleep(_POLL_SECONDS)
    return False


async def _step_to(peer: Peer, path: str, number: float, deadline: Deadline) -> Reply:
    """As the arrow keys would, until it is there, passes it or stops moving."""
    reading = get(path, at.VALUE, "CurrentValue")
    now = expect(await peer.one(reading, deadline), number)
    # Its first action goes up, and its second down.
    is_down = number < now
    while not (math.isclose(now, number) or (now < number) == is_down or deadline.expired):
        await peer.send(Call(path, at.ACTION, "DoAction", "i", (int(is_down),)))
        before, now = now, expect(await peer.one(reading, deadline), now)
        if now == before:
            break
    return Reply.ACCEPTED


def _decimal_mark(shown: str) -> str:
    """From what is shown if that tells. A mark before three digits may be one of thousands."""
    return "," if re.search(r",(\d{1,2}|\d{4,})$", shown) else "."


def window_extents(window: str) -> Routine[tuple[int, int, int, int]]:
    """A window has none of its own. Its root pane fills it."""
    [reference] = yield [Call(window, at.ACCESSIBLE, "GetChildAtIndex", "i", (0,))]
    pane = path_of(reference) or window
    [extents] = yield [Call(pane, at.COMPONENT, "GetExtents", "u", (at.SCREEN_COORDINATES,))]
    x, y, width, height = expect(extents, (0, 0, 0, 0))
    return x, y, width, height
