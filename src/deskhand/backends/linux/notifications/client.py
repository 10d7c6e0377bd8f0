"""The notifications client: asks our own server where it runs, and a monitor elsewhere."""

import asyncio
from typing import Any

import msgspec

from deskhand.backends.linux.dbus.client import consult, route
from deskhand.backends.linux.dbus.connection import Call
from deskhand.backends.linux.dbus.session import SessionBus
from deskhand.backends.linux.notifications.monitor import Monitor
from deskhand.backends.linux.notifications.store import NAME, OWN_SERVER, PATH
from deskhand.backends.protocol import Listing, Route
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.notifications import Button, Notification

_NO_SERVER = "Start a notification server such as dunst, or use a private desktop, which has one."
_MONITOR_START_MS = 1000


class BusNotifications:
    def __init__(self, session: SessionBus) -> None:
        self._session = session
        self._monitor: Monitor | None = None
        self._starting = asyncio.Lock()

    @property
    def monitoring(self) -> bool:
        return self._monitor is not None and not self._monitor.tap.closed

    async def current(self, deadline: Deadline) -> Listing:
        if await self._server_name(deadline) == OWN_SERVER:
            encoded = await self._ask("List", deadline)
            return Listing(msgspec.json.decode(encoded, type=list[Notification]))
        async with self._starting:
            if self._monitor is None or not self.monitoring:
                patience = deadline.at_least(_MONITOR_START_MS)
                self._monitor = await Monitor.start(self._session, patience)
        return Listing(self._monitor.store.newest_first(), self._monitor.since)

    async def dismiss(self, notification: Notification, deadline: Deadline) -> Route:
        if await self._server_name(deadline) == OWN_SERVER:
            call = Call(PATH, NAME, "Dismiss", "ut", (notification.id, notification.revision))
        else:
            call = Call(PATH, NAME, "CloseNotification", "u", (notification.id,))
        return await route(self._session, NAME, call, deadline)

    async def press(self, notification: Notification, button: Button, deadline: Deadline) -> Route:
        if (server := await self._server_name(deadline)) != OWN_SERVER:
            raise DeskhandError(
                Code.ACTION_NOT_SUPPORTED,
                f"The notification server, {server}, offers no standard way to press a button",
                "Click it on the screen, or run the app on a private desktop.",
                server=server,
            )
        body = (notification.id, notification.revision, button.key)
        return await route(self._session, NAME, Call(PATH, NAME, "Press", "uts", body), deadline)

    def close(self) -> None:
        if self._monitor:
            self._monitor.tap.close()

    async def _server_name(self, deadline: Deadline) -> str:
        return str((await self._ask("GetServerInformation", deadline))[0])

    async def _ask(self, member: str, deadline: Deadline) -> Any:
        return await consult(self._session, NAME, Call(PATH, NAME, member), deadline, _NO_SERVER)
