"""Each call runs on a thread of its own, so an app that hangs holds up no other."""

import contextlib
import os
import signal
import sys
import threading
from typing import Any

import msgspec

from deskhand.backends.portable.link import HEADER_BYTES, Answer, framed
from deskhand.core.errors import Code, Delivery, DeskhandError, explain


def _end_input(*_: object) -> None:
    """Leave as if the engine had gone. An exception could land in the middle of letting go."""
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())


def main() -> None:
    signal.signal(signal.SIGTERM, _end_input)
    if sys.platform != "win32":
        signal.signal(signal.SIGHUP, _end_input)
    # Whatever a library prints must stay out of the answers.
    answers = open(os.dup(sys.stdout.fileno()), "wb")  # noqa: SIM115
    os.dup2(sys.stderr.fileno(), sys.stdout.fileno())
    writing = threading.Lock()
    try:
        from deskhand.backends.portable.worker.verbs import Verbs

        verbs: Verbs | DeskhandError = Verbs()
    except ImportError as failure:
        verbs = DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"The portable back end cannot load: {failure}",
            "Install deskhand again. On Linux it takes `pip install xa11y==0.15.4`.",
        )

    def answer(number: int, verb: str, arguments: list[Any]) -> None:
        result, error = None, None
        try:
            if isinstance(verbs, DeskhandError):
                raise verbs
            result = verbs.run(verb, arguments)
        except Exception as fault:
            error = explain(fault, Delivery.NOT_DELIVERED).to_json()
        handles = 0 if isinstance(verbs, DeskhandError) else verbs.handles
        reply = Answer(number, handles, msgspec.Raw(msgspec.msgpack.encode(result)), error)
        with writing:
            answers.write(framed(reply))
            answers.flush()

    try:
        answers.write(b".")
        answers.flush()
        while header := sys.stdin.buffer.read(HEADER_BYTES):
            call = msgspec.msgpack.decode(sys.stdin.buffer.read(int.from_bytes(header, "big")))
            threading.Thread(target=answer, args=call, daemon=True).start()
    finally:
        if not isinstance(verbs, DeskhandError):
            with contextlib.suppress(Exception):
                verbs.close()
        # A thread may be stuck in a native call.
        os._exit(0)


main()
