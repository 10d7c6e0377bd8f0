"""A command's entries in the journal. They are written on a thread, since SQLite may wait."""

import asyncio
import os
import threading
from collections.abc import Callable
from typing import Any, TypeVar

from deskhand.core.errors import Delivery, DeskhandError, Json, explain
from deskhand.journal.ledger import VALUES_MS, Ledger, new_task_id
from deskhand.journal.store import FILE, Held, Journal

T = TypeVar("T")

_OPEN_JOURNALS = 8
_UNIT = 1


class Journals:
    """Keeps them open: closing one waits for the disk."""

    def __init__(self) -> None:
        self._open: dict[str, tuple[Journal, int]] = {}
        self._lock = threading.Lock()

    async def use(self, home: str, work: Callable[[Journal], T]) -> T:
        def alone() -> T:
            with self._lock:
                return work(self._journal(home))

        return await asyncio.to_thread(alone)

    def close(self) -> None:
        with self._lock:
            while self._open:
                self._open.popitem()[1][0].close()

    def _journal(self, home: str) -> Journal:
        path = os.path.join(home, FILE)
        if found := self._open.pop(home, None):
            if os.path.exists(path) and os.stat(path).st_ino == found[1]:
                self._open[home] = found
                return found[0]
            found[0].close()
        if len(self._open) == _OPEN_JOURNALS:
            self._open.pop(next(iter(self._open)))[0].close()
        journal = Journal(home)
        self._open[home] = (journal, os.stat(path).st_ino)
        return journal


class Diary:
    """A command of its own goes on if the journal fails, and says so. A task's step does not."""

    def __init__(
        self, journals: Journals, home: str, who: Json, part: tuple[str, int | None] | None
    ) -> None:
        """`part` is the task and the unit that the command belongs to."""
        self._journals = journals
        self._home = home
        self._in_task = part is not None
        self._task_id, self._unit = part or (new_task_id(), _UNIT)
        self.who = who
        self.subject = ""
        self.fault: str | None = None

    @property
    def is_keeping(self) -> bool:
        return self._unit is not None and self.fault is None

    async def held(self, key: str) -> Any:
        return await self._journals.use(self._home, lambda journal: journal.held(key))

    async def begin(self, name: str, subject: str) -> None:
        self.subject = subject
        await self._write(lambda ledger: ledger.begin_command(name, subject, self.who))

    async def sending(self, change: object, lasting: str | None, also: dict[str, Held]) -> None:
        """The way back, or the reason why there is none. Written before the action is sent."""

        def write(ledger: Ledger) -> None:
            ledger.note("sending", self.subject, unit=self._unit, lasting=lasting)
            self._hold(ledger, change, also)

        await self._write(write)

    async def sent(self, change: object, also: dict[str, Held]) -> None:
        await self._write(lambda ledger: self._hold(ledger, change, also))

    async def end(self, delivery: Delivery, code: str) -> None:
        def write(ledger: Ledger) -> None:
            ledger.journal.forget_old()
            ledger.end_command(self.subject, delivery, code)

        await self._write(write)

    def _hold(self, ledger: Ledger, change: object, also: dict[str, Held]) -> None:
        for key, held in ({ledger.key(self._unit): Held(change, VALUES_MS)} | also).items():
            ledger.hold(key, *held)

    async def _write(self, notes: Callable[[Ledger], None]) -> None:
        def write(journal: Journal) -> None:
            ledger = Ledger(journal, self._task_id)
            notes(ledger)
            # A power cut takes the app with it, and so the need for a way back.
            ledger.flush(durable=False)

        try:
            if self.fault is None:
                await self._journals.use(self._home, write)
        except (DeskhandError, OSError) as fault:
            if self._in_task:
                raise
            self.fault = explain(fault, Delivery.UNKNOWN).message
