"""batch: several commands in order, on one deadline. Nothing is retried or rolled back."""

import json
import math

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, Delivery, DeskhandError, Json, Kind, invalid, kind_of
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.handlers.batch_entries import MAX_ENTRIES, Entry, parse
from deskhand.dispatch.remote import ask_engine
from deskhand.dispatch.running import failure, run, success
from deskhand.dispatch.traces.supervision import delivery_of
from deskhand.spec.sessions import BATCH_INPUT_BYTES
from deskhand.spec.shared import DEFAULT_WAIT_MS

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


def batch(caller: Caller, args: Json) -> Json:
    entries = parse(caller, args["commands_json"])
    deadline = Deadline(args["timeout_ms"])
    progress = _Progress(entries, deadline)
    stopped = {}
    for index in range(len(entries)):
        reason = progress.attempt(index)
        if not reason and args["stop_on_error"] and not progress.rows[-1]["ok"]:
            reason = "stop_on_error"
        if reason:
            stopped = {"stopped": {"reason": reason, "index": index}}
            break
    completed = sum(row["execution"] == "completed" for row in progress.rows)
    return {
        "results": progress.rows,
        "total_entries": len(entries),
        "completed_entries": completed,
        "not_started_entries": len(entries) - completed,
        "elapsed_ms": deadline.elapsed_ms,
        "timeout_ms": deadline.budget_ms,
        "limits": _LIMITS,
        "semantics": _SEMANTICS,
        **stopped,
    }


class _Progress:
    def __init__(self, entries: list[Entry], deadline: Deadline) -> None:
        self._entries = entries
        self._deadline = deadline
        self._baselines: dict[int, Json] = {}
        self._room = MAX_OUTPUT_BYTES - _RESERVED_BYTES
        self.rows: list[Json] = []

    def attempt(self, index: int) -> str | None:
        """Add the entry's row. Returns the reason to stop, if there is one."""
        entry = self._entries[index]
        # A pause cannot be shortened to fit, as a timeout can.
        if (entry.args.get("ms") or 0) >= self._deadline.remaining * 1000:
            return self._stop_before(index, "deadline", self._out_of_time())
        try:
            self._take_baseline(index + 1)
        except DeskhandError as error:
            error.message = f"The wait that follows could take no baseline: {error.message}"
            return self._stop_before(index, "pre_action_baseline_failed", error)
        row, delivery = self._run(index)
        self._room -= len(json.dumps(row, ensure_ascii=False).encode(errors="backslashreplace"))
        if self._room < 0:
            dropped = failure(entry.command.word, _too_large(row["ok"], delivery))
            self.rows.append(dropped | {"index": index, "execution": "completed"})
            return Kind.OUTPUT_LIMIT
        self.rows.append(row)
        return None

    def _run(self, index: int) -> tuple[Json, Delivery]:
        caller, command, args = self._entries[index]
        ran = {"index": index, "execution": "completed"}
        try:
            data = run(caller, command, self._in_time(args), baseline=self._baselines.get(index))
        except DeskhandError as error:
            if kind_of(error) is Kind.SESSION_ENDED:
                return self._not_started(index, Kind.SESSION_ENDED, error), error.delivery
            return failure(command.word, error) | ran, error.delivery
        return success(command.word, data) | ran, delivery_of(command, data)

    def _take_baseline(self, index: int) -> None:
        """Before the entry that causes the event, which may be over by the time that returns."""
        if index < len(self._entries):
            caller, command, args = self._entries[index]
            if command.name == "wait" and args["event"]:
                timed = self._in_time(args)
                self._baselines[index] = ask_engine(caller, "wait", timed, baseline_only=True)

    def _in_time(self, args: Json) -> Json:
        """The arguments, with no timeout that reaches past the batch's."""
        limits = {name: args.get(name) for name in ("timeout_ms", "timeout", "wait_timeout")}
        if limits["wait_timeout"] is None and (args.get("wait_for") or args.get("wait_for_gone")):
            limits["wait_timeout"] = DEFAULT_WAIT_MS
        left = math.ceil(self._deadline.remaining * 1000)
        return args | {name: min(limit, left) for name, limit in limits.items() if limit}

    def _stop_before(self, index: int, reason: str, error: DeskhandError) -> str:
        self.rows.append(self._not_started(index, reason, error))
        return reason

    def _not_started(self, index: int, reason: str, error: DeskhandError) -> Json:
        place = {"index": index, "execution": "not_started", "not_started_reason": reason}
        return failure(self._entries[index].command.word, error) | place

    def _out_of_time(self) -> DeskhandError:
        return DeskhandError(
            Code.TIMEOUT,
            f"The batch's {self._deadline.budget_ms} ms leave no time for this entry",
            "Send the entries from here on again, with a longer --timeout-ms.",
            kind=Kind.DEADLINE,
        )


def _too_large(succeeded: bool, delivery: Delivery) -> DeskhandError:
    return invalid(
        f"The entry ran, but its result takes the batch over {MAX_OUTPUT_BYTES} bytes",
        "Ask for less, or run large reads on their own.",
        delivery=delivery,
        kind=Kind.OUTPUT_LIMIT,
        entry_ok=succeeded,
    )


HANDLERS = {"batch": batch}
