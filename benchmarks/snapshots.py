"""python -m benchmarks.snapshots [CHART.svg]: a whole-tree read, beside three other tools'."""

import contextlib
import itertools
import json
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from typing import NamedTuple

import psutil

from benchmarks.chart import bar_chart
from benchmarks.figures import Figure, answering_ms, report, timed
from deskhand import Desktop
from tests.harness import CHROMIUM_OFFLINE, SYSTEM_PYTHON, eventually, new_user, nodes

REPEAT_TARGETS = {"xa11y": 30, "pyatspi": 6, "cua-driver": 1}
FIRST_TARGET, QT_TARGET = 5, 4
TURNS, OURS_A_TURN = 9, 10
APPS = ("gnome-calculator", "mousepad", "gtk4-widget-factory", "chromium", "featherpad")
QT, EDITED = "featherpad", {"gnome-calculator": 30, "mousepad": 30, "featherpad": 10}
_QUIET_SECONDS = 0.4
_profiles = itertools.count()


class Started(NamedTuple):
    pid: int
    window: int


def table_page(folder, rows=500):
    body = "".join(
        f"<tr><td>{row}<td>Person {row}<td><button>Delete</button>" for row in range(1, rows + 1)
    )
    path = folder / "table.html"
    path.write_text(f"<title>Table</title><table><tr><th>No<th>Name<th>Action{body}</table>")
    return path.as_uri()


@contextlib.contextmanager
def started(user, program):
    """At rest, and not yet asked anything by any tool."""
    words = []
    if program == "chromium":
        words = [*CHROMIUM_OFFLINE, "--no-sandbox", "--no-first-run", "--password-store=basic"]
        words += [f"--user-data-dir={user.folder}/profile-{next(_profiles)}"]
        words += ["--force-renderer-accessibility", table_page(user.folder)]
    variables = ("ACCESSIBILITY_ENABLED=1", "QT_ACCESSIBILITY=1", "GSETTINGS_BACKEND=memory")
    child = user.background("desktop", "exec", "test", "--", "env", *variables, program, *words)
    search = ("search", "--onlyvisible", "--pid", str(child.pid))
    window = int(eventually(lambda: user.x(*search)).split()[-1])
    family = psutil.Process(child.pid)

    def work():
        with contextlib.suppress(psutil.NoSuchProcess):
            return sum(sum(each.cpu_times()[:2]) for each in (family, *family.children(True)))

    def is_at_rest():
        before = work()
        time.sleep(_QUIET_SECONDS)
        after = work()
        # The widget factory never stops its spinners.
        return before and after and after - before < _QUIET_SECONDS / 2

    eventually(is_at_rest)
    try:
        yield Started(child.pid, window)
    finally:
        user.ok("close-app", child.pid, "--force")


@contextlib.contextmanager
def rival(user, tool):
    python = SYSTEM_PYTHON if tool == "pyatspi" else sys.executable
    command = ("desktop", "exec", "test", "--", python, Path(__file__).with_name("rivals.py"), tool)
    with user.background(*command, stdin=subprocess.PIPE, text=True) as child:
        assert child.stdout.readline() == "ready\n", f"{tool} is missing; see docs/performance.md"

        def read(app):
            print(*app, file=child.stdin, flush=True)
            return json.loads(child.stdout.readline())

        yield read


def ours(desktop):
    def read(app):
        whole = {"app": str(app.pid), "max_depth": 50, "timeout_ms": 60_000}
        ms, snapshot = timed(desktop.run, "snapshot", **whole)
        assert "truncated" not in snapshot
        return ms, len(list(nodes(snapshot["tree"])))

    return read


def median_of(reads):
    return statistics.median(ms for ms, _ in reads), reads[-1][1]


def repeat_reads(user, program, tools):
    """Each tool's milliseconds and nodes. `app` is what answering one read of ours takes."""
    found = {tool: [] for tool in (*tools, "app")}
    with started(user, program) as app:
        # Not counted: in it the app creates its accessible objects.
        for read in tools.values():
            read(app)
        for _ in range(TURNS):
            reads = (tools["deskhand"](app) for _ in range(OURS_A_TURN))
            work = answering_ms(user, app.pid, partial(found["deskhand"].extend, reads))
            found["app"].append((work / OURS_A_TURN, 0))
            for tool in REPEAT_TARGETS:
                found[tool].append(tools[tool](app))
        for turn in range(OURS_A_TURN) if program in EDITED else ():
            user.ok("set-value", user.ref(app.pid, "textfield"), turn)
            time.sleep(_QUIET_SECONDS)
            found.setdefault("changed", []).append(tools["deskhand"](app))
            found.setdefault("xa11y after an edit", []).append(tools["xa11y"](app))
            # The second of these finds nothing to build again, after the same pause.
            tools["deskhand"](app)
            time.sleep(_QUIET_SECONDS)
            found.setdefault("unchanged", []).append(tools["deskhand"](app))
    return {tool: median_of(reads) for tool, reads in found.items()}


def first_reads(user, program, tools):
    found = {"deskhand": [], "xa11y": []}
    for _, tool in itertools.product(range(TURNS), found):
        with started(user, program) as app:
            found[tool].append(tools[tool](app))
    return {tool: median_of(reads) for tool, reads in found.items()}


def compared(name, reads, tool, least):
    (own_ms, own_nodes), (ms, count) = reads["deskhand"], reads[tool]
    detail = f"{ms:,.0f} ms for {count:,} nodes; {own_ms:.1f} ms for {own_nodes:,}"
    return Figure(f"{name}, {tool}", ms / own_ms, detail, least=least)


def figures(chart=None):
    times = {}
    with new_user(desktop=True) as user, contextlib.ExitStack() as stack:
        tools = {"deskhand": ours(Desktop(env=user.env))}
        tools |= {tool: stack.enter_context(rival(user, tool)) for tool in REPEAT_TARGETS}
        for program in APPS:
            reads = repeat_reads(user, program, tools)
            times[program] = {tool: reads[tool][0] for tool in tools}
            for tool, least in ({"xa11y": QT_TARGET} if program == QT else REPEAT_TARGETS).items():
                yield compared(program, reads, tool, least)
            floor = reads["app"][0]
            name = f"{program}, xa11y, if deskhand itself took no time"
            yield Figure(name, reads["xa11y"][0] / floor, f"the app computes for {floor:.1f} ms")
            if "changed" in reads:
                for kind, name, least in (
                    ("changed", "after an edit", EDITED[program]),
                    ("unchanged", "after a pause alone", 0),
                ):
                    pair = {"deskhand": reads[kind], "xa11y": reads["xa11y after an edit"]}
                    yield compared(f"{program}, {name}", pair, "xa11y", least)
        for program in APPS:
            reads, least = (
                first_reads(user, program, tools),
                QT_TARGET if program == QT else FIRST_TARGET,
            )
            yield compared(f"{program}, first look", reads, "xa11y", least)
    if chart:
        Path(chart).write_text(bar_chart("A repeat read of the whole tree, in milliseconds", times))


if __name__ == "__main__":
    sys.exit(report(figures(*sys.argv[1:])))
