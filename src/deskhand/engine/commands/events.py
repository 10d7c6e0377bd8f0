"""wait --event: a change from a baseline."""

from collections.abc import Sequence

import msgspec

from deskhand.core.deadline import Deadline
from deskhand.core.errors import invalid
from deskhand.core.events import DISAPPEARANCES, DesktopState, OpenSurface, changes, reported_as
from deskhand.core.replies import EventJson, SurfaceJson
from deskhand.core.windows import App, Window
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import LAST_LOOK_MS
from deskhand.engine.observe.scope import apps_named
from deskhand.engine.observe.surfaces import TRANSIENT, surfaces_of
from deskhand.engine.polling import NotYet, until
from deskhand.host import processes
from deskhand.spec.waits import Wait, WaitReply

# However short the wait, a baseline that was cut off would make everything look new.
_BASELINE_MS = 2000


async def wait_for_event(job: Job, args: Wait) -> WaitReply:
    kind, app = args.event, args.app
    assert kind
    _check_filters(kind, args)
    baseline = previous = await _baseline(job, kind, app)
    if job.request.baseline_only:
        return {"baseline": msgspec.to_builtins(baseline)}
    if app and not baseline.apps and kind in DISAPPEARANCES:
        return {
            "found": True,
            "event": {"kind": reported_as(kind), "app": app, "pid": None},
            "target_unresolved": True,
        }

    async def look() -> WaitReply:
        nonlocal previous
        state = await _state(job, kind, app, job.deadline.at_least(LAST_LOOK_MS), previous.apps)
        # The baseline finds a window that got its title late; the previous look finds the end
        # of one that opened during the wait.
        for event in changes(kind, baseline, state) + changes(kind, previous, state):
            if _passes_filters(event, args, [*baseline.windows, *previous.windows, *state.windows]):
                ended = _app_exit(job, event, baseline, previous)
                return {"found": True, "event": event, **ended}
        previous = state
        raise NotYet(state.counts())

    details = {"predicate": "event", "event": kind, "baseline_counts": baseline.counts()}
    return await until(look, job.deadline, f"the event {kind}", **details)


async def open_surfaces(job: Job, apps: Sequence[App], deadline: Deadline) -> list[SurfaceJson]:
    windows = await job.backend.directory.windows(apps, deadline)
    found = await surfaces_of(job, [each for each in windows if not each.unresponsive], deadline)
    return [each.to_json() for each in found if each.kind in TRANSIENT]


def _app_exit(job: Job, event: EventJson, *states: DesktopState) -> WaitReply:
    """The event tells of an end already, but not that it was a crash."""
    apps = (app for state in states for app in state.apps if app.process.pid == event.get("pid"))
    app = next(apps, None)
    ended = app and job.backend.directory.exit_of(app.name, app.process)
    return {"app_exit": ended.to_json()} if ended and ended.crashed else {}


def _check_filters(kind: str, args: Wait) -> None:
    if kind.startswith("surface-") and not args.app:
        raise invalid(f"--event {kind} needs --app", "Name the app whose menu or dialog it is.")
    if kind.startswith("app-") and (args.window or args.window_id):
        raise invalid(f"--event {kind} is not about a window", "Narrow it with --app.")
    if kind.startswith("surface-") and args.window_id:
        raise invalid(f"--event {kind} takes no --window-id", "Narrow it with --window TITLE.")


def _passes_filters(event: EventJson, args: Wait, windows: Sequence[Window]) -> bool:
    wanted = args.window_id
    return args.window in (None, event.get("title")) and (
        wanted is None
        or any(each.id == event.get("window_id") and each.answers_to(wanted) for each in windows)
    )


async def _baseline(job: Job, kind: str, app: str | None) -> DesktopState:
    if job.request.baseline is not None:
        return job.request.baseline
    deadline = job.deadline.at_least(_BASELINE_MS)
    # In a batch, the entry before the wait may be the one that starts the app.
    if kind == "focus-changed" and app and not job.request.baseline_only:
        await apps_named(job.backend.directory, app, deadline)
    return await _state(job, kind, app, deadline)


async def _state(
    job: Job, kind: str, name: str | None, deadline: Deadline, known: Sequence[App] = ()
) -> DesktopState:
    """As much of the desktop as the awaited kind of event is about."""
    directory = job.backend.directory
    apps = await directory.apps(deadline, name)
    if kind.startswith("app-"):
        # An app may drop off the list with its last window, and go on running.
        listed = {app.process for app in apps}
        unlisted = (app for app in known if app.process not in listed)
        return DesktopState(
            [*apps, *(app for app in unlisted if processes.is_running(app.process))]
        )
    surfaces = [
        OpenSurface(app, each["id"], each["type"], each.get("title"))
        for app in (apps if kind.startswith("surface-") else ())
        for each in await open_surfaces(job, [app], deadline)
    ]
    # Read last, so that an app that fell silent while its surfaces were read is marked so.
    windows = await directory.windows(apps, deadline.at_least(LAST_LOOK_MS))
    return DesktopState(apps, [window for window in windows if window.kind != "menu"], surfaces)
