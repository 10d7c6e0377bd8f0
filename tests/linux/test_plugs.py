"""Trees that span processes, and rows that go by position, on apps made of tables of answers."""

import asyncio

from deskhand.backends.linux.atspi.constants import ACCESSIBLE, NULL, Role
from deskhand.backends.linux.atspi.plugs import PlugRouter
from deskhand.backends.linux.atspi.positional_rows import PositionalRows
from deskhand.backends.linux.dbus.connection import Call, ErrorReply
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError


def app(answers):
    async def gather(calls, deadline):
        if not answers:
            raise DeskhandError(Code.WINDOW_NOT_FOUND, "It has ended")
        return [answers[call.path, call.member, *call.body[-1:]] for call in calls]

    return gather


def ask(responder, *questions):
    calls = [Call(path, ACCESSIBLE, member, "", tuple(body)) for path, member, *body in questions]
    return asyncio.run(responder.gather(calls, Deadline(1000)))


def router(page, *, permitted=True):
    async def connect(name, path, deadline):
        return app(page) if permitted else None

    host = {("/1", "GetChildren"): [(":host", "/2"), (":page", "/2")], ("/2", "GetRole"): 43}
    return PlugRouter(":host", app(host), connect)


def test_one_path_in_two_processes_is_two_objects():
    both = router({("/2", "GetRole"): 95})
    [children] = ask(both, ("/1", "GetChildren"))
    assert ask(both, *((path, "GetRole") for _, path in children)) == [43, 95]


def test_a_plugs_references_lead_to_its_own_objects_and_back_to_the_app():
    both = router({("/2", "GetRelationSet"): [(2, [(":page", "/3"), (":host", "/1")])]})
    [[(_, targets)]] = ask(both, (":page/2", "GetRelationSet"))
    assert [path for _, path in targets] == [":page/3", "/1"]


def test_a_plug_that_may_not_be_followed_is_out_of_reach_by_any_address():
    both = router({("/2", "GetRole"): 95}, permitted=False)
    assert ask(both, ("/1", "GetChildren")) == [[(":host", "/2"), (":page", "/2")]]
    assert isinstance(ask(both, (":page/2", "GetRole"))[0], ErrorReply)


def test_the_end_of_a_page_is_not_the_end_of_its_app():
    gone, own = ask(router({}), (":page/2", "GetRole"), ("/2", "GetRole"))
    assert (type(gone), own) == (ErrorReply, 43)


def test_a_row_keeps_its_path_while_its_object_changes():
    answers = {("/1", "GetRole"): Role.LIST, ("/1", "Get", "ChildCount"): 2}
    rows = PositionalRows(app(answers))
    [[_, (_, second)], beyond] = ask(rows, ("/1", "GetChildren"), ("/1", "GetChildAtIndex", 2))
    assert beyond[1] == NULL
    for path in ("/7", "/8"):
        answers |= {("/1", "GetChildAtIndex", 1): ("", path), (path, "GetState"): path}
        assert ask(rows, (second, "GetState")) == [path]
