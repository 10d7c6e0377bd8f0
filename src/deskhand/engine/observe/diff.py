"""--diff: a baseline of an app's windows before an action, and what differs once it has settled."""

import asyncio
import contextlib
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import NamedTuple

from deskhand.backends.protocol import Element
from deskhand.core.deadline import Deadline
from deskhand.core.errors import Code, DeskhandError
from deskhand.core.gaps import advice_on, gaps_in
from deskhand.core.geometry import Rect
from deskhand.core.keys import parse_combo, parse_keys
from deskhand.core.tree import Gap, Node, NodePath, Tree, descend
from deskhand.core.views import text_view
from deskhand.core.views.diff import ACCIDENTS, NodeChanges, compare
from deskhand.core.views.outline import Shown
from deskhand.core.windows import Window
from deskhand.engine.job import Job
from deskhand.engine.observe.last_reads import remember
from deskhand.engine.observe.looks import Look, ShownWindow, take_look, without_tree
from deskhand.engine.observe.pictures import (
    PixelDiff,
    Shot,
    compare_shots,
    redrawn_beside,
    redrawn_canvases,
    shoot,
)
from deskhand.engine.observe.reload import reload_rows
from deskhand.engine.observe.resolve import MAX_CHARS
from deskhand.engine.observe.scope import windows_in_scope
from deskhand.engine.observe.snapshot import Style, give_refs, laid_out, within_budget
from deskhand.engine.observe.stillness import PixelWatch
from deskhand.spec.input import Press
from deskhand.spec.shared import Scope, Scoped, Viewing

# An app has settled once it has changed and then stayed the same for this long.
_QUIET_MS = 100
# It is taken not to react at all after this long, and never to settle after this.
_REACTION_MS, _SETTLE_MS = 600, 3000
_PAUSE_MS = 25
MAX_LISTED = 20
_MAY_BE_EDITING = "No tree lists the editor of a cell or an item. One may be open, with the focus."


class WindowDiff(NamedTuple):
    window: Window
    changes: NodeChanges
    # For what appeared or came into view, and for the first MAX_LISTED that changed.
    refs: Mapping[Shown, str]
    # New rows that a listing of their list would fold.
    unlisted: int = 0


class Diff(NamedTuple):
    settled: bool
    open: Sequence[WindowDiff] = ()
    closed: Sequence[ShownWindow] = ()
    # Where pixels changed: in windows whose tree did not, and in areas that are only drawn.
    redrawn: Sequence[tuple[Window, Rect]] = ()
    # Each says what could not be compared. With any, there may be changes that are not listed.
    doubts: Sequence[str] = ()
    # Why the app could not be read, if it could not.
    failure: str | None = None


class Baseline:
    @classmethod
    async def take(
        cls,
        job: Job,
        window: Window | None,
        element: Element | None = None,
        *,
        pictured: bool = True,
        fresh: bool = False,
    ) -> "Baseline":
        """`element` is what will be acted on. Unless `fresh`, an earlier read may serve."""
        baseline = cls(job, element)
        scope = job.command.scope if isinstance(job.command, Scoped) else Scope()
        try:
            window = window or (await windows_in_scope(job, scope, job.deadline))[0]
            await baseline._fill(window, pictured, fresh)
        except DeskhandError as error:
            baseline._failure = _failed("beforehand", error)
        return baseline

    @classmethod
    async def empty(cls, job: Job, window: Window, known: Collection[str]) -> "Baseline":
        """For a launch that gave this window, of which only the ids of older windows are known."""
        baseline = cls(job, None)
        apps = await job.backend.directory.apps(job.deadline)
        others = {app.process: app for app in apps if app.process != window.process}
        baseline._window, baseline._before, baseline._known = window, Look({}, others), known
        return baseline

    # Any window of the app.
    _window: Window

    def __init__(self, job: Job, element: Element | None) -> None:
        self._job = job
        self.last_action = job.command
        self._element = element
        self._before: Look | None = None
        self._known: Collection[str] = ()
        self._shots: dict[str, Shot] = {}
        self._watch: PixelWatch | None = None
        # One that was begun as the action was sent.
        self._early_watch: PixelWatch | None = None
        # The pictures by which it settled, each to be used once in place of a new one.
        self._at_rest: dict[str, Shot] = {}
        self._failure = Diff(False)

    def continued_by(self, job: Job) -> "Baseline":
        """For a later request, which gives the diff its form and its refs."""
        job.ocr, self._job = self._job.ocr, job
        return self

    @property
    def windows(self) -> list[ShownWindow]:
        """As they were at first."""
        return [*self._before.windows.values()] if self._before else []

    @contextlib.contextmanager
    def watching(self) -> Iterator[None]:
        """While the command goes on, so that stillness counts from the change and not from then."""
        watch = self._early_watch = self._before and self._new_watch(self._before)
        task = watch and asyncio.create_task(watch.follow())
        try:
            yield
        finally:
            if task:
                task.cancel()

    async def settle(self, *, waited: bool) -> list[ShownWindow] | None:
        """Wait as `diff` does, and compare nothing. None if the app could not be read."""
        if self._before:
            with contextlib.suppress(DeskhandError):
                reaction_ms = 0 if waited else _REACTION_MS
                look, _ = await self._settle(self._before, reaction_ms, self._limit())
                return [*look.windows.values()]
        return None

    async def diff(self, *, waited: bool) -> Diff:
        if self._before is None:
            return self._failure
        try:
            return await self._diff(self._before, 0 if waited else _REACTION_MS, self._limit())
        except DeskhandError as error:
            # The action was sent. That its app is now too busy to be read does not fail it.
            return _failed("afterwards", error)

    def _limit(self) -> Deadline:
        """A slow window gets the command's timeout again, however much of it the baseline took."""
        return Deadline(max(_SETTLE_MS, self._job.command.budget_ms))

    def _new_watch(self, before: Look) -> PixelWatch | None:
        if before.is_large and all(each.is_unobstructed for each in self._shots.values()):
            return PixelWatch(self._job, self._window, self._shots, self._limit())
        return None

    async def _shoot(self, window: Window) -> Shot:
        return self._at_rest.pop(window.id, None) or await shoot(self._job, window)

    async def _fill(self, window: Window, pictured: bool, fresh: bool) -> None:
        self._window = window
        await reload_rows(self._job, window)
        self._before = await take_look(self._job, window, self._job.deadline, may_recall=not fresh)
        self._shots = dict(self._before.recalled)
        if pictured or self._before.is_large:
            for key, each in self._before.windows.items():
                if each.window.kind != "menu" and key not in self._shots:
                    self._shots[key] = await shoot(self._job, each.window)

    async def _diff(self, before: Look, reaction_ms: int, limit: Deadline) -> Diff:
        after, settled = await self._settle(before, reaction_ms, limit)
        if [each for each in after.windows.values() if await reload_rows(self._job, each.window)]:
            after = await self._look(limit)
        changes, closed = _compare(before, after)
        # Pixels are asked only where the tree has nothing to say.
        is_silent = not closed and not any(map(any, changes.values()))
        asked = [
            key
            for key, now in after.windows.items()
            if key in self._shots and (is_silent or now.window.address is None)
        ]
        pixels, at_rest = await self._settle_pixels(before, after, asked)
        if is_silent and any(each.areas for each in pixels.values()) and not limit.expired:
            # The tree may trail the pixels.
            later = await self._look(limit)
            if not later.timed_out and not later.shows_same_as(after):
                after, settled = await self._settle(later, 0, limit)
                changes, closed = _compare(before, after)
        pixels = {k: each for k, each in pixels.items() if k in changes and not any(changes[k])}
        for key in changes.keys() & self._shots.keys() - pixels.keys():
            pixels[key] = await self._redrawn(before.windows[key], after.windows[key], changes[key])
        doubts = _unread(before, after) + [
            f"The window {text_view.quote(after.windows[key].window.title, 80)} {each.doubt}, "
            "so whether it changed in ways that its tree does not show is not known."
            for key, each in pixels.items()
            if each.doubt and not each.areas
        ]
        if self._is_unseen and not is_silent:
            doubts.append("Nothing in view changed, so this may have changed before the action.")
        if await self._may_be_editing(before, after):
            doubts.append(_MAY_BE_EDITING)
        if is_silent and not (settled or doubts) and self._is_working():
            doubts.append("The app is still working. Use `wait` for what it should show.")
        # A dialog that came or went over a window has its own line.
        opened = (after.windows[key] for key in after.windows.keys() - before.windows.keys())
        told = {each.window.bounds for each in (*opened, *closed)}
        return Diff(
            settled and at_rest,
            [
                await self._listed(before, after, key, each)
                for key, each in changes.items()
                if key not in self._known or key == self._window.id
            ],
            closed,
            [
                (after.windows[key].window, area)
                for key, each in pixels.items()
                for area in each.areas
                if area not in told
            ],
            doubts,
        )

    async def _settle(self, before: Look, reaction_ms: int, limit: Deadline) -> tuple[Look, bool]:
        patience, reaction = Deadline(_SETTLE_MS), Deadline(reaction_ms)
        quiet, pause = Deadline(_QUIET_MS), Deadline(0)
        earlier: Look | None = None
        self._watch = self._early_watch or self._new_watch(before) or self._watch
        self._early_watch, self._at_rest = None, {}
        if watch := self._watch:
            watch.deadline, pause = limit, quiet
        while True:
            is_still = watch is not None and await watch.comes_to_rest(pause)
            # If a first read was too early, something may be animated, and never rest for long.
            if not is_still or earlier:
                await asyncio.sleep(pause.remaining)
            # Judged as the read begins, since a slow one shows the app as it was then.
            is_quiet, has_had_time, clock = quiet.expired, reaction.expired, Deadline(0)
            # An app that computes in the background has yet to react.
            has_had_time = has_had_time and not (reaction_ms and self._is_working())
            look = await self._look(limit)
            if look.timed_out:
                return earlier or look, False
            took_ms, differs = clock.elapsed_ms, not look.shows_same_as(before)
            if watch and differs and self._is_unseen:
                # It may have been drawn during the read.
                await watch.is_same()
            has_reacted = differs and not self._is_unseen
            if watch and is_still and has_reacted and await watch.stays(_QUIET_MS, look.framed):
                self._at_rest = dict(watch.shots)
                return await self._kept(look, watch.shots), True
            has_moved = not look.shows_same_as(earlier) if earlier else differs
            if has_moved:
                quiet = Deadline(_QUIET_MS)
            elif is_quiet and (has_reacted or has_had_time):
                return await self._kept(look, {}), True
            if (patience.expired and earlier) or limit.remaining * 1000 <= took_ms:
                return look, False
            earlier, pause = look, Deadline(min(max(_PAUSE_MS, took_ms), _QUIET_MS))
            due = quiet if has_reacted else reaction
            if (
                has_reacted or not due.expired
            ) and due.remaining < pause.remaining + took_ms / 1000:
                # One more read would end after that time, and so call for yet another.
                pause = due

    async def _redrawn(self, old: ShownWindow, new: ShownWindow, changes: NodeChanges) -> PixelDiff:
        """In a window whose tree has changed too."""
        shot, acted = self._shots[new.window.id], self._element
        if acted and not acted.node.multiline and changes.are_only_of(acted.node):
            now, involved = await self._shoot(new.window), self._involved(old, new)
            return await redrawn_beside(self._job, shot, now, acted.place, involved)
        canvases = [e.place for e in new.shown.walk() if e.place.node.missing is Gap.DRAWN]
        if not canvases:
            return PixelDiff()
        return await redrawn_canvases(self._job, shot, await self._shoot(new.window), canvases)

    async def _may_be_editing(self, before: Look, after: Look) -> bool:
        """No toolkit lists the editor that it opens in a cell, which takes the focus away."""
        old, new = (look.windows.get(self._window.id) for look in (before, after))
        if not (old and new and new.window.focused and len(after.framed) == len(after.windows)):
            return False
        if _has_focus(new.tree.root):
            return False
        rows = (row for node in descend(new.tree.root) if node.grid for row in node.children)
        parts = (part for row in rows for part in (row, *row.children))
        if not any("selected" in each.states and "hidden" not in each.states for each in parts):
            return False
        if (await self._job.backend.reader.quirks(new.window, self._limit())).tables_report_focus:
            return _has_focus(old.tree.root)
        last = self.last_action
        return isinstance(last, Press) and parse_keys(last.combo)[-1] == parse_combo("f2")

    @property
    def _is_unseen(self) -> bool:
        """What differs from a recalled baseline with no pixel changed may be older news."""
        is_recalled = self._before and self._before.recalled
        return bool(is_recalled and self._watch and not self._watch.has_changed)

    async def _kept(self, look: Look, shots: Mapping[str, Shot]) -> Look:
        reads = ((each.window, each.tree) for each in look.windows.values())
        await remember(self._job, look.began, reads, shots)
        return look

    def _is_working(self) -> bool:
        return self._job.backend.directory.is_working(self._window.process)

    async def _settle_pixels(
        self, before: Look, after: Look, keys: Sequence[str]
    ) -> tuple[dict[str, PixelDiff], bool]:
        """Taken again while they differ from the baseline, so that a highlight has time to fade."""
        patience, last = Deadline(_SETTLE_MS - _REACTION_MS), None
        while True:
            now = {}
            for key in keys:
                shot = await self._shoot(after.windows[key].window)
                involved = self._involved(before.windows[key], after.windows[key])
                now[key] = await compare_shots(self._job, self._shots[key], shot, involved)
            at_rest = now == last or not any(each.areas for each in now.values())
            if at_rest or patience.expired:
                return now, at_rest
            last = now
            await asyncio.sleep(_QUIET_MS / 1000)

    def _involved(self, old: ShownWindow, new: ShownWindow) -> list[NodePath]:
        places = (place for read in (old, new) for place in read.shown.place.walk())
        found = [place for place in places if "focused" in place.node.states and place.parent]
        acted = self._element
        return [*found, acted.place] if acted and acted.window.id == new.window.id else found

    async def _look(self, deadline: Deadline) -> Look:
        return await take_look(self._job, self._window, deadline, self._before)

    async def _listed(
        self, before: Look, after: Look, key: str, changes: NodeChanges
    ) -> WindowDiff:
        """What fits the budget, with refs."""
        window, tree, root, _ = after.windows[key]
        args = self._job.command
        assert isinstance(args, Viewing)
        style = Style.of(args)
        if key in self._known:
            changes = NodeChanges(in_view=changes.appeared)
        folded = {row.place for each in root.walk() for row in {*each.rows} - {*each.children}}
        unlisted = set([each for each in changes.appeared if each.place in folded][MAX_LISTED:])
        share = 0.5 if changes.changed or changes.vanished else 1
        share /= len(after.windows) if key in before.windows else 1.5
        share /= 2 if changes.appeared and changes.in_view else 1
        appeared = [each for each in changes.appeared if each not in unlisted]
        appeared = within_budget(style, appeared, share)
        in_view = within_budget(style, changes.in_view, share)
        if style.is_text and not tree.timed_out:
            appeared = await self._in_order(window, tree, appeared)
            in_view = await self._in_order(window, tree, in_view)
        changed = sorted(changes.changed, key=lambda each: each.is_toolbar_noise)
        items = [*appeared, *in_view, *(each.now for each in changed[:MAX_LISTED])]
        wanted = any(each.has_ref for item in items for each in item.walk())
        refs = give_refs(self._job, window, tree, items)[1] if wanted else {}
        listed = changes._replace(appeared=appeared, changed=changed, in_view=in_view)
        return WindowDiff(window, listed, refs, len(unlisted))

    async def _in_order(self, window: Window, tree: Tree, items: list[Shown]) -> list[Shown]:
        """Among themselves too, as the labels and values of a page that has opened."""
        if len(items) < 2:
            return await laid_out(self._job, window, tree, items)
        together = Shown(items[0].place.lineage()[0], items, has_ref=False)
        return (await laid_out(self._job, window, tree, [together]))[0].children


def _compare(before: Look, after: Look) -> tuple[dict[str, NodeChanges], list[ShownWindow]]:
    changes = {}
    for key, new in after.windows.items():
        old = before.windows.get(key)
        changes[key] = (
            compare(old.shown, new.shown, old.texts, new.texts) if old else NodeChanges([new.shown])
        )
    closed = [old for key, old in before.windows.items() if key not in after.windows]
    for process, app in before.others.items():
        # Another app's windows were not asked for their titles.
        left = after.others[process].handles if process in after.others else frozenset()
        closed += [without_tree(Window("", "", app.name, process)) for _ in app.handles - left]
    return changes, closed


def _has_focus(parent: Node) -> bool:
    """Something below it. A table's current cell may say so wherever the focus is."""
    return any("focused" in n.states or (not n.grid and _has_focus(n)) for n in parent.children)


def _unread(*looks: Look) -> list[str]:
    reads = [read for look in looks for read in look.windows.values()]
    gaps = {gap for read in reads if not read.tree.complete for gap in gaps_in(read.tree.root)}
    doubts = []
    if accidents := gaps.intersection(ACCIDENTS):
        doubts.append(f"This diff is partial. {advice_on(accidents)}")
    if any(len(text) >= MAX_CHARS for read in reads for text in read.texts.values()):
        doubts.append(f"Of a long text only {MAX_CHARS} characters were compared.")
    return doubts


def _failed(when: str, error: DeskhandError) -> Diff:
    is_lasting = error.code is Code.ACTION_NOT_SUPPORTED
    advice = f"{error.message}. {error.suggestion}" if is_lasting else "Take a snapshot."
    return Diff(False, failure=f"The app could not be read {when}: {error.code}. {advice}")
