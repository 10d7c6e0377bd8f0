"""A look, which a diff compares with another: what all the windows of an app show."""

import asyncio
import contextlib
import time
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from deskhand.backends.protocol import Element
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.core.process import Process
from deskhand.core.tree import Gap, Node, NodePath, Tree
from deskhand.core.views import text_view
from deskhand.core.views.diff import WholeTexts, are_same
from deskhand.core.views.outline import Shown
from deskhand.core.windows import App, Window
from deskhand.engine.job import Job
from deskhand.engine.observe.last_reads import FOR_A_VIEW, recall
from deskhand.engine.observe.pictures import Shot
from deskhand.engine.observe.resolve import MAX_CHARS
from deskhand.engine.observe.surfaces import read_each, sibling_windows

# What another app, which may hang, can cost.
_BYSTANDER_MS = 1000


class ShownWindow(NamedTuple):
    window: Window
    tree: Tree
    shown: Shown
    texts: WholeTexts


class Look(NamedTuple):
    # By id: the app's windows, and those that other apps have opened since the baseline.
    windows: dict[str, ShownWindow]
    others: dict[Process, App]
    began: float = 0
    # The pictures of the windows that were not read, since they look as at their last read.
    recalled: Mapping[str, Shot] = {}

    @property
    def framed(self) -> list[str]:
        """The ids of the windows that are no popups."""
        return [key for key, each in self.windows.items() if each.window.kind != "menu"]

    @property
    def is_large(self) -> bool:
        return any(each.tree.is_large for each in self.windows.values())

    @property
    def timed_out(self) -> bool:
        return any(each.tree.timed_out for each in self.windows.values())

    def shows_same_as(self, other: "Look") -> bool:
        pairs = ((each, other.windows[key]) for key, each in self.windows.items())
        return self.windows.keys() == other.windows.keys() and all(
            are_same(one.shown, two.shown, one.texts, two.texts) for one, two in pairs
        )


async def take_look(
    job: Job,
    own: Window,
    deadline: Deadline,
    baseline: Look | None = None,
    *,
    may_recall: bool = False,
) -> Look:
    """`own` is any window of the app."""
    began = time.monotonic()
    windows = await sibling_windows(job, own, deadline)
    shots, known = {}, {}
    for window in windows if may_recall else ():
        if recalled := await recall(job, window):
            shots[window.id], known[window.id] = recalled
    reads, apps = await asyncio.gather(
        _read(job, windows, deadline, known), job.backend.directory.apps(deadline)
    )
    others = {app.process: app for app in apps if app.process != own.process}
    if baseline:
        for app in others.values():
            was = baseline.others.get(app.process)
            reads |= await _opened_by(job, app, was, deadline.at_most(_BYSTANDER_MS))
    return Look(reads, others, began, shots)


def without_tree(window: Window) -> ShownWindow:
    role = "window" if window.kind == "window" else "dialog"
    root = Node(window.id, role, window.title, missing=Gap.DRAWN)
    return ShownWindow(window, Tree(root), Shown(NodePath(root), [], has_ref=False), {})


async def _opened_by(
    job: Job, app: App, was: App | None, deadline: Deadline
) -> dict[str, ShownWindow]:
    """A file dialog, say, may be another process's. An app with no new window is not asked."""
    known = was.handles if was and was.foreground else None
    if not (app.foreground if known is None else app.handles - known):
        return {}
    windows: list[Window] = []
    with contextlib.suppress(DeskhandError):
        windows = await job.backend.directory.windows([app], deadline)
        windows = [w for w in windows if known is None or w.handle in app.handles - known]
        return await _read(job, windows, deadline)
    return {window.id: without_tree(window) for window in windows}


async def _read(
    job: Job, windows: Sequence[Window], deadline: Deadline, known: Mapping[str, Tree] = {}
) -> dict[str, ShownWindow]:
    reads = {}
    seen: set[str] = set()
    has_popups = any(each.kind == "menu" for each in windows)
    async for window, tree in read_each(job, windows, deadline, FOR_A_VIEW, known):
        shown = text_view.window_view(tree.root)
        addresses = {each.place.node.address for each in shown.walk()} if has_popups else set()
        has_content = shown.children or tree.timed_out
        if window.kind != "menu" or (has_content and not addresses & seen):
            texts = await _whole_texts(job, window, shown, deadline)
            reads[window.id] = ShownWindow(window, tree, shown, texts)
        seen |= addresses
    return reads | {w.id: await _drawn(job, w, deadline) for w in windows if w.address is None}


async def _drawn(job: Job, window: Window, deadline: Deadline) -> ShownWindow:
    """Where its text cannot be read, its pictures are still compared."""
    try:
        tree = await job.backend.reader.read(window, deadline)
    except DeskhandError:
        return without_tree(window)
    return ShownWindow(window, tree, text_view.view(NodePath(tree.root)), {})


async def _whole_texts(job: Job, window: Window, shown: Shown, deadline: Deadline) -> WholeTexts:
    clipped = (Element(window, each.place) for each in shown.walk() if each.place.node.clipped)
    text = job.backend.reader.text
    return {e.node.address: (await text(e, slice(MAX_CHARS), deadline))[0] for e in clipped}
