"""Thunar moves its rows without telling GTK, whose tree then names each file after another."""

import re

import pytest

from tests.harness import eventually, new_user

NAMES = [f"{letter}.txt" for letter in "abcdef"]


class Thunar:
    def __init__(self, user, language="en"):
        self.user, self.folder = user, user.home / "files"
        self.folder.mkdir()
        for name in NAMES:
            (self.folder / name).write_text(name)
        started = user.ok("launch", "thunar", f"--arg={self.folder}", f"--env=LANGUAGE={language}")
        self.pid = started["pid"]
        self.text("press", "ctrl+2", "--wait-for", "cell:f.txt")

    def text(self, *words):
        done = self.user.run(*words, "--app", str(self.pid), "--format", "text")
        assert done.returncode == 0, done.stdout
        return done.stdout.decode()

    def rows(self):
        return dict(re.findall(r'row "(\w+\.txt)".* (@\S+)', self.text("snapshot")))

    def rename(self, row, name):
        self.text("click", row)
        self.text("press", "f2", "--wait-for", "dialog")
        self.text("set-value", "dialog >> textfield", name)
        diff = self.text("press", "return", "--diff")
        return eventually(lambda: (self.folder / name).exists()) and diff


@pytest.fixture
def user():
    with new_user(desktop=True) as made:
        yield made


@pytest.mark.parametrize("language", ["en", "de"])
def test_after_a_sort_each_row_has_its_own_name(user, language):
    thunar = Thunar(user, language)
    assert list(thunar.rows()) == NAMES
    thunar.text("click", 'cell="Name"')
    rows = thunar.rows()
    assert list(rows) == NAMES[::-1]
    thunar.rename(rows["b.txt"], "b2.txt")
    assert (thunar.folder / "b2.txt").read_text() == "b.txt"


def test_a_rename_that_moves_a_row_changes_no_other(user):
    thunar = Thunar(user)
    diff = thunar.rename(thunar.rows()["b.txt"], "e2.txt")
    assert set(re.findall(r'^[-+] row "(\S+)"', diff, re.MULTILINE)) == {"b.txt", "e2.txt"}
    thunar.rename('cell="d.txt"', "z.txt")
    assert (thunar.folder / "z.txt").read_text() == "d.txt"


def test_a_sort_by_a_person_does_not_lead_a_click_to_another_file(user):
    thunar = Thunar(user)
    thunar.rows()
    header = user.ok("get", 'cell="Name"', "--property", "bounds", "--app", thunar.pid)["value"]
    user.x("mousemove", str(header["x"] + 20), str(header["y"] + 5), "click", "1")
    thunar.rename('cell="b.txt"', "z.txt")
    assert (thunar.folder / "z.txt").read_text() == "b.txt"


def test_the_other_pane_of_a_split_view_is_acted_in_once_it_has_the_focus(user):
    def header():
        """Of the pane with the files. Which side that is depends on the version."""
        return re.findall(r'cell "Name" (@\S+)', thunar.text("snapshot").split('"f.txt"')[0])[-1]

    thunar = Thunar(user)
    thunar.text("press", "f3", "--wait-for", 'cell="f.txt" >> nth=1')
    thunar.text("press", "alt+up", "--wait-for", 'cell="files"')
    user.fails("ACTION_FAILED", "click", header())
    row = user.ok("get", 'cell="f.txt"', "--property", "bounds", "--app", thunar.pid)["value"]
    user.ok("mouse-click", "--xy", f"{row['x'] + 20:.0f},{row['y'] + 50:.0f}", "--diff")
    thunar.text("click", header())
    rows = thunar.rows()
    assert list(rows) == NAMES[::-1]
    thunar.rename(rows["b.txt"], "z.txt")
    assert (thunar.folder / "z.txt").read_text() == "b.txt"
