"""Lasting paths for the rows of lists and trees that are a new object at each lookup, as in Swing.

Such a row goes by its position: "LIST/row2", and in a tree "TREE/row0/row2". The object that is
there now is looked up for each batch of calls.
"""

from collections.abc import Sequence
from typing import Any

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, NULL, Role
from deskhand.backends.linux.atspi.embedded_widgets import Gather
from deskhand.backends.linux.dbus.connection import Call, get
from deskhand.core.deadline import Deadline

_ROW = "/row"
_FOR_CHILDREN = ("GetChildren", "GetChildAtIndex")
_MAX_KNOWN = 100_000


class PositionalRows:
    def __init__(self, app: Gather) -> None:
        self._app = app
        self._holds_rows: dict[str, bool] = {}

    async def gather(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        parents = {call.path for call in calls if call.member in _FOR_CHILDREN}
        holders = await self._holders(parents, deadline)
        objects = await self.objects_at({call.path for call in calls}, deadline)

        def real(call: Call) -> Call:
            if call.path in holders and call.member in _FOR_CHILDREN:
                return get(objects[call.path], ACCESSIBLE, "ChildCount")
            return call._replace(path=objects[call.path])

        replies = await self._app([real(call) for call in calls], deadline)
        for index, (call, reply) in enumerate(zip(calls, replies, strict=True)):
            if call.path in holders and call.member in _FOR_CHILDREN and isinstance(reply, int):
                if call.member == "GetChildren":
                    replies[index] = [("", f"{call.path}{_ROW}{row}") for row in range(reply)]
                else:
                    [row] = call.body
                    replies[index] = ("", f"{call.path}{_ROW}{row}" if 0 <= row < reply else NULL)
        return replies

    async def objects_at(self, paths: set[str], deadline: Deadline) -> dict[str, str]:
        """The app's own path for each."""
        found = {path: path for path in paths if _ROW not in path}
        if places := {path: path.rpartition(_ROW) for path in paths if _ROW in path}:
            parents = await self.objects_at({each[0] for each in places.values()}, deadline)
            lookups = [
                Call(parents[parent], ACCESSIBLE, "GetChildAtIndex", "i", (int(row),))
                for parent, _, row in places.values()
            ]
            for path, reply in zip(places, await self._app(lookups, deadline), strict=True):
                found[path] = reply[1] if type(reply) is tuple else NULL
        return found

    async def _holders(self, paths: set[str], deadline: Deadline) -> set[str]:
        if len(self._holds_rows) > _MAX_KNOWN:
            self._holds_rows.clear()
        known = {path: _ROW in path or self._holds_rows.get(path) for path in paths}
        new = [path for path, holds in known.items() if holds is None]
        roles = await self._app([Call(path, ACCESSIBLE, "GetRole") for path in new], deadline)
        for path, role in zip(new, roles, strict=True):
            known[path] = self._holds_rows[path] = role in (Role.LIST, Role.TREE)
        return {path for path, holds in known.items() if holds}
