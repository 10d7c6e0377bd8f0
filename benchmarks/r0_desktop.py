"""python -m benchmarks.r0_desktop [--toolkit NAME]... [--plans N] [--points N] [--json]

R0 for steps on the desktop. Plans change files, controls, a window and the clipboard. Each is
failed by an assertion at every step, and its runner or its engine is killed at points from its
first step to the end of its rollback. The app, the X server and the disk say what is left.

The control is a killed runner with `recover` alone, which by design leaves the app as it is.
Exits with 1 unless every injection was restored and journaled, and the control failed.
"""

import argparse
import contextlib
import json
import os
import random
import signal
import sqlite3
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

from benchmarks.r0 import trees
from deskhand.core.errors import DeskhandError
from tests.harness import PATIENCE, new_user, open_app
from tests.settings_form import IMPOSSIBLE, Settings

TOOLKITS = ("gtk3", "gtk4", "qt6")
CONTROL = "control: recover alone"
_POLL_SECONDS = 0.001


def mixed_steps(form, seed):
    """Each has as its id the fact that it changes. Some facts are changed twice."""
    steps = {
        "b.txt": {"kind": "fs.write", "path": "b.txt", "content": "changed\n"},
        "run.sh": {"kind": "fs.move", "from": "run.sh", "to": "work/run.sh"},
        "photo.jpg": {"kind": "fs.delete", "path": "photo.jpg"},
        "name": form.step("ui.set-value", "textfield:Name", value="Grace"),
        "name+": form.step("ui.type", "textfield:Name", text=" 世界"),
        "volume": form.step("ui.set-value", "slider", value="37"),
        "agree": form.step("ui.check", "checkbox:Agree"),
        "size": form.step("ui.check", "radiobutton:Large"),
        "fruit": form.step("ui.select", "combobox", value="Cherry"),
        "total": form.adding(1),
        "position": form.step("window.move", x=90, y=70),
        "extent": form.step("window.resize", width=700, height=650),
        "clipboard": {"kind": "clipboard.set", "text": "from the task"},
    }
    if not form.has_radio_buttons():
        del steps["size"]
    order = random.Random(seed).sample(list(steps), len(steps))
    return [steps[name] | {"id": name} for name in order]


def failing_at(steps, index):
    step = steps[index]
    return [
        *steps[:index],
        step | {"post": [*step.get("post", ()), IMPOSSIBLE]},
        *steps[index + 1 :],
    ]


class Trial:
    """From a fresh form and a fresh tree."""

    def __init__(self, form, steps):
        self.form, self.steps = form.reset(), steps
        self.root = Path(tempfile.mkdtemp(dir=form.user.folder))
        trees.plant(self.root)
        form.run("clipboard-set", text="from a person")
        form.do("move-window", x=200, y=120)
        self.start = self.facts()
        self.plan = self.root.with_suffix(".json")
        self.plan.write_text(json.dumps(form.plan(*steps)))

    def facts(self):
        return self.form.everything() | trees.picture(self.root)

    def residue(self):
        return trees.differences(self.start, self.facts())

    def entries(self):
        return self.form.run("journal", root=str(self.root), limit=500)["entries"]

    def fail(self, index):
        """What is left, and whether the journal tells it."""
        with contextlib.suppress(DeskhandError):
            self.form.run("run", plan=str(self.plan), root=str(self.root), mode="apply")
        entries, ids = self.entries(), [step["id"] for step in self.steps]
        failed = [each["step"] for each in entries if each["event"] == "failed"]
        told = failed == [ids[index]] and set(ids[: index + 1]) <= _steps_in(entries)
        return self.residue(), told and self._is_closed()

    def kill(self, victim, entry, *, undo=True):
        """Once the task has so many entries. None if it ended first."""
        form = self.form
        engine = form.run("status")["engine"]["pid"]
        path = form.user.home / ".deskhand/journal.sqlite3"
        with contextlib.closing(sqlite3.connect(path, timeout=PATIENCE)) as journal:
            newest = "SELECT max(seq) FROM events"
            [(before,)] = journal.execute(newest)
            runner = form.user.background("run", self.plan, "--root", self.root, "--mode", "apply")
            while journal.execute(newest).fetchall()[0][0] < before + entry:
                if runner.poll() is not None:
                    return None
                time.sleep(_POLL_SECONDS)
        if runner.poll() is not None:
            return None
        os.kill(engine if victim == "engine" else runner.pid, signal.SIGKILL)
        runner.communicate(timeout=4 * PATIENCE)
        # It changes nothing, but has its turn only after any action that was under way.
        form.do("set-value", "textfield:Notes", value=self.start["notes"])
        desktop, changed = form.everything(), self.residue()
        form.run("recover")
        residue = ["recover drove the desktop"] if form.everything() != desktop else []
        entries = self.entries()
        if undo:
            try:
                form.run("undo", task=entries[0]["task_id"])
            except DeskhandError as error:
                residue.append(error.message)
        facts = {step["id"].rstrip("+") for step in self.steps}
        told = facts & set(changed) <= {name.rstrip("+") for name in _steps_in(entries)}
        return residue + self.residue(), told and self._is_closed()

    def _is_closed(self):
        self.form.run("journal", verify=True)
        [task] = self.form.run("journal", root=str(self.root), tasks=True)["tasks"]
        return task["state"] in ("rolled_back", "undone")


def _steps_in(entries):
    return {each["step"] for each in entries if each["event"] == "step"}


def injections(form, seed, points, *, every=1):
    """Yields the fault, where it struck, what was left, and whether it was journaled."""
    steps = mixed_steps(form.reset(), seed)
    for index in range(len(steps))[::-every][::-1]:
        trial = Trial(form, failing_at(steps, index))
        yield "assertion", steps[index]["id"], *trial.fail(index)
    # The last trial went through every step and back, so it has the points to kill at.
    events = [each["event"] for each in trial.entries()]
    whole, turn = trial.steps, events.index("failed")
    chance = random.Random(f"{seed} {form.app.toolkit}")
    for victim in ("runner", "engine"):
        candidates = range(2, len(events) - 1)
        for entry in sorted(chance.sample(candidates, min(points, len(candidates)))):
            if outcome := Trial(form, whole).kill(victim, entry):
                phase = "apply" if entry <= turn else "rollback"
                yield f"kill -9 of the {victim} in {phase}", f"entry {entry}", *outcome
    if outcome := Trial(form, whole).kill("runner", turn * 3 // 4, undo=False):
        yield CONTROL, f"entry {turn * 3 // 4}", *outcome


def measure(options):
    rows, misses = {}, []
    for toolkit in options.toolkit or TOOLKITS:
        with new_user(desktop=True) as user, open_app(user, toolkit) as app:
            for seed in range(options.seed, options.seed + options.plans):
                for fault, at, residue, told in injections(
                    Settings(user, app), seed, options.points
                ):
                    for name in [fault] if fault == CONTROL else [fault, toolkit, "all"]:
                        row = rows.setdefault(name, Counter())
                        row.update(injections=1, restored=int(not residue), journaled=int(told))
                    if fault != CONTROL and (residue or not told):
                        untold = "" if told else "not journaled "
                        misses.append(f"{toolkit}, plan {seed}, {fault} at {at}: {untold}{residue}")
                        print(misses[-1], file=sys.stderr)
    return dict(sorted(rows.items())), misses


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--toolkit", action="append", choices=(*TOOLKITS, "qt5"))
    parser.add_argument("--plans", type=int, default=1, help="how many for each toolkit")
    parser.add_argument("--points", type=int, default=10, help="kills of each victim in a plan")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--json", action="store_true")
    options = parser.parse_args()
    rows, misses = measure(options)
    if options.json:
        print(json.dumps({"rows": rows, "misses": misses}))
    else:
        print("| fault | injections | restored | journaled |")
        for name, row in rows.items():
            print(f"| {name} | {row['injections']} | {row['restored']} | {row['journaled']} |")
    return int(bool(misses) or CONTROL not in rows or rows[CONTROL]["restored"] > 0)


if __name__ == "__main__":
    sys.exit(main())
