"""The text view of real widgets: visual order, adjacent labels and drawn areas."""

import re

import pytest

from tests.harness import APPS, SYSTEM_PYTHON, gtk4_version


@pytest.mark.parametrize("toolkit", ["gtk3", "gtk4", "qt5", "qt6"])
def test_a_form_reads_as_it_looks(desk, toolkit):
    process = desk.start(SYSTEM_PYTHON, APPS / "layout_app.py", toolkit)
    scope = ("--app", str(process.pid), "--timeout-ms", "20000")

    def text(*argv):
        return desk.run(*argv, *scope, "--format", "text").stdout.decode()

    view = text("snapshot")
    names = re.findall(r'(?:text|textfield|button) "(One|Two|Three|Four|Width:|Height:)"', view)
    assert names == ["Width:", "Height:", "One", "Two", "Three", "Four"], view
    is_known = toolkit == "gtk3" or (toolkit == "gtk4" and gtk4_version() < (4, 12))
    mark = "partly-read" if is_known else "empty-or-drawn"
    assert re.findall(r"(\S+) @\S+ at \d+,\d+ (\S+)", view) == [(mark, "300x200")], view
    desk.ok("--headless", "set-value", 'textfield="Height:"', "7", *scope)
    assert process.stdout.readline() == b"Height: 7\n"
    if toolkit.startswith("qt"):
        assert re.search(r'combobox ="Apple" @\S+ … 2 folded', view), view
    if toolkit == "qt6":
        assert 'option "Banana"' in text("--headed", "click", "combobox", "--diff")
