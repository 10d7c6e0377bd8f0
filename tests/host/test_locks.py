import contextlib
import os

import pytest

from deskhand.core.deadline import Deadline
from deskhand.core.errors import DeskhandError
from deskhand.host.locks import FileLock, locked
from tests.harness import eventually
from tests.host.system import python

HOLDER = """
import sys
from deskhand.host.locks import FileLock
print(FileLock(sys.argv[1]).try_acquire())
input()
"""
COUNTER = """
import pathlib, sys
from deskhand.core.deadline import Deadline
from deskhand.host.locks import locked
path = pathlib.Path(sys.argv[1])
print("ready")
input()
for _ in range(100):
    with locked(f"{path}.lock", Deadline(60_000), "the count"):
        path.write_text(str(int(path.read_text()) + 1))
"""


def test_a_lock_has_one_holder_and_leaves_no_file(tmp_path):
    first, second = (FileLock(str(tmp_path / "漢.lock")) for _ in range(2))
    assert [first.try_acquire(), second.try_acquire(), first.try_acquire()] == [True, False, False]
    second.release()
    assert os.listdir(tmp_path) == ["漢.lock"]
    first.release()
    assert os.listdir(tmp_path) == []


def test_a_lock_is_free_once_its_holder_is_killed(tmp_path):
    path = str(tmp_path / "lock")
    with python(HOLDER, path) as holder:
        assert holder.stdout.readline().strip() == b"True"
        with pytest.raises(DeskhandError) as raised, locked(path, Deadline(20), "it"):
            pass
        assert raised.value.details["kind"] == "lock_timeout"
    lock = FileLock(path)
    eventually(lock.try_acquire)
    lock.release()


def test_a_lock_in_a_missing_folder_is_an_error_and_not_a_wait(tmp_path):
    with pytest.raises(FileNotFoundError, match="missing"):
        FileLock(str(tmp_path / "missing" / "lock")).try_acquire()


def test_racing_processes_take_turns(tmp_path):
    count = tmp_path / "count"
    count.write_text("0")
    with contextlib.ExitStack() as stack:
        racers = [stack.enter_context(python(COUNTER, count)) for _ in range(3)]
        for racer in racers:
            racer.stdout.readline()
        for racer in racers:
            os.write(racer.stdin.fileno(), b"\n")
        assert [racer.wait() for racer in racers] == [0, 0, 0]
    assert count.read_text() == "300"
