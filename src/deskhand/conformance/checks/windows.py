"""Windows are listed, arranged and closed, and apps started and ended."""

from deskhand.conformance.oracle import SCRIPT
from deskhand.conformance.trial import Trial, expect, expect_equal, expect_verified, rect_of
from deskhand.core.process import Process
from deskhand.host import processes

# A launched app that this process fails to end does not stay for long.
_LIFE_SECONDS = 120
_STEP = 40


def listed(trial: Trial) -> None:
    pid = trial.app.about["pid"]
    expect_equal("The window's pid", trial.window()["pid"], pid)
    expect(pid in [app["pid"] for app in trial.run("list-apps", app=None)["apps"]], "No such app")


def focus(trial: Trial) -> None:
    trial.require_real_input()
    main = trial.window()["id"]
    trial.app.tell("second", "Other", False)
    for window, active in ((trial.window("Other")["id"], False), (main, True)):
        trial.headed("focus-window", window_id=window)
        _measures(trial, "active", active)
    expect(trial.window()["is_focused"], "The window is not listed as focused")


def move(trial: Trial) -> None:
    before = trial.app.tell("measure")
    bounds = rect_of(
        trial.window().get("bounds") or dict.fromkeys(("x", "y", "width", "height"), 0)
    )
    expect_verified(trial.run("move-window", x=bounds.x + _STEP, y=bounds.y + _STEP))
    if trial.on_wayland:
        expect_equal("Its left edge", rect_of(trial.window()["bounds"]).x, bounds.x + _STEP)
    else:
        _grew(trial, before, "x", "y")


def resize(trial: Trial) -> None:
    before = trial.app.tell("measure")
    size = trial.window().get("bounds") or before
    wanted = {side: size[side] + _STEP for side in ("width", "height")}
    expect_verified(trial.run("resize-window", **wanted))
    _grew(trial, before, "width", "height")


def maximize(trial: Trial) -> None:
    width = trial.app.tell("measure")["width"]
    expect_verified(trial.headed("maximize"))
    trial.until(lambda: trial.app.tell("measure")["width"] > width, "The window did not grow")
    expect_verified(trial.headed("restore"))
    _measures(trial, "width", width)


def minimize(trial: Trial) -> None:
    for command, minimized in (("minimize", True), ("restore", False)):
        expect_verified(trial.headed(command))
        expect_equal("Whether it is listed as minimized", trial.window()["minimized"], minimized)
        if not trial.on_wayland:
            _measures(trial, "minimized", minimized)


def close(trial: Trial) -> None:
    trial.show("second", "Other", False, landmark="button:Yes")
    expect_verified(trial.run("close-window", window_id=trial.window("Other")["id"]))
    trial.saw("dialog", "closed")


def launch(trial: Trial) -> None:
    arguments = [SCRIPT, str(_LIFE_SECONDS)]
    started = trial.run("launch", app=trial.app.python, args=arguments, timeout=60_000)
    process = Process(started["pid"], started["process_instance"])
    expect(process.pid != trial.app.about["pid"], "It attached to the app that was running")
    # Whatever else it is, it is not ours to end.
    expect_equal("The new window", started["window"]["title"], trial.app.about["title"])
    try:
        expect_verified(started)
        expect(processes.is_running(process), "The app is not running")
        expect_verified(trial.run("close-app", app=str(process.pid), force=True))
        expect(not processes.is_running(process), "The app is still running")
    finally:
        processes.end([process])


def _measures(trial: Trial, key: str, wanted: object) -> None:
    trial.becomes(f"The app's {key!r}", lambda: trial.app.tell("measure")[key], wanted)


def _grew(trial: Trial, before: dict[str, float], *keys: str) -> None:
    """On a scaled display a step is in the app's pixels or the screen's, by platform."""
    steps = (_STEP, _STEP / before["scale"])

    def arrived() -> bool:
        now = trial.app.tell("measure")
        return any(all(abs(now[key] - before[key] - step) <= 2 for key in keys) for step in steps)

    trial.until(arrived, f"The app's {' and '.join(keys)} did not grow by {_STEP}")


CHECKS = (listed, focus, move, resize, maximize, minimize, close, launch)
