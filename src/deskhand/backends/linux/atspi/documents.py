"""Whole documents: the paragraphs and pages that are out of view, and a terminal's rows."""

from collections.abc import Container

from deskhand.backends.linux.atspi import constants as at
from deskhand.backends.linux.atspi.details import related
from deskhand.backends.linux.atspi.objects import Accessible
from deskhand.backends.linux.atspi.peer import expect
from deskhand.backends.linux.atspi.scheduler import Routine
from deskhand.backends.linux.dbus.connection import Call, get


def flow_from(paragraphs: list[str], relation: int, seen: Container[str]) -> Routine[list[str]]:
    """The paragraphs to which the relation leads from these, nearest first."""
    found: dict[str, None] = {}
    for start in paragraphs:
        path = start
        while targets := (yield from related(path, relation)):
            path = targets[0]
            if path in seen or path in found:
                break
            found[path] = None
    return list(found)


def loose_ends(document: Accessible, seen: Container[str]) -> list[str]:
    """Its paragraphs that have a neighbour which was not listed."""
    found = [] if all(path in seen for path in document.flows) else [document.path]
    return found + [path for child in document.children for path in loose_ends(child, seen)]


def wake_pages(document: Accessible) -> Routine[None]:
    """A viewer extracts a page's text only once the page is asked for by its number."""
    yield [
        Call(document.path, at.ACCESSIBLE, "GetChildAtIndex", "i", (index,))
        for index, page in enumerate(document.children)
        if page.role == at.Role.PAGE and not page.text
    ]


def pages_without_text(item: Accessible) -> int:
    own = item.role == at.Role.PAGE and not item.text
    return own + sum(map(pages_without_text, item.children))


def rows_of(terminal: str) -> Routine[list[str]]:
    """As they are drawn. One that is only wrapped has no line break at its end."""
    [count] = yield [get(terminal, at.TEXT, "CharacterCount")]
    rows, offset = [], 0
    while offset < expect(count, 0):
        [line] = yield [Call(terminal, at.TEXT, "GetTextAtOffset", "iu", (offset, at.LINE_START))]
        text, _, end = expect(line, ["", 0, 0])
        if end <= offset:
            break
        rows.append(text)
        offset = end
    return rows
