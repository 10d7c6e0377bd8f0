"""Refs (@SNAPSHOT:eN) and selectors, which users write as locators (role="Name", role:text)."""

import json
import re
from typing import NamedTuple

from deskhand.core.errors import invalid
from deskhand.core.json_text import inert
from deskhand.core.vocabulary import role_named

SNAPSHOT_ID = r"[A-Za-z0-9_-]{3,64}"
_FORMS = 'Write role="Name", as in button="Save"; or role:text for a part of a name.'


class Ref(NamedTuple):
    snapshot_id: str
    number: int

    def __str__(self) -> str:
        return f"@{self.snapshot_id}:e{self.number}"


class Selector(NamedTuple):
    """`role`; `role="Name"` or `="Name"` for a whole name; `role:text` or `:text` for a part."""

    role: str | None
    text: str | None
    exact: bool = False

    def __str__(self) -> str:
        if self.exact:
            return f"{self.role or ''}={inert(json.dumps(self.text, ensure_ascii=False))}"
        return (self.role or "") + (f":{self.text}" if self.text else "")


def parse_ref(text: str) -> Ref:
    found = re.fullmatch(rf"@({SNAPSHOT_ID}):e([1-9][0-9]{{0,8}})", text)
    if not found:
        raise invalid(
            f"Invalid ref_id {text!r}: expected @<snapshot_id>:e<N>",
            "Copy the whole ref_id from `snapshot` or `find`.",
        )
    return Ref(found[1], int(found[2]))


def parse_selector(text: str) -> Selector:
    if exact := re.fullmatch(r"\s*([A-Za-z]*)\s*=(.*)", text, re.DOTALL):
        return Selector(role_named(exact[1]) if exact[1] else None, _name(exact[2]), exact=True)
    role, _, words = (part.strip() for part in text.partition(":"))
    if not role and not words:
        raise invalid("The locator is empty", _FORMS)
    return Selector(role_named(role) if role else None, words or None)


def parse_target(text: str) -> Ref | Selector:
    meant_as_ref = text.startswith("@") or re.fullmatch(r"e[0-9]+", text)
    return parse_ref(text) if meant_as_ref else parse_selector(text)


def _name(text: str) -> str:
    """A JSON string; or bare, as a shell hands on button="Save"."""
    name = text.strip()
    if not name:
        raise invalid("The locator has no name after its =", _FORMS)
    if name.startswith('"'):
        try:
            name = json.loads(name, strict=False)
            name.encode()
        except ValueError:
            advice = (
                'End it with a quote, and write \\" and \\\\ for a quote and a backslash in it.'
            )
            raise invalid(f"The name {text!r} is not a JSON string", advice) from None
    return " ".join(name.split())
