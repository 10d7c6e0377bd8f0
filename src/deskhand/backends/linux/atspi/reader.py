"""The AT-SPI reader: trees, text and bounds."""

import asyncio
import math
import re
from collections.abc import Sequence
from functools import partial
from typing import Any

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi import documents, hit_test, root_pane, swing, tables
from deskhand.backends.linux.atspi.adjacent_labels import with_labels
from deskhand.backends.linux.atspi.concealed import Concealed
from deskhand.backends.linux.atspi.details import text_of
from deskhand.backends.linux.atspi.earlier_reads import EarlierReads, Walked
from deskhand.backends.linux.atspi.objects import Accessible, Cells, is_real, path_of, resolve
from deskhand.backends.linux.atspi.peer import Peer, expect
from deskhand.backends.linux.atspi.registry import Registry
from deskhand.backends.linux.atspi.row_depths import with_depths
from deskhand.backends.linux.atspi.scheduler import Routine, Scheduler, drain, run_routine
from deskhand.backends.linux.atspi.translation import NodeBuilder
from deskhand.backends.linux.atspi.walk import Walk
from deskhand.backends.linux.atspi.web_pages import fetch_pages
from deskhand.backends.linux.bridges import Diagnosis, diagnose
from deskhand.backends.linux.dbus.connection import Call, get
from deskhand.backends.linux.file_dialogs import file_dialog
from deskhand.backends.linux.input_method import active_input_method
from deskhand.backends.linux.window_system import WindowSystem
from deskhand.backends.protocol import Detail, Element, FileDialog, no_answer_from
from deskhand.backends.quirks import Quirks
from deskhand.core.cells import headers_of, is_header
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.geometry import Point, Rect, enclosing
from deskhand.core.tree import LARGE_NODES, Grid, Node, NodePath, Tree
from deskhand.core.windows import Window, window_gone

_READS_OF_A_CHANGING_TREE = 3
_HIT_TEST_SECONDS = 0.06
_EXTRACT_SECONDS = 0.4
_ROUNDING = 3
_END_COLUMNS = 8


class AtspiReader:
    def __init__(self, registry: Registry, system: WindowSystem) -> None:
        self._registry = registry
        self._system = system
        self._earlier = EarlierReads()

    async def read(self, window: Window, deadline: Deadline, detail: Detail = Detail()) -> Tree:
        if window.address is None:
            raise await self._no_tree(window, deadline)
        peer = await self._registry.owner(window, deadline)
        if peer.toolkit.web:
            # Chromium builds a page's tree only once someone shows this much interest.
            await peer.one(Call(window.address, at.ACCESSIBLE, "GetAttributes"), deadline)
        key = ("concealing", window.address)
        earlier = Concealed() if detail.concealed else peer.memo.get(key, Concealed())
        subject = (peer, window.address, detail)
        walk, last = Walk(peer, detail, earlier), self._earlier.walked(subject)
        if same := await self._earlier.if_unchanged(subject, walk.transcript, deadline):
            return same
        remembered = len(peer.memo)
        root, tree = await _walked(walk, peer, window, deadline, last)
        was_early = peer.toolkit.fetches_pages_on_demand and await fetch_pages(peer, root, deadline)
        walk.disturbed |= was_early
        for _ in range(_READS_OF_A_CHANGING_TREE - 1):
            if not walk.disturbed or deadline.expired:
                break
            walk = Walk(peer, detail, earlier)
            root, again = await _walked(walk, peer, window, deadline)
            # What was steady in the last walk is worth more than the start of this one.
            tree = tree if again.timed_out else again
        # A walk that learnt what cannot change asked more than the next one needs to.
        is_typical = tree.complete and not deadline.expired and len(peer.memo) == remembered
        if tree.complete and (earlier.holders or walk.size >= LARGE_NODES):
            now = Concealed.within(peer, root, tree.root, was_bulk=earlier.wants_bulk_read)
            peer.remember(key, now)
            # So did one that read what has been concealed since.
            is_typical &= not earlier.holders or (
                walk.reused >= now.holders.keys() and now.wants_bulk_read == earlier.wants_bulk_read
            )
        if tree.complete:
            tree = self._earlier.shared(subject, tree)
            walked = walk.walked(root) if is_typical and not was_early else None
            self._earlier.keep(subject, walked, tree, walk.size)
        return tree

    async def read_branch(
        self, window: Window, path: Sequence[str], whole_from: int, deadline: Deadline
    ) -> Tree | None:
        spine: list[str] = []
        for address in path[: whole_from + 1]:
            if is_real(address) or Cells.parse(address):
                spine.append(address)
            if not is_real(address):
                break
        row = next(map(Cells.parse, path[len(spine) :]), None) if is_real(spine[-1]) else None
        return await self._branch(window, spine, row, deadline)

    async def read_part(self, table: Element, part: Grid, deadline: Deadline) -> Tree | None:
        return await self._branch(table.window, table.place.path(), part, deadline)

    async def read_whole(self, element: Element, deadline: Deadline) -> Tree | None:
        peer, unread = await self._registry.owner(element.window, deadline), None
        while True:
            walk = Walk(peer, Detail(whole_text=True))
            root = await walk.branch(list(filter(is_real, element.place.path())), deadline)
            tree = None if walk.broken else _tree(root, walk, peer)
            # Pages that were woken get their text one after another. Some have none to get.
            unread, before = documents.pages_without_text(root), unread
            if unread in (0, before) or deadline.remaining < 2 * _EXTRACT_SECONDS:
                return tree
            await asyncio.sleep(_EXTRACT_SECONDS)

    async def rows(self, terminal: Element, deadline: Deadline) -> list[str]:
        peer = await self._registry.owner(terminal.window, deadline)
        return await run_routine(peer, documents.rows_of(terminal.node.address), deadline)

    async def rows_named(self, table: Element, text: str, deadline: Deadline) -> list[int]:
        peer = await self._registry.serving(table, deadline)
        return await tables.rows_named(peer, table.node.address, text, deadline)

    async def formula(self, cell: Element, deadline: Deadline) -> tuple[str, bool]:
        attributes = await self._ask(cell, deadline, at.ACCESSIBLE, "GetAttributes")
        # LibreOffice leaves out the "=" and escapes separators. It stops at an escaped colon.
        escaped = expect(attributes, {}).get("Formula", "")
        formula = re.sub(r"\\(.?)", r"\1", escaped).removeprefix("=")
        return formula and f"={formula}", not escaped.endswith("\\")

    async def number(self, element: Element, deadline: Deadline) -> float | None:
        peer = await self._registry.serving(element, deadline)
        path = await run_routine(peer, resolve(element.node.address), deadline) or at.NULL
        if at.VALUE not in expect(
            await peer.one(Call(path, at.ACCESSIBLE, "GetInterfaces"), deadline), []
        ):
            return None
        number = await peer.one(get(path, at.VALUE, "CurrentValue"), deadline)
        if not isinstance(number, float):
            return None
        # Past seven digits a fraction is then noise, but a wrong whole number is what the app has.
        is_noisy = peer.toolkit.single_precision and not number.is_integer()
        return float(f"{number:.7g}") if is_noisy else number

    async def input_method(self, window: Window, deadline: Deadline) -> str | None:
        return await active_input_method(window.process.pid)

    async def file_dialog(self, window: Window, deadline: Deadline) -> FileDialog:
        return await file_dialog(self._registry, self._system, window, deadline)

    async def cover(self, element: Element, point: Point, deadline: Deadline) -> str | None:
        peer = await self._registry.serving(element, deadline)
        origin = await self._origin(peer, element.window, deadline) or Point(0, 0)
        scale = element.window.scale
        local = Point(int((point.x - origin.x) / scale), int((point.y - origin.y) / scale))
        start, shift = "", await _shift(peer, element.window, deadline)
        is_shifted = (
            await run_routine(peer, shift.moves(element.place), deadline) if shift else False
        )
        if shift and is_shifted:
            start, local = shift.pane, local._replace(y=local.y - shift.down)
        test = partial(hit_test.cover, element.place, local, peer.toolkit, start)
        if peer.toolkit.web:
            # A page answers from a guess, and only then asks its renderer.
            await run_routine(peer, test(), deadline)
            await asyncio.sleep(_HIT_TEST_SECONDS)
        return await run_routine(peer, test(), deadline)

    async def bounds(
        self, window: Window, places: Sequence[NodePath], deadline: Deadline
    ) -> dict[str, Rect]:
        peer = await self._registry.owner(window, deadline)
        origin = await self._origin(peer, window, deadline)
        if origin is None:
            return {}
        found: dict[str, Rect] = {}
        by_address = {place.node.address: place for place in places}
        shift = await _shift(peer, window, deadline)

        def measure(address: str) -> Routine[None]:
            if address == window.address and peer.toolkit.swing_controls:
                rect: Rect | None = Rect(*(yield from swing.window_extents(address)))
            elif peer.toolkit.misplaces_plain_cells and (yield from _lacks_header(address)):
                return
            elif (
                peer.toolkit.misplaces_headers
                and (place := by_address.get(address))
                and is_header(place)
            ):
                rect = yield from _over_its_column(place, peer.toolkit.space)
            else:
                rect = yield from _extents(address, peer.toolkit.space)
            if rect and rect.width > 0 and rect.height > 0 and min(rect.x, rect.y) > at.NOWHERE:
                if (
                    shift
                    and address in by_address
                    and (yield from shift.moves(by_address[address]))
                ):
                    rect = rect.moved(0, shift.down)
                rect = rect.scaled(window.scale)
                found[address] = rect._replace(x=rect.x + origin.x, y=rect.y + origin.y)

        scheduler = Scheduler(peer)
        popups = _popups_around(places) if peer.toolkit.window_extents else {}
        for address in {*by_address, *popups.values()}:
            scheduler.add(measure(address))
        await drain(scheduler, peer, deadline)
        if popups:
            drawn = await self._system.popup_areas(window.process.pid, deadline)
            found = _moved_with_popups(found, popups, drawn)
        return found

    async def text(self, element: Element, span: slice, deadline: Deadline) -> tuple[str, int]:
        if "secure" in element.node.states:
            return "", 0
        peer = await self._registry.serving(element, deadline)
        path = await run_routine(peer, resolve(element.node.address), deadline)
        return await run_routine(peer, text_of(path or at.NULL, span), deadline)

    async def drift(self, element: Element, deadline: Deadline) -> Point:
        peer = await self._registry.serving(element, deadline)
        if not peer.toolkit.omits_padding:
            return Point(0, 0)
        drift = await run_routine(peer, hit_test.drift(element.place), deadline)
        return Point(*(round(each * element.window.scale) for each in drift))

    async def header_insets(self, table: Element, deadline: Deadline) -> Point:
        peer = await self._registry.serving(table, deadline)
        if not peer.toolkit.scrolls_under_headers:
            return Point(0, 0)
        insets = await run_routine(peer, tables.header_insets(table.node.address), deadline)
        return Point(*(round(each * table.window.scale) for each in insets))

    async def quirks(self, window: Window, deadline: Deadline) -> Quirks:
        return (await self._registry.owner(window, deadline)).for_engine

    async def own_extents(self, window: Window, area: Rect, deadline: Deadline) -> Rect | None:
        """What the app says that it draws, when it has been given this area."""
        peer = await self._registry.owner(window, deadline) if window.address else None
        return await self._drawn(peer, window, area, deadline) if peer else None

    async def _branch(
        self, window: Window, spine: Sequence[str], part: Grid | Cells | None, deadline: Deadline
    ) -> Tree | None:
        peer = await self._registry.owner(window, deadline)
        # Cells that are asked for by name are evidence for an action, so nothing cached will do.
        walk = Walk(peer, Detail(), fresh_cells=bool(part or Cells.parse(spine[-1])))
        subject, remembered = (peer, tuple(spine), part), len(peer.memo)
        if same := await self._earlier.if_unchanged(subject, walk.transcript, deadline):
            return same
        root = await walk.branch(spine, deadline, part)
        tree = None if walk.broken else _tree(root, walk, peer)
        if tree and not peer.toolkit.web:
            tree = await with_depths(tree, walk.transcript, deadline, peer.toolkit.space)
        if tree and tree.complete and not deadline.expired and len(peer.memo) == remembered:
            self._earlier.keep(subject, walk.walked(root), tree, len(spine) + walk.size)
        return tree

    async def _ask(self, element: Element, deadline: Deadline, *question: Any) -> Any:
        peer = await self._registry.serving(element, deadline)
        path = await run_routine(peer, resolve(element.node.address), deadline)
        return await peer.one(Call(path or at.NULL, *question), deadline)

    async def _origin(self, peer: Peer, window: Window, deadline: Deadline) -> Point | None:
        """Where on the screen the toolkit's (0, 0) is."""
        knows_its_place = self._system.has_screen_coordinates and not peer.toolkit.window_extents
        if knows_its_place or window.bounds_withheld:
            return Point(0, 0)
        if window.handle is None:
            return None
        area = await self._system.content_area(window.handle, deadline)
        drawn = await self._drawn(peer, window, area, deadline)
        if drawn is None:
            return None
        # The app may not have caught up with a resize, or draw a frame that it does not report.
        if not self._system.has_screen_coordinates and math.dist(drawn[2:], area[2:]) > _ROUNDING:
            return None
        # Without a compositor GTK4 draws an even border that neither side reports.
        return Point(
            area.x + max(0, area.width - drawn.width) // 2 - drawn.x,
            area.y + max(0, area.height - drawn.height) // 2 - drawn.y,
        )

    async def _drawn(
        self, peer: Peer, window: Window, area: Rect, deadline: Deadline
    ) -> Rect | None:
        routine = _drawn_part(
            window.address or "", peer.toolkit.space, area.scaled(1 / window.scale)
        )
        drawn = await run_routine(peer, routine, deadline)
        return drawn and drawn.scaled(window.scale)

    async def _no_tree(self, window: Window, deadline: Deadline) -> DeskhandError:
        if window.unresponsive:
            return no_answer_from(window)
        if window.process in await self._registry.members(deadline):
            found = Diagnosis("window_unlisted", "the app is on the bus, and does not list it")
        else:
            found = diagnose(window.process.pid, enabled=await self._registry.is_enabled(deadline))
        by_sight = f"`screenshot --window-id {window.id}` and use the mouse commands."
        return DeskhandError(
            Code.ACTION_NOT_SUPPORTED,
            f"The window {window.title!r} of {window.app} has no accessibility tree: "
            f"{found.reason}",
            f"{found.fix} Or take {by_sight}" if found.fix else f"Take {by_sight}",
            kind=Kind.WINDOW_WITHOUT_ACCESSIBILITY_ELEMENT,
            cause=found.cause,
            window=window.to_json(),
        )


async def _shift(peer: Peer, window: Window, deadline: Deadline) -> root_pane.Shift | None:
    if not (peer.toolkit.misplaces_root_pane and window.address):
        return None
    return await run_routine(peer, root_pane.shift_in(window.address, peer.toolkit.space), deadline)


def _drawn_part(window: str, space: int, area: Rect) -> Routine[Rect | None]:
    """A window's extents without its shadow, which GTK3 and Chromium count in on Wayland."""
    whole = yield from _extents(window, space)
    if whole is None or (whole.width <= area.width and whole.height <= area.height):
        return whole
    [children] = yield [Call(window, at.ACCESSIBLE, "GetChildren")]
    paths = list(filter(None, map(path_of, expect(children, []))))
    replies = yield [Call(path, at.COMPONENT, "GetExtents", "u", (space,)) for path in paths]
    rects = (Rect(*expect(each, (0, 0, 0, 0))) for each in replies)
    parts = [each for each in rects if each.overlap(whole) and min(each.width, each.height) > 1]
    return enclosing(parts) if parts else whole


def _popups_around(places: Sequence[NodePath]) -> dict[str, str]:
    """From the address of each place that is in a popup to that popup's."""
    popups = {}
    for place in places:
        around = (each.node for each in (place, *place.ancestors()))
        if popup := next((node for node in around if node.role in ("menu", "popover")), None):
            popups[place.node.address] = popup.address
    return popups


def _moved_with_popups(
    rects: dict[str, Rect], popups: dict[str, str], drawn: Sequence[Rect]
) -> dict[str, Rect]:
    """GTK4 reports a popup as if it lay on its parent. Its X window says where it is."""
    moved = {address: rect for address, rect in rects.items() if address not in popups}
    for address, popup in popups.items():
        if drawn and (rect := rects.get(address)) and (claimed := rects.get(popup)):
            real = min(drawn, key=lambda each: math.dist(each[2:], claimed[2:]))
            dx, dy = (a - b for a, b in zip(real.centre, claimed.centre, strict=True))
            moved[address] = rect._replace(x=rect.x + dx, y=rect.y + dy)
    return moved


async def _walked(
    walk: Walk, peer: Peer, window: Window, deadline: Deadline, last: Walked | None = None
) -> tuple[Accessible, Tree]:
    root = await walk.window(window.address or "", deadline, last)
    if root.vanished:
        raise window_gone(window)
    if root.role is None:
        return root, Tree(Node(root.address, "window", window.title, cut=True), complete=False)
    tree = _tree(root, walk, peer)
    if not peer.toolkit.web:
        tree = await with_depths(tree, walk.transcript, deadline, peer.toolkit.space)
    return root, await with_labels(tree, walk.transcript, deadline, peer.toolkit)


def _tree(root: Accessible, walk: Walk, peer: Peer) -> Tree:
    builder = NodeBuilder(peer.toolkit)
    return Tree(builder.window(root), builder.complete and not walk.disturbed)


def _lacks_header(address: str) -> Routine[bool]:
    if (cells := Cells.parse(address)) is None:
        return False
    [header] = yield [Call(cells.table, at.TABLE, "GetColumnHeader", "i", (cells.columns[0],))]
    [role] = yield [Call(path_of(header) or at.NULL, at.ACCESSIBLE, "GetRole")]
    return bool(role != at.Role.TABLE_COLUMN_HEADER)


def _over_its_column(header: NodePath, space: int) -> Routine[Rect | None]:
    assert header.parent
    table, own = header.parent.node, (yield from _extents(header.node.address, space))
    column = next(n for n, each in headers_of(table).items() if each is header.node)
    for row in table.grid.rows_read if table.grid else ():
        address = str(Cells(table.address, row, range(column, column + 1), whole_row=False))
        cell = yield from _extents(address, space)
        # A row may be hidden, and a cell may span columns. A tree indents it from the left.
        if own is None or (cell and cell.width <= own.width):
            return own and cell and own._replace(x=cell.x + cell.width - own.width)
    return None


def _extents(address: str, space: int) -> Routine[Rect | None]:
    cells = Cells.parse(address)
    if not (cells and cells.whole_row):
        return (yield from _first_with_size([address], space))
    # The columns at either end may be hidden.
    left, right = (
        [str(cells.cell(column)) for column in columns[:_END_COLUMNS]]
        for columns in (cells.columns, cells.columns[::-1])
    )
    if (first := (yield from _first_with_size(left, space))) is None:
        return None
    last = (yield from _first_with_size(right, space)) or first
    return first._replace(width=max(first.width, last.x + last.width - first.x))


def _first_with_size(addresses: Sequence[str], space: int) -> Routine[Rect | None]:
    for address in addresses:
        if path := (yield from resolve(address)):
            [extents] = yield [Call(path, at.COMPONENT, "GetExtents", "u", (space,))]
            if (rect := Rect(*expect(extents, (0, 0, 0, 0)))).width > 0:
                return rect
    return None
