"""The store of the notifications that are showing, within fixed bounds."""

import itertools
from collections.abc import Sequence
from typing import Any

from deskhand.core.notifications import Button, Notification

NAME = "org.freedesktop.Notifications"
PATH = "/org/freedesktop/Notifications"
NOTIFY_SIGNATURE = "susssasa{sv}i"
# What our own server calls itself.
OWN_SERVER = "deskhand"

MAX_NOTIFICATIONS = 200
_MAX_CHARS = 4096
_MAX_BUTTONS = 16


def from_call(arguments: Sequence[Any]) -> Notification:
    """What is worth keeping of a Notify call. Its id is the one it asks to replace, or 0."""
    app, replaces, _icon, title, body, actions, hints, _expiry = arguments
    pairs = list(zip(actions[::2], actions[1::2], strict=False))
    # A key goes back to the app unchanged, so an overlong one cannot be cut.
    buttons = [
        Button(key, (label or key)[:_MAX_CHARS])
        for key, label in pairs[:_MAX_BUTTONS]
        if len(key) <= _MAX_CHARS
    ]
    return Notification(
        id=replaces,
        revision=0,
        app_name=app[:_MAX_CHARS],
        title=title[:_MAX_CHARS],
        body=body[:_MAX_CHARS],
        buttons=tuple(buttons),
        resident="resident" in hints and bool(hints["resident"].value),
        truncated=len(buttons) < len(pairs)
        or any(len(text) > _MAX_CHARS for text in (app, title, body, *actions)),
    )


class NotificationStore:
    def __init__(self) -> None:
        # By id, oldest first.
        self.showing: dict[int, Notification] = {}
        self._revisions = itertools.count(1)

    def post(self, notification: Notification) -> Notification | None:
        """Returns the one that had to make room, if any."""
        self.showing.pop(notification.id, None)
        self.showing[notification.id] = notification._replace(revision=next(self._revisions))
        full = len(self.showing) > MAX_NOTIFICATIONS
        return self.showing.pop(next(iter(self.showing))) if full else None

    def newest_first(self) -> list[Notification]:
        return list(reversed(self.showing.values()))
