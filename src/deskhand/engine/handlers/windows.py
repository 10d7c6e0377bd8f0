"""Moving, sizing, focusing and closing windows."""

from collections.abc import Awaitable, Callable
from functools import partial

from deskhand.core import windows
from deskhand.core.errors import Json, invalid
from deskhand.core.geometry import Rect
from deskhand.core.matching import fold
from deskhand.core.windows import Window
from deskhand.engine.acting.fronting import MANAGER_MS, bring_forward
from deskhand.engine.acting.outcome import Outcome, plain_route
from deskhand.engine.job import Handler, Job
from deskhand.engine.journaling import keeping
from deskhand.engine.seeing.scope import window_in_scope, windows_in_scope
from deskhand.engine.seeing.surfaces import sibling_windows
from deskhand.engine.waiting import comes_true

TOLERANCE = 2


async def list_displays(job: Job) -> list[Json]:
    return [
        {"id": each.id, "bounds": each.bounds.to_json(), "is_primary": each.primary, "scale": 1.0}
        | ({"work_area": each.work_area.to_json()} if each.work_area else {})
        for each in await job.backend.screen.displays(job.deadline)
    ]


async def focus_window(job: Job) -> Json:
    directory, title = job.backend.directory, job.args["title"]
    if job.args["app"] or job.args["window_id"]:
        found = await windows_in_scope(job, job.deadline)
    elif title:
        found = await directory.windows(await directory.apps(job.deadline), job.deadline)
    else:
        raise invalid("focus-window needs --window-id, --app or --title")
    if title:
        found = [window for window in found if fold(title) in fold(window.title)]
        found = windows.narrow(found, lambda window: fold(window.title) == fold(title))
    window = windows.choose(found, f"--title {title!r}" if title else "the app")
    outcome = Outcome(job)
    async with job.lease.held(job.deadline):
        window = await bring_forward(outcome, window)
    if outcome.steps:
        outcome.verified("window_focus")
    return {"focused": window.to_json(), "disposition": job.delivery.to_json()}


async def reshape(job: Job, keys: tuple[str, str], label: str, scope: str) -> Json:
    window = await window_in_scope(job, job.deadline)
    wanted = {key: round(job.args[key]) for key in keys}
    bounds = (window.bounds or Rect(0, 0, 0, 0))._replace(**wanted)

    def arrived(now: Window) -> bool:
        return now.bounds is not None and all(
            abs(getattr(now.bounds, key) - value) <= TOLERANCE for key, value in wanted.items()
        )

    outcome = _outcome(job, window)
    outcome.more |= {key: float(value) for key, value in wanted.items()}
    outcome.details |= {"tolerance": float(TOLERANCE), "units": "pixels"}
    ask = partial(job.backend.screen.place, window, bounds, job.deadline)
    return await _change(outcome, window, ask, arrived, label, scope)


async def arrange(job: Job) -> Json:
    change, window = job.request.command, await window_in_scope(job, job.deadline)
    if change == "restore" and not job.args["window_id"] and job.args["app"]:
        # Of an app's windows, the minimized one is what there is to restore.
        hidden = [each for each in await windows_in_scope(job, job.deadline) if each.minimized]
        window = windows.choose(hidden, "the app") if hidden else window

    def arrived(now: Window) -> bool:
        if change == "restore":
            return not now.minimized and (window.minimized or not now.maximized)
        return now.minimized if change == "minimize" else now.maximized and not now.minimized

    scope = {"minimize": "window_minimized_state"}.get(change, "window_maximized_state")
    ask = partial(job.backend.screen.arrange, window, change, job.deadline)
    return await _change(_outcome(job, window), window, ask, arrived, f"window_{change}", scope)


async def close_window(job: Job) -> Json:
    window = await window_in_scope(job, job.deadline)
    outcome = _outcome(job, window)
    windows.require_unblocked(window)
    async with job.lease.held(job.deadline):
        ask = partial(job.backend.screen.close, window, job.deadline)
        await outcome.send(plain_route("window_close", ask))
    left: list[Window] = []

    async def closed() -> bool:
        left[:] = await sibling_windows(job, window, job.deadline)
        return all(each.id != window.id and each.handle != window.handle for each in left)

    if not await comes_true(closed, round(job.deadline.remaining * 1000)):
        raise outcome.contradicted(
            f"The window {window.title!r} was asked to close and is still open",
            "It may be asking about unsaved work: take a snapshot and answer.",
            windows=[each.to_json() for each in left],
        )
    outcome.verified("window_closed")
    return outcome.to_json()


def _outcome(job: Job, window: Window) -> Outcome:
    outcome = Outcome(job)
    job.diary.subject = keeping.window_subject(job, window)
    target = {"kind": "window", "id": window.id, "title": window.title}
    outcome.more["target"] = target | {"process": window.process._asdict()}
    return outcome


async def _change(
    outcome: Outcome,
    window: Window,
    ask: Callable[[], Awaitable[None]],
    arrived: Callable[[Window], bool],
    label: str,
    scope: str,
) -> Json:
    job = outcome.job

    async def look() -> bool:
        now = await job.backend.directory.refresh(window, job.deadline)
        if now.bounds:
            outcome.details["observed"] = now.bounds.to_json()
        return arrived(now)

    async with job.lease.held(job.deadline), keeping.window(job, window):
        if await look():
            outcome.step(label, "skipped")
            return outcome.to_json()
        await outcome.send(plain_route(label, ask))
        if not await comes_true(look, MANAGER_MS):
            raise outcome.contradicted(
                f"The window manager or the app did not follow {job.request.command}",
                "The window may be maximized, or have a least size; see `observed`.",
                observed=outcome.details.get("observed"),
            )
    outcome.verified(scope)
    return outcome.to_json()


HANDLERS: dict[str, Handler] = {
    "list-displays": list_displays,
    "focus-window": focus_window,
    "move-window": partial(reshape, keys=("x", "y"), label="window_move", scope="window_position"),
    "resize-window": partial(
        reshape, keys=("width", "height"), label="window_resize", scope="window_size"
    ),
    "minimize": arrange,
    "maximize": arrange,
    "restore": arrange,
    "close-window": close_window,
}
