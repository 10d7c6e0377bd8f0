"""Links, odd names, metadata, other volumes, a full disk, and a user who is not root."""

import json
import os
import shlex
import signal
import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import pytest

from benchmarks.r0.trees import picture
from deskhand.fs.disk import Disk
from deskhand.fs.tree import LinkInPath
from deskhand.journal import store
from tests.harness import eventually
from tests.tasks.workshop import envelope_of, plan, refusal, stalling, step


@pytest.fixture
def outside(shop):
    folder = shop.folder / "outside"
    folder.mkdir()
    (folder / "secret").write_text("secret")
    (shop.root / "door").symlink_to(folder)
    (shop.root / "dangling").symlink_to(folder / "new")
    before = picture(folder)
    yield folder
    assert picture(folder) == before


@pytest.mark.parametrize(
    "steps",
    [
        [step("write", "door/x", content="")],
        [step("write", "dangling", content="")],
        [step("write", "dangling/x", content="")],
        [step("mkdir", "door")],
        [step("delete", "door/secret")],
        [step("copy", "door/secret", "loot")],
        [step("move", "a.txt", "door/a")],
        [step("move", "door", "docs/in"), step("write", "docs/in/x", content="")],
        [step("mkdir", "x", post=[{"kind": "file.content", "path": "door/secret", "equals": ""}])],
    ],
)
def test_no_link_is_followed(shop, outside, steps):
    before = shop.files()
    assert "is a link" in refusal("POLICY_DENIED", shop.apply, *steps).message
    assert shop.files() == before


def test_a_link_itself_can_be_moved_copied_and_deleted(shop, outside):
    before = picture(shop.root)
    task = shop.apply(
        step("copy", "door", "second"),
        step("delete", "door"),
        step("write", "door/x", content="inside"),
        step("move", "dangling", "d"),
    )
    assert shop.files() == shop.start | {
        "second": f"-> {outside}",
        "door/x": "inside",
        "d": f"-> {outside}/new",
    }
    shop.undo(task)
    assert picture(shop.root) == before


def test_a_folder_that_becomes_a_link_meanwhile_is_not_entered(shop, outside):
    task = stalling(step("mkdir", "waiting"), until="go")
    task["steps"] += (step("move", "a.txt", "docs/a"),)
    with shop.start_apply(task) as running:
        eventually((shop.root / "waiting").exists)
        (shop.root / "docs").rename(shop.root / "papers")
        (shop.root / "docs").symlink_to(outside)
        shop.put({"go": ""})
        assert envelope_of(running)["error"]["code"] == "TASK_FAILED"
    assert shop.files()["a.txt"] == "alpha"
    with pytest.raises(LinkInPath):
        Disk().stamp(str(shop.root / "docs/secret"))


def test_a_target_that_appears_meanwhile_is_not_replaced(shop):
    task = stalling(step("mkdir", "waiting"), until="c")
    task["steps"] += (step("move", "a.txt", "c"),)
    with shop.start_apply(task) as running:
        eventually((shop.root / "waiting").exists)
        shop.put({"c": "mine"})
        assert "File exists: 'c'" in envelope_of(running)["error"]["message"]
    assert shop.files() == shop.start | {"c": "mine"}


def test_names_that_are_not_text_survive(shop):
    odd = [os.fsdecode(b"caf\xe9"), "two\nlines", "\x1b[2J", "-rf", " ", "{{root}}.txt", "a\\b"]
    shop.put({name: ascii(name) for name in odd})
    before = picture(shop.root)
    with shop.start_apply(plan(*(step("move", name, f"{odd[0]}2/{name}") for name in odd))) as run:
        task = envelope_of(run)["data"]["task_id"]
    assert sorted(os.listdir(shop.root / f"{odd[0]}2")) == sorted(odd)
    with shop.start_process("journal", "--object", f"{odd[0]} ") as reading:
        [entry] = envelope_of(reading)["data"]["entries"]
    assert entry["reverse"][0]["to"] == str(shop.root / odd[0])
    shop.undo(task)
    assert picture(shop.root) == before


def test_a_written_file_keeps_its_mode_and_attributes_and_a_new_one_inherits(shop):
    (shop.root / "a.txt").chmod(0o640)
    os.setxattr(shop.root / "a.txt", "user.tag", b"red")
    (shop.root / "docs").chmod(0o2775)
    shop.apply(step("write", "a.txt", content="x"), step("mkdir", "docs/sub"), step("mkdir", "y"))
    assert (shop.root / "a.txt").stat().st_mode & 0o777 == 0o640
    assert os.getxattr(shop.root / "a.txt", "user.tag") == b"red"
    assert [(shop.root / name).stat().st_mode & 0o2000 for name in ("docs/sub", "y")] == [0o2000, 0]


def test_a_copy_is_exact(shop):
    os.link(shop.root / "docs/report.pdf", shop.root / "docs/twin")
    os.setxattr(shop.root / "docs/twin", "user.tag", b"red")
    (shop.root / "docs/link").symlink_to("twin")
    with open(shop.root / "docs/sparse", "wb") as file:
        file.truncate(8 << 20)
    shop.apply(step("copy", "docs", "copy"))
    assert picture(shop.root / "copy") == picture(shop.root / "docs")
    assert (shop.root / "copy/sparse").stat().st_blocks < 100


def test_deleting_and_undoing_copies_no_data_on_any_volume(shop):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        for root in (shop.root, Path(other)):
            with open(root / "huge", "wb") as file:
                file.truncate(2 << 30)
            inode = (root / "huge").stat().st_ino
            task = shop.apply(step("delete", "huge"), root=root)
            kept = Path(shop.entries(task=task)[-2]["reverse"][0]["from"])
            assert (kept.stat().st_ino, kept.parent.stat().st_mode & 0o77) == (inode, 0)
            assert not kept.is_relative_to(root)
            shop.undo(task)
            assert (root / "huge").stat().st_ino == inode
            assert not kept.parent.exists()


def in_namespace(shop, script, *, user="--map-root-user"):
    """What the script prints: `apply N` applies the plan N.json."""
    prelude = (
        f'deskhand() {{ {shlex.quote(sys.executable)} -m deskhand "$@"; }}\n'
        'apply() { deskhand run "$1.json" --root root --mode apply; }\n'
    )
    command = ["unshare", user, "--mount", "bash", "-c", prelude + script]
    done = subprocess.run(command, env=shop.env, cwd=shop.folder, capture_output=True, text=True)
    assert done.stderr == ""
    return [json.loads(line) if line[0] == "{" else line for line in done.stdout.splitlines()]


def test_a_full_disk_rolls_back_and_is_journaled(shop):
    big = step("write", "big", content="x" * 3_000_000)
    first = (step("write", "a", content="new"), step("move", "a", "b"))
    (shop.folder / "1.json").write_text(json.dumps(plan(*first, big)))
    wait = {"kind": "path.exists", "path": "full", "timeout_ms": 60_000}
    (shop.folder / "2.json").write_text(
        json.dumps(
            plan(
                first[0],
                first[1] | {"post": [wait]},
                post=[{"kind": "path.absent", "path": "full"}],
            )
        )
    )
    too_big, listed, squeezed, *files, verified = in_namespace(
        shop,
        """mkdir small && mount -t tmpfs -o size=2m none small && cd small || exit
        export DESKHAND_HOME=$PWD/state; mkdir root; echo old > root/a
        apply ../1; ls root
        apply ../2 & until [ -e root/b ] || ! kill -0 $!; do sleep 0.01; done
        head -c 4M /dev/zero > filler 2> /dev/null; touch root/full; wait
        ls root; cat root/a; rm filler; deskhand journal --tasks""",
    )
    assert "No space left" in too_big["error"]["message"]
    assert too_big["error"]["details"]["remains"] == squeezed["error"]["details"]["remains"] == []
    assert (listed, files) == ("a", ["a", "full", "old"])
    assert [each["state"] for each in verified["data"]["tasks"]] == ["rolled_back"] * 2


def test_a_tree_with_a_mount_in_it_is_not_deleted(shop):
    (shop.folder / "1.json").write_text(json.dumps(plan(step("delete", "docs"))))
    [reply] = in_namespace(shop, "mkdir root/docs/m; mount --bind root root/docs/m; apply 1")
    assert "'docs/m' is a mount point" in reply["error"]["message"]


def test_without_roots_powers(shop):
    shop.put({"locked/file": "x", "docs/sealed/file": "y"})
    for name in ("locked", "docs/sealed"):
        (shop.root / name).chmod(0o555)
    before = picture(shop.root)
    copies = (step("copy", "docs", "c"), step("copy", "locked", "l"), step("delete", "docs"))
    (shop.folder / "1.json").write_text(json.dumps(plan(*copies, step("delete", "locked/file"))))
    (shop.folder / "2.json").write_text(json.dumps(plan(*copies)))
    refused, applied, undone = in_namespace(
        shop, "apply 1; apply 2; deskhand undo --last", user="--map-user=1000"
    )
    assert "read-only for you: 'locked'" in refused["error"]["message"]
    assert (applied["ok"], undone["data"]["complete"]) == (True, True)
    assert picture(shop.root) == before
    assert os.listdir(shop.home / "vault") == []


def test_a_preview_and_an_undo_foresee_what_the_system_would_refuse(shop):
    shop.put({"locked/file": "x", "unreadable": "y"})
    (shop.root / "locked").chmod(0o555)
    (shop.root / "unreadable").chmod(0o200)
    plans = [
        step("move", "locked/file", "out"),
        step("write", "locked/new", content=""),
        step("move", "locked", "docs/"),
        step("copy", "unreadable", "out"),
        step("move", "docs/report.pdf", "out"),
    ]
    for number, each in enumerate(plans):
        (shop.folder / f"{number}.json").write_text(json.dumps(plan(each)))
    *previews, applied, undone = in_namespace(
        shop,
        """for n in 0 1 2 3; do deskhand run $n.json --root root; done
        apply 4; chmod a-w root/docs; deskhand undo --last""",
        user="--map-user=1000",
    )
    assert [each["error"]["code"] for each in previews] == ["PERM_DENIED"] * 4
    assert applied["ok"]
    assert [each["conflict"] for each in undone["error"]["details"]["conflicts"]] == ["blocked"]


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGHUP])
def test_a_task_that_is_told_to_end_rolls_back_first(shop, number, request):
    # Under nohup the task would inherit an ignored signal, and rightly go on.
    request.addfinalizer(partial(signal.signal, number, signal.signal(number, signal.SIG_DFL)))
    with shop.start_apply(stalling(step("move", "a.txt", "c"), until="never")) as running:
        eventually((shop.root / "c").exists)
        running.send_signal(number)
    assert (running.returncode, shop.files()) == (-number, shop.start)
    assert shop.run("journal", tasks=True)["tasks"][0]["state"] == "rolled_back"


@pytest.mark.parametrize("by", ["rollback", "recover", "undo"])
def test_what_is_taken_from_a_guarded_folder_is_named(shop, by):
    task = stalling(step("mkdir", "x"), until="docs/essay") | {"guard": ["."]}
    if by != "undo":
        patience = 100_000 if by == "recover" else 0
        task["post"] = [{"kind": "path.exists", "path": "never", "timeout_ms": patience}]
    with shop.start_apply(task) as running:
        eventually((shop.root / "x").exists)
        if by == "recover":
            running.kill()
        (shop.folder / "essay").write_text("mine")
        (shop.folder / "essay").rename(shop.root / "docs/essay")
        reply = None if by == "recover" else envelope_of(running)
    if by == "rollback":
        report = reply["error"]["details"]
        assert "'docs/essay'" in reply["error"]["message"]
    else:
        [report] = shop.run("undo", last=1)["tasks"] if reply else shop.run("recover")["recovered"]
    [taken] = report["set_aside"]
    assert taken["object"] == str(shop.root / "docs/essay")
    assert (Path(taken["kept_as"]).read_text(), shop.files()) == ("mine", shop.start)


def test_a_vault_on_another_volume_is_found_without_the_journal(shop, monkeypatch):
    with tempfile.TemporaryDirectory(dir="/dev/shm") as other:
        Path(other, "far.txt").write_text("far")
        shop.apply(step("delete", "far.txt"), root=other)
    for path in shop.home.glob(store.FILE + "*"):
        path.unlink()
    [orphan] = shop.run("recover")["orphaned"]
    assert [path.read_text() for path in Path(orphan["path"]).glob("*-far.txt")] == ["far"]
    later = time.time_ns() + 31 * store.DAY_MS * 10**6
    monkeypatch.setattr(time, "time_ns", lambda: later)
    shop.run("recover")
    assert not os.path.exists(orphan["path"])
    assert os.listdir(shop.home / "vaults-elsewhere") == []


def test_doctor_checks_the_journal(shop):
    def verdict():
        return refusal("PLATFORM_NOT_SUPPORTED", shop.run, "doctor").details["journal"]

    with shop.start_apply(stalling(step("mkdir", "x"), until="never")) as doomed:
        eventually((shop.root / "x").exists)
        assert verdict()["ok"]
        doomed.kill()
    assert verdict()["fix"] == "Run: deskhand recover"
    shop.run("recover")
    assert verdict()["ok"]
