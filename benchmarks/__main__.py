"""python -m benchmarks [NAME]...: every figure of docs/performance.md, or those of some parts."""

import subprocess
import sys

# Each prints its table, and exits with 1 if it misses a target.
PARTS = {
    "snapshots": ["docs/snapshots.svg"],
    "commands": [],
    "steps": [],
    "silent_changes": [],
    "calculator_runs": [],
    "tasks": [],
    "replay": [],
    "tokens": [],
    "names": [],
    "ocr": [],
    "cleanup": [],
    "r0": [],
    "r0_desktop": [],
    "sandbox": [],
    "soak": [],
    "truth": [],
    "fleet": [],
}

chosen = sys.argv[1:] or list(PARTS)
if unknown := set(chosen) - PARTS.keys():
    sys.exit(f"There is no part {min(unknown)!r}. There are: {', '.join(PARTS)}.")
missed = []
for name in chosen:
    print(f"\n## {name}\n", flush=True)
    if subprocess.call([sys.executable, "-m", f"benchmarks.{name}", *PARTS[name]]):
        missed.append(name)
sys.exit(f"A target was missed in: {', '.join(missed)}." if missed else 0)
