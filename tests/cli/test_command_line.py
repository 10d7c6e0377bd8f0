"""Parsing, envelopes and exit codes, none of which needs a desktop."""

import json
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand import __version__
from deskhand.cli.help import reference
from deskhand.cli.parser import CommandLine
from deskhand.core.errors import DeskhandError
from deskhand.dispatch.executor import render
from deskhand.spec import COMMANDS
from deskhand.spec.shared import OPTIONS
from deskhand.spec.validation import validate
from tests.harness import ROOT

WORDS = sorted(
    {word for name in COMMANDS for word in name.split()}
    | {arg.flag for command in COMMANDS.values() for arg in command.args}
    | {"--", "-", "", "-5", "nan", "7", "@sabc:e1", "--app=", "\udcff", "9" * 5000}
)


def parsed(*argv):
    line = CommandLine()
    line.parse(argv)
    return line


def test_the_envelope_is_one_compact_line_in_a_fixed_order(user):
    assert re.fullmatch(
        rb'\{"version":"2.6","ok":true,"command":"version","data":\{"os":"linux","target":"\w+",'
        + f'"version":"{__version__}"}}}}\n'.encode(),
        user.run("version").stdout,
    )


@pytest.mark.parametrize(
    ("exit_code", "command", "argv"),
    [
        (2, "unknown", ["snapshoot"]),
        (2, "click", ["click"]),
        (2, "click", ["click", "a", "b"]),
        (2, "desktop", ["desktop"]),
        (2, "snapshot", ["snapshot", "--snapshot", "x"]),
        (2, "snapshot", ["snapshot", "--max-depth", "deep"]),
        (2, "snapshot", ["snapshot", "--app"]),
        (2, "find", ["find", "--first", "--count"]),
        (2, "type", ["type", "@sabc:e1"]),
        (2, "type", ["type", "@sabc:e1", "text", "--stdin"]),
        (1, "snapshot", ["snapshot", "--max-depth", "51"]),
        (1, "snapshot", ["snapshot", "--surface", "dock"]),
        (1, "snapshot", ["snapshot", "--wait-timeout", "5"]),
        (1, "snapshot", ["snapshot", "--wait-for", ""]),
        (1, "find", ["--wait-for", "button", "find"]),
        (1, "find", ["find", "--role", "knob"]),
        (1, "find", ["find", "--state", "enabled"]),
        (1, "get", ["get", "@sabc:e1", "--property", "colour"]),
        (1, "type", ["type", "@sabc:e1", "\udcff"]),
        (1, "type", ["type", "@sabc:e1", "x" * 10_001]),
        (1, "version", ["version", "--session", "../x"]),
    ],
)
def test_bad_arguments_get_an_envelope_and_the_right_exit_code(user, exit_code, command, argv):
    done = user.run(*argv, env={"DESKHAND_ENGINE": "inline"})
    envelope = json.loads(done.stdout)
    assert (done.returncode, envelope["command"], done.stderr) == (exit_code, command, b"")
    assert envelope["error"]["code"] == "INVALID_ARGS"
    assert envelope["error"]["disposition"] == {"delivery": "not_delivered", "retry": "safe"}


@pytest.mark.parametrize("content", [b"\xff", b"a\0b", b"x" * 10_001], ids=["bytes", "nul", "long"])
def test_standard_input_must_be_text_of_a_sane_size(user, content):
    user.fails("INVALID_ARGS", "type", "@sabc:e1", "--stdin", stdin=content)


@pytest.mark.parametrize("argv", [[], ["--help"], ["-V"], ["find", "-h"], ["desktop", "--help"]])
def test_help_is_text_and_a_success(user, argv):
    done = user.run(*argv)
    assert done.returncode == 0
    assert done.stdout.strip()
    assert not done.stdout.startswith(b"{")


def test_options_stand_anywhere_and_text_may_start_with_a_dash():
    line = parsed("--headed", "type", "@sabc:e1", "--not-a-flag", "--timeout-ms=9")
    assert (line.options, line.args["text"]) == ({"headed": True}, "--not-a-flag")
    assert parsed("type", "@sabc:e1", "--", "--stdin").args["text"] == "--stdin"
    assert parsed("launch", "x", "--arg", "--help", "--arg=-v").args["args"] == ["--help", "-v"]


@given(st.lists(st.sampled_from(WORDS), max_size=6))
def test_any_command_line_is_accepted_or_invalid(argv):
    try:
        line = parsed(*argv)
        assert line.command is None or validate(line.command.type, line.args).spec is line.command
    except DeskhandError as error:
        assert error.code == "INVALID_ARGS"  # noqa: PT017


def test_app_text_cannot_steer_a_terminal():
    hostile = "\x1b[2J\x9b2J\u202e\u2028é"
    line = render({"data": hostile})
    assert line.isprintable()
    assert json.loads(line) == {"data": hostile}


def test_a_state_folder_that_others_can_read_is_refused(user):
    (user.home / "open").mkdir(mode=0o755)
    error = user.fails("PERM_DENIED", "status", env={"AGENT_DESKTOP_HOME": str(user.home / "open")})
    assert "chmod 700" in error["suggestion"]
    user.fails("INVALID_ARGS", "status", env={"DESKHAND_HOME": "relative"})


def test_alias_never_overwrites_another_program(user):
    user.ok("alias", "bin")
    user.ok("alias", "bin")
    (user.home / "bin" / "agent-desktop").write_text("the real one")
    user.fails("INVALID_ARGS", "alias", "bin")
    assert (user.home / "bin" / "agent-desktop").read_text() == "the real one"


def test_the_client_loads_none_of_the_heavy_libraries(user):
    done = user.run("-X", "importtime", "-m", "deskhand", "list-apps", program=sys.executable)
    loaded = {line.split("|")[-1].strip() for line in done.stderr.decode().splitlines()}
    assert "deskhand.client" in loaded
    assert not loaded & {"asyncio", "dbus_fast", "msgspec", "xcffib", "PIL", "mcp"}


def test_a_command_line_loads_only_the_declarations_that_it_needs():
    script = "import sys; from deskhand.cli.parser import CommandLine as C; "
    script += "C().parse(['--read-only', 'find']); print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert "deskhand.spec.observation" in loaded
    assert "deskhand.spec.system" not in loaded


def test_the_command_reference_is_current():
    assert (ROOT / "docs" / "commands.md").read_text() == reference(), "run scripts/reference"


def test_no_released_command_or_argument_is_ever_removed():
    """tests/cli/surface.txt only grows: programs depend on every word in it."""
    lines = {"*": OPTIONS} | {name: each.args for name, each in COMMANDS.items()}
    current = {
        f"{name}: {word}"
        for name, args in lines.items()
        for word in ("-", *(arg.name if arg.positional else arg.flag for arg in args))
    }
    pinned = {
        f"{name}: {word}"
        for line in (ROOT / "tests" / "cli" / "surface.txt").read_text().splitlines()
        for name, words in [line.split(":")]
        for word in ("-", *words.split())
    }
    assert current == pinned
