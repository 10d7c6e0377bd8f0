"""Committing an edit: leaving the field that was written, since many apps read one only then.

A write leaves the focus in its field, for a key to follow. An action through the API moves no
focus, so before one the field is left for a moment, and gets the focus and its selection back.
"""

import contextlib
from functools import partial

from deskhand.backends.protocol import Element, Route
from deskhand.core.errors import DeskhandError
from deskhand.core.keys import parse_keys
from deskhand.core.tree import NodePath
from deskhand.core.vocabulary import CONTROLS, OUT_OF_SIGHT, ROWS
from deskhand.core.windows import Window
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt
from deskhand.engine.actions.focus import has_focus
from deskhand.engine.actions.keyboard import is_focused, keys_route
from deskhand.engine.actions.outcome import Outcome
from deskhand.engine.actions.text_range import passages_of
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import reread
from deskhand.engine.policy.real_input import allows_real_input
from deskhand.engine.polling import comes_true
from deskhand.spec.input import Press

_FOCUS_MS = READ_BACK_MS // 2
# With ctrl these save or close. Other keys are meant for the field, as it stands.
_FILE_KEYS = ("s", "w", "q")
# Giving one of these the focus changes nothing.
_BYSTANDERS = ("button", "checkbox", "switch", "textfield")


async def commit_before(outcome: Outcome, window: Window | None) -> bool:
    """Commit the last edit if this action may use it. True if the focus was moved."""
    job, edited = outcome.job, outcome.job.caches.edited
    if edited is None or (window and window.process != edited.window.process):
        return False
    if isinstance(outcome, Attempt):
        return job.spec.needs_enabled and await commit_edit(job, outcome.element)
    if isinstance(job.command, Press):
        saves = any(
            combo.key in _FILE_KEYS and not {"ctrl", "meta"}.isdisjoint(combo.modifiers)
            for combo in parse_keys(job.command.combo)
        )
        return saves and await commit_edit(job)
    return job.spec.name == "menu" and await commit_edit(job)


async def commit_edit(job: Job, target: Element | None = None) -> bool:
    edited = job.caches.edited
    # A write takes the focus by itself.
    if not edited or not allows_real_input(job) or (target and "TypeText" in target.node.actions):
        return False
    job.caches.edited, moved = None, False
    # The field may have gone, or go as it is left. Either way its app is done with it.
    with contextlib.suppress(DeskhandError):
        field = Attempt(job, await reread(job, edited, job.deadline), edited)
        if "focused" not in field.node.states or not await has_focus(job, edited.window):
            return False
        if target and await _may_belong_to(job, field.element, target):
            job.caches.edited = edited
            return False
        before = await passages_of(field)
        if not (trip := await _way_out_and_back(field, target)):
            return False
        moved = True
        for route, focused in zip(trip, (False, True), strict=True):
            await field.prepare(route)
            await comes_true(partial(_focus_is, field, focused), _FOCUS_MS)
        for old, new in zip(before, await passages_of(field), strict=False):
            if old.selection and old.text == new.text and old.selection != new.selection:
                await field.prepare(new.select(old.selection))
    return moved


async def _may_belong_to(job: Job, field: Element, target: Element) -> bool:
    """Whether it may be a suggestion, or a search bar's button, which goes if the field is left."""
    own, path = field.place.path(), target.place.path()
    roles = {each.node.role for each in target.place.lineage()}
    if own[-1] in path or path[-1] in own:
        return True
    if target.node.role == "menuitem":
        return False
    if target.window.id != field.window.id or "popover" in roles:
        return True
    if "SetFocus" in target.node.actions or "SetFocus" not in field.node.actions:
        return False
    if target.node.role not in CONTROLS:
        return "webarea" in roles
    # A person's click on this would not move the focus. On the field's line, that is by design.
    places = [field.place, target.place]
    rects = (await job.backend.reader.bounds(field.window, places, job.deadline)).values()
    return max((r.y for r in rects), default=0) < min((r.centre.y for r in rects), default=0)


async def _way_out_and_back(field: Attempt, target: Element | None) -> tuple[Route, Route] | None:
    job = field.job
    focusing = partial(job.backend.actor.focus, deadline=job.deadline)
    back = await focusing(field.element)
    if back is None:
        # Tab itself would accept a completion, and an editor would indent.
        away, again = (keys_route(field, "", after=(key,)) for key in ("shift+tab", "tab"))
        return None if field.node.multiline else (away, again)
    other = target if target and _is_bystander(target.place) else await _nearest_bystander(field)
    out = other and await focusing(other)
    return (out, back) if out else None


async def _nearest_bystander(field: Attempt) -> Element | None:
    job, window, own = field.job, field.element.window, set(field.element.place.path())
    tree = await job.backend.reader.read(window, job.deadline.at_most(_FOCUS_MS))
    places = [
        place
        for place in filter(_is_bystander, NodePath(tree.root).walk())
        if field.node.address not in place.path()
    ]
    nearest = max(places, key=lambda place: len(own.intersection(place.path())), default=None)
    return Element(window, nearest) if nearest else None


def _is_bystander(place: NodePath) -> bool:
    node = place.node
    is_usable = "SetFocus" in node.actions and not node.states & {"disabled", *OUT_OF_SIGHT}
    # The focus on a row's button may select the row.
    in_row = any(each.node.role in ROWS for each in place.ancestors())
    return node.role in _BYSTANDERS and is_usable and not in_row


async def _focus_is(field: Attempt, wanted: bool) -> bool:
    return await is_focused(field) == wanted
