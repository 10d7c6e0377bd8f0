"""menu, list-surfaces, and the waits for a menu."""

from deskhand.core.errors import invalid
from deskhand.core.windows import require_unblocked
from deskhand.engine.actions.menu_path import MenuPath
from deskhand.engine.actions.outcome import Outcome
from deskhand.engine.actions.pipeline import ActionResult, DesktopSubject, perform
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import element_json
from deskhand.engine.observe.scope import window_in_scope, windows_in_scope
from deskhand.engine.observe.surfaces import surfaces_of, window_surface
from deskhand.engine.polling import NotYet, until
from deskhand.engine.registry import handler
from deskhand.spec.actions import Menu
from deskhand.spec.apps import ListSurfaces, SurfacesReply
from deskhand.spec.shared import Scope
from deskhand.spec.waits import Wait, WaitReply

_MAX_DEPTH = 16


@handler
async def menu(job: Job, args: Menu) -> ActionResult:
    labels = [label.strip() for label in args.path.split(">")]
    if not all(labels) or len(labels) > _MAX_DEPTH:
        raise invalid(f"Invalid menu path {args.path!r}", "Write it as 'File > Save As'.")
    job.window = window = await window_in_scope(job, args.scope, job.deadline)
    require_unblocked(window)
    outcome = Outcome(job)
    path = MenuPath(outcome, window, labels)
    # Without the lease, so that an app that hangs holds up nobody else.
    await path.find_start()

    async def send(outcome: Outcome) -> None:
        async with path.reached() as item:
            outcome.more["element"] = element_json(job, item.node)
            await path.press(item)

    return await perform(job, DesktopSubject(outcome, window), send)


@handler
async def list_surfaces(job: Job, args: ListSurfaces) -> SurfacesReply:
    windows = await windows_in_scope(job, Scope(args.app), job.deadline)
    found = [each.to_json() for each in await surfaces_of(job, windows, job.deadline)]
    found += [window_surface(window) for window in windows if window.address is None]
    return {"pid": windows[0].process.pid, "surfaces": found}


async def wait_for_menu(job: Job, args: Wait) -> WaitReply:
    wanted = not args.menu_closed

    async def look() -> WaitReply:
        surfaces = await surfaces_of(
            job, await windows_in_scope(job, args.scope, job.deadline), job.deadline
        )
        if any(each.kind == "menu" for each in surfaces) != wanted:
            raise NotYet
        return {"found": True}

    awaited = "a menu to open" if wanted else "the menu to close"
    return await until(look, job.deadline, awaited, predicate="menu" if wanted else "menu_closed")
