"""Steps and assertions on the desktop, as deskhand's own commands."""

import time
from collections.abc import Iterator

from msgspec.structs import asdict

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Json
from deskhand.core.matching import fold
from deskhand.tasks import plan
from deskhand.tasks.port import Port

_NOT_ARGUMENTS = {*plan.UiStep.__struct_fields__, "window"}
_PAUSE_SECONDS = 0.05


def command_of(step: plan.UiStep) -> tuple[str, Json]:
    args = {name: value for name, value in asdict(step).items() if name not in _NOT_ARGUMENTS}
    if "target" in args:
        args["ref_id"] = args.pop("target")
    elif not isinstance(step, plan.Menu | plan.CloseWindow):
        args.pop("timeout_ms", None)
    return step.command or step.kind.partition(".")[2], args


def subject_of(step: plan.UiStep | plan.UiCheck) -> str:
    """Without any text that is typed, which may be a password."""
    if not isinstance(step, plan.InWindow | plan.UiCheck):
        return "the clipboard"
    parts = [getattr(step, name, None) for name in ("path", "cell", "target", "within")]
    return " in ".join(filter(None, [*parts, step.window or step.window_id, step.app]))


def send(port: Port, step: plan.UiStep, **more: object) -> None:
    command, args = command_of(step)
    if isinstance(step, plan.InWindow):
        args |= scope_of(port, step, Deadline(step.timeout_ms))
    port.run(command, args, **more)


def scope_of(port: Port, step: plan.InWindow | plan.UiCheck, deadline: Deadline) -> Json:
    """`app` and `window_id`, once there is such a window."""
    for _ in looks(deadline):
        if found := windows_of(port, step):
            break
    else:
        raise DeskhandError(
            Code.WINDOW_NOT_FOUND,
            f"{step.app!r} has no window {step.window or step.window_id or ''}".strip(),
            "Start the app first; `list-windows` shows what is open.",
        )
    if not step.window:
        return {"app": step.app, "window_id": step.window_id}
    return {"app": step.app, "window_id": only(found)["id"]}


def windows_of(port: Port, step: plan.InWindow | plan.UiCheck) -> list[Json]:
    found: list[Json] = port.run("list-windows", {"app": step.app})
    title = fold(step.window or "")
    found = [w for w in found if step.window_id in (None, w["id"]) and title in fold(w["title"])]
    return [window for window in found if title and fold(window["title"]) == title] or found


def only(windows: list[Json]) -> Json:
    if len(windows) > 1:
        raise DeskhandError(
            Code.AMBIGUOUS_TARGET,
            f"{len(windows)} windows match",
            "Give more of the title as `window`.",
            candidates=[window["title"] for window in windows],
        )
    return windows[0]


def looks(deadline: Deadline) -> Iterator[None]:
    """At once, then after each pause, and a last time at the deadline."""
    while True:
        yield
        if deadline.expired:
            return
        time.sleep(min(_PAUSE_SECONDS, deadline.remaining))
