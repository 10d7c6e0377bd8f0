"""What a person sees of an agent's work: pages in a real browser, and the desktop over VNC."""

import json
import socket
import struct
from pathlib import Path

import pytest
from cryptography.hazmat.decrepit.ciphers.algorithms import TripleDES
from cryptography.hazmat.primitives.ciphers import Cipher, modes

from deskhand.host import processes
from tests.harness import browser_launch, eventually, nodes

MARKUP = '</pre></title><button>Injected</button><script>document.title="ran"</script>'
VNC_AUTHENTICATION = 2
UPDATE_REQUEST = 3
POINTER_EVENT = 5


@pytest.fixture
def question(desk):
    dialog = desk.start("zenity", "--question", "--no-markup", "--text", MARKUP)
    yield dialog
    desk.end_children()


def in_chromium(desk, path, awaited):
    """The page's nodes, and the title of its window."""
    app = desk.ok(*browser_launch(desk, "chromium", Path(path).as_uri()))["pid"]

    def loaded():
        page = desk.ok("snapshot", "--app", app, "--max-depth", 50)
        return page if awaited in json.dumps(page) else None

    try:
        page = eventually(loaded)
        desk.ok("screenshot", "--app", app, Path(path).with_suffix(".png"))
    finally:
        desk.ok("close-app", app, "--force")
    found = list(nodes(page["tree"]))
    assert not [each for each in found if each.get("name") == "Injected"]
    return found, page["window"]["title"]


def says(found, text):
    return any(text in f"{each.get('name')} {each.get('value')}" for each in found)


def test_an_exported_trace_shows_steps_errors_and_pictures(desk, question, tmp_path):
    session = desk.ok("session", "start", "--screenshots", "--name", MARKUP)["session_id"]
    inside, scope = ("--session", session), ("--app", question.pid)
    desk.ok(*inside, "snapshot", *scope)
    desk.ok(*inside, "batch", '[{"command": "list-apps"}, {"command": "list-windows"}]')
    desk.fails("WINDOW_NOT_FOUND", *inside, "snapshot", "--window-id", "w-0-0")
    desk.ok(*inside, "click", "button:Yes", *scope)
    made = desk.ok(*inside, "trace", "export", "--out", tmp_path / "trace.html")
    assert (made["screenshots_embedded"], made["screenshots_skipped"]) == (2, 0)
    assert made["bytes"] == Path(made["path"]).stat().st_size

    found, title = in_chromium(desk, made["path"], "After click")
    assert title == f"Session {MARKUP}"
    assert says(found, "6 commands, 1 failed")
    assert says(found, "WINDOW_NOT_FOUND")
    assert not says(found, "unfinished")

    for picture in desk.home.rglob("*-pre.png"):
        picture.unlink()
    tail = desk.ok(*inside, "trace", "export", "--limit", 8)
    assert (tail["truncated"], tail["event_count"], tail["screenshots_skipped"]) == (True, 8, 1)
    assert Path(tail["path"]).name == f"trace-{session}.html"


def test_debug_pages(desk, question, tmp_path):
    def debug(name):
        return ("--app", question.pid, "--debug", "--screenshot", tmp_path / name)

    page = desk.ok("snapshot", *debug("look.html"))["debug"]
    assert page == {"path": str(tmp_path / "look.html"), "format": "html"}
    desk.fails("INVALID_ARGS", "click", "button:Yes", *debug("look.html"))
    desk.fails("INVALID_ARGS", "click", "button:Yes", *debug("look.png"))
    desk.fails("INVALID_ARGS", "click", "button:Yes", "--debug")
    desk.fails("INVALID_ARGS", "focus", "button:Yes", *debug("focus.html"))
    error = desk.call("click", "button:Maybe", "--timeout-ms", 50, *debug("miss.html"))["error"]
    assert error["code"] in Path(error["details"]["debug"]["path"]).read_text()
    assert question.poll() is None

    found, title = in_chromium(desk, page["path"], "After snapshot")
    assert title == "deskhand snapshot"
    assert says(found, "</pre></title><button>Injected</button>")


def log_in(port, password):
    """Point at 7,9. Returns the screen's size, or None if the password is refused."""
    with socket.create_connection(("127.0.0.1", port), 10) as link, link.makefile("rb") as said:
        assert said.read(12) == b"RFB 003.008\n"
        link.sendall(b"RFB 003.008\n")
        assert list(said.read(said.read(1)[0])) == [VNC_AUTHENTICATION]
        link.sendall(bytes([VNC_AUTHENTICATION]))
        # The key is the password, with the bits of each byte reversed.
        key = bytes(int(f"{byte:08b}"[::-1], 2) for byte in password.encode())
        link.sendall(Cipher(TripleDES(key * 3), modes.ECB()).encryptor().update(said.read(16)))
        if said.read(4) != bytes(4):
            return None
        link.sendall(b"\1")
        *size, name_length = struct.unpack(">HH16xI", said.read(24))
        said.read(name_length)
        link.sendall(struct.pack(">BBHH", POINTER_EVENT, 0, 7, 9))
        # The answer to this shows that the server has dealt with the pointer.
        link.sendall(struct.pack(">BBHHHH", UPDATE_REQUEST, 0, 0, 0, 1, 1))
        assert said.read(1)
        return tuple(size)


def listening(pid):
    """The addresses of a process's TCP servers, as the kernel writes them."""
    own = {str(each.readlink()) for each in Path(f"/proc/{pid}/fd").iterdir()}
    tables = Path(f"/proc/{pid}/net").glob("tcp*")
    rows = [line.split() for table in tables for line in table.read_text().splitlines()[1:]]
    return [row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in own]


def test_view_needs_its_password_stays_on_loopback_and_ends_with_the_desktop(user):
    user.ok("desktop", "start", "--size", "640x480")
    user.env["DESKHAND_DESKTOP"] = "default"
    error = user.fails("PLATFORM_NOT_SUPPORTED", "desktop", "view", env={"PATH": str(user.home)})
    assert "apt-get install x11vnc" in error["suggestion"]

    earlier = user.ok("desktop", "view", "--control")
    assert log_in(earlier["port"], earlier["password"])
    eventually(lambda: user.x("getmouselocation").startswith("x:7 y:9 "))
    user.x("mousemove", "50", "60")
    view = user.ok("desktop", "view")
    assert processes.identify(earlier["pid"]) is None
    assert listening(view["pid"]) == [f"0100007F:{view['port']:04X}"]
    assert log_in(view["port"], earlier["password"]) is None
    assert log_in(view["port"], view["password"]) == (640, 480)
    assert user.x("getmouselocation").startswith("x:50 y:60 ")
    visible = processes.command_line(view["pid"]) + processes.environment(view["pid"])
    assert view["password"] not in " ".join(visible)

    user.ok("desktop", "stop")
    assert processes.identify(view["pid"]) is None
