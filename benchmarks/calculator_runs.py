"""How often 11+22 comes out as 33 with no waits between the keys.

.venv/bin/python -m benchmarks.calculator_runs [RUNS]
"""

import subprocess
import sys
import time

from tests.harness import APPS, new_user


def main(runs="100"):
    with new_user(desktop=False) as user:
        user.ok("alias", user.folder / "bin")
        env = user.env | {"PATH": f"{user.folder / 'bin'}:{user.env['PATH']}"}
        start = time.perf_counter()
        loop = [sys.executable, APPS / "tutorial_loop.py", runs]
        right = int(subprocess.check_output(loop, env=env))
        print(f"{right} of {runs} right, {(time.perf_counter() - start) / int(runs):.1f} s a run")
    return int(right != int(runs))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
