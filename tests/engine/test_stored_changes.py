"""What the journal holds to undo an action. A released version's must open in every later one."""

from pathlib import Path

import msgspec

from deskhand.engine.undo.state import Change

FORMAT_1 = Path(__file__).parent / "stored" / "changes-1.json"


def test_format_1_opens_whole():
    changes = msgspec.json.decode(FORMAT_1.read_bytes(), type=dict[str, Change])
    value, radio, window = changes["value"], changes["radio"], changes["window"]
    assert (value.aspect, value.before, value.after) == ("value", "old", "new")
    assert (value.saved.window.id, value.saved.path) == ("w-7-1", ["/window", "/row", "/note"])
    assert [anchor.text for anchor in value.saved.fingerprint.anchors] == ["Bob"]
    assert [each.fingerprint.name for each in (radio.saved, radio.rival)] == ["Yes", "No"]
    assert (window.saved, window.window.process.pid, window.before) == (None, 7, [1, 2])
