"""The worker's main loop. Each call has a thread, so an app that hangs holds up no other."""

import contextlib
import os
import signal
import sys
import threading
from typing import Any

import msgspec

from deskhand.backends.portable.worker_pool import HEADER_BYTES, Answer, framed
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
        from deskhand.backends.portable.worker.methods import Methods

        methods: Methods | DeskhandError = Methods()
    except ImportError as failure:
        methods = DeskhandError(
            Code.PLATFORM_NOT_SUPPORTED,
            f"The portable back end cannot load: {failure}",
            "Install deskhand again. On Linux it takes `pip install xa11y==0.15.4`.",
        )

    def answer(number: int, method: str, arguments: list[Any]) -> None:
        result, error = None, None
        try:
            if isinstance(methods, DeskhandError):
                raise methods
            result = methods.run(method, arguments)
        except Exception as fault:
            error = explain(fault, Delivery.NOT_DELIVERED).to_json()
        handles = 0 if isinstance(methods, DeskhandError) else methods.handles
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
        if not isinstance(methods, DeskhandError):
            with contextlib.suppress(Exception):
                methods.close()
        # A thread may be stuck in a native call.
        os._exit(0)


main()
