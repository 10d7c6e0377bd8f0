"""Surfaces: the windows, menus and dialogs that an app has open."""

import contextlib
from collections.abc import AsyncIterator, Mapping, Sequence
from typing import NamedTuple

from deskhand.backends.protocol import Detail
from deskhand.core import popups
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.replies import SurfaceJson
from deskhand.core.selector import Selector
from deskhand.core.tree import NodePath, Tree, descend
from deskhand.core.windows import App, Window
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import LAST_LOOK_MS

_DIALOG_MS = 1000

TRANSIENT = ("menu", "popover", "sheet", "alert")
UNLISTED_POPUP = "A popup is open that is not in the tree"
BY_SIGHT = "`screenshot` shows it. Choose in it with `mouse-click`, or `press` the arrow keys."


class Surface(NamedTuple):
    kind: str
    window: Window
    tree: Tree
    place: NodePath

    def to_json(self) -> SurfaceJson:
        node = self.place.node
        fields = window_surface(self.window) | {"type": self.kind}
        if self.place.parent:
            own_id = f"{self.window.id}-{node.address.rpartition('/')[2]}"
            fields = {"id": own_id, "type": self.kind}
            if node.name:
                fields["title"] = node.name
        if self.kind in ("menu", "menubar"):
            fields["item_count"] = popups.item_count(node)
        return fields


def window_surface(window: Window) -> SurfaceJson:
    kind = "window" if window.kind == "dialog" else window.kind
    fields: SurfaceJson = {"id": window.id, "type": kind}
    return fields | {"title": window.title} if window.title else fields


async def sibling_windows(job: Job, window: Window, deadline: Deadline) -> list[Window]:
    """All of its app's windows and popups, as they are now."""
    app = App(window.app, window.process, accessible=True, foreground=True)
    return await job.backend.directory.windows([app], deadline)


async def read_each(
    job: Job,
    windows: Sequence[Window],
    deadline: Deadline,
    detail: Detail = Detail(),
    known: Mapping[str, Tree] = {},
) -> AsyncIterator[tuple[Window, Tree]]:
    """Those that have a tree and are still open. `known` are not read again.

    Popups come last: an open menu may also be in its window's tree, which has the context.
    """
    for window in sorted(windows, key=lambda window: window.kind == "menu"):
        if window.address is None and not window.unresponsive:
            continue
        try:
            tree = known.get(window.id) or await job.backend.reader.read(
                window, deadline.at_least(LAST_LOOK_MS), detail
            )
        except DeskhandError as error:
            if error.code is not Code.WINDOW_NOT_FOUND:
                raise
            continue
        yield window, tree


async def dialog_buttons(job: Job, windows: Sequence[Window]) -> list[str]:
    """A locator for each answer that the dialogs among them offer."""
    dialogs = [e for e in windows if e.kind not in ("window", "menu") and not e.blocked_by]
    with contextlib.suppress(DeskhandError):
        return [
            str(Selector("button", node.name, exact=True))
            async for _, tree in read_each(job, dialogs, Deadline(_DIALOG_MS))
            for node in descend(tree.root)
            if node.role == "button" and node.name and not node.states & {"hidden", "disabled"}
        ]
    return []


async def has_popup(job: Job, window: Window, deadline: Deadline) -> bool:
    """By the window system, which also knows of a menu that its app keeps out of the tree."""
    grab = await job.backend.input.grab(window, None, deadline)
    return bool(grab and grab.popups)


async def has_unlisted_popup(job: Job, window: Window) -> bool:
    deadline = job.deadline.at_least(_DIALOG_MS)
    if not await has_popup(job, window, deadline):
        return False
    surfaces = await surfaces_with_popups(job, window, deadline)
    return all(each.kind not in ("menu", "popover") for each in surfaces)


async def surfaces_with_popups(job: Job, window: Window, deadline: Deadline) -> list[Surface]:
    """Those of one window, and of its app's popups."""
    windows = await sibling_windows(job, window, deadline)
    ours = [each for each in windows if each.id == window.id or each.kind == "menu"]
    return await surfaces_of(job, ours, deadline)


async def surfaces_of(job: Job, windows: Sequence[Window], deadline: Deadline) -> list[Surface]:
    found: list[Surface] = []
    seen: set[str] = set()
    async for window, tree in read_each(job, windows, deadline):
        root = NodePath(tree.root)
        inner = [Surface(kind, window, tree, place) for kind, place in popups.open_in(root)]
        entries = {each.node.address for each in popups.entries_below(root)}
        if window.kind != "menu":
            found += [Surface(window_surface(window)["type"], window, tree, root), *inner]
            seen |= {each.node.address for each in root.walk()}
        elif not seen & entries:
            kind = "menu" if entries else "popover"
            found += inner or ([Surface(kind, window, tree, root)] if tree.root.children else [])
    return found
