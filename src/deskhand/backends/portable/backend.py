"""The portable back end, assembled from its parts."""

import asyncio
from collections.abc import Mapping

from deskhand.backends.portable.actor import PortableActor
from deskhand.backends.portable.directory import PortableDirectory
from deskhand.backends.portable.input import PortableInput
from deskhand.backends.portable.reader import PortableReader
from deskhand.backends.portable.screen import PortableScreen
from deskhand.backends.portable.services import PortableServices
from deskhand.backends.portable.worker_pool import WorkerPool


class PortableBackend:
    def __init__(self, env: Mapping[str, str]) -> None:
        # The end of a Windows or macOS session ends the engine with it.
        self.gone = asyncio.Event()
        self._read_workers, self._input_workers = WorkerPool(env), WorkerPool(env)
        self.directory = PortableDirectory(env, self._read_workers)
        self.reader = PortableReader(self._read_workers)
        self.actor = PortableActor(self.reader)
        self.input = PortableInput(self._input_workers, self.reader)
        self.screen = PortableScreen(self._read_workers)
        self.services = PortableServices(env)

    @property
    def attached(self) -> bool:
        return self._read_workers.started or self._input_workers.started

    async def close(self) -> None:
        self.directory.close()
        self.services.close()
        await asyncio.gather(self._read_workers.close(), self._input_workers.close())
