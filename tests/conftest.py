import signal

import pytest
from hypothesis import settings

from tests.harness import new_user

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")
# A shell's background job ignores Ctrl-C, and the programs under test would inherit that.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def user():
    """A user with no desktop at all."""
    with new_user(desktop=False) as someone:
        yield someone


@pytest.fixture(scope="module")
def desk():
    """A user on a private desktop, which the tests of one module share."""
    with new_user(desktop=True) as someone:
        yield someone
