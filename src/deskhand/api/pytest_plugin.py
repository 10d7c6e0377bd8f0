"""The pytest fixture. pytest loads this on every run, so the API is imported only on use."""

import os
from collections.abc import Iterator

import pytest

import deskhand


@pytest.fixture
def private_desktop(tmp_path_factory: pytest.TempPathFactory) -> Iterator["deskhand.Desktop"]:
    """A deskhand.Desktop of the test's own, which ends with the test, and its apps with it."""
    # A test's snapshots must not push the user's own out of their state folder.
    env = {**os.environ, "DESKHAND_HOME": str(tmp_path_factory.mktemp("deskhand"))}
    with deskhand.Desktop.private(env=env) as desktop:
        yield desktop
