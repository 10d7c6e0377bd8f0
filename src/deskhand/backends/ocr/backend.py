"""A back end around another, which adds the text that is only drawn as elements of its trees.

It sees a window through the inner back end's screen, so whatever limits that has hold here too.
"""

import asyncio
import time
from collections.abc import Awaitable, Callable, Sequence
from typing import Any, Protocol

from msgspec.structs import replace

from deskhand.backends.ocr.readings import Reading, Readings
from deskhand.backends.protocol import Actor, Backend, Detail, Element, Picture, Reader, Services
from deskhand.backends.quirks import Quirks
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind
from deskhand.core.geometry import Point, Rect, enclosing
from deskhand.core.identity import stale
from deskhand.core.ocr.elements import (
    DrawnNode,
    blind_spots,
    container,
    grafted,
    is_bare,
    listed_parts,
)
from deskhand.core.tree import FROM_PIXELS, Node, NodePath, Tree
from deskhand.core.windows import Window

# What one command may spend on OCR. Its caller waits a little longer than that past its timeout.
_ALLOWANCE_SECONDS = 30
_LOOK_MS = 2000
_LOOKS_AT_A_TARGET = 3
# Pixels trail what an app has done by a frame or two.
_LAG_MS = 40
_SMALLEST_SIDE = 8
_CLIPPING = ("scrollarea", "webarea")
_INSTALL = (
    "To read drawn text, install the extra ocr. In deskhand's folder, run: pip install '.[ocr]'"
)
_BY_TEXT = '`snapshot` reads its text from pixels, for locators such as text="Save".'


class Asker(Protocol):
    """The command that reads."""

    # Whether the blind spots of a window that has a tree are read too.
    ocr: bool
    deadline: Deadline


class OcrBackend:
    def __init__(self, inner: Backend, readings: Readings, asker: Asker) -> None:
        self.reader: Reader = _Reader(inner, readings, asker)
        self.actor: Actor = _Actor(inner.actor)
        self.directory, self.input, self.screen = inner.directory, inner.input, inner.screen
        self.attached, self.gone = inner.attached, inner.gone
        self._inner = inner

    @property
    def services(self) -> Services:
        return self._inner.services

    async def close(self) -> None:
        """The inner back end belongs to the engine, which closes it."""


class _Actor:
    """No accessibility API reaches drawn text, so it has no routes."""

    def __init__(self, inner: Actor) -> None:
        self._inner = inner
        self.label = inner.label

    def __getattr__(self, name: str) -> Callable[..., Any]:
        async def plan(element: Element, *more: object, **options: object) -> object:
            if _is_unlisted(element):
                return [] if name == "passages" else None
            return await getattr(self._inner, name)(element, *more, **options)

        return plan


class _Reader:
    def __init__(self, inner: Backend, readings: Readings, asker: Asker) -> None:
        self._inner, self._screen = inner.reader, inner.screen
        self._readings = readings
        self._asker = asker
        self._spent = 0.0
        self._recognitions = 0
        self._seen_before: set[str] = set()

    def __getattr__(self, name: str) -> Any:
        """The other questions are asked only of what drawn text never is, such as a table."""
        return getattr(self._inner, name)

    async def read(self, window: Window, deadline: Deadline, detail: Detail = Detail()) -> Tree:
        # The inner reader has no use for it, and knows its last read by the rest.
        wanted, detail = detail.drawn_text, detail._replace(drawn_text=True)
        is_installed = window.address is None and self._readings.recognizer.available
        if wanted and is_installed and not window.unresponsive:
            return await self._without_tree(window)
        try:
            tree = await self._inner.read(window, deadline, detail)
        except DeskhandError as error:
            if window.address is None and error.code is Code.ACTION_NOT_SUPPORTED:
                error.suggestion = f"{error.suggestion} {_BY_TEXT if is_installed else _INSTALL}"
            raise
        return await self._with_blind_spots(window, tree) if wanted and self._asker.ocr else tree

    async def read_branch(
        self, window: Window, path: Sequence[str], whole_from: int, deadline: Deadline
    ) -> Tree | None:
        """OCR takes a while, so drawn text is given only once its pixels are seen to have held."""
        if window.address and not path[-1].startswith(FROM_PIXELS):
            return await self._inner.read_branch(window, path, whole_from, deadline)
        earlier = None
        for _ in range(_LOOKS_AT_A_TARGET):
            recognitions = self._recognitions
            tree = await self.read(window, deadline.at_least(_LOOK_MS))
            if window.address and not self._asker.ocr:
                tree = await self._with_blind_spots(window, tree)
            place = NodePath(tree.root).find(path[-1])
            run = place.node.run if place and isinstance(place.node, DrawnNode) else None
            if run is None or recognitions == self._recognitions or run.pixels == earlier:
                return tree
            earlier = run.pixels
        raise stale("the pixels of its text keep changing")

    async def bounds(
        self, window: Window, places: Sequence[NodePath], deadline: Deadline
    ) -> dict[str, Rect]:
        nodes = (place.node for place in places)
        found = {node.address: node.bounds for node in nodes if isinstance(node, DrawnNode)}
        listed = [place for place in places if place.node.address not in found]
        if window.address and (listed or not found):
            found |= await self._inner.bounds(window, listed, deadline)
        return found

    async def cover(self, element: Element, point: Point, deadline: Deadline) -> str | None:
        """Drawn text was seen, so nothing lies over it."""
        return None if _is_unlisted(element) else await self._inner.cover(element, point, deadline)

    async def drift(self, element: Element, deadline: Deadline) -> Point:
        return Point(0, 0) if _is_unlisted(element) else await self._inner.drift(element, deadline)

    async def header_insets(self, table: Element, deadline: Deadline) -> Point:
        if _is_unlisted(table):
            return Point(0, 0)
        return await self._inner.header_insets(table, deadline)

    async def quirks(self, window: Window, deadline: Deadline) -> Quirks:
        if window.address is None:
            return Quirks(lag_ms=_LAG_MS)
        return await self._inner.quirks(window, deadline)

    async def _without_tree(self, window: Window) -> Tree:
        picture = await self._screen.capture(window, Deadline(_LOOK_MS))
        area = picture.content or picture.bounds
        parts = [await self._container(window, "window", "group", picture, area)]
        # Its menus are windows of their own, which may reach beyond it.
        popups = [each for each in picture.covers if each.popup and each.pid == window.process.pid]
        for cover in popups:
            try:
                popup = replace(window, handle=cover.popup)
                shown = await self._screen.capture(popup, Deadline(_LOOK_MS))
            except DeskhandError:
                # It has closed, or something off limits lies over it.
                continue
            key = f"popup-{cover.popup}"
            parts.append(await self._container(window, key, "popover", shown, shown.bounds))
            known = {each.popup for each in popups}
            popups += [e for e in shown.covers if e.pid == cover.pid and e.popup not in {*known, 0}]
        role = "window" if window.kind == "window" else "dialog"
        return Tree(DrawnNode(window.id, role, window.title, children=tuple(parts), bounds=area))

    async def _with_blind_spots(self, window: Window, tree: Tree) -> Tree:
        if not self._readings.recognizer.available:
            raise DeskhandError(Code.ACTION_NOT_SUPPORTED, "OCR is not installed", _INSTALL)
        root = NodePath(tree.root)
        # A tree that is not whole may have left out a secure field.
        if not tree.complete:
            return tree
        spots = list(blind_spots(root))
        fields = [each for each in root.walk() if "secure" in each.node.states]
        fields = [each for each in fields if "hidden" not in each.node.states]
        if not spots and window.kind == "menu":
            return tree
        if not spots:
            # A widget may be missing from the tree altogether, so all that it lists is left out.
            spots, fields = [root], [*fields, *listed_parts(root)]
        panes = [each for spot in spots for each in spot.lineage() if each.node.role in _CLIPPING]
        bounds = await self._inner.bounds(window, [*spots, *fields, *panes], Deadline(_LOOK_MS))
        secret = [rect for each in fields if (rect := bounds.get(each.node.address))]
        picture = await self._screen.capture(window, Deadline(_LOOK_MS))
        drawn = {}
        for spot in spots:
            key = spot.node.address
            area = bounds.get(key) if spot.parent else picture.bounds
            views = (
                bounds.get(e.node.address) for e in spot.ancestors() if e.node.role in _CLIPPING
            )
            for view in filter(None, [picture.content or picture.bounds, *views]):
                area = area and area.overlap(view)
            if area and min(area[2:]) >= _SMALLEST_SIDE:
                found = await self._container(window, key, "group", picture, area, secret)
                if found.children or spot.parent or is_bare(tree.root):
                    drawn[key] = [found]
        return Tree(grafted(tree.root, drawn))

    async def _container(
        self,
        window: Window,
        key: str,
        role: str,
        picture: Picture,
        area: Rect,
        secret: Sequence[Rect] = (),
    ) -> Node:
        def inside(rects: Sequence[Rect]) -> list[Rect]:
            parts = filter(None, map(area.overlap, rects))
            return [part.moved(-area.x, -area.y) for part in parts]

        displays = await self._screen.displays(Deadline(_LOOK_MS))
        outside = _around(enclosing([each.bounds for each in displays]), area)
        hidden = inside([*(each.area for each in picture.covers), *outside])
        image = picture.image.crop(area.moved(-picture.bounds.x, -picture.bounds.y).corners)
        name = f"{window.id}/{key}"
        reading = self._readings.known(name, image, hidden, inside(secret))
        reading = reading or await self._awaited(
            name, self._readings.read(name, image, hidden, inside(secret))
        )
        self._seen_before.add(name)
        unseen = [each.moved(area.x, area.y) for each in reading.hidden]
        return container(key, role, area, reading.runs, unseen)

    async def _awaited(self, name: str, work: Awaitable[Reading]) -> Reading:
        """The first look at an area takes seconds, and none of them from the command's timeout."""
        began = time.monotonic()
        self._recognitions += 1
        try:
            # A long wait has its own time to spend.
            left = max(_ALLOWANCE_SECONDS - self._spent, self._asker.deadline.remaining)
            async with asyncio.timeout(max(left, _LOOK_MS / 1000)):
                return await work
        except TimeoutError:
            raise DeskhandError(
                Code.TIMEOUT,
                "The window's pixels could not be read in time",
                "The reading goes on. Try again in a moment.",
                kind=Kind.DEADLINE,
            ) from None
        finally:
            if name not in self._seen_before:
                took = min(time.monotonic() - began, _ALLOWANCE_SECONDS - self._spent)
                self._spent += took
                self._asker.deadline.extend(took)


def _is_unlisted(element: Element) -> bool:
    return isinstance(element.node, DrawnNode)


def _around(inner: Rect, area: Rect) -> list[Rect]:
    """Four rectangles that hold all of the area but its part in the other."""
    x, y, width, height = whole = enclosing([inner, area])
    _, _, right, bottom = inner.corners
    return [
        whole._replace(width=inner.x - x),
        whole._replace(height=inner.y - y),
        Rect(right, y, x + width - right, height),
        Rect(x, bottom, width, y + height - bottom),
    ]
