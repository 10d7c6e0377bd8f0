"""deskshell's five scenarios, one with an app under guard, and generated plans."""

import copy
import posixpath
import random

from benchmarks.r0 import trees

CAPABILITIES = [
    {"id": "fs.write", "reason": "R0"},
    {"id": "fs.delete", "reason": "R0"},
    {"id": "ui.input", "scope": "editor", "reason": "R0"},
]
IMPOSSIBLE = {"kind": "path.exists", "path": "never-there", "timeout_ms": 0}


def mkdir(path):
    return {"kind": "fs.mkdir", "path": path}


def write(path, content="new\n"):
    return {"kind": "fs.write", "path": path, "content": content}


def move(source, target, kind="fs.move", **more):
    return {"kind": kind, "from": source, "to": target, **more}


def delete(path):
    return {"kind": "fs.delete", "path": path}


def click(button):
    """What each button does to the files is in `subjects.Editor`."""
    post = [{"kind": "path.exists", "path": "work"}]
    return {"kind": "ui.click", "app": "editor", "target": f"button:{button}", "post": post}


def plan(name, steps, **more):
    return {"name": name, "capabilities": CAPABILITIES, "steps": steps, **more}


def failing_at(sound, index):
    broken = copy.deepcopy(sound)
    broken["steps"][index]["post"] = [IMPOSSIBLE]
    return broken


DESKSHELL = [
    plan("write-into-new-dir", [write("new/deep/one.txt"), write("new/deep/two.txt")]),
    plan("nested-writes", [mkdir("out"), write("out/one.txt"), write("out/two.txt")]),
    plan("move-and-overwrite", [write("b.txt"), move("b.txt", "c.txt"), write("d.txt")]),
    plan(
        "folder-taxonomy",
        [
            *map(mkdir, ("images", "documents", "code")),
            move("photo.jpg", "images/photo.jpg"),
            move("a.txt", "documents/a.txt"),
            move("b.txt", "documents/b.txt"),
            move("run.sh", "code/run.sh"),
        ],
    ),
    plan("move-into-new-dir", [move("b.txt", "archive/deep/b.txt"), write("index.txt")]),
]
OURS = [
    plan("swap", [move("a.txt", "spare"), move("b.txt", "a.txt"), move("spare", "b.txt")]),
    plan("there-and-back", [delete("b.txt"), move("a.txt", "b.txt"), move("b.txt", "a.txt")]),
    plan(
        "across-volumes",
        [move("docs", "far/docs"), move("far/song.mp3", "song.mp3"), delete("far/box")],
    ),
    plan(
        "guarded",
        [
            write("work/letter.txt"),
            click("Save"),
            move("work/backup/letter.bak", "letter.bak"),
            click("Clean"),
        ],
        guard=["work"],
    ),
]


def generated(seed):
    """Steps that can all be done, on a model of the tree. They tend to reuse names."""
    chance = random.Random(seed)
    tree = dict.fromkeys([*trees.FILES, *trees.HARD_LINKS], "file")
    tree |= dict.fromkeys(trees.SYMLINKS, "link") | dict.fromkeys(trees.FOLDERS, "folder")
    used, steps, length = ["fresh", "new/deep/x"], [], chance.randint(3, 7)
    while len(steps) < length:
        recent = [name for name in used if name in tree]
        source = chance.choice(recent if recent and chance.random() < 0.5 else list(tree))
        folder = chance.choice(["", *(name for name in tree if tree[name] == "folder")])
        fresh = posixpath.join(folder, f"n{len(steps)}")
        target = chance.choice([fresh, fresh, chance.choice(used), chance.choice(list(tree))])
        kind = chance.choice(["mkdir", "write", "copy", "move", "move", "delete"])
        if step := _modelled(tree, kind, source, target):
            steps.append(step)
            used += [source, target]
    return plan(f"generated-{seed}", steps)


def _modelled(tree, kind, source, target):
    inside = {name: what for name, what in tree.items() if f"{name}/".startswith(f"{source}/")}
    above = [target.rsplit("/", count)[0] for count in range(1, target.count("/") + 1)]
    if source == trees.FAR or any(tree.get(name, "folder") != "folder" for name in above):
        return None
    if kind == "delete":
        made, step = {}, delete(source)
    elif kind == "mkdir" and tree.get(target, "folder") == "folder":
        made, step = {target: "folder"}, mkdir(target)
    elif kind == "write" and tree.get(target, "file") == "file":
        made, step = {target: "file"}, write(target, f"text {len(tree)}\n")
    elif (
        kind in ("copy", "move") and tree.get(target) != "folder" and source not in (target, *above)
    ):
        made = {target + name[len(source) :]: what for name, what in inside.items()}
        step = move(source, target, f"fs.{kind}", overwrite=True)
    else:
        return None
    for name in inside if kind in ("move", "delete") else ():
        del tree[name]
    tree.update(made and dict.fromkeys(above, "folder") | made)
    return step
