"""Working a spreadsheet as a person does: by its name box, its formula bar and the keys."""

import contextlib
from collections.abc import AsyncIterator, Callable

from deskhand.backends.protocol import Element, Sheet, SheetState
from deskhand.core.cells import Block, cell_name, parse_block
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.engine.actions.focus import bring_forward, has_focus, press_in
from deskhand.engine.actions.outcome import Outcome
from deskhand.engine.job import Job
from deskhand.engine.policy.real_input import require_real_input
from deskhand.engine.polling import polling

# For each step anew, so that a large block has no less time for a cell than a small one.
_STEP_MS = 5000


class SheetCursor:
    def __init__(self, job: Job, element: Element, sheet: Sheet) -> None:
        self.sheet = sheet
        self._job = job
        self._element = element

    @classmethod
    async def of(cls, job: Job, element: Element) -> "SheetCursor | None":
        sheet = await job.backend.actor.sheet(element, job.deadline.at_least(_STEP_MS))
        return cls(job, element, sheet) if sheet else None

    async def state(self) -> SheetState:
        self._job.deadline = self._job.deadline.at_least(_STEP_MS)
        return await self.sheet.state(self._job.deadline)

    async def at_rest(self) -> SheetState:
        """While a cell is being edited, the name box would put a reference into it."""
        job, window = self._job, self._element.window
        state = await self.state()
        if not state.selection:
            # An app may have its name box only in the window that is in front.
            await require_real_input(job, "To reach a sheet whose window is not in front")
            await bring_forward(Outcome(job), window)
            state = await self._until(lambda now: bool(now.selection), "has an empty name box")
        if state.editing:
            raise DeskhandError(
                Code.ACTION_FAILED,
                "A cell of the sheet is being edited",
                "First `press return` to keep that edit, or `press escape` to drop it.",
            )
        return state

    def block_in(self, state: SheetState) -> Block | None:
        """None where the name box shows a range's name."""
        with contextlib.suppress(DeskhandError):
            return parse_block(state.selection, self.sheet.size)
        return None

    async def go_to(self, block: Block) -> SheetState:
        state = await self.at_rest()
        if self._element.node.grid and state.selection == str(block):
            return state
        # The app answers in capitals, which tells its word from ours.
        asked = str(block).lower()
        await self.sheet.go_to(asked).send()
        now = await self._until(lambda now: now.selection != asked, f"did not go to {block}")
        if self.block_in(now) not in (block, block.corner, None):
            raise _stopped(f"went to {now.selection}, and not to {block}")
        return now

    @contextlib.asynccontextmanager
    async def returning(self) -> AsyncIterator[None]:
        """Afterwards the name box shows what it did."""
        before = await self.at_rest()
        try:
            yield
        finally:
            with contextlib.suppress(DeskhandError):
                if block := self.block_in(before):
                    await self.go_to(block)
                elif (await self.at_rest()).selection != before.selection:
                    await self.sheet.go_to(before.selection).send()

    async def entries(self, block: Block) -> list[list[str]]:
        """What the formula bar shows for each cell, which is what would be typed to make it."""
        async with self.returning():
            return [
                [(await self.go_to(Block.at(row, column))).entry for column in block.columns]
                for row in block.rows
            ]

    async def enter(self, row: int, column: int, text: str) -> str:
        """Type a cell's content, and return what it had."""
        name, old = cell_name(row, column), (await self.go_to(Block.at(row, column))).entry
        if old == text:
            return old
        if not text:
            await self.press("forwarddelete")
            await self._until(lambda now: not now.entry, f"did not empty {name}")
            return old
        # Only a key starts an edit. After this one an app neither completes nor corrects a text.
        await self.press("=")
        await self._until(lambda now: now.editing, f"did not let {name} be edited")
        try:
            await self._fill(text, f"did not show the text for {name}")
        except DeskhandError:
            await self.press("escape")
            raise
        await self.press("return")
        await self._until(lambda now: not now.editing, f"did not take the text for {name}")
        return old

    async def _fill(self, text: str, failure: str) -> None:
        async for _ in polling(Deadline(_STEP_MS)):
            if route := await self.sheet.fill(text, Deadline(_STEP_MS)):
                await route.send()
                await self._until(lambda now: now.entry == text, failure)
                return
        raise _stopped(failure)

    async def press(self, *combos: str) -> None:
        job = self._job
        job.deadline = job.deadline.at_least(_STEP_MS)
        if not await has_focus(job, self._element.window):
            raise _stopped("lost the keyboard focus")
        await press_in(job, self._element.window, *combos)

    async def _until(self, holds: Callable[[SheetState], bool], failure: str) -> SheetState:
        directory, window = self._job.backend.directory, self._element.window
        async for _ in polling(Deadline(_STEP_MS)):
            if holds(now := await self.state()):
                return now
            if (await directory.refresh(window, Deadline(_STEP_MS))).blocked_by is not None:
                raise _stopped(f"{failure}, and has opened a dialog")
        raise _stopped(failure)


def _stopped(what: str) -> DeskhandError:
    return DeskhandError(
        Code.ACTION_FAILED, f"The sheet {what}", "Take a snapshot to see what it shows."
    )
