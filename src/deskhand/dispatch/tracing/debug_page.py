"""Debug page: one command as HTML, with no session and no redaction (--debug --screenshot)."""

import base64
import json
import os
from collections.abc import Callable
from typing import Any, cast

from deskhand.core.errors import DeskhandError, invalid
from deskhand.core.times import now_ms
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.files import output_path
from deskhand.dispatch.remote import ask_engine
from deskhand.dispatch.tracing.html_page import render
from deskhand.dispatch.tracing.timeline import Span, is_event
from deskhand.host.folders import new_file
from deskhand.spec.actions import Click
from deskhand.spec.model import Command, R
from deskhand.spec.observation import Screenshot, Snapshot
from deskhand.spec.validation import UsageError


def debugged(caller: Caller, command: Command[object], perform: Callable[[], R]) -> R:
    if not (caller.options.screenshot and caller.options.debug):
        raise UsageError("--debug and --screenshot NEW.html go together", command.spec)
    if not isinstance(command, Snapshot | Click):
        raise invalid(
            f"--debug is for snapshot and click, not {command.spec.name}",
            "Record other commands with `session start --screenshots`, then `trace export`.",
        )
    page = _DebugPage(caller, command, _new_path(caller.options.screenshot))
    if command.spec.mutates:
        page.shoot("Before")
    try:
        data = page.record(perform)
    except DeskhandError as error:
        page.span.error_code = error.code.value
        error.details["debug"] = page.finish("Error", error.to_json())
        raise
    debug = page.finish("Result", data)
    reply: Any = (
        f"{data}\ndebug {json.dumps(debug)}" if isinstance(data, str) else data | {"debug": debug}
    )
    return cast(R, reply)


class _DebugPage:
    """Once the command has run, a fault of the page's is only a warning."""

    def __init__(self, caller: Caller, command: Snapshot | Click, path: str) -> None:
        self._caller = caller
        self._path = path
        # A click may open or close windows, so it gets the whole display where that is allowed.
        whole = command.spec.mutates and not caller.limits_apps
        self._screenshot = (
            Screenshot() if whole else Screenshot(app=command.app, window_id=command.window_id)
        )
        self._warnings: list[str] = []
        self.span = Span(command.spec.name, now_ms(), caller.agent_id)

    def shoot(self, caption: str) -> None:
        try:
            picture = ask_engine(self._caller, self._screenshot)
        except DeskhandError as error:
            self._warnings.append(f"No picture {caption.lower()} the command: {error.message}.")
        else:
            self.span.pictures[caption] = base64.b64decode(picture["data"])

    def record(self, perform: Callable[[], Any]) -> Any:
        self.span.start_ms = now_ms()
        self._caller.events = []
        try:
            return perform()
        finally:
            self.span.events += filter(is_event, self._caller.events)
            self._caller.events = None
            self.span.duration_ms = now_ms() - self.span.start_ms

    def finish(self, heading: str, outcome: object) -> dict[str, str]:
        self.shoot("After")
        self.span.texts[heading] = (
            outcome
            if isinstance(outcome, str)
            else json.dumps(outcome, ensure_ascii=False, indent=2)
        )
        page = render(f"deskhand {self.span.command}", self._warnings, [self.span])
        try:
            with new_file(self._path) as file:
                file.write(page)
        except OSError as failure:
            self._warnings.append(f"The page could not be written: {failure.strerror}.")
        debug = {"path": self._path, "format": "html"}
        return debug | {"warning": " ".join(self._warnings)} if self._warnings else debug


def _new_path(path: str) -> str:
    if not path.lower().endswith(".html"):
        raise invalid(f"--screenshot writes a page, and {path} is not one", "End it with .html.")
    if os.path.lexists(path):
        raise invalid(f"{path} exists", "Give --screenshot the name of a new file.")
    output_path(path)
    return os.path.abspath(path)
