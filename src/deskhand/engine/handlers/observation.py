"""snapshot, find, get and is."""

import json
import math
from itertools import accumulate
from typing import NamedTuple

from msgspec.structs import replace

from deskhand.backends.protocol import Detail, Element
from deskhand.core.errors import Code, DeskhandError, Json, Kind, invalid
from deskhand.core.matching import Query, parse_state
from deskhand.core.surfaces import surface_named
from deskhand.core.targets import Locator, Ref, parse_target
from deskhand.core.tree import Node, Place, Tree, descend, has_unread_cells
from deskhand.core.views.folding import estimate_tokens
from deskhand.core.views.outline import Shown, run_of
from deskhand.core.views.shapes import match_json
from deskhand.core.views.view import describe
from deskhand.core.vocabulary import CHECKABLE, OUT_OF_SIGHT, ROWS, role_named
from deskhand.core.windows import Window
from deskhand.engine.job import Handler, Job
from deskhand.engine.seeing.presenting import (
    ANY_BOUNDS,
    ANY_REF,
    FRAME_TOKENS,
    caveats,
    note_lines,
    shown_from,
    snapshot_reply,
    wants_text,
)
from deskhand.engine.seeing.resolution import Target, detail_for
from deskhand.engine.seeing.scope import read_in_scope, windows_in_scope
from deskhand.engine.seeing.sight import is_visible
from deskhand.engine.seeing.surfaces import read_each, sibling_windows, surfaces_of
from deskhand.engine.seeing.texts import whole_value

_DEFAULT_LIMIT = 50
_FILTERS = ("name", "value", "description", "native_id", "text", "exact")


class _Reading(NamedTuple):
    window: Window
    tree: Tree
    root: Place
    drilled: Ref | None = None


async def snapshot(job: Job) -> Json | str:
    name = job.args["root"] and parse_target(job.args["root"])
    if isinstance(name, Ref) and (pin := job.snapshots.pin(name)).run_end:
        return await _unfold(job, pin.window, pin.evidence.address, pin.run_end)
    window, tree, root, drilled = await _read(job, Detail())
    reply = await snapshot_reply(job, window, tree, shown_from(job, root), drilled)
    if isinstance(reply, str) and root.parent is None:
        return "\n".join([reply, *await _popups_beside(job, window, tree)])
    return reply


async def _popups_beside(job: Job, window: Window, tree: Tree) -> list[str]:
    """A context menu is a window of its own, but a person sees it as part of this one."""
    windows = await sibling_windows(job, window, job.deadline)
    popups = [each for each in windows if each.kind == "menu" and each.id != window.id]
    shown = {node.address for node in descend(tree.root)} if popups else set()
    return [
        str(await snapshot_reply(job, popup, its))
        async for popup, its in read_each(job, popups, job.deadline)
        if its.root.children and not any(node.address in shown for node in descend(its.root))
    ]


async def _unfold(job: Job, window: Window, first: str, last: str) -> Json | str:
    window = await job.backend.directory.refresh(window, job.deadline)
    tree = await job.backend.reader.read(window, job.deadline)
    root = Place(tree.root)
    start = root.find(first)
    # The run may have been folded in a view of the window, or of any part around it.
    for place in start.lineage()[:-1] if start else ():
        if run := run_of(shown_from(job, place), first, last):
            return await snapshot_reply(job, window, tree, Shown(root, run, has_ref=False))
    raise DeskhandError(
        Code.STALE_REF,
        "What was folded has changed, or was folded in another format",
        "Take a new snapshot.",
    )


async def find(job: Job) -> Json | str:
    found = await _find(job)
    return _as_text(found, job.args["max_tokens"]) if wants_text(job) else found


def _as_text(found: Json, budget: int | None) -> str:
    if "count" in found:
        return "\n".join([str(found["count"]), *note_lines(found)])
    matches = found["matches"] if "matches" in found else list(filter(None, [found["match"]]))
    lines: list[str] = []
    room = (budget or math.inf) - FRAME_TOKENS
    for match in matches:
        node = Node("", match["role"], match.get("name", ""), match["value"])
        node = replace(node, states=frozenset(match["states"]))
        unseen = sorted(node.states & OUT_OF_SIGHT)
        line = " ".join(filter(None, [describe(node), *unseen, match["ref_id"]]))
        if (room := room - estimate_tokens(line)) < 0 and lines:
            break
        lines.append(line)
    if more := found.get("total_matches", len(lines)) - len(lines):
        lines.append(f"… {more} more; narrow the filters")
    return "\n".join([*(lines or ["no match"]), *note_lines(found)])


async def _find(job: Job) -> Json:
    args = job.args
    query = Query(
        role_named(args["role"]) if args["role"] else None,
        states=tuple(map(parse_state, args["states"])),
        **{key: args[key] for key in _FILTERS},
    )
    detail = detail_for(Locator(query.role, None))._replace(every_id=bool(query.native_id))
    window, tree, root, _ = await _read(job, detail)
    found = query.search(root)
    if not tree.complete:
        # "None", "the first" and "how many" could all be wrong.
        raise DeskhandError(
            Code.TIMEOUT,
            "The window could not be read whole in time",
            "Try again with a longer --timeout-ms.",
            kind=Kind.LOCATOR_INCOMPLETE,
            matches_so_far=len(found),
        )
    notes: Json = {}
    if detail.undrawn_cells and has_unread_cells(root.node):
        notes = caveats(tree, root) | {"complete": False}
    if query.role and not found:
        notes["roles_present"] = sorted({place.node.role for place in root.walk()})
    if args["count"]:
        return {"count": len(found)} | notes

    index = 0 if args["first"] else len(found) - 1 if args["last"] else args["nth"]
    limit = _DEFAULT_LIMIT if args["limit"] is None else args["limit"] or len(found)
    if args["max_tokens"] and not wants_text(job):
        texts = (json.dumps(match_json(each, ANY_REF, ANY_BOUNDS)) for each in found[:limit])
        sizes = accumulate(map(estimate_tokens, texts))
        limit = min(limit, max(1, sum(size <= args["max_tokens"] - FRAME_TOKENS for size in sizes)))
    chosen = found[:limit] if index is None else found[index : index + 1]
    saved = job.save(window, tree, [each for each in chosen if each.node.interactive])
    plain = [each for each in chosen if not each.node.interactive]
    bounds = await job.backend.reader.bounds(window, plain, job.deadline) if plain else {}
    matches = [
        match_json(each, saved.refs.get(each.node.address), bounds.get(each.node.address))
        for each in chosen
    ]
    notes["snapshot_id"] = saved.snapshot_id
    if index is not None:
        return {"match": matches[0] if matches else None} | notes
    truncated = len(chosen) < len(found)
    return {"matches": matches, "total_matches": len(found), "truncated": truncated} | notes


async def get(job: Job) -> Json:
    element = await Target(job, job.args["ref_id"]).awaited(job.deadline)
    node, wanted = element.node, job.args["property"]
    reply: Json = {"property": wanted, "ref": job.args["ref_id"]}
    if wanted == "bounds":
        found = await job.backend.reader.bounds(element.window, [element.place], job.deadline)
        rect = found.get(node.address)
        reply |= {"relative_to": "window"} if element.window.bounds_withheld else {}
        return reply | {"value": rect.to_json() if rect else None, "live": True}
    if wanted == "value" or (wanted == "text" and node.text == node.value):
        return reply | await _value(job, element)
    known = {"text": node.text, "title": node.name or None, "role": node.role}
    return reply | {"value": sorted(node.states) if wanted == "states" else known[wanted]}


async def is_(job: Job) -> Json:
    element = await Target(job, job.args["ref_id"]).awaited(job.deadline)
    node, wanted = element.node, job.args["property"]
    if wanted == "visible":
        result = await is_visible(job, element, job.deadline)
    else:
        result = "disabled" not in node.states if wanted == "enabled" else wanted in node.states
    return {
        "property": wanted,
        "ref": job.args["ref_id"],
        "result": result,
        "applicable": result or _applies(wanted, node),
    }


def _applies(state: str, node: Node) -> bool:
    return {
        "checked": node.role in CHECKABLE or node.role == "menuitem",
        "expanded": "Expand" in node.actions or node.role in ("combobox", "treeitem"),
        "selected": node.role in ROWS or node.role in ("tab", "cell", "menuitem"),
    }.get(state, True)


async def _value(job: Job, element: Element) -> Json:
    value, whole = await whole_value(job, element, job.deadline)
    return {"value": value} if whole else {"value": value, "truncated": True}


async def _surface(job: Job, kind: str) -> _Reading:
    surfaces = await surfaces_of(job, await windows_in_scope(job, job.deadline), job.deadline)
    # The last is the innermost: a submenu, or a dialog over a dialog.
    found = [
        each
        for each in surfaces
        if (each.kind == kind or each.place.node.role == kind == "alert")
        and each.window.blocked_by is None
    ]
    if not found:
        raise DeskhandError(
            Code.ELEMENT_NOT_FOUND,
            f"No {kind} is open",
            "`list-surfaces` shows what is.",
            kind=Kind.SURFACE_ABSENT,
        )
    return _Reading(found[-1].window, found[-1].tree, found[-1].place)


async def _read(job: Job, detail: Detail) -> _Reading:
    kind = surface_named(job.args["surface"] or "window")
    if kind != "window" and job.args["root"]:
        raise invalid("--root cannot be used with --surface")
    if kind not in ("window", "focused"):
        return await _surface(job, kind)
    if not job.args["root"]:
        window, tree = await read_in_scope(job, detail)
        return _Reading(window, tree, Place(tree.root))
    target = Target(job, job.args["root"])
    element = await target.awaited(job.deadline)
    # The whole window is read even so: a ref is known to be unique only against all of it.
    tree = await job.backend.reader.read(element.window, job.deadline, detail)
    root = Place(tree.root).find(element.node.address)
    if root is None or not tree.complete:
        raise DeskhandError(
            Code.TIMEOUT,
            "The window changed, or was too large to read in time, so nothing was saved",
            "Try again, with a longer --timeout-ms if need be.",
            kind=Kind.DEADLINE,
        )
    return _Reading(
        element.window, tree, root, target.name if isinstance(target.name, Ref) else None
    )


HANDLERS: dict[str, Handler] = {"snapshot": snapshot, "find": find, "get": get, "is": is_}
