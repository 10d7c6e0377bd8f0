"""Whatever reaches one of our own parsers, the reply is an envelope that names a cause."""

import json
import socket

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from deskhand import DeskhandError, Desktop
from deskhand.core.keys import parse_combo
from deskhand.dispatch.caller import Caller
from deskhand.engine.commands import HANDLERS
from deskhand.spec import COMMANDS
from tests.harness import open_app

# These would end the app, or hold a key for the tests that follow.
SPARED = ("close-app", "close-window", "key-down", "mouse-down", "press")
NAMES = [n for n, each in COMMANDS.items() if each.type in HANDLERS and n not in SPARED]
TIMES = ("timeout_ms", "timeout", "wait_timeout", "ms", "duration", "drop_delay", "interval_ms")

WORDS = "@ s1abc : e1 e0 button textfield Name ctrl + a > , A1 -1 1e999 nan é ٣ ² ="
PIECES = [*WORDS.split(), "9" * 30, " ", "\n", "\0", "\ud800"]
TEXT = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)
SCALAR = (
    TEXT | st.none() | st.booleans() | st.integers(-2, 3) | st.sampled_from([2**70, 0.5, 1e308])
)
ANYTHING = st.recursive(
    SCALAR,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(TEXT, inner, max_size=2),
    max_leaves=4,
)


@pytest.fixture(scope="module")
def app(desk):
    with open_app(desk, "gtk3") as opened:
        opened.tell("form")
        yield opened


def value_for(arg):
    kinds = {"flag": st.booleans(), "int": st.integers(0, 3), "number": st.floats(-9, 9)}
    fitting = st.sampled_from(arg.choices) if arg.choices else kinds.get(arg.kind, TEXT)
    if arg.name in ("ref_id", "within"):
        fitting |= st.sampled_from(["textfield:Name", "slider", "checkbox:Agree"])
    return st.lists(fitting, max_size=2) if arg.repeats else fitting


@st.composite
def entries(draw, app):
    """Mostly well-formed, so that they get past the first check. None waits."""
    name = draw(st.sampled_from(NAMES))
    declared = {arg.name: arg for arg in COMMANDS[name].args if arg.kind != "path"}
    chosen = draw(st.sets(st.sampled_from([*declared]), max_size=2)) if declared else set()
    chosen |= {key for key, arg in declared.items() if arg.required}
    args = {key: draw(value_for(declared[key])) for key in sorted(chosen)}
    if draw(st.integers(0, 5)) == 5:
        args[draw(st.sampled_from([*declared, "other"]))] = draw(ANYTHING)
    times = {key for key in TIMES if key in declared and (key in args or "timeout" in key)}
    times -= set() if args.keys() & {"wait_for", "wait_for_gone"} else {"wait_timeout"}
    scope = {"app": app.name} if "app" in declared else {}
    return {"command": name, "args": scope | args | dict.fromkeys(times, 1)}


def is_foreseen(error):
    return error["code"] != "INTERNAL" and error["message"] and error["disposition"]


def converse(desk, line):
    with socket.socket(socket.AF_UNIX) as link, link.makefile("rb") as replies:
        link.settimeout(30)
        link.connect(Caller({}, desk.env).client.path)
        replies.readline()
        link.sendall(line + b"\n")
        return replies.readline()


@given(TEXT | st.text(max_size=12))
def test_a_key_combination(text):
    try:
        combo = parse_combo(text)
    except DeskhandError as error:
        combo = error.code
    assert combo == "INVALID_ARGS" or any(combo)


@settings(max_examples=150)
@given(st.data())
def test_a_batch(desk, app, data):
    batch = data.draw(st.lists(entries(app), min_size=1, max_size=2) | ANYTHING)
    try:
        results = Desktop(env=desk.env, headless=True).run("batch", commands_json=json.dumps(batch))
        errors = [each["error"] for each in results["results"] if "error" in each]
    except DeskhandError as error:
        errors = [error.to_json()]
    assert all(map(is_foreseen, errors)), errors


@settings(max_examples=300)
@given(st.data())
def test_a_request_on_the_socket(desk, app, data):
    request = data.draw(entries(app)) | {"home": str(desk.home / ".deskhand")}
    fields = ("command", "args", "home", "session", "agent_id", "baseline", "task", "secret")
    request |= data.draw(st.dictionaries(st.sampled_from(fields), ANYTHING, max_size=1))
    reply = json.loads(converse(desk, json.dumps(request).encode()))
    assert "data" in reply or is_foreseen(reply["error"]), reply


@given(st.binary(max_size=30).map(lambda noise: noise.replace(b"\n", b"")))
def test_noise_on_the_socket(desk, app, noise):
    assert json.loads(converse(desk, b" " + noise))["error"]["code"] == "INVALID_ARGS"
    for words in (noise, noise.hex().encode(), (b"\0" + noise).hex().encode()):
        assert converse(desk, b"argv " + words) == b""
