"""run, undo and recover."""

import contextlib
import os
import re
from collections.abc import Callable, Collection
from difflib import get_close_matches
from typing import Any

from deskhand.core.errors import Json, invalid
from deskhand.core.keys import parse_combo
from deskhand.core.limits import denied
from deskhand.core.targets import parse_locator
from deskhand.core.times import now_ms, parse_time
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.journaling import author
from deskhand.dispatch.remote import ask_engine
from deskhand.dispatch.running import admit
from deskhand.host.folders import runtime_folder
from deskhand.journal.disk import Disk
from deskhand.journal.store import Journal
from deskhand.spec import COMMANDS
from deskhand.spec.model import Command
from deskhand.spec.requests import Revert
from deskhand.spec.validation import UsageError, validate
from deskhand.tasks import applying, undoing, upkeep
from deskhand.tasks.context import Context
from deskhand.tasks.documents import parse_document, read_document
from deskhand.tasks.loading import plan_from
from deskhand.tasks.plan import Plan
from deskhand.tasks.preview import Preview
from deskhand.tasks.scopes import require_granted
from deskhand.tasks.shapes import Applied, Previewed, Recovered, Undone

# Each of these flags has a meaning in one mode only.
_MODE_OF = {"digest": "apply", "force": "undo"}


class _Port:
    def __init__(self, caller: Caller) -> None:
        self._caller = caller

    def check(self, command: str, args: Json) -> None:
        checked = self._validated(command, args).to_json()
        for name in ("ref_id", "within"):
            if (checked.get(name) or "").startswith("@"):
                raise invalid(
                    "A plan names elements by locator, since refs expire", "Write role:text."
                )
            if checked.get(name):
                parse_locator(checked[name])
        if checked.get("combo"):
            parse_combo(checked["combo"])
        if self._caller.limits_apps and command.startswith("clipboard"):
            raise denied("apps", "The clipboard is closed while apps are limited")
        if self._caller.limits_apps and checked.get("app"):
            # The engine refuses this of an app that is off limits.
            self.run("list-windows", {"app": checked["app"]})

    def run(self, command: str, args: Json, **more: Any) -> Any:
        reversal = more.pop("reversal", None)
        checked = Revert(**reversal) if reversal else self._validated(command, args)
        admit(self._caller, checked)
        return ask_engine(self._caller, checked, **more)

    def _validated(self, command: str, args: Json) -> Command[object]:
        try:
            return validate(COMMANDS[command].type, args)
        except UsageError as error:
            raise invalid(error.message, error.suggestion) from None


def run(caller: Caller, args: Json) -> Previewed | Applied | Undone:
    mode = args["mode"]
    if args["ask"]:
        raise UsageError(
            "--ask needs a terminal", COMMANDS["run"], "Preview, then apply with its --digest."
        )
    for name, needed in _MODE_OF.items():
        if args[name] and mode != needed:
            raise UsageError(f"--{name} goes with --mode {needed}", COMMANDS["run"])
    root, context = root_of(args["root"]), context_of(caller, args["timeout_ms"])
    granted = args["grant"] or None
    name, make_plan = _source(args, root, context, granted)
    if mode == "undo":
        choice = undoing.Choice(root=root, name=name)
        return undoing.undo(choice, context, force=args["force"], granted=granted)
    if mode == "apply":
        terms = applying.Terms(granted, args["digest"], args["allow_irreversible"])
        return Applied({"mode": "apply", **applying.apply(make_plan, root, terms, context)})
    return Previewed({"mode": "preview", **preview(make_plan(), root, context, granted)})


def preview(plan: Plan, root: str, context: Context, granted: Collection[str] | None) -> Previewed:
    if granted is not None:
        require_granted(plan.capabilities, granted)
    with contextlib.closing(Disk()) as disk:
        shown = Preview(plan, root, context, disk, full=True)
    shown.warnings += upkeep.warnings_about(root, context.home)
    return shown.to_json()


def undo(caller: Caller, args: Json) -> Undone:
    if not (args["task"] or args["last"] or args["since"]):
        raise UsageError("undo needs --task, --last or --since", COMMANDS["undo"])
    since_ms = parse_time(args["since"], now_ms()) if args["since"] else 0
    root = args["root"] and os.path.realpath(args["root"])
    choice = undoing.Choice(args["task"], args["last"], since_ms, root)
    context = context_of(caller, args["timeout_ms"])
    return undoing.undo(choice, context, force=args["force"], granted=args["grant"] or None)


def recover(caller: Caller, args: Json) -> Recovered:
    context = context_of(caller, 0)
    with contextlib.closing(Journal(context.home)) as journal:
        reports = upkeep.recover(journal, context, args["root"] and os.path.realpath(args["root"]))
        busy = [task.id for task in upkeep.unfinished(journal)]
    for report in reports:
        if "error" in report:
            error = upkeep.unrecovered(report["task_id"], report["error"])
            error.details["recovered"] = reports
            raise error
    return {"recovered": reports, "unfinished": busy}


def root_of(path: str) -> str:
    root = os.path.realpath(path)
    if not os.path.isdir(root):
        raise invalid(f"The root {path} is not a folder", "Create it, or correct --root.")
    return root


def context_of(caller: Caller, patience_ms: int) -> Context:
    quota = caller.own_env.get("DESKHAND_VAULT_BYTES") or str(upkeep.VAULT_QUOTA)
    if not re.fullmatch("[0-9]{1,18}", quota):
        raise invalid(f"DESKHAND_VAULT_BYTES must be a whole number, not {quota!r}")
    return Context(
        os.path.realpath(caller.home),
        os.path.realpath(runtime_folder(caller.own_env)),
        author(caller),
        _Port(caller),
        patience_ms,
        int(quota),
        caller.progress,
    )


def _source(
    args: Json, root: str, context: Context, granted: list[str] | None
) -> tuple[str, Callable[[], Plan]]:
    """The plan's name, and a way to get it."""
    name, text = args["plan"], args["plan_text"]
    if text is not None or (os.path.exists(name) and not os.path.isdir(name)):
        if args["input"]:
            raise UsageError("--input is for recipes; a plan takes none", COMMANDS["run"])
        label = "The plan" if name is None else name
        plan = plan_from(
            read_document(name) if text is None else parse_document(text, label), label
        )
        return plan.name, lambda: plan
    return name, from_recipe(name, args["input"], root, context, granted)


def from_recipe(
    name: str, inputs: list[str], root: str, context: Context, granted: Collection[str] | None
) -> Callable[[], Plan]:
    """No recipe runs before its capabilities are granted."""
    from deskhand.tasks import recipes

    recipe = recipes.find(name, context.home)
    if recipe is None:
        close = get_close_matches(name, recipes.names(context.home), n=1)
        raise invalid(
            f"{name!r} is neither a plan's file nor a recipe",
            f"Did you mean {close[0]}?" if close else "`recipes list` shows the recipes.",
        )
    if granted is not None:
        require_granted(recipe.capabilities, granted)
    return lambda: recipe.plan(root, inputs, context.port, context.home)


HANDLERS = {"run": run, "undo": undo, "recover": recover}
