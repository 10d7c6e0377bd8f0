"""Whole documents: reading and searching pages out of view, long texts and scrollback."""

import re
from collections.abc import AsyncIterator

from msgspec.structs import replace

from deskhand.backends.protocol import Element, Scroller
from deskhand.core.deadline import Deadline
from deskhand.core.matching import Query
from deskhand.core.tree import Gap, Node, NodePath, descend
from deskhand.core.views.text_view import document_text
from deskhand.core.windows import Window
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import whole_value
from deskhand.engine.policy.real_input import allows_real_input
from deskhand.engine.polling import polling

# On top of the time that it took to find the document.
_READ_MS = 10_000
_PAGE_MS = 1000
_REDRAW_MS = 100
_CONTEXT_CHARS = 40


def has_more(node: Node) -> bool:
    """Whether `whole_document` may find more in it than a read of its window did."""
    return node.terminal or node.gap in (Gap.PAGES, Gap.TEXT)


async def whole_document(job: Job, element: Element) -> Element:
    """With all its text, or else with a gap. It has no ref to give: a part may be out of view."""
    node, deadline = element.node, job.deadline.at_least(_READ_MS)
    job.deadline = deadline
    if node.terminal:
        node = await _with_scrollback(job, element)
    elif node.clipped and not node.children:
        value, is_all = await whole_value(job, element, deadline)
        node = replace(node, value=value, clipped=not is_all)
    elif any(map(has_more, descend(node))):
        tree = await job.backend.reader.read_whole(element, deadline)
        place = tree and NodePath(tree.root).find(node.address)
        node = place.node if place else node
    return Element(element.window, NodePath(node, element.place.parent))


async def widened(job: Job, window: Window, place: NodePath) -> Node:
    """The node, with each document below it made whole."""
    node = place.node
    if has_more(node) and not node.states & {"secure", "hidden"}:
        return (await whole_document(job, Element(window, place))).node
    if not any(map(has_more, descend(node))):
        return node
    children = [await widened(job, window, NodePath(child, place)) for child in node.children]
    return replace(node, children=tuple(children))


def across_pages(query: Query, root: NodePath) -> list[NodePath]:
    """The documents that have the text only with its parts joined, as over a page's end."""
    if query.text is None or query.exact:
        return []
    documents = (each for each in root.walk() if each.node.role == "document")
    joined = (
        NodePath(replace(each.node, value=document_text(each.node), children=()), each.parent)
        for each in documents
    )
    return [found for place in joined for found in query.search(place)]


def excerpt(text: str, part: str) -> str:
    """The first place of a part in a long text, with a little of what is around it."""
    found = re.search(r"\s+".join(map(re.escape, part.split())), text, re.IGNORECASE)
    start, end = found.span() if found else (0, 0)
    start, end = max(0, start - _CONTEXT_CHARS), end + _CONTEXT_CHARS
    return "…" * (start > 0) + text[start:end] + "…" * (end < len(text))


async def _with_scrollback(job: Job, terminal: Element) -> Node:
    """A terminal gives only the rows in view, so it is scrolled, and put back."""
    value, _ = await whole_value(job, terminal, job.deadline)
    node = replace(terminal.node, value=value, clipped=False)
    bar = await job.backend.actor.scroller(terminal, job.deadline, vertical=True)
    if bar is None:
        return node
    if not allows_real_input(job):
        return replace(node, missing=Gap.SCROLLBACK)
    async with job.lease.held(job.deadline):
        try:
            rows, is_all = await _scrolled_through(job, terminal, bar)
        finally:
            await bar.move(bar.position).send()
    return replace(node, value="".join(rows), missing=None if is_all else Gap.SCROLLBACK)


async def _scrolled_through(job: Job, terminal: Element, bar: Scroller) -> tuple[list[str], bool]:
    """From the end upwards. Each screen must overlap the last, which shows that none was lost."""
    reader, top = job.backend.reader, round(bar.highest)
    rows = await reader.rows(terminal, job.deadline)
    if round(bar.position) != top:
        await bar.move(top).send()
        rows = await anext(_screens(job, terminal, rows), rows)
    screen = rows
    while top > bar.lowest and not job.deadline.expired:
        step = min(max(len(screen) - 2, 1), top - round(bar.lowest))
        await bar.move(top := top - step).send()
        before = screen
        async for screen in _screens(job, terminal, before):
            if screen[step:] and _bare(screen[step : step + 1]) == _bare(rows[:1]):
                break
        else:
            return rows, False
        rows = screen[:step] + rows
    return rows, top <= bar.lowest


async def _screens(job: Job, terminal: Element, before: list[str]) -> AsyncIterator[list[str]]:
    """What it shows once it has been redrawn. It may rightly be the same as before."""
    redrawn = Deadline(_REDRAW_MS)
    async for _ in polling(Deadline(_PAGE_MS)):
        rows = await job.backend.reader.rows(terminal, job.deadline)
        if rows != before or redrawn.expired:
            yield rows


def _bare(rows: list[str]) -> list[str]:
    return [row.rstrip() for row in rows]
