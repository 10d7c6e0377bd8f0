"""--diff: a baseline of an app's windows before an action, and what differs once it has settled."""

import contextlib
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.tree import NodePath, Tree
from deskhand.core.views import text_view
from deskhand.core.views.diff import NodeChanges, compare, wording
from deskhand.core.views.outline import Shown
from deskhand.core.windows import Window
from deskhand.engine.job import Job
from deskhand.engine.observe.scope import windows_in_scope
from deskhand.engine.observe.snapshot import Style, give_refs, within_budget
from deskhand.engine.observe.surfaces import read_each, sibling_windows
from deskhand.engine.polling import polling
from deskhand.spec.shared import Diffing

# An app has settled once it has changed and then stayed the same for this long.
_QUIET_MS = 100
# It is taken not to react at all after this long, and never to settle after this.
_REACTION_MS, _SETTLE_MS = 600, 3000
MAX_LISTED = 20


class ShownWindow(NamedTuple):
    window: Window
    tree: Tree
    shown: Shown


class WindowDiff(NamedTuple):
    window: Window
    changes: NodeChanges
    # For what appeared, and for the first MAX_LISTED that changed.
    refs: Mapping[Shown, str]


class Diff(NamedTuple):
    settled: bool
    open: Sequence[WindowDiff] = ()
    closed: Sequence[ShownWindow] = ()
    # Why the app could not be read afterwards, if it could not.
    failure: Code | None = None


class Baseline:
    @classmethod
    async def take(cls, job: Job, window: Window | None) -> "Baseline | None":
        """None unless the command asks for a diff. What cannot be read yet will have appeared."""
        args = job.command
        if not (isinstance(args, Diffing) and args.diff):
            return None
        baseline = cls(job, Style.of(args), window)
        with contextlib.suppress(DeskhandError):
            if window is None:
                baseline._window = (await windows_in_scope(job, args.scope, job.deadline))[0]
            baseline._before = await baseline._look(job.deadline)
        return baseline

    def __init__(self, job: Job, style: Style, window: Window | None) -> None:
        self._job = job
        self._style = style
        # Any window of the app.
        self._window = window
        self._before: dict[str, ShownWindow] = {}

    async def diff(self, *, waited: bool) -> Diff:
        self._window = self._job.window or self._window
        try:
            after, settled = await self._settle(0 if waited else _REACTION_MS)
        except DeskhandError as error:
            # The action was sent. That its app is now too busy to be read does not fail it.
            return Diff(settled=False, failure=error.code)
        return Diff(
            settled,
            [self._of_window(self._before.get(key), now, len(after)) for key, now in after.items()],
            [read for key, read in self._before.items() if key not in after],
        )

    async def _settle(self, reaction_ms: int) -> tuple[dict[str, ShownWindow], bool]:
        deadline, reaction = Deadline(_SETTLE_MS), Deadline(reaction_ms)
        first = last = _wordings(self._before)
        quiet = Deadline(_QUIET_MS)
        async for _ in polling(deadline):
            reads = await self._look(deadline)
            if (now := _wordings(reads)) != last:
                last, quiet = now, Deadline(_QUIET_MS)
            elif quiet.expired and (now != first or reaction.expired):
                return reads, all(read.tree.complete for read in reads.values())
        return reads, False

    async def _look(self, deadline: Deadline) -> dict[str, ShownWindow]:
        job, reads = self._job, {}
        windows = await sibling_windows(job, self._window, deadline) if self._window else []
        seen: set[str] = set()
        async for window, tree in read_each(job, windows, deadline):
            shown = text_view.view(NodePath(tree.root))
            addresses = {each.place.node.address for each in shown.walk()}
            if window.kind != "menu" or (shown.children and not addresses & seen):
                reads[window.id] = ShownWindow(window, tree, shown)
            seen |= addresses
        return reads

    def _of_window(self, old: ShownWindow | None, new: ShownWindow, windows: int) -> WindowDiff:
        window, tree, root = new
        changes = compare(old.shown, root) if old else NodeChanges([root], [], [])
        share = (0.5 if changes.changed or changes.vanished else 1) / (windows if old else 1.5)
        appeared = within_budget(self._style, changes.appeared, share)
        items = [*appeared, *(now for _, now in changes.changed[:MAX_LISTED])]
        wanted = any(each.has_ref for item in items for each in item.walk())
        refs = give_refs(self._job, window, tree, items)[1] if wanted else {}
        return WindowDiff(window, changes._replace(appeared=appeared), refs)


def _wordings(reads: dict[str, ShownWindow]) -> dict[str, list[str]]:
    return {key: list(map(wording, read.shown.walk())) for key, read in reads.items()}
