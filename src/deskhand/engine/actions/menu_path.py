"""Menu paths: opening the menus on the way to an item, pressing it, and closing what is left.

An app may enable, rename or rebuild items as a menu opens, so a closed menu's items prove nothing.
"""

import contextlib
from collections.abc import AsyncIterator, Iterable, Sequence

from deskhand.backends.protocol import Element
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError, Kind, kind_of
from deskhand.core.popups import (
    bare_label,
    entries_below,
    is_menu_item,
    is_unlisted,
    menu_label,
    menu_paths,
    path_text,
    paths_ending,
    search_menus,
    submenu_of,
    top_entries,
)
from deskhand.core.tree import NodePath
from deskhand.core.vocabulary import OUT_OF_SIGHT
from deskhand.core.windows import Window
from deskhand.engine.actions.attempt import Attempt
from deskhand.engine.actions.focus import bring_forward, has_focus, press_in
from deskhand.engine.actions.outcome import Outcome
from deskhand.engine.actions.pointer import clicking
from deskhand.engine.observe.surfaces import (
    BY_SIGHT,
    UNLISTED_POPUP,
    Surface,
    has_popup,
    has_unlisted_popup,
    surfaces_with_popups,
)
from deskhand.engine.policy.real_input import allows_real_input, require_real_input
from deskhand.engine.polling import comes_true, polling

_OPEN = ("menu", "popover")
_OPENING_MS = 700
_FILLING_MS = 2000
_MAX_ALIKE = 3
_UNOPENED = "Its menu was not opened, so the app had no chance to disable or change the item."
_TO_OPEN = " With --headed, or after `focus-window`, it is opened first."


class ItemDisabled(DeskhandError):
    def __init__(self, label: str) -> None:
        message = f"The menu item {label!r} is disabled"
        super().__init__(Code.ACTION_FAILED, message, "Do what makes it available first.")


class MenuPath:
    """`known` has an element for each label, where the caller named the item itself."""

    def __init__(
        self, outcome: Outcome, window: Window, labels: Sequence[str], known: Sequence[Element] = ()
    ) -> None:
        self._outcome = outcome
        self._job = outcome.job
        self.window = window
        self.labels, self._left = labels, list(labels)
        self._known = known
        self._start = known[0] if known else None
        # The items that lead here, and those of them whose menus this command opened.
        self._passed: list[Attempt] = []
        self._opened: list[Attempt] = []
        # The top-level menus that list nothing while closed, and the paths seen on opening them.
        self._unlisted: list[Element] = []
        self._explored: list[list[NodePath]] = []

    async def find_start(self) -> bool:
        """This reads the whole window. After it, only the menus on the way need be read.

        Labels that start at no top-level menu may be the end of one path, which is then followed.
        """
        entries = await self._entries()
        self._start = _named(entries, self._left[0], ())
        if self._start is None:
            self._unlisted = [each for each in entries if is_unlisted(each.place)]
            self._complete(menu_paths([each.place for each in entries]))
        return self._start is not None

    async def explore(self) -> None:
        """If no listed item has the name, look into each menu that lists nothing while closed."""
        job = self._job
        if self._start or not (allows_real_input(job) or await has_focus(job, self.window)):
            return
        for opener in map(self._attempt, self._unlisted):
            # A button, or an item of the bar itself, may do something else when it is pressed.
            holds_menu = any(child.role == "menu" for child in opener.node.children)
            is_safe = opener.node.has_submenu or (holds_menu and opener.node.role == "menuitem")
            is_safe = is_safe or opener.node.role in (await opener.quirks()).only_open_menus
            if is_safe and _is_enabled(opener.element):
                self._explored += await self._look_into(opener)
        self._complete(self._explored)

    async def _look_into(self, opener: Attempt) -> list[list[NodePath]]:
        top = opener.element.place
        try:
            await self._open(opener, needed=True)
            self._passed = [opener]
            await comes_true(self._entries, _FILLING_MS)
            entries = [each.place for each in await self._entries()]
        finally:
            self._passed = []
            await self.close()
        return [[top, *rest] for rest in menu_paths(entries)]

    def _complete(self, paths: Iterable[list[NodePath]]) -> None:
        found = paths_ending(paths, self._left)
        if len(found) > 1:
            raise DeskhandError(
                Code.AMBIGUOUS_TARGET,
                f"{len(found)} menu items read {self._left[-1]!r}",
                "Give the whole path of one of the items.",
                items=list(map(path_text, found)),
            )
        for path in found:
            self._start = Element(self.window, path[0])
            self.labels = [path_text([each]) for each in path]
            self._left = [each.node.name for each in path]

    @contextlib.asynccontextmanager
    async def reached(self) -> AsyncIterator[Attempt]:
        """The last item, enabled. If the block fails, nothing that was opened stays open."""
        try:
            yield await self._walk()
        except DeskhandError:
            await self.close()
            raise

    async def press(self, item: Attempt) -> None:
        """Choose it, and see that the menus close as they would for a person."""
        is_shown = not item.node.states & OUT_OF_SIGHT
        quirks = await item.quirks()
        stays_open = quirks.press_leaves_menu_open
        by_pointer = bool(self._known) and self._job.request.real_input == "preferred"
        if quirks.menu_outlasts_focus and is_shown and not (by_pointer or item.node.children):
            self._opened, stays_open = self._passed, False
            await self.close()
        await item.deliver(
            item.invoking("Click"), physical=clicking(item), physical_first=by_pointer and is_shown
        )
        if stays_open and is_shown and not item.node.children:
            self._opened = self._passed
            await self.close()

    async def close(self) -> None:
        """The menus that were opened, innermost first. An app that is busy or gone is let be."""
        with contextlib.suppress(DeskhandError):
            while self._opened:
                opener = self._opened.pop()
                route = await opener.invoking("Dismiss")()
                if route is None:
                    await self._escape()
                elif await _shows_submenu(opener):
                    await route.send()

    async def _walk(self) -> Attempt:
        job = self._job
        # An open menu takes the keyboard, which must not be taken from another window unasked.
        may_open = allows_real_input(job) or await has_focus(job, self.window)
        while True:
            trail = await self._trail()
            first, last = self._attempt(trail[0]), self._attempt(trail[-1])
            if len(self._left) == 1:
                return first
            disabled = next((each for each in trail if not _is_enabled(each)), None)
            is_listed = len(trail) == len(self._left) and not disabled
            if disabled and self._known and not may_open:
                raise ItemDisabled(disabled.node.name)
            # A button that has a menu may do something else when it is pressed.
            opens = not is_listed or (may_open and first.node.role == "menuitem")
            is_open = first.node.role == "menuitem" and _lists_shown_items(first.element.place)
            if not is_open and not (opens and await self._open(first, needed=not is_listed)):
                if not is_listed:
                    raise ItemDisabled(disabled.node.name) if disabled else _stuck(first)
                await self.close()
                last.details["caveat"] = _UNOPENED + ("" if allows_real_input(job) else _TO_OPEN)
                return last
            self._passed.append(first)
            del self._left[0]

    async def _open(self, opener: Attempt, *, needed: bool) -> bool:
        if allows_real_input(self._job) and not self._passed:
            try:
                await bring_forward(opener, self.window)
            except DeskhandError as error:
                if kind_of(error) is not Kind.NATIVE_WINDOW_UNPROVEN:
                    raise
                if not needed:
                    # From behind, it would either be refused or take another window's keyboard.
                    return False
        by_click = allows_real_input(self._job) and (await opener.quirks()).menus_need_click
        if by_click or not await opener.prepare(await opener.invoking("Click")()):
            if not needed and not allows_real_input(self._job):
                return False
            await require_real_input(self._job, f"To open {opener.subject}")
            await opener.prepare(await clicking(opener)())
        self._opened.append(opener)
        # A menu that lists nothing while it is closed shows that it is open by its items.
        is_empty = not entries_below(opener.element.place)

        async def is_open() -> bool:
            if (await opener.quirks()).marks_open_menus:
                return await _shows_submenu(opener)
            return await self._open_count() >= len(self._opened)

        return is_empty or await comes_true(is_open, _OPENING_MS)

    async def _open_count(self) -> int:
        job = self._job
        if (await job.backend.reader.quirks(self.window, job.deadline)).marks_open_menus:
            return sum(each.kind in _OPEN for each in await self._surfaces())
        grab = await job.backend.input.grab(self.window, None, job.deadline)
        return len(grab.popups) if grab else 0

    async def _trail(self) -> list[Element]:
        """The remaining labels' items, as far as they exist. A menu may fill once it is open."""
        patience_ms = min(_FILLING_MS, int(self._job.deadline.remaining * 1000))
        async for _ in polling(Deadline(patience_ms if self._opened else 0)):
            entries = await self._entries()
            trail: list[Element] = []
            level = entries
            for count, label in enumerate(self._left, 1):
                goes_on = count < len(self._left)
                if (item := _named(level, label, self._known, goes_on=goes_on)) is None:
                    break
                trail.append(item)
                level = [Element(item.window, each) for each in submenu_of(item.place)]
            if trail and _is_enabled(trail[0]):
                return trail
        if trail:
            raise ItemDisabled(self._left[0])
        alike = search_menus([each.place for each in entries], self._left[-1])[:_MAX_ALIKE]
        way = [each.node.name for each in self._passed]
        alike = [" > ".join([*way, each]) for each in alike]
        hint = f", such as {' or '.join(map(repr, alike))}" if alike else ""
        advice = f"Use one of the items that are there{hint}. `find-menu` searches them all."
        if not (entries or self._passed or self._explored):
            advice = "It lists no menus. `click` its menu button, and then what that shows."
        if not self._passed and await has_unlisted_popup(self._job, self.window):
            advice = f"{UNLISTED_POPUP}, and may have it. {BY_SIGHT}"
        raise DeskhandError(
            Code.ELEMENT_NOT_FOUND,
            f"There is no menu item {self._left[0]!r}"
            + ("" if self._passed else f" listed in {self.window.title!r}"),
            advice,
            items=[each.node.name for each in entries if each.node.name]
            + ([] if self._passed else list(map(path_text, self._explored))),
        )

    async def _entries(self) -> list[Element]:
        if self._passed:
            with contextlib.suppress(DeskhandError):
                opener = self._passed[-1]
                await opener.reread()
                if below := entries_below(opener.element.place):
                    return [Element(opener.element.window, each) for each in below]
        elif self._start:
            first = self._attempt(self._start)
            try:
                await first.reread()
                return [first.element]
            except DeskhandError as error:
                # A label stands for whichever item has it now. A ref does not.
                if self._known or error.code not in (Code.STALE_REF, Code.WINDOW_NOT_FOUND):
                    raise
        surfaces = await self._surfaces()
        shown = [entry for each in surfaces if each.kind in _OPEN for entry in _entries_of(each)]
        own = next((each for each in surfaces if each.window.id == self.window.id), None)
        seen = {menu_label(each.node.name) for each in (*shown, *(_entries_of(own) if own else ()))}
        if own and not own.tree.complete and menu_label(self._left[0]) not in seen:
            raise DeskhandError(
                Code.TIMEOUT,
                f"The window could not be read in time to find the menu item {self._left[0]!r}",
                "Try again with a longer --timeout-ms.",
                kind=Kind.DEADLINE,
            )
        if self._passed:
            parent = own and own.place.find(self._passed[-1].node.address)
            below = submenu_of(parent) if parent else []
            # A submenu may be a window of its own, or take its parent's place.
            return [Element(self.window, each) for each in below] or shown
        if _named(shown, self._left[0], ()):
            return shown
        return [Element(self.window, each) for each in top_entries(own.place)] if own else []

    async def _surfaces(self) -> list[Surface]:
        return await surfaces_with_popups(self._job, self.window, self._job.deadline)

    async def _escape(self) -> None:
        """Escape is the one way that every toolkit has, and goes only to a menu that is open."""
        job = self._job

        async def has_closed() -> bool:
            return await self._open_count() < before

        with contextlib.suppress(DeskhandError):
            if before := await self._open_count():
                is_open = await has_popup(job, self.window, job.deadline)
                if is_open or await has_focus(job, self.window):
                    await press_in(job, self.window.process, "escape")
                    await comes_true(has_closed, _OPENING_MS)

    def _attempt(self, element: Element) -> Attempt:
        attempt = Attempt(self._job, element)
        attempt.continue_from(self._outcome)
        return attempt


def path_to(item: Attempt) -> MenuPath:
    """The way to a menu item that a ref or a locator named."""
    window, place = item.element
    known = [Element(window, each) for each in place.lineage() if is_menu_item(each)]
    return MenuPath(item, window, [each.node.name for each in known], known)


async def _shows_submenu(opener: Attempt) -> bool:
    await opener.reread()
    return _lists_shown_items(opener.element.place)


def _lists_shown_items(opener: NodePath) -> bool:
    return any(not each.node.states & OUT_OF_SIGHT for each in entries_below(opener))


def _stuck(opener: Attempt) -> DeskhandError:
    return opener.unsupported("it does not open")


def _entries_of(surface: Surface) -> list[Element]:
    return [Element(surface.window, each) for each in entries_below(surface.place)]


def _named(
    entries: list[Element], label: str, known: Sequence[Element], *, goes_on: bool = False
) -> Element | None:
    """Where the path `goes_on`, an item with a submenu counts before a plain one of its name."""
    wanted = menu_label(label)
    found = {e.node.address: e for e in entries if menu_label(e.node.name) == wanted}
    found = found or {e.node.address: e for e in entries if bare_label(e.node.name) == wanted}
    if same := next((each for each in known if each.node.address in found), None):
        return found[same.node.address]
    if goes_on:
        found = {at: e for at, e in found.items() if submenu_of(e.place)} or found
    # A closed menu lists the items that it will leave out as disabled ones.
    unsure = {at for at, e in found.items() if e.node.states >= {"disabled", "offscreen"}}
    found = {at: e for at, e in found.items() if at not in unsure} or found
    if len(found) > 1:
        raise DeskhandError(
            Code.AMBIGUOUS_TARGET,
            f"{len(found)} menu items read {label!r}",
            "Take a snapshot and click one by its ref.",
        )
    return next(iter(found.values()), None)


def _is_enabled(element: Element) -> bool:
    return "disabled" not in element.node.states
