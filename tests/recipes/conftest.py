import pytest

from tests.recipes.folders import Root


@pytest.fixture
def root(tmp_path):
    return Root(tmp_path)
