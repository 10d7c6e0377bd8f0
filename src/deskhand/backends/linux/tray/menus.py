"""A dbusmenu layout as a flat list of the entries that can be chosen."""

from collections.abc import Iterator
from typing import Any

from deskhand.core.tray import MenuEntry

_NODE = "(ia{sv}av)"


def entries(node: Any, above: tuple[str, ...] = (), enabled: bool = True) -> Iterator[MenuEntry]:
    for child in (each.value for each in node[2] if each.signature == _NODE):
        number, variants, children = child
        facts = {name: variant.value for name, variant in variants.items()}
        if not facts.get("visible", True) or facts.get("type") == "separator":
            continue
        path = (*above, _as_shown(str(facts.get("label", ""))))
        usable = enabled and bool(facts.get("enabled", True))
        if children or facts.get("children-display") == "submenu":
            yield from entries(child, path, usable)
        else:
            checked = facts.get("toggle-state") == 1 if facts.get("toggle-type") else None
            yield MenuEntry(number, " > ".join(path), usable, checked)


def _as_shown(label: str) -> str:
    """The first lone underscore marks the access key. Two stand for one, but Qt doubles none."""
    return label.replace("__", "\0").replace("_", "", 1).replace("\0", "_")
