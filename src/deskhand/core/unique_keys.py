"""Refusing a JSON object with a key twice, of which `json` would silently keep the last."""

from typing import Any

from deskhand.core.errors import Json, invalid


def without_repeats(subject: str, pairs: list[tuple[str, Any]]) -> Json:
    fields: Json = {}
    for key, value in pairs:
        if key in fields:
            raise invalid(f"{subject} has the key {key!r} twice", "Keep one of them.")
        fields[key] = value
    return fields
