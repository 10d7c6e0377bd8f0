"""The examples of docs/python.md run as they are written."""

import re
import sys

from tests.harness import ROOT

PAGE = (ROOT / "docs" / "python.md").read_text()


def test_examples(desk):
    # One module: collecting it runs the scripts, and then pytest runs the example test.
    blocks = re.findall(r"```python\n(.*?)```", PAGE, re.DOTALL)
    (desk.home / "test_page.py").write_text("\n".join(blocks))
    done = desk.run("-m", "pytest", "-qs", "--basetemp=temp", program=sys.executable)
    output = (done.stdout + done.stderr).decode()
    assert done.returncode == 0, output
    assert all(text in output for text in ('="42"', '="7"', '="Launch"', "1 passed")), output
    assert [each["name"] for each in desk.ok("desktop", "list")["desktops"]] == ["test"]
