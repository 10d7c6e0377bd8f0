"""`mcp install` keeps what a configuration holds, or leaves it alone."""

import json
import tomllib
from pathlib import Path

import pytest

from deskhand.mcp.client_config import merged_json, merged_toml

ENTRY = {"command": "new", "args": ["é"]}


def test_install_merges_through_a_link_and_keeps_a_backup(user):
    old = '\ufeff{"name": "é", "mcpServers": {"other": {}, "deskhand": {"env": {"A": "1"}}}}'
    (user.home / "real.json").write_text(old)
    link = user.home / ".claude.json"
    link.symlink_to("real.json")
    command = ("mcp", "install", "--client", "claude", "--desktop", "work", "--headless")
    done = user.ok(*command)
    assert done["server"]["args"][-3:] == ["mcp", "--desktop=work", "--headless"]
    servers = {"other": {}, "deskhand": {"env": {"A": "1"}, **done["server"]}}
    assert json.loads(link.read_text()) == {"name": "é", "mcpServers": servers}
    assert (link.is_symlink(), Path(done["backup"]).read_text()) == (True, old)
    assert user.ok(*command)["changed"] is False


def test_print_writes_nothing_and_a_broken_file_is_left_alone(user):
    printed = user.run("mcp", "install", "--client", "codex", "--print").stdout.decode()
    assert tomllib.loads(printed)["mcp_servers"]["deskhand"]["args"][-1] == "mcp"
    assert not (user.home / ".codex").exists()
    path = Path(user.ok("mcp", "install", "--client", "cursor")["path"])
    path.write_text("{ // mine\n}")
    assert "line 1" in user.fails("INVALID_ARGS", "mcp", "install", "--client", "cursor")["message"]
    assert path.read_text() == "{ // mine\n}"


def test_toml_keeps_its_comments_and_other_keys():
    head = '# Mine.\nnote = """\n[mcp_servers.deskhand]\n"""\n[mcp_servers.deskhand]\n'
    tail = 'cwd = "/" # Here.\n[mcp_servers.other]\ncommand = "other"\n'
    merged = merged_toml(f'{head}command = "old"\nargs = [\n  "old",\n]\n{tail}', ENTRY)
    assert merged == f'{head}command = "new"\nargs = ["é"]\n{tail}'
    assert tomllib.loads(merged_toml("a = 1", ENTRY)) == {
        "a": 1,
        "mcp_servers": {"deskhand": ENTRY},
    }


@pytest.mark.parametrize(
    ("merged", "text", "reason"),
    [
        (merged_json, "[]", "table of servers"),
        (merged_json, '{"a": 1, "a": 2}', "twice"),
        (merged_toml, "mcp_servers = { other = {} }", "inline"),
    ],
)
def test_what_cannot_be_changed_safely_is_refused(merged, text, reason):
    with pytest.raises(ValueError, match=reason):
        merged(text, ENTRY)
