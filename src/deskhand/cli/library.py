"""The helper process of libdeskhand, whose standard input is a socket to the C program.

The helper greets. Each request is then three fields, each ended by NUL: the program's folder, the
handle's options and the request itself. The answer is lines: an empty one every second, `!` before
a command that changes something, and last the envelope. The library and this package are installed
separately, so a change to any of this needs a new greeting.
"""

import contextlib
import fcntl
import json
import os
import select
import signal
import socket
import sys
import threading
from collections.abc import Callable, Iterator, Mapping
from typing import Any

from deskhand.core.errors import Delivery, Json, explain, invalid
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import Envelope, failure, render, success
from deskhand.spec import COMMANDS
from deskhand.spec.model import Spec
from deskhand.spec.shared import OPTIONS
from deskhand.spec.validation import require_callable

assert sys.platform != "win32"

# Runs a command as the command line does.
Perform = Callable[[Caller, Spec, Mapping[str, object]], object]

_GREETING = b"libdeskhand 1\n"
_ABOUT_TO_CHANGE = b"!\n"
_BEAT_SECONDS = 1
_EXAMPLE = 'A request is like {"command": "click", "args": {"ref_id": "button=\\"Save\\""}}.'


def serve(perform: Perform) -> int:
    # A pipe of the program's that stayed open here would never come to its end.
    for name in os.listdir("/dev/fd"):
        if int(name) > 2:
            with contextlib.suppress(OSError):
                os.close(int(name))
    try:
        link = socket.socket(fileno=_set_aside_input())
    except OSError:
        raise invalid("This option is for libdeskhand", "See docs/c.md.") from None
    with link, contextlib.suppress(ConnectionError):
        link.sendall(_GREETING)
        fields = _fields(link)
        for folder, options, request in zip(fields, fields, fields, strict=False):
            with _beating(link):
                envelope = _answer(
                    perform, folder, options, request, lambda: link.sendall(_ABOUT_TO_CHANGE)
                )
                line = render(envelope).encode(errors="backslashreplace")
            link.sendall(line + b"\n")
    return 0


def _set_aside_input() -> int:
    """Move the socket to where no command reads it, prints to it or hands it to a child."""
    moved = fcntl.fcntl(0, fcntl.F_DUPFD_CLOEXEC, 3)
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    if sys.stderr is None:
        # The program has none, so the descriptor that was just opened has taken its number.
        sys.stderr = sys.stdout
    else:
        os.close(nothing)
    return moved


def _fields(link: socket.socket) -> Iterator[bytes]:
    parts: list[bytes] = []
    while chunk := link.recv(64 * 1024):
        *ends, rest = chunk.split(b"\0")
        for end in ends:
            yield b"".join([*parts, end])
            parts.clear()
        parts.append(rest)


@contextlib.contextmanager
def _beating(link: socket.socket) -> Iterator[None]:
    """Tell the program that we are at work. If it has gone, stop as the CLI does on Ctrl+C."""
    done, watched = socket.socketpair()

    def beat() -> None:
        with contextlib.suppress(ConnectionError):
            # The program says nothing during a call, so anything to read from it is its end.
            while not (ready := select.select([link, watched], [], [], _BEAT_SECONDS)[0]):
                link.sendall(b"\n")
            if watched in ready:
                return
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)

    thread = threading.Thread(target=beat, daemon=True)
    thread.start()
    try:
        yield
    finally:
        done.close()
        thread.join()
        watched.close()


def _answer(
    perform: Perform, folder: bytes, options: bytes, request: bytes, warn: Callable[[], None]
) -> Envelope:
    word, delivery = "unknown", Delivery.NOT_DELIVERED
    try:
        fields = _object(request, "The request", ["command", "args", "session"])
        command = _command(fields.get("command"))
        word = command.word
        given = _arguments(command, fields.get("args"))
        chosen = _object(options, "The handle's options", [option.name for option in OPTIONS])
        caller = Caller(chosen, os.environ).in_session(fields.get("session"))
        _enter(folder)
        if command.mutates:
            warn()
            delivery = Delivery.UNKNOWN
        return success(word, perform(caller, command, given))
    except Exception as fault:
        return failure(word, explain(fault, delivery))


def _object(text: bytes, subject: str, keys: list[str]) -> Json:
    try:
        # A path need not be UTF-8. Any other text is checked with its argument.
        fields = json.loads(text.decode(errors="surrogateescape"))
    except (ValueError, RecursionError) as fault:
        raise invalid(f"{subject} cannot be read as JSON: {fault}", _EXAMPLE) from None
    return _only(keys, fields, subject)


def _only(keys: list[str], fields: Any, subject: str) -> Json:
    """A key that is misspelt must not pass for one that was left out, least of all a limit."""
    known = f"The keys are: {', '.join(keys) or 'none'}."
    if not isinstance(fields, dict):
        raise invalid(f"{subject} must be a JSON object", known)
    if unknown := sorted(fields.keys() - keys):
        raise invalid(f"{subject} may not have the key {unknown[0]!r}", known)
    return fields


def _command(name: object) -> Spec:
    if not isinstance(name, str):
        raise invalid('The request needs a "command"', _EXAMPLE)
    if name not in COMMANDS:
        raise invalid(f"Unknown command {name!r}", "`deskhand --help` lists the commands.")
    require_callable(COMMANDS[name])
    return COMMANDS[name]


def _arguments(command: Spec, given: object) -> Json:
    keys = [arg.name for arg in command.args if arg.name != "stdin"]
    return _only(keys, {} if given is None else given, f"The arguments of {command.name}")


def _enter(folder: bytes) -> None:
    """Relative paths mean what they mean to the program at this moment."""
    try:
        os.chdir(folder)
    except OSError:
        raise invalid(
            "The program's working folder cannot be entered", "Change to one that exists."
        ) from None
