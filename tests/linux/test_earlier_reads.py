"""A read that starts from the last one, of an app in memory that changes at random."""

import asyncio
import random
from dataclasses import dataclass, field
from functools import partial
from types import SimpleNamespace

import pytest

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.constants import Role, State
from deskhand.backends.linux.atspi.earlier_reads import EarlierReads
from deskhand.backends.linux.atspi.peer import Peer
from deskhand.backends.linux.atspi.quirks import recognise
from deskhand.backends.linux.atspi.reader import AtspiReader
from deskhand.backends.linux.dbus.connection import ErrorReply
from deskhand.backends.protocol import Detail
from deskhand.core.deadline import Deadline
from deskhand.core.process import Process
from deskhand.core.tree import LARGE_NODES, Node, Tree, are_equal, descend
from deskhand.core.views import text_view
from deskhand.core.windows import Window

SHOWN = State.VISIBLE | State.SHOWING
USUAL = SHOWN | State.ENABLED | State.SENSITIVE
INTERFACES = {Role.TEXT: [at.TEXT, at.EDITABLE_TEXT], Role.CHECK_BOX: [at.ACTION]}
PROCESS = Process(1, "")
WINDOW = Window("w-1", "", "app", PROCESS, address="/0")
TOOLKITS = [("gtk", "3.24.38"), ("Qt", "6.4.2")]


@dataclass(eq=False)
class Widget:
    path: str
    role: int
    name: str = ""
    text: str = ""
    states: int = USUAL
    parent: "Widget | None" = None
    label: "Widget | None" = None
    children: list = field(default_factory=list)

    def below(self):
        yield self
        for child in self.children:
            yield from child.below()

    @property
    def bits(self):
        """A widget shows only while all around it do."""
        is_shown = not self.parent or self.parent.bits[0] & State.SHOWING
        bits = self.states if is_shown else self.states & ~State.SHOWING
        return [bits & 0xFFFFFFFF, bits >> 32]


class App:
    def __init__(self, seed, size):
        self.chance, self.made = random.Random(seed), 1
        self.root = Widget("/0", Role.FRAME)
        for _ in range(size):
            self.grow()

    def any(self, *roles):
        return self.chance.choice([e for e in self.root.below() if e.role in roles] or [self.root])

    def grow(self):
        role = self.chance.choice((Role.PANEL, Role.LABEL, Role.TEXT, Role.CHECK_BOX))
        box, self.made = self.any(Role.PANEL, Role.FRAME), self.made + 1
        new = Widget(f"/{self.made}", role, parent=box)
        if role == Role.TEXT:
            new.states, new.label = USUAL | State.EDITABLE, self.any(Role.LABEL)
        elif role != Role.PANEL:
            new.name = f"Name {self.made}"
        box.children.append(new)

    def change(self):
        leaf, box = self.any(Role.LABEL, Role.TEXT, Role.CHECK_BOX), self.any(Role.PANEL)
        match self.chance.randrange(7):
            case 0:
                self.any(Role.LABEL).name += "!"
            case 1:
                self.any(Role.TEXT).text += "x"
            case 2:
                self.any(Role.CHECK_BOX).states ^= State.CHECKED
            case 3:
                box.states ^= SHOWN
            case 4:
                leaf.parent.children.remove(leaf)
                if self.chance.random() < 0.5:
                    leaf.parent = box
                    box.children.append(leaf)
            case 5:
                self.chance.shuffle(box.children)
            case 6:
                self.grow()

    def answers(self, calls):
        widgets = {each.path: each for each in self.root.below()}
        return [self.answer(widgets, call) for call in calls]

    def answer(self, widgets, call):
        if call.member == "GetItems":
            return [listed(each) for each in widgets.values()]
        if (it := widgets.get(call.path)) is None:
            return ErrorReply("org.freedesktop.DBus.Error.UnknownObject", "")
        properties = {"Name": it.name, "Description": "", "ChildCount": len(it.children)}
        known = properties | {
            "GetAll": {name: SimpleNamespace(value=each) for name, each in properties.items()},
            "GetRole": it.role,
            "GetState": it.bits,
            "GetInterfaces": INTERFACES.get(it.role, []),
            "GetChildren": [("", child.path) for child in it.children],
            "GetRelationSet": [(at.LABELLED_BY, [("", it.label.path)])] if it.label else [],
            "CharacterCount": len(it.text),
            "GetText": it.text,
            "GetStringAtOffset": [it.text, 0, len(it.text)],
            "NActions": 1,
            "GetName": "click",
        }
        question = call.body[1] if call.member == "Get" else call.member
        return known.get(question, ErrorReply("org.freedesktop.DBus.Error.UnknownMethod", ""))


def listed(it):
    parent, index = (it.parent.path, it.parent.children.index(it)) if it.parent else (at.ROOT, 0)
    place = ("", it.path), ("", at.ROOT), ("", parent), index, len(it.children)
    return *place, INTERFACES.get(it.role, []), it.name, it.role, "", it.bits


def reader_of(app, toolkit):
    async def owner(*_):
        return peer

    async def gather(calls, _):
        return app.answers(calls)

    peer = Peer(None, ":1.1", PROCESS, "app")
    peer.toolkit, peer.gather = recognise(*toolkit, "app"), gather
    reader = AtspiReader(SimpleNamespace(owner=owner), None)
    return lambda detail=Detail(): asyncio.run(reader.read(WINDOW, Deadline(60_000), detail)).root


def shares_nodes(old, new):
    return old is not new and not set(descend(old)).isdisjoint(descend(new))


@pytest.mark.parametrize("toolkit", TOOLKITS, ids=str)
@pytest.mark.parametrize("seed", range(3))
def test_it_equals_a_first_read_and_shares_what_has_not_changed(toolkit, seed):
    app = App(seed, 80)
    read, shared = reader_of(app, toolkit), 0
    last = read()
    for _ in range(60):
        app.change()
        now = read()
        assert are_equal(now, reader_of(app, toolkit)())
        shared, last = shared + shares_nodes(last, now), now
    assert shared > 15


@pytest.mark.parametrize("toolkit", TOOLKITS, ids=str)
def test_so_does_a_view_that_spares_what_is_concealed(toolkit):
    def lines(root):
        return list(text_view.render(text_view.window_view(root), {}))

    app = App(0, LARGE_NODES + 50)
    read = reader_of(app, toolkit)
    for _ in range(40):
        app.change()
        assert lines(read(Detail(concealed=False))) == lines(reader_of(app, toolkit)())


@pytest.mark.parametrize("toolkit", TOOLKITS, ids=str)
def test_an_object_with_two_parents_is_still_read_when_the_first_lets_it_go(toolkit):
    app = App(0, 0)
    boxes = app.root.children = [Widget(f"/box{n}", Role.PANEL, parent=app.root) for n in (1, 2)]
    label = Widget("/label", Role.LABEL, "Twice", parent=boxes[1])
    for box in boxes:
        box.children = [label, Widget(f"{box.path}/own", Role.LABEL, "Own", parent=box)]
    read = reader_of(app, toolkit)
    *_, sizes = ([len(box.children) for box in read().children] for _ in range(3))
    boxes[sizes.index(2)].children.remove(label)
    label.parent = boxes[sizes.index(1)]
    assert [len(box.children) for box in read().children] == sizes[::-1]


def test_what_came_from_a_bulk_read_is_still_checked_once_that_is_no_longer_made():
    app = App(0, 0)
    boxes = app.root.children = [Widget(f"/box{n}", Role.PANEL, parent=app.root) for n in range(3)]
    for box, size in zip(boxes, (1, 1, LARGE_NODES), strict=True):
        box.children = [
            Widget(f"{box.path}/{n}", Role.LABEL, "Old", parent=box) for n in range(size)
        ]
    read = partial(reader_of(app, TOOLKITS[0]), Detail(concealed=False))
    for _ in range(2):
        read()
    boxes[2].states ^= SHOWN
    read()
    for index, name in ((0, "New"), (0, "Newer"), (1, "New")):
        boxes[index].children[0].name = name
        assert read().children[index].children[0].name == name


def test_a_tree_that_was_built_again_and_is_equal_is_the_earlier_one():
    def tree(*names):
        return Tree(Node("/w", "window", children=tuple(Node("/a", "button", n) for n in names)))

    reads, first = EarlierReads(), tree("Save")
    reads.keep("subject", None, first, 2)
    others = [tree("Save"), tree("Send"), tree("Save", "Save"), tree()]
    assert [reads.shared("subject", each) for each in others] == [first, *others[1:]]
