"""The X server, reached from the event loop without ever blocking it."""

import asyncio
import contextlib
import os
import queue
import threading
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import Any, TypeVar

import xcffib

from deskhand.backends.linux.x11.connection import XConnection, no_display
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.windows import no_window

T = TypeVar("T")
_PATIENCE_MS = 900


class XServer:
    def __init__(self, env: Mapping[str, str], gone: asyncio.Event) -> None:
        self.env = env
        self._gone = gone
        self._loop = asyncio.get_running_loop()
        self._link: XConnection | None = None
        self._jobs: queue.SimpleQueue[tuple[Callable[[XConnection], Any], Future[Any]] | None]
        self._jobs = queue.SimpleQueue()
        self._sentinel: XConnection | None = None
        self._closed = False
        # A daemon, unlike a pool's threads: a frozen server must not keep us from exiting.
        threading.Thread(target=self._work, daemon=True, name="x11").start()

    @property
    def attached(self) -> bool:
        return self._link is not None

    async def run(self, deadline: Deadline, job: Callable[[XConnection], T]) -> T:
        result: Future[T] = Future()
        self._jobs.put((job, result))
        try:
            async with asyncio.timeout(deadline.at_least(_PATIENCE_MS).remaining):
                return await asyncio.wrap_future(result)
        except TimeoutError:
            raise DeskhandError(
                Code.TIMEOUT,
                f"The X server {self.env.get('DISPLAY')} does not answer",
                "It may be stopped, or grabbed by another program.",
                kind=Kind.DEADLINE,
                layer="display",
            ) from None
        except xcffib.ConnectionException:
            self._gone.set()
            raise no_display("the X server has ended") from None
        except (xcffib.xproto.WindowError, xcffib.xproto.DrawableError):
            raise no_window("the request any more") from None

    def close(self) -> None:
        self._closed = True
        self._jobs.put(None)
        if self._sentinel:
            self._unwatch(self._sentinel)

    def _work(self) -> None:
        while entry := self._jobs.get():
            job, result = entry
            if result.set_running_or_notify_cancel():
                try:
                    result.set_result(job(self._connected()))
                except Exception as failure:
                    result.set_exception(failure)
        if self._link:
            self._link.close()

    def _connected(self) -> XConnection:
        if self._link is None:
            self._link = XConnection(self.env)
            # A second, silent connection: it becomes readable when the server ends.
            self._loop.call_soon_threadsafe(self._watch, XConnection(self.env))
        with contextlib.suppress(xcffib.Error):
            while self._link.connection.poll_for_event():
                pass
        return self._link

    def _watch(self, sentinel: XConnection) -> None:
        if self._closed:
            sentinel.close()
            return
        self._sentinel = sentinel
        self._loop.add_reader(sentinel.connection.get_file_descriptor(), self._stirred, sentinel)

    def _stirred(self, sentinel: XConnection) -> None:
        with contextlib.suppress(BlockingIOError):
            try:
                if os.read(sentinel.connection.get_file_descriptor(), 4096):
                    return
            except ConnectionError:
                pass
            self._unwatch(sentinel)
            self._gone.set()

    def _unwatch(self, sentinel: XConnection) -> None:
        self._sentinel = None
        self._loop.remove_reader(sentinel.connection.get_file_descriptor())
        sentinel.close()
