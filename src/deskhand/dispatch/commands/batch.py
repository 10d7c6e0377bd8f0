"""The `batch` command: several commands in order, on one deadline, with no retry or rollback."""

import json
import math
from typing import Literal, NotRequired, TypedDict

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, Delivery, DeskhandError, Kind, invalid, kind_of
from deskhand.dispatch.batch_parser import MAX_ENTRIES, BatchEntry, parse
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import Envelope, execute, failure, handler, success
from deskhand.dispatch.remote import ask_engine
from deskhand.dispatch.tracing.hooks import delivery_of
from deskhand.spec.model import Command, R
from deskhand.spec.sessions import BATCH_INPUT_BYTES, Batch
from deskhand.spec.waits import Wait

MAX_OUTPUT_BYTES = 4 * 1024 * 1024
# Kept free for the summary, and for the row that says why the batch stopped.
_RESERVED_BYTES = 4096
_LIMITS = {
    "max_entries": MAX_ENTRIES,
    "max_input_bytes": BATCH_INPUT_BYTES,
    "max_output_bytes": MAX_OUTPUT_BYTES,
}
_SEMANTICS = {
    "atomic": False,
    "batch_retries": False,
    "order": "sequential",
    "command_retry_contracts": "preserved",
    "error_disposition": "error.disposition",
    "successful_action_disposition": "data.disposition",
}


class BatchRow(Envelope):
    index: int
    execution: Literal["completed", "not_started"]


class SkippedRow(BatchRow):
    not_started_reason: str


class BatchReply(TypedDict):
    results: list[BatchRow]
    total_entries: int
    completed_entries: int
    not_started_entries: int
    elapsed_ms: int
    timeout_ms: int
    limits: dict[str, int]
    semantics: dict[str, object]
    stopped: NotRequired[dict[str, str | int]]


@handler
def batch(caller: Caller, args: Batch) -> BatchReply:
    entries = parse(caller, args.commands_json)
    deadline = Deadline(args.timeout_ms)
    progress = _Progress(entries, deadline)
    for index in range(len(entries)):
        reason = progress.attempt(index)
        if not reason and args.stop_on_error and not progress.rows[-1]["ok"]:
            reason = "stop_on_error"
        if reason:
            break
    completed = sum(row["execution"] == "completed" for row in progress.rows)
    reply: BatchReply = {
        "results": progress.rows,
        "total_entries": len(entries),
        "completed_entries": completed,
        "not_started_entries": len(entries) - completed,
        "elapsed_ms": deadline.elapsed_ms,
        "timeout_ms": deadline.budget_ms,
        "limits": _LIMITS,
        "semantics": _SEMANTICS,
    }
    return reply | {"stopped": {"reason": reason, "index": index}} if reason else reply


class _Progress:
    def __init__(self, entries: list[BatchEntry], deadline: Deadline) -> None:
        self._entries = entries
        self._deadline = deadline
        self._baselines: dict[int, object] = {}
        self._room = MAX_OUTPUT_BYTES - _RESERVED_BYTES
        self.rows: list[BatchRow] = []

    def attempt(self, index: int) -> str | None:
        """Add the entry's row. Returns the reason to stop, if there is one."""
        command = self._entries[index].command
        # A pause cannot be shortened to fit, as a timeout can.
        pause_ms = command.ms if isinstance(command, Wait) else None
        if (pause_ms or 0) >= self._deadline.remaining * 1000:
            return self._stop_before(index, "deadline", self._out_of_time())
        try:
            self._take_baseline(index + 1)
        except DeskhandError as error:
            error.message = f"The wait that follows could take no baseline: {error.message}"
            return self._stop_before(index, "pre_action_baseline_failed", error)
        row, delivery = self._run(index)
        self._room -= len(json.dumps(row, ensure_ascii=False).encode(errors="backslashreplace"))
        if self._room < 0:
            dropped = failure(command.spec.word, _too_large(row["ok"], delivery))
            self.rows.append(_completed(index, dropped))
            return "output_limit"
        self.rows.append(row)
        return None

    def _run(self, index: int) -> tuple[BatchRow, Delivery]:
        caller, command = self._entries[index]
        spec = command.spec
        try:
            data = execute(caller, self._in_time(command), self._baselines.get(index))
        except DeskhandError as error:
            if kind_of(error) is Kind.SESSION_ENDED:
                return self._not_started(index, "session_ended", error), error.delivery
            return _completed(index, failure(spec.word, error)), error.delivery
        return _completed(index, success(spec.word, data)), delivery_of(spec, data)

    def _take_baseline(self, index: int) -> None:
        """Before the entry that causes the event, which may be over by the time that returns."""
        if index < len(self._entries):
            caller, command = self._entries[index]
            if isinstance(command, Wait) and command.event:
                reply = ask_engine(caller, self._in_time(command), baseline_only=True)
                self._baselines[index] = reply["baseline"]

    def _in_time(self, command: Command[R]) -> Command[R]:
        return command.shortened(math.ceil(self._deadline.remaining * 1000))

    def _stop_before(self, index: int, reason: str, error: DeskhandError) -> str:
        self.rows.append(self._not_started(index, reason, error))
        return reason

    def _not_started(self, index: int, reason: str, error: DeskhandError) -> SkippedRow:
        envelope = failure(self._entries[index].command.spec.word, error)
        return {
            **envelope,
            "index": index,
            "execution": "not_started",
            "not_started_reason": reason,
        }

    def _out_of_time(self) -> DeskhandError:
        return DeskhandError(
            Code.TIMEOUT,
            f"The batch's {self._deadline.budget_ms} ms leave no time for this entry",
            "Send the entries from here on again, with a longer --timeout-ms.",
            kind=Kind.DEADLINE,
        )


def _completed(index: int, envelope: Envelope) -> BatchRow:
    return {**envelope, "index": index, "execution": "completed"}


def _too_large(succeeded: bool, delivery: Delivery) -> DeskhandError:
    return invalid(
        f"The entry ran, but its result takes the batch over {MAX_OUTPUT_BYTES} bytes",
        "Ask for less, or run large reads on their own.",
        delivery=delivery,
        kind=Kind.OUTPUT_LIMIT,
        entry_ok=succeeded,
    )
