"""Recipes that users write and install, the faulty ones above all."""

import os
import pty
import select
import subprocess
from pathlib import Path

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.core.process import Process
from deskhand.host import processes
from deskhand.tasks import recipes
from deskhand.tasks.recipes import isolation
from tests.harness import DESKHAND, PATIENCE, eventually

MANIFEST = """version = 1
name = "mine"
description = "Mine."
[[capabilities]]
id = "fs.write"
reason = "To write"
"""
SEES_EDITORS = MANIFEST + '[[capabilities]]\nid = "ui.read"\nscope = "Edit*"\nreason = "To see"\n'
NO_STEPS = "def plan(context):\n    return []\n"


def write(folder, code=NO_STEPS, manifest=MANIFEST):
    folder.mkdir(parents=True)
    (folder / "recipe.toml").write_text(manifest)
    (folder / "recipe.py").write_text(code)
    return folder


def installed(root, code=NO_STEPS, manifest=MANIFEST):
    root.home.mkdir(0o700)
    return write(root.home / "recipes" / "mine", code, manifest)


def planned(root, *inputs, port=None):
    home = str(root.home)
    return recipes.find("mine", home).plan(str(root.path), inputs, port, home)


def failure(call, *args, **more):
    with pytest.raises(DeskhandError) as caught:
        call(*args, **more)
    return caught.value


def test_a_new_recipe_works_and_shadows_a_built_in_one(root):
    root.fill({"a.txt": "", "b.TXT": "", "c": "", os.fsdecode(b"d.\xff"): ""})
    assert root.call("recipes new", name="photo-sort")["shadows_built_in"]
    task = root.run("photo-sort", mode="apply", digest=root.run("photo-sort")["digest"])
    assert root.files()["report.md"] == "# Files by extension\n\n- (none): 1\n- .txt: 2\n- .?: 1\n"
    root.call("undo", task=task["task_id"])
    assert "report.md" not in root.files()
    assert "already" in failure(root.call, "recipes new", name="photo-sort").message


def test_the_list_has_every_built_in_recipe_beside_a_broken_one(root):
    installed(root, manifest="version = ")
    listed = {each["name"]: each for each in root.call("recipes list")["recipes"]}
    assert "recipe.toml" in listed.pop("mine")["error"]
    assert list(listed) == [
        *("browser-tabs", "dedupe-folders", "downloads-cleanup", "log-archive", "photo-sort"),
        *("rename-batch", "screenshot-organize", "sync-mirror", "tile-windows"),
    ]
    assert all(each["built_in"] and each["capabilities"] for each in listed.values())


def test_typed_inputs_a_helper_module_and_a_generator(root):
    inputs = """[inputs]
count = {type = "int", description = "How many."}
loud = {type = "bool", description = "Whether.", default = false}
tags = {type = "list", description = "Which.", default = [1, "b"]}
"""
    code = """import pathlib, helper
def plan(context):
    content = helper.show(context.inputs)
    yield {"id": 7, "kind": "fs.write", "path": pathlib.Path("a/b"), "content": content}
"""
    folder = installed(root, code, MANIFEST + inputs)
    (folder / "helper.py").write_text("def show(inputs): return str(sorted(inputs.items()))")
    [step] = planned(root, "count=-2", "loud=yes").steps
    assert (step.id, step.path) == ("7", "a/b")
    assert step.content == "[('count', -2), ('loud', True), ('tags', ['1', 'b'])]"
    assert "needs --input count=VALUE" in failure(planned, root).message


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ("return 1 / 0", "line 3: ZeroDivisionError: division by zero"),
        ("return (", "line 3: SyntaxError"),
        ("print('here')", "line 3: it printed 'here'"),
        ("sys.exit(0)", "line 3: it exited with 0"),
        ("return sys.stdin.readline()[0]", "line 3: IndexError"),
        ("os._exit(3)", "ended its process with status 3"),
        ("pass", "line 2: plan returned None"),
        ("return [{'kind': 'fs.mkdr'}]", "line 2, at steps[0].kind: unknown value 'fs.mkdr'"),
        ("return [{'kind': 'fs.mkdir', 'path': {1}}]", "line 2: a plan cannot hold {1}"),
        ("return iter(dict, 0)", "line 2 gave more than the 100,000 steps"),
        ("context.entries('..')", "line 3: '..' is not a path in the root"),
        ("pass\ndel plan", "no function plan(context)"),
    ],
)
def test_a_faulty_recipe_is_reported_with_its_place(root, capfd, body, words):
    folder = installed(root, f"import os, sys\ndef plan(context):\n    {body}\n")
    error = failure(planned, root)
    assert error.message.startswith(str(folder / "recipe.py"))
    assert (error.code, words in error.message) == ("INVALID_ARGS", True), error.message
    assert capfd.readouterr() == ("", "")


def test_a_program_that_a_recipe_starts_cannot_write_to_stdout(root, capfd):
    installed(root, "import os\ndef plan(context):\n    os.system('echo noise')\n    return []")
    assert planned(root).steps == ()
    assert capfd.readouterr() == ("", "noise\n")


def test_an_endless_recipe_is_ended(root, monkeypatch):
    installed(root, "while True: pass")
    monkeypatch.setattr(isolation, "MAX_SECONDS", 0.2)
    assert "gave no steps in 0.2 s" in failure(planned, root).message


def test_a_recipe_does_not_outlive_a_killed_caller(root):
    code = """import os, sys, threading
from deskhand.host import processes
print(*processes.identify(os.getpid()), file=sys.stderr, flush=True)
threading.Event().wait()
"""
    installed(root, code)
    command = [DESKHAND, "run", "mine", "--root", root.path]
    with subprocess.Popen(command, env=root.env, stderr=subprocess.PIPE, text=True) as caller:
        pid, instance = caller.stderr.readline().split()
        caller.kill()
    eventually(lambda: not processes.is_running(Process(int(pid), instance)))


class Desktop:
    def __init__(self):
        self.asked = []

    def run(self, command, task=None):
        self.asked.append(command)
        return [{"app_name": "editor"}, {"app_name": "bank"}]


def test_a_recipe_sees_only_the_apps_in_its_scope(root):
    code = """def plan(context):
    return [{"kind": "fs.mkdir", "path": w["app_name"]} for w in context.look("list-windows")]
"""
    installed(root, code, SEES_EDITORS)
    assert [step.path for step in planned(root, port=Desktop()).steps] == ["editor"]


@pytest.mark.parametrize(
    ("manifest", "call"),
    [
        (MANIFEST, "'list-windows'"),
        (SEES_EDITORS, "'snapshot', app='bank'"),
        (SEES_EDITORS, "'click', app='editor', ref_id='button:OK'"),
        (SEES_EDITORS, "'screenshot', app='editor', output_path='a.png'"),
        (SEES_EDITORS, "'clipboard-get'"),
    ],
    ids=["undeclared", "another app", "mutating", "writing", "clipboard"],
)
def test_looking_is_only_looking(root, manifest, call):
    installed(root, f"def plan(context):\n    context.look({call})", manifest)
    desktop = Desktop()
    error = failure(planned, root, port=desktop)
    assert (error.code, desktop.asked) == ("POLICY_DENIED", [])
    assert "recipe.py, line 2" in error.message


@pytest.mark.parametrize(
    ("manifest", "words"),
    [
        (MANIFEST.replace("version = 1", "version = 2"), "recipe format 2"),
        (MANIFEST.replace("version = 1", ""), "'version' is missing"),
        (MANIFEST.replace("description", "descripton"), "did you mean 'description'?"),
        (MANIFEST.replace("fs.write", "fs.wirte"), "did you mean 'fs.write'?"),
        (MANIFEST + "[inputs.n]\ntype = 'integer'", "inputs.n, at type: unknown value"),
        (MANIFEST + "[inputs.n]\ntype='int'\ndescription='N'\ndefault='x'", "the default of n"),
        (MANIFEST + "[inputs.'a=b']", "cannot name an input"),
        *(
            (MANIFEST.replace('"mine"', f"'{name}'"), "cannot name a recipe")
            for name in ("../out", "/out", "a/b", ".hidden", "a\\b", "x" * 65)
        ),
    ],
    ids=lambda value: value[-24:],
)
def test_a_bad_manifest_is_not_installed(root, tmp_path, manifest, words):
    folder = write(tmp_path / "offer", manifest=manifest)
    assert words in failure(root.call, "recipes add", path=str(folder), yes=True).message
    assert not (root.home / "recipes").exists()


@pytest.mark.parametrize(
    ("spoil", "words"),
    [
        (lambda folder: (folder / "link").symlink_to(folder.parent), "is a link"),
        (lambda folder: os.mkfifo(folder / "pipe"), "special file"),
        (lambda folder: (folder / "data").write_bytes(bytes(1 << 20)), "over the limit"),
        (lambda folder: [(folder / str(n)).touch() for n in range(200)], "over the limit"),
        (lambda folder: (folder / "recipe.py").unlink(), "has no recipe.py"),
    ],
)
def test_a_bad_folder_is_not_installed(root, tmp_path, spoil, words):
    spoil(folder := write(tmp_path / "offer"))
    assert words in failure(root.call, "recipes add", path=str(folder), yes=True).message
    assert not (root.home / "recipes").exists()


def test_adding_shows_the_capabilities_first_and_runs_nothing(user):
    sign = user.folder / "ran"
    folder = write(user.folder / "offer", f"open({str(sign)!r}, 'w')")
    write(folder / ".git")
    shown = user.fails("POLICY_DENIED", "recipes", "add", folder)["details"]["recipe"]
    assert shown["capabilities"] == [{"id": "fs.write", "scope": "{{root}}", "reason": "To write"}]
    assert not (user.home / ".deskhand/recipes").exists()
    place = Path(user.ok("recipes", "add", folder, "--yes")["path"])
    assert sorted(os.listdir(place)) == ["recipe.py", "recipe.toml"]

    (folder / "recipe.py").write_text(NO_STEPS)
    assert "--force" in user.fails("INVALID_ARGS", "recipes", "add", folder, "--yes")["suggestion"]
    old = Path(user.ok("recipes", "add", folder, "--yes", "--force")["replaced"])
    assert (place / "recipe.py").read_text() == NO_STEPS
    assert (old / "recipe.py").read_text().startswith("open(")
    assert not sign.exists()


@pytest.mark.parametrize(("answer", "agreed"), [(b"y\n", True), (b"\n", False)])
def test_a_terminal_is_asked(root, tmp_path, answer, agreed):
    folder = write(tmp_path / "offer", manifest=MANIFEST.replace("To write", "To\\u001b[2Jwrite"))
    ours, theirs = pty.openpty()
    streams = {"stdin": theirs, "stderr": theirs, "stdout": subprocess.DEVNULL}
    with subprocess.Popen([DESKHAND, "recipes", "add", folder], env=root.env, **streams) as adding:
        shown = b""
        while b"[y/N]" not in shown and select.select([ours], [], [], PATIENCE)[0]:
            shown += os.read(ours, 4096)
        os.write(ours, answer)
    os.close(ours)
    os.close(theirs)
    assert rb"fs.write in {{root}} (To\x1b[2Jwrite)" in shown
    assert (adding.returncode == 0) == (root.home / "recipes/mine").exists() == agreed
