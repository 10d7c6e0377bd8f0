"""Tray items and their menus, and finding the one that a name means."""

from collections.abc import Sequence
from typing import NamedTuple, TypeVar

from deskhand.core.errors import Code, DeskhandError
from deskhand.core.names import fold
from deskhand.core.replies import MenuEntryJson, TrayItemJson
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

    def to_json(self) -> MenuEntryJson:
        fields: MenuEntryJson = {"path": self.path, "enabled": self.enabled}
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

    def to_json(self) -> TrayItemJson:
        fields: TrayItemJson = {"id": self.id}
        for key in ("name", "title", "tooltip", "status", "menu_truncated", "unresponsive"):
            if value := getattr(self, key):
                fields[key] = value
        return fields | {"menu": [entry.to_json() for entry in self.menu]} if self.menu else fields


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
