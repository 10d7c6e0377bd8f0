"""A private desktop's notification server, which the bus starts on first use.

It draws nothing, and lets nothing expire: whoever looks may do so long after the event.
"""

import asyncio
import itertools
from typing import Any

import msgspec
from dbus_fast import Message

from deskhand import __version__
from deskhand.backends.linux.dbus.service import Method, Rejected, Service, serve
from deskhand.backends.linux.notifications import store
from deskhand.core.notifications import Notification

_CAPABILITIES = ["actions", "body", "persistence"]
_INFORMATION = [store.OWN_SERVER, store.OWN_SERVER, __version__, "1.2"]
# The reasons that NotificationClosed gives.
_EXPIRED, _DISMISSED, _WITHDRAWN = 1, 2, 3


class NotificationServer:
    def __init__(self, service: Service) -> None:
        self._service = service
        self._store = store.NotificationStore()
        self._ids = itertools.count(1)
        service.methods = {
            "Notify": Method(store.NOTIFY_SIGNATURE, "u", self._notify),
            "CloseNotification": Method("u", "", self._withdraw),
            "GetCapabilities": Method("", "as", lambda _: [_CAPABILITIES]),
            "GetServerInformation": Method("", "ssss", lambda _: _INFORMATION),
            # Beyond the specification: what a person does with eyes and a pointer.
            "List": Method("", "ay", lambda _: [msgspec.json.encode(self._store.newest_first())]),
            "Dismiss": Method("ut", "", self._dismiss),
            "Press": Method("uts", "", self._press),
        }

    def _notify(self, call: Message) -> list[Any]:
        notification = store.from_call(call.body)
        while not notification.id:
            # An app may have chosen an id for itself.
            if (fresh := next(self._ids)) not in self._store.showing:
                notification = notification._replace(id=fresh)
        if oldest := self._store.post(notification):
            self._close(oldest.id, _EXPIRED)
        return [notification.id]

    def _withdraw(self, call: Message) -> list[Any]:
        if call.body[0] in self._store.showing:
            self._close(call.body[0], _WITHDRAWN)
        return []

    def _dismiss(self, call: Message) -> list[Any]:
        self._close(self._unchanged(*call.body).id, _DISMISSED)
        return []

    def _press(self, call: Message) -> list[Any]:
        number, revision, key = call.body
        notification = self._unchanged(number, revision)
        self._service.emit("ActionInvoked", "us", number, key)
        if not notification.resident:
            self._close(number, _DISMISSED)
        return []

    def _unchanged(self, number: int, revision: int) -> Notification:
        notification = self._store.showing.get(number)
        if notification is None or notification.revision != revision:
            raise Rejected("That notification has been closed or replaced")
        return notification

    def _close(self, number: int, reason: int) -> None:
        self._store.showing.pop(number, None)
        self._service.emit("NotificationClosed", "uu", number, reason)


if __name__ == "__main__":
    asyncio.run(serve(store.NAME, store.PATH, NotificationServer))
