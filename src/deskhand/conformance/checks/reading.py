"""Snapshot and property checks: what is read is what the app shows."""

from collections.abc import Iterator

from deskhand.conformance.harness import (
    PAD_HEIGHT,
    PAD_WIDTH,
    Harness,
    expect,
    expect_equal,
    rect_of,
)
from deskhand.core.replies import NodeJson

_FORM = (
    ("textfield", "Name"),
    ("slider", "Volume"),
    ("checkbox", "Agree"),
    ("button", "Count"),
    ("statictext", "Working"),
)


def tree(harness: Harness) -> None:
    harness.show_form()
    nodes = {(n["role"], n.get("name")): n for n in _nodes(harness.run("snapshot")["tree"])}
    expect_equal("The form", tuple(each for each in nodes if each in _FORM), _FORM)
    expect(nodes["button", "Count"].get("ref_id"), "A button has no ref")


def values(harness: Harness) -> None:
    harness.show_form()
    expect_equal("The field's text", harness.run("get", "textfield:Name")["value"], "Ada")
    expect_equal("Its end", harness.run("read", "textfield:Name", start=1)["text"], "da")


def states(harness: Harness) -> None:
    harness.show_form()
    for target, state, wanted in (
        ("button:Count", "enabled", True),
        ("button:Late", "enabled", False),
        ("checkbox:Agree", "checked", False),
    ):
        found = harness.run("is", target, property=state)["result"]
        expect_equal(f"Whether {target} is {state}", found, wanted)


def bounds(harness: Harness) -> None:
    harness.show_pad()
    pad = rect_of(harness.run("get", ":Pad", property="bounds")["value"])
    distortion = abs(pad.width / pad.height - PAD_WIDTH / PAD_HEIGHT)
    expect(distortion < 0.02, f"The pad's shape is wrong: {pad}")
    if around := harness.window().get("bounds"):
        expect(rect_of(around).overlap(pad) == pad, f"{pad} is not in its window, {around}")


def _nodes(node: NodeJson) -> Iterator[NodeJson]:
    yield node
    for child in node.get("children", ()):
        yield from _nodes(child)


CHECKS = (tree, values, states, bounds)
