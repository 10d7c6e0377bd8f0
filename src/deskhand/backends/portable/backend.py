"""The parts of the portable back end, put together."""

import asyncio
from collections.abc import Mapping

from deskhand.backends.portable.actor import PortableActor
from deskhand.backends.portable.directory import PortableDirectory
from deskhand.backends.portable.input import PortableInput
from deskhand.backends.portable.link import Workers
from deskhand.backends.portable.reader import PortableReader
from deskhand.backends.portable.screen import PortableScreen
from deskhand.backends.portable.services import PortableServices


class PortableBackend:
    def __init__(self, env: Mapping[str, str]) -> None:
        # The end of a Windows or macOS session ends the engine with it.
        self.gone = asyncio.Event()
        self._eyes, self._hands = Workers(env), Workers(env)
        self.directory = PortableDirectory(env, self._eyes)
        self.reader = PortableReader(self._eyes)
        self.actor = PortableActor(self.reader)
        self.input = PortableInput(self._hands, self.reader)
        self.screen = PortableScreen(self._eyes)
        self.services = PortableServices(env)

    @property
    def attached(self) -> bool:
        return self._eyes.started or self._hands.started

    async def close(self) -> None:
        self.services.close()
        await asyncio.gather(self._eyes.close(), self._hands.close())
