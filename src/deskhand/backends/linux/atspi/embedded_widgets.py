"""A guard for containers of native widgets that crash their app when asked for a dead child.

LibreOffice wraps each GTK widget of a toolbar or sidebar in a panel of its own, which keeps a bare
pointer to it. When the toolbar goes, as it does while a chart opens, the panel stays on the bus
until the app is next idle, and GetChildren on it reads freed memory.

Such a panel's child never changes. So it is asked for once, just after the panel was seen alive.
"""

from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, NULL, ROOT, State, state_bits
from deskhand.backends.linux.dbus.connection import Call, ErrorReply, get
from deskhand.core.deadline import Deadline

_FOR_CHILDREN = ("GetChildren", "GetChildAtIndex")
_MAX_ORDINARY = 100_000

Gather = Callable[[Sequence[Call], Deadline], Awaitable[list[Any]]]
# A bus name and a path.
Reference = tuple[str, str]


class EmbeddedWidgets:
    def __init__(self, app: Gather) -> None:
        self._app = app
        # By their containers' paths.
        self._widgets: dict[str, Reference] = {}
        self._ordinary: set[str] = set()

    async def gather(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        risky = {
            index: call
            for index, call in enumerate(calls)
            if call.member in _FOR_CHILDREN and call.path not in self._ordinary
        }
        if not risky:
            return await self._app(calls, deadline)
        unknown = {call.path for call in risky.values()} - self._widgets.keys()
        dead = await self._defunct(list(unknown), deadline)
        replies: dict[int, object] = {}
        for index, call in risky.items():
            if widget := self._widgets.get(call.path):
                replies[index] = [widget] if call.member == "GetChildren" else widget
            elif call.path in dead:
                # Not an error, which would spoil the read: some stay in the tree for good.
                replies[index] = [] if call.member == "GetChildren" else ("", NULL)
        rest = {index: call for index, call in enumerate(calls) if index not in replies}
        answers = dict(zip(rest, await self._app(list(rest.values()), deadline), strict=True))
        asked = [(risky[index], answers[index]) for index in risky.keys() & answers.keys()]
        await self._classify(asked, deadline)
        replies |= answers
        return [replies[index] for index in range(len(calls))]

    async def _defunct(self, paths: list[str], deadline: Deadline) -> set[str]:
        states = await self._app([Call(path, ACCESSIBLE, "GetState") for path in paths], deadline)
        return {
            path
            for path, each in zip(paths, states, strict=True)
            if not isinstance(each, ErrorReply) and state_bits(each) & State.DEFUNCT
        }

    async def _classify(self, asked: list[tuple[Call, Any]], deadline: Deadline) -> None:
        """An embedded widget is an only child that has another parent and, unlike its container,
        names a toolkit.
        """
        if len(self._ordinary) > _MAX_ORDINARY:
            self._ordinary.clear()
        only: dict[str, Reference] = {}
        for call, reply in asked:
            if call.member == "GetChildren" and isinstance(reply, list):
                if len(reply) == 1:
                    only[call.path] = reply[0]
                else:
                    self._ordinary.add(call.path)
        questions = [
            question
            for path, (_, child) in only.items()
            for question in (
                Call(path, ACCESSIBLE, "GetAttributes"),
                Call(child, ACCESSIBLE, "GetAttributes"),
                get(child, ACCESSIBLE, "Parent"),
            )
        ]
        facts = await self._app(questions, deadline)
        for index, path in enumerate(only):
            outer, inner, parent = own = facts[3 * index : 3 * index + 3]
            if any(isinstance(each, ErrorReply) for each in own):
                continue
            is_embedded = "toolkit" in inner and "toolkit" not in outer and parent[1] != path
            # A splash screen that is closing has lost its parent too.
            if is_embedded and path != ROOT:
                self._widgets[path] = only[path]
            else:
                self._ordinary.add(path)
