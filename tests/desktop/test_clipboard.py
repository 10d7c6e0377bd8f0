"""The clipboard, with xclip and a Qt app on the other side."""

import json
import os
import random
import signal
import stat
from pathlib import Path

import pytest
from PIL import Image

from deskhand.host import processes
from tests.harness import eventually, new_user, open_app
from tests.services import VERIFIED, helpers, on_desktop, output_of

TEXT = "héllo 世界 🙂\n\tsecond line\n"


@pytest.fixture(scope="module")
def app(desk):
    with open_app(desk, "services6") as running:
        yield running


@pytest.fixture
def noise(desk):
    """A PNG of some 3 MB, too large for one X request."""
    path = desk.home / "noise.png"
    Image.frombytes("RGB", (1200, 800), random.Random(0).randbytes(3 * 1200 * 800)).save(path)
    return path


def paste(user, target="UTF8_STRING"):
    return output_of(user, "xclip", "-selection", "clipboard", "-o", "-t", target)


def copy(user, content, target="UTF8_STRING"):
    user.ok("clipboard-clear")
    source = user.home / "copied"
    source.write_bytes(content)
    command = ("xclip", "-quiet", "-selection", "clipboard", "-t", target, source)
    owner = user.background(*on_desktop(user, *command))
    targets = on_desktop(user, "xclip", "-selection", "clipboard", "-o", "-t", "TARGETS")
    eventually(lambda: target.encode() in user.run(*targets).stdout)
    return owner


def owners(user):
    return helpers(user, "clipboard.owner")


def test_text_is_verified_and_reaches_other_programs(desk, app):
    result = desk.ok("clipboard-set", TEXT)
    assert (result["type"], result["target"]) == ("text", {"kind": "clipboard"})
    assert result["disposition"] == VERIFIED
    assert [step["label"] for step in result["steps"]] == ["clipboard_write"]
    assert paste(desk) == TEXT.encode()
    app.tell("paste")
    assert app.events("text")[-1] == TEXT
    assert desk.ok("clipboard-get") == {"type": "text", "text": TEXT}


def test_text_comes_from_stdin_and_may_be_empty_or_latin_1(desk):
    desk.ok("clipboard-set", "--stdin", stdin="é".encode() * 65536)
    assert paste(desk, "STRING") == b"\xe9" * 65536
    desk.fails("INVALID_ARGS", "clipboard-set", "--stdin", stdin=b"x" * (128 * 1024 + 1))
    desk.ok("clipboard-set", "")
    assert desk.ok("clipboard-get") == {"type": "text", "text": ""}
    copy(desk, b"caf\xe9", "STRING")
    assert desk.ok("clipboard-get")["text"] == "café"


def test_large_text_arrives_whole_and_too_large_is_refused(desk):
    copy(desk, TEXT.encode() * 200_000)
    assert desk.ok("clipboard-get")["text"] == TEXT * 200_000
    copy(desk, b"x" * (32 * 1024 * 1024 + 1))
    assert "limit" in desk.fails("ACTION_FAILED", "clipboard-get")["message"]


def test_a_large_image_goes_out_whole(desk, app, noise):
    assert desk.ok("clipboard-set", "outranked", "--image", noise.name)["type"] == "image"
    assert paste(desk, "image/png") == noise.read_bytes()
    app.tell("paste")
    assert app.events("image")[-1] == [1200, 800]
    assert desk.ok("clipboard-get") == {"type": "text", "found": False}


def test_an_image_is_saved_where_asked_or_in_the_state_folder(desk, app, noise):
    copy(desk, noise.read_bytes(), "image/png")
    out = desk.home / "out.png"
    found = desk.ok("clipboard-get", "--format", "image", "--out", out.name)
    assert found == {"type": "image", "path": str(out), "width": 1200, "height": 800}
    assert out.read_bytes() == noise.read_bytes()

    app.tell("copy_image", str(noise))
    saved = Path(desk.ok("clipboard-get", "--format", "auto", "--session", "s")["path"])
    assert saved.parent == desk.home / ".deskhand/sessions/s/clipboard"
    assert stat.S_IMODE(saved.stat().st_mode) == 0o600
    assert desk.ok("clipboard-get", "--format", "auto", "--session", "s")["path"] != str(saved)
    with Image.open(saved) as pasted, Image.open(noise) as copied:
        assert pasted.convert("RGB").tobytes() == copied.tobytes()


def test_files_are_offered_as_file_managers_expect(desk, app, noise):
    odd = desk.home / "a b#é.txt"
    odd.touch()
    given = ("--file-url", odd.name, "--file-url", desk.home, "--image", noise)
    assert desk.ok("clipboard-set", *given)["type"] == "file_urls"
    copied = f"copy\n{odd.as_uri()}\n{desk.home.as_uri()}"
    assert paste(desk, "x-special/gnome-copied-files").decode() == copied
    app.tell("paste")
    assert app.events("files")[-1] == [str(odd), str(desk.home)]
    copy(desk, f"cut\n{odd.as_uri()}".encode(), "x-special/gnome-copied-files")
    found = desk.ok("clipboard-get", "--format", "auto")
    assert found == {"type": "file_urls", "file_urls": [str(odd)]}


def test_a_copied_link_is_text_and_not_a_file(desk, app):
    app.tell("copy", {"text/uri-list": "https://example.org/\r\n", "text/plain": "a link"})
    assert desk.ok("clipboard-get", "--format", "auto") == {"type": "text", "text": "a link"}
    assert desk.ok("clipboard-get", "--format=file-urls") == {"type": "file_urls", "found": False}


def test_a_password_is_withheld(desk, app):
    app.tell("copy", {"text/plain": "hunter2", "x-kde-passwordManagerHint": "secret"})
    assert paste(desk) == b"hunter2"
    found = desk.ok("clipboard-get")
    assert (found["found"], found["withheld"]) == (False, True)
    assert "hunter2" not in json.dumps(found)


def test_clearing_empties_it_and_ends_the_owner(desk):
    desk.ok("clipboard-set", "first")
    desk.ok("clipboard-set", "second")
    eventually(lambda: len(owners(desk)) == 1)
    assert desk.ok("clipboard-clear")["disposition"] == VERIFIED
    assert desk.run(*on_desktop(desk, "xclip", "-selection", "clipboard", "-o")).returncode == 1
    assert desk.ok("clipboard-get", "--format", "auto") == {"type": "auto", "found": False}
    eventually(lambda: not owners(desk))


def test_a_hung_owner_times_out_and_holds_up_nothing(desk):
    owner = copy(desk, b"stuck")
    owner.send_signal(signal.SIGSTOP)
    # A new engine has no thread for the journal yet.
    desk.ok("engine", "stop")
    desk.fails("TIMEOUT", "clipboard-get", "--timeout-ms", 200)
    engine = desk.ok("status")["engine"]["pid"]
    eventually(lambda: thread_count(engine) == 2)
    waiting = desk.background("clipboard-get", "--timeout-ms", 60_000)
    eventually(lambda: thread_count(engine) == 3)
    assert desk.ok("screenshot")["width"] == 1280
    desk.ok("clipboard-set", "moving again")
    assert paste(desk) == b"moving again"
    assert waiting.poll() is None


def thread_count(pid):
    return len(os.listdir(f"/proc/{pid}/task"))


@pytest.mark.parametrize("ending", ["stop", "crash"])
def test_content_outlives_the_engine_and_ends_with_the_desktop(ending):
    with new_user(desktop=True) as user:
        user.ok("clipboard-set", "resident")
        user.ok("engine", "stop")
        assert paste(user) == b"resident"
        user.ok("clipboard-set", "inline", env={"DESKHAND_ENGINE": "inline", "TOKEN": "private"})
        assert paste(user) == b"inline"
        [owner] = eventually(lambda: len(found := owners(user)) == 1 and found)
        assert "TOKEN=private" not in processes.environment(owner.pid)
        if ending == "stop":
            processes.send(owner, signal.SIGSTOP)
            user.ok("desktop", "stop")
        else:
            os.kill(user.ok("desktop", "start")["pids"]["display"], signal.SIGKILL)
        eventually(lambda: not owners(user))


def test_bad_input_leaves_the_clipboard_alone(desk, noise):
    desk.ok("clipboard-set", "kept")
    (desk.home / "cut.png").write_bytes(noise.read_bytes()[:1000])
    for given in (
        ("--image", "cut.png"),
        ("--image", "absent.png"),
        ("--image", "."),
        ("--file-url", "absent"),
        ("--stdin", "--image", noise),
    ):
        assert desk.fails("INVALID_ARGS", "clipboard-set", *given)["suggestion"]
    assert desk.run("clipboard-set").returncode == 2
    assert paste(desk) == b"kept"


@pytest.mark.parametrize("argv", [["clipboard-get"], ["clipboard-set", "x"], ["clipboard-clear"]])
def test_without_a_display_the_error_says_so(user, argv):
    error = user.fails("PLATFORM_NOT_SUPPORTED", *argv)
    assert (error["details"]["layer"], error["disposition"]["retry"]) == ("display", "safe")
