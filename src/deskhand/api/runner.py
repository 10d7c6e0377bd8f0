"""Runner: turns a Python call into a command, and runs it."""

import contextlib
import os
from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from functools import cache
from typing import Any

from deskhand.core.errors import DeskhandError, invalid
from deskhand.dispatch import executor
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.spelling import Offered, Spelling
from deskhand.spec import COMMANDS
from deskhand.spec.model import Spec
from deskhand.spec.shared import OPTIONS
from deskhand.spec.validation import check_names, require_callable


class Runner:
    """Runs commands with fixed options. It never changes, so threads may share it."""

    def __init__(self, options: Mapping[str, object], env: Mapping[str, str]) -> None:
        # A Caller ignores what it does not know, and a misspelt limit must not pass for a limit.
        if unknown := sorted(options.keys() - {option.name for option in OPTIONS}):
            raise invalid(f"Desktop has no option {unknown[0]!r}", "See help(deskhand.Desktop).")
        self._env = dict(env)
        self._options = Caller(_plain_values(options), self._env).options

    def __call__(self, name: str, /, **args: object) -> Any:
        with self.caller() as caller:
            spec = _command(name, args)
            try:
                return executor.run(caller, spec, _plain_values(args))
            except DeskhandError as error:
                error.suggestion = error.suggestion and _spelling().respell(error.suggestion, spec)
                raise

    @contextlib.contextmanager
    def caller(self) -> Iterator[Caller]:
        """A Caller remembers its desktop and its open trace, so each call has its own."""
        try:
            yield Caller(self._options, self._env)
        except DeskhandError as error:
            # A traceback would otherwise show the message alone.
            error.add_note(f"{error.code}, retry {error.retry}. {error.suggestion or ''}".strip())
            raise


@cache
def _spelling() -> Spelling:
    commands = {
        name: Offered(name, frozenset(arg.name for arg in spec.args))
        for name, spec in COMMANDS.items()
    }
    return Spelling(commands, lambda name: f"the Desktop's option {name}")


def _command(name: str, args: Mapping[str, object]) -> Spec:
    if name not in COMMANDS:
        close = get_close_matches(str(name), COMMANDS, n=1)
        hint = f"Did you mean {close[0]!r}?" if close else "`deskhand --help` lists the commands."
        raise invalid(f"Unknown command {name!r}", hint)
    require_callable(COMMANDS[name])
    check_names(COMMANDS[name], args, has_stdin=True)
    return COMMANDS[name]


def _plain_values(given: Mapping[str, object]) -> dict[str, object]:
    return {name: _plain(value) for name, value in given.items()}


def _plain(value: object) -> object:
    """Commands take what JSON can hold."""
    if isinstance(value, list | tuple):
        return [_plain(each) for each in value]
    return os.fspath(value) if isinstance(value, os.PathLike) else value
