"""The tree walk: one descent through an app's accessible objects."""

import contextlib
from collections.abc import Container, Sequence
from itertools import compress, pairwise

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi import details, documents, hidden_parts, tables
from deskhand.backends.linux.atspi.cell_cache import CellCache
from deskhand.backends.linux.atspi.concealed import Concealed, is_as_it_was, outside
from deskhand.backends.linux.atspi.constants import Role, State
from deskhand.backends.linux.atspi.earlier_reads import Walked
from deskhand.backends.linux.atspi.hints import GET_ITEMS, Hints
from deskhand.backends.linux.atspi.objects import (
    Accessible,
    Cells,
    is_real,
    load_closed_item,
    path_of,
)
from deskhand.backends.linux.atspi.peer import PATIENCE_MS, Peer, expect
from deskhand.backends.linux.atspi.plugs import split
from deskhand.backends.linux.atspi.quirks import Toolkit
from deskhand.backends.linux.atspi.scheduler import Routine, Scheduler
from deskhand.backends.linux.atspi.transcript import Transcript
from deskhand.backends.linux.dbus.connection import Call, ErrorReply, ReplyTimeout, get
from deskhand.backends.protocol import Detail
from deskhand.core.deadline import Deadline
from deskhand.core.tree import Gap, Grid

MAX_DEPTH = 150
MAX_CHILDREN = 65_536
MAX_NODES = 250_000
# The bulk read covers the whole app, so a branch is walked without it until it proves this wide.
_WORTH_A_BULK_READ = 150
# Through the bus each call costs several times more than on an app's own socket.
_WORTH_IT_ON_THE_BUS = 24


class Walk:
    def __init__(
        self,
        peer: Peer,
        detail: Detail,
        concealed: Concealed | None = None,
        *,
        fresh_cells: bool = False,
    ) -> None:
        """What an earlier walk found `concealed` may be taken as it was."""
        concealed = concealed or Concealed()
        self._concealing = concealed.holders
        self.reused: set[str] = set()
        self._peer = peer
        self._detail = detail
        remakes_cells = peer.toolkit.leaks_cells or peer.toolkit.remakes_tree_cells
        self._cells = CellCache.of(peer) if remakes_cells and not fresh_cells else None
        self.transcript = Transcript(self._cells or peer)
        self._scheduler = Scheduler(self.transcript)
        self._seen: set[str] = set()
        self._sharing: set[str] = set()
        # Of the last walk: where it can be taken over, and all that has been.
        self._unchanged: dict[str, Accessible] = {}
        self._last_concealing: set[str] = set()
        self._taken: set[Accessible] = set()
        # A closed list's groups of options are not VISIBLE either.
        self._in_menus: set[str] = set()
        self._in_root_panes: set[str] = set()
        self._in_menu_bars: set[str] = set()
        # Of these a view gives only the number, so little else is asked of them.
        self._in_closed_menus: set[str] = set()
        # No view shows these, so their actions are not asked for.
        self._in_hidden_parts: set[str] = set()
        self._parts: dict[str, Grid | Cells] = {}
        self._documents: list[tuple[Accessible, int]] = []
        self._bars: list[Accessible] = []
        self._has_virtual_list = False
        self._boxes: list[Accessible] = []
        self._switchers: list[Accessible] = []
        self._hints = Hints(peer)
        self._bulk_wanted = peer.toolkit.bulk_read and concealed.wants_bulk_read
        self._bulk_wanted &= detail.concealed or not peer.toolkit.bulk_read_is_menus
        # Objects that the bulk read lacks, and their depths. None if they are asked one by one.
        self._unlisted: list[tuple[Accessible, int]] | None = None
        self._woken: set[str] = set()
        # An object went away while it was being read.
        self.disturbed = False
        # The path given to `branch` no longer holds.
        self.broken = False

    @property
    def size(self) -> int:
        return len(self._seen)

    def walked(self, root: Accessible) -> Walked:
        return Walked(self.transcript, root, self.reused, self._sharing)

    async def window(self, path: str, deadline: Deadline, last: Walked | None = None) -> Accessible:
        """`last` is the walk that the transcript has repeated."""
        root = Accessible(path, path)
        if last and self._may_take_over():
            self._unchanged = last.unchanged(self.transcript, self._concealing)
            self._last_concealing = last.concealing
        if await self._bulk_read(deadline):
            self._schedule(root, 0)
            if not self._peer.toolkit.lazy_cache or await self._fill_cache(deadline):
                await self._finish(deadline)
        if last and self._taken:
            self.transcript.carry_over(last.transcript, self._taken)
        return root

    async def branch(
        self, spine: Sequence[str], deadline: Deadline, part: Grid | Cells | None = None
    ) -> Accessible:
        """The objects on the spine and all below its last: of a table, the part that is given."""
        items = [Accessible(address, address) for address in spine]
        for parent, child in pairwise(items):
            parent.children.append(child)
            self._schedule(parent, None)
        for parent_path, path in pairwise([at.ROOT, *spine]):
            if not Cells.parse(path):
                self._scheduler.add(self._check_link(parent_path, path))
        if part:
            self._parts[spine[-1]] = part
        if cells := Cells.parse(spine[-1]):
            self._scheduler.add(self._visit_cells(items[-1], cells, len(spine)))
        else:
            self._schedule(items[-1], len(spine))
        await self._finish(deadline.at_least(PATIENCE_MS), besides=len(self._scheduler))
        if items[0].role is None and not items[0].vanished:
            raise self._peer.unresponsive()
        self.broken |= any(item.vanished for item in items)
        return items[0]

    async def _fill_cache(self, deadline: Deadline) -> bool:
        """Waking an object takes one call, and reading it six. False if the time ran out."""
        self._unlisted = []
        try:
            await self._scheduler.run(deadline)
        except ReplyTimeout:
            return False
        unlisted, self._unlisted = self._unlisted, None
        if len(self._woken) > _WORTH_IT_ON_THE_BUS:
            self._hints, self._bulk_wanted = Hints(self._peer), True
        for item, depth in unlisted:
            self._schedule(item, depth)
        return await self._bulk_read(deadline)

    def _wake(self, path: str) -> Routine[None]:
        if path not in self._woken and len(self._woken) < MAX_NODES:
            self._woken.add(path)
            [references] = yield [Call(path, at.ACCESSIBLE, "GetChildren")]
            for child in filter(None, map(path_of, expect(references, []))):
                self._scheduler.add(self._wake(child))

    async def _finish(self, deadline: Deadline, besides: int = 0) -> None:
        with contextlib.suppress(ReplyTimeout):
            if self._bulk_wanted:
                worth = _WORTH_A_BULK_READ if self._peer.has_own_socket else _WORTH_IT_ON_THE_BUS
                await self._scheduler.run(deadline, pause_above=worth + besides)
            if self._scheduler and await self._bulk_read(deadline):
                await self._scheduler.run(deadline)
            if self._documents and not self._scheduler:
                for document, depth in self._documents:
                    self._scheduler.add(self._complete(document, depth))
                await self._scheduler.run(deadline)
            if self._has_virtual_list and not self._scheduler:
                # Only its scroll bar tells whether such a list has more rows than it shows.
                for bar in self._bars:
                    for part in (bar, *bar.children):
                        self._scheduler.add(details.fetch_maximum(part))
                await self._scheduler.run(deadline)
            if self._switchers and not self._scheduler:
                sizes = {len(switcher.children) for switcher in self._switchers}
                for box in self._boxes:
                    if len(box.children) in sizes:
                        self._scheduler.add(hidden_parts.find_pages(box))
                await self._scheduler.run(deadline)

    async def _bulk_read(self, deadline: Deadline) -> bool:
        """False if the time ran out."""
        if not self._bulk_wanted:
            return True
        self._bulk_wanted = False
        try:
            [items] = await self.transcript.gather([GET_ITEMS], deadline)
        except ReplyTimeout:
            return False
        self._hints.learn(items)
        return True

    def _schedule(self, item: Accessible, depth: int | None) -> None:
        self._scheduler.add(self._visit(item, depth), item)

    def _visit(self, item: Accessible, depth: int | None) -> Routine[None]:
        """Read an object, and what is below it unless `depth` is None."""
        if self._unlisted is not None and depth is not None and item.path not in self._hints:
            self._unlisted.append((item, depth))
            yield from self._wake(item.path)
            return
        is_asked = item.path in self._in_closed_menus and item.path not in self._hints
        if is_asked and (yield from load_closed_item(item)):
            return
        yield from self._hints.fill(item)
        if item.vanished:
            self.disturbed, item.missing = True, Gap.REBUILT
            return
        peer = self._peer.serving(item.path)
        if peer is not self._peer:
            item.toolkit = peer.toolkit
        if depth is not None and self._is_dormant(item, depth):
            item.vanished = True
            return
        whole = depth is None or (yield from self._descend(item, depth))
        if is_hidden := self._is_hidden(item, peer.toolkit):
            self._in_hidden_parts.update(child.address for child in item.children)
        # Only its verbs tell an item with a submenu from a popup.
        is_counted = item.path in self._in_closed_menus and item.role != Role.MENU
        if not is_counted or item.states & State.SHOWING:
            yield from details.fetch(item, peer, self._detail, actions=not is_hidden)
        item.finished = whole
        if self._detail.whole_text and at.ROLE_NAMES.get(item.role or 0) == "document":
            self._documents.append((item, depth or 0))
        if self._peer.toolkit.keeps_pages_visible and len(item.children) > 1:
            if item.name == "AdwViewSwitcher":
                self._switchers.append(item)
            elif item.role == Role.PANEL:
                self._boxes.append(item)
        if at.VIRTUAL_LIST_VERB in item.verbs:
            self._has_virtual_list = True
        elif item.role == Role.SCROLL_BAR:
            self._bars.append(item)

    def _complete(self, document: Accessible, depth: int) -> Routine[None]:
        """Add the paragraphs before and after those that it lists."""
        yield from documents.wake_pages(document)
        if not (ends := documents.loose_ends(document, self._seen)):
            return
        document.finished = False
        before = yield from documents.flow_from(ends, at.FLOWS_FROM, self._seen)
        after = yield from documents.flow_from(ends, at.FLOWS_TO, self._seen)
        listed, document.children = document.children, []
        self._adopt(document, before[::-1], depth)
        document.children += listed
        self._adopt(document, after, depth)
        document.finished, document.missing = True, Gap.NOTES

    def _is_hidden(self, item: Accessible, toolkit: Toolkit) -> bool:
        if self._detail.concealed or item.states & State.SHOWING or not toolkit.says_what_is_hidden:
            return False
        # A cell that has only scrolled away is not VISIBLE either.
        is_withdrawn = not item.states & State.VISIBLE and is_real(item.address)
        return is_withdrawn or item.address in self._in_hidden_parts

    def _is_dormant(self, item: Accessible, depth: int) -> bool:
        if item.role == Role.MENU_BAR and item.path in self._in_root_panes:
            return self._peer.toolkit.repeats_menu_bar
        return (
            self._peer.toolkit.lists_dormant_widgets
            and depth > 0
            and not item.states & State.VISIBLE
            and at.ROLE_NAMES.get(item.role or 0) not in ("menu", "menuitem", "row", "webarea")
            and not (item.role == Role.PANEL and item.path in self._in_menus)
        )

    def _descend(self, item: Accessible, depth: int) -> Routine[bool]:
        """Whether all the children could be listed."""
        if depth >= MAX_DEPTH or len(self._seen) >= MAX_NODES:
            return item.child_count == 0
        is_entry = item.path in self._in_closed_menus and item.role in (Role.MENU, Role.MENU_ITEM)
        if is_entry and not item.states & State.SHOWING:
            return True
        if item.role == Role.EMBEDDED and self._peer.toolkit.keeps_dead_shapes:
            item.missing = Gap.DRAWN
            return True
        if at.TABLE in item.interfaces and (item.toolkit or self._peer.toolkit).flat_tables:
            grid = yield from self._part_of(item.path)
            # Dolphin 22.12 does not count a first row that is not full. Headers would fill one.
            if grid.rows or not 0 < item.child_count < grid.columns:
                yield from self._read_grid(item, grid, depth)
                return True
        count = item.child_count
        if count < 0:
            [reply] = yield [get(item.path, at.ACCESSIBLE, "ChildCount")]
            count = expect(reply, 0)
        if count > MAX_CHILDREN:
            return False
        if (
            item.role == Role.DOCUMENT_WEB
            and self._peer.toolkit.web
            and self._peer.toolkit.bulk_read
        ):
            yield from self._hints.outline_page(item.path)
        paths = self._hints.children(item.path, count)
        if paths is None:
            [references] = yield [Call(item.path, at.ACCESSIBLE, "GetChildren")]
            if count == 1 and references == []:
                # A socket gives its plug only by index.
                references = yield [Call(item.path, at.ACCESSIBLE, "GetChildAtIndex", "i", (0,))]
                references = [each for each in references if path_of(each)]
            paths = self._own_children(item, references)
            if count and not (paths or depth or item.missing):
                # A window that withholds all its content, as Chromium's does until it is told.
                item.missing = Gap.EMBEDDED
        if not (yield from self._reuse(item, paths)):
            if not self._detail.concealed:
                yield from self._note_closed_menu(item, paths)
            if not self._take_over(item):
                self._adopt(item, paths, depth)
        return True

    def _part_of(self, table: str) -> Routine[Grid]:
        if isinstance(part := self._parts.get(table), Grid):
            return part
        toolkit, undrawn = self._peer.toolkit, self._detail.undrawn_cells
        grid = yield from tables.survey(table, toolkit, undrawn_cells=undrawn)
        return tables.up_to(grid, part) if part else grid

    def _note_closed_menu(self, item: Accessible, paths: Sequence[str]) -> Routine[None]:
        toolkit = item.toolkit or self._peer.toolkit
        if item.role == Role.MENU_BAR and toolkit.reports_showing and not toolkit.web:
            self._in_menu_bars.update(paths)
        elif item.path in self._in_closed_menus or (
            item.path in self._in_menu_bars
            and not any(each & State.SHOWING for each in (yield from self._hints.states(paths)))
        ):
            self._in_closed_menus.update(paths)

    def _reuse(self, item: Accessible, paths: Sequence[str]) -> Routine[bool]:
        earlier = self._concealing.get(item.path)
        if not earlier or paths != [child.path for child in earlier.children]:
            return False
        toolkit = item.toolkit or self._peer.toolkit
        if earlier.displaced and not (yield from hidden_parts.is_displaced(item, toolkit)):
            return False
        if is_as_it_was(item, (yield from self._hints.states(paths)), earlier):
            item.children = earlier.children
            self._seen.update(paths)
            self.reused.add(item.path)
        return item.path in self.reused

    def _may_take_over(self) -> bool:
        # There, some objects are asked more once others are known, wherever those are.
        if self._peer.toolkit.lazy_cache or self._detail.whole_text:
            return False
        # The bulk read is asked for no one object, so it could not be carried over with some.
        is_alike = self.transcript.has_repeated(GET_ITEMS) == self._bulk_wanted
        return bool(self.transcript.changes) and is_alike

    def _take_over(self, item: Accessible) -> bool:
        """Give it the children that it had in the last walk, if nothing has changed in them."""
        if (earlier := self._unchanged.pop(item.address, None)) is None:
            return False
        _, *below = outside(earlier, self._last_concealing)
        paths = {each.path for each in below if is_real(each.address)}
        if not self._seen.isdisjoint(paths):
            return False
        item.children = earlier.children
        self._seen |= paths
        self._taken.update(below)
        self.reused |= paths & self._last_concealing
        return True

    def _own_children(self, parent: Accessible, references: object) -> list[str]:
        """A plug that could not be followed has a path that means another object here."""
        if isinstance(references, ErrorReply):
            self.disturbed, parent.missing = True, Gap.REBUILT
        paths = []
        for reference in expect(references, []):
            if path := path_of(reference):
                if reference[0] in ("", self._peer.bus_name):
                    paths.append(path)
                else:
                    parent.missing = Gap.EMBEDDED
        return paths

    def _adopt(self, parent: Accessible, paths: Sequence[str], depth: int) -> None:
        for path in paths:
            # Some trees have cycles, or one object under two parents.
            if path not in self._seen:
                self._seen.add(path)
                child = Accessible(path, path)
                parent.children.append(child)
                if parent.role == Role.MENU and at.SELECTION in parent.interfaces:
                    self._in_menus.add(path)
                elif parent.role == Role.ROOT_PANE:
                    self._in_root_panes.add(path)
                self._schedule(child, depth + 1)
            else:
                self._sharing.add(parent.path)

    def _read_grid(self, table: Accessible, grid: Grid, depth: int) -> Routine[None]:
        is_list = table.role == Role.LIST
        if is_list and grid.columns > 1:
            # It shows one column of its model.
            grid = Grid(grid.rows, 1, grid.rows_read, range(1))
        table.grid = grid
        toolkit = self._peer.toolkit
        is_sheet = toolkit.leaks_cells and grid.columns > tables.SHEET_COLUMNS
        if self._cells and (is_sheet or (toolkit.remakes_tree_cells and table.role == Role.TREE)):
            self._cells.admit(table.path, is_sheet=is_sheet)
        hidden: set[int] = set()
        has_headers = toolkit.gives_headers and (grid.rows or not toolkit.headers_need_a_row)
        if has_headers and not is_list and grid.columns <= tables.DRAWN_COLUMNS:
            paths = yield from tables.header_paths(self._peer, table.path, grid.columns_read)
            if toolkit.lists_hidden_columns and table.states & State.SHOWING:
                flags = yield from hidden_parts.hidden_columns(paths)
                hidden = set(compress(grid.columns_read, flags))
            self._adopt(table, list(filter(None, paths)), depth)
            for header in table.children if hidden else ():
                header.parked = flags[paths.index(header.path)]
        for row in grid.rows_read if grid.columns else ():
            cells = Cells(table.path, row, grid.columns_read, whole_row=not is_list)
            child = Accessible(str(cells), "")
            table.children.append(child)
            self._scheduler.add(self._visit_cells(child, cells, depth + 1, hidden), child)

    def _visit_cells(
        self, item: Accessible, cells: Cells, depth: int, hidden: Container[int] = ()
    ) -> Routine[None]:
        references = yield [cells.lookup(column) for column in cells.columns]
        paths = [path_of(reference) for reference in references]
        if not any(paths):
            item.vanished = True
        elif not cells.whole_row:
            item.path = paths[0] or ""
            yield from self._visit(item, depth)
        else:
            item.role, item.finished = Role.TABLE_ROW, True
            if self._take_over(item):
                return
            for column, path in zip(cells.columns, paths, strict=True):
                if path:
                    cell = Accessible(str(cells.cell(column)), path, parked=column in hidden)
                    item.children.append(cell)
                    self._schedule(cell, depth + 1)

    def _check_link(self, parent: str, child: str) -> Routine[None]:
        """Whether the parent lists the child. A child's own Parent may outlive the link."""
        index, count = yield [
            Call(child, at.ACCESSIBLE, "GetIndexInParent"),
            get(parent, at.ACCESSIBLE, "ChildCount"),
        ]
        # A plug need not know its place.
        index = 0 if split(parent)[0] != split(child)[0] else index
        if 0 <= expect(index, -1) < expect(count, 0):
            [found] = yield [Call(parent, at.ACCESSIBLE, "GetChildAtIndex", "i", (index,))]
            if path_of(found) == child:
                return
        children = []
        if not isinstance(index, ErrorReply) and expect(count, 0) <= tables.SMALL_CELLS:
            [children] = yield [Call(parent, at.ACCESSIBLE, "GetChildren")]
        self.broken |= child not in map(path_of, expect(children, []))
