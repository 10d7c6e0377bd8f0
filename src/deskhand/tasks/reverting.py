"""Taking a task back, the last unit first. Rollback, recovery and undo all come through here.

Each unit is journaled once it is back and synced, so this can be cut off and run again.
"""

import msgspec

from deskhand.core.errors import DeskhandError, Json
from deskhand.journal.disk import Disk
from deskhand.journal.ledger import Ledger, Unit
from deskhand.journal.moves import Conflict, Reversal
from deskhand.journal.store import Event
from deskhand.journal.vault import Vault
from deskhand.tasks import assertions, commands, plan
from deskhand.tasks.guard import Guard
from deskhand.tasks.port import Port

# A task is taken to have been dead this long after it began its last step.
_LONGEST_STEP_MS = 600_000
_REASONS = {
    "changed": "it has been changed or replaced since",
    "edited": "it has been edited since",
    "missing": "it has been moved or removed since",
    "occupied": "something else has taken its place",
    "no_folder": "this folder has been removed since",
    "blocked": "the way to it is blocked",
}


class Reverter:
    def __init__(
        self, ledger: Ledger, disk: Disk, port: Port | None, *, force: bool = False
    ) -> None:
        """With no port, the desktop is left as it is, and can be put back later."""
        self._ledger = ledger
        self._disk = disk
        self._port = port
        self._force = force

    def run(self, ending: str, *, posthumous: bool = False) -> list[Json]:
        """What remains. It is `posthumous` unless the task's own process runs it."""
        ledger, disk = self._ledger, self._disk
        reversal = Reversal(disk, ledger.task_id, past_faults=self._force)
        remains: list[Json] = []
        for unit in [each for each in ledger.units() if not each.reverted]:
            if unit.on_desktop and self._port is None:
                if unit.way_back or unit.lasting:
                    later = f"`undo --task {ledger.task_id}` puts it back"
                    remains.append(left(unit, unit.lasting or later))
                continue
            if unit.on_desktop:
                remains += self._on_desktop(unit)
            else:
                if unit.watching:
                    remains += self._sweep(unit, posthumous)
                disk.forget()
                reversal.reverse(reversed(unit.moves))
                disk.sync()
            ledger.note("reverted", unit.subject, unit=unit.number)
            ledger.flush()
        remains += map(conflict_json, reversal.conflicts)
        brief = [{key: each[key] for key in ("object", "reason")} for each in remains]
        ledger.note(ending, remains=brief)
        ledger.flush()
        return remains

    def _sweep(self, unit: Unit, posthumous: bool) -> list[Json]:
        ledger, disk = self._ledger, self._disk
        guard = Guard.resumed(disk, ledger, vault_of(ledger, disk), unit.number)
        died_ns = (ledger.last_step_ms() + _LONGEST_STEP_MS) * 10**6
        unit.moves += guard.sweep(until_ns=died_ns if posthumous else None)
        ledger.flush()
        reason = "it changed long after the task had died, so it was left alone"
        return [{"object": path, "reason": reason} for path in guard.late]

    def _on_desktop(self, unit: Unit) -> list[Json]:
        assert self._port
        remains = [left(unit, unit.lasting)] if unit.lasting else []
        try:
            if unit.way_back == "compensate":
                return remains + self._compensate(unit, self._port)
            if unit.way_back == "restore":
                found = ask_engine(self._port, self._ledger, unit, self._force)
                if "reason" in found:
                    kept = {key: found[key] for key in ("replaced",) if key in found}
                    remains.append(left(unit, found["reason"]) | kept)
        except DeskhandError as error:
            remains.append(left(unit, f"it could not be put back: {error.message}"))
        return remains

    def _compensate(self, unit: Unit, port: Port) -> list[Json]:
        ledger = self._ledger
        if obstacle := obstacle_to_compensation(ledger, unit):
            return [left(unit, obstacle)]
        held = ledger.journal.held(ledger.key(unit.number, "undo"))
        ledger.note("compensating", unit.subject, unit=unit.number)
        ledger.flush()
        for step in msgspec.convert(held, list[plan.AnyUiStep]):
            assertions.require_on_desktop(step.pre, port)
            commands.send(port, step, task={"id": ledger.task_id})
            assertions.require_on_desktop(step.post, port)
        return []


def obstacle_to_compensation(ledger: Ledger, unit: Unit) -> str | None:
    if unit.compensating:
        return "its `undo` steps were cut off, and are never sent twice"
    if ledger.journal.held(ledger.key(unit.number, "undo")) is None:
        return "its `undo` steps are no longer kept"
    return None


def ask_engine(port: Port, ledger: Ledger, unit: Unit, force: bool, *, dry: bool = False) -> Json:
    """See `engine/handlers/undoing.py`."""
    reversal = {"key": ledger.key(unit.number), "force": force, "dry": dry}
    found: Json = port.run("undo", {}, reversal=reversal)
    return found


def vault_of(ledger: Ledger, disk: Disk) -> Vault:
    def announce(path: str) -> None:
        ledger.journal.append(ledger.task_id, [Event("vault", {}, path)])

    return Vault(disk, ledger.journal.home, ledger.task_id, announce)


def left(unit: Unit, reason: str) -> Json:
    return {"step": unit.step, "object": unit.subject, "reason": reason}


def conflict_json(conflict: Conflict) -> Json:
    fields = {"object": conflict.path, "conflict": conflict.trouble}
    kept = {"kept_as": conflict.kept_as} if conflict.kept_as else {}
    return fields | {"reason": _REASONS[conflict.trouble]} | kept
