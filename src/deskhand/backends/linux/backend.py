"""The parts of the Linux back end, put together."""

import asyncio
from collections.abc import Mapping

from deskhand.backends.linux.atspi.actor import AtspiActor
from deskhand.backends.linux.atspi.reader import AtspiReader
from deskhand.backends.linux.atspi.registry import Registry
from deskhand.backends.linux.directory import LinuxDirectory
from deskhand.backends.linux.services import LinuxServices
from deskhand.backends.linux.session import SessionBus
from deskhand.backends.linux.x11.input import X11Input
from deskhand.backends.linux.x11.screen import X11Screen
from deskhand.backends.linux.x11.server import XServer


class LinuxBackend:
    def __init__(self, env: Mapping[str, str]) -> None:
        self.gone = asyncio.Event()
        self._server = XServer(env, self.gone)
        self._session = SessionBus(env, self.gone)
        self._registry = Registry(env, self._session, self._server)
        self.directory = LinuxDirectory(env, self._session, self._registry, self._server)
        self.reader = AtspiReader(self._registry, self._server)
        self.actor = AtspiActor(self._registry)
        self.input = X11Input(self._server)
        self.screen = X11Screen(self._server)
        self.services = LinuxServices(env, self._session, self._server)

    @property
    def attached(self) -> bool:
        return self._server.attached or self._session.attached

    async def close(self) -> None:
        self.input.close()
        self.services.close()
        self._registry.close()
        self._session.close()
        self._server.close()
