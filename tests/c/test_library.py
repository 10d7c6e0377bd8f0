"""libdeskhand, through C programs that are built with AddressSanitizer."""

import contextlib
import json
import os
import re
import signal
import socket
import subprocess
from pathlib import Path

import pytest

from deskhand.dispatch.executor import ENVELOPE_VERSION
from deskhand.host import processes
from tests.harness import DESKHAND, PATIENCE, ROOT, eventually

HERE = Path(__file__).parent
STRICT = ["-Wall", "-Wextra", "-Werror"]
SANITIZED = ["-g", "-fsanitize=address,undefined", "-fno-sanitize-recover=all"]
SAFE = {"delivery": "not_delivered", "retry": "safe"}
UNSAFE = {"delivery": "delivery_uncertain", "retry": "unsafe"}
GREETS = "echo libdeskhand 1 >&0"
HOUR_MS = 3_600_000


def make(folder, *words):
    subprocess.run(["make", "--silent", "-C", ROOT / "c", f"BUILD={folder}", *words], check=True)


def build(folder, *programs, defines=""):
    make(folder, f"CFLAGS={' '.join([*STRICT, *SANITIZED])}", f"CPPFLAGS={defines}")
    for name in programs:
        # GCC 12's sanitizer fails now and then where a kernel places programs very randomly.
        flags = [*STRICT, *SANITIZED, "-no-pie", "-pthread", f"-I{ROOT / 'c'}"]
        inputs = [HERE / f"{name}.c", folder / "libdeskhand.a"]
        subprocess.run(["cc", *flags, *inputs, "-o", folder / name], check=True)
    return folder


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    return build(tmp_path_factory.mktemp("c"), "click", "relay")


class Relay:
    def __init__(self, process):
        self.process = process

    def send(self, request, prefix=""):
        line = request if isinstance(request, str) else json.dumps(request)
        self.process.stdin.write(os.fsencode(f"{prefix}{line}\n"))
        self.process.stdin.flush()

    def receive(self):
        envelope = json.loads(self.process.stdout.readline().decode())
        assert envelope["version"] == ENVELOPE_VERSION
        return envelope

    def call(self, request):
        self.send(request)
        return self.receive()

    def ok(self, command, **args):
        envelope = self.call({"command": command, "args": args})
        assert envelope["ok"], envelope
        return envelope["data"]

    def helpers(self):
        return [each.process for each in processes.everyone() if each.parent == self.process.pid]


@contextlib.contextmanager
def relay(folder, user, program="NULL", options="NULL", env=None, **how):
    """At the end it must have exited cleanly, with no leak and no helper left."""
    with subprocess.Popen(
        [folder / "relay", program, options],
        env=user.env | (env or {}),
        cwd=user.home,
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        **how,
    ) as process:
        try:
            yield (opened := Relay(process))
            helpers = opened.helpers()
            process.stdin.close()
            assert process.wait(PATIENCE) == 0
            assert not any(map(processes.is_running, helpers))
        finally:
            process.kill()


def script(user, text):
    path = user.home / "program"
    path.write_text(f"#!/bin/sh\n{text}\n")
    path.chmod(0o755)
    return path


def traced(user, command):
    path = user.home / "trace"
    events = map(json.loads, path.read_text().splitlines()) if path.exists() else ()
    return [each["event"] for each in events if each.get("command") == command]


def test_a_c_program_reads_from_four_threads_and_clicks_a_zenity_button(built, desk):
    zenity = desk.start("zenity", "--question", "--text=Go on?")
    done = desk.run(str(zenity.pid), program=built / "click")
    assert (done.returncode, done.stderr) == (0, b"")
    # No gives 1.
    assert zenity.wait(PATIENCE) == 0


def test_the_example_in_the_manual_builds_against_the_installed_library(tmp_path, desk):
    [source] = re.findall(r"```c\n(.*?)```", (ROOT / "docs" / "c.md").read_text(), re.DOTALL)
    (tmp_path / "answer.c").write_text(source)
    make(tmp_path / "build", "install", f"PREFIX={tmp_path}")
    paths = [f"-I{tmp_path}/include", f"-L{tmp_path}/lib", f"-Wl,-rpath,{tmp_path}/lib"]
    command = ["cc", *STRICT, "answer.c", *paths, "-ldeskhand", "-o", "answer"]
    subprocess.run(command, cwd=tmp_path, check=True)
    zenity = desk.start("zenity", "--question")
    done = desk.run(program=tmp_path / "answer")
    assert (done.returncode, json.loads(done.stdout)["command"]) == (0, "click")
    assert zenity.wait(PATIENCE) == 0
    exported = subprocess.check_output(
        ["nm", "-Dj", "--defined-only", tmp_path / "lib/libdeskhand.so"]
    )
    assert exported.split() == [b"deskhand_" + each for each in b"call create destroy free".split()]


def test_commands_of_the_caller_work_and_follow_the_programs_folder(built, desk):
    (desk.home / "inner").mkdir()
    with relay(built, desk) as library:
        assert library.call({"command": "version"}) == desk.call("version")
        pid = library.ok("launch", app="zenity", args=["--info", "--text=漢é"])["pid"]
        assert "漢é" in library.ok("snapshot", app=str(pid), format="text")
        library.send("cd inner")
        library.ok("screenshot", output_path="a.png")
        assert (desk.home / "inner" / "a.png").read_bytes().startswith(b"\x89PNG")
        session = library.ok("session start")["session_id"]
        assert library.call({"command": "status", "session": session})["data"]["tracing"]
        assert library.ok("batch", commands_json='[{"command":"status"}]')["results"][0]["ok"]
        assert "mcpServers" in library.ok("mcp install", client="cursor", print=True)
        assert len(library.helpers()) == 1
    # What it launched has outlived the handle.
    desk.ok("close-app", pid)


def test_bad_requests_get_envelopes_and_do_no_harm(built, user):
    reasons = {
        "NULL": "NULL",
        "": "cannot be read as JSON",
        "{\udcff": "cannot be read as JSON",
        "[" * 1_000_000: "cannot be read as JSON",
        "[]": "must be a JSON object",
        '{"command": 7}': 'needs a "command"',
        '{"command": "clik\udcff"}': "Unknown command",
        '{"command": "status", "options": {}}': "'options'",
        '{"command": "status", "args": []}': "must be a JSON object",
        '{"command": "status", "session": 7}': "takes text",
        '{"command": "click"}': "needs REF",
        '{"command": "type", "args": {"stdin": true}}': "'stdin'",
        '{"command": "type", "args": {"ref_id": "a:b", "text": "\udcff"}}': "not valid UTF-8",
        '{"command": "desktop exec"}': "no envelope",
        '{"command": "mcp"}': "no envelope",
    }
    with relay(built, user) as library:
        for request, reason in reasons.items():
            error = library.call(request)["error"]
            assert (error["code"], error["disposition"]) == ("INVALID_ARGS", SAFE)
            assert reason in error["message"]
        assert library.ok("version")
    with relay(built, user, env={"RELAY_HAS_NO_HANDLE": "1"}) as library:
        assert library.call("{}")["error"]["details"]["kind"] == "null_argument"


@pytest.mark.parametrize(
    ("options", "code"),
    [('{"read_only": true}', "POLICY_DENIED"), ('{"readonly": true}', "INVALID_ARGS")],
)
def test_a_limit_holds_and_a_misspelt_one_stops_everything(built, user, options, code):
    with relay(built, user, options=options) as library:
        assert library.call({"command": "session start"})["error"]["code"] == code


@pytest.mark.parametrize(
    ("text", "cause"),
    [(None, "not found"), ("exit 3", "it exited"), ("exec yes >&0", "does not answer as")],
)
def test_a_program_that_is_no_deskhand_is_named_as_the_fault(built, user, text, cause):
    with relay(built, user, script(user, text) if text else "no-such-program") as library:
        error = library.call({"command": "version"})["error"]
        assert (error["details"]["kind"], error["disposition"]) == ("helper_unavailable", SAFE)
        assert cause in error["message"]
        assert library.helpers() == []


def test_a_helper_that_leaves_while_it_is_written_to_raises_no_sigpipe(built, user):
    with relay(built, user, script(user, GREETS)) as library:
        error = library.call(" " * 4_000_000)["error"]
        assert (error["details"]["kind"], error["disposition"]) == ("helper_lost", SAFE)


def test_a_helper_that_falls_silent_is_ended(tmp_path, user):
    impatient = build(tmp_path, "relay", defines="-DDESKHAND_SILENCE_MS=300")
    with relay(impatient, user, script(user, f"{GREETS}; sleep 3600")) as library:
        error = library.call("{}")["error"]
        assert "stopped answering" in error["message"]
        assert library.helpers() == []


@pytest.mark.parametrize("env", [{}, {"RELAY_IGNORES_CHILDREN": "1"}], ids=["", "no SIGCHLD"])
def test_a_helper_that_died_while_idle_is_replaced(built, user, env):
    with relay(built, user, DESKHAND, env=env) as library:
        library.ok("version")
        assert processes.end(library.helpers()) == []
        assert library.ok("session start")


@pytest.mark.parametrize(
    ("request_", "disposition"),
    [
        ({"command": "wait", "args": {"ms": HOUR_MS}}, SAFE),
        ({"command": "click", "args": {"ref_id": "button:Never", "timeout_ms": HOUR_MS}}, UNSAFE),
    ],
    ids=["read", "mutation"],
)
def test_a_long_call_delays_no_other_and_is_not_resent_if_lost(built, desk, request_, disposition):
    name = request_["command"]
    if name == "click":
        request_["args"]["app"] = str(desk.start("zenity", "--info").pid)
    with relay(built, desk, options='{"trace": "trace"}') as library:
        library.send(request_, prefix="&")
        eventually(lambda: traced(desk, name))
        [busy] = library.helpers()
        assert library.ok("version")
        processes.send(busy, signal.SIGKILL)
        assert library.receive()["error"]["disposition"] == disposition
    assert traced(desk, name) == ["command.start"]
    desk.end_children()


def test_a_helper_holds_none_of_the_programs_files_and_needs_no_stderr(built, user):
    reading, writing = os.pipe()
    how = {"pass_fds": [writing], "preexec_fn": lambda: os.close(2)}
    with open(reading), open(writing, "w"), relay(built, user, **how) as library:
        library.ok("version")
        [helper] = library.helpers()
        held = [each.readlink().name for each in Path(f"/proc/{helper.pid}/fd").iterdir()]
        assert [name for name in held if name != "null" and not name.startswith("socket")] == []


def test_a_helper_at_work_keeps_speaking_and_leaves_when_the_program_has(user):
    ours, its = socket.socketpair()
    with its:
        helper = user.background("--for-libdeskhand", stdin=its)
    with ours, ours.makefile("rb") as lines:
        ours.sendall(b'/\0{}\0{"command": "wait", "args": {"ms": %d}}\0' % HOUR_MS)
        assert [lines.readline() for _ in range(2)] == [b"libdeskhand 1\n", b"\n"]
    assert helper.wait(PATIENCE) == 128 + signal.SIGINT
    user.fails("INVALID_ARGS", "--for-libdeskhand")
