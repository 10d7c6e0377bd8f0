"""What follows a command: --wait-for, --wait-for-gone and --diff."""

from collections.abc import AsyncIterator
from typing import Any

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Json, invalid
from deskhand.core.matching import matches
from deskhand.core.targets import Locator, parse_locator
from deskhand.core.tree import Place, Tree
from deskhand.core.views.view import quote
from deskhand.core.windows import Window
from deskhand.engine.job import Handler, Job
from deskhand.engine.seeing.differences import Difference
from deskhand.engine.seeing.presenting import snapshot_reply, wants_text
from deskhand.engine.seeing.resolution import LAST_LOOK_MS, detail_for
from deskhand.engine.seeing.scope import window_in_scope
from deskhand.engine.seeing.surfaces import sibling_windows
from deskhand.engine.waiting import NotYet, until
from deskhand.spec.shared import DEFAULT_WAIT_MS


async def run_then_wait(job: Job, handler: Handler) -> Any:
    selector = job.args.get("wait_for_gone") or job.args.get("wait_for")
    locator = parse_locator(selector) if selector else None
    if job.request.command == "snapshot" and locator:
        if job.args["root"]:
            raise invalid("--root cannot be used with a wait", "Wait first, then drill.")
        return _merged(job, None, await _wait(job, locator, {}), None)
    if "diff" not in job.args:
        return await handler(job)
    difference = Difference(job) if job.args["diff"] else None
    if difference:
        await difference.begin()
    action = await handler(job)
    waited = await _wait(job, locator, {"after_action": action}) if locator else None
    diff = await difference.finish(waited=bool(waited)) if difference else None
    return _merged(job, action, waited, diff)


async def _wait(job: Job, locator: Locator, report: Json) -> Json:
    gone, timeout = job.args["wait_for_gone"], job.args["wait_timeout"]
    selector = gone or job.args["wait_for"]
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


def _merged(
    job: Job, action: Json | None, waited: Json | None, diff: Json | list[str] | None
) -> Json | str:
    if not wants_text(job):
        return (waited or action or {}) | ({} if diff is None else {"diff": diff})
    lines = [_action_line(action)] if action else []
    if waited:
        state = "gone" if "gone" in waited else "found"
        lines.append(waited.get("view") or f"{state} {quote(waited['matched_selector'])}")
    return "\n".join([*lines, *(diff or ())])


def _action_line(action: Json) -> str:
    steps = action.get("steps", [])
    route = f" by {steps[-1]['label']}" if steps and steps[-1]["outcome"] != "skipped" else ""
    line = (
        f"{action['action']}: {action['disposition']['delivery']}{route or ', as it already was'}"
    )
    value = action.get("post_state", {}).get("value")
    return line if value is None else f"{line}, now {quote(value, 100)}"


async def _appeared(job: Job, locator: Locator, deadline: Deadline) -> Json:
    async for window, tree in _reads(job, locator, deadline):
        if _shown(locator, tree):
            reply = {} if job.args.get("diff") else await snapshot_reply(job, window, tree)
            return {"view": reply} if isinstance(reply, str) else reply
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
