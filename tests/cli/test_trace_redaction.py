"""What may reach a trace."""

import pytest

from deskhand.dispatch.tracing.writer import redact


@pytest.mark.parametrize(
    "fields",
    [
        {"selector": "button:Pay"},
        {"never_heard_of": "hunter2"},
        {"value": 1234},
        {"old_value": 12.5},
        {"app": {"title": "Diary"}},
        {"candidates": ["Alice"]},
    ],
)
def test_anything_not_known_to_be_harmless_is_redacted(fields):
    assert redact(fields) == {key: {"redacted": True} for key in fields}


def test_ids_codes_and_counts_stay():
    event = {"event": "e", "ref": "@sabc:e1", "code": "TIMEOUT", "ref_count": 3, "ok": False}
    assert redact(event) == event
