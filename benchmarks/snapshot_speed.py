"""A repeat whole-tree snapshot, beside xa11y's tree() of the same app in the same run.

    .venv/bin/python -m benchmarks.snapshot_speed

Both are timed as library calls, in turns. deskhand's time covers the socket, the read, the
evidence for each ref, saving the ref map and decoding the reply.
"""

import os
import statistics
import sys
import time

import xa11y

from deskhand.dispatch.caller import Caller
from deskhand.dispatch.running import run
from deskhand.spec import COMMANDS
from tests.harness import CHROMIUM_OFFLINE, arguments, new_user, nodes

TARGET = 15
TURNS = 3
SNAPSHOTS_A_TURN = 10


def table_page(folder, rows=500):
    body = "".join(
        f"<tr><td>{row}<td>Person {row}<td><button>Delete</button>" for row in range(1, rows + 1)
    )
    path = folder / "table.html"
    path.write_text(f"<title>Table</title><table><tr><th>No<th>Name<th>Action{body}</table>")
    return path.as_uri()


def timed(action):
    start = time.perf_counter()
    result = action()
    return (time.perf_counter() - start) * 1000, result


def compare(user, pid):
    caller = Caller({}, user.env)
    args = {"app": str(pid), "max_depth": 50, "timeout_ms": 60_000}
    app = xa11y.App.by_pid(pid)
    ours, theirs = [], []
    # The first turn is not counted: in it the app creates its accessible objects.
    for _ in range(1 + TURNS):
        theirs.append(timed(app.tree))
        ours += [
            timed(lambda: run(caller, COMMANDS["snapshot"], args)) for _ in range(SNAPSHOTS_A_TURN)
        ]
    ours, theirs = ours[SNAPSHOTS_A_TURN:], theirs[1:]
    assert all(snapshot["complete"] for _, snapshot in ours)
    return (
        statistics.median(ms for ms, _ in ours),
        len(list(nodes(ours[-1][1]["tree"]))),
        statistics.median(ms for ms, _ in theirs),
        len(list(nodes(theirs[-1][1]))),
    )


def main():
    ratios = []
    with new_user(desktop=True) as user:
        os.environ.update(user.ok("desktop", "env")["env"])
        browser = arguments(*CHROMIUM_OFFLINE, table_page(user.folder))
        print("| app | deskhand ms | nodes | xa11y ms | nodes | ratio |\n|---|---|---|---|---|---|")
        for program, *words in (
            ["gnome-calculator"],
            ["mousepad"],
            ["gtk4-widget-factory"],
            ["chromium", *browser],
        ):
            pid = user.ok("launch", program, *words)["pid"]
            if words:
                user.ok("wait", "--app", pid, "--text", "Person 500")
            ours, our_nodes, theirs, their_nodes = compare(user, pid)
            ratios.append(theirs / ours)
            cells = (program, f"{ours:.1f}", our_nodes, f"{theirs:.0f}", their_nodes)
            print("|", " | ".join(map(str, cells)), f"| {ratios[-1]:.0f} |", flush=True)
            user.ok("close-app", pid, "--force")
    return 0 if min(ratios) >= TARGET else f"A ratio is below the target of {TARGET}."


if __name__ == "__main__":
    sys.exit(main())
