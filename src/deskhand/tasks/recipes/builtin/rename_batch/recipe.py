"""The recipe rename-batch, which numbers files in the order of their names."""

import re
from fnmatch import fnmatchcase

from deskhand.core.errors import invalid
from deskhand.tasks.recipes.builtin.files import files_in
from deskhand.tasks.recipes.builtin.moves import move_step, numbered, split_extension
from deskhand.tasks.recipes.context import Context
from deskhand.tasks.shapes import StepFields


def plan(context: Context) -> list[StepFields]:
    pattern, prefix, pad = (context.inputs[key] for key in ("pattern", "prefix", "pad"))
    if "/" in pattern:
        raise invalid("The input pattern is for names, and has a /", "Give the folder as --root.")
    if not re.fullmatch(r"[^./\\][^/\\]*", prefix):
        raise invalid(
            f"The input prefix cannot start a name: {prefix!r:.80}",
            "Give some text with no slash in it and no dot at its start.",
        )
    batch = [f.name for f in files_in(context) if fnmatchcase(f.name.lower(), pattern.lower())]
    others = {entry.name for entry in context.entries()}.difference(batch)
    renames = {}
    for number, name in enumerate(sorted(batch, key=_as_people_count), 1):
        # A dot in the prefix starts no extension.
        _, extension = split_extension(name.replace(f"{prefix}-", "-", 1))
        new = f"{prefix}-{number:0{pad}}{extension}"
        if new in others or numbered(new, 1) != new:
            problem = (
                "taken by something that is not being renamed" if new in others else "too long"
            )
            raise invalid(f"The name {new!r} is {problem}", "Choose another prefix.")
        if new != name:
            renames[name] = new
    return [move_step(old, new) for old, new in _in_turn(renames)]


def _as_people_count(name: str) -> tuple[list[str | int], str]:
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if index % 2 else part for index, part in enumerate(parts)], name


def _in_turn(renames: dict[str, str]) -> list[tuple[str, str]]:
    """Each rename after the one that frees its target.

    There is no cycle to break: files that already have numbers keep their order.
    """
    ordered: list[tuple[str, str]] = []
    waiting = dict(renames)
    for name in renames:
        chain = []
        while name in waiting:
            chain.append((name, waiting.pop(name)))
            name = renames[name]
        ordered += reversed(chain)
    return ordered
