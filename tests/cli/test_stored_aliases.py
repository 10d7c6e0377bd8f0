"""The scripts that an earlier `alias` wrote still run.

Add to `stored/`, and never change it. PYTHON stands where the scripts had the interpreter's path.
"""

import shlex
import sys
from pathlib import Path

import pytest

STORED = Path(__file__).with_name("stored") / "alias-1"

pytestmark = pytest.mark.skipif(sys.platform == "win32", reason="They are shell scripts")


@pytest.fixture
def scripts(user):
    folder = user.home / "bin"
    folder.mkdir()
    for stored in STORED.iterdir():
        script = folder / stored.name
        script.write_text(stored.read_text().replace("PYTHON", shlex.quote(sys.executable)))
        script.chmod(0o755)
    return folder


def test_the_plain_script_keeps_agent_desktops_state_folder(user, scripts):
    session = user.ok("session", "start", program=scripts / "agent-desktop")["session_id"]
    assert (user.home / ".agent-desktop" / "sessions" / session / "session.json").is_file()
    assert not (user.home / ".deskhand").exists()


@pytest.mark.skipif(sys.platform != "linux", reason="Private desktops need Linux")
def test_the_run_script_starts_its_own_desktop(user, scripts):
    assert user.ok("list-windows", program=scripts / "agent-desktop-run") == []
    assert [each["name"] for each in user.ok("desktop", "list")["desktops"]] == ["agent-desktop"]


def test_alias_knows_them_for_its_own_and_replaces_them(user, scripts):
    assert sorted(user.ok("alias", scripts)["written"]) == sorted(map(str, scripts.iterdir()))
