"""The conformance suite and three tasks of the task suite, on sway."""

import pytest

from benchmarks.tasks import TASKS, Agent
from tests.wayland.shared import SUITE_TASKS, inside, sway_user, verdicts


class SwayAgent(Agent):
    def _pointer_and_focus(self):
        """Sway does not tell where the pointer is."""
        return inside(self.user, "sh", "-c", "swaymsg -t get_seats | grep '\"focus\"'")


def test_every_conformance_check_passes():
    with sway_user() as user:
        assert verdicts(user) == {}


@pytest.mark.parametrize("name", SUITE_TASKS)
def test_task(name):
    task, real_input = TASKS[name]
    with sway_user() as user:
        agent = SwayAgent(user, real_input)
        task(agent)
        assert agent.sent_real_input == real_input
