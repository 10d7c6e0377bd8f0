"""Accessibility tree reader. With no stable addresses, a window is always read whole."""

import sys
from collections.abc import Sequence

from msgspec.structs import replace

from deskhand.backends.portable.directory import LEAST_MS, key_of
from deskhand.backends.portable.messages import ElementInfo
from deskhand.backends.portable.translation import LiveNode, TreeBuilder
from deskhand.backends.portable.worker_pool import Unanswered, WorkerPool
from deskhand.backends.protocol import Detail, Element, FileDialog, no_answer_from
from deskhand.backends.quirks import Quirks
from deskhand.core import labels
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.geometry import Point, Rect
from deskhand.core.process import Process
from deskhand.core.tree import Grid, Node, NodePath, Tree, descend
from deskhand.core.vocabulary import CONTROLS, DIALOGS, OUT_OF_SIGHT
from deskhand.core.windows import Window, window_gone

# Chromium's renderer batches changes to the tree.
_WEB_LAG_MS = 250
_IN_THE_WAY = CONTROLS | DIALOGS | {"menu", "popover"}


def live(node: Node) -> LiveNode:
    assert isinstance(node, LiveNode)
    return node


class PortableReader:
    def __init__(self, workers: WorkerPool) -> None:
        self._workers = workers
        self._epoch = 0
        self._browsers: set[Process] = set()

    def note_scrolling(self) -> None:
        """The bounds of all that was read so far are out of date."""
        self._epoch += 1

    async def read(self, window: Window, deadline: Deadline, detail: Detail = Detail()) -> Tree:
        if window.unresponsive:
            raise no_answer_from(window)
        if window.address is None:
            raise DeskhandError(
                Code.ACTION_NOT_SUPPORTED,
                f"No accessibility tree is proven to be that of {window.title!r}",
                "`screenshot --window-id` shows it.",
            )
        worker, epoch = self._workers.current(), self._epoch
        budget_ms = deadline.remaining * 1000
        try:
            # The worker stops by itself at the deadline, unless the app keeps it waiting.
            found = await worker.call(
                list[ElementInfo],
                Deadline(budget_ms + LEAST_MS),
                *("read", window.process.pid, key_of(window), budget_ms, detail.closed_menus),
            )
        except Unanswered:
            raise no_answer_from(window) from None
        if not found:
            raise window_gone(window)
        tree = TreeBuilder(sys.platform, worker, epoch).tree(found[0], window.address)
        if any(node.role == "webarea" for node in descend(tree.root)):
            self._browsers.add(window.process)
        return _with_labels(tree)

    async def read_branch(
        self, window: Window, path: Sequence[str], whole_from: int, deadline: Deadline
    ) -> Tree | None:
        return None

    async def bounds(
        self, window: Window, places: Sequence[NodePath], deadline: Deadline
    ) -> dict[str, Rect]:
        nodes = [live(place.node) for place in places]
        if any(node.epoch != self._epoch for node in nodes):
            # Good enough to steer a wheel. A click is aimed only from a read that proved identity.
            tree = await self.read(window, deadline.at_least(LEAST_MS))
            wanted = {node.address for node in nodes}
            nodes = [live(node) for node in descend(tree.root) if node.address in wanted]
        return {
            node.address: rect
            for node in nodes
            if (rect := node.info.bounds) and rect.width > 0 and rect.height > 0
        }

    async def text(self, element: Element, span: slice, deadline: Deadline) -> tuple[str, int]:
        whole = live(element.node).info.value or ""
        return whole[span], len(whole)

    async def read_part(self, table: Element, part: Grid, deadline: Deadline) -> Tree | None:
        """No table has a grid here: its rows are its children."""
        return None

    async def rows_named(self, table: Element, text: str, deadline: Deadline) -> list[int]:
        return []

    async def read_whole(self, element: Element, deadline: Deadline) -> None:
        return None

    async def rows(self, terminal: Element, deadline: Deadline) -> list[str]:
        return (terminal.node.value or "").splitlines(keepends=True)

    async def formula(self, cell: Element, deadline: Deadline) -> tuple[str, bool]:
        return "", False

    async def number(self, element: Element, deadline: Deadline) -> float | None:
        """Where there is one, it is the node's value already."""
        return None

    async def input_method(self, window: Window, deadline: Deadline) -> str | None:
        """Text is sent as characters, not as keys."""
        return None

    async def file_dialog(self, window: Window, deadline: Deadline) -> FileDialog:
        if sys.platform == "darwin":
            # A path in a Save panel's field would become the name of a file in another folder.
            raise DeskhandError(
                Code.PLATFORM_NOT_SUPPORTED,
                "On macOS deskhand cannot answer a file dialog in one step",
                "Use `press meta+shift+g`, and give the path with `type-text`.",
            )
        return FileDialog()

    async def cover(self, element: Element, point: Point, deadline: Deadline) -> str | None:
        """xa11y has no hit test. What comes later in the tree is taken to be drawn on top."""
        for place in element.place.lineage()[1:]:
            siblings = place.parent.node.children if place.parent else ()
            for later in siblings[siblings.index(place.node) + 1 :]:
                if found := _drawn_at(later, point):
                    return f"{found.role} {found.name!r}"
        return None

    async def drift(self, element: Element, deadline: Deadline) -> Point:
        return Point(0, 0)

    async def header_insets(self, table: Element, deadline: Deadline) -> Point:
        return Point(0, 0)

    async def quirks(self, window: Window, deadline: Deadline) -> Quirks:
        lag_ms = _WEB_LAG_MS if window.process in self._browsers else 0
        return Quirks(
            lag_ms=lag_ms,
            marks_multiline=False,
            # Elsewhere an Escape after the press would go to whatever the item has opened.
            press_leaves_menu_open=sys.platform == "linux",
            menus_follow_focus=sys.platform == "darwin",
        )


def _with_labels(tree: Tree) -> Tree:
    """xa11y does not follow a Mac's link from a field to its label."""
    areas = labels.neighbourhoods(tree.root)
    parts = (node for area in areas for node in area.parts)
    bounds = {node.address: rect for node in parts if (rect := live(node).info.bounds)}
    return replace(tree, root=labels.labelled(tree.root, labels.by_position(areas, bounds)))


def _drawn_at(node: Node, point: Point) -> Node | None:
    # Text that was read from pixels lies over nothing.
    if not isinstance(node, LiveNode):
        return None
    rect = node.info.bounds
    if node.states & OUT_OF_SIGHT or (rect and not rect.contains(point)):
        return None
    if rect and node.role in _IN_THE_WAY:
        return node
    return next(filter(None, (_drawn_at(child, point) for child in node.children)), None)
