"""The task suite: .venv/bin/python -m benchmarks.tasks [--runs N] [TASK...]"""

import time

from benchmarks.tasks import suite  # noqa: F401  (importing it registers the tasks)
from benchmarks.tasks.agent import TASKS, Agent
from tests.harness import new_user


def run_once(name, make_agent=Agent):
    """On a fresh desktop. Returns the agent, and the seconds from launch to verdict."""
    function, real_input = TASKS[name]
    with new_user(desktop=True) as user:
        agent, start = make_agent(user, real_input), time.perf_counter()
        function(agent)
        return agent, time.perf_counter() - start
