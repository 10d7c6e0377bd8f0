"""A cache of a sheet's empty cells, for apps that leak an object at each lookup.

A cell's object stands for a position, and can be asked again, with two exceptions. The bus forgets
it 15 seconds after the lookup. And once it has had text, it keeps that text when the cell is
emptied. In both cases the cell is looked up afresh, unseen by the caller, who goes on using the
path that it was first given.

A new path in an answer would make every read of an unchanged window differ from the last. So the
cell at a point, and a cell of a tree that makes a new one each time, keep their first paths too.
These are looked up afresh whenever the caller asks for them.
"""

import asyncio
from collections.abc import Sequence
from typing import Any

from msgspec import Struct

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, NULL, TEXT
from deskhand.backends.linux.atspi.objects import path_of
from deskhand.backends.linux.atspi.peer import Peer, Responder
from deskhand.backends.linux.dbus.connection import Call, ErrorReply
from deskhand.core.cells import cell_name
from deskhand.core.deadline import Deadline

_FORGOTTEN = "org.freedesktop.DBus.Error.UnknownObject"
_HIT_TEST = "GetAccessibleAtPoint"
_LOOKUPS = ("GetAccessibleAt", _HIT_TEST)
_LENGTH = (TEXT, "CharacterCount")
# What is so of every cell of a sheet.
_COMMON = {"GetRole", "GetInterfaces", (ACCESSIBLE, "Description"), (ACCESSIBLE, "ChildCount")}
_NAME = (ACCESSIBLE, "Name")
_KEY = ("cell cache",)
_MAX_CELLS = 50_000


class _Sheet(Struct):
    """What its cells have answered that holds for the others too."""

    common: dict[object, object] = {}
    names_by_position: bool = False

    def learn(self, lookup: Call, call: Call, reply: object) -> None:
        if call.body == _NAME:
            self.names_by_position = reply == cell_name(*lookup.body)
        elif (question := call.body or call.member) in _COMMON:
            self.common[question] = reply

    def answer(self, lookup: Call, call: Call) -> object:
        """None if the cell must be asked."""
        if call.body == _NAME and self.names_by_position:
            return cell_name(*lookup.body)
        return self.common.get(call.body or call.member)


class _Cell(Struct):
    # None if the next lookup may find another object, or another kind of one.
    sheet: _Sheet | None
    lookup: Call
    first_reply: object
    path: str
    # Its object dates from an earlier read.
    reused: bool = False

    def is_outdated(self, call: Call, reply: object) -> bool:
        if isinstance(reply, ErrorReply):
            return reply.name == _FORGOTTEN
        return self.reused and call.body == _LENGTH and reply != 0


class CellCache:
    def __init__(self, app: Responder) -> None:
        self._app = app
        self._tables: dict[str, _Sheet | None] = {}
        self._by_lookup: dict[Call, _Cell] = {}
        self._by_first_path: dict[str, _Cell] = {}
        # Calls that come meanwhile must go to the objects that it finds.
        self._renewing = asyncio.Lock()

    @classmethod
    def of(cls, peer: Peer) -> "CellCache":
        if _KEY not in peer.memo:
            peer.remember(_KEY, cls(peer))
        cache: CellCache = peer.memo[_KEY]
        return cache

    def admit(self, table: str, *, is_sheet: bool) -> None:
        """Only a sheet's objects are used again. In other tables an object moves with its row."""
        if len(self._by_first_path) > _MAX_CELLS:
            self._by_lookup.clear()
            self._by_first_path.clear()
        self._tables.setdefault(table, _Sheet() if is_sheet else None)

    async def gather(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        if not self._tables:
            return await self._app.gather(calls, deadline)
        replies: dict[int, object] = {}
        found = (self._by_lookup.get(call) for call in calls if call.member in _LOOKUPS)
        async with self._renewing:
            await self._renew([cell for cell in found if cell and not cell.sheet], deadline)
        for index, call in enumerate(calls):
            if cell := self._by_lookup.get(call):
                replies[index], cell.reused = cell.first_reply, cell.sheet is not None
            elif cell := self._by_first_path.get(call.path):
                known = cell.sheet and cell.sheet.answer(cell.lookup, call)
                if known is not None:
                    replies[index] = known
        unknown = {index: call for index, call in enumerate(calls) if index not in replies}
        replies |= await self._ask(unknown, deadline)
        outdated = {}
        for index, call in unknown.items():
            cell = self._by_first_path.get(call.path)
            if cell and cell.is_outdated(call, replies[index]):
                outdated[call.path] = cell
            elif cell and cell.sheet and not isinstance(replies[index], ErrorReply):
                cell.sheet.learn(cell.lookup, call, replies[index])
            elif call.member in _LOOKUPS and call.path in self._tables:
                replies[index] = self._noted(call, replies[index])
        if outdated:
            await self._renew(list(outdated.values()), deadline)
            again = {index: call for index, call in unknown.items() if call.path in outdated}
            replies |= await self._ask(again, deadline)
        return [replies[index] for index in range(len(calls))]

    def _noted(self, lookup: Call, reply: Any) -> object:
        if path := path_of(reply):
            sheet = None if lookup.member == _HIT_TEST else self._tables[lookup.path]
            if sheet is None:
                # The app may give this object for another lookup too, as it does the active cell.
                reply = reply[0], f"{path}/as{len(self._by_first_path)}"
            cell = _Cell(sheet, lookup, reply, path)
            self._by_lookup[lookup] = self._by_first_path[reply[1]] = cell
        return reply

    async def _ask(self, calls: dict[int, Call], deadline: Deadline) -> dict[int, object]:
        redirected = [
            call._replace(path=cell.path) if (cell := self._by_first_path.get(call.path)) else call
            for call in calls.values()
        ]
        return dict(zip(calls, await self._app.gather(redirected, deadline), strict=True))

    async def _renew(self, cells: list[_Cell], deadline: Deadline) -> None:
        replies = await self._app.gather([cell.lookup for cell in cells], deadline)
        for cell, reply in zip(cells, replies, strict=True):
            # Where the position has gone, the null object refuses in the cell's place.
            cell.path, cell.reused = path_of(reply) or NULL, False
            if cell.path == NULL:
                self._by_lookup.pop(cell.lookup, None)
