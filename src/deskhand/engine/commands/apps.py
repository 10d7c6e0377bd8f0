"""list-apps, list-windows, close-app, and what `launch` asks about a window."""

import asyncio

from deskhand.backends.programs import SESSION_PROCESSES
from deskhand.backends.protocol import Detail
from deskhand.core.errors import Code, DeskhandError, Kind, invalid
from deskhand.core.replies import WindowJson
from deskhand.core.tree import descend
from deskhand.core.vocabulary import INTERACTIVE
from deskhand.core.windows import App, Window, only_app, pid_in, unresponsive
from deskhand.engine.actions.outcome import Outcome
from deskhand.engine.actions.pipeline import ActionResult, DesktopSubject, perform
from deskhand.engine.job import Job
from deskhand.engine.observe.scope import apps_named, window_in_scope, with_id
from deskhand.engine.observe.surfaces import dialog_buttons
from deskhand.engine.polling import polling
from deskhand.engine.registry import handler
from deskhand.host import processes
from deskhand.spec.apps import AppsReply, CloseApp, ListApps, ListWindows
from deskhand.spec.requests import InspectReply, InspectWindow
from deskhand.spec.shared import Scope

# A splash screen is small, so a window that takes longer to read is none.
_SPLASH_READ_MS = 500


@handler
async def list_apps(job: Job, args: ListApps) -> AppsReply:
    try:
        apps = await job.backend.directory.apps(job.deadline)
    except DeskhandError as error:
        # agent-desktop's code for a missing bus differs for this one command.
        error.code = Code.PLATFORM_NOT_SUPPORTED if error.code is Code.PERM_DENIED else error.code
        raise
    part = (args.app or "").casefold()
    return {"apps": [app.to_json() for app in apps if part in app.name.casefold()]}


@handler
async def list_windows(job: Job, args: ListWindows) -> list[WindowJson]:
    name = args.app or pid_in(args.window_id or "")
    apps = await job.backend.directory.apps(job.deadline, name)
    found = await _windows(job, apps)
    return [
        each.to_json() for each in (with_id(found, args.window_id) if args.window_id else found)
    ]


@handler
async def inspect_window(job: Job, args: InspectWindow) -> InspectReply:
    window = await window_in_scope(job, Scope(None, args.window_id), job.deadline)
    if window.splash:
        return {"splash": "yes"}
    is_bare = window.undecorated or not (window.bounds or window.bounds_withheld)
    if window.address and not is_bare:
        return {"splash": "no"}
    try:
        patience = job.deadline.at_most(_SPLASH_READ_MS)
        tree = await job.backend.reader.read(window, patience, Detail(drawn_text=False))
    except DeskhandError as error:
        if window.address:
            raise
        reason = f"{error.message}. {error.suggestion}"
        return {"splash": "likely" if is_bare else "no", "no_tree": reason}
    has_controls = any(node.role in INTERACTIVE for node in descend(tree.root))
    # A read that is cut short proves nothing: an app is at its busiest under its splash screen.
    return {"splash": "no" if has_controls else "likely"}


@handler
async def close_app(job: Job, args: CloseApp) -> ActionResult:
    app = await _closable(job, args.app)
    outcome = Outcome(job)
    outcome.more = {
        "app": app.name,
        "method": "force" if args.force else "graceful",
        "target": {"kind": "app", "name": app.name, "process": app.process.to_json()},
    }
    if args.force:
        # It takes no lease: ending an app must work while a command that holds one is stuck.
        with outcome.sending():
            await asyncio.to_thread(processes.end, [app.process])
    else:
        await _ask_to_close(job, app, outcome)
    outcome.step("terminate_request")
    async for _ in polling(job.deadline):
        if not processes.is_running(app.process):
            outcome.step("process_exit")
            outcome.verified("process_exit")
            outcome.details["evidence"] = "process_instance_exited"
            if ended := job.backend.directory.exit_of(app.name, app.process):
                outcome.more["app_exit"] = ended.to_json()
            return ActionResult(outcome)
    left = await _windows(job, [app])
    advice = "It may be asking about unsaved work: take a snapshot and answer, or use --force."
    if not left:
        advice = (
            "It has no window now. Some apps end by themselves a little later; --force ends it."
        )
    elif all(window.unresponsive for window in left):
        advice = "It does not answer. Wait and try again, or use --force."
    raise DeskhandError(
        Code.TIMEOUT,
        f"{app.name} was asked to close and is still running",
        advice,
        kind=Kind.DEADLINE,
        windows=[window.to_json() for window in left],
        buttons=await dialog_buttons(job, left),
    )


async def _closable(job: Job, name: str) -> App:
    protected = name.casefold() in SESSION_PROCESSES
    apps = [] if protected else await apps_named(job.backend.directory, name, job.deadline)
    if not apps or any(app.name.casefold() in SESSION_PROCESSES for app in apps):
        raise invalid(f"{name} is part of the desktop itself", "Close one of its apps instead.")
    return only_app(apps, name)


async def _ask_to_close(job: Job, app: App, outcome: Outcome) -> None:
    if app.stopped:
        raise unresponsive(app.name, app.process, stopped=True)
    windows = [each for each in await _windows(job, [app]) if each.handle or each.bounds_withheld]
    if not windows:
        raise DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"{app.name} has no window that could be asked to close",
            "--force ends it with a signal.",
        )

    async def send(_: Outcome) -> None:
        with outcome.sending():
            # Dialogs first: a window ignores the request while its modal dialog is up.
            for window in sorted(windows, key=lambda window: window.blocked_by is not None):
                await job.backend.screen.close(window, job.deadline)

    await perform(job, DesktopSubject(outcome), send)


async def _windows(job: Job, apps: list[App]) -> list[Window]:
    windows = await job.backend.directory.windows(apps, job.deadline)
    return [window for window in windows if window.kind != "menu"]
