"""Tasks for someone else, within the roots and the capabilities that a person granted.

Each operation is admitted and traced as the command that it stands for, so limits and sessions
hold. A path is resolved once, and from then on no link is followed.
"""

import contextlib
import os
from collections.abc import Callable, Iterator, Sequence
from itertools import islice
from typing import NamedTuple, TypeVar

from deskhand.core.errors import Code, DeskhandError, Json, Kind, invalid
from deskhand.core.limits import ASK_THE_PERSON, denied
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.handlers import tasks
from deskhand.dispatch.handlers.recipes import list_ as list_recipes
from deskhand.dispatch.journaling import author
from deskhand.dispatch.running import supervised
from deskhand.journal.audit import task_entry
from deskhand.journal.disk import Disk
from deskhand.journal.shapes import Who
from deskhand.journal.store import UNFINISHED, Journal, Task
from deskhand.journal.view import is_within
from deskhand.spec import COMMANDS
from deskhand.spec.tasks import PLAN_BYTES, Undo
from deskhand.spec.validation import validate
from deskhand.tasks import applying, undoing
from deskhand.tasks.context import Context
from deskhand.tasks.documents import decode_document, parse_document, read_document
from deskhand.tasks.loading import plan_from
from deskhand.tasks.plan import Capability, Plan
from deskhand.tasks.scopes import Scopes
from deskhand.tasks.shapes import Overview, Previewed

T = TypeVar("T")

_RECENT = 20
_UNDOABLE = ("applied", "expired", *UNFINISHED)


class Order(NamedTuple):
    """What to run, and where. It has one of `recipe`, `file` and `text`."""

    root: str | None = None
    recipe: str | None = None
    inputs: Sequence[str] = ()
    # Absolute, or relative to the root.
    file: str | None = None
    text: str | None = None


class Mandate:
    def __init__(self, roots: Sequence[str] | None, grants: Sequence[str] | None) -> None:
        """None sets no bound, and an empty list allows nothing."""
        self.roots = None if roots is None else tuple(dict.fromkeys(map(tasks.root_of, roots)))
        self.grants = (
            None
            if grants is None
            else tuple(dict.fromkeys(validate(Undo, {"grant": list(grants)}).grant))
        )

    def overview(self, caller: Caller) -> Overview:
        """The recipes, and the newest of the tasks that `undo` would accept."""

        def perform(caller: Caller, args: Json) -> Overview:
            with self._tasks(caller) as found:
                done = (task for task in found if task.state not in ("refused", "unchanged"))
                recent = [task_entry(task) for task in islice(done, _RECENT)]
            return {**list_recipes(caller, args), "tasks": recent}

        return _as("journal", caller, {}, perform)

    def preview(self, caller: Caller, order: Order) -> Previewed:
        def perform(caller: Caller, args: Json) -> Previewed:
            make_plan, root, context = self._prepared(caller, order, args)
            return tasks.preview(make_plan(), root, context, self.grants)

        return _as("run", caller, self._arguments(order), perform)

    def apply(
        self, caller: Caller, order: Order, digest: str | None, *, allow_irreversible: bool
    ) -> Json:
        def perform(caller: Caller, args: Json) -> Json:
            make_plan, root, context = self._prepared(caller, order, args)
            terms = applying.Terms(self.grants, digest, args["allow_irreversible"])
            return self._without_others(dict(applying.apply(make_plan, root, terms, context)))

        terms = {"mode": "apply", "digest": digest, "allow_irreversible": allow_irreversible}
        return _as("run", caller, self._arguments(order) | terms, perform)

    def undo(self, caller: Caller, task_id: str | None, *, force: bool) -> Json:
        """With no id, the caller's own newest task or command."""

        def perform(caller: Caller, args: Json) -> Json:
            context = tasks.context_of(caller, args["timeout_ms"])
            choice = undoing.Choice(self._chosen(caller, task_id, context.who))
            done = undoing.undo(choice, context, force=args["force"], granted=self.grants)
            return self._without_others(dict(done))

        return _as("undo", caller, {"task": task_id, "force": force}, perform)

    def _arguments(self, order: Order) -> Json:
        root = order.root
        if root is None and self.roots and len(self.roots) == 1:
            [root] = self.roots
        if root is None:
            raise invalid("The task needs a root", f"Name its folder. {self._granted_roots()}")
        plan = order.file if order.recipe is None else order.recipe
        return {"root": root, "plan": plan, "plan_text": order.text, "input": list(order.inputs)}

    def _prepared(
        self, caller: Caller, order: Order, args: Json
    ) -> tuple[Callable[[], Plan], str, Context]:
        context = tasks.context_of(caller, args["timeout_ms"])
        root = self._resolved(args["root"], context)
        if not os.path.isdir(root):
            raise invalid(f"The root {args['root']} is not a folder", "Name one that exists.")
        if order.recipe is not None:
            make_plan = tasks.from_recipe(order.recipe, args["input"], root, context, self.grants)
            return make_plan, root, context
        if order.inputs:
            raise invalid("Inputs are for recipes; a plan takes none", "Leave them out.")
        label = order.file or "The plan"
        if order.text is not None:
            fields = parse_document(order.text, label)
        else:
            path = self._resolved(os.path.join(root, label), context)
            fields = read_document(path) if self.roots is None else _read_in_place(path, label)
        plan = plan_from(fields, label)
        return lambda: plan, root, context

    def _resolved(self, path: str, context: Context) -> str:
        real = os.path.realpath(path)
        if self.roots is None:
            return real
        for root in self.roots:
            if is_within(real, root):
                # This refuses the state folder and the vaults, which a root may hold.
                scopes = Scopes([Capability("fs.read", "granted")], root, context.own_folders)
                return scopes.path(real, "fs.read")
        raise denied("roots", f"{path!r} is outside the granted roots", self._granted_roots())

    def _chosen(self, caller: Caller, task_id: str | None, who: Who) -> str:
        with self._tasks(caller) as found:
            for task in found:
                is_last = task_id is None and task.state in _UNDOABLE and undoing.is_own(task, who)
                if is_last or task.id == task_id:
                    return task.id
        if task_id is None:
            raise DeskhandError(
                Code.UNDO_CONFLICT,
                "There is nothing of yours to undo",
                "List the tasks, and name one by its id.",
                kind=Kind.NOTHING_TO_UNDO,
            )
        if self.roots is None:
            raise invalid(f"There is no task {task_id!r}", "List the tasks.")
        # The same whether or not it exists.
        raise denied(
            "roots",
            f"{task_id!r} is neither a task in the granted roots nor a command of yours",
            f"List the tasks that can be undone. {ASK_THE_PERSON}",
        )

    @contextlib.contextmanager
    def _tasks(self, caller: Caller) -> Iterator[Iterator[Task]]:
        """Those within reach, the newest first."""
        who = author(caller)

        def in_reach(task: Task) -> bool:
            # A command has no root. Without a name, nothing shows whose it was.
            is_own_command = task.root is None and "agent_id" in who and undoing.is_own(task, who)
            return is_own_command or self._covers(task.root)

        with (
            contextlib.closing(Journal(caller.home)) as journal,
            contextlib.closing(journal.tasks()) as found,
        ):
            yield filter(in_reach, found)

    def _covers(self, path: str | None) -> bool:
        return self.roots is None or any(path and is_within(path, root) for root in self.roots)

    def _without_others(self, data: Json) -> Json:
        """Any task first rolls back those whose process died, wherever they ran."""
        ours = [each for each in data.pop("recovered", ()) if self._covers(each["root"])]
        return data | {"recovered": ours} if ours else data

    def _granted_roots(self) -> str:
        return "" if self.roots is None else f"Granted: {', '.join(self.roots) or 'none'}."


def _as(name: str, caller: Caller, given: Json, handler: Callable[[Caller, Json], T]) -> T:
    command = validate(COMMANDS[name].type, given)
    return supervised(caller, command, lambda: handler(caller, command.to_json()))


def _read_in_place(path: str, label: str) -> object:
    """Through no link, not even one that another task has moved here since the path was checked."""
    with contextlib.closing(Disk()) as disk:
        stamp = disk.stamp(path)
        if stamp is None or stamp.kind != "file" or stamp.size > PLAN_BYTES:
            raise invalid(
                f"{label} is not a file of at most {PLAN_BYTES >> 20} MiB",
                "Name a .json, .yaml or .toml file.",
            )
        return decode_document(b"".join(disk.chunks(path)), label)
