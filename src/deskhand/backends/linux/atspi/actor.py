"""AT-SPI actions: routes that click, write, select, focus and scroll with no real input."""

import asyncio
import contextlib
from array import array
from bisect import bisect_left
from collections.abc import Callable
from functools import partial
from typing import NamedTuple

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi import scrollbars, selection, swing
from deskhand.backends.linux.atspi.details import text_of, usual_verbs, verbs_of
from deskhand.backends.linux.atspi.formatting import runs_of
from deskhand.backends.linux.atspi.objects import is_real, path_of, resolve
from deskhand.backends.linux.atspi.peer import ACKNOWLEDGE_MS, Peer, expect
from deskhand.backends.linux.atspi.quirks import Toolkit, length_in
from deskhand.backends.linux.atspi.registry import Registry
from deskhand.backends.linux.atspi.scheduler import Routine, run_routine
from deskhand.backends.linux.atspi.sheets import AtspiSheet
from deskhand.backends.linux.dbus.connection import Call, get, put
from deskhand.backends.protocol import (
    Edge,
    Element,
    Formatting,
    Operation,
    Passage,
    Reply,
    Route,
    Scroller,
    Span,
)
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.core.tree import NodePath

_LABELS = {
    Operation.INVOKE: "Action.DoAction",
    Operation.INSERT_TEXT: "EditableText.InsertText",
    Operation.SELECT: "Selection.SelectChild",
    Operation.SELECT_TEXT: "Text.AddSelection",
    Operation.FOCUS: "Component.GrabFocus",
    Operation.REVEAL: "Component.ScrollTo",
    Operation.SCROLL: "Value.CurrentValue",
}
# Their "activate" submits a dialog or opens a row, which a click would not.
_ACTIVATE_IS_ENTER = ("textfield", "document", "incrementor", "cell", "row", "option")


class AtspiActor:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry

    def label(self, operation: Operation) -> str:
        return _LABELS[operation]

    async def invoke(self, element: Element, action: str, deadline: Deadline) -> Route | None:
        route = await self._do_action(element, action, deadline)
        if route is None and (action, element.node.role) == ("Click", "combobox"):
            # One with no action of its own, as in GTK4, leaves that to the button inside it.
            inner = (
                each for each in element.place.walk() if each.node.role in ("button", "switch")
            )
            if button := next(inner, None):
                return await self._do_action(Element(element.window, button), action, deadline)
        return route

    async def _do_action(self, element: Element, action: str, deadline: Deadline) -> Route | None:
        peer, path = await self._reach(element, at.ACTION, deadline)
        if path is None or peer.actions_may_freeze:
            return None
        verbs = await run_routine(
            peer, usual_verbs(path, element.node.role, peer.toolkit), deadline
        )
        wanted = _verbs_for(action, element.node.role, peer.toolkit)
        verb = next((verb for verb in wanted if verb in verbs), None)
        if verb is None:
            return None
        call = Call(path, at.ACTION, "DoAction", "i", (verbs.index(verb),))
        delay_ms = peer.toolkit.press_delay_ms if verb in ("click", "press") else 0
        return _route("Action.DoAction", peer, call, delay_ms)

    async def set_text(self, element: Element, text: str, deadline: Deadline) -> Route | None:
        peer, path = await self._reach(element, at.EDITABLE_TEXT, deadline)
        if path is None or not peer.toolkit.can_write(text):
            return None
        call = Call(path, at.EDITABLE_TEXT, "SetTextContents", "s", (text,))
        return _route("EditableText.SetTextContents", peer, call)

    async def insert_text(self, element: Element, text: str, deadline: Deadline) -> Route | None:
        peer, path = await self._reach(element, at.EDITABLE_TEXT, deadline)
        if path is None or not peer.toolkit.can_write(text):
            return None
        caret_now = get(path, at.TEXT, "CaretOffset")
        caret, count = await peer.ask([caret_now, get(path, at.TEXT, "CharacterCount")], deadline)
        start = caret if expect(caret, -1) >= 0 else expect(count, 0)
        end = start + length_in(peer.toolkit.offset_unit, text)
        length = length_in(peer.toolkit.length_unit, text)
        astray = {start, expect(count, 0) + end - start} - {end}

        async def send() -> Reply:
            reply = await peer.send(
                Call(path, at.EDITABLE_TEXT, "InsertText", "isi", (start, text, length))
            )
            # Some fields leave the caret before what was inserted, and some take it to their end.
            with contextlib.suppress(DeskhandError):
                if (
                    reply is Reply.ACCEPTED
                    and expect(await peer.one(caret_now, deadline), -1) in astray
                ):
                    await peer.send(Call(path, at.TEXT, "SetCaretOffset", "i", (end,)))
            return reply

        return Route("EditableText.InsertText", send)

    async def set_number(self, element: Element, number: float, deadline: Deadline) -> Route | None:
        peer, path = await self._reach(element, at.VALUE, deadline)
        if path and peer.toolkit.swing_controls:
            return Route(
                "Action.DoAction", partial(swing.set_number, peer, element, number, deadline)
            )
        # A slider snaps to its steps, but a spin button would pass the error on to its page.
        is_exact = element.node.role == "slider" or not peer.toolkit.single_precision
        if path is None or not (is_exact or array("f", [number])[0] == number):
            return None
        return _route("Value.CurrentValue", peer, put(path, at.VALUE, "CurrentValue", "d", number))

    async def select(self, item: Element, deadline: Deadline) -> Route | None:
        peer = await self._registry.serving(item, deadline)
        calls = await run_routine(peer, selection.plan(item.place, peer.toolkit), deadline)
        if not calls:
            in_combo = any(each.node.role == "combobox" for each in item.place.ancestors())
            ignored = in_combo and not peer.toolkit.selects_closed_options
            return None if ignored else await self.invoke(item, "Select", deadline)
        await peer.prepare_to_send(deadline)
        *clearing, choosing = calls
        last = _route(f"{choosing.interface.rpartition('.')[2]}.{choosing.member}", peer, choosing)

        async def send() -> Reply:
            for call in clearing:
                await peer.send(call)
            reply = await last.send()
            # What was cleared is a change too, so a refusal no longer means "nothing happened".
            return Reply.SILENT if clearing and reply is Reply.REFUSED else reply

        # GTK 3's tree view and all of Qt's views keep a cursor, which Table's calls do not move.
        is_row = choosing.interface == at.TABLE
        return last._replace(
            send=send, highlights_only=is_row, others_selected=is_row and bool(clearing)
        )

    async def highlight(self, container: Element, index: int, deadline: Deadline) -> Route | None:
        peer, path = await self._reach(container, at.SELECTION, deadline)
        if not path or at.VIRTUAL_LIST_VERB not in await run_routine(
            peer, verbs_of(path), deadline
        ):
            return None
        call = Call(path, at.SELECTION, "SelectChild", "i", (index,))
        return _route("Selection.SelectChild", peer, call)

    async def focus(self, element: Element, deadline: Deadline) -> Route | None:
        peer, path = await self._reach(element, at.COMPONENT, deadline)
        if path is None or not peer.toolkit.grabs_focus:
            return None
        own = await self.invoke(element, "SetFocus", deadline)
        return own or _route("Component.GrabFocus", peer, Call(path, at.COMPONENT, "GrabFocus"))

    async def reveal(
        self, element: Element, deadline: Deadline, edge: Edge | None = None
    ) -> Route | None:
        peer, path = await self._reach(element, at.COMPONENT, deadline)
        if path is None or not peer.toolkit.web:
            return None
        call = Call(path, at.COMPONENT, "ScrollTo", "u", (at.SCROLL_TO[edge],))
        return _route("Component.ScrollTo", peer, call)

    async def scroller(
        self, element: Element, deadline: Deadline, *, vertical: bool
    ) -> Scroller | None:
        peer = await self._registry.serving(element, deadline)
        if peer.toolkit.web or not peer.toolkit.sets_values:
            return None
        found = await run_routine(peer, scrollbars.nearest(element.place, vertical), deadline)
        if found is None or (found.has_actions and peer.toolkit.own_bars_take_no_value):
            return None
        await peer.prepare_to_send(deadline)

        def move(position: float) -> Route:
            call = put(found.path, at.VALUE, "CurrentValue", "d", position)
            return _route("Value.CurrentValue", peer, call)

        notch = peer.toolkit.notch_pixels or 3 * max(found.step, 1)
        notch = min(notch, max(found.highest - found.lowest, 1))
        return Scroller(found.pane, found.position, found.lowest, found.highest, notch, move)

    async def passages(self, element: Element, deadline: Deadline) -> list[Passage]:
        peer = await self._registry.serving(element, deadline)
        await peer.prepare_to_send(deadline)
        found = await run_routine(peer, _passages(peer, element.place), deadline)
        if element.window.focused or peer.toolkit.selects_in_background:
            return found
        return [each._replace(select=lambda _: None) for each in found]

    async def sheet(self, element: Element, deadline: Deadline) -> AtspiSheet | None:
        peer = await self._registry.owner(element.window, deadline)
        return await AtspiSheet.around(peer, element.place, deadline)

    async def _reach(
        self, element: Element, interface: str, deadline: Deadline
    ) -> tuple[Peer, str | None]:
        """The element's app, and its path if it has the interface at this moment."""
        peer = await self._registry.serving(element, deadline)
        path = await run_routine(peer, resolve(element.node.address), deadline)
        if path is None:
            return peer, None
        interfaces = await peer.one(Call(path, at.ACCESSIBLE, "GetInterfaces"), deadline)
        if interface not in expect(interfaces, []):
            return peer, None
        await peer.prepare_to_send(deadline)
        return peer, path


class _TextObject(NamedTuple):
    """An object's Text interface, with the app's offsets turned into indices and back."""

    peer: Peer
    path: str
    text: str
    # What the app's offsets count.
    unit: str
    ranges: list[tuple[int, int]]
    caret: int

    def passage(self, place: NodePath, part: Span) -> Passage:
        def planner(plan: Callable[[int, int], Route | None], span: Span) -> Route | None:
            return plan(*(self._offset(part.start + index) for index in span))

        async def formatting(span: Span, deadline: Deadline) -> list[Formatting]:
            start, end = (self._offset(part.start + index) for index in span)
            return await run_routine(self.peer, runs_of(self.path, start, end), deadline)

        selection = self._selection()
        start, end = selection or (-1, -1)
        is_here = start <= part.end and end >= part.start
        return Passage(
            place,
            self.text[part.start : part.end],
            Span(start - part.start, end - part.start) if is_here else None,
            partial(planner, self._select),
            partial(planner, self._delete),
            reports_selection=selection is not None,
            formatting=formatting,
        )

    def _selection(self) -> Span | None:
        """None if no one span can be made of what the app says."""
        if len(self.ranges) > 1 or (-1, -1) in self.ranges:
            return None
        start, end = self.ranges[0] if self.ranges else (self.caret, self.caret)
        if self.ranges and self.peer.toolkit.converts_selection_twice:
            if start == end:
                return None
            start, end = (length_in("utf-16-le", self.text[:each]) for each in (start, end))
        return Span(self._index(start), self._index(end))

    def _select(self, start: int, end: int) -> Route:
        if start == end:
            return Route("Text.SetCaretOffset", partial(self._put_caret, start))
        call = Call(self.path, at.TEXT, "AddSelection", "ii", (start, end))

        async def send() -> Reply:
            # From a bare caret. SetSelection adds a range in one toolkit, and drops it in another.
            await self._put_caret(start)
            return await self.peer.send(call)

        return Route("Text.AddSelection", send)

    def _delete(self, start: int, end: int) -> Route | None:
        call = Call(self.path, at.EDITABLE_TEXT, "DeleteText", "ii", (start, end))

        async def send() -> Reply:
            reply = await self.peer.send(call)
            # Some fields take their caret to the end at any edit.
            if reply is Reply.ACCEPTED:
                await self._put_caret(start)
            return reply

        return Route("EditableText.DeleteText", send) if self.peer.toolkit.writes_text else None

    async def _put_caret(self, offset: int) -> Reply:
        peer, call = self.peer, partial(Call, self.path, at.TEXT)
        moving = call("SetCaretOffset", "i", (offset,))
        reply = await peer.send(moving)
        if reply is not Reply.ACCEPTED:
            return reply
        # In some apps that extends the selection, even one that began in another paragraph.
        count = expect(await peer.one(call("GetNSelections"), Deadline(ACKNOWLEDGE_MS)), 0)
        for _ in range(count):
            await peer.send(call("RemoveSelection", "i", (0,)))
        return await peer.send(moving) if count else reply

    def _offset(self, index: int) -> int:
        return length_in(self.unit, self.text[:index])

    def _index(self, offset: int) -> int:
        return bisect_left(range(len(self.text)), offset, key=self._offset) if offset >= 0 else -1


def _text_object(peer: Peer, path: str) -> Routine[_TextObject | None]:
    [interfaces] = yield [Call(path, at.ACCESSIBLE, "GetInterfaces")]
    if at.TEXT not in expect(interfaces, []):
        return None
    text, length = yield from text_of(path, slice(None))
    count, caret = yield [Call(path, at.TEXT, "GetNSelections"), get(path, at.TEXT, "CaretOffset")]
    replies = yield [
        Call(path, at.TEXT, "GetSelection", "i", (n,)) for n in range(expect(count, 0))
    ]
    ranges = [(min(pair), max(pair)) for pair in (expect(each, [0, 0]) for each in replies)]
    # The app's own count of its text shows what its offsets count.
    unit = "utf-32-le" if length == len(text) else "utf-16-le"
    return _TextObject(peer, path, text, unit, ranges, expect(caret, -1))


def _passages(peer: Peer, place: NodePath) -> Routine[list[Passage]]:
    node = place.node
    if "secure" in node.states:
        return []
    path = (yield from resolve(node.address)) if is_real(node.address) else None
    own = (yield from _text_object(peer, path)) if path else None
    found: list[Passage] = []
    if own is None or not own.text:
        for child in node.children:
            found += yield from _passages(peer, NodePath(child, place))
        return found
    # In a page, one character stands for each paragraph, link or field inside an element.
    start = 0
    for number, text in enumerate(own.text.split(at.EMBEDDED) if peer.toolkit.web else [own.text]):
        if number and (inner := (yield from _embedded(own.path, number - 1, place))):
            found += yield from _passages(peer, inner)
        if text:
            found.append(own.passage(place, Span(start, start + len(text))))
        start += len(text) + 1
    return found


def _embedded(path: str, number: int, place: NodePath) -> Routine[NodePath | None]:
    [link] = yield [Call(path, at.HYPERTEXT, "GetLink", "i", (number,))]
    [inner] = yield [Call(path_of(link) or at.NULL, at.HYPERLINK, "GetObject", "i", (0,))]
    child = next((each for each in place.node.children if each.address == path_of(inner)), None)
    return NodePath(child, place) if child else None


def _verbs_for(action: str, role: str, toolkit: Toolkit) -> tuple[str, ...]:
    if action == "Click" and role == "menuitem":
        return (*at.VERBS[action], "select", "showmenu")
    if (action, role) == ("Click", "combobox") and toolkit.for_engine.page_lists_are_windows:
        return ("select",)
    if action in ("Click", "Toggle") and role == "radiobutton":
        # A colour swatch's "activate" also closes its dialog, so `check` tries it last.
        return (*at.VERBS[action], "select")
    if action in ("Click", "Toggle") and role in _ACTIVATE_IS_ENTER and not toolkit.web:
        return ("toggle",) if toolkit.toggle_ticks_cell else ()
    if action == "RightClick" and toolkit.context_menu_only_in_fields and role != "textfield":
        return ()
    return at.VERBS[action]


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
