"""Notifications, and telling whether one is the one that was meant."""

from collections.abc import Sequence
from typing import NamedTuple

from deskhand.core.errors import Code, DeskhandError
from deskhand.core.names import fold, mentions
from deskhand.core.replies import NotificationJson


class Button(NamedTuple):
    key: str
    label: str


class Notification(NamedTuple):
    id: int
    # Grows with each one posted, so it differs when an app reuses an id for new content.
    revision: int
    app_name: str
    title: str
    body: str
    buttons: tuple[Button, ...]
    # It stays after one of its buttons is pressed.
    resident: bool = False
    truncated: bool = False

    def matches(self, app: str | None, text: str | None = None) -> bool:
        return fold(app or "") in fold(self.app_name) and any(
            mentions(part, text or "") for part in (self.title, self.body)
        )

    def button(self, name: str) -> Button:
        found = [each for each in self.buttons if each.label == name]
        found = found or [each for each in self.buttons if each.key == name]
        found = found or [each for each in self.buttons if fold(each.label) == fold(name)]
        if len(found) > 1:
            raise DeskhandError(
                Code.AMBIGUOUS_TARGET,
                f"The notification has {len(found)} buttons called {name!r}",
                "Give the key of one instead.",
                candidates=[each._asdict() for each in found],
            )
        if not found:
            labels = [each.label for each in self.buttons]
            raise DeskhandError(
                Code.ACTION_NOT_SUPPORTED,
                f"The notification has no button {name!r}",
                f"Its buttons: {', '.join(labels)}." if labels else "It can only be dismissed.",
                actions=labels,
            )
        return found[0]

    def to_json(self, index: int) -> NotificationJson:
        fields: NotificationJson = {"index": index, "app_name": self.app_name, "title": self.title}
        if self.body:
            fields["body"] = self.body
        if self.buttons:
            fields["actions"] = [button.label for button in self.buttons]
        return fields | {"truncated": True} if self.truncated else fields


def expected_at(
    notifications: Sequence[Notification], index: int, app: str | None, title: str | None
) -> Notification:
    """Each arrival shifts the indexes, so an index counts only with the app or title seen."""
    if index > len(notifications):
        raise not_found(f"There is no notification {index}: {len(notifications)} are known")
    found = notifications[index - 1]
    if app not in (None, found.app_name) or title not in (None, found.title):
        raise not_found(f"Notification {index} does not have the expected app and title")
    return found


def not_found(message: str) -> DeskhandError:
    return DeskhandError(
        Code.NOTIFICATION_NOT_FOUND, message, "Run list-notifications for the current indexes."
    )
