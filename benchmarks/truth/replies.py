"""What a reply claims, whether it is JSON, text or an error."""

import json
import re
from typing import NamedTuple

from tests.harness import nodes

_DELIVERY = re.compile(r"not_delivered|delivered_(?:un)?verified|delivery_uncertain")
_DOUBT = re.compile(r"\b(?:may|might) (?:not|lack)\b")
_STRING = r'"(?:[^"\\]|\\.)*"'
_LINE = re.compile(rf"([+~-]) +(\w+)(?: ({_STRING}))?(?: =({_STRING})(?!…))?((?: [a-z-]+)*)")
_SIGNS = {"appeared": "+", "changed": "~", "vanished": "-"}


class Line(NamedTuple):
    """One element of a diff."""

    sign: str
    role: str
    name: str
    value: str | None = None
    checked: bool = False


class Reply(NamedTuple):
    delivery: str
    # The code of an error.
    error: str | None = None
    # It says in words that the app may not have taken the value.
    doubts: bool = False
    lines: tuple[Line, ...] = ()
    no_change: bool = False

    @property
    def claims_effect(self):
        """A success with nothing sent says that the state held already."""
        return not self.error and self.delivery in ("delivered_verified", "not_delivered")


def from_error(error):
    return Reply(error["disposition"]["delivery"], error["code"])


def from_text(text):
    rows = text.splitlines()
    lines = tuple(
        Line(sign, role, json.loads(name or '""'), json.loads(value or "null"), " checked" in rest)
        for sign, role, name, value, rest in (m.groups() for m in map(_LINE.match, rows) if m)
    )
    return Reply(_DELIVERY.search(text)[0], None, _doubts(text), lines, "no change" in rows)


def from_json(data):
    if "disposition" not in data:
        # A wait or an undo.
        done = data.get("complete", True)
        return Reply("delivered_verified" if done else "delivered_unverified")
    diff = data.get("diff", {})
    lines = tuple(
        _line(sign, node)
        for key, sign in _SIGNS.items()
        for top in diff.get(key, ())
        for node in nodes(top)
    )
    # Any other news in it, or a flag that is false, takes the claim back.
    no_change = bool(diff) and all(
        value if key in ("settled", "complete") else not value for key, value in diff.items()
    )
    return Reply(data["disposition"]["delivery"], None, _doubts(json.dumps(data)), lines, no_change)


def _line(sign, node):
    checked = "checked" in node.get("states", ())
    return Line(sign, node.get("role", ""), node.get("name", ""), node.get("value"), checked)


def _doubts(text):
    return bool(_DOUBT.search(text))
