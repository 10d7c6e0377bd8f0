"""D-Bus client calls to services on the session bus, with failures as deskhand's errors."""

from typing import Any

from deskhand.backends.linux.dbus.connection import Call, ErrorReply, ReplyTimeout
from deskhand.backends.linux.dbus.session import SessionBus
from deskhand.backends.protocol import Reply, Route
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind

# Time for the bus to start a service, however little the command has left.
_PATIENCE_MS = 3000


async def consult(
    session: SessionBus, service: str, call: Call, deadline: Deadline, if_missing: str
) -> Any:
    """The answer of a service that the command cannot do without."""
    deadline = deadline.at_least(_PATIENCE_MS)
    bus = await session.shared(deadline)
    try:
        [reply] = await bus.gather(service, [call], deadline)
    except (ReplyTimeout, ConnectionError):
        raise DeskhandError(
            Code.TIMEOUT,
            f"{service} does not answer on the session bus",
            "The program that provides it may be stopped or busy.",
            kind=Kind.DEADLINE,
            service=service,
        ) from None
    if isinstance(reply, ErrorReply):
        raise DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"This desktop has no working {service} on its session bus: {reply.text}",
            if_missing,
            service=service,
        )
    return reply


async def route(session: SessionBus, service: str, call: Call, deadline: Deadline) -> Route:
    bus = await session.shared(deadline)

    async def send() -> Reply:
        try:
            [reply] = await bus.gather(service, [call], deadline)
        except (ReplyTimeout, ConnectionError):
            return Reply.SILENT
        if not isinstance(reply, ErrorReply):
            return Reply.ACCEPTED
        # The bus says this of a program that got the call and exited, as on "Quit".
        return Reply.SILENT if reply.name.endswith(".NoReply") else Reply.REFUSED

    return Route(f"{call.interface.rpartition('.')[2]}.{call.member}", send)
