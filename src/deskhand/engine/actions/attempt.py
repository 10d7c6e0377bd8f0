"""An attempt at an action on one element: choosing a route, sending once, and reading back."""

from collections.abc import Awaitable, Callable
from functools import partial

from deskhand.backends.protocol import Element, Operation, Quirks, Reply, Route
from deskhand.core import identity
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, Delivery, DeskhandError, Kind, kind_of
from deskhand.core.tree import Node
from deskhand.core.views.json_view import state_json
from deskhand.engine.actions.outcome import Outcome, Verify
from deskhand.engine.job import Job
from deskhand.engine.observe.records import confirm_records
from deskhand.engine.observe.refmaps import SavedRef
from deskhand.engine.observe.resolve import recheck, reread, save_part
from deskhand.engine.policy.real_input import allows_real_input, require_real_input
from deskhand.engine.polling import polling

# Long enough for the slowest toolkit's delay on a busy machine.
READ_BACK_MS = 2000
_NO_WAY_TO_POINT = (
    Kind.BUTTON_UNMAPPED,
    Kind.KEY_OUTSIDE_LAYOUT,
    Kind.NATIVE_WINDOW_UNPROVEN,
    Kind.POINTER_HIT_UNPROVEN,
    Kind.POINTER_REQUIRED,
    Kind.SCROLL_INTO_VIEW_UNSUPPORTED,
)

Planner = Callable[[], Awaitable[Route | None]]


class Attempt(Outcome):
    """The lease is held for as long as one exists."""

    def __init__(self, job: Job, element: Element, saved: SavedRef | None = None) -> None:
        super().__init__(job)
        self.element = element
        self.saved = saved or save_part(element)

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
            "Choose an element whose available_actions allow it.",
            kind=kind,
            available_actions=list(self.node.actions),
        )

    def skip(self, operation: Operation) -> None:
        """The state that was asked for already holds."""
        self.step(self.job.backend.actor.label(operation), "skipped")
        self.more["post_state"] = state_json(self.node)

    async def read_back(self, holds: Callable[[Node], Awaitable[bool]], scope: str) -> None:
        deadline = Deadline(READ_BACK_MS)
        async for _ in polling(deadline):
            try:
                self.element = await reread(self.job, self.saved, deadline)
                secret = scope == "element_value" and "secure" in self.node.states
                done = not secret and await holds(self.node)
            except DeskhandError:
                return self.unverifiable("insufficient_evidence")
            self.more["post_state"] = state_json(self.node)
            if secret:
                return self.unverifiable("secure_field")
            if done:
                return self.verified(scope)
        raise self.contradicted(
            f"The {self.job.spec.name} was sent, but {self.subject} reads back differently",
            "The app may have rejected, limited or reformatted it; see post_state.",
            post_state=self.more["post_state"],
        )

    def expect(self, holds: Callable[[Node], Awaitable[bool]], scope: str) -> Verify:
        return partial(self.read_back, holds, scope)

    def expect_state(self, state: str, *, wanted: bool = True) -> Verify:
        async def holds(node: Node) -> bool:
            return (state in node.states) == wanted and "indeterminate" not in node.states

        return self.expect(holds, "element_state")

    async def _try(self, plan: Planner, *, is_physical: bool = False) -> bool:
        if is_physical:
            await require_real_input(self.job, f"To {self.job.spec.name} {self.subject}")
        route = await plan()
        return route is not None and await self.send(route)
