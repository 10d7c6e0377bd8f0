"""AT-SPI events: a listener for one app's changes of focus, text and state."""

import time

from dbus_fast import Message

from deskhand.backends.linux.atspi.registry import Registry
from deskhand.backends.linux.dbus.connection import BUS, Call, ErrorReply, ReplyTimeout, bus_call
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.recording import Changed, Focused, Report
from deskhand.core.windows import Window, window_gone

_REGISTRY = "org.a11y.atspi.Registry"
# GTK3 and Qt send only what somebody has asked for. The registry forgets when we leave the bus.
_WANTED = (
    "object:children-changed",
    "object:property-change",
    "object:selection-changed",
    "object:state-changed",
    "object:text-changed",
    "window:",
)
_SETTINGS = (("StateChanged", "checked"), ("PropertyChange", "accessible-value"))


class EventListener(Registry):
    async def listen(self, window: Window, report: Report, deadline: Deadline) -> None:
        """The bus passes on the events of that window's app, and of no other."""
        names = (await self.members(deadline)).get(window.process)
        if not names:
            raise window_gone(window)
        bus = await self._connected(deadline)
        bus.on_message = lambda message: report(_signal(message))
        bus.on_close = lambda: report(None)
        rules = [f"type='signal',sender='{name}'" for name in names]
        rules += [f"sender='{BUS}',member='NameOwnerChanged',arg0='{name}'" for name in names]
        wishes = [
            Call("/org/a11y/atspi/registry", _REGISTRY, "RegisterEvent", "sass", (event, [], ""))
            for event in _WANTED
        ]
        try:
            replies = await bus.gather(BUS, [bus_call("AddMatch", r) for r in rules], deadline)
            replies += await bus.gather(_REGISTRY, wishes, deadline)
        except (ReplyTimeout, ConnectionError):
            raise _deaf("no answer") from None
        for reply in replies:
            if isinstance(reply, ErrorReply):
                raise _deaf(reply.text)


def _signal(message: Message) -> Focused | Changed | None:
    """The text that an event carries is never looked at: GTK4 sends passwords in clear."""
    event = (message.member, *message.body[:2])
    if event[0] == "TextChanged" or event[:2] in _SETTINGS:
        return Changed(time.monotonic(), message.path or "")
    if event == ("StateChanged", "focused", 1):
        return Focused(time.monotonic(), message.path or "")
    return None


def _deaf(reason: str) -> DeskhandError:
    return DeskhandError(
        Code.PERM_DENIED,
        f"The accessibility bus does not pass on events: {reason}",
        "`deskhand doctor` checks it.",
        layer="AT-SPI",
    )
