"""The process that gives a private desktop a keyboard and a pointer, and never uses them.

With no devices, a headless compositor gives no window the keyboard, and apps would miss the first
input while they take up a device that has just appeared.
"""

import asyncio
import os

from deskhand.backends.linux.wayland.compositor import Compositor
from deskhand.backends.linux.wayland.virtual import VirtualDevices
from deskhand.core.deadline import Deadline

_START_MS = 20_000


async def main() -> None:
    gone = asyncio.Event()
    await VirtualDevices(Compositor(os.environ, gone)).connect(Deadline(_START_MS))
    print("ready", flush=True)
    await gone.wait()


if __name__ == "__main__":
    asyncio.run(main())
