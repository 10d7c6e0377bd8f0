"""A fleet on a cluster of two nodes, on loopback."""

import signal
import subprocess

import pytest

from deskhand.host import processes
from tests.fleet.running import (
    assert_cleared_away,
    assert_nothing_left,
    driver,
    held,
    outcomes,
    script,
)


@pytest.fixture
def address(user):
    with script(user, "two_nodes.py", user.folder, stdin=subprocess.PIPE) as cluster:
        yield cluster.stdout.readline().decode().strip()
        cluster.communicate(timeout=60)
    assert_nothing_left(user)


def node_of(said):
    return next(each.process for each in processes.ancestry(said["pid"]) if each.comm == "raylet")


@pytest.mark.extended
def test_the_tasks_of_a_killed_node_are_reported_or_rerun(user, address):
    # The head holds one desktop and the other node two, so each caller has one on that node.
    with driver(user, "hold", "hold", address=address) as reporting:
        first = held(user, 2)
        with driver(user, "hold", address=address, retries=1) as rerunning:
            everyone = held(user, 3)
            [latest] = everyone.keys() - first.keys()
            node = node_of(everyone[latest])
            doomed = {name for name, said in everyone.items() if node_of(said) == node}
            assert len(doomed) == 2

            processes.send(node, signal.SIGKILL)
            for name in doomed:
                assert_cleared_away(user, name, everyone[name])
            (user.home / "release").touch()
            lost, spared = sorted(outcomes(reporting), key=lambda each: each["status"])
            [rerun] = outcomes(rerunning)

    assert (lost["status"], lost["value"], lost["attempts"]) == ("lost", None, 1)
    assert lost["error"].startswith("The worker was lost: ")
    assert (spared["status"], spared["attempts"]) == ("ok", 1)
    assert (rerun["status"], rerun["attempts"]) == ("ok", 2)
    assert rerun["value"]["desktop"] not in everyone
    for value in (spared["value"], rerun["value"]):
        assert (value["before"], value["after"], value["windows"]) == ("", value["desktop"], 1)

    # What is left of the cluster still works, also for a caller who has joined it already.
    with driver(user, "hangs", own_connection=address, timeout_ms=1500, retries=1) as child:
        [late] = outcomes(child)
    assert (late["status"], late["attempts"]) == ("timeout", 1)
    assert late["error"] == "The function did not return within 1500 ms"
