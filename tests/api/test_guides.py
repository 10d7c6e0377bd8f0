"""`skills`, and the guides' examples, run as they are written."""

import json
import re

import pytest

from deskhand import Desktop
from deskhand.dispatch.commands.guides import GUIDES
from tests.harness import ROOT

PAGES = {
    f"{guide.name}/{path}": guide.read(path)
    for guide in GUIDES
    for path in ("SKILL.md", *guide.paths)
}


@pytest.mark.parametrize("page", PAGES)
def test_examples(desk, page):
    script = "\n".join(re.findall(r"```sh\n(.*?)```", PAGES[page], re.DOTALL))
    done = desk.run("-ec", script, program="bash")
    assert done.returncode == 0, done.stdout[-600:] + done.stderr
    replies = [json.loads(line) for line in done.stdout.splitlines() if line.startswith(b"{")]
    assert replies
    entries = [each for r in replies if r["command"] == "batch" for each in r["data"]["results"]]
    assert all(reply["ok"] for reply in replies + entries)


def test_the_installable_skill_is_the_packaged_one():
    assert (ROOT / "skills/deskhand/SKILL.md").read_text() == PAGES["deskhand/SKILL.md"]


def test_every_packaged_page_is_listed(user):
    skills = user.ok("skills")["skills"]
    listed = {f"{s['name']}/{path}" for s in skills for path in ("SKILL.md", *s["references"])}
    folder = ROOT / "src/deskhand/guides"
    assert listed == {str(path.relative_to(folder)) for path in folder.rglob("*.md")}
    assert user.ok("skills", "list")["skills"] == skills
    assert user.ok("skills", "path")["available"] == [skill["name"] for skill in skills]


@pytest.mark.parametrize(
    ("name", "reference", "page"),
    [
        ("agent-desktop", None, "deskhand/SKILL.md"),
        ("agent-desktop-linux", None, "deskhand-linux/SKILL.md"),
        ("agent-desktop-ffi", None, "deskhand-c/SKILL.md"),
        ("ffi", None, "deskhand-c/SKILL.md"),
        ("linux", None, "deskhand-linux/SKILL.md"),
        ("platform", None, "deskhand-linux/SKILL.md"),
        ("desktop", "commands-observation", "deskhand/references/looking.md"),
        ("desktop", "commands-interaction.md", "deskhand/references/acting.md"),
        ("desktop", "references/commands-system.md", "deskhand/references/system.md"),
        ("deskhand", "workflows", "deskhand/references/workflows.md"),
    ],
)
def test_names_and_aliases(name, reference, page):
    assert (
        Desktop(env={}).run("skills get", name=name, reference=reference)["content"] == PAGES[page]
    )


def test_full_appends_the_references_even_in_an_ended_session(user):
    session = user.ok("session", "start")["session_id"]
    user.ok("session", "end", session)
    content = user.ok("--session", session, "skills", "get", "deskhand", "--full")["content"]
    assert re.findall(r"^--- (.*) ---$", content, re.MULTILINE) == GUIDES[0].paths


def test_as_text_a_guide_is_printed_as_it_is_written(user):
    content = user.ok("skills", "get", "deskhand")["content"]
    assert user.run("skills", "get", "deskhand", "--format", "text").stdout.decode() == content


def test_an_unknown_name_is_answered_with_the_known_ones(user):
    assert "deskhand-linux" in user.fails("INVALID_ARGS", "skills", "get", "macos")["suggestion"]
    error = user.fails("INVALID_ARGS", "skills", "get", "deskhand", "../SKILL.md")
    assert "looking" in error["suggestion"]
