"""The manual's examples run as they are written, and its links lead somewhere."""

import json
import re

import pytest

from tests.harness import ROOT

PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
# Blocks that install or test the project are marked `bash`; those marked `sh` are run.
EXAMPLES = {
    page.name: re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL) for page in PAGES
}


@pytest.mark.parametrize("page", [name for name, blocks in EXAMPLES.items() if blocks])
def test_examples(user, page):
    if page != "README.md":
        user.ok("desktop", "start")
        user.env["DESKHAND_DESKTOP"] = "default"
    done = user.run("-ec", "\n".join(EXAMPLES[page]), program="bash")
    assert done.returncode == 0, done.stdout[-600:] + done.stderr
    replies = [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{")]
    assert done.stdout
    entries = [each for r in replies if r["command"] == "batch" for each in r["data"]["results"]]
    assert all(reply["ok"] for reply in replies + entries)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links(page):
    for target in re.findall(r"\]\(([^)#:]+)[)#]", page.read_text()):
        assert (page.parent / target).exists()
    assert page.name == "README.md" or f"docs/{page.name}" in PAGES[0].read_text()
