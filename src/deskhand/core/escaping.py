"""Keeping text from apps inert once it is JSON."""

import re

# JSON leaves these raw, and they would end a line or steer a terminal: C1 controls, separators
# and bidi overrides.
_ACTIVE_CHARACTERS = "[\x7f-\x9f\u2028-\u202e\u2066-\u2069]"


def inert(json_text: str) -> str:
    if json_text.isascii() and "\x7f" not in json_text:
        return json_text
    return re.sub(_ACTIVE_CHARACTERS, lambda found: f"\\u{ord(found[0]):04x}", json_text)
