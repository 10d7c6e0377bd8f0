"""The task suite: .venv/bin/python -m benchmarks.tasks [--runs N] [--verbose] [NAME...]

A task tries a few commands through the command line. A job is a whole piece of work, through MCP.
"""

import importlib
import pkgutil
import time

from benchmarks.tasks import jobs, suite  # noqa: F401  (importing it registers the tasks)
from benchmarks.tasks.agent import TASKS, Agent
from benchmarks.tasks.mcp_agent import JOBS, McpAgent
from tests.harness import new_user
from tests.mcp.connection import connect

for _module in pkgutil.iter_modules(jobs.__path__, f"{jobs.__name__}."):
    importlib.import_module(_module.name)


def run_once(name, make_agent=Agent):
    """On a fresh desktop. Returns the agent, and the seconds from launch to verdict."""
    function, real_input = TASKS[name]
    with new_user(desktop=True) as user:
        return _timed(function, make_agent(user, real_input))


def run_job(name, log=None):
    """As `run_once`. The server has --allow-exec, so that `launch` can name the file to open."""
    with new_user(desktop=True) as user, connect(user, "--allow-exec") as connection:
        return _timed(JOBS[name].function, McpAgent(user, connection, log))


def _timed(function, agent):
    start = time.perf_counter()
    function(agent)
    return agent, time.perf_counter() - start
