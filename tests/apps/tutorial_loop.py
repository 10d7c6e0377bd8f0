"""What a program written for agent-desktop does: 11+22, with no waits between the keys.

Usage: tutorial_loop.py RUNS. Prints how many of the runs gave 33.
"""

import json
import subprocess
import sys

FIND = ["find", "--app", "gnome-calculator", "--first", "--role"]


def call(*words):
    return json.loads(subprocess.run(["agent-desktop-run", *words], capture_output=True).stdout)


def run():
    call("clear", call(*FIND, "textfield")["data"]["match"]["ref_id"])
    for key in "11+22=":
        call("click", call(*FIND, "button", "--name", key, "--exact")["data"]["match"]["ref_id"])
    display = call(*FIND, "textfield")["data"]["match"]["ref_id"]
    wait = ["--element", display, "--predicate", "value", "--value", "33", "--timeout", "3000"]
    return call("wait", *wait)["ok"]


call("launch", "gnome-calculator")
print(sum(run() for _ in range(int(sys.argv[1]))))
