"""The tray, the one system surface that Linux desktops have in common."""

from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.core.tray import MenuEntry, TrayItem, only_one
from deskhand.engine.actions.outcome import Outcome
from deskhand.engine.actions.pipeline import ActionResult, DesktopSubject, perform
from deskhand.engine.job import Job
from deskhand.engine.policy.real_input import require_headed
from deskhand.engine.registry import handler
from deskhand.spec.services import ListTray, OpenSystemSurface, TrayAction, TrayReply

_SURFACE = "system-tray"


@handler
async def open_system_surface(job: Job, args: OpenSystemSurface) -> TrayReply:
    kind = args.surface.replace("_", "-")
    if kind != _SURFACE:
        raise invalid(
            f"This desktop has no system surface {kind!r}",
            f"Use --surface {_SURFACE}.",
            supported_surfaces=[_SURFACE],
            requested_surface=kind,
        )
    require_headed(job)
    # Items are reached over the bus, so nothing has to open on the screen.
    return await _listed(job) | {"surface": kind, "disposition": job.delivery.to_json()}


@handler
async def list_tray(job: Job, args: ListTray) -> TrayReply:
    return await _listed(job)


async def _listed(job: Job) -> TrayReply:
    items = await job.backend.services.tray.items(job.deadline)
    return {"count": len(items), "items": [item.to_json() for item in items]}


@handler
async def tray_action(job: Job, args: TrayAction) -> ActionResult:
    tray = job.backend.services.tray

    async def send(outcome: Outcome) -> None:
        item = only_one(await tray.items(job.deadline), args.item, "tray item")
        if item.unresponsive:
            raise DeskhandError(
                Code.APP_UNRESPONSIVE,
                f"The app behind the tray item {item.id} does not answer",
                "It may be stopped or busy.",
            )
        entry = _entry(item, args.entry) if args.entry else None
        if not await outcome.send(await tray.activate(item, entry, job.deadline)):
            raise DeskhandError(
                Code.ACTION_FAILED if entry else Code.ACTION_NOT_SUPPORTED,
                f"The app behind the tray item {item.id} refused",
                "Some items have only a menu. Run list-tray, and name one of its entries.",
            )
        outcome.more["target"] = {"kind": "tray_item", "id": item.id}

    return await perform(job, DesktopSubject(Outcome(job)), send)


def _entry(item: TrayItem, path: str) -> MenuEntry:
    entry = only_one(item.menu, path, "menu entry")
    if not entry.enabled:
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"The menu entry {entry.path!r} is disabled",
            "list-tray shows which entries are enabled.",
        )
    return entry
