"""menu, list-surfaces, and the waits for a menu."""

import contextlib

from deskhand.backends.protocol import Element
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, invalid
from deskhand.core.keys import parse_combo
from deskhand.core.popups import entries_below, menu_label, submenu_of
from deskhand.core.tree import NodePath
from deskhand.core.windows import Window, require_unblocked
from deskhand.engine.actions.attempt import READ_BACK_MS, Attempt
from deskhand.engine.actions.focus import has_focus
from deskhand.engine.actions.outcome import Outcome
from deskhand.engine.actions.pipeline import ActionResult, DesktopSubject, perform
from deskhand.engine.actions.pointer import clicking
from deskhand.engine.job import Job
from deskhand.engine.observe.resolve import element_json
from deskhand.engine.observe.scope import window_in_scope, windows_in_scope
from deskhand.engine.observe.surfaces import Surface, sibling_windows, surfaces_of, window_surface
from deskhand.engine.polling import NotYet, polling, until
from deskhand.engine.registry import handler
from deskhand.spec.actions import Menu
from deskhand.spec.apps import ListSurfaces, SurfacesReply
from deskhand.spec.shared import Scope
from deskhand.spec.waits import Wait, WaitReply

_MAX_DEPTH = 16
_OPEN = ("menu", "popover")


@handler
async def menu(job: Job, args: Menu) -> ActionResult:
    """Items of a closed menu usually work, so a menu is opened only when it must be."""
    labels = [label.strip() for label in args.path.split(">")]
    if not all(labels) or len(labels) > _MAX_DEPTH:
        raise invalid(f"Invalid menu path {args.path!r}", "Write it as 'File > Save As'.")
    job.window = window = await window_in_scope(job, args.scope, job.deadline)
    require_unblocked(window)
    # Read once without the lease, so that an app that hangs holds up nobody else.
    await job.backend.reader.read(window, job.deadline)
    return await perform(
        job, DesktopSubject(Outcome(job), window), _MenuPath(job, window, labels).send
    )


class _MenuPath:
    def __init__(self, job: Job, window: Window, labels: list[str]) -> None:
        self._job = job
        self._window = window
        self._left = labels
        self._opened: list[str] = []

    async def send(self, outcome: Outcome) -> None:
        try:
            while True:
                trail = await self._trail()
                final = len(trail) == len(self._left) and _is_enabled(trail[-1])
                attempt = Attempt(self._job, trail[-1] if final else trail[0])
                attempt.continue_from(outcome)
                if final:
                    outcome.more["element"] = element_json(self._job, attempt.node)
                    await attempt.deliver(attempt.invoking("Click"), physical=clicking(attempt))
                    return
                if not await attempt.prepare(await attempt.invoking("Click")()):
                    raise attempt.unsupported("it does not open")
                self._opened.append(attempt.node.address)
                self._left = self._left[1:]
        except DeskhandError:
            await self._close_what_was_opened()
            raise

    async def _trail(self) -> list[Element]:
        """The remaining labels' items, as far as they exist. A menu may fill once it is open."""
        async for _ in polling(Deadline(READ_BACK_MS if self._opened else 0)):
            entries = await self._entries()
            trail: list[Element] = []
            level = entries
            while len(trail) < len(self._left) and (item := _named(level, self._left[len(trail)])):
                trail.append(item)
                level = [Element(item.window, each) for each in submenu_of(item.place)]
            if trail and _is_enabled(trail[0]):
                return trail
        if trail:
            raise DeskhandError(
                Code.ACTION_FAILED,
                f"The menu item {self._left[0]!r} is disabled",
                "Do what makes it available first.",
            )
        raise DeskhandError(
            Code.ELEMENT_NOT_FOUND,
            f"There is no menu item {self._left[0]!r}",
            "Use one of the items that are there.",
            items=[each.node.name for each in entries if each.node.name],
        )

    async def _entries(self) -> list[Element]:
        surfaces = await self._surfaces()
        shown = [entry for each in surfaces if each.kind in _OPEN for entry in _entries_of(each)]
        own = next((each for each in surfaces if each.window.id == self._window.id), None)
        if self._opened:
            parent = own and own.place.find(self._opened[-1])
            below = submenu_of(parent) if parent else []
            # A submenu may be a window of its own, or take its parent's place.
            return [Element(self._window, each) for each in below] or shown
        if _named(shown, self._left[0]):
            return shown
        return [each for each in _entries_of(own) if _is_top_level(each.place)] if own else []

    async def _surfaces(self) -> list[Surface]:
        job = self._job
        windows = await sibling_windows(job, self._window, job.deadline)
        ours = [each for each in windows if each.id == self._window.id or each.kind == "menu"]
        return await surfaces_of(job, ours, job.deadline)

    async def _close_what_was_opened(self) -> None:
        # Escape is the one way that every toolkit has, and goes only to a menu that is open.
        with contextlib.suppress(DeskhandError):
            for _ in self._opened:
                is_open = any(each.kind in _OPEN for each in await self._surfaces())
                if is_open and await has_focus(self._job, self._window):
                    await self._job.backend.input.press(parse_combo("escape"), self._job.deadline)


def _entries_of(surface: Surface) -> list[Element]:
    return [Element(surface.window, each) for each in entries_below(surface.place)]


def _named(entries: list[Element], label: str) -> Element | None:
    found = {e.node.address: e for e in entries if menu_label(e.node.name) == menu_label(label)}
    if len(found) > 1:
        raise DeskhandError(
            Code.AMBIGUOUS_TARGET,
            f"{len(found)} menu items read {label!r}",
            "Take a snapshot and click one by its ref.",
        )
    return next(iter(found.values()), None)


def _is_enabled(element: Element) -> bool:
    return "disabled" not in element.node.states


def _is_top_level(place: NodePath) -> bool:
    return all(each.node.role not in ("combobox", "menu") for each in place.ancestors())


@handler
async def list_surfaces(job: Job, args: ListSurfaces) -> SurfacesReply:
    windows = await windows_in_scope(job, Scope(args.app), job.deadline)
    found = [each.to_json() for each in await surfaces_of(job, windows, job.deadline)]
    found += [window_surface(window) for window in windows if window.address is None]
    return {"pid": windows[0].process.pid, "surfaces": found}


async def wait_for_menu(job: Job, args: Wait) -> WaitReply:
    wanted = not args.menu_closed

    async def look() -> WaitReply:
        surfaces = await surfaces_of(
            job, await windows_in_scope(job, args.scope, job.deadline), job.deadline
        )
        if any(each.kind == "menu" for each in surfaces) != wanted:
            raise NotYet
        return {"found": True}

    awaited = "a menu to open" if wanted else "the menu to close"
    return await until(look, job.deadline, awaited, predicate="menu" if wanted else "menu_closed")
