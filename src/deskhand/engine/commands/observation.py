"""snapshot, find, get and is."""

import json
from collections import Counter
from collections.abc import Sequence
from itertools import accumulate
from typing import Literal, NamedTuple

from msgspec.structs import replace

from deskhand.backends.protocol import Detail
from deskhand.core.actionability import can_be
from deskhand.core.errors import Code, DeskhandError, Kind, invalid
from deskhand.core.gaps import gaps_hiding
from deskhand.core.geometry import Rect
from deskhand.core.matching import Query, parse_state
from deskhand.core.selector import Ref, Selector, parse_target
from deskhand.core.tree import Node, NodePath, Tree, descend
from deskhand.core.views.budget import estimate_tokens
from deskhand.core.views.json_view import match_json
from deskhand.core.views.outline import Shown, run_of
from deskhand.core.views.text_view import TEXT_CHARS
from deskhand.core.vocabulary import BUTTONS, CHECKABLE, ROWS, role_named, surface_named
from deskhand.core.windows import Window
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.text_range import selection_of
from deskhand.engine.job import Job
from deskhand.engine.observe.diff import Diff
from deskhand.engine.observe.documents import across_pages, excerpt, widened
from deskhand.engine.observe.records import catch_up
from deskhand.engine.observe.resolve import Target, detail_for, whole_value
from deskhand.engine.observe.scope import read_in_scope, windows_in_scope
from deskhand.engine.observe.series import series_diff
from deskhand.engine.observe.snapshot import (
    ANY_BOUNDS,
    ANY_REF,
    FRAME_TOKENS,
    SnapshotResult,
    Style,
    caveats_for,
    shown_from,
    take_snapshot,
)
from deskhand.engine.observe.surfaces import (
    BY_SIGHT,
    TRANSIENT,
    UNLISTED_POPUP,
    has_popup,
    read_each,
    sibling_windows,
    surfaces_of,
)
from deskhand.engine.observe.visibility import is_visible
from deskhand.engine.observe.wait_for import Awaited, Waited
from deskhand.engine.registry import handler
from deskhand.spec.observation import (
    Caveats,
    Find,
    Get,
    GetReply,
    Is,
    IsReply,
    Snapshot,
    TreeReading,
)
from deskhand.spec.requests import SeriesDiff
from deskhand.spec.shared import Scope

_DEFAULT_LIMIT = 50


class _Root(NamedTuple):
    window: Window
    tree: Tree
    root: NodePath
    drilled: Ref | None = None


class Match(NamedTuple):
    place: NodePath
    ref: str | None
    bounds: Rect | None


class FindResult(NamedTuple):
    form: Literal["count", "one", "list"]
    total: int
    caveats: Caveats
    # Where a role was asked for, and nothing was found.
    roles_present: list[str]
    matches: Sequence[Match] = ()
    snapshot_id: str | None = None


@handler
async def snapshot(job: Job, args: Snapshot) -> SnapshotResult | Waited:
    if awaited := Awaited.of(job):
        if args.root:
            raise invalid("--root cannot be used with a wait", "Wait first, then drill.")
        return await awaited.until_seen()
    style, name = Style.of(args), args.root and parse_target(args.root)
    if isinstance(name, Ref) and (saved := job.refs.load(name)).run_end:
        return await _unfold(job, style, saved.window, saved.fingerprint.address, saved.run_end)
    # A drill may open a closed menu, and JSON has the hidden nodes too.
    detail = Detail(concealed=bool(args.root) or not style.is_text)
    window, tree, root, drilled = await _read(job, args, detail)
    result = await take_snapshot(job, style, window, tree, shown_from(style, root), drilled)
    # An app that had no time for its window has none for more questions.
    if not style.is_text or root.parent or tree.timed_out:
        return result
    return result._replace(popups=await _popups_beside(job, style, window, tree))


async def _popups_beside(
    job: Job, style: Style, window: Window, tree: Tree
) -> list[SnapshotResult]:
    """A context menu is a window of its own, but a person sees it as part of this one."""
    windows = await sibling_windows(job, window, job.deadline)
    popups = [each for each in windows if each.kind == "menu" and each.id != window.id]
    shown = {node.address for node in descend(tree.root)} if popups else set()
    return [
        await take_snapshot(job, style, popup, its)
        async for popup, its in read_each(job, popups, job.deadline)
        if its.root.children and not any(node.address in shown for node in descend(its.root))
    ]


async def _unfold(job: Job, style: Style, window: Window, first: str, last: str) -> SnapshotResult:
    window = await job.backend.directory.refresh(window, job.deadline)
    tree = await job.backend.reader.read(window, job.deadline)
    root = NodePath(tree.root)
    start = root.find(first)
    # The run may have been folded in a view of the window, or of any part around it.
    for place in start.lineage()[:-1] if start else ():
        if run := run_of(shown_from(style, place), first, last):
            return await take_snapshot(job, style, window, tree, Shown(root, run, has_ref=False))
    raise DeskhandError(
        Code.STALE_REF,
        "What was folded has changed, or was folded in another format",
        "Take a new snapshot.",
    )


@handler
async def find(job: Job, args: Find) -> FindResult:
    query = Query(
        role=role_named(args.role) if args.role else None,
        name=args.name,
        value=args.value,
        description=args.description,
        native_id=args.native_id,
        text=args.text,
        exact=args.exact,
        states=tuple(map(parse_state, args.states)),
    )
    detail = detail_for(Selector(query.role, None))._replace(every_id=bool(query.native_id))
    window, tree, root, _ = await _read(job, args, detail)
    found = query.search(root)
    if tree.timed_out:
        # "None", "the first" and "how many" could all be wrong.
        raise DeskhandError(
            Code.TIMEOUT,
            "The window could not be read whole in time",
            "Try again with a longer --timeout-ms.",
            kind=Kind.LOCATOR_INCOMPLETE,
            matches_so_far=len(found),
        )
    by_text = bool(query.text or query.value or (query.name and query.role in (None, "statictext")))
    listed = {place.node.address: place for place in root.walk()}
    if wanted := query.text or query.value:
        root = NodePath(await widened(job, window, root), root.parent)
        found = query.search(root) or across_pages(query, root)
    notes = caveats_for(gaps_hiding(root.node, query.role, by_text=by_text))
    roles = {place.node.role for place in root.walk()} if query.role and not found else ()
    result = FindResult("count", len(found), notes, sorted(roles))
    if args.count:
        return result

    found = [_as_shown(each, listed, wanted, args.format == "text") for each in found]
    index = 0 if args.first else len(found) - 1 if args.last else args.nth
    limit = _DEFAULT_LIMIT if args.limit is None else args.limit or len(found)
    if args.max_tokens and args.format == "json":
        texts = (json.dumps(match_json(each, ANY_REF, ANY_BOUNDS)) for each in found[:limit])
        sizes = accumulate(map(estimate_tokens, texts))
        room = args.max_tokens - FRAME_TOKENS
        limit = min(limit, max(1, sum(size <= room for size in sizes)))
    chosen = found[:limit] if index is None else found[index : index + 1]
    in_tree = [listed[each.node.address] for each in chosen if each.node.address in listed]
    issued = job.save(window, tree, [each for each in in_tree if each.node.interactive])
    bounds = await _places_of(job, window, in_tree, as_text=args.format == "text")
    matches = [
        Match(each, issued.refs.get(each.node.address), bounds.get(each.node.address))
        for each in chosen
    ]
    return result._replace(
        form="list" if index is None else "one", matches=matches, snapshot_id=issued.snapshot_id
    )


async def _places_of(
    job: Job, window: Window, found: Sequence[NodePath], *, as_text: bool
) -> dict[str, Rect]:
    """JSON gives those of what has no ref. Text tells twins apart, from the window's corner."""
    kinds = Counter((each.node.role, each.node.name, each.node.value) for each in found)

    def is_wanted(node: Node) -> bool:
        is_twin = kinds[node.role, node.name, node.value] > 1 and node.role not in ROWS
        return is_twin and bool(window.bounds) if as_text else not node.interactive

    wanted = [each for each in found if is_wanted(each.node)]
    bounds = await job.backend.reader.bounds(window, wanted, job.deadline) if wanted else {}
    x, y = window.bounds[:2] if as_text and window.bounds else (0, 0)
    return {address: rect.moved(-x, -y) for address, rect in bounds.items()}


def _as_shown(
    place: NodePath, listed: dict[str, NodePath], wanted: str | None, as_text: bool
) -> NodePath:
    """What only a whole read found has no ref, and shows its text around what was wanted."""
    node, known = place.node, listed.get(place.node.address)
    is_cut = as_text and len(node.value or "") > TEXT_CHARS
    if known and known.node.value == node.value and not is_cut:
        return known
    if node.value and wanted:
        node = replace(node, value=excerpt(node.value, wanted), clipped=True)
    if known is None:
        node = replace(node, actions=())
    return NodePath(node, place.parent)


@handler
async def get(job: Job, args: Get) -> GetReply:
    target = Target.of(job, args)
    element = await target.awaited(job.deadline)
    node, wanted = element.node, args.property
    reply: GetReply = {"property": wanted, "ref": args.ref_id, "value": None}
    target.name_in(reply, element)
    if wanted == "bounds":
        found = await job.backend.reader.bounds(element.window, [element.place], job.deadline)
        rect = found.get(node.address)
        if element.window.bounds_withheld:
            reply["relative_to"] = "window"
        return reply | {"value": rect.to_json() if rect else None, "live": True}
    if wanted == "selection":
        return reply | {"value": await selection_of(Attempt(job, element))}
    if wanted == "value" or (wanted == "text" and node.text == node.value):
        reply["value"], whole = await whole_value(job, element, job.deadline)
        return reply if whole else reply | {"truncated": True}
    known = {"text": node.text, "title": node.name or None, "role": node.role}
    return reply | {"value": sorted(node.states) if wanted == "states" else known[wanted]}


@handler
async def is_(job: Job, args: Is) -> IsReply:
    target = Target.of(job, args)
    element = await target.awaited(job.deadline)
    node, wanted = element.node, args.property
    if wanted == "visible":
        result = await is_visible(job, element, job.deadline)
    else:
        result = "disabled" not in node.states if wanted == "enabled" else wanted in node.states
    if wanted == "focused" and result and node.role in BUTTONS | CHECKABLE:
        # Only the whole window shows whether it merely passes the focus on.
        tree = await job.backend.reader.read(element.window, job.deadline)
        now = NodePath(tree.root).find(node.address)
        result = now is None or wanted in now.node.states
    reply: IsReply = {
        "property": wanted,
        "ref": args.ref_id,
        "result": result,
        "applicable": result or can_be(wanted, node),
    }
    if wanted == "checked" and node.tick_unknown:
        reply["tick_unknown"] = True
    target.name_in(reply, element)
    return reply


async def _surface(job: Job, scope: Scope, kind: str) -> _Root:
    windows = await windows_in_scope(job, scope, job.deadline)
    await catch_up(job, windows[0])
    surfaces = await surfaces_of(job, windows, job.deadline)
    # The last is the innermost: a submenu, or a dialog over a dialog.
    found = [
        each
        for each in surfaces
        if (each.kind == kind or each.place.node.role == kind == "alert")
        and each.window.blocked_by is None
    ]
    is_listed = any(each.kind in TRANSIENT for each in surfaces)
    if kind == "menu" and not is_listed and await has_popup(job, windows[0], job.deadline):
        raise DeskhandError(
            Code.ELEMENT_NOT_FOUND, UNLISTED_POPUP, BY_SIGHT, kind=Kind.SURFACE_ABSENT
        )
    if not found:
        raise DeskhandError(
            Code.ELEMENT_NOT_FOUND,
            f"No {kind} is open",
            "`list-surfaces` shows what is. Without --surface the window is read.",
            kind=Kind.SURFACE_ABSENT,
        )
    return _Root(found[-1].window, found[-1].tree, found[-1].place)


async def _read(job: Job, args: TreeReading[object], detail: Detail) -> _Root:
    kind = surface_named(args.surface or "window")
    if kind != "window" and args.root:
        raise invalid("--root cannot be used with --surface")
    if kind not in ("window", "focused"):
        return await _surface(job, args.scope, kind)
    if not args.root:
        window, tree = await read_in_scope(job, args.scope, detail)
        return _Root(window, tree, NodePath(tree.root))
    target = Target(job, args.root, args.scope, args.within)
    element = await target.awaited(job.deadline)
    # The whole window is read even so: a ref is known to be unique only against all of it.
    tree = await job.backend.reader.read(element.window, job.deadline, detail)
    root = NodePath(tree.root).find(element.node.address)
    if root is None or tree.timed_out:
        raise DeskhandError(
            Code.TIMEOUT,
            "The window changed, or was too large to read in time, so nothing was saved",
            "Try again, with a longer --timeout-ms if need be.",
            kind=Kind.DEADLINE,
        )
    return _Root(element.window, tree, root, target.name if isinstance(target.name, Ref) else None)


@handler
async def end_series(job: Job, args: SeriesDiff) -> Diff:
    return await series_diff(job, args)
