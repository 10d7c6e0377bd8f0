"""Routes that act through the accessibility API."""

import asyncio
import contextlib

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.details import verbs_of
from deskhand.backends.linux.atspi.objects import resolve
from deskhand.backends.linux.atspi.peer import Peer, expect
from deskhand.backends.linux.atspi.pipeline import converse
from deskhand.backends.linux.atspi.quirks import length_in
from deskhand.backends.linux.atspi.registry import Registry
from deskhand.backends.linux.dbus import Call, get, put
from deskhand.backends.protocol import Element, Reply, Route
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError


class AtspiActor:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    async def invoke(self, element: Element, action: str, deadline: Deadline) -> Route | None:
        peer, path = await self._reach(element, at.ACTION, deadline)
        if path is None:
            return None
        verbs = await converse(peer, verbs_of(path), deadline)
        wanted = at.VERBS[action]
        if action == "Click" and element.node.role == "menuitem":
            wanted += ("select", "showmenu")
        verb = next((verb for verb in wanted if verb in verbs), None)
        if verb is None:
            return None
        call = Call(path, at.ACTION, "DoAction", "i", (verbs.index(verb),))
        delay_ms = peer.toolkit.press_delay_ms if verb in ("click", "press") else 0
        return _route("Action.DoAction", peer, call, delay_ms)

    async def set_text(self, element: Element, text: str, deadline: Deadline) -> Route | None:
        peer, path = await self._reach(element, at.EDITABLE_TEXT, deadline)
        if path is None or not peer.toolkit.writes_text:
            return None
        call = Call(path, at.EDITABLE_TEXT, "SetTextContents", "s", (text,))
        return _route("EditableText.SetTextContents", peer, call)

    async def insert_text(self, element: Element, text: str, deadline: Deadline) -> Route | None:
        peer, path = await self._reach(element, at.EDITABLE_TEXT, deadline)
        if path is None or not peer.toolkit.writes_text:
            return None
        caret_now = get(path, at.TEXT, "CaretOffset")
        caret, count = await peer.ask([caret_now, get(path, at.TEXT, "CharacterCount")], deadline)
        start = caret if expect(caret, -1) >= 0 else expect(count, 0)
        end = start + length_in(peer.toolkit.offset_unit, text)
        length = length_in(peer.toolkit.length_unit, text)

        async def send() -> Reply:
            reply = await peer.send(
                Call(path, at.EDITABLE_TEXT, "InsertText", "isi", (start, text, length))
            )
            # Some fields leave the caret before what was inserted; typing on would reverse it.
            with contextlib.suppress(DeskhandError):
                if reply is Reply.ACCEPTED and await peer.one(caret_now, deadline) == start:
                    await peer.send(Call(path, at.TEXT, "SetCaretOffset", "i", (end,)))
            return reply

        return Route("EditableText.InsertText", send)

    async def set_number(self, element: Element, number: float, deadline: Deadline) -> Route | None:
        peer, path = await self._reach(element, at.VALUE, deadline)
        if path is None:
            return None
        return _route("Value.CurrentValue", peer, put(path, at.VALUE, "CurrentValue", "d", number))

    async def _reach(
        self, element: Element, interface: str, deadline: Deadline
    ) -> tuple[Peer, str | None]:
        """The element's app, and its path if it has the interface at this moment."""
        peer = await self._registry.owner(element.window, deadline)
        path = await converse(peer, resolve(element.node.address), deadline)
        if path is None:
            return peer, None
        interfaces = await peer.one(Call(path, at.ACCESSIBLE, "GetInterfaces"), deadline)
        if interface not in expect(interfaces, []):
            return peer, None
        await peer.prepare_to_send(deadline)
        return peer, path


def _route(label: str, peer: Peer, call: Call, delay_ms: int = 0) -> Route:
    async def send() -> Reply:
        reply = await peer.send(call)
        if reply is Reply.ACCEPTED:
            # The effect is waited out here, under the lock. Until it lands a second press would
            # be lost, and a row that is about to be reused would still pass the identity check.
            await asyncio.sleep(delay_ms / 1000)
            await peer.catch_up()
        return reply

    return Route(label, send)
