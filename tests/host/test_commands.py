"""The commands that need no desktop work on every system, or say that they do not."""

import json
import sys

import pytest

from tests.harness import WINDOWS


def test_version_and_status_name_the_system_and_the_state_folder(user):
    assert user.ok("version")["os"] == sys.platform
    assert user.ok("status")["state_root"] == str(user.home / ".deskhand")


def test_output_is_utf_8_with_one_line_feed(user):
    done = user.run("session", "start", "--name", "漢é")
    assert '"name":"漢é"'.encode() in done.stdout
    assert done.stdout.endswith(b"}\n")


def test_a_reader_that_has_left_is_no_error(user):
    child = user.background("version")
    child.stdout.close()
    assert child.wait() == 0


def test_a_batch_is_traced_and_exported(user):
    user.env["DESKHAND_SESSION"] = user.ok("session", "start")["session_id"]
    done = user.ok("batch", json.dumps([{"command": "skills"}, {"command": "status"}]))
    assert [row["ok"] for row in done["results"]] == [True, True]
    exported = user.ok("trace", "export", "--out", "漢.html")
    assert exported["bytes"] == (user.home / "漢.html").stat().st_size > 0


def test_the_server_is_registered_in_the_users_home(user):
    done = user.ok("mcp", "install", "--client", "cursor")
    written = json.loads((user.home / ".cursor" / "mcp.json").read_bytes())
    assert written == {"mcpServers": {"deskhand": done["server"]}}


@pytest.mark.skipif(sys.platform == "linux", reason="Linux has private desktops")
@pytest.mark.parametrize(
    "argv",
    [
        ["desktop", "start"],
        ["desktop", "exec", "a", "--", "b"],
        ["snapshot", "--desktop", "a"],
        *[["alias", "bin"]] * WINDOWS,
    ],
    ids=" ".join,
)
def test_what_this_system_lacks_is_refused(user, argv):
    error = user.fails("PLATFORM_NOT_SUPPORTED", *argv)
    assert "desktop start" not in error["suggestion"]
