"""The commands for tasks, run for a person at a terminal. Nothing else loads this, or rich."""

import os
import sys
from typing import Any

from deskhand.cli import reports
from deskhand.cli.page import Page
from deskhand.cli.words import command_line, counted
from deskhand.core.errors import DeskhandError, Json
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.running import run
from deskhand.spec.model import Spec
from deskhand.spec.validation import UsageError, validate

_JOURNAL_ROWS = 40
_LONGEST_COMMAND = 4000
_WORK = {
    "preview": "Checking",
    "apply": "Applying",
    "undo": "Undoing",
    "recover": "Recovering",
    "story": "Telling the story",
}


def attend(caller: Caller, command: Spec, given: Json) -> int:
    """The exit code. An error is raised, for `explain`."""
    page = Page()
    if command.name == "journal":
        given = {"limit": _JOURNAL_ROWS} | given
    if given.get("ask"):
        return _ask(page, caller, command, given)
    action, data = _perform(page, caller, command, given)
    reports.SHOW[action](page, data)
    if action == "preview" and data["steps"]:
        _offer_apply(page, caller, given, data)
    elif action == "apply":
        _offer_undo(page, caller, data)
    return 0


def explain(error: DeskhandError) -> None:
    reports.error(Page(), error)


def _perform(page: Page, caller: Caller, command: Spec, given: Json) -> tuple[str, Any]:
    action = validate(command.type, given).to_json().get("mode", command.name)
    if action not in _WORK:
        return action, run(caller, command, given)
    try:
        with page.bar(_WORK[action]) as caller.progress:
            return action, run(caller, command, given)
    except KeyboardInterrupt:
        if action in ("apply", "undo", "recover"):
            page.line("Interrupted. `deskhand journal --tasks` shows how the task ended.", "yellow")
        raise


def _ask(page: Page, caller: Caller, command: Spec, given: Json) -> int:
    # With the flag still there, so that what it cannot go with is refused.
    validate(command.type, given)
    if given.get("mode", "apply") != "apply":
        raise UsageError(f"--ask cannot be used with --mode {given['mode']}", command)
    if not os.isatty(0):
        raise UsageError("--ask needs a terminal as standard input", command)
    given = given | {"ask": False}
    _, preview = _perform(page, caller, command, given | {"mode": "preview"})
    reports.preview(page, preview)
    if not preview["steps"]:
        return 0
    if not _agrees(page, preview, given):
        page.line("Not applied. Nothing was changed.")
        return 1
    return attend(caller, command, _bound(given, preview))


def _agrees(page: Page, preview: Json, given: Json) -> bool:
    steps = counted(len(preview["steps"]), "step")
    question, answers = f"Apply {steps}? [y/N] ", [b"y", b"yes"]
    if (lasting := len(preview["irreversible"])) and not given.get("allow_irreversible"):
        question, answers = f"{lasting:,} cannot be undone. To apply {steps}, type yes: ", [b"yes"]
    page.line()
    page.line(question, "bold", end="")
    answer = sys.stdin.buffer.readline()
    if not answer.endswith(b"\n"):
        page.line()
    return answer.strip().lower() in answers


def _bound(given: Json, preview: Json) -> Json:
    """The arguments that apply this preview and no other."""
    terms = {"mode": "apply", "digest": preview["digest"]}
    return given | terms | ({"allow_irreversible": True} if preview["irreversible"] else {})


def _offer_apply(page: Page, caller: Caller, given: Json, preview: Json) -> None:
    page.line()
    text = command_line(caller, "run", _bound(given, preview))
    if len(text) <= _LONGEST_COMMAND:
        page.line("Nothing has changed yet. To apply exactly this:")
        page.command(text)
    else:
        page.line("Nothing has changed yet. To apply exactly this, run it again with:")
        lasting = " --allow-irreversible" if preview["irreversible"] else ""
        page.command(f"--mode apply --digest {preview['digest']}{lasting}")


def _offer_undo(page: Page, caller: Caller, applied: Json) -> None:
    if applied["summary"]["steps"]:
        page.line()
        page.line(f"To undo {'the rest' if applied['irreversible'] else 'it'}:")
        page.command(command_line(caller, "undo", {"task": applied["task_id"]}))
