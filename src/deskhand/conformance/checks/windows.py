"""Window checks: windows are listed, arranged and closed, and apps started and ended."""

from deskhand.conformance.harness import Harness, expect, expect_equal, expect_verified, rect_of
from deskhand.conformance.oracle import SCRIPT
from deskhand.core.process import Process
from deskhand.host import processes

# A launched app that this process fails to end does not stay for long.
_LIFE_SECONDS = 120
_STEP = 40


def listed(harness: Harness) -> None:
    pid = harness.app.about["pid"]
    expect_equal("The window's pid", harness.window()["pid"], pid)
    expect(pid in [app["pid"] for app in harness.run("list-apps", app=None)["apps"]], "No such app")


def focus(harness: Harness) -> None:
    harness.require_real_input()
    main = harness.window()["id"]
    harness.app.tell("second", "Other", False)
    for window, active in ((harness.window("Other")["id"], False), (main, True)):
        harness.headed("focus-window", window_id=window)
        _measures(harness, "active", active)
    expect(harness.window()["is_focused"], "The window is not listed as focused")


def move(harness: Harness) -> None:
    before = harness.app.tell("measure")
    bounds = rect_of(harness.window().get("bounds") or {"x": 0, "y": 0, "width": 0, "height": 0})
    expect_verified(harness.run("move-window", x=bounds.x + _STEP, y=bounds.y + _STEP))
    if harness.on_wayland:
        expect_equal("Its left edge", rect_of(harness.window()["bounds"]).x, bounds.x + _STEP)
    else:
        _grew(harness, before, "x", "y")


def resize(harness: Harness) -> None:
    before = harness.app.tell("measure")
    size = harness.window().get("bounds") or before
    width, height = size["width"] + _STEP, size["height"] + _STEP
    expect_verified(harness.run("resize-window", width=width, height=height))
    _grew(harness, before, "width", "height")


def maximize(harness: Harness) -> None:
    width = harness.app.tell("measure")["width"]
    expect_verified(harness.headed("maximize"))
    harness.until(lambda: harness.app.tell("measure")["width"] > width, "The window did not grow")
    expect_verified(harness.headed("restore"))
    _measures(harness, "width", width)


def minimize(harness: Harness) -> None:
    for command, minimized in (("minimize", True), ("restore", False)):
        expect_verified(harness.headed(command))
        expect_equal("Whether it is listed as minimized", harness.window()["minimized"], minimized)
        if not harness.on_wayland:
            _measures(harness, "minimized", minimized)


def close(harness: Harness) -> None:
    harness.show("second", "Other", False, landmark="button:Yes")
    expect_verified(harness.run("close-window", window_id=harness.window("Other")["id"]))
    harness.saw("dialog", "closed")


def launch(harness: Harness) -> None:
    arguments = [SCRIPT, str(_LIFE_SECONDS)]
    started = harness.run("launch", app=harness.app.python, args=arguments, timeout=60_000)
    process = Process(started["pid"], started["process_instance"])
    expect(process.pid != harness.app.about["pid"], "It attached to the app that was running")
    # Whatever else it is, it is not ours to end.
    expect_equal("The new window", started["window"]["title"], harness.app.about["title"])
    try:
        expect_verified(started)
        expect(processes.is_running(process), "The app is not running")
        expect_verified(harness.run("close-app", app=str(process.pid), force=True))
        expect(not processes.is_running(process), "The app is still running")
    finally:
        processes.end([process])


def _measures(harness: Harness, key: str, wanted: object) -> None:
    harness.becomes(f"The app's {key!r}", lambda: harness.app.tell("measure")[key], wanted)


def _grew(harness: Harness, before: dict[str, float], *keys: str) -> None:
    """On a scaled display a step is in the app's pixels or the screen's, by platform."""
    steps = (_STEP, _STEP / before["scale"])

    def arrived() -> bool:
        now = harness.app.tell("measure")
        return any(all(abs(now[key] - before[key] - step) <= 2 for key in keys) for step in steps)

    harness.until(arrived, f"The app's {' and '.join(keys)} did not grow by {_STEP}")


CHECKS = (listed, focus, move, resize, maximize, minimize, close, launch)
