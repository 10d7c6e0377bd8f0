"""The four tools for tasks. They exist only if the person granted a root."""

import threading
from collections.abc import Sequence
from typing import Annotated

from deskhand.core.errors import DeskhandError, Json, Kind, invalid, kind_of
from deskhand.core.policy import ASK_THE_PERSON
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.task_service import PlanSource, TaskService
from deskhand.mcp import summaries
from deskhand.mcp.tools import Tool
from deskhand.spec.model import Arg, Changes, Command
from deskhand.spec.system import DEFAULT_GRANTS, McpServer
from deskhand.spec.tasks import PLAN_BYTES

_KEPT_PREVIEWS = 32
# For a refusal whose own advice names a command that is no tool.
LIST_ADVICE = "`list_tasks` lists the tasks and the recipes."


class _List(Command[object], name="list_tasks", changes=Changes.NOTHING):
    """List the granted roots and capabilities, recipes, recent tasks, and how to write a plan."""


class _Preview(Command[object], name="preview", changes=Changes.NOTHING):
    """Check a recipe or a plan, and show what it would do. It changes nothing."""

    recipe: Annotated[str | None, Arg("A recipe's name.")] = None
    inputs: Annotated[Sequence[str], Arg("KEY=VALUE, for the recipe.")] = ()
    plan: Annotated[
        str | None, Arg("A plan, as JSON or YAML text.", literal=True, maximum=PLAN_BYTES)
    ] = None
    plan_file: Annotated[str | None, Arg("A plan's file in the root.")] = None
    root: Annotated[
        str | None, Arg("A granted root or a folder in one, absolute. Optional with one root.")
    ] = None
    max_steps: Annotated[int, Arg("Show at most so many, the riskiest first.", maximum=500)] = 30


class _Apply(Command[object], name="apply"):
    """Do exactly what a preview showed. If a step fails, the whole task is rolled back."""

    digest: Annotated[str, Arg("From preview. It is good for one call.")]
    allow_irreversible: Annotated[bool, Arg("Apply even steps that cannot be undone.")] = False


class _Undo(Command[object], name="undo"):
    """Undo a task, or your last task or action, such as a set-value. Call again to go further."""

    task_id: Annotated[str | None, Arg("From apply or list_tasks.")] = None
    force: Annotated[bool, Arg("Despite a conflict: keep both versions, or pass over a click.")] = (
        False
    )


def granted_service(args: McpServer) -> TaskService | None:
    """What the server's command line grants."""
    if args.root:
        return TaskService(args.root, args.grant or DEFAULT_GRANTS)
    if args.grant or args.allow_irreversible:
        raise invalid(
            "--grant and --allow-irreversible need --root",
            "Name a folder that tasks may work in. Without one there are no tools for tasks.",
        )
    return None


class TaskTools:
    def __init__(self, service: TaskService, *, irreversible: bool) -> None:
        self._service = service
        self._irreversible = irreversible
        # By digest, so that a model need not write its plan twice, and cannot apply one unseen.
        self._previewed: dict[str, PlanSource] = {}
        self._lock = threading.Lock()
        withheld = None if irreversible else "allow_irreversible"
        self.tools = [
            Tool(c.name, c.summary, (c,), tuple(arg.name for arg in c.args if arg.name != withheld))
            for c in (_List.spec, _Preview.spec, _Apply.spec, _Undo.spec)
        ]

    def perform(self, command: Command[object], caller: Caller) -> Json:
        try:
            if isinstance(command, _Preview):
                return self._preview(caller, command)
            if isinstance(command, _Apply):
                return self._apply(caller, command)
            return self._undo(caller, command) if isinstance(command, _Undo) else self._list(caller)
        except DeskhandError as error:
            error.details = summaries.shortened(error.details)
            if kind_of(error) is Kind.IRREVERSIBLE:
                error.suggestion = f"Nothing was done. {self._about_irreversible()}"
            raise

    def _list(self, caller: Caller) -> Json:
        roots, grants = self._service.roots or (), self._service.grants or ()
        return summaries.of_overview(self._service.overview(caller), roots, grants)

    def _preview(self, caller: Caller, args: _Preview) -> Json:
        if sum(each is not None for each in (args.recipe, args.plan, args.plan_file)) != 1:
            raise invalid("preview takes one of recipe, plan and plan_file", "See list_tasks.")
        source = PlanSource(args.root, args.recipe, args.inputs, args.plan_file, args.plan)
        preview = self._service.preview(caller, source)
        with self._lock:
            self._previewed.pop(preview["digest"], None)
            self._previewed[preview["digest"]] = source
            if len(self._previewed) > _KEPT_PREVIEWS:
                del self._previewed[next(iter(self._previewed))]
        summary = summaries.of_preview(preview, args.max_steps)
        if preview["irreversible"]:
            summary["note"] = f"apply refuses irreversible steps. {self._about_irreversible()}"
        return summary

    def _apply(self, caller: Caller, args: _Apply) -> Json:
        with self._lock:
            source = self._previewed.pop(args.digest, None)
        if source is None:
            raise invalid(
                "No preview with that digest is waiting to be applied",
                "Call preview, and pass the digest that it returns. Each is good for one call.",
            )
        allowed = self._irreversible and args.allow_irreversible
        done = self._service.apply(caller, source, args.digest, allow_irreversible=allowed)
        return summaries.shortened({key: value for key, value in done.items() if value})

    def _undo(self, caller: Caller, args: _Undo) -> Json:
        return summaries.shortened(self._service.undo(caller, args.task_id, force=args.force))

    def _about_irreversible(self) -> str:
        if self._irreversible:
            return "Give each `undo` steps, or apply a preview with allow_irreversible."
        return f"Give each `undo` steps: this server allows no others. {ASK_THE_PERSON}"
