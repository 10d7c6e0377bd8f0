import argparse
import statistics
import sys
import traceback

from benchmarks.tasks import TASKS, run_once

parser = argparse.ArgumentParser(description="Run each task on a fresh private desktop.")
parser.add_argument("--runs", type=int, default=10)
parser.add_argument("tasks", nargs="*", default=list(TASKS))
options = parser.parse_args()

all_passed = True
print("| task | passed | calls | seconds | real input |\n|---|---|---|---|---|")
for name in options.tasks:
    passes = []
    for _ in range(options.runs):
        try:
            passes.append(run_once(name))
        except Exception:
            traceback.print_exc()
            all_passed = False
    calls = passes[0][0].calls if passes else "-"
    seconds = f"{statistics.median(seconds for _, seconds in passes):.1f}" if passes else "-"
    real_input = "yes" if any(agent.sent_real_input for agent, _ in passes) else "no"
    score = f"{len(passes)}/{options.runs}"
    print(f"| {name} | {score} | {calls} | {seconds} | {real_input} |", flush=True)
sys.exit(not all_passed)
