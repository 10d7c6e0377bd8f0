import pytest

from tests.engine.memory.clock import Clock
from tests.engine.memory.desktop import MemoryDesktop


@pytest.fixture
def clock():
    # Not the `monkeypatch` fixture, which may outlive this one: real time must be back at the end.
    with pytest.MonkeyPatch.context() as patch:
        virtual = Clock()
        virtual.install(patch)
        yield virtual
        virtual.close()


@pytest.fixture
def desktop(clock, tmp_path, monkeypatch):
    """An engine on an empty in-memory desktop."""
    memory = MemoryDesktop(clock, tmp_path, monkeypatch)
    yield memory
    memory.close()
