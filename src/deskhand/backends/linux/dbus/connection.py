"""A D-Bus connection built for thousands of small calls.

dbus-fast encodes and decodes. Its own bus class is not used, because it writes each call
separately, drops the connection when the socket is full, and cannot talk to an app directly.
"""

import asyncio
import contextlib
import functools
import os
import select
import socket
from collections import deque
from collections.abc import Callable, Sequence
from typing import Any, ClassVar, NamedTuple, Self
from urllib.parse import unquote

from dbus_fast import Message, MessageType, Variant
from dbus_fast._private.unmarshaller import Unmarshaller

from deskhand.core.deadline import Deadline

# Enough to keep the peer busy; few enough that an abandoned read leaves it little to do.
WINDOW = 256
# An app whose main loop is never idle answers one call in each turn of it. Once its replies come
# this far apart, it is sent no more than it can answer in _BACKLOG_SECONDS.
_SLOW_SECONDS, _BACKLOG_SECONDS = 0.005, 0.1
# While so many replies are due, they are left to pile up for a moment. Waking for each one would
# cost the app a tenth of its time, and us a third of ours.
_MANY_REPLIES, _PILING_SECONDS = 48, 0.0005
_PLAIN_QUESTIONS = ("", "s", "ss", "i", "ii", "u")
_FIXED_HEADER = 16


class Call(NamedTuple):
    path: str
    interface: str
    member: str
    signature: str = ""
    body: tuple[Any, ...] = ()


class ErrorReply(NamedTuple):
    """An error reply."""

    name: str
    text: str


class ReplyTimeout(Exception):
    """The deadline passed with calls unanswered. `replies` holds None for those."""

    def __init__(self, replies: list[Any]) -> None:
        super().__init__()
        self.replies = replies

    def __str__(self) -> str:
        return "no answer in time"


class _Batch:
    def __init__(self, destination: str | None, calls: Sequence[Call]) -> None:
        self.destination = destination
        self.calls = calls
        self.replies: list[Any] = [None] * len(calls)
        self.serials: list[int] = []
        self.answered = 0
        self.done: asyncio.Future[None] = asyncio.get_running_loop().create_future()


class Connection:
    """Raises ConnectionError once the other end has gone."""

    _PASSES_FDS: ClassVar[bool] = False

    def __init__(self, link: socket.socket, address: str) -> None:
        self.address = address
        self._link = link
        # Given the socket itself, the loop describes it in an error at each change of watch.
        self._fd = link.fileno()
        self._loop = asyncio.get_running_loop()
        self._decoder = Unmarshaller(None, link, False)
        self._serial = 0
        self._awaited: dict[int, tuple[_Batch, int]] = {}
        self._unsent = bytearray()
        # How long the last few replies took each, and when the wait for the next began.
        self._paces = deque([0.0], maxlen=3)
        self._waiting_since = 0.0
        self._window = WINDOW
        self.closed = False
        self.on_message: Callable[[Message], None] | None = None
        self.on_close: Callable[[], None] | None = None
        self._listen()

    @classmethod
    async def to_peer(cls, address: str, deadline: Deadline) -> Self:
        link = socket.socket(socket.AF_UNIX)
        link.setblocking(False)
        try:
            async with asyncio.timeout(deadline.remaining):
                await _authenticate(link, socket_path(address), fds=cls._PASSES_FDS)
        except BaseException:
            link.close()
            raise
        return cls(link, address)

    @classmethod
    async def to_bus(cls, address: str, deadline: Deadline) -> Self:
        connection = await cls.to_peer(address, deadline)
        try:
            await connection.ask_bus("Hello", deadline)
        except BaseException:
            connection.close()
            raise
        return connection

    async def ask_bus(self, member: str, deadline: Deadline, *arguments: str) -> Any:
        call = bus_call(member, *arguments)
        return (await self.gather(BUS, [call], deadline))[0]

    async def gather(
        self, destination: str | None, calls: Sequence[Call], deadline: Deadline
    ) -> list[Any]:
        """Send the calls at once. A reply is an ErrorReply, the one value returned, or all."""
        if self.closed:
            raise ConnectionResetError
        if not calls:
            return []
        batch = _Batch(destination, calls)
        if not self._awaited:
            self._waiting_since = self._loop.time()
        try:
            self._top_up(batch)
            self._flush()
            async with asyncio.timeout(deadline.remaining):
                await batch.done
        except TimeoutError:
            raise ReplyTimeout(batch.replies) from None
        finally:
            if batch.answered < len(calls):
                for serial in batch.serials:
                    self._awaited.pop(serial, None)
        return batch.replies

    def post(self, message: Message) -> None:
        """Send a reply or a signal."""
        message.serial = self._next_serial()
        self._unsent += message._marshall(False)
        self._flush()

    def close(self) -> None:
        if self.closed:
            return
        self.closed = True
        self._loop.remove_reader(self._fd)
        self._loop.remove_writer(self._fd)
        self._link.close()
        for batch, _ in self._awaited.values():
            if not batch.done.done():
                batch.done.set_exception(ConnectionResetError())
        if self.on_close:
            self.on_close()

    def _top_up(self, batch: _Batch) -> None:
        for index in range(
            len(batch.serials), min(len(batch.calls), batch.answered + self._window)
        ):
            serial = self._next_serial()
            self._awaited[serial] = (batch, index)
            batch.serials.append(serial)
            self._queue(batch.destination, batch.calls[index], serial)

    def _queue(self, destination: str | None, call: Call, serial: int) -> None:
        self._unsent += _encode(destination, call, serial)

    def _next_serial(self) -> int:
        self._serial = self._serial % 0xFFFFFFFF + 1
        return self._serial

    def _flush(self) -> None:
        if self.closed or not self._unsent:
            return
        try:
            with contextlib.suppress(BlockingIOError):
                del self._unsent[: self._link.send(self._unsent)]
        except OSError:
            self.close()
            return
        if self._unsent:
            self._loop.add_writer(self._fd, self._resume)

    def _resume(self) -> None:
        self._loop.remove_writer(self._fd)
        self._flush()

    def _listen(self) -> None:
        if not self.closed:
            self._loop.add_reader(self._fd, self._receive)

    def _receive(self) -> None:
        if self.closed:
            return
        try:
            # Bounded, so that one talkative peer cannot starve other requests or a deadline.
            for count in range(WINDOW // 2):
                message = self._decoder.unmarshall()
                if message is None:
                    if len(self._awaited) >= _MANY_REPLIES and self._loop.remove_reader(self._fd):
                        self._loop.call_later(_PILING_SECONDS, self._listen)
                    break
                if count < len(self._paces) and message.reply_serial:
                    self._note_pace()
                self._deliver(message)
            else:
                self._loop.call_soon(self._receive)
        except Exception:
            # End of stream or bytes that are not D-Bus: nothing after them can be trusted.
            self.close()
        self._flush()

    def _note_pace(self) -> None:
        now = self._loop.time()
        self._paces.append(now - self._waiting_since)
        self._waiting_since, pace = now, min(self._paces)
        self._window = WINDOW if pace < _SLOW_SECONDS else max(2, int(_BACKLOG_SECONDS / pace))

    def _deliver(self, message: Message) -> None:
        awaited = self._awaited.pop(message.reply_serial, None)
        if awaited is None:
            if self.on_message and not message.reply_serial:
                self._loop.call_soon(self.on_message, message)
            return
        batch, index = awaited
        body = message.body
        if message.message_type is MessageType.ERROR:
            batch.replies[index] = ErrorReply(
                message.error_name or "", str(body[0]) if body else ""
            )
        elif message.signature == "v":
            batch.replies[index] = body[0].value
        else:
            batch.replies[index] = body[0] if len(body) == 1 else body
        batch.answered += 1
        if batch.answered == len(batch.calls):
            if not batch.done.done():
                batch.done.set_result(None)
        elif len(batch.calls) > len(batch.serials) <= batch.answered + self._window // 2:
            self._top_up(batch)
            self._flush()


class ActionConnection(Connection):
    """A direct connection for calls, one at a time, whose handlers may run a nested main loop.

    libdbus deadlocks if it dispatches a connection from inside that connection's handler, and
    atk-bridge makes it do so at the next key press, if anything is queued: another call, or just
    the news that we have hung up. A reply does not tell that the handler has returned, since
    DoAction replies first.

    So each call carries two descriptors, which the app closes as it frees the call. One is our
    end of this socket, so the app sees no hang-up until then, even if we are killed. The other is
    the end of a pipe, whose closing tells us that the next call may follow.
    """

    _PASSES_FDS = True
    _PING = Call("/", "org.freedesktop.DBus.Peer", "Ping")
    _receipt: int | None = None

    @classmethod
    async def to_peer(cls, address: str, deadline: Deadline) -> Self:
        """libdbus drops descriptors that come in one read with the handshake, and then hangs up."""
        connection = await super().to_peer(address, deadline)
        try:
            await connection.gather(None, [cls._PING], deadline)
        except BaseException as fault:
            connection.close()
            if isinstance(fault, ReplyTimeout):
                raise TimeoutError from None
            raise
        return connection

    async def is_idle(self, deadline: Deadline) -> bool:
        """Whether the last call's handler has returned by the deadline."""
        while not self.closed and self._receipt is not None:
            pipe = select.poll()
            pipe.register(self._receipt)
            if pipe.poll(0):
                self._drop_receipt()
            elif deadline.expired:
                return False
            else:
                await asyncio.sleep(0.001)
        return not self.closed

    def close(self) -> None:
        self._drop_receipt()
        super().close()

    def _queue(self, destination: str | None, call: Call, serial: int) -> None:
        if call is self._PING:
            super()._queue(destination, call, serial)
            return
        assert self._receipt is None, "the last call's handler may still be running"
        self._receipt, lent = os.pipe()
        fds = [self._link.fileno(), lent]
        data = _marshall(destination, call, serial, fds)
        try:
            self._unsent += data[socket.send_fds(self._link, [data], fds) :]
        except OSError:
            self.close()
        finally:
            os.close(lent)

    def _drop_receipt(self) -> None:
        if self._receipt is not None:
            os.close(self._receipt)
            self._receipt = None


BUS = "org.freedesktop.DBus"


def bus_call(member: str, *arguments: str) -> Call:
    return Call("/org/freedesktop/DBus", BUS, member, "s" * len(arguments), arguments)


def get(path: str, interface: str, name: str) -> Call:
    return Call(path, "org.freedesktop.DBus.Properties", "Get", "ss", (interface, name))


def get_all(path: str, interface: str) -> Call:
    return Call(path, "org.freedesktop.DBus.Properties", "GetAll", "s", (interface,))


def put(path: str, interface: str, name: str, signature: str, value: object) -> Call:
    body = (interface, name, Variant(signature, value))
    return Call(path, "org.freedesktop.DBus.Properties", "Set", "ssv", body)


def _encode(destination: str | None, call: Call, serial: int) -> bytes:
    path, interface, member, signature, body = call
    if signature in _PLAIN_QUESTIONS and member.startswith("Get"):
        # A read asks the same few questions of every object. Only the path and serial differ.
        head, middle, tail = _template(destination, len(path), interface, member, signature, body)
        return b"".join((head, serial.to_bytes(4, "little"), middle, path.encode(), tail))
    return _marshall(destination, call, serial)


@functools.lru_cache(maxsize=1024)
def _template(destination: str | None, path_length: int, *question: Any) -> tuple[bytes, ...]:
    placeholder = "/" * path_length
    encoded = _marshall(destination, Call(placeholder, *question), 1)
    start = encoded.index(placeholder.encode() + b"\0", _FIXED_HEADER)
    return encoded[:8], encoded[12:start], encoded[start + path_length :]


def _marshall(destination: str | None, call: Call, serial: int, fds: Sequence[int] = ()) -> bytes:
    message = Message(
        destination,
        call.path,
        call.interface,
        call.member,
        signature=call.signature,
        body=list(call.body),
        unix_fds=list(fds),
        serial=serial,
        validate=False,
    )
    return bytes(message._marshall(bool(fds)))


def socket_path(address: str) -> str:
    """Only local sockets: an app names its own address, and must not send us elsewhere."""
    for choice in address.split(";"):
        transport, _, options = choice.partition(":")
        for option in options.split(","):
            key, _, value = option.partition("=")
            if transport == "unix" and key in ("path", "abstract"):
                return ("\0" if key == "abstract" else "") + unquote(value)
    raise ConnectionError(f"not a local D-Bus address: {address!r}")


async def _authenticate(link: socket.socket, path: str, *, fds: bool) -> None:
    loop = asyncio.get_running_loop()

    async def exchange(line: str) -> bytes:
        await loop.sock_sendall(link, f"{line}\r\n".encode())
        answer = b""
        while not answer.endswith(b"\n") and (more := await loop.sock_recv(link, 256)):
            answer += more
        return answer

    await loop.sock_connect(link, path)
    uid = str(os.geteuid()).encode().hex()
    if not (await exchange(f"\0AUTH EXTERNAL {uid}")).startswith(b"OK"):
        raise ConnectionRefusedError("the bus did not accept this user")
    if fds and not (await exchange("NEGOTIATE_UNIX_FD")).startswith(b"AGREE_UNIX_FD"):
        raise ConnectionRefusedError("the peer takes no file descriptors")
    await loop.sock_sendall(link, b"BEGIN\r\n")
