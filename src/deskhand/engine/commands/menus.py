"""menu, find-menu, list-surfaces, and the waits for a menu."""

from deskhand.backends.protocol import Detail
from deskhand.core.errors import invalid
from deskhand.core.popovers import popovers_in, search_popovers
from deskhand.core.popups import is_unlisted, search_menus, submenu_of, top_entries
from deskhand.core.tree import NodePath
from deskhand.core.windows import Window, choose, require_unblocked
from deskhand.engine.actions.focus import not_active
from deskhand.engine.actions.menu_path import MenuPath
from deskhand.engine.actions.outcome import Outcome
from deskhand.engine.actions.pipeline import ActionResult, DesktopSubject, perform
from deskhand.engine.actions.popover_menu import choose_in_popover
from deskhand.engine.job import Job
from deskhand.engine.observe.records import catch_up
from deskhand.engine.observe.resolve import element_json
from deskhand.engine.observe.scope import window_in_scope, windows_in_scope
from deskhand.engine.observe.surfaces import (
    BY_SIGHT,
    UNLISTED_POPUP,
    has_unlisted_popup,
    read_each,
    sibling_windows,
    surfaces_of,
    window_surface,
)
from deskhand.engine.polling import NotYet, until
from deskhand.engine.registry import handler
from deskhand.spec.actions import Menu
from deskhand.spec.apps import ListSurfaces, SurfacesReply
from deskhand.spec.observation import FindMenu, MenuItemsReply
from deskhand.spec.shared import Scope
from deskhand.spec.waits import Wait, WaitReply

_MAX_DEPTH = 16
_ALL_MENUS = Detail(closed_menus=True, drawn_text=False)
_MOST_FOUND, _MOST_LISTED = 20, 200


@handler
async def menu(job: Job, args: Menu) -> ActionResult:
    labels = [label.strip() for label in args.path.split(">")]
    if not all(labels) or len(labels) > _MAX_DEPTH:
        raise invalid(f"Invalid menu path {args.path!r}", "Write it as 'File > Save As'.")
    job.window = window = front = await window_in_scope(job, args.scope, job.deadline)
    require_unblocked(window)
    outcome = Outcome(job)
    path = MenuPath(outcome, window, labels)
    # Without the lease, so that an app that hangs holds up nobody else.
    is_listed = await path.find_start()
    if not is_listed:
        await _require_menu_bar(job, window)
    if not is_listed and not args.window_id:
        path = await _behind(outcome, window, labels) or path
        job.window = window = path.window

    async def send(outcome: Outcome) -> None:
        if not is_listed and await choose_in_popover(outcome, front, labels):
            return
        await path.explore()
        async with path.reached() as item:
            outcome.more["element"] = element_json(job, item.node)
            if len(path.labels) > len(labels):
                outcome.more["path"] = " > ".join(path.labels)
            await path.press(item)
            if item.node.has_submenu or submenu_of(item.element.place):
                item.details["caveat"] = (
                    "It only opens a submenu. Add one of its items to the path."
                )

    return await perform(job, DesktopSubject(outcome, window), send)


async def _require_menu_bar(job: Job, window: Window) -> None:
    if window.focused or window.address is None:
        return
    if (await job.backend.reader.quirks(window, job.deadline)).menus_follow_focus:
        advice = "Here the menu bar is that of the window in front. Run `focus-window` first."
        raise not_active(window, advice)


async def _behind(outcome: Outcome, front: Window, labels: list[str]) -> MenuPath | None:
    """The window in front lacks the item. If that is a dialog, the menus are another window's."""
    job = outcome.job
    others, is_dialog = await _windows_behind(job, front)
    if others and not is_dialog:
        # A palette is a window like any other, but for having no menus.
        tree = await job.backend.reader.read(front, job.deadline)
        if top_entries(NodePath(tree.root)):
            return None
    if blocked := [each for each in others if each.blocked_by is not None]:
        require_unblocked(blocked[0])
    paths = [MenuPath(outcome, each, labels) for each in others]
    found = [path for path in paths if await path.find_start()]
    if len(found) > 1:
        # It refuses, and lists them.
        choose([path.window for path in found], f"the menu item {labels[-1]!r}")
    return next(iter(found or (paths if is_dialog else ())), None)


async def _windows_behind(job: Job, front: Window) -> tuple[list[Window], bool]:
    """Its app's other windows, and whether it is a dialog over them."""
    directory = job.backend.directory
    siblings = await sibling_windows(job, front, job.deadline)
    if hosts := [a for a in await directory.apps(job.deadline) if front.handle in a.guest_handles]:
        siblings += await directory.windows(hosts, job.deadline)
    others = [each for each in siblings if each.id != front.id and each.kind == "window"]
    is_dialog = front.kind != "window" or any(each.blocked_by is not None for each in others)
    return [each for each in others if each.address and not each.minimized], is_dialog


@handler
async def find_menu(job: Job, args: FindMenu) -> MenuItemsReply:
    front = await window_in_scope(job, args.scope, job.deadline)
    others, is_dialog = ([], False) if args.window_id else await _windows_behind(job, front)
    behind = others if is_dialog else []
    if not behind:
        # For its refusal of a window that has no tree.
        trees = [await job.backend.reader.read(front, job.deadline, _ALL_MENUS)]
    else:
        reads = read_each(job, [front, *behind], job.deadline, _ALL_MENUS)
        trees = [tree async for _, tree in reads]
    entries = [entry for tree in trees for entry in top_entries(NodePath(tree.root))]
    if not entries:
        await _require_menu_bar(job, front)
    found = search_menus(entries, args.text or "")
    roots = [NodePath(tree.root) for tree in trees[:1]]
    found += [path for root in roots for path in search_popovers(root, args.text or "")]
    most = _MOST_FOUND if args.text else _MOST_LISTED
    reply: MenuItemsReply = {"items": found[:most], "complete": True}
    unlisted = [each.node.name for each in entries if is_unlisted(each)]
    if not all(tree.complete for tree in trees):
        advice = "The window could not be read in time. Try again with a longer --timeout-ms."
    elif len(found) > most:
        advice = f"There are {len(found) - most} more. Give more words."
    elif unlisted:
        advice = f"These list no items while closed: {unlisted}. `menu` looks into them."
    elif await has_unlisted_popup(job, front):
        advice = f"{UNLISTED_POPUP}. {BY_SIGHT}"
    elif any(True for root in roots for _ in popovers_in(root)):
        advice = "An item of a popover may lead to more, which `menu` shows on choosing it."
    elif not entries:
        advice = "The window has no menu bar. A button may open a menu, which is searched then."
    else:
        return reply
    return reply | {"complete": False, "suggestion": advice}


@handler
async def list_surfaces(job: Job, args: ListSurfaces) -> SurfacesReply:
    windows = await windows_in_scope(job, Scope(args.app), job.deadline)
    found = [each.to_json() for each in await surfaces_of(job, windows, job.deadline)]
    found += [window_surface(window) for window in windows if window.address is None]
    return {"pid": windows[0].process.pid, "surfaces": found}


async def wait_for_menu(job: Job, args: Wait) -> WaitReply:
    wanted = not args.menu_closed

    async def look() -> WaitReply:
        windows = await windows_in_scope(job, args.scope, job.deadline)
        await catch_up(job, windows[0], job.started)
        surfaces = await surfaces_of(job, windows, job.deadline)
        if any(each.kind == "menu" for each in surfaces) != wanted:
            raise NotYet
        return {"found": True}

    awaited = "a menu to open" if wanted else "the menu to close"
    return await until(look, job.deadline, awaited, predicate="menu" if wanted else "menu_closed")
