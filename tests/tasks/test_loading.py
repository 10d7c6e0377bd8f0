"""Plans as people save them."""

import codecs

import pytest
from hypothesis import given
from hypothesis import strategies as st

from deskhand import DeskhandError
from deskhand.spec.tasks import PLAN_BYTES
from deskhand.tasks.documents import parse_document, read_document
from deskhand.tasks.loader import plan_from
from deskhand.tasks.plan import Capability, Plan, WriteStep
from tests.tasks.workshop import refusal

TEXTS = {
    "json": """{"name": "café", "capabilities": [{"id": "fs.write", "reason": "r"}],
"steps": [{"id": 7, "kind": "fs.write", "path": 2024.10, "content": "no\\n"}]}
""",
    "yaml": """# A comment
name: café
capabilities: [{id: fs.write, reason: r}]
steps:
  - <<: &base {kind: fs.write, id: 1}
    id: 7  # Another
    path: 2024.10
    content: |
      no
""",
    "toml": '''name = "café"  # A comment
capabilities = [{id = "fs.write", reason = "r"}]
[[steps]]
id = 7
kind = "fs.write"
path = 2024.10
content = """
no
"""
''',
}
PLAN = Plan("café", (Capability("fs.write", "r"),), (WriteStep("2024.10", "no\n", id="7"),))
HEAD = "name: n\ncapabilities: []\nsteps:\n"


def load(tmp_path, name, content):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return plan_from(read_document(str(path)), name)


@pytest.mark.parametrize("suffix", TEXTS)
@pytest.mark.parametrize("ending", ["\n", "\r\n"])
@pytest.mark.parametrize(
    ("mark", "encoding"),
    [
        (b"", "utf-8"),
        (codecs.BOM_UTF8, "utf-8"),
        (codecs.BOM_UTF16_LE, "utf-16-le"),
        (codecs.BOM_UTF16_BE, "utf-16-be"),
        (b"", "utf-16-le"),
    ],
)
def test_each_form_gives_the_same_plan(tmp_path, suffix, ending, mark, encoding):
    content = mark + TEXTS[suffix].replace("\n", ending).encode(encoding)
    assert load(tmp_path, f"p.{suffix}", content) == PLAN


@pytest.mark.parametrize("suffix", TEXTS)
def test_the_format_is_told_from_the_text_if_need_be(tmp_path, suffix):
    assert load(tmp_path, "plan.txt", TEXTS[suffix]) == PLAN


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        ("p.json", '{"name": "n",\n "steps": [,]}', "line 2, column 12"),
        ("p.json", '{"name": "n", "name": "m"}', "'name' twice"),
        ("p.json", "[]", "expected keys and values, got a list"),
        ("p.json", " \n", "is empty"),
        ("p.toml", 'name = "n"\nsteps = = 1', "line 2"),
        ("p.yaml", "name: n\n\tsteps: []", "line 2"),
        ("p.yaml", "# only a comment", "got nothing"),
        ("p.yaml", "name: n\nname: m", "line 2, column 1: the key 'name' is repeated"),
        ("p.yaml", "name: n\n---\nname: m", "a second document"),
        ("p.yaml", "name: !!python/name:os.system", "takes no tags"),
        ("p.yaml", "name: &a [*a]", "no finished anchor"),
        ("p.yaml", "name: n\nsteps: \x01", "line 2"),
        ("p.yaml", "name: n\n# café".encode("cp1252"), "line 2: the text is not UTF-8"),
        ("p.yaml", "version: 2", "format 2"),
        ("p.yaml", "name: n\ncapabilites: []", "did you mean 'capabilities'?"),
        (
            "p.yaml",
            HEAD + "- {kind: fs.move, form: a}",
            "steps[0]: unknown key 'form'; did you mean 'from'?",
        ),
        ("p.yaml", HEAD + "- {kind: fs.mv}", "did you mean 'fs.move'?"),
        (
            "p.yaml",
            HEAD + "- {kind: fs.mkdir, path: a, post: [{kind: path.exist}]}",
            "post[0].kind: unknown value 'path.exist'; did you mean 'path.exists'?",
        ),
        ("p.yaml", HEAD + "- {path: a}", "the key 'kind' is missing"),
        ("p.yaml", HEAD + "- {kind: fs.mkdir, path: {{root}}}", "needs quotes"),
        (
            "p.yaml",
            HEAD + "- {kind: fs.mkdir, path: a, post: [{kind: file.content, path: a}]}",
            "needs `equals`",
        ),
        (
            "p.yaml",
            HEAD + "- {kind: fs.mkdir, path: a, id: 2}\n- {kind: fs.mkdir, path: b}",
            "has the id '2'",
        ),
    ],
)
def test_a_mistake_is_named_with_its_place(tmp_path, name, content, words):
    assert words in refusal("INVALID_ARGS", load, tmp_path, name, content).message


LAUGHS = "a0: &a0 x\n" + "".join(f"a{n}: &a{n} [{f'*a{n - 1}, ' * 9}]\n" for n in range(1, 12))
TOO_MUCH = {
    "large.json": " " * PLAN_BYTES + "{}",
    "deep.json": "[" * 500_000,
    "nested.json": "[" * 40 + "]" * 40,
    "deep.yaml": "[" * 500_000,
    "laughs.yaml": LAUGHS,
    "long-alias.yaml": f"a: &a {'x' * 100_000}\nb: [{'*a, ' * 1000}]",
    "deep-alias.yaml": "a0: &a0 x\n" + "".join(f"a{n + 1}: &a{n + 1} [*a{n}]\n" for n in range(99)),
    "deep.toml": "a = " + "[" * 500_000,
    "dotted.toml": "a." * 500_000 + "b = 1",
    "inline.toml": "x = {" + "a." * 500_000 + "b = 1}",
}


@pytest.mark.parametrize("name", TOO_MUCH)
def test_limits(tmp_path, name):
    assert "limit" in refusal("INVALID_ARGS", load, tmp_path, name, TOO_MUCH[name]).message


@given(st.sampled_from(list(TEXTS)), st.data())
def test_a_damaged_plan_loads_or_is_explained(suffix, data):
    text = TEXTS[suffix]
    for _ in range(data.draw(st.integers(1, 3))):
        at = data.draw(st.integers(0, len(text)))
        noise = data.draw(st.text(st.sampled_from('{}[]:,"&*!<-.#\n 0\\é\ud800'), max_size=3))
        text = text[:at] + noise + text[at + data.draw(st.integers(0, 9)) :]
    try:
        found = plan_from(parse_document(text, f"p.{suffix}"), "p")
    except DeskhandError as error:
        found = error.code
    assert isinstance(found, Plan) or found == "INVALID_ARGS"
