"""Each task of the suite, and each job that is marked for CI, once."""

import pytest

from benchmarks.tasks import JOBS, TASKS, run_job, run_once

# Slow, and other tests take the same routes in the same apps.
EXTENDED = ("calc_sum", "writer_bold", "calculator_keys", "gtk4_row_9000")


@pytest.mark.parametrize(
    "name", [pytest.param(e, marks=pytest.mark.extended if e in EXTENDED else ()) for e in TASKS]
)
def test_task(name):
    agent, _ = run_once(name)
    assert TASKS[name][1] or not agent.sent_real_input


@pytest.mark.parametrize("name", [name for name, job in JOBS.items() if job.in_ci])
def test_job(name):
    """The job's own assertions judge it."""
    run_job(name)
