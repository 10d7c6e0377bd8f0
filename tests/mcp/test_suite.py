"""The task suite's first three tasks, through the default tools alone."""

import json
import re
from pathlib import Path

import pytest

from benchmarks.tasks.suite import QUIET_OFFICE, UNICODE, attribute, boldness, holds, saved_document
from tests.mcp.connection import connect


@pytest.fixture
def mcp(user):
    with connect(user, "--desktop", "tasks") as connection:
        yield connection


def launch(mcp, app):
    return str(json.loads(mcp.ok("launch", app=app, timeout=90_000))["pid"])


def office(user, mcp, program):
    assert mcp.ok("list_windows") == "[]"
    config = Path(
        user.ok("desktop", "env", "tasks")["env"]["XDG_CONFIG_HOME"], "libreoffice/4/user"
    )
    config.mkdir(parents=True)
    (config / "registrymodifications.xcu").write_text(QUIET_OFFICE)
    return launch(mcp, program)


def save_as(mcp, app, path):
    mcp.ok("menu", app=app, path="File > Save As", wait_for="textfield:Name")
    mcp.ok("act", app=app, action="set-value", ref_id="textfield:Name", value=str(path))
    mcp.ok("act", app=app, ref_id="button:Save", wait_for_gone="textfield:Name")


def test_mousepad_save_as(user, mcp):
    app = launch(mcp, "mousepad")
    field = re.search(r"@\w+:e\d+", mcp.ok("find", app=app, role="textfield"))[0]
    assert UNICODE in mcp.ok("act", action="type", ref_id=field, text=UNICODE)
    assert UNICODE in mcp.ok("snapshot", app=app)
    picture = mcp.call("screenshot", app=app).content[1]
    assert (picture.mime_type, picture.data[:5]) == ("image/png", "iVBOR")
    save_as(mcp, app, user.home / "note.txt")
    holds(user.home / "note.txt", UNICODE)


def test_calc_sum(user, mcp):
    app = office(user, mcp, "libreoffice-calc")
    sheet = {"app": app, "ref_id": "table:Sheet", "timeout_ms": 30_000}
    entries = {"A1": "4", "A2": "8", "A3": "30", "A4": "=SUM(A1:A3)", "D200001": "7"}
    for cell, value in entries.items():
        mcp.ok("act", action="set-value", cell=cell, value=value, **sheet)
    assert json.loads(mcp.ok("read", action="table", range="A4", **sheet))["cells"] == [["42"]]
    save_as(mcp, app, user.home / "sum.ods")
    cells = saved_document(user.home / "sum.ods").findall(".//{*}table-cell")
    assert [attribute(cell, "value") for cell in cells if len(cell)] == ["4", "8", "30", "42", "7"]


def test_writer_bold(user, mcp):
    app = office(user, mcp, "libreoffice-writer")
    first = {"ref_id": "paragraph", "within": "document:Untitled", "timeout_ms": 30_000}
    mcp.ok("act", app=app, action="type", text="First é.", **first)
    mcp.ok("press", app=app, combo="return")
    found = mcp.ok("find", app=app, role="paragraph", states=["focused"])
    mcp.ok("act", action="type", ref_id=re.search(r"@\w+:e\d+", found)[0], text="Second 世界.")
    mcp.ok("press", app=app, combo="shift+home")
    mcp.ok("menu", app=app, path="Format > Text > Bold")
    save_as(mcp, app, user.home / "letter.odt")
    assert boldness(user.home / "letter.odt") == [("First é.", False), ("Second 世界.", True)]
