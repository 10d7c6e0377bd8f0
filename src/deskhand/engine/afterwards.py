"""--wait-for and --wait-for-gone: what a command waits for once it has run."""

from collections.abc import AsyncIterator
from typing import Any

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Json, invalid
from deskhand.core.matching import matches
from deskhand.core.targets import Locator, parse_locator
from deskhand.core.tree import Place, Tree
from deskhand.core.windows import Window
from deskhand.engine.job import Handler, Job
from deskhand.engine.presenting import snapshot_data
from deskhand.engine.resolution import LAST_LOOK_MS, detail_for
from deskhand.engine.scope import window_in_scope
from deskhand.engine.surfaces import sibling_windows
from deskhand.engine.waiting import NotYet, until
from deskhand.spec.shared import DEFAULT_WAIT_MS


async def run_then_wait(job: Job, handler: Handler) -> Any:
    gone = job.args.get("wait_for_gone")
    selector = gone or job.args.get("wait_for")
    if not selector:
        return await handler(job)
    locator = parse_locator(selector)
    report: Json = {}
    if job.request.command != "snapshot":
        report["after_action"] = await handler(job)
    elif job.args["root"]:
        raise invalid("--root cannot be used with a wait", "Wait first, then drill.")
    timeout = job.args["wait_timeout"]
    deadline = Deadline(DEFAULT_WAIT_MS if timeout is None else timeout)
    look = _vanished if gone else _appeared
    found = await until(
        lambda: look(job, locator, deadline),
        deadline,
        f"{selector!r} to {'go' if gone else 'appear'}",
        predicate="selector",
        selector=selector,
        **report,
    )
    return found | {"matched_selector": selector} | report


async def _appeared(job: Job, locator: Locator, deadline: Deadline) -> Json:
    async for window, tree in _reads(job, locator, deadline):
        if _shown(locator, tree):
            return await snapshot_data(job, window, tree)
    raise NotYet


async def _vanished(job: Job, locator: Locator, deadline: Deadline) -> Json:
    try:
        async for _, tree in _reads(job, locator, deadline, own_only=True):
            if _shown(locator, tree) or not tree.complete:
                raise NotYet
    except DeskhandError as error:
        if error.code not in (Code.APP_NOT_FOUND, Code.WINDOW_NOT_FOUND):
            raise
    return {"gone": True, "target_absent": True}


async def _reads(
    job: Job, locator: Locator, deadline: Deadline, *, own_only: bool = False
) -> AsyncIterator[tuple[Window, Tree]]:
    """The command's window; then its app's others, since an action may open a dialog."""
    directory = job.backend.directory
    if job.window is None:
        windows = [await window_in_scope(job, deadline)]
    elif own_only:
        windows = [await directory.refresh(job.window, deadline)]
    else:
        own = job.window
        windows = await sibling_windows(job, own, deadline)
        windows = sorted(filter(lambda w: w.address, windows), key=lambda w: w.id != own.id)
    for window in windows:
        patience = deadline.at_least(LAST_LOOK_MS)
        yield window, await job.backend.reader.read(window, patience, detail_for(locator))


def _shown(locator: Locator, tree: Tree) -> bool:
    return any("hidden" not in each.node.states for each in matches(locator, Place(tree.root)))
