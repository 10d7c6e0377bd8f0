"""Journaling a command that runs in the caller. The engine journals its own."""

import contextlib
import os
from collections.abc import Callable

from deskhand.core.errors import Delivery, DeskhandError, Json, explain
from deskhand.core.limits import AppLimit
from deskhand.dispatch.caller import Caller
from deskhand.journal.ledger import Ledger, new_task_id, who
from deskhand.journal.shapes import Who
from deskhand.journal.store import Journal

Handler = Callable[[Caller, Json], Json]


def author(caller: Caller) -> Who:
    try:
        lock_path = caller.lock_path
    except DeskhandError:
        # Files can be undone after the private desktop that was named has ended.
        lock_path = ""
    limit = AppLimit(caller.options.allow_app, caller.options.deny_app)
    return who(caller.agent_id, caller.session, lock_path, limit)


def journaled(name: str, handler: Handler) -> Handler:
    """For a command with an `app` and no inverse. It goes on if the journal fails, and says so."""

    def run(caller: Caller, args: Json) -> Json:
        subject, task_id = os.path.basename(args["app"]), new_task_id()
        fault: Json = {}

        def write(notes: Callable[[Ledger], None]) -> None:
            try:
                if not fault:
                    with contextlib.closing(Journal(caller.home)) as journal:
                        ledger = Ledger(journal, task_id)
                        notes(ledger)
                        ledger.flush(durable=False)
            except (DeskhandError, OSError) as failure:
                fault["journal_error"] = explain(failure, Delivery.UNKNOWN).message

        write(lambda ledger: ledger.begin_command(name, subject, author(caller)))
        try:
            data = handler(caller, args)
        except DeskhandError as error:
            ending = (subject, error.delivery, error.code.value)
            write(lambda ledger: ledger.end_command(*ending))
            error.details |= fault
            raise
        delivery = Delivery(data["disposition"]["delivery"])
        write(lambda ledger: ledger.end_command(subject, delivery, ""))
        return data | fault

    return run
