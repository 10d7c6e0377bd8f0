"""python -m benchmarks.cleanup: what a task's safety costs, beside a script that has none."""

import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from benchmarks.figures import Figure, report
from tests.harness import DESKHAND

PLAIN = Path(__file__).with_name("plain_cleanup.py")
COUNTS = (1000, 10_000)
TURNS = 5
HUGE_BYTES = 2 << 30


def plant(root, count):
    """Files of 1 to 64 KiB, of which one in ten is a copy of the one before."""
    root.mkdir()
    chance, content = random.Random(count), b""
    for number in range(count):
        if number % 10 != 9:
            content = chance.randbytes(chance.randint(1024, 65_536))
        extension = chance.choice(("jpg", "pdf", "zip", "mp4", "py", "bin"))
        (root / f"file-{number}.{extension}").write_bytes(content)
    os.sync()


def cost(command, folder):
    """Seconds, peak megabytes, and bytes written."""
    env = os.environ | {"DESKHAND_HOME": f"{folder}/state", "DESKHAND_RUNTIME_DIR": f"{folder}/run"}
    began = time.perf_counter()
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL) as child:
        _, status, usage = os.wait4(child.pid, 0)
    assert status == 0, command
    return time.perf_counter() - began, usage.ru_maxrss / 1024, usage.ru_oublock * 512


def tidy(tool, count):
    """What it cost, and where each file went."""
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        root = Path(folder, "downloads")
        plant(root, count)
        ours = [DESKHAND, "run", "downloads-cleanup", "--root", root, "--mode", "apply"]
        spent = cost(ours if tool == "deskhand" else [sys.executable, PLAIN, root], folder)
        return spent, {path.relative_to(root) for path in root.rglob("*")}


def written_to_delete_and_undo():
    with tempfile.TemporaryDirectory(dir="/var/tmp") as folder:
        root = Path(folder, "root")
        root.mkdir()
        block = os.urandom(1 << 20)
        with open(root / "huge", "wb") as file:
            file.writelines([block] * (HUGE_BYTES // len(block)))
        plan = "{name: n, capabilities: [{id: fs.delete, reason: r}], steps: [%s]}"
        text = plan % "{kind: fs.delete, path: huge}"
        deleting = [DESKHAND, "run", "--plan-text", text, "--root", root, "--mode", "apply"]
        written = cost(deleting, folder)[2]
        assert not (root / "huge").exists()
        written += cost([DESKHAND, "undo", "--last"], folder)[2]
        assert (root / "huge").stat().st_size == HUGE_BYTES
        return written


def figures():
    medians = {}
    for count in COUNTS:
        turns = [(tidy("deskhand", count), tidy("plain", count)) for _ in range(TURNS)]
        assert all(ours[1] == plain[1] for ours, plain in turns)
        ours, plain = (
            [*map(statistics.median, zip(*(t[i][0] for t in turns), strict=True))] for i in (0, 1)
        )
        medians[count] = ours
        detail = f"{ours[0]:.2f} s and {plain[0]:.2f} s"
        yield Figure(f"{count:,} files, to the plain script", ours[0] / plain[0], detail, most=5)
    few, many = (medians[count] for count in COUNTS)
    yield Figure("time, 10,000 files to 1,000", many[0] / few[0], "", most=10)
    detail = f"{many[1]:.0f} MB and {few[1]:.0f} MB"
    yield Figure("memory, 10,000 files to 1,000", many[1] / few[1], detail, most=10)
    written = written_to_delete_and_undo()
    label = "bytes written to delete 2 GiB and undo it, to its size"
    yield Figure(label, written / HUGE_BYTES, f"{written / 1e6:.1f} MB", most=0.001)


if __name__ == "__main__":
    sys.exit(report(figures()))
