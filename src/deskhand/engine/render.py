"""Rendering a handler's result as the reply: JSON, or lines with --format text.

A result that has only one form is a TypedDict, and is the reply as it stands.
"""

import math
from collections.abc import Iterator

from deskhand.core.anchors import row_name
from deskhand.core.process import Exit
from deskhand.core.replies import ElementJson
from deskhand.core.tree import Node
from deskhand.core.views import text_view
from deskhand.core.views.budget import estimate_tokens
from deskhand.core.views.json_view import match_json, node_json
from deskhand.core.views.reply_text import reply_text
from deskhand.core.vocabulary import OUT_OF_SIGHT
from deskhand.engine.actions.pipeline import ActionResult
from deskhand.engine.commands.observation import FindResult
from deskhand.engine.observe.diff import Diff
from deskhand.engine.observe.snapshot import FRAME_TOKENS, SnapshotResult, caveats_for
from deskhand.engine.observe.wait_for import Waited
from deskhand.engine.render_diff import NO_CHANGE, diff_json, diff_lines
from deskhand.spec.actions import ActionReply, WaitedReply
from deskhand.spec.model import Command
from deskhand.spec.observation import Caveats, FindReply, SnapshotReply
from deskhand.spec.shared import Formatted, Viewing


def render(
    command: Command[object], result: object, ended: Exit | None, journal_fault: str | None = None
) -> object:
    if isinstance(command, Formatted) and command.format == "text":
        lines = list(_lines(result, command))
        if ended:
            lines = [*(line for line in lines if line != NO_CHANGE), f"# {ended}."]
        return "\n".join([*lines, f"# Not journaled: {journal_fault}"] if journal_fault else lines)
    data = _json(result)
    if ended and isinstance(data, dict):
        data = data | {"app_exit": ended.to_json()}
    if journal_fault and isinstance(data, dict):
        return data | {"journal_error": journal_fault}
    return data


def _json(result: object) -> object:
    match result:
        case ActionResult():
            return _action_json(result)
        case SnapshotResult():
            return _snapshot_json(result)
        case Waited():
            return _waited_json(result)
        case FindResult():
            return _find_json(result)
        case Diff():
            return diff_json(result)
    return result


def _lines(result: object, command: Command[object]) -> Iterator[str]:
    match result:
        case ActionResult(outcome, waited, diff):
            yield _action_line(outcome.to_json())
            notes = (outcome.details.get("verification_note"), outcome.details.get("caveat"))
            yield from (f"# {note}" for note in notes if note)
            yield from _lines(waited, command) if waited else ()
            yield from diff_lines(diff) if diff else ()
        case SnapshotResult():
            yield from text_view.window_lines(result.window, result.shown, result.refs)
            yield from _caveat_lines(result.caveats)
            for popup in result.popups:
                yield from _lines(popup, command)
        case Waited(snapshot=SnapshotResult() as snapshot):
            if result.element and result.element.get("partial"):
                yield f"found {_element_words(result.element)}"
            yield from _lines(snapshot, command)
        case Waited(element=element) if element and element.get("partial"):
            yield f"found {_element_words(element)}"
        case Waited():
            yield f"{'gone' if result.gone else 'found'} {text_view.quote(result.selector)}"
            yield from _caveat_lines(caveats_for(result.gaps))
        case FindResult():
            budget = command.max_tokens if isinstance(command, Viewing) else None
            yield from _find_lines(result, budget)
            yield from _caveat_lines(result.caveats)
        case Diff():
            yield from diff_lines(result)
        case _:
            yield reply_text(command.spec.name, result)


def _action_json(result: ActionResult) -> ActionReply | WaitedReply:
    action = result.outcome.to_json()
    reply: ActionReply | WaitedReply = action
    if result.waited:
        reply = WaitedReply({**WaitedReply(after_action=action), **_waited_json(result.waited)})
    if result.diff:
        reply["diff"] = diff_json(result.diff)
    return reply


def _action_line(action: ActionReply) -> str:
    steps, delivery = action.get("steps", []), action["disposition"]["delivery"]
    route = f" by {steps[-1]['label']}" if steps and steps[-1]["outcome"] != "skipped" else ""
    on = f" on {_element_words(action['element'])}" if "element" in action else _aim(action)
    line = f"{action['action']}: {delivery}{route}{on}{'' if route else ', as it already was'}"
    if "path" in action:
        return f"{line}, at {text_view.quote(action['path'])}"
    if "details" in action and action["details"].get("evidence") == "dialog_closed":
        return f"{line}, which closed"
    if "selection" in action:
        return f"{line}, at {text_view.quote(action['selection'])}"
    value = action["post_state"].get("value") if "post_state" in action else None
    return line if value is None else f"{line}, now {text_view.quote(value, 100)}"


def _aim(action: ActionReply) -> str:
    """What was acted on, where that is not an element."""
    target = action.get("target", {})
    if point := target.get("point"):
        return f" at {point['x']:g},{point['y']:g}"
    name = target.get("title") or target.get("name")
    return f" on {target['kind']} {text_view.quote(name, 80)}" if name else ""


def _element_words(element: ElementJson) -> str:
    words = [element["role"]]
    if "name" in element:
        words.append(text_view.quote(element["name"]))
    if element.get("partial"):
        words.append("(partial match)")
    words += [mark for mark in ("ocr", "doubtful") if element.get(mark)]
    if "context" in element:
        words.append(f"while {text_view.quote(element['context'], 100)} is current")
    return " ".join(words)


def _snapshot_json(snapshot: SnapshotResult) -> SnapshotReply:
    window = snapshot.window
    reply: SnapshotReply = {
        "app": window.app,
        "window": {"id": window.id, "title": window.title},
        "snapshot_id": snapshot.issued.snapshot_id,
        "ref_count": snapshot.issued.ref_count,
        "complete": True,
        "tree": node_json(snapshot.shown, snapshot.refs, snapshot.bounds),
    }
    return {**reply, **snapshot.caveats}


def _waited_json(waited: Waited) -> SnapshotReply:
    reply: SnapshotReply = _snapshot_json(waited.snapshot) if waited.snapshot else {}
    if waited.element:
        reply["element"] = waited.element
    if waited.gone:
        reply = {
            **reply,
            "gone": True,
            "target_absent": not waited.gaps,
            **caveats_for(waited.gaps),
        }
    return reply | {"elapsed_ms": waited.elapsed_ms, "matched_selector": waited.selector}


def _caveat_lines(caveats: Caveats) -> list[str]:
    return [f"# {caveats['suggestion']}"] if "suggestion" in caveats else []


def _find_json(found: FindResult) -> FindReply:
    matches = [match_json(*each) for each in found.matches]
    reply: FindReply
    if found.form == "count":
        reply = {"count": found.total}
    elif found.form == "one":
        reply = {"match": matches[0] if matches else None}
    else:
        truncated = len(matches) < found.total
        reply = {"matches": matches, "total_matches": found.total, "truncated": truncated}
    reply = {**reply, **found.caveats}
    if found.roles_present:
        reply["roles_present"] = found.roles_present
    return reply | {"snapshot_id": found.snapshot_id} if found.snapshot_id else reply


def _find_lines(found: FindResult, max_tokens: int | None) -> list[str]:
    if found.form == "count":
        return [str(found.total)]
    lines: list[str] = []
    room = (max_tokens or math.inf) - FRAME_TOKENS
    for place, ref, area in found.matches:
        node = place.node
        name = node.known_as or (row_name(node) if node.role == "row" else "")
        brief = Node("", node.role, name, node.value, states=node.states)
        words = [text_view.describe(brief), *sorted(node.states & OUT_OF_SIGHT), ref]
        words.append(area and f"at {area.x},{area.y}")
        line = " ".join(filter(None, words))
        if (room := room - estimate_tokens(line)) < 0 and lines:
            break
        lines.append(line)
    if found.form == "list" and (more := found.total - len(lines)):
        lines.append(f"… {more} more; narrow the filters")
    return lines or ["nothing found in the part that was read" if found.caveats else "no match"]
