"""Another tool's whole-tree read, timed inside its own process: rivals.py TOOL

For each line `PID WINDOW` it answers with the milliseconds and the number of nodes. pyatspi needs
the system's Python, so this imports nothing of the project's.
"""

import asyncio
import json
import os
import sys
import time


def xa11y():
    import xa11y

    def count(node):
        return 1 + sum(map(count, node.get("children", ())))

    apps = {}

    def read(pid, _window):
        apps[pid] = apps.get(pid) or xa11y.App.by_pid(pid)
        return count(apps[pid].tree())

    return read


def pyatspi():
    import pyatspi

    def facts(node):
        yield node.name, node.getRole(), node.getState()
        for child in filter(None, node):
            yield from facts(child)

    def read(pid, _window):
        apps = filter(None, pyatspi.Registry.getDesktop(0))
        return sum(len(list(facts(app))) for app in apps if app.get_process_id() == pid)

    return read


def cua_driver():
    off = ("CUA_DRIVER_RS_TELEMETRY_ENABLED", "CUA_DRIVER_RS_UPDATE_CHECK")
    os.environ |= dict.fromkeys(off, "false") | {"DO_NOT_TRACK": "1"}
    import cua_driver

    async def create():
        return cua_driver.CuaDriver.create()

    runner = asyncio.Runner()
    driver = runner.run(create())
    unused = ("session", "query", "screenshot_out_file", "max_dimension", "max_image_dimension")

    def read(pid, window):
        request = cua_driver.GetWindowStateInput(
            pid=pid,
            window_id=window,
            include_accessibility_tree=True,
            include_screenshot=False,
            max_elements=100_000,
            max_depth=100,
            timeout_ms=60_000,
            **dict.fromkeys(unused),
        )
        state = runner.run(driver.get_window_state(request))
        return len(state.elements or ()) or len((state.tree_markdown or "").splitlines())

    return read


if __name__ == "__main__":
    read = {"xa11y": xa11y, "pyatspi": pyatspi, "cua-driver": cua_driver}[sys.argv[1]]()
    print("ready", flush=True)
    for line in sys.stdin:
        began = time.perf_counter()
        nodes = read(*map(int, line.split()))
        print(json.dumps([(time.perf_counter() - began) * 1000, nodes]), flush=True)
    os._exit(0)
