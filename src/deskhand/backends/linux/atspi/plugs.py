"""Plugs: parts of an app's tree that another process serves, as WebKitGTK's pages are.

The path of such an object has its process's bus name in front, as in ":1.7/org/a11y/webkit/x". So
one address still names one object, and the rest of the back end need not know whose it is.
"""

import asyncio
from collections.abc import Awaitable, Callable, Sequence
from typing import Any

from deskhand.backends.linux.atspi.constants import NULL
from deskhand.backends.linux.atspi.embedded_widgets import Gather
from deskhand.backends.linux.dbus.connection import Call, ErrorReply, ReplyTimeout
from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError

# The calls by which an app's own objects lead to a plug.
_DOWNWARD = frozenset({"GetChildren", "GetChildAtIndex", "GetAccessibleAtPoint"})
_GONE = ErrorReply("org.freedesktop.DBus.Error.UnknownObject", "its process is out of reach")

# From a bus name and one of its objects to how it is asked. None if it may not be, or is silent.
Connect = Callable[[str, str, Deadline], Awaitable[Gather | None]]


def split(path: str) -> tuple[str, str]:
    """The bus name, which is empty for an app's own object, and the plain path."""
    name, slash, rest = path.partition("/")
    return name, slash + rest


class PlugRouter:
    def __init__(self, host_name: str, host: Gather, connect: Connect) -> None:
        self._own_names = ("", host_name)
        self._host = host
        self._connect = connect
        self._plugs: dict[str, Gather] = {}

    async def gather(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        if all(call.path.startswith("/") for call in calls):
            return await self._ask_host(calls, deadline)
        shares: dict[str, list[int]] = {}
        for index, call in enumerate(calls):
            shares.setdefault(split(call.path)[0], []).append(index)
        asking = (
            self._ask(name, [calls[i] for i in own], deadline) for name, own in shares.items()
        )
        answers = await asyncio.gather(*asking, return_exceptions=True)
        replies: list[Any] = [None] * len(calls)
        for indices, answer in zip(shares.values(), answers, strict=True):
            if isinstance(answer, BaseException):
                raise ReplyTimeout(replies) if isinstance(answer, ReplyTimeout) else answer
            for index, reply in zip(indices, answer, strict=True):
                replies[index] = reply
        return replies

    async def _ask(self, name: str, calls: list[Call], deadline: Deadline) -> list[Any]:
        if not name:
            return await self._ask_host(calls, deadline)
        calls = [call._replace(path=split(call.path)[1]) for call in calls]
        plug = self._plugs.get(name) or await self._reach(name, calls[0].path, deadline)
        try:
            replies = await plug(calls, deadline) if plug else None
        except DeskhandError:
            # A page's process may end, and its app go on.
            self._plugs.pop(name, None)
            replies = None
        return (
            [self._qualified(each, name) for each in replies] if replies else [_GONE] * len(calls)
        )

    async def _ask_host(self, calls: Sequence[Call], deadline: Deadline) -> list[Any]:
        replies = await self._host(calls, deadline)
        for index, call in enumerate(calls):
            if call.member in _DOWNWARD:
                reply = replies[index]
                if type(reply) is tuple:
                    replies[index] = await self._followed(reply, deadline)
                elif type(reply) is list and any(each[0] not in self._own_names for each in reply):
                    replies[index] = [await self._followed(each, deadline) for each in reply]
        return replies

    async def _followed(self, reference: tuple[str, str], deadline: Deadline) -> tuple[str, str]:
        """Asked each time, since a page is silent while it waits for its app's dialog."""
        name, path = reference
        if name in self._own_names or path == NULL or not await self._reach(name, path, deadline):
            return reference
        return "", name + path

    async def _reach(self, name: str, path: str, deadline: Deadline) -> Gather | None:
        if plug := await self._connect(name, path, deadline):
            self._plugs[name] = plug
        return plug

    def _qualified(self, reply: Any, name: str) -> Any:
        """The reply, with the plug's name on each reference in it that is not to the app."""
        if type(reply) not in (tuple, list):
            return reply
        match reply:
            case (str(owner), str(path)) if type(reply) is tuple and path.startswith("/"):
                return reply if owner == self._own_names[1] or path == NULL else ("", name + path)
        return type(reply)(self._qualified(part, name) for part in reply)
