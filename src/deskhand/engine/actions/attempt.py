"""An attempt at an action on one element: choosing a route, sending once, and reading back."""

import asyncio
import contextlib
from collections.abc import Awaitable, Callable
from functools import partial
from typing import NamedTuple

from msgspec.structs import replace

from deskhand.backends.protocol import Element, Operation, Reply, Route
from deskhand.backends.quirks import Quirks
from deskhand.core import identity
from deskhand.core.actionability import other_ways
from deskhand.core.anchors import Anchor, Leeway, Rule, edited_in
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, Delivery, DeskhandError, Kind, kind_of
from deskhand.core.tree import Node, NodePath, descend
from deskhand.core.views.json_view import state_json
from deskhand.engine.actions.outcome import Outcome, Verify
from deskhand.engine.job import Job
from deskhand.engine.observe.records import BranchReader, confirm_records
from deskhand.engine.observe.refmaps import SavedRef
from deskhand.engine.observe.resolve import recheck, reread, save_part
from deskhand.engine.policy.real_input import allows_real_input, require_real_input
from deskhand.engine.polling import polling

# Long enough for the slowest toolkit's delay on a busy machine.
READ_BACK_MS = 2000
# An app that checks a value on a timer, or with its server, takes it back within this time.
_PUT_BACK_MS = 450
_ANSWER_MS = 700
_ROW_RULES = (Rule.ROW, Rule.BEFORE, Rule.AROUND, Rule.LIST)
_NO_WAY_TO_POINT = (
    Kind.BUTTON_UNMAPPED,
    Kind.KEY_OUTSIDE_LAYOUT,
    Kind.NATIVE_WINDOW_UNPROVEN,
    Kind.POINTER_HIT_UNPROVEN,
    Kind.POINTER_REQUIRED,
    Kind.SCROLL_INTO_VIEW_UNSUPPORTED,
)

Planner = Callable[[], Awaitable[Route | None]]
Test = Callable[[Node], Awaitable[bool]]


class _Expected(NamedTuple):
    holds: Test
    scope: str
    resembles: Test | None = None
    doubt: str = ""


class Attempt(Outcome):
    """The lease is held until it has been read back."""

    def __init__(self, job: Job, element: Element, saved: SavedRef | None = None) -> None:
        super().__init__(job)
        self.element = element
        self.saved = saved or save_part(element)
        # A likelier cause than the app, should it read back differently.
        self.suspicion: str | None = None
        self._original = element.node
        self._ancestry = element.place

    @property
    def node(self) -> Node:
        return self.element.node

    @property
    def subject(self) -> str:
        return identity.describe(self.saved.fingerprint)

    def on(self, element: Element) -> "Attempt":
        """The same action, going on with another element: an option of this list, say."""
        part = Attempt(self.job, element)
        part.continue_from(self)
        return part

    def on_part(self, place: NodePath) -> "Attempt":
        """The same with a part of this element, which may be all of it."""
        return self if place.node is self.node else self.on(Element(self.element.window, place))

    def invoking(self, action: str) -> Planner:
        return lambda: self.job.backend.actor.invoke(self.element, action, self.job.deadline)

    async def quirks(self) -> Quirks:
        return await self.job.backend.reader.quirks(self.element.window, self.job.deadline)

    async def reconfirm(self) -> None:
        """After anything that may have moved rows, such as scrolling."""
        self.element, self.saved = await recheck(self.job, self.saved, self.job.deadline)
        # What it has sent already may have chosen a record.
        if self.job.delivery is Delivery.NOT_DELIVERED:
            self.saved = await confirm_records(self.job, self.element, self.saved)

    def allow_own_changes(self) -> None:
        """Stop holding it to the text that any action of its caller may change."""
        seen = self.saved.fingerprint
        anchors = tuple(each for each in seen.anchors if each.leeway is not Leeway.ANY_ACTION)
        if anchors != seen.anchors and identity.is_stable(seen.address):
            # Without them no other element may stand in for it.
            loosened = replace(seen, anchors=anchors, unique=False)
            self.saved = replace(self.saved, fingerprint=loosened)

    async def reread(self) -> Node:
        self.element = await reread(self.job, self.saved, self.job.deadline)
        return self.node

    async def prepare(self, route: Route | None) -> bool:
        """Send a step that only leads up to the action, and so leaves a retry safe."""
        if route is None:
            return False
        reply = await route.send()
        self.note_sent(route, reply)
        return reply is not Reply.REFUSED

    async def deliver(
        self, *semantic: Planner, physical: Planner | None = None, physical_first: bool = False
    ) -> None:
        """Send by the first route that exists. The next is tried only if nothing was sent."""
        obstacle = None
        if physical and physical_first:
            try:
                if await self._try(physical, is_physical=True):
                    return
            except DeskhandError as error:
                if kind_of(error) not in _NO_WAY_TO_POINT:
                    raise
                obstacle, physical = error, None
        tried = len(self.steps)
        for plan in semantic:
            if await self._try(plan):
                return
        refusal = f"{self.element.window.app} refused to {self.job.spec.name} {self.subject}"
        if physical and len(self.steps) > tried and not allows_real_input(self.job):
            raise DeskhandError(
                Code.POLICY_DENIED,
                f"{refusal}, and the only other way needs the real pointer or keyboard",
                "Take a snapshot to see its state, or add --headed.",
                kind=Kind.POINTER_REQUIRED,
                steps=self.steps,
            )
        if physical and await self._try(physical, is_physical=True):
            return
        if len(self.steps) > tried:
            advice = "Take a snapshot to see its state."
            raise DeskhandError(Code.ACTION_FAILED, refusal, advice, steps=self.steps)
        raise obstacle or self.unsupported()

    def unsupported(self, reason: str | None = None, kind: Kind | None = None) -> DeskhandError:
        offers = ", ".join(self.node.actions) or "nothing"
        return DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"Cannot {self.job.spec.name} {self.subject}: {reason or f'it offers {offers}'}",
            other_ways(self.job.spec.name, self.element.place),
            kind=kind,
            available_actions=list(self.node.actions),
        )

    def skip(self, operation: Operation) -> None:
        """The state that was asked for already holds."""
        self.step(self.job.backend.actor.label(operation), "skipped")
        self.more["post_state"] = state_json(self.node)

    async def keeps_record(self) -> bool:
        """Whether its row still shows the record that it did. Its own name may have changed."""
        seen = self.saved.fingerprint
        rows = tuple(anchor for anchor in seen.anchors if anchor.rule in _ROW_RULES)
        # What is written to a cell is part of its row's text.
        if not rows or seen.role == "cell" or not identity.is_stable(seen.address):
            return True
        renamed = replace(seen, name=self.node.name, anchors=rows, unique=False)
        try:
            await recheck(
                self.job, replace(self.saved, fingerprint=renamed), Deadline(READ_BACK_MS)
            )
        except DeskhandError:
            return all([await self._is_only_edit(each) for each in rows])
        return True

    async def _is_only_edit(self, row: Anchor) -> bool:
        """A browser names a cell after its field's value, so a write changes the row's text."""
        old = next((e for e in self._ancestry.ancestors() if e.node.address == row.container), None)
        reader = BranchReader(self.job, self.element.window, Deadline(READ_BACK_MS))
        with contextlib.suppress(DeskhandError):
            if old and (now := await reader.at(old.path())):
                edited = edited_in(old.node, now.node) or ()
                # A combo box and its entry show the same value.
                boxes = (e.node for e in self._ancestry.lineage() if e.node.role == "combobox")
                own = {each.address for box in (self.node, *boxes) for each in descend(box)}
                return bool(edited) and own.issuperset(each.address for each in edited)
        return False

    async def read_back(self, holds: Test, scope: str) -> None:
        await self._read_until(_Expected(holds, scope))

    def expect(self, holds: Test, scope: str) -> Verify:
        if scope == "element_value":
            return partial(self._read_back_data, _Expected(holds, scope))
        return partial(self.read_back, holds, scope)

    def expect_value(
        self, holds: Test, resembles: Test | None = None, doubt: str = "reformatted"
    ) -> Verify:
        """What only `resembles` the value is no failure, and is unverified because of `doubt`."""

        async def verify() -> None:
            await self._read_back_data(_Expected(holds, "element_value", resembles, doubt))
            if self.steps[-1].get("verified") and self.node.role != "cell":
                # The field shows it. Whether the app has taken it from there, nothing can tell.
                self.details["application_commit"] = "not_verified"

        return verify

    def expect_state(self, state: str, *, wanted: bool = True) -> Verify:
        async def holds(node: Node) -> bool:
            return (state in node.states) == wanted and "indeterminate" not in node.states

        async def is_untold(node: Node) -> bool:
            return node.tick_unknown and self._original.tick_unknown

        if state == "checked":
            expected = _Expected(holds, "element_state", is_untold, "tick_unknown")
            return partial(self._read_back_data, expected)
        return self.expect(holds, "element_state")

    async def _read_back_data(self, expected: _Expected) -> None:
        """A value or a tick must be in the right record, and must last."""
        lag_ms = 0
        with contextlib.suppress(DeskhandError):
            lag_ms = (await self.quirks()).lag_ms
        since_sent = Deadline(_PUT_BACK_MS + lag_ms)
        if await self._read_until(expected, in_record=True):
            self.watches.append(partial(self._watch, expected, since_sent.at_least(_PUT_BACK_MS)))

    async def _read_until(self, expected: _Expected, *, in_record: bool = False) -> bool:
        """True once it shows, and False if that cannot be known. Raises if it never does."""
        async for _ in polling(Deadline(READ_BACK_MS)):
            try:
                await self._look(self._patience())
                if expected.scope == "element_value" and "secure" in self.node.states:
                    self.unverifiable("secure_field")
                    return False
                if shows := await self._judge(expected):
                    break
            except DeskhandError:
                self.unverifiable("insufficient_evidence")
                return False
        if in_record and not await self.keeps_record():
            self.unverifiable("record_changed")
            return False
        if not shows:
            raise self._contradiction("reads back differently", "rejected or limited")
        return True

    async def _watch(self, expected: _Expected, period: Deadline) -> None:
        lease = self.job.lease
        released, verified_state = lease.last_released, self.more["post_state"]
        await asyncio.sleep(period.remaining)
        try:
            await self._look(self._patience())
            if await self._judge(expected):
                return
        except DeskhandError:
            # It was seen to show, and a dialog may well close on a good value.
            return
        is_alone = not lease.is_held and lease.last_released == released
        is_as_before = _data_of(self.node) == _data_of(self._original)
        if not is_alone and not is_as_before:
            # A later command has written over it.
            self.more["post_state"] = verified_state
            return
        self.unverifiable("changed_afterwards")
        if is_alone and is_as_before and await self.keeps_record():
            raise self._contradiction("was put back a moment later", "rejected")

    def _patience(self) -> Deadline:
        """For one look. An app that has fallen silent is not waited for long past the timeout."""
        return self.job.deadline.at_most(READ_BACK_MS).at_least(_ANSWER_MS)

    async def _look(self, deadline: Deadline) -> None:
        self.element = await reread(self.job, self.saved, deadline)
        self.more["post_state"] = state_json(self.node)
        if self.job.request.secret:
            self.more["post_state"].pop("value", None)

    async def _judge(self, expected: _Expected) -> bool:
        if await expected.holds(self.node):
            self.verified(expected.scope)
        elif expected.resembles and await expected.resembles(self.node):
            self.unverifiable(expected.doubt)
        else:
            return False
        return True

    def _contradiction(self, finding: str, guess: str) -> DeskhandError:
        advice = f"The app may have {guess} it; see post_state."
        if self.node.role == "textfield" and self.steps[-1]["mechanism"] == "physical_synthetic":
            advice += " If it moved the caret between keys, paste with `clipboard-set` and ctrl+v."
        return self.contradicted(
            f"The {self.job.spec.name} was sent, but {self.subject} {finding}",
            self.suspicion or advice,
            post_state=self.more["post_state"],
        )

    async def _try(self, plan: Planner, *, is_physical: bool = False) -> bool:
        if is_physical:
            await require_real_input(self.job, f"To {self.job.spec.name} {self.subject}")
        route = await plan()
        return route is not None and await self.send(route)


def is_in_page(attempt: Attempt) -> bool:
    return any(each.node.role == "webarea" for each in attempt.element.place.ancestors())


def _data_of(node: Node) -> tuple[str | None, bool]:
    return node.value or node.name, "checked" in node.states
