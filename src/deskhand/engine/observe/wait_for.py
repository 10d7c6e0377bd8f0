"""--wait-for and --wait-for-gone: waiting after a command for an element to come or go."""

from collections.abc import AsyncIterator, Collection
from typing import NamedTuple

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.matching import is_partial, matches, shown
from deskhand.core.replies import ElementJson
from deskhand.core.selector import parse_selector
from deskhand.core.tree import Gap, Node, NodePath, Tree
from deskhand.core.windows import Window
from deskhand.engine.job import Job
from deskhand.engine.observe.positions import order_for
from deskhand.engine.observe.records import catch_up
from deskhand.engine.observe.resolve import (
    LAST_LOOK_MS,
    detail_for,
    element_json,
    gaps_for,
    near_miss_advice,
)
from deskhand.engine.observe.scope import window_in_scope
from deskhand.engine.observe.snapshot import SnapshotResult, Style, take_snapshot
from deskhand.engine.observe.surfaces import sibling_windows
from deskhand.engine.polling import NotYet, until
from deskhand.spec.actions import ActionReply
from deskhand.spec.shared import Awaiting, Diffing


class Waited(NamedTuple):
    selector: str
    gone: bool
    elapsed_ms: int
    # Of the window in which it appeared, unless a diff shows that.
    snapshot: SnapshotResult | None
    element: ElementJson | None
    # Where what is said to have gone may still be.
    gaps: Collection[Gap]


class Awaited:
    @classmethod
    def of(cls, job: Job) -> "Awaited | None":
        """A bad locator is refused here, before anything is sent."""
        args = job.command
        return cls(job, args, args.awaited) if isinstance(args, Awaiting) and args.awaited else None

    def __init__(self, job: Job, args: Awaiting[object], text: str) -> None:
        self._job = job
        self._args = args
        self._text = text
        self._selector = parse_selector(text)
        self._seen: ElementJson | None = None
        self._gaps: set[Gap] = set()

    async def until_seen(self, after_action: ActionReply | None = None) -> Waited:
        deadline, gone = Deadline(self._args.wait_ms), bool(self._args.wait_for_gone)
        look = self._vanished if gone else self._appeared
        snapshot = await until(
            lambda: look(deadline),
            deadline,
            f"{self._text!r} to {'go' if gone else 'appear'}",
            predicate="selector",
            selector=self._text,
            after_action=after_action,
        )
        return Waited(self._text, gone, deadline.elapsed_ms, snapshot, self._seen, self._gaps)

    async def _appeared(self, deadline: Deadline) -> SnapshotResult | None:
        roots = []
        async for window, tree in self._reads(deadline):
            roots.append(NodePath(tree.root))
            if node := await self._match_in(window, tree):
                self._seen = element_json(self._job, node, partial=is_partial(self._selector, node))
                if self._job.request.series or (
                    isinstance(self._args, Diffing) and self._args.diff
                ):
                    return None
                return await take_snapshot(self._job, Style.of(self._args), window, tree)
        raise NotYet(advice=near_miss_advice(self._job, self._selector, roots))

    async def _vanished(self, deadline: Deadline) -> SnapshotResult | None:
        try:
            async for window, tree in self._reads(deadline, own_only=True):
                if await self._match_in(window, tree) or not tree.complete:
                    raise NotYet
                self._gaps = gaps_for(self._selector, tree.root)
                if Gap.COVERED in self._gaps:
                    raise NotYet
        except DeskhandError as error:
            if error.code not in (Code.APP_NOT_FOUND, Code.WINDOW_NOT_FOUND):
                raise
            self._gaps = set()
        return None

    async def _reads(
        self, deadline: Deadline, *, own_only: bool = False
    ) -> AsyncIterator[tuple[Window, Tree]]:
        """The command's window; then its app's others, since an action may open a dialog."""
        job, own = self._job, self._job.window
        if own is None:
            windows = [await window_in_scope(job, self._args.scope, deadline)]
        elif own_only:
            windows = [await job.backend.directory.refresh(own, deadline)]
        else:
            windows = await sibling_windows(job, own, deadline)
            is_drawn = job.ocr or own.address is None
            windows = [w for w in windows if w.address or (is_drawn and not w.minimized)]
            windows.sort(key=lambda w: (w.address is None, w.id != own.id))
        for window in windows:
            await catch_up(job, window, job.sent_at)
            patience = deadline.at_least(LAST_LOOK_MS)
            yield (
                window,
                await job.backend.reader.read(window, patience, detail_for(self._selector)),
            )

    async def _match_in(self, window: Window, tree: Tree) -> Node | None:
        order = await order_for(self._job, [(window, tree)], self._selector)
        found = (each.node for each in shown(matches(self._selector, NodePath(tree.root), order)))
        return min(found, key=lambda node: is_partial(self._selector, node), default=None)
