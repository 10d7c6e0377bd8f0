"""The `record` command. It runs in the caller, which has the person's terminal and Ctrl-C."""

import asyncio
import contextlib
import json
import os
import signal
import sys
import threading
from collections.abc import Iterator
from datetime import datetime, timedelta
from typing import NotRequired, TypedDict

from deskhand import backends
from deskhand.backends import watcher
from deskhand.backends.protocol import Backend
from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.core.json_text import inert
from deskhand.core.recording import AppRead, Recording
from deskhand.core.windows import App
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import handler
from deskhand.dispatch.files import output_path
from deskhand.engine.policy.apps import ConfinedBackend
from deskhand.host.event_loop import run_to_end
from deskhand.host.folders import new_file
from deskhand.recorder.capture import Recorder, app_to_record
from deskhand.recorder.drafter import draft
from deskhand.spec.tasks import Record
from deskhand.tasks.shapes import Gap, PlanFields

_FORMATS = (".json", ".yaml", ".yml")


class RecordReply(TypedDict):
    ended: str | None
    step_count: int
    to_complete: list[Gap]
    # The draft, or with --out the file that has it.
    plan: NotRequired[PlanFields]
    path: NotRequired[str]


@handler
def record(caller: Caller, args: Record) -> RecordReply:
    out = args.out
    if out:
        _check_new(out)
    app, recording, ended = run_to_end(_follow(caller, args))
    # A pid means nothing at the next start.
    drafted = draft(recording, app.name if args.app.isdecimal() else args.app)
    to_complete = drafted.to_complete()
    if not drafted.steps and not to_complete:
        raise DeskhandError(
            Code.ACTION_FAILED,
            f"Nothing was done in {app.name} that makes a step, so there is no plan",
            "Record again, and use the app once deskhand says that it is recording.",
            ended=ended,
        )
    stem = os.path.splitext(os.path.basename(out or ""))[0]
    plan = drafted.plan(args.name or os.fsencode(stem).decode(errors="replace") or "recording")
    result: RecordReply = {
        "ended": ended,
        "step_count": len(drafted.steps),
        "to_complete": to_complete,
    }
    if not out:
        return result | {"plan": plan}
    try:
        with new_file(out) as file:
            file.write(_rendered(plan, out).encode())
    except OSError as failure:
        raise invalid(
            f"{out} could not be written: {failure.strerror}",
            "The draft is in this error's details; save it from there.",
            plan=plan,
            **result,
        ) from None
    return result | {"path": os.path.abspath(out)}


async def _follow(caller: Caller, args: Record) -> tuple[App, Recording, str | None]:
    watch = watcher(caller.env)
    whole = backends.connect(caller.env)
    backend: Backend = whole
    if caller.limits_apps:
        backend = ConfinedBackend(whole, caller.app_limit)

    def begun(blind: str | None) -> None:
        asyncio.get_running_loop().call_later(args.seconds, recorder.stop, "time")
        stoppers.enter_context(_stopped_by_signals(recorder))
        _tell(f"recording {app.name!r} for up to {args.seconds} s. Ctrl-C ends it.")
        if blind:
            _tell(f"clicks cannot be seen, since {blind}. Only changes to fields are recorded.")

    def looked(look: AppRead) -> None:
        if caller.options.verbose:
            took = timedelta(seconds=look.at - look.began)
            began = (datetime.now() - took).isoformat(timespec="milliseconds")
            _tell(f"{began} read the app in {took / timedelta(milliseconds=1):.0f} ms")

    try:
        app = await app_to_record(backend, args.app)
        recorder = Recorder(backend, watch, app, looked)
        with contextlib.ExitStack() as stoppers:
            return app, await recorder.record(begun), recorder.ended
    finally:
        await whole.close()


@contextlib.contextmanager
def _stopped_by_signals(recorder: Recorder) -> Iterator[None]:
    loop = asyncio.get_running_loop()

    def stop(*_: object) -> None:
        loop.call_soon_threadsafe(recorder.stop, "interrupted")

    # Only the main thread may handle signals.
    is_main = threading.current_thread() is threading.main_thread()
    numbers = [n for n in signal.Signals if is_main and n.name in ("SIGINT", "SIGTERM", "SIGHUP")]
    with contextlib.ExitStack() as handlers:
        for number in numbers:
            handlers.callback(signal.signal, number, signal.signal(number, stop))
        yield


def _tell(news: str) -> None:
    with contextlib.suppress(OSError):
        print(f"deskhand: {news}", file=sys.stderr, flush=True)


def _check_new(path: str) -> None:
    """Before the person has spent any time."""
    if os.path.lexists(path):
        raise invalid(f"{path} exists, and record overwrites nothing", "Give a new name.")
    if not path.lower().endswith(_FORMATS):
        raise invalid(
            f"{path} does not end in .json or .yaml", "A draft is written as one of those."
        )
    if not os.access(os.path.dirname(output_path(path)), os.W_OK):
        raise invalid(f"The folder of {path} cannot be written to", "Choose another.")


def _rendered(plan: PlanFields, path: str) -> str:
    if path.lower().endswith(".json"):
        return inert(json.dumps(plan, ensure_ascii=False, indent=2)) + "\n"
    import yaml

    return yaml.safe_dump(plan, allow_unicode=True, sort_keys=False, width=100)
