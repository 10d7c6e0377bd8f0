"""Scope: which app and which windows a command's --app and --window-id mean."""

import asyncio
import re
import time
from collections.abc import Awaitable, Sequence

from deskhand.backends.protocol import Detail, Directory, no_answer_from
from deskhand.core import windows
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.tree import Tree
from deskhand.core.windows import App, Window, no_window, pid_in, unresponsive
from deskhand.engine.job import Job
from deskhand.engine.observe.last_reads import FOR_A_VIEW, remembered
from deskhand.engine.observe.records import catch_up
from deskhand.spec.shared import Scope

_QUICK_MS = 100


async def apps_named(directory: Directory, name: str, deadline: Deadline) -> list[App]:
    found = await directory.apps(deadline, name)
    if not found:
        running = sorted({app.name for app in await directory.apps(deadline)})
        raise DeskhandError(
            Code.APP_NOT_FOUND,
            f"No running app is called {name!r}",
            "Start it with `launch`, or use one of the running names.",
            running=running,
        )
    return found


async def windows_in_scope(job: Job, scope: Scope, deadline: Deadline) -> list[Window]:
    """One window, or all of the named app's, or all of the focused window's app's."""
    directory = job.backend.directory
    name, window_id = scope
    if name:
        apps = await apps_named(directory, name, deadline)
    elif window_id:
        pid = pid_in(window_id)
        apps = await directory.apps(deadline, pid) if pid else []
    else:
        apps = await directory.focused_app(deadline)
    if name or window_id:
        job.apps |= {app.process: app.name for app in apps}
    found = await directory.windows(apps, deadline)
    if window_id:
        found = with_id(found, window_id)
    elif name:
        found += await guest_windows(directory, apps, deadline)
    else:
        owners = {window.process for window in found if window.focused}
        found = [window for window in found if window.process in owners]
        job.apps |= {window.process: window.app for window in found}
    if not found:
        for app in apps if name or window_id else ():
            if app.stopped:
                raise unresponsive(app.name, app.process, stopped=True)
        raise no_window(str(scope))
    return found


async def guest_windows(
    directory: Directory, hosts: Sequence[App], deadline: Deadline
) -> list[Window]:
    """The dialogs that other processes show for these apps. Limits judge those processes apart."""
    handles = {handle for app in hosts for handle in app.guest_handles}
    if not (handles := handles.difference(*(app.handles for app in hosts))):
        return []
    guests = [app for app in await directory.apps(deadline) if app.handles & handles]
    return [each for each in await directory.windows(guests, deadline) if each.handle in handles]


def with_id(found: Sequence[Window], window_id: str) -> list[Window]:
    exact = [window for window in found if window.id == window_id]
    if named := exact or [window for window in found if window.answers_to(window_id)]:
        return named
    for window in found:
        # Only its app could say whether an id that was made from a root is this window's.
        if window.unresponsive and re.match(rf"w-{window.process.pid}-(?!x\d)", window_id):
            raise no_answer_from(window)
    return []


async def window_in_scope(job: Job, scope: Scope, deadline: Deadline) -> Window:
    found = await windows_in_scope(job, scope, deadline)
    return found[0] if scope.window_id else windows.choose(found, str(scope))


async def window_with_keyboard(job: Job) -> Window | None:
    """None where the system does not tell. Keys then still go somewhere."""
    try:
        return await window_in_scope(job, Scope(), job.deadline)
    except DeskhandError as error:
        if error.code not in (Code.WINDOW_NOT_FOUND, Code.PLATFORM_NOT_SUPPORTED):
            raise
        return None


async def read_in_scope(job: Job, scope: Scope, detail: Detail) -> tuple[Window, Tree]:
    """Choosing a small window takes as long as reading it, so the likely one is read meanwhile."""
    reader, deadline, clock = job.backend.reader, job.deadline, Deadline(_QUICK_MS)
    key = (scope, job.request.allow_app, job.request.deny_app)
    likely = job.caches.quick_windows.pop(key, None)
    began = time.monotonic()
    early = asyncio.create_task(reader.read(likely, deadline, detail)) if likely else None
    try:
        window = await window_in_scope(job, scope, deadline)
        is_current = began >= await catch_up(job, window)
        if early and is_current and window == likely:
            reading: Awaitable[Tree] = early
        else:
            await _cancel(early)
            reading = reader.read(window, deadline, detail)
        # A diff's baseline is read in just this detail.
        tree = await (remembered(job, window, reading) if detail == FOR_A_VIEW else reading)
    finally:
        await _cancel(early)
    if not clock.expired:
        job.caches.quick_windows = {key: window}
    return window, tree


async def _cancel(task: asyncio.Task[Tree] | None) -> None:
    if task:
        task.cancel()
        await asyncio.gather(task, return_exceptions=True)
