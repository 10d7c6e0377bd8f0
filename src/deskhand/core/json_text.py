"""JSON as text: escaping what could steer a terminal, and refusing a key that is repeated."""

import re
from typing import Any

from deskhand.core.errors import Json, invalid

# JSON leaves these raw, and they would end a line or steer a terminal: C1 controls, separators
# and bidi overrides.
_ACTIVE_CHARACTERS = "[\x7f-\x9f\u2028-\u202e\u2066-\u2069]"


def inert(json_text: str) -> str:
    if json_text.isascii() and "\x7f" not in json_text:
        return json_text
    return re.sub(_ACTIVE_CHARACTERS, lambda found: f"\\u{ord(found[0]):04x}", json_text)


def without_repeats(subject: str, pairs: list[tuple[str, Any]]) -> Json:
    fields: Json = {}
    for key, value in pairs:
        if key in fields:
            raise invalid(f"{subject} has the key {key!r} twice", "Keep one of them.")
        fields[key] = value
    return fields
