"""Keeping what a user typed or saw out of a trace."""

from deskhand.core.errors import Json

# Text is kept only under these keys, so a new event cannot leak by being overlooked here.
_HARMLESS = frozenset(
    """agent_id app code command delivery event kind os ref route screenshot_post screenshot_pre
    session_id snapshot_id version""".split()
)
# Under a key with one of these words, even a number may be a PIN.
_SENSITIVE = frozenset(
    "description key label name password secret selector text title token url value".split()
)


def redact(event: Json) -> Json:
    return {
        key: value if _is_harmless(key, value) else {"redacted": True}
        for key, value in event.items()
    }


def _is_harmless(key: str, value: object) -> bool:
    if isinstance(value, str):
        return key in _HARMLESS
    return isinstance(value, int | float | None) and _SENSITIVE.isdisjoint(key.split("_"))
