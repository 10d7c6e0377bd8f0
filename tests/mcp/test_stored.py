"""The entries that an earlier `mcp install` wrote still start the server that they did.

Add to `stored/`, and never change it. PYTHON and ROOT stand where the entries had paths.
"""

import json
import sys
import tomllib
from pathlib import Path

from tests.mcp.connection import connect_to

STORED = Path(__file__).with_name("stored")


def started(user, entry):
    assert entry["command"] == "PYTHON"
    args = [word.replace("ROOT", str(user.home / "work")) for word in entry["args"]]
    return connect_to(user, sys.executable, args)


def test_an_entry_with_a_root_and_limits_on_apps(user):
    entry = json.loads((STORED / "claude-1.json").read_text())["mcpServers"]["deskhand"]
    (user.home / "work").mkdir()
    (user.home / "work" / "a.pdf").touch()
    with started(user, entry) as mcp:
        tools = mcp.tools()
        assert {"snapshot", "act", "list_tasks", "preview", "apply", "undo"} <= tools.keys()
        assert "args" in tools["launch"].input_schema["properties"]
        assert "a.pdf" in mcp.ok("preview", recipe="downloads-cleanup")


def test_a_read_only_entry_that_the_alias_wrote(user):
    entry = tomllib.loads((STORED / "codex-1.toml").read_text())["mcp_servers"]["deskhand"]
    with started(user, entry) as mcp:
        tools = mcp.tools()
        assert "desktop_snapshot" in tools
        assert "desktop_click" not in tools
        assert json.loads(mcp.ok("desktop_status"))["data"]["session_id"] == "sample"
