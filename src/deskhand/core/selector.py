"""Refs (@SNAPSHOT:eN) and selectors, which users write as locators (role:text)."""

import re
from typing import NamedTuple

from deskhand.core.errors import invalid
from deskhand.core.vocabulary import role_named

SNAPSHOT_ID = r"[A-Za-z0-9_-]{3,64}"


class Ref(NamedTuple):
    snapshot_id: str
    number: int

    def __str__(self) -> str:
        return f"@{self.snapshot_id}:e{self.number}"


class Selector(NamedTuple):
    """`role`, `:text` or `role:text`."""

    role: str | None
    text: str | None

    def __str__(self) -> str:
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
    role, _, words = (part.strip() for part in text.partition(":"))
    if not role and not words:
        raise invalid("The locator is empty", "Write role, :text or role:text, as in button:Save.")
    return Selector(role_named(role) if role else None, words or None)


def parse_target(text: str) -> Ref | Selector:
    meant_as_ref = text.startswith("@") or re.fullmatch(r"e[0-9]+", text)
    return parse_ref(text) if meant_as_ref else parse_selector(text)
