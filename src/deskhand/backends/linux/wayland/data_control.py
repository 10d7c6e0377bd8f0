"""The clipboard through the data-control protocol, which needs neither a window nor the focus."""

import asyncio
import contextlib
import os
from collections.abc import AsyncIterator, Mapping

from deskhand.backends.linux.clipboard.formats import MAX_BYTES, silent_owner, too_large
from deskhand.backends.linux.wayland.wire import Descriptor, Events, NewId, Wire
from deskhand.core.deadline import Deadline

# The standard one is wlroots' under a new name.
MANAGERS = ("ext_data_control_manager_v1", "zwlr_data_control_manager_v1")
_CREATE_SOURCE, _GET_DEVICE = 0, 1
_SET_SELECTION = _OFFER = _RECEIVE = 0


class DataControl:
    def __init__(self, wire: Wire) -> None:
        self.wire = wire
        self._offers: dict[int, list[str]] = {0: []}
        self._current = 0
        self._manager = wire.bind(wire.offered(*MANAGERS)[0])
        events: Events = {0: ("u", self._introduce), 1: ("u", self._select)}
        seat = wire.bind(wire.offered("wl_seat")[0])
        self._device = wire.request(self._manager, _GET_DEVICE, NewId(events), seat)

    @classmethod
    @contextlib.asynccontextmanager
    async def open(cls, env: Mapping[str, str], deadline: Deadline) -> AsyncIterator["DataControl"]:
        """On a connection of its own, so that the engine is not told of every copy."""
        with contextlib.closing(await Wire.open(env, deadline)) as wire:
            selection = cls(wire)
            await wire.sync(deadline)
            yield selection

    @property
    def offer(self) -> int:
        """What the clipboard holds now, or 0. An offer's content never changes."""
        return self._current

    def types(self, offer: int) -> list[str]:
        return self._offers[offer]

    async def receive(self, offer: int, mime_type: str, deadline: Deadline) -> bytes:
        ours, theirs = os.pipe()
        self.wire.request(offer, _RECEIVE, mime_type, Descriptor(theirs))
        reader = asyncio.StreamReader()
        pipe, _ = await asyncio.get_running_loop().connect_read_pipe(
            lambda: asyncio.StreamReaderProtocol(reader), os.fdopen(ours, "rb", buffering=0)
        )
        try:
            await self.wire.sync(deadline)
            async with asyncio.timeout(deadline.remaining):
                await reader.readexactly(MAX_BYTES + 1)
        except asyncio.IncompleteReadError as end:
            return end.partial
        except TimeoutError:
            raise silent_owner() from None
        finally:
            pipe.close()
        raise too_large()

    def own(self, mime_types: list[str], events: Events) -> None:
        source = self.wire.request(self._manager, _CREATE_SOURCE, NewId(events))
        for mime_type in mime_types:
            self.wire.request(source, _OFFER, mime_type)
        self.wire.request(self._device, _SET_SELECTION, source)

    def clear(self) -> None:
        self.wire.request(self._device, _SET_SELECTION, 0)

    def _introduce(self, offer: int) -> None:
        self._offers[offer] = []
        self.wire.listen(offer, {0: ("s", self._offers[offer].append)})

    def _select(self, offer: int) -> None:
        self._current = offer
