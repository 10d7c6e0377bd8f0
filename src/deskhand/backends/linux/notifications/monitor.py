"""A D-Bus monitor of what apps and another notification server say to each other.

The specification has no way to ask a server what it is showing.
"""

from dbus_fast import Message, MessageType

from deskhand.backends.linux.dbus.connection import BUS, Call, Connection, ErrorReply, ReplyTimeout
from deskhand.backends.linux.dbus.session import SessionBus
from deskhand.backends.linux.notifications import store
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.notifications import Notification
from deskhand.core.times import now_ms

# Nothing else on the bus is our business.
_RULES = [
    f"type='method_call',interface='{store.NAME}',member='Notify'",
    f"type='method_return',sender='{store.NAME}'",
    f"type='signal',sender='{store.NAME}',member='NotificationClosed'",
    f"type='signal',sender='{BUS}',member='NameOwnerChanged',arg0='{store.NAME}'",
]
_BECOME_MONITOR = Call(
    "/org/freedesktop/DBus", f"{BUS}.Monitoring", "BecomeMonitor", "asu", (_RULES, 0)
)


class _MonitorConnection(Connection):
    """Passes on the replies meant for others too, which a plain connection drops."""

    def _deliver(self, message: Message) -> None:
        if message.sender == BUS and message.reply_serial:
            super()._deliver(message)
        elif self.on_message:
            self.on_message(message)


class Monitor:
    def __init__(self, tap: Connection) -> None:
        self.tap = tap
        self.store = store.NotificationStore()
        self.since = now_ms()
        # By caller and serial. Only the server's reply tells a notification's id.
        self._unanswered: dict[tuple[str | None, int], Notification] = {}
        tap.on_message = self._overhear

    @classmethod
    async def start(cls, session: SessionBus, deadline: Deadline) -> "Monitor":
        monitor = cls(await session.open(deadline, _MonitorConnection))
        try:
            [reply] = await monitor.tap.gather(BUS, [_BECOME_MONITOR], deadline)
        except (ReplyTimeout, ConnectionError):
            reply = ErrorReply("", "no answer")
        except BaseException:
            monitor.tap.close()
            raise
        if isinstance(reply, ErrorReply):
            monitor.tap.close()
            raise DeskhandError(
                Code.PLATFORM_NOT_SUPPORTED,
                f"The session bus does not let notifications be monitored: {reply.text}",
                "Run deskhand outside any sandbox, or use a private desktop.",
                service=_BECOME_MONITOR.interface,
            )
        return monitor

    def _overhear(self, message: Message) -> None:
        if message.message_type is MessageType.METHOD_RETURN:
            posted = self._unanswered.pop((message.destination, message.reply_serial), None)
            if posted and message.signature == "u":
                self.store.post(posted._replace(id=message.body[0]))
        elif message.member == "Notify" and message.signature == store.NOTIFY_SIGNATURE:
            self._unanswered[message.sender, message.serial] = store.from_call(message.body)
            if len(self._unanswered) > store.MAX_NOTIFICATIONS:
                del self._unanswered[next(iter(self._unanswered))]
        elif message.member == "NotificationClosed" and message.signature == "uu":
            self.store.showing.pop(message.body[0], None)
        elif message.member == "NameOwnerChanged":
            # What a server showed ends with it.
            self.store.showing.clear()
