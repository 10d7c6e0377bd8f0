"""A root with some files, and a state folder. It needs no desktop, and runs on every system."""

import json
import os
import subprocess
import sys

import pytest

from deskhand import DeskhandError, Desktop

EVERYTHING = [{"id": "fs.write", "reason": "Tidy"}, {"id": "fs.delete", "reason": "Tidy"}]
IMPOSSIBLE = {"kind": "path.exists", "path": "never-there"}


def step(kind, *paths, **more):
    names = ("from", "to") if len(paths) == 2 else ("path",)
    return {"kind": f"fs.{kind}", **dict(zip(names, paths, strict=True)), **more}


def plan(*steps, **more):
    return {"name": "test", "capabilities": EVERYTHING, "steps": steps, **more}


def refusal(code, call, *args, **options):
    with pytest.raises(DeskhandError) as caught:
        call(*args, **options)
    assert caught.value.code == code, caught.value.to_json()
    return caught.value


class Workshop:
    def __init__(self, folder):
        self.folder = folder
        self.root, self.home = folder / "root", folder / "state"
        self.env = {
            **{k: v for k, v in os.environ.items() if "DESKHAND" not in k and "DISPLAY" not in k},
            "DESKHAND_HOME": str(self.home),
            "DESKHAND_RUNTIME_DIR": str(folder / "run"),
        }
        self.put({"a.txt": "alpha", "b.txt": "beta", "docs/report.pdf": "report"})
        self.start = self.files()

    def put(self, files):
        for name, text in files.items():
            (self.root / name).parent.mkdir(parents=True, exist_ok=True)
            (self.root / name).write_bytes(text.encode())

    def files(self):
        """An empty folder is listed as None, and a link by where it leads."""
        found = {}
        for folder, folders, names in os.walk(self.root):
            for path in (self.root / folder / name for name in folders + names):
                name = path.relative_to(self.root).as_posix()
                if path.is_symlink():
                    found[name] = f"-> {os.readlink(path)}"
                elif path.is_file():
                    found[name] = path.read_bytes().decode()
                elif not any(path.iterdir()):
                    found[name] = None
        return found

    def vault(self):
        return sorted(p.read_text() for p in (self.home / "vault").rglob("*") if p.is_file())

    def run(self, command, **args):
        return Desktop(env=self.env).run(command, **args)

    def preview(self, fields, **args):
        return self.run("run", **{"plan_text": json.dumps(fields), "root": self.root} | args)

    def apply(self, *steps, **args):
        fields = steps[0] if steps and "steps" in steps[0] else plan(*steps)
        return self.preview(fields, mode="apply", **args)["task_id"]

    def undo(self, task, **args):
        return self.run("undo", task=task, **args)

    def entries(self, **args):
        return self.run("journal", **args)["entries"]

    def start_process(self, *argv):
        command = [sys.executable, "-m", "deskhand", *map(str, argv)]
        return subprocess.Popen(
            command, env=self.env, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE
        )

    def start_apply(self, fields, root=None):
        path = self.folder / f"{os.urandom(4).hex()}.json"
        path.write_text(json.dumps(fields))
        return self.start_process("run", path, "--root", root or self.root, "--mode", "apply")


def envelope_of(process):
    return json.loads(process.communicate(timeout=120)[0])


def stalling(*steps, until):
    """A plan whose last step waits for a file to appear."""
    wait = {"kind": "path.exists", "path": until, "timeout_ms": 100_000}
    return plan(*steps[:-1], steps[-1] | {"post": [wait]})
