"""Shortcuts such as the bulk read must give what asking every object everything gives."""

import asyncio

import pytest
from msgspec.structs import replace

from deskhand import backends
from deskhand.backends.linux.atspi import quirks
from deskhand.core.deadline import Deadline
from deskhand.core.tree import descend
from tests.harness import eventually

NO_SHORTCUTS = {
    "bulk_read": False,
    "gives_ids": True,
    "sole_verb_roles": (),
    "gives_all_properties": False,
}


async def outline_of(env, pid):
    backend = backends.connect(env)
    try:
        deadline = Deadline(60_000)
        apps = await backend.directory.apps(deadline, str(pid))
        [window] = await backend.directory.windows(apps, deadline)
        tree = await backend.reader.read(window, deadline)
    finally:
        await backend.close()
    assert tree.complete
    return [
        (n.address, n.role, n.name, n.native_id, n.states, n.actions, len(n.children))
        for n in descend(tree.root)
    ]


@pytest.mark.parametrize("program", ["mousepad", "gnome-calculator", "featherpad"])
def test_the_bulk_read_agrees_with_a_plain_walk(desk, monkeypatch, program):
    env = desk.env | desk.ok("desktop", "env")["env"]
    pid = desk.ok("launch", program)["pid"]
    recognise = quirks.recognise

    def agree():
        bulk = asyncio.run(outline_of(env, pid))
        with monkeypatch.context() as patch:
            patch.setattr(quirks, "recognise", lambda *a: replace(recognise(*a), **NO_SHORTCUTS))
            return len(bulk) > 80 and bulk == asyncio.run(outline_of(env, pid))

    # The app may still be laying itself out between the two reads.
    eventually(agree, seconds=10)
    desk.ok("close-app", pid)
