"""What a person at a terminal sees of tasks."""

import contextlib
import json
import os
import pty
import re
import subprocess

import pytest

from tests.harness import DESKHAND
from tests.tasks.workshop import IMPOSSIBLE, Workshop, plan, step

STYLES = re.compile(r"\x1b\[[0-9;?]*[mhlKA]")


@pytest.fixture
def shop(tmp_path):
    made = Workshop(tmp_path)
    made.env |= {"TERM": "xterm", "COLUMNS": "120", "PATH": os.path.dirname(DESKHAND)}
    return made


def on_terminal(shop, *argv, typed=b""):
    """The exit code, and the screen without its colours."""
    ours, theirs = pty.openpty()
    streams = dict.fromkeys(("stdin", "stdout", "stderr"), theirs)
    with subprocess.Popen([DESKHAND, *argv], env=shop.env, cwd=shop.folder, **streams) as child:
        os.close(theirs)
        os.write(ours, typed)
        shown = b""
        # Linux ends a terminal's output with an error.
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 65536):
                shown += chunk
    os.close(ours)
    return child.returncode, STYLES.sub("", shown.decode()).replace("\r", "")


def saved(shop, *steps, **more):
    (shop.folder / "plan.json").write_text(json.dumps(plan(*steps, **more)))
    return ("run", "plan.json", "--root", "root")


def offered(screen):
    return re.findall(r"^  deskhand (.*)", screen, re.MULTILINE)[-1].split()


def test_each_screen_offers_the_next_command(shop):
    run = saved(shop, step("write", "a.txt", content="omega\n"), step("delete", "docs"))
    code, screen = on_terminal(shop, *run)
    assert (code, shop.files()) == (0, shop.start)
    assert re.search(r"fs.delete +docs +6 bytes +high +yes", screen)
    assert re.search(r"^-alpha\n(.*\n)?\+omega$", screen, re.MULTILINE)

    code, screen = on_terminal(shop, *offered(screen))
    assert (code, shop.files()) == (0, {"a.txt": "omega\n", "b.txt": "beta"})
    assert re.search(r"Applying .* 2/2", screen)
    assert "docs (applied)" in on_terminal(shop, "journal")[1]

    assert "Nothing remains" in on_terminal(shop, *offered(screen))[1]
    assert shop.files() == shop.start
    assert "undone" in on_terminal(shop, "journal", "--tasks")[1]
    assert "chain is whole" in on_terminal(shop, "journal", "--verify")[1]


def test_json_is_had_on_a_terminal_too(shop):
    assert json.loads(on_terminal(shop, *saved(shop), "--json")[1])["data"]["steps"] == []


@pytest.mark.parametrize(("typed", "code"), [(b"y\n", 0), (b"\n", 1), (b"\x04", 1)])
def test_ask_applies_only_on_yes(shop, typed, code):
    assert on_terminal(shop, *saved(shop, step("mkdir", "new")), "--ask", typed=typed)[0] == code
    assert (shop.root / "new").exists() == (code == 0)


def test_a_failure_is_told_in_words(shop):
    run = saved(shop, step("mkdir", "new", post=[IMPOSSIBLE]))
    code, screen = on_terminal(shop, *run, "--mode", "apply")
    assert (code, shop.files()) == (1, shop.start)
    assert "TASK_FAILED: Step 1 (fs.mkdir) failed" in screen


def test_names_and_contents_stay_text(shop):
    hostile = "\x1b]0;title\x07[bold]x"
    run = saved(shop, step("write", hostile, content=hostile), name=hostile)
    for argv in (run, (*run, "--mode", "apply"), ("journal",), ("undo", "--last")):
        code, screen = on_terminal(shop, *argv)
        assert (code, "\x1b" in screen, "\x07" in screen) == (0, False, False)
        assert r"\x1b]0;title\x07[bold]x" in screen


@pytest.mark.parametrize(
    ("argv", "words"),
    [
        (("recipes", "list"), "downloads-cleanup"),
        (("recipes", "new", "mine"), "fs.write"),
        (("recover",), "Nothing to recover"),
        (("journal", "--export", "out.jsonl"), "Exported"),
    ],
)
def test_the_other_commands_have_a_screen(shop, argv, words):
    code, screen = on_terminal(shop, *argv)
    assert (code, words in screen, '"ok"' in screen) == (0, True, False)
