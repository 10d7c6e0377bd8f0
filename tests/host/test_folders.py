"""Private folders, and writing and removing in them, on whichever system this is."""

import os
import stat
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from deskhand.core.errors import DeskhandError
from deskhand.host import folders
from tests.harness import WINDOWS
from tests.host.system import WINE, python


def link_to_folder(link, target):
    if WINE:
        pytest.skip("Wine 8 makes neither links nor junctions")
    if WINDOWS:
        subprocess.run(["cmd", "/c", "mklink", "/J", link, target], check=True)
    else:
        link.symlink_to(target)


def make_open_folder(path):
    if WINDOWS:
        from deskhand.host.windows import api, security

        with security.attributes("(A;;FA;;;OW)(A;;FA;;;WD)") as attributes:
            api.create_directory(str(path), attributes)
    else:
        path.mkdir()
        path.chmod(0o755)


def test_a_private_folder_is_made_once_and_so_are_those_inside_it(tmp_path):
    path = str(tmp_path / "new" / "漢é")
    assert folders.private_folder(path) == folders.private_folder(path) == path
    os.makedirs(inner := os.path.join(path, "inner"), mode=0o700)
    assert folders.private_folder(inner) == inner


def test_a_folder_that_is_open_to_others_or_a_file_is_refused(tmp_path):
    make_open_folder(tmp_path / "open")
    with pytest.raises(DeskhandError, match="Other users have access"):
        folders.private_folder(str(tmp_path / "open"))
    (tmp_path / "file").touch()
    with pytest.raises(DeskhandError, match="a link, a file"):
        folders.private_folder(str(tmp_path / "file"))


def test_links_are_neither_trusted_nor_followed(tmp_path):
    theirs = Path(folders.private_folder(str(tmp_path / "theirs")))
    (theirs / "letter").touch()
    (tmp_path / "ours").mkdir()
    for link in (tmp_path / "link", tmp_path / "ours" / "link"):
        link_to_folder(link, theirs)
    with pytest.raises(DeskhandError, match="a link"):
        folders.private_folder(str(tmp_path / "link"))
    for name in ("link", "ours"):
        folders.remove_tree(str(tmp_path / name))
    assert (os.listdir(tmp_path), os.listdir(theirs)) == (["theirs"], ["letter"])


def test_a_tree_goes_with_its_read_only_files(tmp_path):
    (tmp_path / "a" / "b").mkdir(parents=True)
    (tmp_path / "a" / "b" / "c").touch()
    (tmp_path / "a" / "b" / "c").chmod(stat.S_IREAD)
    for _ in range(2):
        folders.remove_tree(str(tmp_path / "a"))
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize("write", [folders.replace_file, folders.overwrite])
def test_bytes_are_written_as_they_are(tmp_path, write):
    for content in (b"a longer text\n\x1a\r\n", b"\n"):
        write(str(tmp_path / "é"), content)
        assert (tmp_path / "é").read_bytes() == content
    assert os.listdir(tmp_path) == ["é"]


def test_a_file_is_replaced_although_it_is_being_read(tmp_path):
    path = tmp_path / "file"
    path.write_bytes(b"old")
    with path.open("rb") as reader:
        writer = threading.Thread(target=folders.replace_file, args=(str(path), b"new"))
        writer.start()
        # On Windows it can only end once the reader has.
        writer.join(0.2)
        assert reader.read() == b"old"
    writer.join()
    assert path.read_bytes() == b"new"


def test_appended_lines_never_land_on_each_other(tmp_path):
    path = str(tmp_path / "log")
    first, second = folders.open_for_appending(path), folders.open_for_appending(path)
    with open(first, "ab", buffering=0) as one, open(second, "ab", buffering=0) as other:
        for file, line in ((one, b"1\n"), (other, b"2\n"), (one, b"3\n")):
            file.write(line)
    assert Path(path).read_bytes() == b"1\n2\n3\n"


def test_all_callers_agree_on_the_runtime_folder(user):
    # The folder is only named, not made: it is that of whoever runs the tests.
    code = (
        "import os; from deskhand.host import folders; folders.private_folder = str; "
        "print(ascii(folders.runtime_folder(os.environ)))"
    )
    del user.env["DESKHAND_RUNTIME_DIR"]
    moved = dict.fromkeys(("XDG_RUNTIME_DIR", "TMPDIR", "TEMP", "LOCALAPPDATA"), str(user.home))
    if WINDOWS:
        # The system's own answer is made from this one.
        user.env["USERPROFILE"] = os.environ["USERPROFILE"]
    answers = []
    for env in (user.env, user.env | moved):
        with python(code, env=env) as child:
            answers.append(child.stdout.readline())
    assert answers[0] == answers[1]
    assert b"deskhand" in answers[0]
    # With an engine's name it must fit a socket's address, which macOS ends at 103 bytes.
    assert sys.platform == "win32" or len(answers[0]) < 50
