"""Suggestions as a front end spells them. They are written once, for the command line.

A command stands in backticks, as in `snapshot --root REF`, and a flag may stand alone. What is for
a person at a shell starts with the program's name: `deskhand doctor`.
"""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from deskhand.spec import COMMANDS
from deskhand.spec.model import Spec
from deskhand.spec.shared import OPTIONS

# What is in quotes came from an app or from the caller, and stays as it is.
_QUOTED = r"""(?<!\w)(?:"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*')"""
_FLAG = r"(?<![\w-])--[a-z][a-z-]*"
_MENTION = re.compile(rf"{_QUOTED}|`(?P<command>[^`]+)`|(?P<flag>{_FLAG})")
_SENTENCE = re.compile(rf"(?:{_QUOTED}|`[^`]*`|[^.]|\.(?! ))+(?:\. |$)")
_OPTIONS = {option.flag: option.name for option in OPTIONS}


class Offered(NamedTuple):
    """A command in one front end."""

    name: str
    arguments: frozenset[str]


class _Missing(Exception):
    """The front end lacks what a sentence names."""


class Spelling(NamedTuple):
    # By their names on the command line.
    commands: Mapping[str, Offered]
    # From the name of a global option.
    option: Callable[[str], str]

    def respell(self, text: str, ran: Spec) -> str:
        """Without the sentences that name what this front end lacks."""
        kept = []
        for sentence in _SENTENCE.findall(text):
            try:
                kept.append(_MENTION.sub(lambda found: self._mention(found, ran), sentence))
            except _Missing:
                continue
        return "".join(kept).strip()

    def _mention(self, found: re.Match[str], ran: Spec) -> str:
        if flag := found["flag"]:
            return self._flag(flag, ran)
        if spec := command_in(found["command"] or ""):
            if spec.name not in self.commands:
                raise _Missing
            rest = found["command"].removeprefix(spec.name)
            rest = re.sub(f"({_FLAG})( (?!-))?", lambda each: self._pair(each, spec), rest)
            return f"`{self.commands[spec.name].name}{rest}`"
        return f"{found[0]} (in a shell)" if found[0].startswith("`deskhand ") else found[0]

    def _pair(self, found: re.Match[str], spec: Spec) -> str:
        return self._flag(found[1], spec) + ("=" if found[2] else "")

    def _flag(self, flag: str, spec: Spec) -> str:
        if flag in _OPTIONS:
            return self.option(_OPTIONS[flag])
        # The one that ran may be a batch, or the advice may be for the next command.
        has_it = any(arg.flag == flag for arg in spec.args) or flag == "--timeout-ms"
        owners = [spec] if has_it else COMMANDS.values()
        named = [(each, arg) for each in owners for arg in each.args if arg.flag == flag]
        if flag == "--timeout-ms":
            # Two commands call it --timeout.
            named = [(spec, arg) for arg in spec.args if arg.field == "timeout_ms"]
        elif not named:
            # Another program's.
            return flag
        for each, arg in named:
            if each.name in self.commands and arg.name in self.commands[each.name].arguments:
                return arg.name
        raise _Missing


def command_in(words: str) -> Spec | None:
    """The command that they start with."""
    first = words.split(" ")
    names = (" ".join(first[:2]), first[0])
    return next((COMMANDS[name] for name in names if name in COMMANDS), None)
