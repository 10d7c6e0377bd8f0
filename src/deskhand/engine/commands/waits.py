"""wait, in each of its modes."""

import asyncio
from collections.abc import Awaitable, Callable

from deskhand.backends.protocol import Detail, Element
from deskhand.core import actionability
from deskhand.core.errors import invalid
from deskhand.core.gaps import advice_on
from deskhand.core.matching import distinct, is_partial, matches, shown
from deskhand.core.names import passed_over, titled
from deskhand.core.selector import Selector
from deskhand.core.tree import NodePath
from deskhand.engine.commands import events, menus, notifications
from deskhand.engine.job import Job
from deskhand.engine.observe.records import catch_up
from deskhand.engine.observe.resolve import (
    LAST_LOOK_MS,
    Target,
    element_json,
    gaps_for,
    near_miss_advice,
    whole_value,
)
from deskhand.engine.observe.scope import window_in_scope
from deskhand.engine.observe.visibility import is_visible
from deskhand.engine.polling import NotYet, until
from deskhand.engine.registry import handler
from deskhand.spec.waits import Wait, WaitReply


@handler
async def wait(job: Job, args: Wait) -> WaitReply:
    given = {arg.name for arg, value in args.items() if value is not None and value is not False}
    # A flag may be a mode alone and a filter beside another, as --window is beside --event.
    filters = {name for mode in given & _MODES.keys() for name in _MODES[mode][1]}
    modes = [mode for mode in _MODES if mode in given - filters]
    if len(modes) != 1:
        names = ", ".join("MS" if mode == "ms" else _flag(mode) for mode in _MODES)
        raise invalid(f"wait takes exactly one of: {names}")
    mode, companions = _MODES[modes[0]]
    if stray := sorted(given - {modes[0], "app", "timeout", "format", *companions}):
        raise invalid(f"{_flag(stray[0])} has no meaning in this kind of wait")
    found = await mode(job, args)
    return found | {"elapsed_ms": job.deadline.elapsed_ms} if args.ms is None else found


async def _pause(job: Job, args: Wait) -> WaitReply:
    assert args.ms is not None
    await asyncio.sleep(args.ms / 1000)
    return {"waited_ms": args.ms}


async def _element(job: Job, args: Wait) -> WaitReply:
    name, predicate = args.element, args.predicate or "exists"
    assert name
    if (predicate == "value") != (args.value is not None):
        raise invalid("--predicate value and --value go together")
    if args.action and predicate != "actionable":
        raise invalid("--action goes with --predicate actionable")
    target = Target(job, name, args.scope, args.within)

    async def look() -> WaitReply:
        element = await target.for_reading(job.deadline, job.started)
        holds, observed = await _observe(job, args, element)
        if holds and "hidden" in element.node.states:
            raise NotYet({"hidden": True}, "It is hidden. Open the page or panel that it is on.")
        if not holds:
            raise NotYet(observed)
        reply: WaitReply = {"found": True, "ref": name, "predicate": predicate}
        reply["element"] = target.describe(element)
        return reply | {"observed": observed}

    return await until(look, job.deadline, f"{name!r} ({predicate})", predicate=predicate, ref=name)


async def _observe(job: Job, args: Wait, element: Element) -> tuple[bool, object]:
    predicate, wanted = args.predicate or "exists", args.value
    if wanted is not None:
        if "secure" in element.node.states:
            raise invalid("A secure field's value is never read, so it cannot be waited for")
        value, _ = await whole_value(job, element, job.deadline)
        return value == wanted, {
            "matched": value == wanted,
            "value_present": value is not None,
            "value_chars": len(value or ""),
            "expected_chars": len(wanted),
        }
    if predicate == "actionable":
        report = actionability.report(
            actionability.obstacles(element.window, element.place)
            | actionability.support(element.place, args.action or "click")
        )
        return report["actionable"], report
    if predicate == "exists":
        return True, {"exists": True}
    if predicate == "visible":
        holds = await is_visible(job, element, job.deadline)
    else:
        holds = "disabled" not in element.node.states
    return holds, {predicate: holds, "applicable": True}


async def _window(job: Job, args: Wait) -> WaitReply:
    title, directory = args.window or "", job.backend.directory

    async def look() -> WaitReply:
        apps = await directory.apps(job.deadline, args.app)
        job.apps |= {app.process: app.name for app in apps if args.app}
        windows = [w for w in await directory.windows(apps, job.deadline) if w.kind != "menu"]
        if found := titled(windows, lambda window: window.title, title):
            return {"found": True, "window": found[0].to_json()}
        raise NotYet(advice=passed_over((window.title for window in windows), title))

    return await until(look, job.deadline, f"a window {title!r}", predicate="window", title=title)


async def _text(job: Job, args: Wait) -> WaitReply:
    text, count = args.text or "", args.count
    selector = Selector(None, text)

    async def look() -> WaitReply:
        window = await window_in_scope(job, args.scope, job.deadline)
        await catch_up(job, window, job.started)
        deadline = job.deadline.at_least(LAST_LOOK_MS)
        tree = await job.backend.reader.read(window, deadline, Detail(undrawn_cells=True))
        root = NodePath(tree.root)
        found = shown(distinct(matches(selector, root)))
        if not found if count is None else len(found) != count or not tree.complete:
            raise NotYet({"count": len(found)}, near_miss_advice(job, selector, [root]))
        first = found[0].node if found else None
        issued = job.save(window, tree, [p for p in found[:1] if p.node.interactive])
        reply: WaitReply = {
            "found": True,
            "text": text,
            "ref": issued.refs.get(first.address) if first else None,
            "role": first.role if first else None,
            "snapshot_id": issued.snapshot_id,
        }
        if first:
            reply["element"] = element_json(job, first, partial=is_partial(selector, first))
        if count is None:
            return reply
        if gaps := gaps_for(selector, tree.root):
            reply |= {"complete": False, "suggestion": advice_on(gaps)}
        return reply | {"count": count}

    return await until(look, job.deadline, "the text", predicate="text", text_chars=len(text))


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")


# The argument that chooses each mode, its handler, and the arguments that may go with it.
_MODES: dict[str, tuple[Callable[[Job, Wait], Awaitable[WaitReply]], tuple[str, ...]]] = {
    "ms": (_pause, ()),
    "element": (_element, ("predicate", "value", "action", "within", "window_id", "ocr")),
    "window": (_window, ()),
    "text": (_text, ("count", "window_id", "ocr")),
    "menu": (menus.wait_for_menu, ("window_id",)),
    "menu_closed": (menus.wait_for_menu, ("window_id",)),
    "notification": (notifications.wait_for_notification, ("text",)),
    "event": (events.wait_for_event, ("window", "window_id")),
}
