"""Running a fleet as a user's script does, and finding what it left."""

import contextlib
import json
import subprocess
import sys
from pathlib import Path

from deskhand.host import processes
from tests.harness import eventually

HERE = Path(__file__).parent
PATIENCE = 120


@contextlib.contextmanager
def script(user, name, *arguments, **streams):
    command = [sys.executable, HERE / name, *arguments]
    with subprocess.Popen(
        command, env=user.env, cwd=user.home, stdout=subprocess.PIPE, **streams
    ) as child:
        try:
            yield child
        finally:
            child.kill()


def driver(user, *tasks, stderr=None, **options):
    return script(user, "driver.py", json.dumps(tasks), json.dumps(options), stderr=stderr)


def outcomes(child):
    printed, _ = child.communicate(timeout=PATIENCE)
    assert child.returncode == 0
    # Ray prints a cluster's notices there too.
    [line] = [each for each in printed.splitlines() if each.startswith(b"[{")]
    return json.loads(line)


def held(user, count):
    """By desktop, what the `hold` tasks have said, once there are so many."""
    eventually(lambda: len(list(user.home.glob("*.held"))) == count, PATIENCE)
    return {path.stem: json.loads(path.read_text()) for path in user.home.glob("*.held")}


def running_with(text):
    """The processes that have this text in a variable or an argument."""
    return [
        each
        for each in processes.everyone()
        for pid in [each.process.pid]
        if any(text in word for word in processes.environment(pid) + processes.command_line(pid))
    ]


def assert_nothing_left(user):
    eventually(lambda: not running_with(str(user.folder)))
    assert not list(user.folder.glob("run/desktops/*"))


def assert_cleared_away(user, desktop, said):
    """Without running a deskhand command, which would clear away a crashed desktop itself."""
    scratch = Path(said["state"]).parent
    eventually(lambda: not (scratch.exists() or running_with(desktop)))
    assert not (user.folder / "run" / "desktops" / desktop).exists()
