"""The JSON, YAML and TOML parsers for plans and manifests, with limits on size and depth.

Numbers stay text until the plan's format asks for a number, so that `path: 2024.10` and
`content: no` mean what they say.
"""

import json
import os
import re
import stat
import sys
from collections.abc import Callable
from functools import partial
from typing import Any

from deskhand.core.errors import DeskhandError, Json, invalid
from deskhand.core.json_text import without_repeats
from deskhand.spec.tasks import PLAN_BYTES

MAX_DEPTH = 16
MAX_VALUES = 1_000_000

_CORRECT = "Correct it there, and run the command again."
_TOML_KEY_PART = r"""(?:[\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')"""
_LONG_TOML_KEY = rf"(?m)(?:^|[{{,\[])[ \t]*+(?:{_TOML_KEY_PART}[ \t]*+\.[ \t]*+){{{4 * MAX_DEPTH}}}"
_YAML_NULLS = ("", "~", "null", "Null", "NULL")


def read_document(path: str) -> Any:
    # Without O_NONBLOCK, opening a named pipe waits for a writer that may never come.
    flags = os.O_RDONLY | getattr(os, "O_NONBLOCK", 0) | getattr(os, "O_BINARY", 0)
    if os.path.isdir(path):
        raise invalid(f"{path} is a folder", "Name a .json, .yaml or .toml file.")
    with open(os.open(path, flags), "rb") as file:
        if sys.platform != "win32" and stat.S_ISFIFO(os.fstat(file.fileno()).st_mode):
            os.set_blocking(file.fileno(), True)
        content = file.read(PLAN_BYTES + 1) or b""
    if len(content) > PLAN_BYTES:
        raise _too_large(path)
    return decode_document(content, path)


def decode_document(content: bytes, name: str) -> Any:
    return parse_document(_decode(content, name), name)


def parse_document(text: str, name: str) -> Any:
    if len(text) > PLAN_BYTES:
        raise _too_large(name)
    text = text.removeprefix("\ufeff")
    if not text.strip():
        raise invalid(f"{name} is empty", "Write a plan with name, capabilities and steps.")
    parser = _PARSERS.get(os.path.splitext(name)[1].lower()) or _guess_parser(text)
    try:
        return parser(text, name)
    except RecursionError:
        raise _too_deep(name) from None
    except UnicodeEncodeError as failure:
        line = text.count("\n", 0, failure.start) + 1
        raise _mistake(name, "the text is not UTF-8", line, 1) from None


def plain(value: Any, name: str, depth: int = 0) -> Any:
    """The value with its numbers and dates as text."""
    if depth > MAX_DEPTH:
        raise _too_deep(name)
    if isinstance(value, dict):
        return {key: plain(each, name, depth + 1) for key, each in value.items()}
    if isinstance(value, list | tuple):
        return [plain(each, name, depth + 1) for each in value]
    return value if value is None or isinstance(value, str | bool | bytes) else str(value)


def _guess_parser(text: str) -> Callable[[str, str], Any]:
    if re.match(r"(?:\s|#.*)*+(?:\w+[ \t]*=|\[\[\w+\]\])", text):
        return _toml
    return _json if re.match(r'\s*+(?:\[|\{\s*+["}])', text) else _yaml


def _decode(content: bytes, name: str) -> str:
    encoding = json.detect_encoding(content)
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as failure:
        line = content.count(b"\n", 0, failure.start) + 1
        raise invalid(
            f"{name}, line {line}: the text is not {encoding.upper()}",
            "Save the file as UTF-8.",
            line=line,
        ) from None


def _json(text: str, name: str) -> Any:
    to_dict = partial(without_repeats, f"{name}: an object")
    try:
        found = json.loads(text, object_pairs_hook=to_dict, parse_int=str, parse_float=str)
    except json.JSONDecodeError as failure:
        raise _mistake(name, failure.msg, failure.lineno, failure.colno) from None
    return plain(found, name)


def _toml(text: str, name: str) -> Any:
    import tomllib

    # The parser's work grows with the square of a dotted key's length.
    if re.search(_LONG_TOML_KEY, text):
        raise _too_deep(name)
    try:
        return plain(tomllib.loads(text, parse_float=str), name)
    except ValueError as failure:
        raise invalid(f"{name}: {failure}", _CORRECT) from None


def _yaml(text: str, name: str) -> Any:
    import yaml

    try:
        return _YamlBuilder(text, name).document()
    except yaml.MarkedYAMLError as failure:
        raise _yaml_mistake(name, str(failure.problem), failure.problem_mark) from None
    except yaml.reader.ReaderError as failure:
        line = text.encode().count(b"\n", 0, failure.position) + 1
        raise _mistake(name, "there is a control character", line, 1) from None


class _YamlBuilder:
    """Builds from the parser's events, which lets it stop at a limit and count each alias whole."""

    def __init__(self, text: str, name: str) -> None:
        import yaml

        self._yaml = yaml
        self._events = yaml.parse(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        self._name = name
        # Each anchor's value, with the values and characters that it expands to.
        self._anchors: dict[str, tuple[Any, int, int]] = {}
        self._values = self._characters = 0

    def document(self) -> Any:
        found: list[Any] = []
        for event in self._events:
            if isinstance(event, self._yaml.NodeEvent):
                if found:
                    raise _yaml_mistake(self._name, "a second document begins", event.start_mark)
                found.append(self._node(event, 0))
        return plain(found[0], self._name) if found else None

    def _node(self, event: Any, depth: int) -> Any:
        if depth > MAX_DEPTH:
            raise _too_deep(self._name)
        if isinstance(event, self._yaml.AliasEvent):
            if event.anchor not in self._anchors:
                problem = f"the alias *{event.anchor} has no finished anchor before it"
                raise _yaml_mistake(self._name, problem, event.start_mark)
            value, values, characters = self._anchors[event.anchor]
            self._count(values, characters)
            return value
        if event.tag not in (None, "!", "tag:yaml.org,2002:str"):
            raise _yaml_mistake(self._name, "a plan takes no tags", event.start_mark)
        values, characters = self._values, self._characters
        self._count(1, len(getattr(event, "value", "")))
        if isinstance(event, self._yaml.ScalarEvent):
            value = None if event.implicit[0] and event.value in _YAML_NULLS else event.value
        elif isinstance(event, self._yaml.SequenceStartEvent):
            value = [self._node(each, depth + 1) for each in iter(self._member, None)]
        else:
            value = self._mapping(depth + 1)
        if event.anchor:
            size = (self._values - values, self._characters - characters)
            self._anchors[event.anchor] = (value, *size)
        return value

    def _mapping(self, depth: int) -> Json:
        fields: Json = {}
        merged: Json = {}
        for event in iter(self._member, None):
            key, value = self._node(event, depth), self._node(self._member(), depth)
            if not isinstance(key, str):
                problem = 'text that starts with { needs quotes, as in "{{root}}"'
                raise _yaml_mistake(self._name, problem, event.start_mark)
            if key in fields:
                raise _yaml_mistake(self._name, f"the key {key!r} is repeated", event.start_mark)
            bases = value if isinstance(value, list) else [value]
            if key == "<<" and all(isinstance(base, dict) for base in bases):
                merged |= {name: each for base in reversed(bases) for name, each in base.items()}
            else:
                fields[key] = value
        return merged | fields

    def _member(self) -> Any:
        event = next(self._events)
        return None if isinstance(event, self._yaml.CollectionEndEvent) else event

    def _count(self, values: int, characters: int) -> None:
        self._values += values
        self._characters += characters
        if self._values > MAX_VALUES or self._characters > PLAN_BYTES:
            raise _too_large(self._name)


def _yaml_mistake(name: str, problem: str, mark: Any) -> DeskhandError:
    return _mistake(name, problem, mark.line + 1, mark.column + 1)


def _mistake(name: str, problem: str, line: int, column: int) -> DeskhandError:
    message = f"{name}, line {line}, column {column}: {problem}"
    return invalid(message, _CORRECT, line=line, column=column)


def _too_large(name: str) -> DeskhandError:
    return invalid(
        f"{name} is over the limit of {PLAN_BYTES >> 20} MiB or {MAX_VALUES:,} values, "
        "with any aliases expanded",
        "Split it into several plans.",
    )


def _too_deep(name: str) -> DeskhandError:
    return invalid(f"{name} is nested past the limit of {MAX_DEPTH} levels", "No plan needs that.")


_PARSERS: dict[str, Callable[[str, str], Any]] = {
    ".json": _json,
    ".toml": _toml,
    ".yaml": _yaml,
    ".yml": _yaml,
}
