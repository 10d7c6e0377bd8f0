"""Each task of the suite, once."""

import pytest

from benchmarks.tasks import TASKS, run_once


@pytest.mark.parametrize("name", TASKS)
def test_task(name):
    agent, _ = run_once(name)
    assert TASKS[name][1] or not agent.sent_real_input
