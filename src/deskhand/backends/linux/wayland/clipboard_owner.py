"""The Wayland clipboard owner: a process that lasts until another takes over."""

import asyncio
import contextlib
import os
import threading
from collections.abc import Callable

from deskhand.backends.linux.clipboard.handover import take_over
from deskhand.backends.linux.wayland.data_control import DataControl
from deskhand.core.deadline import Deadline

_START_MS = 20_000
_PARTING_SECONDS = 2


async def serve(offers: dict[str, bytes], confirm: Callable[[], None]) -> None:
    pastes: list[threading.Thread] = []

    def send(mime_type: str, pipe: int) -> None:
        # A thread for each, since a program may ask and never read.
        paste = threading.Thread(
            target=_write, args=(pipe, offers.get(mime_type, b"")), daemon=True
        )
        pastes[:] = [*filter(threading.Thread.is_alive, pastes), paste]
        paste.start()

    deadline = Deadline(_START_MS)
    async with DataControl.open(os.environ, deadline) as selection:
        selection.own(list(offers), {0: ("sh", send), 1: ("", selection.wire.close)})
        await selection.wire.sync(deadline)
        confirm()
        await selection.wire.ended.wait()
    # A paste that is under way may finish.
    for paste in pastes:
        paste.join(_PARTING_SECONDS)


def _write(pipe: int, data: bytes) -> None:
    os.set_blocking(pipe, True)
    with contextlib.suppress(BrokenPipeError), open(pipe, "wb") as file:
        file.write(data)


if __name__ == "__main__":
    asyncio.run(serve(*take_over()))
