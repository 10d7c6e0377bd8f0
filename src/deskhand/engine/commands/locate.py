"""locate: all that a locator matches, read at one moment. Expectations are judged from this."""

from collections.abc import Sequence
from difflib import SequenceMatcher
from typing import get_args

from deskhand.backends.protocol import Element
from deskhand.core.actionability import can_be
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.gaps import advice_on
from deskhand.core.matching import (
    best,
    every,
    innermost_modal,
    is_partial,
    matches,
    scopes_in,
    shown,
)
from deskhand.core.names import fold
from deskhand.core.popups import is_in_closed_menu
from deskhand.core.selector import Selector, parse_selector
from deskhand.core.tree import Gap, NodePath, Tree
from deskhand.core.views import text_view
from deskhand.core.vocabulary import ROWS
from deskhand.core.windows import Window, narrow
from deskhand.engine.job import Job
from deskhand.engine.observe.positions import Reads, order_for
from deskhand.engine.observe.records import catch_up
from deskhand.engine.observe.resolve import (
    LAST_LOOK_MS,
    Target,
    absence,
    detail_for,
    element_json,
    gaps_for,
    unproven,
    whole_value,
)
from deskhand.engine.observe.scope import windows_in_scope
from deskhand.engine.observe.visibility import is_visible
from deskhand.engine.registry import handler
from deskhand.spec.observation import Locate, LocatedJson, LocateReply, State

_SIMILAR, _COMPARED, _LINE_CHARS = 5, 500, 100
_LEAST_LIKENESS = 0.6


@handler
async def locate(job: Job, args: Locate) -> LocateReply:
    target = Target.of(job, args)
    if not isinstance(selector := target.name, Selector):
        element = await target.for_reading(job.deadline)
        if not shown([element.place]):
            return {"count": 0, "matches": [], "suggestion": "It is hidden."}
        return {"count": 1, "matches": [await _described(job, element, best=True, only=True)]}
    within = parse_selector(args.within) if args.within else None
    windows = narrow(await windows_in_scope(job, args.scope, job.deadline), lambda w: w.address)
    front = narrow(windows, lambda window: window.blocked_by is None)
    read = await _read(job, front, selector, within)
    roots = [innermost_modal(NodePath(tree.root)) for _, tree in read]
    reply = await _listed(job, args, selector, within, read, roots)
    if reply["count"] or (front == windows and not any(root.parent for root in roots)):
        return reply
    # What is behind a modal dialog cannot be acted on, but it is not gone.
    read += await _read(job, [each for each in windows if each not in front], selector, within)
    return await _listed(job, args, selector, within, read, [NodePath(t.root) for _, t in read])


async def _read(
    job: Job, windows: Sequence[Window], selector: Selector, within: Selector | None
) -> list[tuple[Window, Tree]]:
    deadline, detail = job.deadline.at_least(LAST_LOOK_MS), detail_for(selector, within)
    try:
        for window in windows:
            await catch_up(job, window)
        read = [(each, await job.backend.reader.read(each, deadline, detail)) for each in windows]
    except DeskhandError as error:
        if error.code is not Code.WINDOW_NOT_FOUND:
            raise
        # One has just closed, which says nothing of the others.
        raise unproven(selector) from None
    if any(tree.timed_out for _, tree in read):
        raise unproven(selector)
    return read


async def _listed(
    job: Job,
    args: Locate,
    selector: Selector,
    within: Selector | None,
    read: Reads,
    roots: Sequence[NodePath],
) -> LocateReply:
    order = await order_for(job, read, selector, within, listing=True)
    scopes = scopes_in(roots, within, order)
    found = every(selector, scopes, order)
    chosen = {place.node for place in best(selector, scopes, order)} & {p.node for p in found}
    windows = {tree.root: window for window, tree in read}
    reply: LocateReply = {"count": len(found), "matches": []}
    # The one that an action would take is listed, wherever it is.
    first = found[: args.limit or None]
    for place in first + [p for p in found[len(first) :] if chosen == {p.node}]:
        element = Element(windows[place.lineage()[0].node], place)
        partial, is_best = is_partial(selector, place.node), place.node in chosen
        only = is_best and len(chosen) == 1
        reply["matches"] += [
            await _described(job, element, best=is_best, only=only, partial=partial)
        ]
    gaps = {Gap.REBUILT for _, tree in read if not tree.complete}
    # Each link could have missed a match, but only inside what the link before it found.
    searched = roots
    for stage in (selector.inside(within) if within else selector).stages():
        inner = shown(best(stage, roots, order))
        if stage.bare == selector.bare or not inner:
            gaps |= {gap for scope in searched for gap in gaps_for(stage, scope.node)}
        if not inner:
            reply["similar"] = _similar(job, stage, searched)
            break
        searched = inner
    if gaps:
        reply |= {"complete": False, "suggestion": advice_on(gaps)}
    if not chosen and (advice := absence(job, selector, within, roots).suggestion):
        reply["suggestion"] = advice
    return reply


async def _described(
    job: Job, element: Element, *, best: bool, only: bool, partial: bool = False
) -> LocatedJson:
    node, deadline = element.node, job.deadline.at_least(LAST_LOOK_MS)
    value, is_whole = await whole_value(job, element, deadline)
    text = text_view.text_content(node)
    is_value = text is not None and text == node.value
    match: LocatedJson = {
        "element": element_json(job, node, partial=partial),
        "line": _line(element.place),
        "window": element.window.title,
        "text": value if is_value else text,
        "value": value,
        "states": sorted(node.states),
        "inapplicable": [s for s in get_args(State) if not (s in node.states or can_be(s, node))],
        "best": best,
    }
    inside = [each.node for each in element.place.walk()][1:] if not is_value else []
    if not is_whole or any(each.clipped for each in inside):
        match["truncated"] = True
    if is_in_closed_menu(element.place):
        match["in_closed_menu"] = True
    if only:
        match["visible"] = await is_visible(job, element, deadline)
    return match


def _line(place: NodePath) -> str:
    node = place.node
    line = text_view.describe(node, _LINE_CHARS)
    if node.role in ROWS and '"' not in line:
        content = " ".join((text_view.text_content(node) or "").split())
        return f"{line} with {text_view.quote(content, _LINE_CHARS)}"
    return line


def _similar(job: Job, selector: Selector, scopes: Sequence[NodePath]) -> list[str]:
    """Those of any role that have nearly its text, and then others of its kind."""
    wanted = fold(selector.text or "")
    kind = selector.bare
    if not (selector.filters and any(shown(matches(kind, scope)) for scope in scopes)):
        kind = Selector(selector.role, None, by=selector.by)
    has_kind = bool(selector.role or kind.text) or selector.by == "labelled"
    alike = {p.node for scope in scopes for p in matches(kind, scope)} if has_kind else set()
    ranked = []
    places = shown(place for scope in scopes for place in scope.walk() if place.parent)
    places = [place for place in places if not is_in_closed_menu(place)]
    for place in sorted(places, key=lambda each: each.node not in alike)[:_COMPARED]:
        node = place.node
        text = node.native_id if selector.by == "id" else node.known_as or node.value or ""
        likeness = SequenceMatcher(None, wanted, fold(text[:_LINE_CHARS])).ratio() if text else 0
        if likeness >= _LEAST_LIKENESS or node in alike:
            id_ = f" id={text_view.quote(text)}" if selector.by == "id" else ""
            ranked.append((likeness if likeness >= _LEAST_LIKENESS else 0, _line(place) + id_))
    lines = dict.fromkeys(line for _, line in sorted(ranked, key=lambda each: -each[0]))
    return [line for line in lines if not job.journal.secrets.occur_in(line)][:_SIMILAR]
