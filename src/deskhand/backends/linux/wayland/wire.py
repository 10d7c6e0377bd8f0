"""The Wayland wire protocol: a connection to a compositor.

The bindings on PyPI need code generated from each protocol's XML. The few requests used here take
only 32-bit numbers, strings and descriptors, which is little to encode.
"""

import array
import asyncio
import contextlib
import os
import socket
import struct
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple

from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind

_HEADER = struct.Struct("=IHH")
_DISPLAY, _SYNC, _GET_REGISTRY, _BIND = 1, 0, 1, 0
_MAX_DESCRIPTORS = 28
_PATIENCE_MS = 2000

# By opcode: a signature (i, u, s for a string, h for a descriptor), and what to call with that.
Events = Mapping[int, tuple[str, Callable[..., object]]]


class NewId(NamedTuple):
    """An argument that creates an object. The request returns its id."""

    events: Events | None = None


class Descriptor(NamedTuple):
    """An argument that hands over a descriptor, which the connection closes."""

    number: int


class Global(NamedTuple):
    name: int
    interface: str
    version: int


class Wire:
    """Requests are queued, and leave together at `sync`."""

    def __init__(self, link: socket.socket) -> None:
        self.link = link
        self.globals: dict[int, Global] = {}
        self.ended = asyncio.Event()
        self.on_end: Callable[[], None] | None = None
        self._loop = asyncio.get_running_loop()
        self._complaint = "the compositor has ended"
        self._events: dict[int, Events] = {_DISPLAY: {0: ("uus", self._fail), 1: ("u", self._free)}}
        self._last_id = _DISPLAY
        self._free_ids: list[int] = []
        self._unsent, self._unread = bytearray(), bytearray()
        self._descriptors_out: list[int] = []
        self._descriptors_in: deque[int] = deque()
        self._waiting: set[asyncio.Event] = set()
        listing: Events = {0: ("usu", self._announce), 1: ("u", self.globals.pop)}
        self._registry = self.request(_DISPLAY, _GET_REGISTRY, NewId(listing))
        self._loop.add_reader(link, self._receive)

    @classmethod
    async def open(cls, env: Mapping[str, str], deadline: Deadline) -> "Wire":
        path = socket_path(env)
        try:
            wire = cls(dial(path))
        except OSError as failure:
            raise _no_compositor(f"{path} cannot be reached ({failure.strerror})") from None
        try:
            await wire.sync(deadline)
        except BaseException:
            wire.close()
            raise
        return wire

    def offered(self, *interfaces: str) -> list[Global]:
        return [each for each in self.globals.values() if each.interface in interfaces]

    def bind(self, offer: Global, version: int = 1, events: Events | None = None) -> int:
        version = min(version, offer.version)
        new = NewId(events)
        return self.request(self._registry, _BIND, offer.name, offer.interface, version, new)

    def listen(self, target: int, events: Events) -> None:
        """For an object that the compositor has created."""
        self._events[target] = events

    def request(self, target: int, opcode: int, *arguments: int | str | NewId | Descriptor) -> int:
        created = 0
        plain: list[int | str] = []
        for each in arguments:
            if isinstance(each, NewId):
                plain.append(created := self._allocate(each.events or {}))
            elif isinstance(each, Descriptor):
                self._descriptors_out.append(each.number)
            else:
                plain.append(each)
        self._unsent += encode(target, opcode, *plain)
        return created

    async def sync(self, deadline: Deadline) -> None:
        """Return once the compositor has handled every request, and we its answers."""
        done = asyncio.Event()
        if not self.ended.is_set():
            self.request(_DISPLAY, _SYNC, NewId({0: ("", done.set)}))
            self._waiting.add(done)
            try:
                self._flush()
                async with asyncio.timeout(deadline.at_least(_PATIENCE_MS).remaining):
                    await done.wait()
            except TimeoutError:
                raise silent_compositor() from None
            finally:
                self._waiting.discard(done)
        if self.ended.is_set():
            raise _no_compositor(self._complaint)

    def close(self) -> None:
        if self.ended.is_set():
            return
        self.ended.set()
        self._loop.remove_reader(self.link)
        self._loop.remove_writer(self.link)
        self.link.close()
        for descriptor in (*self._descriptors_in, *self._descriptors_out):
            os.close(descriptor)
        for done in self._waiting:
            done.set()
        if self.on_end:
            self.on_end()

    def _allocate(self, events: Events) -> int:
        if not self._free_ids:
            self._last_id += 1
            self._free_ids.append(self._last_id)
        created = self._free_ids.pop()
        self._events[created] = events
        return created

    def _flush(self) -> None:
        self._loop.remove_writer(self.link)
        rights = (socket.SOL_SOCKET, socket.SCM_RIGHTS, array.array("i", self._descriptors_out))
        try:
            with contextlib.suppress(BlockingIOError):
                sent = self.link.sendmsg([self._unsent], [rights] if self._descriptors_out else [])
                del self._unsent[:sent]
                while self._descriptors_out:
                    os.close(self._descriptors_out.pop())
        except OSError:
            self.close()
            return
        if self._unsent:
            self._loop.add_writer(self.link, self._flush)

    def _receive(self) -> None:
        try:
            data, descriptors, _, _ = socket.recv_fds(self.link, 1 << 16, _MAX_DESCRIPTORS)
        except BlockingIOError:
            return
        except OSError:
            data, descriptors = b"", []
        self._descriptors_in += descriptors
        self._unread += data
        while len(self._unread) >= _HEADER.size and not self.ended.is_set():
            target, opcode, size = _HEADER.unpack_from(self._unread)
            if size < _HEADER.size:
                self._fail(target, 0, "its answer is not Wayland")
            elif size > len(self._unread):
                break
            body = bytes(self._unread[_HEADER.size : size])
            del self._unread[:size]
            if event := self._events.get(target, {}).get(opcode):
                event[1](*self._decode(event[0], body))
        if not data:
            self.close()

    def _decode(self, signature: str, body: bytes) -> Iterator[int | str]:
        offset = 0
        for kind in signature:
            if kind == "h":
                yield self._descriptors_in.popleft()
                continue
            [number] = struct.unpack_from("=i" if kind == "i" else "=I", body, offset)
            offset += 4
            if kind == "s":
                yield body[offset : offset + number].rstrip(b"\0").decode(errors="replace")
                offset += number + -number % 4
            else:
                yield number

    def _announce(self, name: int, interface: str, version: int) -> None:
        self.globals[name] = Global(name, interface, version)

    def _free(self, target: int) -> None:
        del self._events[target]
        self._free_ids.append(target)

    def _fail(self, _target: int, _code: int, message: str) -> None:
        self._complaint = f"the compositor ended the connection: {message}"
        self.close()


def encode(target: int, opcode: int, *arguments: int | str) -> bytes:
    body = b""
    for each in arguments:
        if isinstance(each, str):
            text = each.encode() + b"\0"
            body += struct.pack("=I", len(text)) + text + bytes(-len(text) % 4)
        else:
            body += struct.pack("=I", each & 0xFFFFFFFF)
    return _HEADER.pack(target, opcode, _HEADER.size + len(body)) + body


def socket_path(env: Mapping[str, str]) -> str:
    """WAYLAND_DISPLAY is a path, or a name in the runtime folder."""
    folder = env.get("XDG_RUNTIME_DIR") or f"/run/user/{os.geteuid()}"
    return os.path.join(folder, env["WAYLAND_DISPLAY"])


def dial(path: str) -> socket.socket:
    """A local connection is made or refused at once."""
    link = socket.socket(socket.AF_UNIX)
    link.setblocking(False)
    try:
        link.connect(path)
    except OSError:
        link.close()
        raise
    return link


def silent_compositor() -> DeskhandError:
    return DeskhandError(
        Code.TIMEOUT,
        "The Wayland compositor does not answer",
        "It may be stopped or busy.",
        kind=Kind.DEADLINE,
        layer="display",
    )


def _no_compositor(reason: str) -> DeskhandError:
    return DeskhandError(
        Code.PLATFORM_NOT_SUPPORTED,
        f"There is no display: {reason}",
        "Set WAYLAND_DISPLAY and XDG_RUNTIME_DIR as your session has them, unset WAYLAND_DISPLAY "
        "to use X11, or run `deskhand desktop start` and pass `--desktop default`.",
        layer="display",
    )
