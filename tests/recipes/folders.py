"""A root to run recipes in, through the real kernel but without a process for each call."""

import os
import stat
from datetime import datetime

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.dispatch.caller import Caller
from deskhand.dispatch.executor import run
from deskhand.spec import COMMANDS


class Link(str):
    """A symbolic link to this text."""


class Root:
    def __init__(self, folder, home=None):
        self.path = folder / "root"
        self.path.mkdir()
        self.home = home or folder / "state"
        self.env = {"DESKHAND_HOME": str(self.home), "DESKHAND_RUNTIME_DIR": str(folder / "run")}

    def fill(self, contents, changed=None):
        for name, content in contents.items():
            path = self.path / name
            path.parent.mkdir(parents=True, exist_ok=True)
            if content is None:
                path.mkdir()
            elif isinstance(content, Link):
                path.symlink_to(content)
            else:
                path.write_bytes(content if isinstance(content, bytes) else content.encode())
            if changed:
                os.utime(path, (datetime.fromisoformat(changed).timestamp(),) * 2)

    def paths(self):
        return [path for path in self.path.rglob("*") if not path.is_relative_to(self.home)]

    def files(self):
        """Each file's text, and each link's."""
        return {
            str(path.relative_to(self.path)): _content(path).decode("latin-1")
            for path in self.paths()
            if path.is_symlink() or path.is_file()
        }

    def state(self):
        return {path: _identity(path) for path in self.paths()}

    def call(self, command, **args):
        return run(Caller({}, self.env), COMMANDS[command], args)

    def run(self, recipe, *inputs, **args):
        return self.call("run", plan=recipe, root=str(self.path), input=list(inputs), **args)

    def refusal(self, recipe, *inputs):
        before = self.state()
        with pytest.raises(DeskhandError) as caught:
            self.run(recipe, *inputs, mode="apply")
        assert self.state() == before
        return caught.value

    def outcome(self, recipe, *inputs):
        """The files after the recipe, once preview, a second run and undo have been checked."""
        before = self.state()
        preview = self.run(recipe, *inputs)
        assert self.state() == before
        task = self.run(recipe, *inputs, mode="apply", digest=preview["digest"])
        after = self.files()
        assert self.run(recipe, *inputs)["steps"] == []
        self.call("undo", task=task["task_id"])
        assert self.state() == before
        return after


def _content(path):
    return os.fsencode(os.readlink(path)) if path.is_symlink() else path.read_bytes()


def _identity(path):
    found = path.lstat()
    if stat.S_ISREG(found.st_mode) or stat.S_ISLNK(found.st_mode):
        return found.st_mode, found.st_mtime_ns, _content(path)
    return found.st_mode
