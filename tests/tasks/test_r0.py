"""A seeded part of R0, and two subjects that show that it can be failed."""

import json
import subprocess
import sys

import pytest

from tests.harness import ROOT


def r0(*argv):
    command = [sys.executable, "-m", "benchmarks.r0", "--json", *map(str, argv)]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert done.stderr == ""
    found = json.loads(done.stdout)
    assert done.returncode == bool(found["misses"])
    return found["rows"], found["misses"]


def test_everything_is_restored_and_journaled():
    rows, misses = r0("--plans", 4, "--sample", 300)
    assert misses == []
    assert len(rows) == 1 + 1 + 3 * 4
    assert rows["all"]["injections"] > 300


@pytest.mark.parametrize("subject", ["naive", "unsynced"])
def test_a_control_fails(subject):
    rows, _ = r0("--subject", subject, "--plans", 0, "--sample", 40)
    assert 0 < rows["all"]["restored"] < rows["all"]["injections"]
