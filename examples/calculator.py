#!/usr/bin/env python3
"""Work out a sum on GNOME Calculator by its buttons, checking the display after every key.

    python3 examples/calculator.py '12*(3+4)'

It needs only the standard library. It calls `agent-desktop-run`, which `deskhand alias DIR`
writes and which starts a private desktop; `--tool deskhand` acts on the current one instead.
"""

import argparse
import json
import subprocess
import sys

APP = "gnome-calculator"
KEY_CAPS = str.maketrans("*/-", "×÷−")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("sum", nargs="?", default="11+22")
    parser.add_argument("--tool", default="agent-desktop-run")
    options = parser.parse_args()

    def call(*words: str) -> dict:
        done = subprocess.run([options.tool, *words], capture_output=True, text=True, check=False)
        envelope = json.loads(done.stdout)
        if not envelope["ok"]:
            error = envelope["error"]
            sys.exit(f"{error['code']}: {error['message']}\n{error.get('suggestion', '')}")
        return envelope["data"]

    def find(role: str, *filters: str) -> str:
        match = call("find", "--app", APP, "--role", role, *filters, "--first")["match"]
        return match["ref_id"] if match else sys.exit(f"The calculator has no {role} {filters}")

    call("launch", APP)
    display = find("textfield")
    call("clear", display)
    typed = ""
    for key in options.sum.replace(" ", "").translate(KEY_CAPS):
        call("click", find("button", "--name", key, "--exact"))
        typed += key
        call("wait", "--element", display, "--predicate", "value", "--value", typed)
        print(f"pressed {key}  the display reads {typed}")

    # The answer is whatever takes the sum's place.
    call("click", find("button", "--name", "=", "--exact"), "--wait-for-gone", f"textfield:{typed}")
    print(f"pressed =  the display reads {call('get', display)['value']}")


if __name__ == "__main__":
    main()
