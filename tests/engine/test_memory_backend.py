"""The in-memory back end keeps to the protocols, and its clock to its promises."""

import asyncio
import inspect
import threading
import time
import typing

import pytest

from deskhand.backends import protocol
from tests.engine.memory.backend import MemoryBackend
from tests.engine.memory.sheet import Sheet

PROTOCOLS = {
    name: each
    for name, each in vars(protocol).items()
    if inspect.isclass(each) and typing.Protocol in each.__bases__
}


def signature(function):
    parameters = inspect.signature(function).parameters.values()
    shape = [(each.name, each.kind, each.default is each.empty) for each in parameters]
    return inspect.iscoroutinefunction(function), shape


@pytest.mark.parametrize("name", PROTOCOLS)
def test_it_has_every_member_of_the_protocol(name):
    backend = MemoryBackend()
    part = {"backend": backend, "sheet": Sheet(), **vars(backend), **vars(backend.services)}[
        name.lower()
    ]
    members = {key: each for key, each in vars(PROTOCOLS[name]).items() if key[0] != "_"}
    assert members
    for key, member in members.items():
        assert hasattr(part, key), key
        if inspect.isfunction(member):
            assert signature(getattr(type(part), key)) == signature(member), key


def test_the_clock_jumps_to_the_next_timer(clock):
    began = time.monotonic()
    clock.run(asyncio.sleep(86_400))
    assert time.monotonic() - began == clock.now == 86_400


def test_the_clock_stands_still_while_a_thread_works(clock):
    async def work():
        async with asyncio.timeout(5):
            await asyncio.to_thread(threading.Event().wait, 0.05)

    clock.run(work())
    assert clock.now == 0


def test_a_deadlock_fails_the_test(clock):
    with pytest.raises(AssertionError, match="Deadlock"):
        clock.run(asyncio.Event().wait())
