"""The recipe that an earlier `recipes new` wrote still runs. Add to `stored/`, never change it."""

import shutil
from pathlib import Path

STORED = Path(__file__).with_name("stored")


def test_format_1_is_listed_previewed_applied_and_undone(root):
    root.home.mkdir(0o700)
    shutil.copytree(STORED / "mine-1", root.home / "recipes" / "mine")
    [listed] = (each for each in root.call("recipes list")["recipes"] if not each["built_in"])
    assert (listed["name"], listed["inputs"][0]["default"]) == ("mine", "report.md")
    root.fill({"a.txt": "", "b.TXT": "", "c": ""})
    before = root.state()
    preview = root.run("mine", "report=counts.md")
    assert root.state() == before
    task = root.run("mine", "report=counts.md", mode="apply", digest=preview["digest"])
    assert root.files()["counts.md"] == "# Files by extension\n\n- (none): 1\n- .txt: 2\n"
    root.call("undo", task=task["task_id"])
    assert root.state() == before
