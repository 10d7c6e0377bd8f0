"""Tray items and their menus, and finding the one that a name means."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from deskhand.core.errors import Code, DeskhandError, Json
from deskhand.core.matching import fold
from deskhand.core.windows import MAX_CANDIDATES


class MenuEntry(NamedTuple):
    number: int
    # The labels from the top of the menu down, joined by " > ".
    path: str
    enabled: bool
    checked: bool | None

    @property
    def names(self) -> tuple[str, ...]:
        return (self.path,)

    def to_json(self) -> Json:
        fields: Json = {"path": self.path, "enabled": self.enabled}
        return fields if self.checked is None else fields | {"checked": self.checked}


class TrayItem(NamedTuple):
    id: str
    name: str = ""
    title: str = ""
    tooltip: str = ""
    status: str = ""
    menu_address: str = ""
    menu: tuple[MenuEntry, ...] = ()
    menu_truncated: bool = False
    unresponsive: bool = False

    @property
    def names(self) -> tuple[str, ...]:
        return self.id, self.name, self.title

    def to_json(self) -> Json:
        fields = self._asdict() | {"menu": [entry.to_json() for entry in self.menu]}
        return {key: value for key, value in fields.items() if value and key != "menu_address"}


Named = TypeVar("Named", MenuEntry, TrayItem)


def only_one(choices: Sequence[Named], name: str, noun: str) -> Named:
    found = [each for each in choices if name in each.names]
    found = found or [each for each in choices if fold(name) in map(fold, each.names)]
    if len(found) == 1:
        return found[0]
    raise DeskhandError(
        Code.AMBIGUOUS_TARGET if found else Code.ELEMENT_NOT_FOUND,
        f"{'More than one' if found else 'No'} {noun} is called {name!r}",
        "list-tray gives each item's id and the paths of its menu entries.",
        candidates=[each.names[0] for each in found or choices][:MAX_CANDIDATES],
    )
