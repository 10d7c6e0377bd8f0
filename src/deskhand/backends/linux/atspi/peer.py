"""The connection to one app on the accessibility bus."""

import contextlib
import gettext
from collections.abc import Callable, Sequence
from functools import cached_property
from typing import Any, Protocol

from deskhand.backends.linux.atspi import gdk_lock, quirks
from deskhand.backends.linux.atspi.constants import ACCESSIBLE, APPLICATION, ROOT
from deskhand.backends.linux.atspi.embedded_widgets import EmbeddedWidgets, Gather
from deskhand.backends.linux.atspi.plugs import PlugRouter, split
from deskhand.backends.linux.atspi.positional_rows import PositionalRows
from deskhand.backends.linux.atspi.sheet_shapes import SheetShapes
from deskhand.backends.linux.dbus.connection import (
    ActionConnection,
    Call,
    Connection,
    ErrorReply,
    ReplyTimeout,
    get,
)
from deskhand.backends.protocol import Reply
from deskhand.backends.quirks import Quirks
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.process import Process
from deskhand.core.windows import unresponsive
from deskhand.host import processes

# No app is called unresponsive for a silence shorter than this, however late in a command.
PATIENCE_MS = 400
# A handler that runs longer, or opens a modal loop, is reported as sent and not waited for.
ACKNOWLEDGE_MS = 1000
# A handler that has not returned by then keeps its connection, and the next call gets another.
_RETURN_MS = 20

_CATALOGUES = "/usr/share/locale"
_LANGUAGE_VARIABLES = ("LANGUAGE", "LC_ALL", "LC_MESSAGES", "LANG")
_MEMO_ENTRIES = 200_000
PING = Call(ROOT, ACCESSIBLE, "GetRole")
_INTRODUCTION = (
    get(ROOT, ACCESSIBLE, "Name"),
    get(ROOT, APPLICATION, "ToolkitName"),
    get(ROOT, APPLICATION, "Version"),
)
_GET_ADDRESS = Call(ROOT, APPLICATION, "GetApplicationBusAddress")
# Whoever makes one of these calls over the bus is atk-bridge's client, until they leave the bus.
_ENROLLING = (_GET_ADDRESS.member, "GetItems")
_DEPARTURES = frozenset(
    f"org.freedesktop.DBus.Error.{name}" for name in ("NoReply", "ServiceUnknown", "NameHasNoOwner")
)


class Responder(Protocol):
    """An app, or something that stands before it and answers in its place."""

    async def gather(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]: ...


class Peer:
    def __init__(
        self,
        bus: Connection,
        bus_name: str,
        process: Process,
        program: str,
        may_embed: Callable[[str], bool] = lambda _: True,
    ) -> None:
        self.bus_name = bus_name
        self.process = process
        self.program = program
        self.title = ""
        self.toolkit = quirks.UNKNOWN
        # Facts that cannot change, kept between reads.
        self.memo: dict[tuple[object, ...], Any] = {}
        # The paths of its windows when it was last asked.
        self.frames: list[str] = []
        self._bus = self._reading = bus
        self._own_address: str | None = None
        self._sending: ActionConnection | None = None
        # All that have been, since atk-bridge never frees one. With libdbus 1.16, each would cost
        # the app a descriptor for good.
        self._senders: list[ActionConnection] = []
        self._answer: Gather = self._read
        self._rows: PositionalRows | None = None
        self._may_embed = may_embed
        # The other processes that serve parts of its tree, by bus name. They share these two.
        self._parts = {"": self}
        self._router = PlugRouter(bus_name, self._ask_own, self._connect_plug)

    @property
    def closed(self) -> bool:
        return self._reading.closed or self._bus.closed

    @property
    def has_own_socket(self) -> bool:
        return self._own_address is not None

    @cached_property
    def actions_may_freeze(self) -> bool:
        """It reads the app's files, so it waits for the first action."""
        return self.toolkit.acts_without_lock and gdk_lock.is_used_by(self.process.pid)

    @property
    def for_engine(self) -> Quirks:
        """The app's, with the allowances that the pages in it need."""
        every = [part.toolkit.for_engine for part in self._parts.values()]
        return self.toolkit.for_engine._replace(
            lag_ms=max(each.lag_ms for each in every),
            page_lists_are_windows=any(each.page_lists_are_windows for each in every),
            numbers_are_text=any(each.numbers_are_text for each in every),
            reload_button=tuple(
                name.replace("_", "")
                for message in self.toolkit.for_engine.reload_button
                for name in (message, self._catalogue.gettext(message))
            ),
        )

    @cached_property
    def _catalogue(self) -> gettext.NullTranslations:
        """The program's own messages, in the language that it was started in."""
        env = dict(each.partition("=")[::2] for each in processes.environment(self.process.pid))
        languages = ":".join(filter(None, map(env.get, _LANGUAGE_VARIABLES))).split(":")
        return gettext.translation(self.program.lower(), _CATALOGUES, languages, fallback=True)

    def serving(self, address: str) -> "Peer":
        """The process that has this object, if it has been reached. Any of them passes calls on."""
        return self._parts.get(split(address)[0], self)

    def remember(self, key: tuple[object, ...], fact: object) -> None:
        if len(self.memo) >= _MEMO_ENTRIES:
            self.memo.clear()
        self.memo[key] = fact

    async def introduce(self, deadline: Deadline) -> None:
        title, name, version = await self.ask(_INTRODUCTION, deadline)
        self.title = expect(title, "")
        self.toolkit = quirks.recognise(expect(name, ""), expect(version, ""), self.program)
        if self.toolkit.keeps_dead_widgets:
            self._answer = EmbeddedWidgets(self._read).gather
        if self.toolkit.keeps_dead_shapes:
            self._answer = SheetShapes(self._answer).gather
        if self.toolkit.remakes_rows:
            self._rows = PositionalRows(self._read)
            self._answer = self._rows.gather
        address = await self.one(_GET_ADDRESS, deadline)
        # The app's own socket is twice as fast, where it has one that we can reach.
        try:
            patience = deadline.at_least(PATIENCE_MS)
            self._reading = await Connection.to_peer(expect(address, ""), patience)
        except TimeoutError:
            # An app that is only busy must not be left on the bus, where actions are less safe.
            raise self.unresponsive() from None
        except OSError:
            return
        self._own_address = address
        if self.toolkit.acts_in_dispatch:
            # Now it is safe to be a client. Without one, dead objects stay on the bus.
            with contextlib.suppress(ReplyTimeout):
                await self._gather(self._bus, [_GET_ADDRESS], patience)

    async def gather(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        """Raises ReplyTimeout at the deadline, for callers that can use part of the replies."""
        return await self._router.gather(calls, deadline)

    async def ask(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        try:
            return await self.gather(calls, deadline.at_least(PATIENCE_MS))
        except ReplyTimeout:
            raise self.unresponsive() from None

    async def one(self, call: Call, deadline: Deadline) -> Any:
        return (await self.ask([call], deadline))[0]

    async def prepare_to_send(self, deadline: Deadline) -> None:
        """Changes go over a connection of their own, on which no handler is still running.

        A handler that runs a modal dialog holds its connection until the dialog closes.
        """
        if self._own_address is None:
            return
        if self._sending and await self._sending.is_idle(Deadline(_RETURN_MS)):
            return
        self._senders = [each for each in self._senders if not each.closed]
        for each in self._senders:
            if await each.is_idle(Deadline(0)):
                self._sending = each
                return
        try:
            patience = deadline.at_least(PATIENCE_MS)
            self._sending = await ActionConnection.to_peer(self._own_address, patience)
        except OSError:
            raise self.unresponsive() from None
        self._senders.append(self._sending)

    async def send(self, call: Call) -> Reply:
        name, path = split(call.path)
        if (peer := self._parts.get(name)) is None:
            return Reply.REFUSED
        await peer.prepare_to_send(Deadline(ACKNOWLEDGE_MS))
        try:
            if peer._rows:
                path = (await peer._rows.objects_at({path}, Deadline(ACKNOWLEDGE_MS)))[path]
        except ReplyTimeout:
            raise self.unresponsive() from None
        try:
            [reply] = await peer._gather(
                peer._sending or peer._bus, [call._replace(path=path)], Deadline(ACKNOWLEDGE_MS)
            )
        except ReplyTimeout:
            return Reply.SILENT
        return Reply.REFUSED if reply is False or isinstance(reply, ErrorReply) else Reply.ACCEPTED

    async def catch_up(self) -> None:
        """Return once the app has run what was due, or has shown that it is busy or gone."""
        with contextlib.suppress(ReplyTimeout, DeskhandError):
            await self.gather([PING], Deadline(ACKNOWLEDGE_MS))

    def unresponsive(self) -> DeskhandError:
        found = processes.status(self.process.pid)
        if found is None:
            return self.departed()
        return unresponsive(self.program, self.process, stopped=found.stopped)

    def departed(self) -> DeskhandError:
        return DeskhandError(
            Code.WINDOW_NOT_FOUND,
            f"{self.program} (pid {self.process.pid}) has ended",
            "`list-windows` shows what is open; `launch` starts it again.",
            process_state="exited",
        )

    def close(self) -> None:
        for part in self._parts.values():
            for connection in (part._reading, *part._senders):
                if connection is not self._bus:
                    connection.close()

    async def _ask_own(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        return await self._answer(calls, deadline)

    async def _connect_plug(self, name: str, path: str, deadline: Deadline) -> Gather | None:
        if not self._may_embed(name):
            return None
        plug = self._parts.get(name) or Peer(self._bus, name, self.process, self.program)
        # Not the command's deadline: a page that hangs must leave time for the rest of the window.
        patience = Deadline(ACKNOWLEDGE_MS)
        try:
            [attributes] = await plug._read([Call(path, ACCESSIBLE, "GetAttributes")], patience)
            if name not in self._parts:
                if isinstance(attributes, ErrorReply):
                    return None
                # WebKit's process is no application, and names its toolkit only here.
                toolkit = attributes.get("toolkit", "")
                plug.toolkit = quirks.recognise(toolkit, "", self.program)
                if not plug.toolkit.web:
                    await plug.introduce(patience)
                plug._parts, plug._router = self._parts, self._router
        except (ReplyTimeout, DeskhandError):
            return None
        return self._parts.setdefault(name, plug)._ask_own

    async def _read(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        at_risk = self._reading is self._bus and self.toolkit.acts_in_dispatch
        if not (at_risk and any(call.member in _ENROLLING for call in calls)):
            return await self._gather(self._reading, calls, deadline)
        # An app with no socket that we can reach runs its dialogs under the bus's own dispatch.
        # A key would then deadlock it (see ActionConnection), but only while it has a client.
        try:
            visit = await Connection.to_bus(self._bus.address, deadline.at_least(PATIENCE_MS))
        except OSError:
            raise ReplyTimeout([None] * len(calls)) from None
        with contextlib.closing(visit):
            return await self._gather(visit, calls, deadline)

    async def _gather(
        self, connection: Connection, calls: Sequence[Call], deadline: Deadline
    ) -> list[Any]:
        destination = self.bus_name if connection.address == self._bus.address else None
        try:
            replies = await connection.gather(destination, calls, deadline)
        except ConnectionError:
            raise self.departed() from None
        if replies and isinstance(replies[-1], ErrorReply) and replies[-1].name in _DEPARTURES:
            raise self.departed()
        return replies


def expect(reply: Any, fallback: Any) -> Any:
    """The reply if it has the fallback's type. Refusals do not, nor do some toolkits' answers."""
    return reply if type(reply) is type(fallback) else fallback
