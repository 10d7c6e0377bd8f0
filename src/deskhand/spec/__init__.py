"""Command declarations. Flags, help, batches, plan steps and MCP tools follow from them."""

from collections.abc import Iterator, Mapping
from functools import cache, lru_cache
from importlib import import_module

from deskhand.spec.model import Command, Spec

# Each heading of the help, and the module that declares its commands.
GROUPS = {
    "Looking": "observation",
    "Acting on elements": "actions",
    "Keyboard and mouse": "input",
    "Apps and windows": "apps",
    "Waiting": "waits",
    "Tasks and recipes": "tasks",
    "Sessions and batches": "sessions",
    "Clipboard, notifications, tray and overlay": "services",
    "Guides, MCP and system": "system",
}


@cache
def declared_in(module: str) -> tuple[Spec, ...]:
    found = import_module(f"{__name__}.{module}")
    classes = (each for each in vars(found).values() if isinstance(each, type))
    own = (each for each in classes if each.__module__ == found.__name__)
    return tuple(each.spec for each in own if issubclass(each, Command) and each.spec.name)


@lru_cache
def commands_under(word: str) -> tuple[Spec, ...]:
    """Those with this first word. It loads modules only until it has found them."""
    for module in GROUPS.values():
        if found := tuple(spec for spec in declared_in(module) if spec.word == word):
            return found
    return ()


class _Commands(Mapping[str, Spec]):
    """Loading every declaration would add a fifth to the time of a short command."""

    def __getitem__(self, name: str) -> Spec:
        return {spec.name: spec for spec in commands_under(str(name).partition(" ")[0])}[name]

    def __iter__(self) -> Iterator[str]:
        return (spec.name for module in GROUPS.values() for spec in declared_in(module))

    def __len__(self) -> int:
        return sum(1 for _ in self)


COMMANDS: Mapping[str, Spec] = _Commands()
