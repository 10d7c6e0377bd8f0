"""What an earlier release stored still opens. Add to `stored/`, and never change it."""

import contextlib
import json
import os
import sqlite3
import sys
from pathlib import Path

import msgspec
import pytest

from deskhand.tasks import plan
from deskhand.tasks.loader import plan_from
from tests.tasks.workshop import Workshop

STORED = Path(__file__).with_name("stored")


@pytest.mark.skipif(
    sys.platform == "win32", reason="It was stored with the paths and modes of Unix"
)
def test_format_1_is_verified_recovered_and_undone(tmp_path):
    """It has a task that was applied, and one whose process was killed."""
    shop = Workshop(tmp_path)
    shop.root.rename(tmp_path / "unused")
    shop.home.mkdir(mode=0o700)
    for name, facts in json.loads((STORED / "files-1.json").read_text()).items():
        path = tmp_path / name
        (path.parent if facts else path).mkdir(parents=True, exist_ok=True)
        if facts:
            path.write_text(facts[0])
            path.chmod(facts[1])
            os.utime(path, ns=(facts[2], facts[2]))
    with contextlib.closing(sqlite3.connect(shop.home / "journal.sqlite3")) as db:
        db.executescript((STORED / "journal-1.sql").read_text())
        assert shop.run("journal", verify=True)["entries"] == 8
        with db:
            db.execute("DROP TRIGGER no_update")
            moved = ("/tmp/format-1/root", str(shop.root))
            db.execute("UPDATE events SET detail = replace(detail, ?, ?)", moved)
    assert shop.run("undo", last=2)["complete"]
    assert shop.files() == shop.start


def test_each_desktop_step_of_format_1_keeps_its_keys_their_order_and_defaults():
    """The journal holds compensating steps in this form, and a digest is made from it."""
    stored = json.loads((STORED / "ui-steps-1.json").read_text())
    held = msgspec.convert(stored, list[plan.AnyUiStep])
    assert json.dumps(msgspec.to_builtins(held)) == json.dumps(stored)
    for step in stored:
        defaults = ("id", "risk", "timeout_ms", "direction", "amount")
        least = {key: value for key, value in step.items() if value and key not in defaults}
        [loaded] = plan_from({"name": "n", "capabilities": [], "steps": [least]}, "p").steps
        assert json.dumps(msgspec.to_builtins(loaded)) == json.dumps(step)
