"""A fleet on this machine."""

import contextlib
import ipaddress
import os
import pty
import re
import signal
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.fleet.running import (
    assert_cleared_away,
    assert_nothing_left,
    driver,
    held,
    outcomes,
)
from tests.harness import ROOT


def all_shown(screen):
    shown = b""
    # A terminal reports its end as an error.
    with open(screen, "rb", buffering=0) as file, contextlib.suppress(OSError):
        while chunk := file.read(4096):
            shown += chunk
    return shown


def test_the_manuals_example_runs_on_loopback_alone(user):
    [example] = re.findall(r"```python\n(.*?)```", (ROOT / "docs/fleet.md").read_text(), re.DOTALL)
    calls = "trace=bind,connect,sendto,sendmsg,sendmmsg"
    watch = ("--follow-forks", "--seccomp-bpf", "-s0", "-e", calls, "-o", "calls")
    done = user.run(*watch, sys.executable, "-c", example, program="strace")
    assert done.stdout.decode().splitlines() == ["0 ok Buy milk", "1 ok Call Ada"], done.stderr
    assert b"2/2" not in done.stderr

    found = re.findall(r'inet_(?:addr|pton)\([^"]*"(.*?)"', (user.home / "calls").read_text())
    addresses = {ipaddress.ip_address(each.removeprefix("::ffff:")) for each in found}
    assert {each.is_loopback for each in addresses} == {True}, addresses
    # A name looked up through a resolver on loopback would pass the check above.
    assert "htons(53)" not in (user.home / "calls").read_text()

    for index in (0, 1):
        page = user.home / "timelines" / f"{index}.html"
        assert "data:image/png" in page.read_text()
        assert page.stat().st_mode & 0o777 == 0o600
    assert_nothing_left(user)


def test_each_way_to_end_has_its_outcome_and_the_bar_counts_them(user):
    tasks = ("raises", "crashes", "unpicklable", "unloadable", "untidy", "kills_its_worker")
    screen, terminal = pty.openpty()
    with ThreadPoolExecutor() as pool, driver(user, *tasks, retries=1, stderr=terminal) as child:
        os.close(terminal)
        drawn = pool.submit(all_shown, screen)
        results = outcomes(child)
    raised, crashed, unpicklable, unloadable, untidy, lost = results
    assert [(each["index"], each["task"]) for each in results] == list(enumerate(tasks))
    assert [(each["status"], each["value"]) for each in results[:4]] == [("failed", None)] * 4

    assert "APP_NOT_FOUND" in raised["error"]
    assert "last words\nTraceback" in raised["output"]
    assert len(raised["output"]) == 64 * 1024
    assert {event.get("command") for event in raised["trace"]} == {None, "snapshot"}
    ends = [event for event in raised["trace"] if event["event"] == "command.end"]
    assert [(end["command"], end["code"]) for end in ends] == [("snapshot", "APP_NOT_FOUND")]
    assert crashed["error"] == "The function's process ended by signal 9 before it returned"
    assert "result cannot be pickled: TypeError" in unpicklable["error"]
    assert "result cannot be unpickled here: ValueError" in unloadable["error"]
    assert (untidy["status"], untidy["value"], untidy["error"]) == ("ok", "done", None)
    assert "no trace" in untidy["output"]
    assert lost["status"] == "lost"
    assert [each["attempts"] for each in results] == [1, 1, 1, 1, 1, 2]
    assert all(text in drawn.result() for text in (b"6/6", b"4 failed", b"1 ok", b"1 lost"))
    assert_nothing_left(user)


@pytest.mark.parametrize("ending", [signal.SIGINT, signal.SIGKILL], ids=lambda each: each.name)
def test_a_caller_that_is_ended_leaves_nothing(user, ending):
    with driver(user, "hold", "hold", concurrency=1) as child:
        [(desktop, said)] = held(user, 1).items()
        child.send_signal(ending)
        assert child.wait(60) == -ending
    assert_cleared_away(user, desktop, said)
    assert_nothing_left(user)
    assert list(held(user, 1)) == [desktop]
