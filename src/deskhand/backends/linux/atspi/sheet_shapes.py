"""A guard for the charts on a sheet, which may crash their app when asked for their names.

When its chart wizard is cancelled, Calc frees the chart and goes on listing its object, in which
no state tells of that. Its name and attributes are then read from freed memory. So no embedded
object of a spreadsheet is asked for those, and while there is one the bulk read is not made,
since that asks every object.
"""

from collections.abc import Sequence
from typing import Any

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, ACTION, ROOT, Role
from deskhand.backends.linux.atspi.embedded_widgets import Gather
from deskhand.backends.linux.dbus.connection import Call
from deskhand.core.deadline import Deadline

# By the name of the method, or of the property.
_ANSWERS: dict[object, object] = {
    "Name": "Embedded object",
    "Description": "",
    "ChildCount": 0,
    "GetChildren": [],
    "GetAttributes": {},
    "GetRelationSet": [],
}
# What lies between a window and its document, and how many of them at most.
_PANES = (Role.FRAME, Role.PANEL, Role.ROOT_PANE, Role.SCROLL_PANE, Role.FILLER)
_MAX_DEPTH = 10
_DOCUMENTS = range(Role.DOCUMENT_SPREADSHEET, Role.DOCUMENT_WEB)


class SheetShapes:
    def __init__(self, app: Gather) -> None:
        self._app = app
        # By the paths of their windows.
        self._documents: dict[str, str] = {}
        self._spreadsheets: set[str] = set()
        self._shapes: set[str] = set()

    async def gather(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        replies: dict[int, object] = {}
        for index, call in enumerate(calls):
            if call.member == "GetItems" and await self._has_shapes(deadline):
                replies[index] = []
            elif call.path in self._shapes and _question(call) in _ANSWERS:
                replies[index] = _ANSWERS[_question(call)]
        rest = [call for index, call in enumerate(calls) if index not in replies]
        answers = await self._app(rest, deadline)
        for index, (call, reply) in enumerate(zip(rest, answers, strict=True)):
            if call.member == "GetRole" and reply == Role.DOCUMENT_SPREADSHEET:
                self._spreadsheets.add(call.path)
            elif call.member == "GetChildren" and call.path in self._spreadsheets:
                answers[index] = await self._living(reply, deadline)
        in_order = iter(answers)
        return [replies[n] if n in replies else next(in_order) for n in range(len(calls))]

    async def _living(self, children: object, deadline: Deadline) -> object:
        """The window in which the chart was edited stays listed too, and is no more."""
        if not isinstance(children, list):
            return children
        roles = await self._roles(_paths(children), deadline)
        await self._note_shapes(roles, deadline)
        return [child for child in children if isinstance(roles[child[1]], int)]

    async def _has_shapes(self, deadline: Deadline) -> bool:
        """In any window, since the bulk read is of the whole app."""
        windows = await self._roles(await self._children([ROOT], deadline), deadline)
        known = await self._roles(list(self._documents.values()), deadline)
        self._documents = {
            window: document
            for window, document in self._documents.items()
            if window in windows and known[document] in _DOCUMENTS
        }
        for window, role in windows.items():
            if role == Role.FRAME and window not in self._documents:
                await self._find_document(window, deadline)
        sheets = list(self._spreadsheets.intersection(self._documents.values()))
        roles = await self._roles(await self._children(sheets, deadline), deadline)
        return await self._note_shapes(roles, deadline)

    async def _find_document(self, window: str, deadline: Deadline) -> None:
        panes = [window]
        for _ in range(_MAX_DEPTH):
            roles = await self._roles(await self._children(panes, deadline), deadline)
            for path, role in roles.items():
                if role == Role.DOCUMENT_SPREADSHEET:
                    self._spreadsheets.add(path)
                if role in _DOCUMENTS:
                    self._documents[window] = path
                    return
            panes = [path for path, role in roles.items() if role in _PANES]

    async def _note_shapes(self, roles: dict[str, object], deadline: Deadline) -> bool:
        embedded = [path for path, role in roles.items() if role == Role.EMBEDDED]
        asked = [Call(path, ACCESSIBLE, "GetInterfaces") for path in embedded]
        # The window of a chart that is being edited has the same role, and no action.
        offers = zip(embedded, await self._app(asked, deadline), strict=True)
        shapes = {path for path, names in offers if isinstance(names, list) and ACTION in names}
        self._shapes |= shapes
        return bool(shapes)

    async def _children(self, paths: list[str], deadline: Deadline) -> list[str]:
        lists = await self._app([Call(path, ACCESSIBLE, "GetChildren") for path in paths], deadline)
        return [path for reply in lists for path in _paths(reply)]

    async def _roles(self, paths: list[str], deadline: Deadline) -> dict[str, object]:
        roles = await self._app([Call(path, ACCESSIBLE, "GetRole") for path in paths], deadline)
        return dict(zip(paths, roles, strict=True))


def _question(call: Call) -> object:
    return call.body[1] if call.member == "Get" else call.member


def _paths(references: object) -> list[str]:
    return [path for _, path in references] if isinstance(references, list) else []
